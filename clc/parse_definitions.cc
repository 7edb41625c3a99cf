// Parses typedefs, functions and variables, and manages scopes.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "clc/conversions.h"
#include "clc/parser.h"
#include "clc/reserved.h"

namespace clobber::clc {
namespace {

// [Restrictions]
absl::Status CheckParameter(const Type& type, const Function& function) {
  const AddressSpace space = type.qualifiers.space;
  const bool is_private =
      space == AddressSpace::kUnnamed || (space == AddressSpace::kPrivate && !type.IsOpaque());
  if (type.IsKind(Type::Kind::kVoid) || type.IsKind(Type::Kind::kArray) || type.IsHalf() ||
      !is_private || (type.IsOpaque() && type.qualifiers.is_volatile)) {
    return MakeTypeError("function '", function.name, "' has a parameter of invalid type ",
                         FormatType(type));
  }
  if (!function.is_kernel || GetSize(type) == 0) return absl::OkStatus();
  if (type.IsPointer() && type.inner_type->qualifiers.space <= AddressSpace::kPrivate) {
    return MakeTypeError("kernel '", function.name, "' has a parameter of type ", FormatType(type),
                         "; expected a pointer to global, constant or local memory");
  }
  if (!IsPortable(type.IsPointer() ? *type.inner_type : type)) {
    return MakeTypeError("kernel '", function.name, "' has a parameter of type ", FormatType(type),
                         ", whose layout is device-dependent");
  }
  return absl::OkStatus();
}

// The model checks restrict by comparing the pointer arguments of a call, so it cannot allow nested
// pointers.
absl::Status CheckRestrictParameters(const Function& function) {
  bool has_restrict_parameter = false;
  bool has_nested_pointers = false;
  for (const Variable* parameter : function.parameters) {
    const Type& type = parameter->type;
    has_restrict_parameter |= type.qualifiers.is_restrict;
    has_nested_pointers |= ContainsPointers(type.IsPointer() ? *type.inner_type : type);
  }
  if (!has_restrict_parameter || !has_nested_pointers) return absl::OkStatus();
  return MakeTypeError(
      "function '", function.name,
      "' has both a restrict parameter and a parameter with nested pointers, which is unsupported");
}

enum class ScopeKind : uint8_t { kProgram, kKernel, kNestedBlock };

// [Address Space Qualifiers; Samplers]
absl::Status CheckVariable(const Variable& variable, ScopeKind scope_kind) {
  const Type& type = variable.type;
  const AddressSpace space = variable.GetAddressSpace();
  if (type.IsKind(Type::Kind::kSampler)) {
    const bool is_constant = space == AddressSpace::kConstant ||
                             (type.qualifiers.space == AddressSpace::kUnnamed &&
                              (type.qualifiers.is_const || scope_kind == ScopeKind::kKernel));
    if (is_constant && !type.qualifiers.is_volatile && variable.initializer &&
        !variable.explicit_alignment && scope_kind != ScopeKind::kNestedBlock) {
      return absl::OkStatus();
    }
    return MakeTypeError("sampler '", variable.name,
                         "' must be const, initialized, and declared at program or kernel scope");
  }
  if (GetSize(type) == 0 || type.IsHalf() || type.qualifiers.is_restrict ||
      space == AddressSpace::kGlobal ||
      (GetElementType(type).IsOpaque() && type.qualifiers != Qualifiers{})) {
    return MakeTypeError("variable '", variable.name, "' has invalid type ", FormatType(type));
  }
  if (scope_kind == ScopeKind::kProgram && space != AddressSpace::kConstant) {
    return MakeTypeError("program-scope variable '", variable.name, "' has address space ",
                         GetEnumName(space), "; expected constant");
  }
  if (scope_kind == ScopeKind::kNestedBlock && space != AddressSpace::kPrivate) {
    return MakeTypeError(GetEnumName(space), " variable '", variable.name,
                         "' must be declared in the outermost block of a kernel");
  }
  if (space == AddressSpace::kLocal && variable.initializer) {
    return MakeTypeError("local variable '", variable.name, "' must not have an initializer");
  }
  if (space == AddressSpace::kConstant &&
      !(variable.initializer && IsConstantInitializer(*variable.initializer))) {
    return MakeTypeError("constant variable '", variable.name, "' requires a constant initializer");
  }
  return absl::OkStatus();
}

}  // namespace

Parser::NestingGuard::NestingGuard(Parser& parser) : parser_(parser) {
  if (++parser.nesting_depth_ > kMaxNestingDepth) {
    parser.tokens_.ReportError(
        absl::StrCat("nesting depth exceeds the limit of ", kMaxNestingDepth));
  }
}

absl::Status Parser::ParseTranslationUnit() {
  OpenScope();
  while (!tokens_.IsAtEnd()) {
    ParseDefinition();
    if (unit_.definitions.size() > kMaxDefinitions) {
      tokens_.ReportError(absl::StrCat("definition count exceeds the limit of ", kMaxDefinitions));
    }
  }
  if (unit_.definitions.empty())
    tokens_.ReportError("program is empty; expected at least one definition");
  return tokens_.GetStatus();
}

void Parser::ParseDefinition() {
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  if (tokens_.AcceptToken(";")) return;
  if (tokens_.AcceptToken("typedef")) return ParseTypedef(begin_offset);
  if (IsAtRecordDefinition()) {
    const Record& record = ParseRecord();
    if (record.tag.empty())
      tokens_.ReportError("struct or union definition outside a typedef requires a tag");
    tokens_.ExpectToken(";");
    unit_.definitions.push_back({&record, {begin_offset, tokens_.GetConsumedEndOffset()}});
    return;
  }
  Function function;
  Attributes attributes;
  ParseAttributes(attributes);
  if (tokens_.AcceptToken("static")) {
    function.linkage = tokens_.AcceptToken("inline") ? "static inline" : "static";
  } else {
    function.is_kernel = tokens_.AcceptToken("kernel");
  }
  ParseAttributes(attributes);
  const Type base_type = ParseSpecifiers();
  function.required_local_size = attributes.required_local_size;
  if (attributes.layout.is_packed || attributes.layout.explicit_alignment) {
    tokens_.ReportError(
        std::format("attribute {} precedes the type; expected it after the declarator",
                    attributes.layout.is_packed ? "packed" : "aligned"));
  } else if (attributes.required_local_size && !function.is_kernel) {
    tokens_.ReportError(
        "attribute reqd_work_group_size is allowed only before a kernel definition");
  }
  Declarator declarator = ParseDeclarator(base_type, DeclaratorKind::kNamed);
  if (function.is_kernel || tokens_.IsAtToken("(")) {
    function.name = declarator.name;
    function.result = std::move(declarator.type);
    return ParseFunction(std::move(function), begin_offset);
  }
  while (true) {
    const Variable& variable = ParseVariable(std::move(declarator), begin_offset);
    unit_.definitions.push_back({&variable, variable.extent});
    if (!tokens_.AcceptToken(",")) break;
    declarator = ParseDeclarator(base_type, DeclaratorKind::kNamed);
  }
  tokens_.ExpectToken(";");
  unit_.definitions.back().extent.end = tokens_.GetConsumedEndOffset();
}

void Parser::ParseTypedef(uint32_t begin_offset) {
  Typedef& definition = unit_.typedefs.emplace_back();
  definition.has_record_definition = IsAtRecordDefinition();
  if (definition.has_record_definition) {
    definition.type = {.kind = Type::Kind::kRecord, .record = &ParseRecord()};
    definition.name = ParseIdentifier();
  } else {
    auto [name, type, attributes] = ParseDeclarator(ParseSpecifiers(), DeclaratorKind::kNamed);
    if (GetSize(type) == 0 || GetElementType(type).IsOpaque() || type.qualifiers != Qualifiers{} ||
        attributes.is_packed || attributes.explicit_alignment) {
      tokens_.ReportError(
          std::format("typedef '{}' has type {}; expected a complete, non-opaque type without "
                      "qualifiers or attributes",
                      name, FormatType(type)));
    }
    definition.name = name;
    definition.type = std::move(type);
  }
  tokens_.ExpectToken(";");
  DeclareSymbol(definition.name, {.type = &definition});
  unit_.definitions.push_back({&definition, {begin_offset, tokens_.GetConsumedEndOffset()}});
}

void Parser::ParseFunction(Function prototype, uint32_t begin_offset) {
  Function& function = unit_.functions.emplace_back(std::move(prototype));
  const Type& result = function.result;
  const bool returns_array_pointer =
      result.IsPointer() && result.inner_type->IsKind(Type::Kind::kArray);
  if ((function.is_kernel && !result.IsKind(Type::Kind::kVoid)) ||
      result.IsKind(Type::Kind::kArray) || result.IsOpaque() || result.IsHalf() ||
      result.qualifiers != Qualifiers{} || returns_array_pointer) {
    tokens_.ReportError(absl::StrCat("function '", function.name, "' has invalid return type ",
                                     FormatType(result)));
  }
  DeclareSymbol(function.name, {.function = &function});
  current_function_ = &function;
  const int previous_call_count = synchronizing_call_count_;
  OpenScope();
  ParseParameters(function);
  function.body_extent.begin = tokens_.GetNextTokenOffset();
  function.body = ParseBlock();
  function.body_extent.end = tokens_.GetConsumedEndOffset();
  CloseScope();
  function.is_synchronizing = synchronizing_call_count_ != previous_call_count;
  current_function_ = nullptr;
  unit_.definitions.push_back({&function, {begin_offset, tokens_.GetConsumedEndOffset()}});
  if (function.is_kernel) unit_.kernels.push_back(&function);
}

void Parser::ParseParameters(Function& function) {
  tokens_.ExpectToken("(");
  if (tokens_.IsAtToken("void") && tokens_.PeekToken(1).text == ")") tokens_.ConsumeToken();
  if (tokens_.AcceptToken(")")) return;
  do {
    const uint32_t begin_offset = tokens_.GetNextTokenOffset();
    auto [name, type, attributes] = ParseDeclarator(ParseSpecifiers(), DeclaratorKind::kNamed);
    ReportErrorStatus(CheckParameter(type, function));
    if (attributes.is_packed || attributes.explicit_alignment) {
      tokens_.ReportError(
          std::format("parameter '{}' must not have a packed or aligned attribute", name));
    }
    Variable& parameter = CreateVariable(name, std::move(type));
    parameter.is_parameter = true;
    parameter.extent = {begin_offset, tokens_.GetConsumedEndOffset()};
    function.parameters.push_back(&parameter);
  } while (tokens_.AcceptToken(","));
  tokens_.ExpectToken(")");
  ReportErrorStatus(CheckRestrictParameters(function));
}

const Variable& Parser::ParseVariable(Declarator declarator, uint32_t begin_offset) {
  Variable& variable = CreateVariable(declarator.name, std::move(declarator.type));
  if (declarator.attributes.is_packed) {
    tokens_.ReportError(
        std::format("variable '{}' must not have the packed attribute", variable.name));
  }
  // The aligned attribute can also decrease the alignment of a variable.
  variable.explicit_alignment = declarator.attributes.explicit_alignment;
  if (variable.explicit_alignment && variable.explicit_alignment < GetAlignment(variable.type)) {
    tokens_.ReportError(
        std::format("variable '{}' has aligned({}); expected at least the type's alignment {}",
                    variable.name, variable.explicit_alignment, GetAlignment(variable.type)));
  }
  if (tokens_.AcceptToken("=")) {
    variable.initializer = ParseInitializer(variable.type);
    variable.type.element_count = variable.initializer->type.element_count;
  }
  variable.extent = {begin_offset, tokens_.GetConsumedEndOffset()};
  const bool is_kernel_scope =
      current_function_ && current_function_->is_kernel && scopes_.size() == 2;
  ReportErrorStatus(CheckVariable(variable, !current_function_ ? ScopeKind::kProgram
                                            : is_kernel_scope  ? ScopeKind::kKernel
                                                               : ScopeKind::kNestedBlock));
  return variable;
}

Expr Parser::ParseInitializer(const Type& type) {
  if (type.IsKind(Type::Kind::kSampler)) {
    Expr flags = ParseFlags(FlagSet::kSampler, RemoveQualifiers(type));
    const std::optional<SamplerSettings> sampling = DecodeSampling(flags.GetDetail<Literal>().bits);
    if (!sampling) {
      tokens_.ReportError(
          std::format("sampler initializer has flags {:#x}; expected one each of "
                      "CLK_NORMALIZED_COORDS_*, CLK_ADDRESS_* and CLK_FILTER_*",
                      flags.GetDetail<Literal>().bits));
    } else if (!sampling->is_normalized && sampling->addressing >= AddressingMode::kRepeat) {
      tokens_.ReportError(
          std::format("sampler addressing mode {} requires CLK_NORMALIZED_COORDS_TRUE",
                      GetEnumName(sampling->addressing)));
    }
    return flags;
  }
  if (type.IsAggregate() && tokens_.IsAtToken("{")) return ParseInitializerList(type);
  return ValidateExpression(ConvertToType(ParseAssignment(), type));
}

Expr Parser::ParseInitializerList(const Type& type) {
  const NestingGuard nesting_guard(*this);
  const uint32_t begin_offset = tokens_.GetNextTokenOffset();
  tokens_.ExpectToken("{");
  const Record* record = type.record;
  const size_t max_element_count =
      record               ? (record->is_union ? 1 : record->members.size())
      : type.element_count ? type.element_count
                           : kMaxObjectSize / std::max<size_t>(GetSize(*type.inner_type), 1);
  std::vector<Expr> elements;
  // {0} zero-initializes any aggregate, regardless of the type of its first element.
  if (tokens_.PeekToken(1).text != "}" || GetSize(type) == 0 || !tokens_.AcceptToken("0")) {
    do {
      if (!elements.empty() && tokens_.IsAtToken("}")) break;
      if (elements.size() == max_element_count) {
        tokens_.ReportError(std::format("too many initializers for {}; expected at most {}",
                                        FormatType(type), max_element_count));
      }
      if (tokens_.HasError()) break;
      elements.push_back(
          ParseInitializer(record ? record->members[elements.size()].type : *type.inner_type));
    } while (tokens_.AcceptToken(","));
  }
  tokens_.ExpectToken("}");
  if (GetElementType(type).IsOpaque()) {
    tokens_.ReportError(
        std::format("array of type {} must not have an initializer", FormatType(type)));
  }
  Type complete_type = type;
  if (!record && type.element_count == 0) complete_type.element_count = elements.size();
  return FinalizeExpression(MakeNodeFromOperands(Expr::Kind::kInitializerList,
                                                 std::move(complete_type), std::move(elements)),
                            begin_offset);
}

Variable& Parser::CreateVariable(absl::string_view name, Type type) {
  Variable& variable = unit_.variables.emplace_back();
  variable.name = name;
  variable.type = std::move(type);
  variable.index = unit_.variables.size() - 1;
  variable.owner = current_function_;
  variable.is_in_memory =
      variable.type.IsAggregate() ||
      (variable.GetAddressSpace() != AddressSpace::kPrivate && !variable.type.IsOpaque());
  if (!name.empty()) DeclareSymbol(name, {.variable = &variable});
  return variable;
}

void Parser::DeclareSymbol(absl::string_view name, Symbol symbol) {
  symbol.scope_depth = scopes_.size();
  std::vector<Symbol>& declarations = symbols_[name];
  // The printer requires that a typedef name is never shadowed.
  if (!declarations.empty() &&
      (declarations.back().scope_depth == symbol.scope_depth || declarations.back().type)) {
    tokens_.ReportError(absl::StrCat("redefinition of '", name, "'"));
  }
  if (symbol.scope_depth == 1 && IsReservedFunction(name)) {
    tokens_.ReportError(
        absl::StrCat("identifier '", name, "' is reserved for a built-in function"));
  }
  declarations.push_back(symbol);
  scopes_.back().push_back(name);
}

Parser::Symbol Parser::FindSymbol(absl::string_view name) const {
  const auto entry = symbols_.find(name);
  return entry == symbols_.end() || entry->second.empty() ? Symbol{} : entry->second.back();
}

void Parser::CloseScope() {
  for (const absl::string_view name : scopes_.back()) symbols_[name].pop_back();
  scopes_.pop_back();
}

}  // namespace clobber::clc
