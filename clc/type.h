// The types of the kernel language, and their layout.
#ifndef CLOBBER_CLC_TYPE_H_
#define CLOBBER_CLC_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "base/enum_names.h"
#include "types/image.h"
#include "types/scalar.h"

namespace clobber::clc {

// kUnnamed is the address space of an unqualified pointee: private memory in OpenCL C 1.2, and the
// generic address space where it is supported.
enum class AddressSpace : uint8_t { kUnnamed, kPrivate, kGlobal, kConstant, kLocal };
constexpr auto GetEnumNames(AddressSpace) {
  return MakeEnumNames("", "private", "global", "constant", "local");
}

struct Qualifiers {
  AddressSpace space = AddressSpace::kUnnamed;
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;
  friend bool operator==(Qualifiers, Qualifiers) = default;
};

struct Record;

struct Type {
  enum class Kind : uint8_t {
    kVoid,
    kBool,
    kNumber,  // a scalar or a vector
    kPointer,
    kArray,
    kRecord,
    kImage,
    kSampler,
    kEvent,
  };
  struct Image {
    ImageType type = ImageType::k2d;
    Access access = Access::kReadOnly;
    bool is_depth = false;
    friend bool operator==(Image, Image) = default;
  };

  Kind kind = Kind::kVoid;
  Qualifiers qualifiers;  // an array has the same qualifiers as its elements
  // True for size_t, ptrdiff_t and the results of arithmetic on them. The model treats them as
  // 64-bit.
  bool is_address_sized = false;
  Image image;
  // The interpreter's representation: uchar for a bool, ulong for a pointer or an opaque type.
  ValueType value{Scalar::kUlong};
  size_t element_count = 0;                // for arrays
  std::shared_ptr<const Type> inner_type;  // the element or pointee type
  const Record* record = nullptr;
  absl::string_view typedef_name;  // empty unless the type is named by a typedef

  bool IsKind(Kind expected_kind) const { return kind == expected_kind; }
  bool IsPointer() const { return IsKind(Kind::kPointer); }
  bool IsAggregate() const { return IsKind(Kind::kArray) || IsKind(Kind::kRecord); }
  bool IsOpaque() const { return kind >= Kind::kImage; }
  bool IsArithmetic() const { return IsKind(Kind::kBool) || IsKind(Kind::kNumber); }
  bool IsVector() const { return IsKind(Kind::kNumber) && value.width > 1; }
  bool IsScalar() const { return IsArithmetic() && value.width == 1; }
  bool HasIntegers() const { return IsArithmetic() && !IsFloat(value.scalar); }
  bool IsInteger() const { return IsScalar() && HasIntegers(); }
  bool IsHalf() const { return IsKind(Kind::kNumber) && value.scalar == Scalar::kHalf; }
};

// The half-open range [`begin`, `end`) of offsets in a program's source.
struct Extent {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct LayoutAttributes {
  bool is_packed = false;
  size_t explicit_alignment = 0;
};

struct Member {
  absl::string_view name;
  Type type;
  LayoutAttributes attributes;
  Extent extent;
  size_t offset = 0;
};

struct ByteRange {
  size_t offset = 0;
  size_t size = 0;
};

// A struct or a union.
struct Record {
  absl::string_view tag;  // empty if only a typedef names it
  bool is_union = false;
  LayoutAttributes attributes;
  std::vector<Member> members;

  // Set by ComputeRecordLayout().
  size_t size = 0;
  size_t alignment = 1;
  std::vector<ByteRange> padding;  // of a struct, between and after its direct members
  bool is_portable = true;
  bool has_pointers = false;
  int depth = 0;
};
void ComputeRecordLayout(Record& record);

Type MakeNumberType(Scalar scalar, int width = 1);
Type MakeNumberType(ValueType value);
Type MakeBoolType();
Type MakeSizeType();
Type MakePtrdiffType();
Type MakePointerType(Type pointee);
Type MakeArrayType(Type element, size_t element_count);
// Returns the type named by `keyword`, such as int4, size_t or image2d_t.
std::optional<Type> FindBuiltinType(absl::string_view keyword);

// Returns `type` with `qualifiers` added.
Type AddQualifiers(Type type, Qualifiers qualifiers);
Type RemoveQualifiers(Type type);
// Returns the innermost element type of an array, or `type` itself if it is not an array.
const Type& GetElementType(const Type& type);

// Ignores typedefs and the outermost qualifiers.
bool IsSameType(const Type& a, const Type& b);
// Returns 0 for void, images, samplers and incomplete types.
size_t GetSize(const Type& type);
size_t GetAlignment(const Type& type);
// Returns true if `type` has the same layout on every device: it contains no bool, size_t or
// pointer.
bool IsPortable(const Type& type);
bool ContainsPointers(const Type& type);
// Returns the nesting depth of pointers, arrays and records in `type`.
int GetTypeDepth(const Type& type);

// Calls `visitor` with the type and offset of each number, pointer and union in an object of
// `type`.
void ForEachLeaf(const Type& type, size_t offset,
                 absl::FunctionRef<void(const Type& leaf, size_t offset)> visitor);

// Formats `type` as in a declaration of `name` ("global const int* p"), or as in a cast if `name`
// is empty.
std::string FormatType(const Type& type, absl::string_view name = "");

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_TYPE_H_
