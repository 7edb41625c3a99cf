#include "campaign/store/markdown.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "base/console.h"

namespace clobber {
namespace {

constexpr size_t kMaxCodeSpanBytes = 500;

// Returns a run of at least `min_length` backticks that is longer than any in `text`.
std::string MakeBacktickDelimiter(absl::string_view text, size_t min_length) {
  size_t run_length = 0;
  for (const char c : text) {
    run_length = c == '`' ? run_length + 1 : 0;
    min_length = std::max(min_length, run_length + 1);
  }
  return std::string(min_length, '`');
}

bool IsPlainCharacter(absl::string_view text, size_t index) {
  const auto is_alphanumeric = [text](size_t i) {
    return i < text.size() && absl::ascii_isalnum(text[i]);
  };
  const bool is_inside_word = index > 0 && is_alphanumeric(index - 1) && is_alphanumeric(index + 1);
  switch (text[index]) {
    case '_':  // delimits emphasis only at the edge of a word
      return is_inside_word;
    case ':':  // before a word or a slash, it may form an emoji or a URL
      return index + 1 == text.size() || text[index + 1] == ' ';
    case '.':  // before a letter, it may form a host name
      return index + 1 == text.size() || !absl::ascii_isalpha(text[index + 1]);
    default:
      return is_alphanumeric(index) || std::string_view(" ,;()'=+-").contains(text[index]);
  }
}

}  // namespace

std::string OmitMiddle(absl::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  const size_t part_size = max_bytes / 2;
  return absl::StrCat(text.substr(0, part_size), "\n[", text.size() - 2 * part_size,
                      " bytes omitted]\n", text.substr(text.size() - part_size));
}

std::string FormatCodeSpan(absl::string_view text) {
  const std::string line = absl::StrReplaceAll(
      SanitizeText(OmitMiddle(absl::StripAsciiWhitespace(text), kMaxCodeSpanBytes)),
      {{"\n", " "}, {"\t", " "}});
  if (line.empty()) return "(empty)";
  const std::string delimiter = MakeBacktickDelimiter(line, 1);
  const char* const padding = delimiter.size() > 1 ? " " : "";
  return absl::StrCat(delimiter, padding, line, padding, delimiter);
}

std::string FormatInlineText(absl::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == kMaxCodeSpanBytes || !IsPlainCharacter(text, i)) return FormatCodeSpan(text);
  }
  return std::string(text);
}

std::string FormatCodeBlock(absl::string_view text, absl::string_view language, size_t max_bytes) {
  const std::string content =
      SanitizeText(absl::StrReplaceAll(OmitMiddle(text, max_bytes), {{"\r\n", "\n"}}));
  const std::string fence = MakeBacktickDelimiter(content, 3);
  return absl::StrCat(fence, language, "\n", absl::StripSuffix(content, "\n"), "\n", fence, "\n\n");
}

}  // namespace clobber
