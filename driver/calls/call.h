// Describes an OpenCL call as data, which can be either executed or printed as C.
#ifndef CLOBBER_DRIVER_CALLS_CALL_H_
#define CLOBBER_DRIVER_CALLS_CALL_H_

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include "absl/types/span.h"
#include "base/enum_names.h"
#include "driver/calls/object.h"
#include "scenario/script.h"

namespace clobber::calls {

// ---- Functions. Every parameter is an integer or a pointer, and so fits in a uintptr_t.

inline constexpr size_t kMaxOperands = 14;

struct ApiFunction {
  enum class ReturnKind : uint8_t { kStatus, kPointer, kVoid };
  std::string_view name;  // NUL-terminated
  ReturnKind return_kind;
  uintptr_t (*invoke_function)(const uintptr_t* arguments);
  // If `invoke_function` makes several OpenCL calls, the name of the equivalent C helper in the
  // reproducer.
  std::string_view c_helper_name;
  bool is_enqueue = name.starts_with("clEnqueue");
  bool is_launch = name == "clEnqueueNDRangeKernel" || name == "clEnqueueTask";
  bool is_wait = name == "clFinish" || name == "clWaitForEvents";
  mutable std::atomic<int> active_thread_count = 0;
};

template <class T>
T CastWord(uintptr_t word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);  // NOLINT(performance-no-int-to-ptr): `word` holds a pointer.
  } else {
    return static_cast<T>(word);
  }
}

template <auto kFunction>
struct FunctionInvoker;
template <class Result, class... Parameters, Result (*kFunction)(Parameters...)>
struct FunctionInvoker<kFunction> {
  static constexpr auto kReturnKind = std::is_void_v<Result> ? ApiFunction::ReturnKind::kVoid
                                      : std::is_pointer_v<Result>
                                          ? ApiFunction::ReturnKind::kPointer
                                          : ApiFunction::ReturnKind::kStatus;
  static uintptr_t InvokeFunction(const uintptr_t* arguments) {
    const auto call_function = [arguments]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return kFunction(CastWord<Parameters>(arguments[kIndex])...);
    };
    constexpr auto kParameterIndices = std::index_sequence_for<Parameters...>();
    if constexpr (std::is_void_v<Result>) {
      call_function(kParameterIndices);
      return 0;
    } else if constexpr (std::is_pointer_v<Result>) {
      return reinterpret_cast<uintptr_t>(call_function(kParameterIndices));
    } else {
      return call_function(kParameterIndices);
    }
  }
};

template <auto kFunction, NameLiteral kName>
inline constinit ApiFunction function_descriptor{kName.text,
                                                 FunctionInvoker<kFunction>::kReturnKind,
                                                 FunctionInvoker<kFunction>::InvokeFunction};
#define CL_FUNCTION(function) (::clobber::calls::function_descriptor<function, #function>)

// ---- Operands. The other alternatives are integers, NULL, constants, strings and object handles.

struct BitfieldOperand {
  cl_bitfield value = 0;
  absl::Span<const ApiConstant> bit_constants;
};
struct BlockingFlag {
  bool value = false;
};
// The address of an object's handle.
struct HandleAddress {
  const Object* object;
};
// The address `offset` bytes into an SVM allocation, or into a memory object's host backing store.
struct MemoryOffset {
  const Object* object;
  uint64_t offset = 0;
};
// An array of handles. Elements may be NULL.
struct HandleArray {
  ObjectKind kind;
  absl::Span<const Object* const> objects;
};
struct SizeArray {
  Size3 values{};
  int dimension_count = 3;
};
struct BufferRegion {
  uint64_t origin = 0;
  uint64_t size = 0;
};
// Alternating keys and values. A terminating zero is appended.
struct PropertyArray {
  const char* type_name;
  absl::Span<const ApiConstant> entries;
};
struct FormatOperand {
  ImageFormat value;
};
struct ImageDescriptor {
  const DeclareImage* image;
  const Object* buffer;
};
// Host memory that is allocated and initialized for the call.
struct HostMemory {
  enum class Usage : uint8_t {
    kTransient,     // holds `data`; overwritten with kOverwriteByte after the call returns
    kSource,        // holds `data` until the script ends
    kBackingStore,  // holds `data`; becomes the host pointer of the call's result
    kReadTarget,    // destination of a read; poisoned, with guard bytes
  };
  Usage usage;
  uint64_t size = 0;
  const Data* data = nullptr;
  bool is_misaligned = false;
};
inline constexpr uint8_t kOverwriteByte = 0xee;
// The M_PERTURB value: the byte with which the C library fills freed memory.
inline constexpr int kMallocPerturbByte = 0x5a;

// An output parameter that receives the error code, the new event, or a pitch of the new mapping.
enum class OutputParameter : uint8_t { kErrorCode, kEvent, kRowPitch, kSlicePitch };

// Selects the callback function.
enum class CallbackKind : uint8_t { kEvent, kDestructor, kFreeHostMemory };
// The user data of a callback that must be called exactly once.
struct CallbackData {
  Object* object;                             // an event or a memory object
  ApiConstant state;                          // for an event
  const Object* object_to_release = nullptr;  // released by the callback
};

using Operand =
    std::variant<uint64_t, std::nullptr_t, ApiConstant, const char*, const Object*, BitfieldOperand,
                 BlockingFlag, HandleAddress, MemoryOffset, HandleArray, SizeArray, BufferRegion,
                 PropertyArray, FormatOperand, ImageDescriptor, HostMemory, OutputParameter,
                 CallbackKind, CallbackData>;
inline constexpr uint64_t kZero =
    0;  // a literal 0 would be ambiguous with the pointer alternatives

struct ApiCall {
  const ApiFunction& function;
  absl::Span<const Operand> operands;
  Object* result = nullptr;  // receives the return value
  Object* event = nullptr;   // receives OutputParameter::kEvent
  const ExpectedError* expected_error = nullptr;
};

// A clGet*Info call and its expected result.
struct InfoQuery {
  const ApiFunction& function;
  const Object* object;
  ApiConstant parameter;
  size_t size;       // of the result, in bytes
  Operand expected;  // a string, a size array, a format, or a value that fits in a uintptr_t
  const char* spec_section;
  cl_bitfield mask = ~cl_bitfield{0};
  std::optional<Operand> extra_operand;  // the device or index argument that precedes `parameter`

  // Returns true if `expected` is a pointer to the result rather than the result itself.
  bool IsArray() const {
    return std::holds_alternative<const char*>(expected) ||
           std::holds_alternative<SizeArray>(expected) ||
           std::holds_alternative<FormatOperand>(expected);
  }
};

// Returns the descriptor of `image` with every field set except `buffer`. [Image Descriptor]
cl_image_desc MakeImageDescriptor(const DeclareImage& image);

// Returns the clRelease* function for `kind`, which must be a kind that a scenario can release.
const ApiFunction& GetReleaseFunction(ObjectKind kind);

// Returns the name of `status`, such as "CL_INVALID_VALUE", or its decimal value if it is unknown.
std::string GetStatusName(cl_int status);

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_CALLS_CALL_H_
