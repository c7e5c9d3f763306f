// The formulas for windows and bins, against counting tap by tap.

#include "pool/Dialect/IR/Geometry.h"

#include "gtest/gtest.h"

namespace mlir::pool {

namespace {
/// An axis in plain numbers.
struct PlainAxis {
  int64_t input, window, stride, dilation, padLow, padHigh;
  bool overhang;

  int64_t getPlace(int64_t output, int64_t tap) const {
    return output * stride - padLow + tap * dilation;
  }

  /// Slides the window for as long as docs/spec.md allows.
  int64_t countOutputs() const {
    auto fits = [&](int64_t output) {
      return getPlace(output, window - 1) < input + padHigh;
    };
    int64_t count = 0;
    while (fits(count))
      ++count;
    if (!overhang)
      return count;
    // Ceil mode adds a window if the last one leaves padded input over.
    if (getPlace(count - 1, window - 1) < input + padHigh - 1)
      ++count;
    return getPlace(count - 1, 0) >= input ? count - 1 : count;
  }

  /// The taps of the window at `output` whose place is in `[begin, end)`.
  SmallVector<int64_t> findTaps(int64_t output, int64_t begin,
                                int64_t end) const {
    return llvm::filter_to_vector(llvm::seq(window), [&](int64_t tap) {
      return begin <= getPlace(output, tap) && getPlace(output, tap) < end;
    });
  }
};
} // namespace

static SmallVector<int64_t> listAll(Interval range) {
  int64_t begin = *range.begin.getConstant();
  return llvm::to_vector(
      llvm::seq(begin, std::max(begin, *range.end.getConstant())));
}

/// Calls `test` on each small axis that has at least one window.
static void forEachSmallAxis(
    function_ref<void(const PlainAxis &, const AxisGeometry &)> test) {
  for (int64_t input : {1, 2, 5, 6})
    for (int64_t window : {1, 2, 3})
      for (int64_t stride : {1, 2, 3})
        for (int64_t dilation : {1, 3})
          for (int64_t pads : llvm::seq(16))
            for (bool overhang : {false, true}) {
              PlainAxis plain{input,    window,   stride,  dilation,
                              pads / 4, pads % 4, overhang};
              if (plain.getPlace(0, window - 1) >= input + plain.padHigh)
                continue;
              SCOPED_TRACE(testing::PrintToString(
                  std::vector<int64_t>{input, window, stride, dilation,
                                       plain.padLow, plain.padHigh, overhang}));
              test(plain, {input, plain.countOutputs(), window, stride,
                           dilation, plain.padLow, plain.padHigh, overhang});
            }
}

TEST(Geometry, CountsWindows) {
  forEachSmallAxis([](const PlainAxis &plain, const AxisGeometry &axis) {
    EXPECT_EQ(countWindows(axis).getConstant(), plain.countOutputs());
  });
}

TEST(Geometry, FindsTheTapsOfEachWindow) {
  forEachSmallAxis([](const PlainAxis &plain, const AxisGeometry &axis) {
    for (int64_t output : llvm::seq(plain.countOutputs())) {
      SmallVector<int64_t> inside = plain.findTaps(output, 0, plain.input);
      EXPECT_EQ(axis.getStart(output).getConstant(), plain.getPlace(output, 0));
      EXPECT_EQ(listAll(axis.getTapsInInput(output)), inside);
      EXPECT_EQ(axis.countTapsInPaddedInput(output).getConstant(),
                llvm::range_size(plain.findTaps(output, -plain.padLow,
                                                plain.input + plain.padHigh)));
      EXPECT_TRUE(axis.hasBorder() || Int(plain.window).is(inside.size()));
      EXPECT_TRUE(axis.mayHaveEmptyWindows() || !inside.empty());
    }
  });
}

TEST(Geometry, TheInteriorHasTheWindowsThatStayInside) {
  forEachSmallAxis([](const PlainAxis &plain, const AxisGeometry &axis) {
    auto staysInside = [&](int64_t output) {
      return plain.getPlace(output, 0) >= 0 &&
             plain.getPlace(output, plain.window - 1) < plain.input;
    };
    EXPECT_EQ(
        listAll(axis.getInterior(axis.getExtent())),
        llvm::filter_to_vector(llvm::seq(plain.countOutputs()), staysInside));
  });
}

TEST(Geometry, FindsTheWindowsAroundAnInput) {
  forEachSmallAxis([](const PlainAxis &plain, const AxisGeometry &axis) {
    for (int64_t place : llvm::seq(plain.input)) {
      auto reaches = [&](int64_t output) {
        return plain.getPlace(output, 0) <= place &&
               place <= plain.getPlace(output, plain.window - 1);
      };
      EXPECT_EQ(listAll(axis.getWindowsAround(place)),
                llvm::filter_to_vector(llvm::seq<int64_t>(-20, 20), reaches));
    }
  });
}

TEST(Geometry, BinsOverlapWhereTheyAreUneven) {
  // PyTorch's adaptive pooling of 5 to 3 reads [0, 2), [1, 4) and [3, 5).
  AxisGeometry axis = AxisGeometry::getBins(5, 3);
  for (auto [bin, start, size] : {std::array{0, 0, 2}, {1, 1, 3}, {2, 3, 2}}) {
    EXPECT_TRUE(axis.getStart(bin).is(start));
    EXPECT_TRUE(axis.getTapsInInput(bin).size().is(size));
  }
  EXPECT_TRUE(axis.window.is(3));
  EXPECT_FALSE(axis.getEvenBinsAsWindow());
}

TEST(Geometry, ATileKeepsTheBinsOfTheWholeAxis) {
  // The last two of those three bins, which read the inputs from 1 on.
  AxisGeometry tile = AxisGeometry::getBins(4, 2, TilePlace{1, 5, 1, 3});
  EXPECT_TRUE(tile.getStart(0).is(0));
  EXPECT_TRUE(tile.getTapsInInput(0).size().is(3));
  EXPECT_TRUE(tile.getStart(1).is(2));
  EXPECT_FALSE(tile.getEvenBinsAsWindow());
}

TEST(Geometry, EvenBinsAreAWindow) {
  std::optional<AxisGeometry> even =
      AxisGeometry::getBins(12, 4).getEvenBinsAsWindow();
  ASSERT_TRUE(even);
  EXPECT_FALSE(even->bins);
  EXPECT_TRUE(even->window.is(3) && even->stride.is(3) && even->output.is(4));

  EXPECT_FALSE(AxisGeometry::getBins(Int::unknown(), 4).getEvenBinsAsWindow());
  EXPECT_TRUE(AxisGeometry::getBins(Int::unknown(), 1).getEvenBinsAsWindow());
}

TEST(Geometry, SamePadsPutTheOddElementLast) {
  AxisGeometry axis{/*input=*/112, Int::unknown(), /*window=*/3, /*stride=*/2};
  auto [low, high] = getSamePads(axis, /*lower=*/false);
  EXPECT_TRUE(low.is(0) && high.is(1));
  std::tie(low, high) = getSamePads(axis, /*lower=*/true);
  EXPECT_TRUE(low.is(1) && high.is(0));
}

TEST(Geometry, WhatIsUnknownIsAssumedToBeTheWorst) {
  AxisGeometry axis{/*input=*/8, Int::unknown(), /*window=*/3};
  EXPECT_FALSE(axis.hasBorder());
  axis.padLow = Int::unknown();
  EXPECT_TRUE(countWindows(axis).isUnknown());
  EXPECT_TRUE(axis.hasBorder());
  EXPECT_TRUE(axis.mayHaveEmptyWindows());
}

} // namespace mlir::pool
