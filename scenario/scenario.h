// A scenario: the common representation of fuzz inputs, stress rounds, corpus entries and findings.
#ifndef CLOBBER_SCENARIO_SCENARIO_H_
#define CLOBBER_SCENARIO_SCENARIO_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/enum_names.h"
#include "scenario/commands.h"

namespace clobber {

// An alternative valid way to make the same call. The model defines which variants each statement
// accepts.
enum class CallVariant : uint8_t {
  kDefault,
  // Uses the call that takes a property list, which contains only the properties that the statement
  // specifies: for a buffer or an image (3.0), a queue or a sampler (2.0).
  kProperties,
  kNullProperties,  // like kProperties, but passes NULL instead of an empty list
  // The OpenCL 1.1 call: clCreateImage2D or 3D, clEnqueueTask, and for a marker or a barrier
  // clEnqueueMarker, clEnqueueBarrier or clEnqueueWaitForEvents.
  kLegacy,
  kNullErrorCode,     // errcode_ret is NULL
  kUnalignedPointer,  // a transfer's host pointer is an odd address
  kZeroOffset,        // a launch passes an offset of zeros instead of NULL
  kEmptyRange,        // a launch's first global size is 0, so it does nothing (2.1)
  kImpliedAccess,     // a memory object's flags omit CL_MEM_READ_WRITE
  kNullHandle,        // a NULL argument is passed as a pointer to NULL
  kCreateAllKernels,  // a kernel is created by clCreateKernelsInProgram
};
constexpr auto GetEnumNames(CallVariant) {
  return MakeEnumNames("usual", "properties", "null_properties", "legacy", "null_error_code",
                       "unaligned", "zero_offset", "empty", "implied_access", "null_handle",
                       "among_all");
}

// The invalid argument that is injected into a call. The call must return a specified error code,
// and must not change or declare anything. An invalid `set` has one argument, and an invalid
// `launch` has none.
enum class InvalidArgumentKind : uint8_t {
  kNone,
  kInvalidFields,     // the statement's fields are invalid as written
  kNullOwner,         // NULL queue, or NULL context for a new object
  kNullObject,        // NULL for the first other handle parameter
  kNullPointer,       // NULL host memory, pattern, color, mapped pointer or argument value
  kZeroSize,          // 0 for the size, pattern size, first region size, count or result size
  kInvalidFlags,      // all bits set in the flags, properties, modes, state or query
  kCountWithoutList,  // a wait list of NULL, and a count of 1
  kListWithoutCount,  // a wait list that is not NULL, and a count of 0
  kNullInList,        // an additional NULL entry in the wait list
  kArgumentSize,      // an argument's size is 1 byte too large
  kZeroDimensions,    // work_dim is 0
};
constexpr auto GetEnumNames(InvalidArgumentKind) {
  return MakeEnumNames("none", "fields", "null_owner", "null_object", "null_pointer", "zero_size",
                       "bad_flags", "count_without_list", "list_without_count", "null_in_list",
                       "argument_size", "dimensions");
}

struct Statement {
  Command command;
  CallVariant call_variant = CallVariant::kDefault;
  InvalidArgumentKind invalid_argument = InvalidArgumentKind::kNone;
  int line_number = 0;  // for messages; ignored by operator==

  // Returns the command if its type is T or derives from T, and otherwise null.
  template <class T>
  const T* GetCommand() const {
    if constexpr (std::is_constructible_v<Command, std::in_place_type_t<T>>) {
      return std::get_if<T>(&command);
    } else {
      return std::visit(
          []<class CommandType>(const CommandType& alternative) -> const T* {
            if constexpr (std::is_base_of_v<T, CommandType>) return &alternative;
            return nullptr;
          },
          command);
    }
  }
  template <class T>
  T* GetCommand() {
    return const_cast<T*>(std::as_const(*this).GetCommand<T>());
  }
  template <class T>
  bool IsCommand() const {
    return std::holds_alternative<T>(command);
  }
};
bool operator==(const Statement& a, const Statement& b);

struct Scenario {
  std::vector<Statement> statements;
  friend bool operator==(const Scenario&, const Scenario&) = default;
};

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_SCENARIO_H_
