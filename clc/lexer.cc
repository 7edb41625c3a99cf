#include "clc/lexer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/format.h"
#include "clc/syntax.h"

namespace clobber::clc {
namespace {

constexpr size_t kMaxTokenLength = 128;

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || c == '_'; }

size_t GetNumberLength(absl::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_exponent_sign =
        (c == '+' || c == '-') && absl::StrContains("eEpP", text[length - 1]);
    if (!IsWordCharacter(c) && c != '.' && !is_exponent_sign) break;
  }
  return length;
}

size_t GetSymbolLength(absl::string_view text) {
  const char c = text[0];
  if (absl::StrContains("()[]{},;?:.~", c)) return 1;
  if (!absl::StrContains("+-*/%&|^<>=!", c)) return 0;
  const char next_character = text.size() > 1 ? text[1] : ' ';
  if (next_character == c && (c == '<' || c == '>')) return text.substr(2, 1) == "=" ? 3 : 2;
  const bool is_doubled = next_character == c && absl::StrContains("+-&|", c);
  return is_doubled || next_character == '=' || (c == '-' && next_character == '>') ? 2 : 1;
}

absl::string_view NormalizeQualifier(absl::string_view word) {
  constexpr absl::string_view kQualifiers[] = {"__kernel",     "__global",    "__local",
                                               "__constant",   "__private",   "__read_only",
                                               "__write_only", "__read_write"};
  const bool is_normalized = word[0] != '_' || std::ranges::count(kQualifiers, word) == 0;
  return is_normalized ? word : word.substr(2);
}

}  // namespace

TokenStream::TokenStream(absl::string_view source, int first_line)
    : source_(source), first_line_(first_line) {
  tokens_.reserve(source.size() / 3);
  size_t offset = absl::StartsWith(source, "\xef\xbb\xbf") ? 3 : 0;
  while (offset < source.size() && !HasError())
    offset += absl::ascii_isspace(source[offset]) ? 1 : ScanToken(offset);
  end_token_.begin = absl::StripTrailingAsciiWhitespace(source).size();
}

size_t TokenStream::ScanToken(size_t offset) {
  const absl::string_view remaining_text = source_.substr(offset);
  if (remaining_text[0] == '#') return ScanDirective(offset);
  if (absl::StartsWith(remaining_text, "//"))
    return std::min(remaining_text.find('\n'), remaining_text.size());
  if (absl::StartsWith(remaining_text, "/*")) {
    const size_t terminator_offset = remaining_text.find("*/", 2);
    if (terminator_offset == absl::string_view::npos)
      ReportErrorAt(offset, "unterminated comment; expected '*/'");
    return terminator_offset + 2;
  }
  Token token{.begin = static_cast<uint32_t>(offset)};
  size_t length = 0;
  if (absl::ascii_isdigit(
          remaining_text[remaining_text[0] == '.' && remaining_text.size() > 1 ? 1 : 0])) {
    token.kind = Token::Kind::kNumber;
    length = GetNumberLength(remaining_text);
  } else if (IsWordCharacter(remaining_text[0])) {
    token.kind = Token::Kind::kWord;
    length = std::ranges::find_if_not(remaining_text, IsWordCharacter) - remaining_text.begin();
  } else {
    token.kind = Token::Kind::kSymbol;
    length = GetSymbolLength(remaining_text);
  }
  if (length == 0) {
    ReportErrorAt(offset, absl::StrCat("invalid character '",
                                       absl::CHexEscape(remaining_text.substr(0, 1)), "'"));
  } else if (length > kMaxTokenLength) {
    ReportErrorAt(offset, std::format("token length {} exceeds the limit of {} characters", length,
                                      kMaxTokenLength));
  } else {
    token.text = NormalizeQualifier(remaining_text.substr(0, length));
    tokens_.push_back(token);
  }
  return length;
}

size_t TokenStream::ScanDirective(size_t offset) {
  const absl::string_view line = source_.substr(offset, source_.find('\n', offset) - offset);
  const std::vector<absl::string_view> words =
      absl::StrSplit(line, absl::ByAnyChar("#: \t\r"), absl::SkipEmpty());
  if (words.size() < 5 || words[0] != "pragma" || words[1] != "OPENCL" || words[2] != "EXTENSION" ||
      words[4] != "enable") {
    ReportErrorAt(
        offset,
        std::format("unsupported directive '{}'; expected '#pragma OPENCL EXTENSION name : enable'",
                    absl::CHexEscape(line.substr(0, kMaxTokenLength))));
  }
  return line.size();
}

const Token& TokenStream::PeekToken(size_t lookahead) const {
  return next_index_ + lookahead < tokens_.size() ? tokens_[next_index_ + lookahead] : end_token_;
}

Token TokenStream::ConsumeToken() {
  const Token token = PeekToken();
  if (token.kind != Token::Kind::kEnd) {
    ++next_index_;
    consumed_end_offset_ = token.text.end() - source_.begin();
  }
  return token;
}

bool TokenStream::AcceptToken(absl::string_view text) {
  if (!IsAtToken(text)) return false;
  ConsumeToken();
  return true;
}

void TokenStream::ExpectToken(absl::string_view text) {
  if (!AcceptToken(text)) ReportUnexpectedToken(absl::StrCat("'", text, "'"));
}

void TokenStream::ReportError(absl::string_view message) {
  ReportErrorAt(consumed_end_offset_, message);
}

void TokenStream::ReportUnexpectedToken(absl::string_view expected) {
  ReportErrorAt(
      GetNextTokenOffset(),
      absl::StrCat("expected ", expected, ", found ",
                   IsAtEnd() ? "end of input" : absl::StrCat("'", PeekToken().text, "'")));
}

void TokenStream::ReportErrorAt(size_t offset, absl::string_view message) {
  if (HasError()) return;
  status_ = absl::InvalidArgumentError(
      absl::StrCat(first_line_ - 1 + GetLineNumber(source_, offset), ": ", message));
  next_index_ = tokens_.size();
}

std::vector<Token> TokenizeSource(absl::string_view source) {
  std::vector<Token> token_list;
  for (TokenStream tokens(source, 1); !tokens.IsAtEnd();)
    token_list.push_back(tokens.ConsumeToken());
  return token_list;
}

}  // namespace clobber::clc
