// The built-in functions that depend on the work-item, the work-group, memory or an image.
// operations.h declares the pure functions.
#ifndef CLOBBER_CLC_BUILTINS_H_
#define CLOBBER_CLC_BUILTINS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "base/enum_names.h"
#include "clc/operations.h"
#include "clc/type.h"

namespace clobber::clc {

// Each family has one signature rule and one routine in the interpreter.
enum class BuiltinFamily : uint8_t {
  kWorkItem,
  kBarrier,
  kFence,
  kVectorLoad,
  kVectorStore,
  kReadImage,
  kWriteImage,
  kImageQuery,
  kAtomic,
  kAsyncCopy,
  kWait,
  kPrefetch,
  kCollective,
  kDualResult,
};

// The function name is "get_" followed by the enum name.
enum class WorkItemQuery : uint8_t {
  kGlobalId,
  kLocalId,
  kGroupId,
  kGlobalSize,
  kLocalSize,
  kNumGroups,
  kGlobalOffset,
  kEnqueuedLocalSize,
  kGlobalLinearId,
  kLocalLinearId,
  kWorkDim,
};
constexpr auto GetEnumNames(WorkItemQuery) {
  return MakeEnumNames("global_id", "local_id", "group_id", "global_size", "local_size",
                       "num_groups", "global_offset", "enqueued_local_size", "global_linear_id",
                       "local_linear_id", "work_dim");
}

// The function name is "get_image_" followed by the enum name.
enum class ImageQuery : uint8_t { kWidth, kHeight, kDepth, kDim, kArraySize, kOrder, kDataType };
constexpr auto GetEnumNames(ImageQuery) {
  return MakeEnumNames("width", "height", "depth", "dim", "array_size", "channel_order",
                       "channel_data_type");
}

// The operation with which an atomic or work-group function combines two values.
enum class CombineOperation : uint8_t {
  kAdd,
  kMin,
  kMax,
  kSub,
  kInc,
  kDec,
  kAnd,
  kOr,
  kXor,
  kXchg,
  kCmpxchg
};
constexpr auto GetEnumNames(CombineOperation) {
  return MakeEnumNames("add", "min", "max", "sub", "inc", "dec", "and", "or", "xor", "xchg",
                       "cmpxchg");
}

// The function name is "work_group_" followed by the enum name.
enum class CollectiveOperation : uint8_t {
  kAll,
  kAny,
  kBroadcast,
  kReduce,
  kInclusive,
  kExclusive
};
constexpr auto GetEnumNames(CollectiveOperation) {
  return MakeEnumNames("all", "any", "broadcast", "reduce", "scan_inclusive", "scan_exclusive");
}

// Math functions that store a second result through a pointer. That result is an int for kFrexp and
// later enumerators.
enum class DualResultFunction : uint8_t { kFract, kModf, kSincos, kFrexp, kRemquo, kLgamma };
constexpr auto GetEnumNames(DualResultFunction) {
  return MakeEnumNames("fract", "modf", "sincos", "frexp", "remquo", "lgamma_r");
}

// The properties encoded in a built-in's name. Each family uses only its own fields.
struct BuiltinCall {
  BuiltinFamily family = BuiltinFamily::kWorkItem;
  int c_version = 110;  // the first OpenCL C version that provides the function
  WorkItemQuery work_item_query = WorkItemQuery::kGlobalId;
  ImageQuery image_query = ImageQuery::kWidth;
  CombineOperation combine_operation = CombineOperation::kAdd;
  CollectiveOperation collective = CollectiveOperation::kAll;
  DualResultFunction dual_result_function = DualResultFunction::kFract;
  Scalar color_type = Scalar::kFloat;
  // For vector loads and stores.
  int width = 1;
  bool is_half = false;
  bool is_aligned = false;
  Rounding rounding = Rounding::kDefault;
  bool is_64_bit = false;   // an atom_ function, supported only for 64-bit integers
  bool is_strided = false;  // for asynchronous copies

  bool IsSynchronizing() const;
  bool HasSideEffects() const;
};

const BuiltinCall* FindBuiltin(absl::string_view name);

struct Signature {
  Type result;
  std::vector<Type> parameters;
};

// Returns the overload of `call` for `arguments`; the caller converts them to the parameter types.
// Arguments that determine the overload must match exactly, so that the call is unambiguous for
// every compiler.
absl::StatusOr<Signature> ResolveSignature(const BuiltinCall& call,
                                           absl::Span<const Type> arguments);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_BUILTINS_H_
