#include "tools/commands/option_values.h"

#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format.h"

namespace clobber {
namespace {

template <class T>
absl::StatusOr<T> ParseIntegerInRange(absl::string_view text, T min_value, T max_value) {
  T number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= min_value && number <= max_value) return number;
  return absl::InvalidArgumentError(
      std::format("is not an integer in the range [{}, {}]", min_value, max_value));
}

}  // namespace

absl::StatusOr<std::string> ParseNonEmptyString(absl::string_view text) {
  if (text.empty()) return absl::InvalidArgumentError("is empty; expected a non-empty string");
  return std::string(text);
}

absl::StatusOr<absl::Duration> ParseTimeOption(absl::string_view text) {
  const std::string lowercase_text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  const bool has_no_unit = lowercase_text.find_first_not_of("0123456789.") == std::string::npos;
  absl::Duration duration;
  if (absl::ParseDuration(has_no_unit ? lowercase_text + "s" : lowercase_text, &duration) &&
      duration > absl::ZeroDuration() && duration <= absl::Hours(10'000)) {
    return duration;
  }
  return absl::InvalidArgumentError(
      "is not a duration in the range (0s, 10000h]; expected a value such as 90s, 10m or 8h");
}

absl::StatusOr<uint64_t> ParseByteSize(absl::string_view text) {
  const std::string lowercase_text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  absl::string_view digits = absl::StripSuffix(absl::StripSuffix(lowercase_text, "b"), "i");
  const int unit_shift = absl::ConsumeSuffix(&digits, "g")   ? 30
                         : absl::ConsumeSuffix(&digits, "m") ? 20
                                                             : 0;
  const absl::StatusOr<uint64_t> number = ParseIntegerInRange<uint64_t>(digits, 1, 1 << 20);
  if (number.ok() && unit_shift != 0) return *number << unit_shift;
  return absl::InvalidArgumentError(
      "is not a size; expected an integer in the range [1, 1048576] with suffix M or G, such as "
      "512M");
}

absl::StatusOr<double> ParsePercentage(absl::string_view text) {
  double percent = 0;
  if (absl::SimpleAtod(absl::StripSuffix(absl::StripAsciiWhitespace(text), "%"), &percent) &&
      percent > 0 && percent <= 10'000) {
    return percent;
  }
  return absl::InvalidArgumentError(
      "is not a percentage in the range (0, 10000]; expected a value such as 5%");
}

absl::StatusOr<int> ParseWorkerCount(absl::string_view text) {
  return ParseIntegerInRange(text, 1, 1024);
}

absl::StatusOr<int> ParseRoundCount(absl::string_view text) {
  return ParseIntegerInRange(text, 1, 1'000'000'000);
}

absl::StatusOr<size_t> ParseScenarioCount(absl::string_view text) {
  return ParseIntegerInRange<size_t>(text, 1, 100'000);
}

absl::StatusOr<uint64_t> ParseSeed(absl::string_view text) {
  return ParseIntegerInRange<uint64_t>(text, 0, std::numeric_limits<uint64_t>::max());
}

absl::StatusOr<Shard> ParseShard(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits('/', 1));
  const Shard shard = {ParseRoundCount(parts.first).value_or(0),
                       ParseRoundCount(parts.second).value_or(0)};
  if (shard.shard_number >= 1 && shard.shard_number <= shard.shard_count) return shard;
  return absl::InvalidArgumentError("is not a shard; expected I/N with 1 <= I <= N, such as 1/4");
}

}  // namespace clobber
