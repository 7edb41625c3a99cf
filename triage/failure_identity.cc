#include "triage/failure_identity.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/console.h"
#include "base/format.h"
#include "reduce/crash_site.h"

namespace clobber {
namespace {

constexpr char kCrashSiteSeparator[] = " in ";

// Returns the part of "COMMANDS (FEATURES)SUFFIX" from the suffix on, where the features are
// optional, and the suffix is empty, ": SYMPTOM" or " in FUNCTION". Returns nullopt for other text.
std::optional<absl::string_view> FindTitleSuffix(absl::string_view text) {
  size_t offset = std::min({text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_,. "),
                            text.find(kCrashSiteSeparator), text.size()});
  if (offset < text.size() && text[offset] == '(') {
    int depth = 0;
    do {
      depth += text[offset] == '(' ? 1 : text[offset] == ')' ? -1 : 0;
    } while (++offset < text.size() && depth > 0);
    if (depth > 0) return std::nullopt;
  }
  return text.substr(offset);
}

}  // namespace

FailureIdentity GetFailureIdentity(const Failure& failure) {
  if (failure.kind != FailureKind::kCrash) return {failure.kind, failure.symptom};
  const std::optional<std::string> crash_site = GetCrashSite(failure);
  if (!crash_site || failure.symptom.empty()) return {failure.kind, std::nullopt};
  return {failure.kind, absl::StrCat(failure.symptom,
                                     crash_site->empty() ? "" : kCrashSiteSeparator, *crash_site)};
}

FailureIdentity GetFindingIdentity(absl::string_view title, const Failure& failure) {
  if (failure.kind == FailureKind::kCrash &&
      !absl::EndsWith(title, GetCrashSite(failure).value_or("")))
    return {failure.kind, std::nullopt};
  return GetFailureIdentity(failure);
}

bool IsSameFailure(const FailurePattern& expected, const FailureIdentity& actual) {
  return expected.kind == actual.kind &&
         (!actual.symptom ||
          fnmatch(expected.symptom_pattern.c_str(), actual.symptom->c_str(), FNM_CASEFOLD) == 0);
}

FailurePattern MakeFailurePattern(const FailureIdentity& identity) {
  return {identity.kind, identity.symptom ? EscapePattern(*identity.symptom) : "*"};
}

std::optional<FailurePattern> DeriveFailurePattern(absl::string_view title_pattern) {
  const absl::StatusOr<FailurePattern> parts = ParseFailurePattern(title_pattern);
  if (!parts.ok() || parts->symptom_pattern.empty()) return std::nullopt;
  FailurePattern pattern = {parts->kind, "*"};
  std::optional<absl::string_view> suffix = FindTitleSuffix(parts->symptom_pattern);
  if (!suffix) return pattern;
  if (pattern.kind == FailureKind::kCrash) {
    if (absl::StartsWith(*suffix, kCrashSiteSeparator))
      absl::StrAppend(&pattern.symptom_pattern, *suffix);
  } else if (absl::ConsumePrefix(&*suffix, ": ") ||
             (suffix->empty() && pattern.kind == FailureKind::kWrongResult)) {
    pattern.symptom_pattern = std::string(*suffix);
  }
  return pattern;
}

std::string PrintFailurePattern(const FailurePattern& pattern) {
  return absl::StrCat(GetEnumName(pattern.kind), pattern.symptom_pattern.empty() ? "" : ": ",
                      pattern.symptom_pattern);
}

absl::StatusOr<FailurePattern> ParseFailurePattern(absl::string_view text) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(text, absl::MaxSplits(':', 1));
  const absl::string_view kind_name = absl::StripAsciiWhitespace(parts.first);
  const std::optional<FailureKind> kind = ParseEnum<FailureKind>(kind_name);
  if (!kind) {
    return absl::InvalidArgumentError(std::format(
        "unknown failure kind '{}'; expected one of {}", absl::CHexEscape(kind_name.substr(0, 40)),
        absl::StrJoin(GetEnumNames(FailureKind{}), ", ")));
  }
  return FailurePattern{*kind, std::string(absl::StripAsciiWhitespace(parts.second))};
}

std::string EscapePattern(absl::string_view text) {
  std::string pattern = SanitizeLine(
      absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}}));
  if (pattern.starts_with(' ')) pattern.front() = '?';
  if (pattern.ends_with(' ')) pattern.back() = '?';
  return pattern;
}

std::string SanitizeLine(absl::string_view text) {
  return absl::StrReplaceAll(SanitizeText(text), {{"\n", "?"}, {"\t", "?"}});
}

}  // namespace clobber
