#include "scenario/predicate.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

// Features can contain operators, so the delimiters of the predicate syntax are percent-encoded.
std::string EscapeToken(Name token) {
  return absl::StrReplaceAll(token.GetText(), {{"%", "%25"},
                                               {"[", "%5B"},
                                               {"]", "%5D"},
                                               {"=", "%3D"},
                                               {"|", "%7C"},
                                               {";", "%3B"},
                                               {"#", "%23"}});
}

Name UnescapeToken(absl::string_view text) {
  return Name(absl::StrReplaceAll(absl::StripAsciiWhitespace(text), {{"%25", "%"},
                                                                     {"%5B", "["},
                                                                     {"%5D", "]"},
                                                                     {"%3D", "="},
                                                                     {"%7C", "|"},
                                                                     {"%3B", ";"},
                                                                     {"%23", "#"}}));
}

absl::StatusOr<Pattern> ParsePattern(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '[');
  Pattern pattern{Name(absl::AsciiStrToLower(absl::StripAsciiWhitespace(parts[0])))};
  if (pattern.command != GetWildcardCommand() &&
      absl::c_none_of(GetCommandSpecs(),
                      [&](const CommandSpec& spec) { return spec.keyword == pattern.command; })) {
    return absl::InvalidArgumentError(
        std::format("unknown statement keyword `{}`", pattern.command));
  }
  for (size_t i = 1; i < parts.size(); ++i) {
    absl::string_view clause_text = absl::StripAsciiWhitespace(parts[i]);
    if (!absl::ConsumeSuffix(&clause_text, "]") || absl::StrContains(clause_text, ']')) {
      return absl::InvalidArgumentError(
          std::format("malformed clause `[{}`; expected exactly one `]`, at the end", clause_text));
    }
    // Uses std::string, because splitting a null string_view yields no element instead of one empty
    // element.
    const std::pair<std::string, std::string> key_and_values =
        absl::StrSplit(clause_text, absl::MaxSplits('=', 1));
    Clause& clause = pattern.clauses.emplace_back(Clause{UnescapeToken(key_and_values.first)});
    for (const absl::string_view value : absl::StrSplit(key_and_values.second, '|')) {
      clause.values.push_back(UnescapeToken(value));
    }
  }
  return pattern;
}

}  // namespace

bool Clause::MatchesFeatures(const FeatureSet& features) const {
  return std::ranges::any_of(features, [this](Feature feature) {
    return feature.key == key && absl::c_any_of(values, [feature](Name expected_value) {
             return MatchesFeatureValue(feature.value, expected_value);
           });
  });
}

bool Pattern::MatchesStatement(Name keyword, const FeatureSet& features) const {
  return (keyword == command || command == GetWildcardCommand()) &&
         std::ranges::all_of(
             clauses, [&](const Clause& clause) { return clause.MatchesFeatures(features); });
}

std::string PrintPredicate(const Predicate& predicate) {
  std::string text;
  for (const Pattern& pattern : predicate.patterns) {
    absl::StrAppend(&text, text.empty() ? "" : "; ", pattern.command.GetText());
    for (const Clause& clause : pattern.clauses) {
      absl::StrAppend(&text, " [", EscapeToken(clause.key));
      if (clause.values != std::vector<Name>{Name()}) {
        for (const Name& value : clause.values) {
          absl::StrAppend(&text, &value == clause.values.data() ? "=" : "|", EscapeToken(value));
        }
      }
      text += ']';
    }
  }
  return text;
}

absl::StatusOr<Predicate> ParsePredicate(absl::string_view text) {
  Predicate predicate;
  for (const absl::string_view pattern_text : absl::StrSplit(text, ';', absl::SkipWhitespace())) {
    absl::StatusOr<Pattern> pattern = ParsePattern(pattern_text);
    if (!pattern.ok()) return pattern.status();
    predicate.patterns.push_back(*std::move(pattern));
  }
  return predicate;
}

PredicateMatcher::PredicateMatcher(absl::Span<const Predicate> predicates)
    : predicates_(predicates) {
  final_patterns_.reserve(predicates.size());
  for (size_t i = 0; i < predicates.size(); ++i) {
    if (!predicates[i].patterns.empty()) AddPendingPattern(i, predicates[i].patterns.front());
  }
}

void PredicateMatcher::AddPendingPattern(size_t predicate_index, const Pattern& pattern) {
  PendingPattern pending_pattern{pattern.command == GetWildcardCommand() ? Name() : pattern.command,
                                 0, &pattern, predicate_index};
  for (const Clause& clause : pattern.clauses)
    pending_pattern.key_mask |= FeatureSet::GetKeyBit(clause.key);
  if (&pattern != &predicates_[predicate_index].patterns.back())
    return intermediate_patterns_.push_back(pending_pattern);
  final_patterns_.insert(std::ranges::upper_bound(final_patterns_, predicate_index, {},
                                                  &PendingPattern::predicate_index),
                         pending_pattern);
}

std::optional<size_t> PredicateMatcher::FindCompletedPredicate(Name command,
                                                               const FeatureSet& features,
                                                               Name key) const {
  for (const PendingPattern& pending_pattern : final_patterns_) {
    if (pending_pattern.MatchesStatement(command, features) &&
        (key.empty() ||
         std::ranges::contains(pending_pattern.pattern->clauses, key, &Clause::key))) {
      return pending_pattern.predicate_index;
    }
  }
  return std::nullopt;
}

bool PredicateMatcher::HasFinalPatternFor(Name command) const {
  return std::ranges::any_of(predicates_, [command](const Predicate& predicate) {
    return !predicate.patterns.empty() && predicate.patterns.back().command == command;
  });
}

void PredicateMatcher::ConsumeStatement(Name command, const FeatureSet& features) {
  // Iterate backward: new patterns are appended, and one statement must match at most one pattern
  // of a predicate.
  for (size_t i = intermediate_patterns_.size(); i-- > 0;) {
    if (!intermediate_patterns_[i].MatchesStatement(command, features)) continue;
    const PendingPattern matched_pattern = intermediate_patterns_[i];
    intermediate_patterns_.erase(intermediate_patterns_.begin() + static_cast<ptrdiff_t>(i));
    AddPendingPattern(matched_pattern.predicate_index, matched_pattern.pattern[1]);
  }
}

}  // namespace clobber
