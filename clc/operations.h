// The pure operations of the kernel language, whose results depend only on their operands.
#ifndef CLOBBER_CLC_OPERATIONS_H_
#define CLOBBER_CLC_OPERATIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "base/enum_names.h"
#include "types/scalar.h"

namespace clobber::clc {

inline constexpr int kVectorWidths[] = {1, 2, 3, 4, 8, 16};
// Returns all scalar and vector types except half, which is a storage-only type.
absl::Span<const ValueType> GetArithmeticTypes();
// Returns the OpenCL C name of `type`, such as "uchar4".
std::string FormatValueType(ValueType type);

enum class UnaryOperator : uint8_t { kPlus, kMinus, kComplement, kNot };
constexpr auto GetEnumNames(UnaryOperator) { return MakeEnumNames("+", "-", "~", "!"); }

enum class BinaryOperator : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kLogicalAnd,
  kLogicalOr,
};
constexpr auto GetEnumNames(BinaryOperator) {
  return MakeEnumNames("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<",
                       "<=", ">", ">=", "&&", "||");
}

// kDefault is toward zero for an integer result, and to nearest for a float.
enum class Rounding : uint8_t { kDefault, kNearest, kZero, kUp, kDown };
constexpr auto GetEnumNames(Rounding) { return MakeEnumNames("", "_rte", "_rtz", "_rtp", "_rtn"); }

// The section of the specification that describes a built-in function.
enum class FunctionFamily : uint8_t {
  kInteger,
  kCommon,
  kRelational,
  kGeometric,
  kMath,
  kShuffle,
  kConvert,
  kReinterpret,
};

// The set of types that a function's gentype ranges over.
enum class Gentype : uint8_t {
  kAny,
  kInteger,
  kSigned,
  kInt32,
  kNarrowInteger,  // below 64 bits
  kWideUnsigned,   // uint and ulong
  kFloating,
  kFloat,
  kFloatingUpTo4,
  kFloatUpTo4,
  kFloating3Or4,
  kPowerOfTwoVector,
};

// A row of the table of built-in functions.
struct PureFunction {
  absl::string_view name;  // "convert_" and "as_" represent all names with that prefix
  FunctionFamily family;
  Gentype gentype;
  // The result, a colon, and the parameters, each as one letter:
  //   g  gentype                       s  gentype or its scalar
  //   u  gentype made unsigned         w  gentype with lanes twice as wide
  //   n  int, as wide as gentype       k  n or a scalar int
  //   e  gentype's scalar              i  a scalar int
  //   t  a comparison's result         f  the floating type of gentype's size
  //   c  u, or the same made signed    m  a shuffle's mask, of any even width
  //   r  gentype, as wide as m
  absl::string_view signature;
  int c_version = 100;
};
absl::Span<const PureFunction> GetPureFunctions();

// An overload of a function, with the argument types before conversion.
struct Overload {
  ValueType result;
  absl::InlinedVector<ValueType, 3> arguments;
};
// Returns an empty span for conversions and reinterpretations, whose names encode their types.
absl::Span<const Overload> GetOverloads(const PureFunction& function);

// Returns the result type of a comparison of two values of `type`. [Relational Operators]
constexpr ValueType GetComparisonResultType(ValueType type) {
  return {type.width == 1 ? Scalar::kInt : GetIntegerType(GetSize(type.scalar), true), type.width};
}

// A call of a built-in such as mad_sat, dot, shuffle, convert_int4_sat_rte or as_float.
struct PureCall {
  const PureFunction* function = nullptr;
  ValueType result;
  // The caller converts each argument to its parameter's type. Where OpenCL C takes a scalar beside
  // vectors, as in min(int4, int), the parameter is the vector, and the caller widens the scalar.
  absl::InlinedVector<ValueType, 3> parameters;
  Rounding rounding = Rounding::kDefault;
  bool is_saturating = false;
  int c_version = 100;  // the first OpenCL C version that provides the function
};

// Returns nullopt if no pure built-in is named `name`, and an error if it has no overload for
// `arguments`. Overloads must match exactly, so that the call is unambiguous for every compiler.
std::optional<absl::StatusOr<PureCall>> ResolvePureCall(absl::string_view name,
                                                        absl::Span<const ValueType> arguments);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_OPERATIONS_H_
