#include "scenario/scenario_file.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "base/status.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr int kMaxFileRoundCount = 1'000'000'000;

// A comment is prose, not a round count, unless a digit or a sign follows the colon.
absl::StatusOr<int> ParseRoundsComment(absl::string_view text) {
  const std::string normalized_text =
      absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}});
  int max_round_count = 1;
  size_t line_number = 0;
  for (absl::string_view line : absl::StrSplit(normalized_text, '\n')) {
    ++line_number;
    line = absl::StripAsciiWhitespace(line);
    if (!absl::ConsumePrefix(&line, "#")) continue;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(':', 1));
    const absl::string_view value = absl::StripAsciiWhitespace(parts.second);
    if (!absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(parts.first), "rounds") ||
        value.find_first_of("0123456789+-") != 0)
      continue;
    int round_count = 0;
    if (!absl::SimpleAtoi(value, &round_count) || round_count < 1 ||
        round_count > kMaxFileRoundCount) {
      return absl::InvalidArgumentError(
          std::format("{}: rounds is '{}'; expected an integer in [1, {}]", line_number,
                      value.substr(0, 24), kMaxFileRoundCount));
    }
    max_round_count = std::max(max_round_count, round_count);
  }
  return max_round_count;
}

}  // namespace

absl::StatusOr<ScenarioFile> ReadScenarioFile(const Path& path) {
  ASSIGN_OR_RETURN(std::string text, ReadFile(path, kMaxScenarioBytes));
  absl::StatusOr<Scenario> scenario = ParseScenario(text);
  if (!scenario.ok()) return PrefixErrorWithPath(path, scenario.status());
  const absl::StatusOr<int> round_count = ParseRoundsComment(text);
  if (!round_count.ok()) return PrefixErrorWithPath(path, round_count.status());
  return ScenarioFile{std::move(text), *std::move(scenario), *round_count};
}

std::string FormatRoundsComment(int round_count) {
  return round_count > 1 ? std::format("# rounds: {}\n", round_count) : "";
}

}  // namespace clobber
