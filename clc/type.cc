#include "clc/type.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace clobber::clc {
namespace {

size_t RoundUpToAlignment(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

std::string GetImageKeyword(Type::Image image) {
  return absl::StrCat("image", GetEnumName(image.type), image.is_depth ? "_depth" : "", "_t");
}

// Returns the specifier of `type`, which must be a named type.
std::string GetTypeKeyword(const Type& type) {
  if (!type.typedef_name.empty()) return std::string(type.typedef_name);
  switch (type.kind) {
    case Type::Kind::kBool:
      return "bool";
    case Type::Kind::kNumber:
      if (type.is_address_sized) return IsSignedInteger(type.value.scalar) ? "ptrdiff_t" : "size_t";
      if (type.value.width == 1) return std::string(GetEnumName(type.value.scalar));
      return absl::StrCat(GetEnumName(type.value.scalar), type.value.width);
    case Type::Kind::kRecord:
      return absl::StrCat(type.record->is_union ? "union " : "struct ", type.record->tag);
    case Type::Kind::kImage:
      return absl::StrCat(GetEnumName(type.image.access), " ", GetImageKeyword(type.image));
    case Type::Kind::kSampler:
      return "sampler_t";
    case Type::Kind::kEvent:
      return "event_t";
    default:
      return "void";
  }
}

// Each qualifier is followed by a space.
std::string FormatQualifiers(Qualifiers qualifiers) {
  return absl::StrCat(
      GetEnumName(qualifiers.space), qualifiers.space == AddressSpace::kUnnamed ? "" : " ",
      qualifiers.is_const ? "const " : "", qualifiers.is_volatile ? "volatile " : "",
      qualifiers.is_restrict ? "restrict " : "");
}

absl::flat_hash_map<std::string, Type> MakeBuiltinTypeTable() {
  absl::flat_hash_map<std::string, Type> types;
  const auto add_type = [&](const Type& type) { types[GetTypeKeyword(type)] = type; };
  for (const Scalar scalar : GetEnumValues<Scalar>()) {
    for (const int width : {1, 2, 3, 4, 8, 16}) {
      if (scalar != Scalar::kHalf || width == 1) add_type(MakeNumberType(scalar, width));
    }
  }
  for (const Type& type : {Type{}, MakeBoolType(), MakeSizeType(), MakePtrdiffType(),
                           Type{.kind = Type::Kind::kSampler}, Type{.kind = Type::Kind::kEvent}}) {
    add_type(type);
  }
  const auto add_image = [&](Type::Image image) {
    types[GetImageKeyword(image)] = {.kind = Type::Kind::kImage, .image = image};
  };
  for (const ImageType type : GetEnumValues<ImageType>()) add_image({.type = type});
  add_image({.type = ImageType::k2d, .is_depth = true});
  add_image({.type = ImageType::k2dArray, .is_depth = true});
  return types;
}

}  // namespace

// [Specifying Attributes of Types]
void ComputeRecordLayout(Record& record) {
  size_t end_offset = 0;
  const auto pad_to_offset = [&](size_t offset) {
    if (offset > end_offset && !record.is_union)
      record.padding.push_back({end_offset, offset - end_offset});
  };
  record.alignment = std::max<size_t>(record.attributes.explicit_alignment, 1);
  for (Member& member : record.members) {
    const bool is_packed = record.attributes.is_packed || member.attributes.is_packed;
    const size_t alignment =
        std::max(is_packed ? 1 : GetAlignment(member.type), member.attributes.explicit_alignment);
    member.offset = record.is_union ? 0 : RoundUpToAlignment(end_offset, alignment);
    pad_to_offset(member.offset);
    end_offset = std::max(end_offset, member.offset + GetSize(member.type));
    record.alignment = std::max(record.alignment, alignment);
    record.is_portable &= IsPortable(member.type);
    record.has_pointers |= ContainsPointers(member.type);
    record.depth = std::max(record.depth, GetTypeDepth(member.type) + 1);
  }
  record.size = RoundUpToAlignment(end_offset, record.alignment);
  pad_to_offset(record.size);
}

Type MakeNumberType(Scalar scalar, int width) { return MakeNumberType({scalar, width}); }
Type MakeNumberType(ValueType value) { return {.kind = Type::Kind::kNumber, .value = value}; }
Type MakeBoolType() { return {.kind = Type::Kind::kBool, .value = {Scalar::kUchar}}; }
Type MakeSizeType() { return {.kind = Type::Kind::kNumber, .is_address_sized = true}; }
Type MakePtrdiffType() {
  return {.kind = Type::Kind::kNumber, .is_address_sized = true, .value = {Scalar::kLong}};
}

Type MakePointerType(Type pointee) {
  return {.kind = Type::Kind::kPointer, .inner_type = std::make_shared<Type>(std::move(pointee))};
}

Type MakeArrayType(Type element, size_t element_count) {
  return {.kind = Type::Kind::kArray,
          .qualifiers = element.qualifiers,
          .element_count = element_count,
          .inner_type = std::make_shared<Type>(std::move(element))};
}

std::optional<Type> FindBuiltinType(absl::string_view keyword) {
  static const auto& types = *new auto(MakeBuiltinTypeTable());
  const auto entry = types.find(keyword);
  if (entry == types.end()) return std::nullopt;
  return entry->second;
}

Type AddQualifiers(Type type, Qualifiers qualifiers) {
  if (qualifiers.space != AddressSpace::kUnnamed) type.qualifiers.space = qualifiers.space;
  type.qualifiers.is_const |= qualifiers.is_const;
  type.qualifiers.is_volatile |= qualifiers.is_volatile;
  type.qualifiers.is_restrict |= qualifiers.is_restrict;
  if (type.IsKind(Type::Kind::kArray)) {
    type.inner_type = std::make_shared<Type>(AddQualifiers(*type.inner_type, qualifiers));
  }
  return type;
}

Type RemoveQualifiers(Type type) {
  type.qualifiers = {};
  if (type.IsKind(Type::Kind::kArray))
    type.inner_type = std::make_shared<Type>(RemoveQualifiers(*type.inner_type));
  return type;
}

const Type& GetElementType(const Type& type) {
  return type.IsKind(Type::Kind::kArray) ? GetElementType(*type.inner_type) : type;
}

bool IsSameType(const Type& a, const Type& b) {
  if (a.kind != b.kind || a.value != b.value || a.is_address_sized != b.is_address_sized ||
      a.element_count != b.element_count || a.record != b.record || a.image != b.image) {
    return false;
  }
  if (a.IsPointer() && a.inner_type->qualifiers != b.inner_type->qualifiers) return false;
  return !a.inner_type || IsSameType(*a.inner_type, *b.inner_type);
}

size_t GetSize(const Type& type) {
  switch (type.kind) {
    case Type::Kind::kVoid:
    case Type::Kind::kImage:
    case Type::Kind::kSampler:
      return 0;
    case Type::Kind::kArray:
      return type.element_count * GetSize(*type.inner_type);
    case Type::Kind::kRecord:
      return type.record->size;
    default:
      return GetSize(type.value);
  }
}

size_t GetAlignment(const Type& type) {
  const Type& element = GetElementType(type);
  return element.record ? element.record->alignment : std::max<size_t>(GetSize(element), 1);
}

bool IsPortable(const Type& type) {
  const Type& element = GetElementType(type);
  if (element.record) return element.record->size > 0 && element.record->is_portable;
  return element.IsKind(Type::Kind::kVoid) ||
         (element.IsKind(Type::Kind::kNumber) && !element.is_address_sized);
}

bool ContainsPointers(const Type& type) {
  const Type& element = GetElementType(type);
  return element.record ? element.record->has_pointers : element.IsPointer();
}

int GetTypeDepth(const Type& type) {
  if (type.record) return type.record->depth;
  return type.inner_type ? GetTypeDepth(*type.inner_type) + 1 : 0;
}

void ForEachLeaf(const Type& type, size_t offset,
                 absl::FunctionRef<void(const Type& leaf, size_t offset)> visitor) {
  if (type.IsKind(Type::Kind::kArray)) {
    const size_t stride = GetSize(*type.inner_type);
    for (size_t i = 0; i < type.element_count; ++i)
      ForEachLeaf(*type.inner_type, offset + i * stride, visitor);
  } else if (type.record && !type.record->is_union) {
    for (const Member& member : type.record->members) {
      ForEachLeaf(member.type, offset + member.offset, visitor);
    }
  } else {
    visitor(type, offset);
  }
}

std::string FormatType(const Type& type, absl::string_view name) {
  // Builds the declarator outward from `name`.
  std::string declarator = name.empty() ? "" : absl::StrCat(" ", name);
  const Type* remaining_type = &type;
  for (; remaining_type->inner_type && remaining_type->typedef_name.empty();
       remaining_type = remaining_type->inner_type.get()) {
    if (remaining_type->IsPointer()) {
      std::string qualifier_text = FormatQualifiers(remaining_type->qualifiers);
      if (!qualifier_text.empty())
        qualifier_text = absl::StrCat(" ", absl::StripTrailingAsciiWhitespace(qualifier_text));
      declarator = absl::StrCat("*", qualifier_text, declarator);
    } else {
      if (declarator.starts_with('*')) {
        declarator =
            absl::StrCat(" (*", absl::StripLeadingAsciiWhitespace(declarator.substr(1)), ")");
      }
      absl::StrAppend(&declarator, "[", remaining_type->element_count, "]");
    }
  }
  return absl::StrCat(FormatQualifiers(remaining_type->qualifiers), GetTypeKeyword(*remaining_type),
                      declarator);
}

}  // namespace clobber::clc
