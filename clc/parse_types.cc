// Parses specifiers, declarators, records and attributes.
#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "clc/parser.h"
#include "clc/reserved.h"

namespace clobber::clc {
namespace {

// The buffer alignment that every device guarantees.
constexpr uint64_t kMaxAlignment = 128;

// Returns the enumerator named `word`. The comparison is case-sensitive.
template <class Enum>
std::optional<Enum> ParseKeyword(absl::string_view word) {
  for (const Enum value : GetEnumValues<Enum>()) {
    if (!word.empty() && GetEnumName(value) == word) return value;
  }
  return std::nullopt;
}

}  // namespace

bool Parser::IsAtType(size_t lookahead) const {
  const Token& token = tokens_.PeekToken(lookahead);
  if (token.kind != Token::Kind::kWord) return false;
  constexpr absl::string_view kTypeStartKeywords[] = {"const", "volatile", "struct", "union",
                                                      "unsigned"};
  const absl::string_view word = token.text;
  return FindBuiltinType(word) || ParseKeyword<AddressSpace>(word) || ParseKeyword<Access>(word) ||
         std::ranges::count(kTypeStartKeywords, word) > 0 || FindSymbol(word).type;
}

bool Parser::IsAtRecordDefinition() const {
  return (tokens_.IsAtToken("struct") || tokens_.IsAtToken("union")) &&
         (tokens_.PeekToken(1).text == "{" || tokens_.PeekToken(1).text == "__attribute__" ||
          tokens_.PeekToken(2).text == "{");
}

bool Parser::ParseQualifier(Qualifiers& qualifiers) {
  if (const std::optional<AddressSpace> space =
          ParseKeyword<AddressSpace>(tokens_.PeekToken().text)) {
    tokens_.ConsumeToken();
    if (qualifiers.space != AddressSpace::kUnnamed) {
      tokens_.ReportError(
          std::format("type has address space qualifiers {} and {}; expected at most one",
                      GetEnumName(qualifiers.space), GetEnumName(*space)));
    }
    qualifiers.space = *space;
    return true;
  }
  if (tokens_.AcceptToken("const")) return qualifiers.is_const = true;
  if (tokens_.AcceptToken("volatile")) return qualifiers.is_volatile = true;
  return false;
}

Type Parser::ParseTypeSpecifier() {
  if (IsAtRecordDefinition()) {
    tokens_.ReportError(std::format("{} definition must be a separate declaration at program scope",
                                    tokens_.PeekToken().text));
  }
  if (tokens_.IsAtToken("struct") || tokens_.IsAtToken("union")) {
    const absl::string_view keyword = tokens_.ConsumeToken().text;
    const absl::string_view tag = ParseIdentifier();
    const auto entry = tags_.find(tag);
    if (entry != tags_.end() && entry->second->is_union == (keyword == "union")) {
      return {.kind = Type::Kind::kRecord, .record = entry->second};
    }
    tokens_.ReportError(absl::StrCat("undeclared ", keyword, " '", tag, "'"));
  }
  if (tokens_.AcceptToken("unsigned")) {
    for (const Scalar scalar : {Scalar::kChar, Scalar::kShort, Scalar::kInt, Scalar::kLong}) {
      if (tokens_.AcceptToken(GetEnumName(scalar)))
        return MakeNumberType(GetIntegerType(GetSize(scalar), false));
    }
    return MakeNumberType(Scalar::kUint);
  }
  std::optional<Type> type = FindBuiltinType(tokens_.PeekToken().text);
  if (const Typedef* type_definition = FindSymbol(tokens_.PeekToken().text).type) {
    type = type_definition->type;
    type->typedef_name = type_definition->name;
  }
  if (!type) tokens_.ReportUnexpectedToken("a type");
  tokens_.ConsumeToken();
  return type.value_or(MakeNumberType(Scalar::kInt));
}

Type Parser::ParseSpecifiers() {
  Qualifiers qualifiers;
  std::optional<Access> access;
  std::optional<Type> type;
  while (true) {
    if (ParseQualifier(qualifiers)) continue;
    if (type) break;
    if (!access && ParseKeyword<Access>(tokens_.PeekToken().text)) {
      access = ParseKeyword<Access>(tokens_.PeekToken().text);
      tokens_.ConsumeToken();
    } else {
      type = ParseTypeSpecifier();
    }
  }
  if (type->IsKind(Type::Kind::kImage)) {
    if (qualifiers != Qualifiers{}) {
      tokens_.ReportError(std::format("image type {} allows only an access qualifier",
                                      FormatType(AddQualifiers(*type, qualifiers))));
    }
    type->image.access = access.value_or(Access::kReadOnly);
  } else if (access) {
    tokens_.ReportError(std::format("access qualifier {} is applied to {}; expected an image type",
                                    GetEnumName(*access), FormatType(*type)));
  }
  return AddQualifiers(*std::move(type), qualifiers);
}

Type Parser::ParsePointers(Type type) {
  while (tokens_.AcceptToken("*")) {
    if (type.IsOpaque())
      tokens_.ReportError(
          absl::StrCat("pointer to opaque type ", FormatType(type), " is not allowed"));
    if (type.qualifiers.is_restrict) {
      tokens_.ReportError(std::format(
          "pointee type {} must not be restrict; only a parameter can be", FormatType(type)));
    }
    if (GetTypeDepth(type) >= kMaxTypeDepth) {
      tokens_.ReportError(absl::StrCat("pointer type depth exceeds the limit of ", kMaxTypeDepth));
    }
    type = MakePointerType(std::move(type));
    do {
      type.qualifiers.is_restrict |= tokens_.AcceptToken("restrict");
    } while (ParseQualifier(type.qualifiers));
  }
  return type;
}

// An omitted first dimension is stored as 0.
Type Parser::ParseDimensions(Type type) {
  std::vector<size_t> dimensions;
  while (tokens_.AcceptToken("[")) {
    dimensions.push_back(dimensions.empty() && tokens_.IsAtToken("]") ? 0
                                                                      : ParseCount(kMaxObjectSize));
    tokens_.ExpectToken("]");
  }
  for (; !dimensions.empty() && !tokens_.HasError(); dimensions.pop_back()) {
    if (GetSize(type) == 0 || type.IsHalf() || type.qualifiers.is_restrict) {
      tokens_.ReportError(absl::StrCat("invalid array element type ", FormatType(type)));
    }
    if (GetTypeDepth(type) >= kMaxTypeDepth) {
      tokens_.ReportError(std::format("array type depth {} exceeds the limit of {}",
                                      GetTypeDepth(type) + 1, kMaxTypeDepth));
    }
    type = MakeArrayType(std::move(type), dimensions.back());
    if (GetSize(type) > kMaxObjectSize) {
      tokens_.ReportError(std::format("array size {} exceeds the limit of {} bytes", GetSize(type),
                                      kMaxObjectSize));
    }
  }
  return type;
}

Parser::Declarator Parser::ParseDeclarator(const Type& base_type, DeclaratorKind declarator_kind) {
  Declarator declarator{.type = ParsePointers(base_type)};
  const bool is_array_pointer = tokens_.IsAtToken("(") && tokens_.PeekToken(1).text == "*";
  Qualifiers qualifiers;
  if (is_array_pointer) {
    tokens_.ConsumeToken();
    tokens_.ConsumeToken();
    while (ParseQualifier(qualifiers)) continue;
  }
  if (declarator_kind == DeclaratorKind::kNamed) declarator.name = ParseIdentifier();
  if (is_array_pointer) tokens_.ExpectToken(")");
  declarator.type = ParseDimensions(std::move(declarator.type));
  if (is_array_pointer) {
    if (declarator.type.element_count == 0) tokens_.ReportUnexpectedToken("an array size");
    declarator.type = AddQualifiers(MakePointerType(std::move(declarator.type)), qualifiers);
  }
  if (declarator_kind == DeclaratorKind::kNamed) declarator.attributes = ParseLayoutAttributes();
  return declarator;
}

Type Parser::ParseTypeName() {
  Type type = ParseDeclarator(ParseSpecifiers(), DeclaratorKind::kAbstract).type;
  tokens_.ExpectToken(")");
  return type;
}

const Record& Parser::ParseRecord() {
  Record& record = unit_.records.emplace_back();
  record.is_union = tokens_.ConsumeToken().text == "union";
  record.attributes = ParseLayoutAttributes();
  if (!tokens_.IsAtToken("{")) {
    record.tag = ParseIdentifier();
    if (!tags_.emplace(record.tag, &record).second) {
      tokens_.ReportError(absl::StrCat("redefinition of tag '", record.tag, "'"));
    }
  }
  tokens_.ExpectToken("{");
  do {
    ParseMembers(record);
  } while (!tokens_.AcceptToken("}") && !tokens_.HasError());
  record.attributes = ParseLayoutAttributes(record.attributes);
  if (tokens_.HasError()) return record;
  ComputeRecordLayout(record);
  if (record.is_union && !record.is_portable) {
    tokens_.ReportError("union members must not contain bool, size_t or pointer types");
  }
  if (record.size > kMaxObjectSize || record.depth > kMaxTypeDepth) {
    tokens_.ReportError(std::format(
        "struct or union has size {} and depth {}; the limits are {} bytes and depth {}",
        record.size, record.depth, kMaxObjectSize, kMaxTypeDepth));
  }
  return record;
}

void Parser::ParseMembers(Record& record) {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  const Type base_type = ParseSpecifiers();
  do {
    auto [name, type, attributes] = ParseDeclarator(base_type, DeclaratorKind::kNamed);
    const Qualifiers allowed_qualifiers{.is_volatile = type.qualifiers.is_volatile};
    if (GetSize(type) == 0 || type.IsHalf() || GetElementType(type).IsOpaque() ||
        type.qualifiers != allowed_qualifiers) {
      tokens_.ReportError(absl::StrCat("member '", name, "' has invalid type ", FormatType(type)));
    }
    if (std::ranges::count(record.members, name, &Member::name) > 0) {
      tokens_.ReportError(absl::StrCat("redefinition of member '", name, "'"));
    }
    if (record.members.size() == kMaxMembers) {
      tokens_.ReportError(absl::StrCat("member count exceeds the limit of ", kMaxMembers));
    }
    record.members.push_back(
        {name, std::move(type), attributes, {begin_offset, tokens_.GetConsumedEndOffset()}});
  } while (tokens_.AcceptToken(","));
  tokens_.ExpectToken(";");
}

void Parser::ParseAttributes(Attributes& attributes) {
  while (tokens_.AcceptToken("__attribute__")) {
    tokens_.ExpectToken("(");
    tokens_.ExpectToken("(");
    do {
      if (tokens_.AcceptToken("packed")) {
        attributes.layout.is_packed = true;
      } else if (tokens_.AcceptToken("aligned")) {
        tokens_.ExpectToken("(");
        const uint64_t alignment = ParseCount(kMaxAlignment);
        if (!std::has_single_bit(alignment)) {
          tokens_.ReportError(std::format("alignment {} is not a power of two", alignment));
        }
        attributes.layout.explicit_alignment =
            std::max(attributes.layout.explicit_alignment, alignment);
        tokens_.ExpectToken(")");
      } else if (tokens_.AcceptToken("reqd_work_group_size")) {
        Size3& size = attributes.required_local_size.emplace();
        for (size_t axis = 0; axis < 3; ++axis) {
          tokens_.ExpectToken(axis == 0 ? "(" : ",");
          size[axis] = ParseCount(1 << 16);
        }
        tokens_.ExpectToken(")");
      } else {
        tokens_.ReportUnexpectedToken("packed, aligned or reqd_work_group_size");
      }
    } while (tokens_.AcceptToken(","));
    tokens_.ExpectToken(")");
    tokens_.ExpectToken(")");
  }
}

LayoutAttributes Parser::ParseLayoutAttributes(LayoutAttributes layout) {
  Attributes attributes{layout};
  ParseAttributes(attributes);
  if (attributes.required_local_size)
    tokens_.ReportError(
        "attribute reqd_work_group_size is allowed only before a kernel definition");
  return attributes.layout;
}

uint64_t Parser::ParseCount(uint64_t max_value) {
  const NestingGuard nesting_guard(*this);
  const std::optional<uint64_t> count = FoldInteger(ParseConditionalExpression());
  if (count && *count >= 1 && *count <= max_value) return *count;
  tokens_.ReportError(
      count ? std::format("constant {} is out of range [1, {}]", *count, max_value)
            : std::format("expected an integer constant in the range [1, {}]", max_value));
  return 1;
}

absl::string_view Parser::ParseIdentifier() {
  if (tokens_.PeekToken().kind != Token::Kind::kWord)
    tokens_.ReportUnexpectedToken("an identifier");
  const absl::string_view name = tokens_.ConsumeToken().text;
  if (IsReservedWord(name))
    tokens_.ReportError(absl::StrCat("identifier '", name, "' is reserved"));
  return name;
}

}  // namespace clobber::clc
