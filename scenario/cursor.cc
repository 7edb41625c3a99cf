#include "scenario/cursor.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/format.h"
#include "base/overloaded.h"
#include "base/status.h"

namespace clobber {
namespace {

constexpr size_t kMaxNameLength = 64;
constexpr uint64_t kMaxArgumentIndex = 4095;

bool HasValidBounds(const Data& data) {
  const uint64_t low_bits = ExtendBits(data.values[0], data.type),
                 high_bits = ExtendBits(data.values[1], data.type);
  if (IsSignedInteger(data.type))
    return static_cast<int64_t>(low_bits) <= static_cast<int64_t>(high_bits);
  if (!IsFloat(data.type)) return low_bits <= high_bits;
  const double low_value = DecodeFloat(data.type, low_bits),
               high_value = DecodeFloat(data.type, high_bits);
  return std::isfinite(low_value) && std::isfinite(high_value) && low_value <= high_value;
}

// Returns the offset in `text` of the brace that closes a block of OpenCL C, or npos.
size_t FindBlockLength(absl::string_view text) {
  int depth = 0;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '{') ++depth;
    if (text[offset] == '}' && depth-- == 0) return offset;
    if (text[offset] != '/' || offset + 1 == text.size()) continue;
    if (text[offset + 1] == '/') {
      offset = text.find('\n', offset);
    } else if (text[offset + 1] == '*') {
      offset = text.find("*/", offset + 2);
      if (offset != absl::string_view::npos) ++offset;
    }
    if (offset == absl::string_view::npos) break;
  }
  return absl::string_view::npos;
}

}  // namespace

absl::Status TextCursor::MakeError(absl::string_view message) const {
  return absl::InvalidArgumentError(absl::StrCat(line_number_, ": ", message));
}

absl::Status TextCursor::MakeExpectationError(absl::string_view expected) {
  if (IsAtLineEnd())
    return MakeError(absl::StrCat("expected ", expected, ", found the end of the line"));
  const absl::string_view actual_text =
      remaining_text_.substr(0, std::min<size_t>(remaining_text_.find_first_of(" \n"), 24));
  return MakeError(
      absl::StrCat("expected ", expected, ", found `", absl::CHexEscape(actual_text), "`",
                   absl::ascii_isprint(actual_text[0]) ? "" : ", which is not printable ASCII"));
}

void TextCursor::SkipWhitespace() {
  while (!remaining_text_.empty()) {
    if (remaining_text_[0] == '#') {
      remaining_text_.remove_prefix(std::min(remaining_text_.find('\n'), remaining_text_.size()));
      continue;
    }
    if (remaining_text_[0] == '\n' ? parenthesis_depth_ == 0
                                   : !absl::ascii_isspace(remaining_text_[0]))
      return;
    line_number_ += remaining_text_[0] == '\n';
    remaining_text_.remove_prefix(1);
  }
}

bool TextCursor::SkipEmptyLines() {
  while (TryConsumeChar('\n')) ++line_number_;
  return !remaining_text_.empty();
}

bool TextCursor::IsAtLineEnd() { return IsNextChar('\n') || remaining_text_.empty(); }

bool TextCursor::IsNextChar(char character) {
  SkipWhitespace();
  return !remaining_text_.empty() && remaining_text_[0] == character;
}

bool TextCursor::TryConsumeChar(char character) {
  if (!IsNextChar(character)) return false;
  remaining_text_.remove_prefix(1);
  return true;
}

absl::Status TextCursor::RequireChar(char character) {
  return TryConsumeChar(character)
             ? absl::OkStatus()
             : MakeExpectationError(absl::StrCat("`", std::string(1, character), "`"));
}

absl::string_view TextCursor::ReadToken() {
  SkipWhitespace();
  size_t length = 0;
  while (length < remaining_text_.size() &&
         (absl::ascii_isalnum(remaining_text_[length]) || remaining_text_[length] == '_')) {
    ++length;
  }
  const absl::string_view token = remaining_text_.substr(0, length);
  remaining_text_.remove_prefix(length);
  return token;
}

absl::Status TextCursor::ParseField(const FieldRef& field) {
  return std::visit(Overloaded{[this](EnumRef enum_ref) { return ParseValue(enum_ref); },
                               [this](auto* value) { return ParseValue(*value); }},
                    field);
}

template <class Item>
absl::Status TextCursor::ParseList(Item parse_item) {
  do {
    RETURN_IF_ERROR(parse_item());
  } while (TryConsumeChar(','));
  return absl::OkStatus();
}

absl::Status TextCursor::ParseOpenParenthesis() {
  RETURN_IF_ERROR(RequireChar('('));
  ++parenthesis_depth_;
  return absl::OkStatus();
}

absl::Status TextCursor::ParseCloseParenthesis() {
  RETURN_IF_ERROR(RequireChar(')'));
  --parenthesis_depth_;
  return absl::OkStatus();
}

absl::Status TextCursor::ParseValue(Name& name) {
  const TextCursor saved_cursor = *this;
  const absl::string_view token = ReadToken();
  if (token.empty() || absl::ascii_isdigit(token[0]) || absl::EqualsIgnoreCase(token, "null")) {
    return TextCursor(saved_cursor).MakeExpectationError("a name");
  }
  if (token.size() > kMaxNameLength) {
    return MakeError(std::format("name `{}...` has {} characters; the maximum is {}",
                                 token.substr(0, 24), token.size(), kMaxNameLength));
  }
  name = Name(token);
  return absl::OkStatus();
}

absl::Status TextCursor::ParseValue(NameList& names) {
  return ParseList([&] { return ParseValue(names.emplace_back()); });
}

absl::Status TextCursor::ParseValue(uint64_t& number) {
  const TextCursor saved_cursor = *this;
  return ParseElement(Scalar::kUlong, ReadToken(), number)
             ? absl::OkStatus()
             : TextCursor(saved_cursor).MakeExpectationError("an integer in [0, 2^64 - 1]");
}

absl::Status TextCursor::ParseValue(bool& flag) {
  flag = true;
  return IsNextChar('=') ? MakeExpectationError("no value after a boolean field")
                         : absl::OkStatus();
}

absl::Status TextCursor::ParseValue(Size3& size) {
  size = {};
  size_t axis = 0;
  return ParseList([&] {
    return axis < 3 ? ParseValue(size[axis++])
                    : MakeExpectationError("at most 3 components in a size, origin or region");
  });
}

absl::Status TextCursor::ParseValue(EnumRef enum_ref) {
  const TextCursor saved_cursor = *this;
  std::string keyword(ReadToken());
  if (absl::StartsWith(remaining_text_, ".")) {  // as in CL1.2
    remaining_text_.remove_prefix(1);
    absl::StrAppend(&keyword, ".", ReadToken());
  }
  for (size_t i = 0; i < enum_ref.enum_names.size(); ++i) {
    if (!absl::EqualsIgnoreCase(keyword, enum_ref.enum_names[i].GetText())) continue;
    *enum_ref.value = static_cast<uint8_t>(i);
    return absl::OkStatus();
  }
  return TextCursor(saved_cursor)
      .MakeExpectationError(absl::StrCat(
          "one of ",
          absl::StrJoin(enum_ref.enum_names, ", ", [](std::string* output, Name enum_name) {
            absl::StrAppend(output, enum_name.GetText());
          })));
}

absl::Status TextCursor::ParseScalarType(Scalar& type) {
  return ParseValue(EnumRef{reinterpret_cast<uint8_t*>(&type), GetInternedNames<Scalar>()});
}

absl::Status TextCursor::ParseElements(Data& data) {
  return ParseList([&] {
    SkipWhitespace();
    const absl::string_view text =
        remaining_text_.substr(0, remaining_text_.find_first_of(",) \t\n#"));
    if (!ParseElement(data.type, text, data.values.emplace_back())) {
      return MakeExpectationError(absl::StrCat("a value of type ", GetEnumName(data.type)));
    }
    remaining_text_.remove_prefix(text.size());
    return absl::OkStatus();
  });
}

absl::Status TextCursor::ParseValue(Data& data) { return ParseDataAfterKeyword(ReadToken(), data); }

absl::Status TextCursor::ParseDataAfterKeyword(absl::string_view keyword, Data& data) {
  using enum Data::Kind;
  const auto matches_keyword = [keyword](absl::string_view candidate) {
    return absl::EqualsIgnoreCase(keyword, candidate);
  };
  const std::optional<Scalar> literal_type = ParseEnum<Scalar>(keyword);
  if (!literal_type && !matches_keyword("count") && !matches_keyword("random") &&
      !matches_keyword("edges") && !matches_keyword("between")) {
    return MakeError(
        absl::StrCat("expected data, such as int(1, 2), count(int), random(7), edges(int, 7) ",
                     "or between(int, 7, -5, 5), found `", keyword.substr(0, 24), "`"));
  }
  data = Data::MakeRandom(0);
  RETURN_IF_ERROR(ParseOpenParenthesis());
  if (literal_type) {
    data.kind = kLiteral;
    data.type = *literal_type;
    RETURN_IF_ERROR(ParseElements(data));
    return ParseCloseParenthesis();
  }
  data.kind = matches_keyword("count")    ? kCounter
              : matches_keyword("random") ? kRandom
              : matches_keyword("edges")  ? kEdgeValues
                                          : kRange;
  if (data.kind != kRandom) RETURN_IF_ERROR(ParseScalarType(data.type));
  if (data.kind == kEdgeValues || data.kind == kRange) RETURN_IF_ERROR(RequireChar(','));
  if (data.kind != kCounter) RETURN_IF_ERROR(ParseValue(data.seed));
  if (data.kind == kRange) {
    RETURN_IF_ERROR(RequireChar(','));
    RETURN_IF_ERROR(ParseElements(data));
    if (data.values.size() != 2) {
      return MakeError(std::format("between(): bound count is {}; expected 2", data.values.size()));
    }
    if (!HasValidBounds(data)) {
      return MakeError(std::format(
          "between(): low={}, high={}; expected finite bounds with low <= high",
          FormatElement(data.type, data.values[0]), FormatElement(data.type, data.values[1])));
    }
  }
  return ParseCloseParenthesis();
}

absl::Status TextCursor::ParseArgument(Argument& argument) {
  SkipWhitespace();
  uint64_t index = argument.index;
  if (!remaining_text_.empty() && absl::ascii_isdigit(remaining_text_[0])) {
    RETURN_IF_ERROR(ParseValue(index));
    if (!TryConsumeChar('='))
      return MakeError(std::format(
          "argument value {0} has no type; expected a typed value such as int({0})", index));
  }
  if (index > kMaxArgumentIndex) {
    return MakeError(
        std::format("argument index {} is out of range [0, {}]", index, kMaxArgumentIndex));
  }
  argument.index = static_cast<uint32_t>(index);
  const TextCursor saved_cursor = *this;
  const absl::string_view keyword = ReadToken();
  if (absl::EqualsIgnoreCase(keyword, "null")) {
    argument.value = NullArgument{};
    return absl::OkStatus();
  }
  if (!IsNextChar('(')) {
    *this = saved_cursor;
    return ParseValue(argument.value.emplace<Name>());
  }
  if (!absl::EqualsIgnoreCase(keyword, "local")) {
    return ParseDataAfterKeyword(keyword, argument.value.emplace<Data>());
  }
  RETURN_IF_ERROR(ParseOpenParenthesis());
  RETURN_IF_ERROR(ParseValue(argument.value.emplace<LocalArgument>().size));
  return ParseCloseParenthesis();
}

absl::Status TextCursor::ParseValue(Arguments& arguments) {
  RETURN_IF_ERROR(ParseOpenParenthesis());
  if (!IsNextChar(')')) {
    RETURN_IF_ERROR(ParseList([&] {
      const uint32_t index = arguments.empty() ? 0 : arguments.back().index + 1;
      return ParseArgument(arguments.emplace_back(Argument{index}));
    }));
  }
  return ParseCloseParenthesis();
}

absl::Status TextCursor::ParseValue(ProgramSource& source) {
  RETURN_IF_ERROR(RequireChar('{'));
  const size_t length = FindBlockLength(remaining_text_);
  if (length == absl::string_view::npos)
    return MakeError("unterminated program source: expected `}`, found the end of the file");
  const absl::string_view block = remaining_text_.substr(0, length);
  ASSIGN_OR_RETURN(source, clc::ParseProgram(block, line_number_));
  line_number_ += static_cast<int>(std::ranges::count(block, '\n'));
  remaining_text_.remove_prefix(length + 1);
  return absl::OkStatus();
}

}  // namespace clobber
