// Enough of Metal's standard library for clang to compile a kernel as C++20,
// and a dispatch with a thread of the host for each of a threadgroup's.

#ifndef POOL_TEST_INPUTS_METALSTANDIN_H
#define POOL_TEST_INPUTS_METALSTANDIN_H

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <bit>
#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <thread>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names are Metal's.

using uint = unsigned;
using ulong = unsigned long;
using bool2 = bool __attribute__((ext_vector_type(2)));
using uint2 = uint __attribute__((ext_vector_type(2)));
using uint3 = uint __attribute__((ext_vector_type(3)));
using uint4 = uint __attribute__((ext_vector_type(4)));

/// Unlike Apple's, so that a kernel that assumes theirs fails.
inline constexpr uint kSimdWidth = 16;

/// Where a thread is in a dispatch.
struct Place {
  uint3 thread_position_in_threadgroup;
  uint3 threadgroup_position_in_grid;
  uint thread_index_in_simdgroup;
  uint simdgroup_index_in_threadgroup;
  uint simdgroups_per_threadgroup;
  uint thread_execution_width;
};

struct SimdGroup {
  explicit SimdGroup(uint lanes) : lanes(lanes), barrier(lanes) {}
  uint lanes;
  std::barrier<> barrier;
  std::array<uint, kSimdWidth> values{};
};

inline thread_local Place place;
inline thread_local SimdGroup *simdGroup;
inline thread_local std::barrier<> *groupBarrier;

template <typename Body>
void dispatch(const uint *groups, uint threads, Body body) {
  std::barrier<> barrier(threads);
  std::deque<SimdGroup> simdGroups;
  for (uint first = 0; first < threads; first += kSimdWidth)
    simdGroups.emplace_back(std::min(threads - first, kSimdWidth));
  auto work = [&](uint number) {
    groupBarrier = &barrier;
    simdGroup = &simdGroups[number / kSimdWidth];
    for (uint y = 0; y < groups[1]; ++y)
      for (uint x = 0; x < groups[0]; ++x) {
        place = {{number, 0, 0},
                 {x, y, 0},
                 number % kSimdWidth,
                 number / kSimdWidth,
                 static_cast<uint>(simdGroups.size()),
                 // As on GPUs that run fewer lanes than they report.
                 2 * kSimdWidth};
        body();
        barrier.arrive_and_wait();
      }
  };
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (uint number = 0; number < threads; ++number)
    workers.emplace_back(work, number);
}

namespace metal {

using std::abs;
using std::floor;
using std::isnan;
using std::max;
using std::min;
using std::sqrt;

template <typename To, typename From>
To as_type(From x) {
  return std::bit_cast<To>(x);
}
/// Metal has no doubles: its literals are floats.
template <typename To>
To as_type(double x) {
  return std::bit_cast<To>(static_cast<float>(x));
}

inline uint clz(uint x) { return std::countl_zero(x); }
inline uint mulhi(uint x, uint y) { return uint64_t{x} * y >> 32; }

template <typename T>
T select(T ifFalse, T ifTrue, bool condition) {
  return condition ? ifTrue : ifFalse;
}
inline uint2 select(uint2 ifFalse, uint2 ifTrue, bool2 condition) {
  return {condition[0] ? ifTrue.x : ifFalse.x,
          condition[1] ? ifTrue.y : ifFalse.y};
}

enum class mem_flags { mem_threadgroup };
inline void threadgroup_barrier(mem_flags) { groupBarrier->arrive_and_wait(); }

template <typename T, typename Combine>
T reduceSimdGroup(T own, Combine combine) {
  simdGroup->values[place.thread_index_in_simdgroup] = as_type<uint>(own);
  simdGroup->barrier.arrive_and_wait();
  T all = as_type<T>(simdGroup->values[0]);
  for (uint lane = 1; lane < simdGroup->lanes; ++lane)
    all = combine(all, as_type<T>(simdGroup->values[lane]));
  simdGroup->barrier.arrive_and_wait();
  return all;
}

template <typename T>
T simd_sum(T own) {
  return reduceSimdGroup(own, std::plus<T>());
}
template <typename T>
T simd_prefix_exclusive_sum(T own) {
  uint lane = 0;
  T inclusive = reduceSimdGroup(own, [&](T sum, T next) {
    return ++lane <= place.thread_index_in_simdgroup ? sum + next : sum;
  });
  return inclusive - own;
}
inline float simd_sum(double own) { return simd_sum<float>(own); }
template <typename T>
T simd_max(T own) {
  return reduceSimdGroup(own, std::ranges::max);
}

using std::atomic_fetch_and_explicit;
using std::atomic_fetch_or_explicit;
using std::atomic_int;
using std::atomic_uint;
using std::memory_order_relaxed;

inline int atomic_fetch_max_explicit(atomic_int *target, int value,
                                     std::memory_order) {
  int old = *target;
  while (old < value && !target->compare_exchange_weak(old, value)) {
  }
  return old;
}

} // namespace metal

#define kernel static
#define device
#define constant const
// One threadgroup runs at a time.
#define threadgroup static
// C++ has no constructors for these.
#define bool2(x) (bool2{x, x})
#define uint2(x, ...) makeVector<uint2>(x __VA_OPT__(, ) __VA_ARGS__)
#define uint4(x, ...) makeVector<uint4>(x __VA_OPT__(, ) __VA_ARGS__)

template <typename Vector, typename... Lanes>
Vector makeVector(Lanes... lanes) {
  if constexpr (sizeof...(lanes) == 1)
    return Vector(lanes...);
  else
    return Vector{lanes...};
}

// NOLINTEND(readability-identifier-naming)

#endif // POOL_TEST_INPUTS_METALSTANDIN_H
