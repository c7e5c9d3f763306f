// Every public front op. The files of this folder never change.

!x = tensor<2x9x8x3xf32>
!y = tensor<2x5x4x3xf32>
!i = tensor<2x5x4x3xi64>
!c = tensor<2x5x3x3x2xf32>
!s1 = !pool.shape<1>
!s2 = !pool.shape<2>
!s4 = !pool.shape<4>

func.func @all_ops(%x: !x) -> (!y, !i, !y, !y, !y, !y, !x, !x, !x, !x, !x, !y, !y, !x, !y) {
  %n = arith.constant 9 : index
  %one = pool.const_shape [1, 1] : !s2
  %two = pool.add_shape %one, %one : !s2
  %four = pool.mul_shape %two, %two : !s2
  %three = pool.sub_shape %four, %one : !s2
  %eight = pool.const_shape [8] : !s1
  %m = pool.extent %eight[0] : !s1
  %size = pool.make_shape %n, %m : !s2
  %half = pool.div_ceil_shape %size, %two : !s2
  %stride = pool.div_floor_shape %four, %two : !s2
  %rest = pool.mod_shape %three, %two : !s2
  %dilation = pool.min_shape %rest, %two : !s2
  %kernel = pool.max_shape %three, %two : !s2
  %pad = pool.same_pad %size, %kernel, %stride dilation %dilation lower : (!s2, !s2, !s2, !s2) -> !s4

  %max, %i = pool.max_pool %x, %kernel, %stride, %pad dilation %dilation ignore_nan
      {pool.schedule = #pool.cpu_schedule<strategy = direct, along = channels, lanes = 4>,
       pool.gpu_schedule = #pool.gpu_schedule<strategy = direct, threads = 64>}
      : (!x, !s2, !s2, !s4, !s2) -> (!y, !i)
  %avg = pool.avg_pool %x, %kernel, %stride, %pad count_include_pad acc_type f32
      : (!x, !s2, !s2, !s4) -> !y
  %lp = pool.lp_pool %x, %kernel, %stride, %pad p(2.0) allow_empty_windows
      : (!x, !s2, !s2, !s4) -> !y
  %max_bins = pool.max_pool_to_size %x, %half : (!x, !s2) -> !y
  %avg_bins = pool.avg_pool_to_size %x, %half : (!x, !s2) -> !y
  %unpooled = pool.max_unpool %max, %i, %size : (!y, !i, !s2) -> !x

  %d_max = pool.max_pool_grad %avg, %i, %size : (!y, !i, !s2) -> !x
  %d_avg = pool.avg_pool_grad %avg, %kernel, %stride, %pad size %size divisor 7
      : (!y, !s2, !s2, !s4, !s2) -> !x
  %d_bins = pool.avg_pool_to_size_grad %avg, %size : (!y, !s2) -> !x
  %d_lp = pool.lp_pool_grad %avg, %kernel, %stride, %pad at %x p(2.0)
      : (!y, !s2, !s2, !s4, !x) -> !x
  %d_unpooled = pool.max_unpool_grad %x, %i, %half : (!x, !i, !s2) -> !y

  %spectral = pool.spectral_pool %x, %half : (!x, !s2) -> !y
  %d_spectral = pool.spectral_pool_grad %avg, %size : (!y, !s2) -> !x
  %width = pool.const_shape [4] : !s1
  %0 = pool.rfft %avg axes [2] scaling root : (!y) -> !c
  %1 = pool.fft %0 axes [1] inverse scaling length : (!c) -> !c
  %2 = pool.irfft %1, %width axes [2] : (!c, !s1) -> !y
  return %max, %i, %avg, %lp, %max_bins, %avg_bins, %unpooled, %d_max, %d_avg, %d_bins, %d_lp,
      %d_unpooled, %spectral, %d_spectral, %2
      : !y, !i, !y, !y, !y, !y, !x, !x, !x, !x, !x, !y, !y, !x, !y
}
