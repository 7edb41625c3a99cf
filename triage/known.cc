#include "triage/known.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "base/status.h"
#include "scenario/text.h"

namespace clobber {
namespace {

bool MatchesPathSuffix(const std::string& pattern, const std::string& path) {
  for (size_t suffix_offset = 0; suffix_offset < path.size(); ++suffix_offset) {
    if (suffix_offset > 0 && path[suffix_offset - 1] != '/') continue;
    if (fnmatch(pattern.c_str(), path.c_str() + suffix_offset, 0) == 0) return true;
  }
  return false;
}

// Empty `patterns` accept any failure.
bool AcceptsFailure(const std::vector<FailurePattern>& patterns, const FailureIdentity& failure) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const FailurePattern& pattern) {
           return IsSameFailure(pattern, failure);
         });
}

// Returns the `expect` lines of `entry`, or if it has none, the failure that `title` states.
std::vector<FailurePattern> GetExpectedFailures(const KnownEntry& entry, absl::string_view title) {
  if (!entry.expected_failures.empty()) return entry.expected_failures;
  const std::optional<FailurePattern> title_pattern = DeriveFailurePattern(title);
  return title_pattern ? std::vector{*title_pattern} : std::vector<FailurePattern>();
}

class KnownListParser {
 public:
  absl::StatusOr<KnownList> ParseText(absl::string_view text) && {
    for (const KnownListLine& line : SplitKnownList(text)) {
      ++line_number_;
      if (!line.keyword.empty()) RETURN_IF_ERROR(ParseLine(line.keyword, line.argument));
    }
    RETURN_IF_ERROR(FinishScenario());
    return std::move(list_);
  }

 private:
  static absl::Status MakeLineError(size_t line_number, absl::string_view message) {
    return absl::InvalidArgumentError(absl::StrCat(line_number, ": ", message));
  }

  absl::Status ParseLine(absl::string_view keyword, absl::string_view argument) {
    if (absl::EqualsIgnoreCase(keyword, kNoOtherSkipsKeyword)) {
      list_.forbids_other_skips = true;
      if (argument.empty()) return absl::OkStatus();
      return MakeLineError(line_number_,
                           std::format("'{}' has an argument; expected none", keyword));
    }
    if (const std::optional<ExpectedOutcome> expected_outcome =
            ParseEnum<ExpectedOutcome>(keyword)) {
      RETURN_IF_ERROR(FinishScenario());
      if (argument.empty()) {
        return MakeLineError(
            line_number_,
            std::format("'{}' has no argument; expected a title or path pattern", keyword));
      }
      list_.forbids_other_skips |= expected_outcome == ExpectedOutcome::kExpectedSkip;
      list_.entries.push_back(
          {.expected_outcome = *expected_outcome, .pattern = std::string(argument)});
      return absl::OkStatus();
    }
    const bool is_expect_line = absl::EqualsIgnoreCase(keyword, kExpectKeyword);
    const bool is_key_line = absl::EqualsIgnoreCase(keyword, "key");
    if (!is_expect_line && !is_key_line && !absl::EqualsIgnoreCase(keyword, "when") &&
        keyword != "|") {
      return MakeLineError(
          line_number_,
          std::format("unknown keyword '{}'; expected fail, flake, skip, expected-skip, "
                      "no-other-skips, expect, key, when or '|'",
                      absl::CHexEscape(keyword.substr(0, 40))));
    }
    if (list_.entries.empty()) {
      return MakeLineError(
          line_number_,
          std::format("'{}' precedes the first entry; expected a fail, flake or skip line first",
                      keyword));
    }
    if (keyword == "|") {
      absl::StrAppend(&scenario_text_, argument, "\n");
      scenario_line_numbers_.push_back(line_number_);
      return absl::OkStatus();
    }
    if (is_key_line) {
      if (argument.empty())
        return MakeLineError(line_number_, "'key' has no argument; expected a signature key");
      list_.entries.back().signature.AddKey(argument);
      return absl::OkStatus();
    }
    if (is_expect_line) {
      absl::StatusOr<FailurePattern> failure_pattern = ParseFailurePattern(argument);
      if (!failure_pattern.ok())
        return MakeLineError(line_number_, failure_pattern.status().message());
      list_.entries.back().expected_failures.push_back(*std::move(failure_pattern));
      return absl::OkStatus();
    }
    if (argument.empty())
      return MakeLineError(line_number_, "'when' has no argument; expected a predicate");
    absl::StatusOr<Predicate> predicate = ParsePredicate(argument);
    if (!predicate.ok()) return MakeLineError(line_number_, predicate.status().message());
    list_.entries.back().predicates.push_back(*std::move(predicate));
    return absl::OkStatus();
  }

  absl::Status FinishScenario() {
    const std::vector<size_t> line_numbers = std::exchange(scenario_line_numbers_, {});
    if (line_numbers.empty()) return absl::OkStatus();
    absl::StatusOr<Scenario> scenario = ParseScenario(std::exchange(scenario_text_, {}));
    if (scenario.ok()) {
      list_.entries.back().scenario = *std::move(scenario);
      return absl::OkStatus();
    }
    const std::pair<absl::string_view, absl::string_view> error_parts =
        absl::StrSplit(scenario.status().message(), absl::MaxSplits(": ", 1));
    size_t line_number = 1;
    if (!absl::SimpleAtoi(error_parts.first, &line_number))
      return MakeLineError(line_numbers[0], scenario.status().message());
    return MakeLineError(line_numbers[std::clamp<size_t>(line_number, 1, line_numbers.size()) - 1],
                         error_parts.second);
  }

  KnownList list_;
  size_t line_number_ = 0;
  std::string scenario_text_;                  // accumulated scenario of the last entry
  std::vector<size_t> scenario_line_numbers_;  // line in the list of each scenario line
};

}  // namespace

bool KnownEntry::MatchesTitle(const std::string& title) const {
  return expected_outcome != ExpectedOutcome::kExpectedSkip &&
         (pattern == title || fnmatch(pattern.c_str(), title.c_str(), FNM_CASEFOLD) == 0);
}

bool KnownEntry::ExpectsFailure(const FailureIdentity& failure) const {
  return expected_outcome != ExpectedOutcome::kExpectedSkip &&
         AcceptsFailure(GetExpectedFailures(*this, pattern), failure);
}

std::optional<FailureKind> KnownEntry::GetExpectedKind() const {
  const std::vector<FailurePattern> failures = GetExpectedFailures(*this, pattern);
  if (failures.empty() ||
      std::ranges::count(failures, failures[0].kind, &FailurePattern::kind) < std::ssize(failures))
    return std::nullopt;
  return failures[0].kind;
}

bool KnownEntry::DescribesBug(const TitledFailure& failure) const {
  // The title itself states the kind and symptom, so an entry needs no `expect` line.
  return (MatchesTitle(failure.title) && AcceptsFailure(expected_failures, failure.identity)) ||
         (signature.FindSharedKey(failure.signature) && ExpectsFailure(failure.identity));
}

std::vector<Predicate> KnownList::GetPredicates() const {
  std::vector<Predicate> predicates;
  for (const KnownEntry& entry : entries) predicates.append_range(entry.predicates);
  return predicates;
}

bool KnownList::HasBug(const TitledFailure& failure) const {
  return std::ranges::any_of(entries,
                             [&](const KnownEntry& entry) { return entry.DescribesBug(failure); });
}

ScenarioExpectations KnownList::FindExpectations(
    const std::string& path, const Scenario& scenario,
    const std::optional<TitledFailure>& finding) const {
  ScenarioExpectations result;
  for (const KnownEntry& entry : entries) {
    if (MatchesPathSuffix(entry.pattern, path) || entry.scenario == scenario) {
      result.expectations.push_back(
          {entry.expected_outcome, GetExpectedFailures(entry, entry.pattern)});
    } else if (finding && entry.MatchesTitle(finding->title)) {
      result.expectations.push_back(
          {entry.expected_outcome, entry.expected_failures.empty()
                                       ? std::vector{MakeFailurePattern(finding->identity)}
                                       : entry.expected_failures});
    }
  }
  return result;
}

bool ScenarioExpectations::HasOutcome(ExpectedOutcome outcome) const {
  return std::ranges::contains(expectations, outcome, &Expectation::outcome);
}

const ScenarioExpectations::Expectation* ScenarioExpectations::FindExpectation(
    const FailureIdentity& failure) const {
  for (const ExpectedOutcome outcome : {ExpectedOutcome::kFlake, ExpectedOutcome::kFail}) {
    for (const Expectation& expectation : expectations) {
      if (expectation.outcome == outcome && AcceptsFailure(expectation.failures, failure))
        return &expectation;
    }
  }
  return nullptr;
}

std::vector<KnownListLine> SplitKnownList(absl::string_view text) {
  std::vector<KnownListLine> lines;
  while (!text.empty()) {
    const size_t content_size = std::min(text.find_first_of("\r\n"), text.size());
    const size_t terminator_size = absl::StartsWith(text.substr(content_size), "\r\n") ? 2 : 1;
    KnownListLine& line = lines.emplace_back(text.substr(0, content_size + terminator_size));
    text.remove_prefix(line.text.size());
    // In concatenated lists, any line may start with a byte order mark.
    const absl::string_view content =
        absl::StripAsciiWhitespace(absl::StripPrefix(line.text, "\xEF\xBB\xBF"));
    if (content.empty() || content[0] == '#') continue;
    line.keyword = content.substr(0, content[0] == '|' ? 1 : content.find_first_of(" \t"));
    line.argument = absl::StripAsciiWhitespace(content.substr(line.keyword.size()));
  }
  return lines;
}

std::string PrintKnownEntry(const KnownEntry& entry) {
  std::string text;
  const auto append_line = [&text](const auto&... parts) {
    absl::StrAppend(&text, SanitizeLine(absl::StrCat(parts...)), "\n");
  };
  append_line(GetEnumName(entry.expected_outcome), " ", entry.pattern);
  for (const FailurePattern& failure_pattern : entry.expected_failures)
    append_line("  ", kExpectKeyword, " ", PrintFailurePattern(failure_pattern));
  for (const std::string& key : entry.signature.keys) append_line("  key ", key);
  for (const Predicate& predicate : entry.predicates)
    append_line("  when ", PrintPredicate(predicate));
  if (entry.scenario) {
    for (const std::string& line : std::vector<std::string>(absl::StrSplit(
             PrintScenario(*entry.scenario), absl::ByAnyChar("\r\n"), absl::SkipWhitespace()))) {
      absl::StrAppend(&text, "  | ", line, "\n");
    }
  }
  return text;
}

absl::StatusOr<KnownList> ParseKnownList(absl::string_view text) {
  return KnownListParser().ParseText(text);
}

absl::StatusOr<KnownList> LoadKnownList(const Path& path) {
  if (path.empty()) return KnownList{};
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxKnownListBytes));
  absl::StatusOr<KnownList> list = ParseKnownList(text);
  if (!list.ok()) return PrefixErrorWithPath(path, list.status());
  return list;
}

}  // namespace clobber
