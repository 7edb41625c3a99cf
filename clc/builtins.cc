#include "clc/builtins.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "clc/function_names.h"

namespace clobber::clc {
namespace {

using BuiltinTable = absl::flat_hash_map<std::string, BuiltinCall>;
using ArgumentTypes = absl::Span<const Type>;

void AddVectorDataFunctions(BuiltinTable& table) {
  for (const int width : {1, 2, 3, 4, 8, 16}) {
    const std::string width_suffix = width == 1 ? "" : absl::StrCat(width);
    BuiltinCall load{.family = BuiltinFamily::kVectorLoad, .width = width};
    BuiltinCall store{.family = BuiltinFamily::kVectorStore, .width = width};
    if (width > 1) {
      table["vload" + width_suffix] = load;
      table["vstore" + width_suffix] = store;
    }
    load.is_half = store.is_half = true;
    for (const bool is_aligned : {false, true}) {
      if (is_aligned && width == 1) continue;
      load.is_aligned = store.is_aligned = is_aligned;
      const std::string name_suffix = absl::StrCat(is_aligned ? "a" : "", "_half", width_suffix);
      table["vload" + name_suffix] = load;
      for (const Rounding rounding : GetEnumValues<Rounding>()) {
        store.rounding = rounding;
        table[absl::StrCat("vstore", name_suffix, GetEnumName(rounding))] = store;
      }
    }
  }
}

void AddImageFunctions(BuiltinTable& table) {
  constexpr std::pair<const char*, Scalar> kColorTypes[] = {
      {"f", Scalar::kFloat}, {"i", Scalar::kInt}, {"ui", Scalar::kUint}};
  for (const auto& [suffix, color_type] : kColorTypes) {
    table[absl::StrCat("read_image", suffix)] = {.family = BuiltinFamily::kReadImage,
                                                 .color_type = color_type};
    table[absl::StrCat("write_image", suffix)] = {.family = BuiltinFamily::kWriteImage,
                                                  .color_type = color_type};
  }
  for (const ImageQuery query : GetEnumValues<ImageQuery>()) {
    table[absl::StrCat("get_image_", GetEnumName(query))] = {.family = BuiltinFamily::kImageQuery,
                                                             .image_query = query};
  }
}

void AddGroupFunctions(BuiltinTable& table) {
  table["barrier"] = {.family = BuiltinFamily::kBarrier};
  table["work_group_barrier"] = {.family = BuiltinFamily::kBarrier, .c_version = 200};
  table["async_work_group_copy"] = {.family = BuiltinFamily::kAsyncCopy};
  table["async_work_group_strided_copy"] = {.family = BuiltinFamily::kAsyncCopy,
                                            .is_strided = true};
  table["wait_group_events"] = {.family = BuiltinFamily::kWait};
  for (const CollectiveOperation collective : GetEnumValues<CollectiveOperation>()) {
    BuiltinCall call{
        .family = BuiltinFamily::kCollective, .c_version = 200, .collective = collective};
    const std::string name = absl::StrCat("work_group_", GetEnumName(collective));
    if (collective < CollectiveOperation::kReduce) {
      table[name] = call;
      continue;
    }
    for (const CombineOperation combine :
         {CombineOperation::kAdd, CombineOperation::kMin, CombineOperation::kMax}) {
      call.combine_operation = combine;
      table[absl::StrCat(name, "_", GetEnumName(combine))] = call;
    }
  }
}

BuiltinTable MakeBuiltinTable() {
  BuiltinTable table;
  for (const WorkItemQuery query : GetEnumValues<WorkItemQuery>()) {
    const bool needs_version_2_0 =
        query >= WorkItemQuery::kEnqueuedLocalSize && query != WorkItemQuery::kWorkDim;
    table[absl::StrCat("get_", GetEnumName(query))] = {.c_version = needs_version_2_0 ? 200 : 110,
                                                       .work_item_query = query};
  }
  for (const char* name : {"mem_fence", "read_mem_fence", "write_mem_fence"}) {
    table[name] = {.family = BuiltinFamily::kFence};
  }
  for (const CombineOperation combine : GetEnumValues<CombineOperation>()) {
    BuiltinCall call{.family = BuiltinFamily::kAtomic, .combine_operation = combine};
    table[absl::StrCat("atomic_", GetEnumName(combine))] = call;
    call.is_64_bit = true;
    table[absl::StrCat("atom_", GetEnumName(combine))] = call;
  }
  table["prefetch"] = {.family = BuiltinFamily::kPrefetch};
  for (const DualResultFunction function : GetEnumValues<DualResultFunction>()) {
    table[std::string(GetEnumName(function))] = {.family = BuiltinFamily::kDualResult,
                                                 .dual_result_function = function};
  }
  AddVectorDataFunctions(table);
  AddImageFunctions(table);
  AddGroupFunctions(table);
  return table;
}

// Returns the pointee type of `arguments[index]` if it is numeric and not address-sized, or null.
const Type* GetNumericPointee(ArgumentTypes arguments, size_t index) {
  if (index >= arguments.size() || !arguments[index].IsPointer()) return nullptr;
  const Type& pointee = *arguments[index].inner_type;
  return pointee.IsKind(Type::Kind::kNumber) && !pointee.is_address_sized ? &pointee : nullptr;
}

// Returns a pointer to the type and address space of `pointee`, with only `qualifiers`.
Type MakePointerParameter(const Type& pointee, Qualifiers qualifiers = {}) {
  qualifiers.space = pointee.qualifiers.space;
  return MakePointerType(AddQualifiers(RemoveQualifiers(pointee), qualifiers));
}

bool IsNumberType(const Type& type, ValueType value) {
  return IsSameType(type, MakeNumberType(value));
}

// [Vector Data Load and Store Functions]
std::optional<Signature> FindVectorDataSignature(const BuiltinCall& call, ArgumentTypes arguments) {
  const bool is_load = call.family == BuiltinFamily::kVectorLoad;
  const Type* element = GetNumericPointee(arguments, is_load ? 1 : 2);
  if (!element || element->IsVector() || element->IsHalf() != call.is_half) return std::nullopt;
  ValueType data_type{call.is_half ? Scalar::kFloat : element->value.scalar, call.width};
  if (is_load) {
    return Signature{MakeNumberType(data_type),
                     {MakeSizeType(), MakePointerParameter(*element, {.is_const = true})}};
  }
  if (call.is_half && arguments[0].value.scalar == Scalar::kDouble)
    data_type.scalar = Scalar::kDouble;
  if (!IsNumberType(arguments[0], data_type) ||
      element->qualifiers.space == AddressSpace::kConstant) {
    return std::nullopt;
  }
  return Signature{{}, {MakeNumberType(data_type), MakeSizeType(), MakePointerParameter(*element)}};
}

// [Built-in Image Read Functions; Built-in Image Write Functions]
std::optional<Signature> FindImageAccessSignature(const BuiltinCall& call,
                                                  ArgumentTypes arguments) {
  if (arguments.size() < 2 || !arguments[0].IsKind(Type::Kind::kImage)) return std::nullopt;
  const Type::Image image = arguments[0].image;
  if (image.is_depth && call.color_type != Scalar::kFloat) return std::nullopt;
  const Type color_type = MakeNumberType(call.color_type, image.is_depth ? 1 : 4);
  const int axis_count = GetAxisCount(image.type);
  const Type coordinate_type = MakeNumberType(Scalar::kInt, axis_count == 3 ? 4 : axis_count);
  if (arguments.size() == 2) {
    if (call.family == BuiltinFamily::kWriteImage || image.access == Access::kWriteOnly) {
      return std::nullopt;
    }
    if (arguments[1].value.width != coordinate_type.value.width) return std::nullopt;
    return Signature{color_type, {arguments[0], coordinate_type}};
  }
  if (call.family == BuiltinFamily::kWriteImage) {
    if (image.access == Access::kReadOnly ||
        arguments[1].value.width != coordinate_type.value.width ||
        !IsSameType(arguments[2], color_type)) {
      return std::nullopt;
    }
    return Signature{{}, {arguments[0], coordinate_type, color_type}};
  }
  const Type& coordinates = arguments[2];
  if (image.access != Access::kReadOnly || image.type == ImageType::k1dBuffer ||
      !(IsSameType(coordinates, coordinate_type) ||
        IsNumberType(coordinates, {Scalar::kFloat, coordinate_type.value.width}))) {
    return std::nullopt;
  }
  return Signature{color_type, {arguments[0], Type{.kind = Type::Kind::kSampler}, coordinates}};
}

// [Built-in Image Query Functions]
std::optional<Signature> FindImageQuerySignature(ImageQuery query, ArgumentTypes arguments) {
  if (arguments.empty() || !arguments[0].IsKind(Type::Kind::kImage)) return std::nullopt;
  const ImageType type = arguments[0].image.type;
  const int dimension_count = GetAxisCount(type) - (IsImageArray(type) ? 1 : 0);
  Type result = MakeNumberType(Scalar::kInt);
  if ((query == ImageQuery::kHeight || query == ImageQuery::kDim) && dimension_count < 2) {
    return std::nullopt;
  }
  if (query == ImageQuery::kDepth && dimension_count < 3) return std::nullopt;
  if (query == ImageQuery::kDim) result.value.width = dimension_count == 3 ? 4 : 2;
  if (query == ImageQuery::kArraySize) {
    if (!IsImageArray(type)) return std::nullopt;
    result = MakeSizeType();
  }
  return Signature{result, {arguments[0]}};
}

// [OpenCL C 1.x Legacy Atomics]
std::optional<Signature> FindAtomicSignature(const BuiltinCall& call, ArgumentTypes arguments) {
  const Type* pointee = GetNumericPointee(arguments, 0);
  if (!pointee || !pointee->IsInteger() || GetSize(*pointee) != (call.is_64_bit ? 8 : 4))
    return std::nullopt;
  const AddressSpace space = pointee->qualifiers.space;
  if (space != AddressSpace::kGlobal && space != AddressSpace::kLocal) return std::nullopt;
  const Type value = RemoveQualifiers(*pointee);
  Signature signature{value, {MakePointerParameter(*pointee, {.is_volatile = true})}};
  const bool is_increment_or_decrement = call.combine_operation == CombineOperation::kInc ||
                                         call.combine_operation == CombineOperation::kDec;
  signature.parameters.resize(is_increment_or_decrement                              ? 1
                              : call.combine_operation == CombineOperation::kCmpxchg ? 3
                                                                                     : 2,
                              value);
  return signature;
}

// [Async Copies From Global to Local Memory, Local to Global Memory, and Prefetch]
std::optional<Signature> FindAsyncCopySignature(const BuiltinCall& call, ArgumentTypes arguments) {
  const Type* destination_type = GetNumericPointee(arguments, 0);
  if (!destination_type || destination_type->IsHalf()) return std::nullopt;
  const AddressSpace space = destination_type->qualifiers.space;
  if (space != AddressSpace::kGlobal && space != AddressSpace::kLocal) return std::nullopt;
  const Type source_type =
      AddQualifiers(*destination_type,
                    {space == AddressSpace::kLocal ? AddressSpace::kGlobal : AddressSpace::kLocal});
  const Type event{.kind = Type::Kind::kEvent};
  Signature signature{event,
                      {MakePointerParameter(*destination_type),
                       MakePointerParameter(source_type, {.is_const = true})}};
  signature.parameters.resize(call.is_strided ? 4 : 3, MakeSizeType());
  signature.parameters.push_back(event);
  return signature;
}

// [Work-group Collective Functions]
std::optional<Signature> FindCollectiveSignature(CollectiveOperation collective,
                                                 ArgumentTypes arguments) {
  const Type predicate = MakeNumberType(Scalar::kInt);
  if (collective < CollectiveOperation::kBroadcast) return Signature{predicate, {predicate}};
  if (arguments.empty()) return std::nullopt;
  const Type& value = arguments[0];
  if (!value.IsScalar() || GetSize(value) < 4 || value.is_address_sized) return std::nullopt;
  Signature signature{value, {value}};
  if (collective == CollectiveOperation::kBroadcast) {
    signature.parameters.resize(std::clamp<size_t>(arguments.size(), 2, 4), MakeSizeType());
  } else if (!value.HasIntegers()) {
    return std::nullopt;  // the order of a floating-point reduction is implementation-defined
  }
  return signature;
}

// [Math Functions]
std::optional<Signature> FindDualResultSignature(DualResultFunction function,
                                                 ArgumentTypes arguments) {
  const size_t operand_count = function == DualResultFunction::kRemquo ? 2 : 1;
  const Type* pointee = GetNumericPointee(arguments, operand_count);
  if (!pointee || pointee->qualifiers.space == AddressSpace::kConstant) return std::nullopt;
  const ValueType x = arguments[0].value;
  const ValueType stored_type{function >= DualResultFunction::kFrexp ? Scalar::kInt : x.scalar,
                              x.width};
  if (!IsFloat(x.scalar) || !IsNumberType(arguments[operand_count - 1], x) ||
      !IsNumberType(*pointee, stored_type))
    return std::nullopt;
  Signature signature{MakeNumberType(x), std::vector<Type>(operand_count, MakeNumberType(x))};
  signature.parameters.push_back(MakePointerParameter(*pointee));
  return signature;
}

std::optional<Signature> FindSignature(const BuiltinCall& call, ArgumentTypes arguments) {
  const Type uint_type = MakeNumberType(Scalar::kUint);
  switch (call.family) {
    case BuiltinFamily::kWorkItem:
      if (call.work_item_query == WorkItemQuery::kWorkDim) return Signature{uint_type};
      if (call.work_item_query >= WorkItemQuery::kGlobalLinearId) return Signature{MakeSizeType()};
      return Signature{MakeSizeType(), {uint_type}};
    case BuiltinFamily::kBarrier:
    case BuiltinFamily::kFence:
      return Signature{{}, {uint_type}};
    case BuiltinFamily::kVectorLoad:
    case BuiltinFamily::kVectorStore:
      return FindVectorDataSignature(call, arguments);
    case BuiltinFamily::kReadImage:
    case BuiltinFamily::kWriteImage:
      return FindImageAccessSignature(call, arguments);
    case BuiltinFamily::kImageQuery:
      return FindImageQuerySignature(call.image_query, arguments);
    case BuiltinFamily::kAtomic:
      return FindAtomicSignature(call, arguments);
    case BuiltinFamily::kAsyncCopy:
      return FindAsyncCopySignature(call, arguments);
    case BuiltinFamily::kWait:
      return Signature{
          {}, {MakeNumberType(Scalar::kInt), MakePointerType({.kind = Type::Kind::kEvent})}};
    case BuiltinFamily::kPrefetch: {
      const Type* data_type = GetNumericPointee(arguments, 0);
      if (!data_type || data_type->IsHalf() || data_type->qualifiers.space != AddressSpace::kGlobal)
        return std::nullopt;
      return Signature{{}, {MakePointerParameter(*data_type, {.is_const = true}), MakeSizeType()}};
    }
    case BuiltinFamily::kCollective:
      return FindCollectiveSignature(call.collective, arguments);
    case BuiltinFamily::kDualResult:
      return FindDualResultSignature(call.dual_result_function, arguments);
  }
  return std::nullopt;
}

}  // namespace

bool BuiltinCall::IsSynchronizing() const {
  using enum BuiltinFamily;
  return family == kBarrier || family == kAsyncCopy || family == kWait || family == kCollective;
}

bool BuiltinCall::HasSideEffects() const {
  using enum BuiltinFamily;
  return family == kVectorStore || family == kWriteImage || family == kAtomic ||
         family == kDualResult || IsSynchronizing();
}

const BuiltinCall* FindBuiltin(absl::string_view name) {
  static const BuiltinTable& table = *new BuiltinTable(MakeBuiltinTable());
  const auto entry = table.find(name);
  return entry == table.end() ? nullptr : &entry->second;
}

std::vector<std::string> ListBuiltinNames() {
  std::vector<std::string> names;
  for (const auto& [name, call] : MakeBuiltinTable()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

std::string RemoveVectorWidth(absl::string_view name) {
  std::string stem(name);
  if (stem.starts_with('v') || stem.starts_with("convert_") || stem.starts_with("as_"))
    std::erase_if(stem, absl::ascii_isdigit);
  return stem;
}

bool IsExtendedAtomic(CombineOperation operation) {
  using enum CombineOperation;
  return operation == kMin || operation == kMax || (operation >= kAnd && operation <= kXor);
}

absl::StatusOr<Signature> ResolveSignature(const BuiltinCall& call, ArgumentTypes arguments) {
  std::optional<Signature> signature = FindSignature(call, arguments);
  if (signature && signature->parameters.size() == arguments.size()) return *std::move(signature);
  std::string type_list;
  for (const Type& type : arguments)
    absl::StrAppend(&type_list, type_list.empty() ? "" : ", ", FormatType(type));
  return absl::InvalidArgumentError(absl::StrCat("has no overload for (", type_list, ")"));
}

}  // namespace clobber::clc
