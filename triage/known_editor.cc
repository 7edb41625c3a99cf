#include "triage/known_editor.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"

namespace clobber {
namespace {

bool IsEntryStart(const KnownListLine& line) {
  return ParseEnum<ExpectedOutcome>(line.keyword).has_value();
}

bool IsNoOtherSkipsLine(const KnownListLine& line) {
  return absl::EqualsIgnoreCase(line.keyword, kNoOtherSkipsKeyword);
}

bool BelongsToEntry(const KnownListLine& line) {
  return !line.keyword.empty() && !IsNoOtherSkipsLine(line);
}

// Terminates the last line of `text` before it appends `lines`.
void AppendLines(std::string& text, absl::string_view lines) {
  if (!lines.empty() && !text.empty() && text.back() != '\n' && text.back() != '\r') text += '\n';
  absl::StrAppend(&text, lines);
}

std::set<absl::string_view> CollectStrippedLines(absl::string_view text) {
  std::set<absl::string_view> lines;
  for (const KnownListLine& line : SplitKnownList(text))
    lines.insert(absl::StripAsciiWhitespace(line.text));
  return lines;
}

// Returns `entry` as it applies to `outcomes`, the scenarios with its path, or nullopt if it is
// obsolete.
std::optional<KnownEntry> UpdatePathEntry(KnownEntry entry,
                                          const std::vector<const ScenarioOutcome*>& outcomes) {
  const auto has_outcome = [&outcomes](Outcome outcome) {
    return std::ranges::contains(outcomes, outcome, &ScenarioOutcome::outcome);
  };
  const bool is_removable = entry.predicates.empty() && !entry.scenario;
  if (entry.expected_outcome == ExpectedOutcome::kSkip) return entry;
  if (entry.expected_outcome == ExpectedOutcome::kExpectedSkip) {
    if (is_removable && !has_outcome(Outcome::kSkip)) return std::nullopt;
    return entry;
  }
  if (entry.expected_outcome == ExpectedOutcome::kFail && !has_outcome(Outcome::kFail)) {
    if (is_removable && has_outcome(Outcome::kPass)) return std::nullopt;
    return entry;
  }
  // A flaky scenario may have failures that did not occur in this run.
  const std::vector<FailurePattern> old_patterns = entry.expected_failures;
  if (entry.expected_outcome == ExpectedOutcome::kFail) entry.expected_failures.clear();
  for (const ScenarioOutcome* outcome : outcomes) {
    if (outcome->outcome != Outcome::kFail) continue;
    const auto old_pattern = std::ranges::find_if(old_patterns, [&](const FailurePattern& pattern) {
      return IsSameFailure(pattern, outcome->failure);
    });
    const FailurePattern pattern =
        old_pattern == old_patterns.end() ? MakeFailurePattern(outcome->failure) : *old_pattern;
    if (!std::ranges::contains(entry.expected_failures, pattern))
      entry.expected_failures.push_back(pattern);
  }
  return entry;
}

// `new_entries` is parallel to the entries of `text`, `old_entries`. They may differ only in
// `expected_failures`. An entry that is nullopt is removed, but the comments inside it stay.
std::string RewriteEntries(absl::string_view text, const std::vector<KnownEntry>& old_entries,
                           const std::vector<std::optional<KnownEntry>>& new_entries) {
  std::string new_text;
  size_t entry_count = 0;
  for (const KnownListLine& line : SplitKnownList(text)) {
    entry_count += IsEntryStart(line);
    if (!BelongsToEntry(line) || new_entries[entry_count - 1] == old_entries[entry_count - 1]) {
      AppendLines(new_text, line.text);
    } else if (const std::optional<KnownEntry>& entry = new_entries[entry_count - 1]) {
      if (IsEntryStart(line)) {
        AppendLines(new_text, PrintKnownEntry({.expected_outcome = entry->expected_outcome,
                                               .pattern = entry->pattern,
                                               .expected_failures = entry->expected_failures}));
      } else if (!absl::EqualsIgnoreCase(line.keyword, kExpectKeyword)) {
        AppendLines(new_text, line.text);
      }
    }
  }
  return new_text;
}

// Returns the entry that `outcome` needs in addition to its expectations, if any.
std::optional<KnownEntry> MakeMissingEntry(const ScenarioOutcome& outcome) {
  const ScenarioExpectations& expectations = outcome.expectations;
  if (expectations.HasOutcome(ExpectedOutcome::kSkip)) return std::nullopt;
  if (outcome.outcome == Outcome::kFail && !expectations.FindExpectation(outcome.failure)) {
    return KnownEntry{.pattern = EscapePattern(outcome.path),
                      .expected_failures = {MakeFailurePattern(outcome.failure)}};
  }
  if (outcome.outcome == Outcome::kSkip && !expectations.HasOutcome(ExpectedOutcome::kExpectedSkip))
    return KnownEntry{ExpectedOutcome::kExpectedSkip, EscapePattern(outcome.path)};
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> MergeKnownLists(absl::string_view text, absl::string_view other_text) {
  ASSIGN_OR_RETURN(const KnownList list, ParseKnownList(text));
  ASSIGN_OR_RETURN(const KnownList other_list, ParseKnownList(other_text));
  const std::set<absl::string_view> existing_lines = CollectStrippedLines(text);
  std::string merged_text(text);
  size_t entry_count = 0;
  bool is_entry_missing = false;
  for (const KnownListLine& line : SplitKnownList(other_text)) {
    if (IsEntryStart(line)) {
      // `text` may have updated the expected failures of its copy.
      is_entry_missing = std::ranges::none_of(
          list.entries, [&other = other_list.entries[entry_count++]](const KnownEntry& entry) {
            return entry.expected_outcome == other.expected_outcome &&
                   entry.pattern == other.pattern && entry.predicates == other.predicates &&
                   entry.scenario == other.scenario;
          });
    }
    if (BelongsToEntry(line) ? is_entry_missing
                             : !existing_lines.contains(absl::StripAsciiWhitespace(line.text)))
      AppendLines(merged_text, line.text);
  }
  return merged_text;
}

std::string AppendToKnownList(absl::string_view text, absl::string_view header,
                              absl::string_view new_lines) {
  std::string new_text(text);
  if (!text.empty() && new_lines.empty()) return new_text;
  const std::set<absl::string_view> existing_lines = CollectStrippedLines(text);
  for (const KnownListLine& line : SplitKnownList(header)) {
    if (!existing_lines.contains(absl::StripAsciiWhitespace(line.text)))
      AppendLines(new_text, line.text);
  }
  AppendLines(new_text, new_lines);
  return new_text;
}

absl::StatusOr<std::string> RecordScenarioOutcomes(absl::string_view text, absl::string_view header,
                                                   absl::Span<const ScenarioOutcome> outcomes) {
  ASSIGN_OR_RETURN(const KnownList list, ParseKnownList(text));
  std::map<std::string, std::vector<const ScenarioOutcome*>> outcomes_by_pattern;
  for (const ScenarioOutcome& outcome : outcomes) {
    for (size_t offset = 0; offset < outcome.path.size(); ++offset) {
      if (offset == 0 || outcome.path[offset - 1] == '/')
        outcomes_by_pattern[EscapePattern(outcome.path.substr(offset))].push_back(&outcome);
    }
  }
  std::vector<std::optional<KnownEntry>> new_entries;
  std::set<const ScenarioOutcome*> recorded_failures;
  for (const KnownEntry& entry : list.entries) {
    const auto match = outcomes_by_pattern.find(entry.pattern);
    if (match == outcomes_by_pattern.end()) {
      new_entries.emplace_back(entry);
      continue;
    }
    new_entries.push_back(UpdatePathEntry(entry, match->second));
    if (entry.expected_outcome == ExpectedOutcome::kExpectedSkip) continue;
    for (const ScenarioOutcome* outcome : match->second) {
      if (outcome->outcome == Outcome::kFail) recorded_failures.insert(outcome);
    }
  }
  std::string new_lines;
  if (std::ranges::none_of(SplitKnownList(text), IsNoOtherSkipsLine))
    new_lines = absl::StrCat(kNoOtherSkipsKeyword, "\n");
  for (const ScenarioOutcome& outcome : outcomes) {
    if (recorded_failures.contains(&outcome)) continue;
    if (const std::optional<KnownEntry> entry = MakeMissingEntry(outcome))
      new_lines += PrintKnownEntry(*entry);
  }
  return AppendToKnownList(RewriteEntries(text, list.entries, new_entries), header, new_lines);
}

}  // namespace clobber
