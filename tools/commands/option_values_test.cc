#include "tools/commands/option_values.h"

#include <gtest/gtest.h>

namespace clobber {
namespace {

TEST(OptionValues, AcceptsCommonFormats) {
  for (const char* text : {"90", "90s", "1.5m", "1M30S", " 90s "}) {
    EXPECT_EQ(ParseTimeOption(text).value(), absl::Seconds(90)) << text;
  }
  for (const char* text : {"2048M", "2g", "2GB", "2GiB"})
    EXPECT_EQ(ParseByteSize(text).value(), 1U << 31) << text;
  EXPECT_EQ(ParseShard("2/4")->shard_number, 2);
}

TEST(OptionValues, RejectsMalformedAndOutOfRangeValues) {
  for (const char* text : {"", "0", "-5s", "inf", "ten", "5x", "1,5m"})
    EXPECT_FALSE(ParseTimeOption(text).ok()) << text;
  for (const char* text : {"", "512", "0M", "-1G", "99999999999G"})
    EXPECT_FALSE(ParseByteSize(text).ok()) << text;
  for (const char* text : {"0/4", "5/4", "2", "1/2/3"}) EXPECT_FALSE(ParseShard(text).ok()) << text;
  for (const char* text : {"0", "1.5", "100000"}) EXPECT_FALSE(ParseWorkerCount(text).ok()) << text;
  EXPECT_FALSE(ParseSeed("-1").ok());
}

}  // namespace
}  // namespace clobber
