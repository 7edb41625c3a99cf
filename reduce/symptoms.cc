#include "reduce/symptoms.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "clc/reserved.h"

namespace clobber {
namespace {

constexpr size_t kMaxLogWordCount = 32;

// Removes each 'quoted text' that is not the name of a built-in function.
std::string RemoveQuotedIdentifiers(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '\'');
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool is_quoted = i % 2 == 1 && i + 1 < parts.size();
    if (!is_quoted || clc::IsReservedFunction(parts[i]))
      result.append(parts[i].data(), parts[i].size());
  }
  return result;
}

std::string NormalizeLogText(absl::string_view text) {
  std::string printable_text = RemoveQuotedIdentifiers(text);
  std::ranges::replace_if(printable_text, [](char c) { return !absl::ascii_isgraph(c); }, ' ');
  std::vector<std::string> words = absl::StrSplit(printable_text, ' ', absl::SkipEmpty());
  for (std::string& word : words) {
    if (absl::StrContains(word, '/') || absl::StrContains(word, ".cl") ||
        absl::StartsWith(word, "0x"))
      word.clear();
    std::erase_if(word, absl::ascii_isdigit);
  }
  std::erase_if(words, [](const std::string& word) {
    return std::ranges::none_of(word, absl::ascii_isalpha);
  });
  words.resize(std::min(words.size(), kMaxLogWordCount));
  return absl::StrJoin(words, " ");
}

}  // namespace

std::string ExtractFirstDiagnostic(absl::string_view build_log) {
  constexpr absl::string_view kMarker = "error:";
  for (const absl::string_view line : absl::StrSplit(build_log, '\n')) {
    const size_t marker_offset = absl::AsciiStrToLower(line).find(std::string(kMarker));
    if (marker_offset != std::string::npos)
      return NormalizeLogText(line.substr(marker_offset + kMarker.size()));
  }
  return "";
}

std::string NormalizeBuildLog(absl::string_view build_log) {
  std::string diagnostic = ExtractFirstDiagnostic(build_log);
  return diagnostic.empty() ? NormalizeLogText(build_log) : std::move(diagnostic);
}

bool IsZeroSignMismatch(const Failure& failure) {
  // A kernel may store the bits of a float or double in an integer.
  const auto is_zero = [](const std::string& value) {
    return value == "0" ||
           std::ranges::any_of(
               std::array{"-0 (0x8000)", "(0x0)", "(0x80000000)", "(0x8000000000000000)"},
               [&value](const char* suffix) { return value.ends_with(suffix); });
  };
  return failure.element && is_zero(failure.element->expected) && is_zero(failure.element->actual);
}

}  // namespace clobber
