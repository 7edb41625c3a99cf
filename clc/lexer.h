// Splits kernel source into tokens, and records the first lexical or syntax error.
#ifndef CLOBBER_CLC_LEXER_H_
#define CLOBBER_CLC_LEXER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "clc/type.h"

namespace clobber::clc {

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kNumber, kSymbol };
  Kind kind = Kind::kEnd;
  uint32_t begin = 0;
  absl::string_view text;  // qualifiers such as __global are stored without the underscores
};

// After an error the stream returns only the end token, so the parser unwinds without checking each
// step. Comments and `#pragma OPENCL EXTENSION` lines are skipped.
class TokenStream {
 public:
  TokenStream(absl::string_view source, int first_line);

  const Token& PeekToken(size_t lookahead = 0) const;
  Token ConsumeToken();
  bool IsAtEnd() const { return PeekToken().kind == Token::Kind::kEnd; }
  bool IsAtToken(absl::string_view text) const { return PeekToken().text == text; }
  // Consumes the next token and returns true if it equals `text`.
  bool AcceptToken(absl::string_view text);
  void ExpectToken(absl::string_view text);
  // The source offsets of the start of the next token and of the end of the last consumed token.
  uint32_t GetNextTokenOffset() const { return PeekToken().begin; }
  uint32_t GetConsumedEndOffset() const { return consumed_end_offset_; }

  // Records `message` at the last consumed token.
  void ReportError(absl::string_view message);
  // Records an error at the next token, which differs from `expected`.
  void ReportUnexpectedToken(absl::string_view expected);
  bool HasError() const { return !status_.ok(); }
  const absl::Status& GetStatus() const { return status_; }

 private:
  // Scans the token, comment or directive at `offset`, and returns its length.
  size_t ScanToken(size_t offset);
  size_t ScanDirective(size_t offset);
  void ReportErrorAt(size_t offset, absl::string_view message);

  absl::string_view source_;
  int first_line_;
  std::vector<Token> tokens_;
  Token end_token_;
  size_t next_index_ = 0;
  uint32_t consumed_end_offset_ = 0;
  absl::Status status_;
};

// `source` must parse without errors.
std::vector<Token> TokenizeSource(absl::string_view source);
inline Extent GetTokenExtent(const Token& token) {
  return {token.begin, static_cast<uint32_t>(token.begin + token.text.size())};
}

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_LEXER_H_
