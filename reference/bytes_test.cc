#include "reference/bytes.h"

#include <bit>
#include <cmath>

#include "gtest/gtest.h"

namespace clobber {
namespace {

Bytes MakeBoundedFloat(float low, float high) {
  Bytes bytes{std::vector<uint8_t>(8)};
  bytes.SetBoundedElements(4, BoundsEncoding::kFloat, std::bit_cast<uint32_t>(low),
                           std::bit_cast<uint32_t>(high));
  return bytes;
}

std::optional<size_t> FindFloatMismatch(const Bytes& bytes, float first_value, float second_value) {
  const float actual_values[] = {first_value, second_value};
  return bytes.FindFirstMismatch(0, reinterpret_cast<const uint8_t*>(actual_values),
                                 sizeof actual_values);
}

TEST(Bytes, ChecksLowerAndUpperBounds) {
  const Bytes bytes = MakeBoundedFloat(-1, 2);
  for (const float valid_value : {-1.f, -0.f, 0.5f, 2.f})
    EXPECT_EQ(FindFloatMismatch(bytes, 0, valid_value), std::nullopt);
  for (const float invalid_value : {std::nextafter(-1.f, -2.f), std::nextafter(2.f, 3.f), NAN}) {
    EXPECT_EQ(FindFloatMismatch(bytes, 0, invalid_value), 4) << invalid_value;
  }
  EXPECT_EQ(FindFloatMismatch(bytes, -0.f, 1), 3);
}

TEST(Bytes, NanBoundsMatchAnyNan) {
  EXPECT_EQ(FindFloatMismatch(MakeBoundedFloat(NAN, NAN), 0, -std::nanf("7")), std::nullopt);
  EXPECT_EQ(FindFloatMismatch(MakeBoundedFloat(NAN, NAN), 0, INFINITY), 4);
}

TEST(Bytes, PartialElementsBecomeUnspecified) {
  Bytes bytes = MakeBoundedFloat(1, 2);
  EXPECT_EQ(bytes.CopySlice(4, 4).GetElement(0, 4).kind, Element::Kind::kBounded);
  EXPECT_EQ(bytes.CopySlice(4, 2).GetElement(0, 1).kind, Element::Kind::kUnspecified);
  const uint8_t zero = 0;
  bytes.SetExactBytes(4, &zero, 1);
  EXPECT_EQ(FindFloatMismatch(bytes, 0, 1024), std::nullopt);
  EXPECT_EQ(FindFloatMismatch(bytes, 0, std::nextafter(1.f, 2.f)), 4);
}

}  // namespace
}  // namespace clobber
