// Enough of Metal's standard library for clang to compile a kernel as C++20,
// and a dispatch with a thread of the host for each of a threadgroup's.

#ifndef POOL_TEST_INPUTS_METALSTANDIN_H
#define POOL_TEST_INPUTS_METALSTANDIN_H

// Kernels get fast math, but what stands in for the GPU does not.
#pragma float_control(precise, on, push)

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <deque>
#include <thread>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the names are Metal's.

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
using bool2 = bool __attribute__((ext_vector_type(2)));
using short2 = short __attribute__((ext_vector_type(2)));
using ushort2 = ushort __attribute__((ext_vector_type(2)));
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

// What fast math spoils is missing, so a kernel that calls it does not compile:
// `isnan`, `isinf`, and the plain names of the functions in `precise`.
using std::max;
using std::min;
inline short2 max(short2 x, short2 y) { return x < y ? y : x; }
inline short2 min(short2 x, short2 y) { return x < y ? x : y; }
inline ushort2 max(ushort2 x, ushort2 y) { return x < y ? y : x; }
inline ushort2 min(ushort2 x, ushort2 y) { return x < y ? x : y; }

// Under fast math, clang takes a float that is passed or returned by value to
// be finite, whatever the pragmas say. Metal's built-ins are no such functions,
// so these use references.

template <typename To, typename From>
const To &as_type(const From &x, To &&result = {}) {
  return result = __builtin_bit_cast(To, x);
}

inline int abs(int x) { return std::abs(x); }
inline const float &abs(const float &x, float &&result = {}) {
  return result = as_type<float>(as_type<uint>(x) & INT32_MAX);
}

namespace precise {
inline const float &floor(const float &x, float &&result = {}) {
  return result = __builtin_elementwise_floor(x);
}
inline const float &sqrt(const float &x, float &&result = {}) {
  return result = __builtin_elementwise_sqrt(x);
}
} // namespace precise

inline uint clz(uint x) { return std::countl_zero(x); }

template <typename T>
T select(T ifFalse, T ifTrue, bool condition) {
  return condition ? ifTrue : ifFalse;
}
template <typename Pair>
Pair select(Pair ifFalse, Pair ifTrue, bool2 condition) {
  return {condition[0] ? ifTrue.x : ifFalse.x,
          condition[1] ? ifTrue.y : ifFalse.y};
}

enum class mem_flags { mem_threadgroup };
inline void threadgroup_barrier(mem_flags) { groupBarrier->arrive_and_wait(); }

/// Calls `visit` with the value of each lane of the SIMD-group.
template <typename T, typename Visit>
void visitSimdGroup(const T &own, Visit visit) {
  simdGroup->values[place.thread_index_in_simdgroup] = as_type<uint>(own);
  simdGroup->barrier.arrive_and_wait();
  for (uint lane = 0; lane < simdGroup->lanes; ++lane)
    visit(lane, as_type<T>(simdGroup->values[lane]));
  simdGroup->barrier.arrive_and_wait();
}

template <typename T>
const T &simd_sum(const T &own, T &&sum = {}) {
  visitSimdGroup(own, [&](uint lane, const T &x) { sum = lane ? sum + x : x; });
  return sum;
}
inline uint simd_prefix_exclusive_sum(uint own) {
  uint sum = 0;
  visitSimdGroup(own, [&](uint lane, uint x) {
    sum += lane < place.thread_index_in_simdgroup ? x : 0;
  });
  return sum;
}
template <std::integral T>
T simd_max(T own) {
  T greatest = own;
  visitSimdGroup(own, [&](uint, T x) { greatest = max(greatest, x); });
  return greatest;
}
template <std::integral T>
T simd_min(T own) {
  T least = own;
  visitSimdGroup(own, [&](uint, T x) { least = min(least, x); });
  return least;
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
#define short2(x, ...) makeVector<short2>(x __VA_OPT__(, ) __VA_ARGS__)
#define ushort2(x, ...) makeVector<ushort2>(x __VA_OPT__(, ) __VA_ARGS__)
#define uint2(x, ...) makeVector<uint2>(x __VA_OPT__(, ) __VA_ARGS__)
#define uint4(x, ...) makeVector<uint4>(x __VA_OPT__(, ) __VA_ARGS__)

template <typename Vector, typename... Lanes>
Vector makeVector(Lanes... lanes) {
  if constexpr (sizeof...(lanes) == 1)
    return Vector(lanes...);
  else
    return Vector{lanes...};
}

template <typename Vector>
Vector makeVector(uint2 low, uint2 high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3);
}

// NOLINTEND(readability-identifier-naming)

#pragma float_control(pop)

#endif // POOL_TEST_INPUTS_METALSTANDIN_H
