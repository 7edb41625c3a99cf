// Parses the tokens and field values of scenario text, and tracks the line number.
#ifndef CLOBBER_SCENARIO_CURSOR_H_
#define CLOBBER_SCENARIO_CURSOR_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "scenario/fields.h"

namespace clobber {

// Whitespace and `#` comments are skipped before every token. Newlines are skipped only inside
// parentheses.
class TextCursor {
 public:
  explicit TextCursor(absl::string_view text) : remaining_text_(text) {}

  int GetLineNumber() const { return line_number_; }
  absl::Status MakeError(absl::string_view message) const;
  // Returns the error "expected <expected>, found ...".
  absl::Status MakeExpectationError(absl::string_view expected);

  // Returns false at the end of the text.
  bool SkipEmptyLines();
  bool IsAtLineEnd();
  bool IsNextChar(char character);
  bool TryConsumeChar(char character);
  absl::Status RequireChar(char character);
  // Consumes and returns the next sequence of letters, digits and underscores, which may be empty.
  absl::string_view ReadToken();

  absl::Status ParseField(const FieldRef& field);

 private:
  void SkipWhitespace();
  template <class ItemParser>
  absl::Status ParseList(ItemParser parse_item);
  absl::Status ParseOpenParenthesis();
  absl::Status ParseCloseParenthesis();

  absl::Status ParseValue(Name& name);
  absl::Status ParseValue(NameList& names);
  absl::Status ParseValue(uint64_t& number);
  absl::Status ParseValue(bool& flag);
  absl::Status ParseValue(Size3& size);
  absl::Status ParseValue(EnumRef enum_ref);
  absl::Status ParseValue(Data& data);
  absl::Status ParseValue(Arguments& arguments);
  absl::Status ParseValue(ProgramSource& source);
  absl::Status ParseScalarType(Scalar& type);
  absl::Status ParseElements(Data& data);
  absl::Status ParseDataAfterKeyword(absl::string_view keyword, Data& data);
  absl::Status ParseArgument(Argument& argument);

  absl::string_view remaining_text_;
  int line_number_ = 1;
  int parenthesis_depth_ = 0;
};

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_CURSOR_H_
