#include "export/code.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "scenario/data.h"

namespace clobber::repro {
namespace {

constexpr size_t kMaxColumns = 100;

bool IsIdentifierCharacter(char character) {
  return absl::ascii_isalnum(character) || character == '_';
}

// Returns the index of the space at which to wrap `line`. In order of preference: before FAIL(,
// after the last comma within `width` that is outside braces, or after any comma.
size_t FindWrapPosition(absl::string_view line, size_t width) {
  size_t wrap_position = absl::string_view::npos;
  int best_rank = 0, brace_depth = 0;
  bool is_in_string = false;
  for (size_t i = 1; i < line.size() && (i <= width || best_rank == 0); ++i) {
    const char previous_character = line[i - 1];
    if (previous_character == '\\') ++i;
    is_in_string ^= previous_character == '"';
    if (is_in_string) continue;
    brace_depth += (previous_character == '{') - (previous_character == '}');
    const bool is_before_fail =
        previous_character == ')' && absl::StartsWith(line.substr(i), " FAIL(");
    const bool is_after_comma = previous_character == ',' && line[i] == ' ';
    const int rank = is_before_fail                      ? 3
                     : !is_after_comma                   ? 0
                     : brace_depth <= 0 && i > width / 3 ? 2
                                                         : 1;
    if (rank > 0 && rank >= best_rank) std::tie(wrap_position, best_rank) = std::pair(i, rank);
  }
  return wrap_position;
}

}  // namespace

void CodeBuffer::AppendBlock(absl::string_view head, const CodeBuffer& body) {
  AppendLine(head, head.empty() ? "{" : " {");
  for (const absl::string_view line : absl::StrSplit(body.text_, '\n', absl::SkipEmpty()))
    AppendLine("  ", line);
  AppendLine("}");
}

bool CodeBuffer::ContainsIdentifier(absl::string_view identifier) const {
  const absl::string_view text = text_;
  for (size_t position = 0; (position = text.find(identifier, position)) != absl::string_view::npos;
       ++position) {
    // `text` ends with a newline, so the index after the match is in range.
    if ((position == 0 || !IsIdentifierCharacter(text[position - 1])) &&
        !IsIdentifierCharacter(text[position + identifier.size()]))
      return true;
  }
  return false;
}

std::string CodeBuffer::WrapLines() const {
  std::string wrapped_text;
  if (empty()) return wrapped_text;
  for (absl::string_view line : absl::StrSplit(absl::StripSuffix(text_, "\n"), '\n')) {
    const std::string indent(std::min(line.find_first_not_of(' '), line.size()) + 4, ' ');
    for (size_t width = kMaxColumns; line.size() > width; width = kMaxColumns - indent.size()) {
      const size_t wrap_position = FindWrapPosition(line, width);
      if (wrap_position == absl::string_view::npos) break;
      absl::StrAppend(&wrapped_text, line.substr(0, wrap_position), "\n", indent);
      line.remove_prefix(wrap_position + 1);
    }
    absl::StrAppend(&wrapped_text, line, "\n");
  }
  return wrapped_text;
}

std::string IdentifierAllocator::AllocateName(absl::string_view name, absl::string_view suffix) {
  // A simple name is a letter or the object kind, followed by digits. `queue` is reserved for the
  // default queue.
  const size_t stem_length = absl::StartsWith(name, suffix) && name != "queue" ? suffix.size() : 1;
  const bool is_simple_name =
      !name.empty() && absl::ascii_islower(name[0]) &&
      std::all_of(name.begin() + stem_length, name.end(), absl::ascii_isdigit);
  return is_simple_name && used_names_.emplace(name).second ? std::string(name)
                                                            : AllocateSuffixedName(name, suffix);
}

std::string IdentifierAllocator::AllocateSuffixedName(absl::string_view name,
                                                      absl::string_view suffix) {
  // Names that start with an underscore are reserved for the implementation.
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  const std::string stem =
      absl::StrCat(name.empty() || absl::ascii_isdigit(name[0]) ? "old" : "", name, "_", suffix);
  std::string identifier = stem;
  for (int& number = last_number_by_stem_[stem]; !used_names_.insert(identifier).second;) {
    identifier = absl::StrCat(stem, ++number + 1);
  }
  return identifier;
}

std::string FormatStringLiteral(absl::string_view text) {
  // Two question marks could start a trigraph.
  const std::string escaped_text = absl::StrReplaceAll(absl::CEscape(text), {{"??", "?\\?"}});
  return absl::StrCat("\"", absl::StrReplaceAll(escaped_text, {{"??", "?\\?"}}), "\"");
}

std::string FormatCommentLines(absl::string_view text) {
  std::string lines, line = " *";
  std::string sanitized_text;
  for (const char character : text) {
    const char previous_character = sanitized_text.empty() ? ' ' : sanitized_text.back();
    // These pairs would end the comment, start another, or start a trigraph.
    if ((previous_character == '*' && character == '/') ||
        (previous_character == '/' && character == '*') ||
        (previous_character == '?' && character == '?'))
      sanitized_text += ' ';
    sanitized_text += absl::ascii_isprint(character) && character != '\\' ? character : ' ';
  }
  for (const absl::string_view word : absl::StrSplit(sanitized_text, ' ', absl::SkipEmpty())) {
    if (line.size() + word.size() >= kMaxColumns && line.size() > 2) {
      absl::StrAppend(&lines, std::exchange(line, " *  "), "\n");
    }
    absl::StrAppend(&line, " ", word);
  }
  return absl::StrCat(lines, line, "\n");
}

std::string GetCTypeName(Scalar type) { return absl::StrCat("cl_", GetEnumName(type)); }

bool HasCLiteral(Scalar type, uint64_t bits) {
  return !IsFloat(type) || (type != Scalar::kHalf && !std::isnan(DecodeFloat(type, bits)));
}

std::string FormatCLiteral(Scalar type, uint64_t bits) {
  if (!IsFloat(type)) {
    if (IsSignedInteger(type)) {
      return bits == uint64_t{1} << 63 ? "CL_LONG_MIN" : FormatElement(type, bits);
    }
    return bits > 0xffff || bits == kPoisonByte ? FormatHexLiteral(bits)
                                                : FormatElement(type, bits);
  }
  const double value = DecodeFloat(type, bits);
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  std::string text = FormatElement(type, bits);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return type == Scalar::kDouble ? text : text + "f";
}

std::string FormatHexLiteral(uint64_t bits) { return absl::StrCat("0x", absl::Hex(bits)); }

std::string FormatAddition(absl::string_view base, uint64_t offset) {
  return offset == 0 ? std::string(base) : absl::StrCat(base, " + ", offset);
}

}  // namespace clobber::repro
