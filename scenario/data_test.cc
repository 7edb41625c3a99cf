#include "scenario/data.h"

#include <vector>

#include "gtest/gtest.h"

namespace clobber {
namespace {

// The published first outputs of SplitMix64 from the state 0.
TEST(Data, RandomStreamMatchesSplitMix64) {
  EXPECT_EQ(Data::MakeRandom(0).GetElement(0), 0xe220a8397b1dcdaf);
  EXPECT_EQ(Data::MakeRandom(0).GetElement(1), 0x6e789e6aa1b965f4);
  EXPECT_EQ(Data::MakeRandom(0).GenerateBytes(3), (std::vector<uint8_t>{0xaf, 0xcd, 0x1d}));
}

TEST(Data, GeneratesElementsInOrderForAnySize) {
  for (const Scalar type : GetEnumValues<Scalar>()) {
    for (const Data& data : {Data::MakeLiteral(type, {1, 2, 3}), Data::MakeCounter(type),
                             Data::MakeEdgeValues(type, 5), Data::MakeRange(type, 5, 1, 100)}) {
      for (const size_t size : {1, 7, 8, 9, 100}) {
        const std::vector<uint8_t> bytes = data.GenerateBytes(size);
        for (size_t i = 0; i < size; ++i) {
          ASSERT_EQ(bytes[i], data.GetElement(i / GetSize(type)) >> i % GetSize(type) * 8 & 0xff);
        }
      }
    }
  }
}

// Stored scenarios depend on the streams, so this checksum must never change.
TEST(Data, StreamsMatchGoldenChecksum) {
  uint64_t checksum = 0;
  for (const Scalar type : GetEnumValues<Scalar>()) {
    for (uint64_t i = 0; i < 1000; ++i) {
      checksum = MixSeed(checksum + Data::MakeEdgeValues(type, 7).GetElement(i),
                         Data::MakeRange(type, 7, 3, 100).GetElement(i));
    }
  }
  EXPECT_EQ(checksum, 137595565430433330);
}

TEST(Data, ElementsRoundTripThroughText) {
  for (const Scalar type : GetEnumValues<Scalar>()) {
    for (uint64_t i = 0; i < 2000; ++i) {
      const uint64_t bits = Data::MakeEdgeValues(type, 1).GetElement(i);
      uint64_t parsed_bits = 0;
      ASSERT_TRUE(ParseElement(type, FormatElement(type, bits), parsed_bits));
      ASSERT_EQ(parsed_bits, bits) << FormatElement(type, bits);
    }
  }
}

}  // namespace
}  // namespace clobber
