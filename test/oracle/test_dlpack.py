"""PyTorch's tensors, through DLPack."""

import pytest
import torch
from torch.nn import functional

import mlir_pool as mp


@pytest.mark.parametrize(
    "dtype",
    [
        torch.float32,
        torch.float16,
        torch.bfloat16,
        torch.float8_e4m3fn,
        torch.float8_e5m2,
        torch.int8,
    ],
)
@pytest.mark.parametrize("transposed", [False, True])
def test_in_and_out(dtype, transposed):
    x = (10 * torch.randn(2, 3, 8, 8, generator=torch.Generator().manual_seed(0))).to(dtype)
    x = x.mT if transposed else x
    out = torch.empty(2, 3, 4, 4, dtype=dtype)
    assert mp.max_pool(x, 2, out=out) is out
    assert torch.equal(out.float(), functional.max_pool2d(x.float(), 2))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_tensor_that_cannot_be_exported_says_why(dtype):
    x = torch.ones(1, 1, 4, dtype=dtype)
    with pytest.raises(TypeError, match="resolve_neg"):
        mp.max_pool(x._neg_view(), 2)
    with pytest.raises(TypeError, match="require gradient"):
        mp.max_pool(x.requires_grad_(), 2)
