// The result of checking one scenario on one driver.
#ifndef CLOBBER_TYPES_VERDICT_H_
#define CLOBBER_TYPES_VERDICT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
#include "base/name.h"
#include "types/image.h"

namespace clobber {

enum class FailureKind : uint8_t {
  kWrongResult,
  kWrongOrder,
  kWrongStatus,
  kBuildFailure,
  kCrash,
  kHang,
  kLeak,
};
constexpr auto GetEnumNames(FailureKind) {
  return MakeEnumNames("wrong-result", "wrong-order", "wrong-status", "build-failure", "crash",
                       "hang", "leak");
}

struct WrongElement {
  std::string object;
  std::string location;  // such as "uint 12 (byte 48)" or "texel (3, 1), byte 2"
  uint64_t offset = 0;   // in the bytes of the read or map, excluding padding
  std::string expected;
  std::string actual;
  uint64_t wrong_byte_count = 0;  // in the same read
  std::string last_writer;        // text of the last statement that wrote the element
};

// The first slice of an image with a wrong result, as 8-bit RGBA, at most 256 texels per side.
struct ImageDiff {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint8_t> expected;
  std::vector<uint8_t> actual;
  std::vector<uint8_t> mismatch_mask;  // one byte per texel
};

// Refines a FailureKind.
enum class SymptomCategory : uint8_t {
  kOther,
  kUnexpectedStatus,   // `api_function` returned `error_code`
  kInvalidCallResult,  // the result or event of `api_function` contradicts its status
  kWrongQueryResult,   // for `query_parameter`
  kMissingCallback,
  kOutOfRegionWrite,  // a read changed host memory outside its region
  kMemoryGrowth,
  kHandleGrowth,  // of threads or file descriptors
};

// How the failing statement violates the specification on purpose.
enum class InvalidCall : uint8_t {
  kNone,
  kInvalidFields,     // `invalid=fields`: sizes, offsets or flags are out of range
  kInjectedArgument,  // any other `invalid=`
};

// The parts of a statement that deleting other statements does not change.
struct BlamedCommand {
  Name keyword;       // empty if a crash or hang occurred in the epilogue
  Name first_object;  // empty if the first operand is not a name

  bool operator==(const BlamedCommand&) const = default;
};

// The texts are for users and for titles. Code that classifies a failure uses the typed fields.
struct Failure {
  FailureKind kind = FailureKind::kWrongResult;
  // The script index of the statement that exposed the failure, or of the last statement started
  // before a crash or hang.
  size_t statement_index = 0;
  std::string command;  // text of that statement
  // A short description that is identical for every occurrence of the bug, without names, sizes or
  // addresses: "clEnqueueFillImage returns CL_INVALID_VALUE", "a callback is not called",
  // "SIGSEGV". Empty for wrong data inside the expected region.
  std::string symptom;
  std::string detail;
  std::string rule;  // the specification's requirement and its [section]
  std::optional<WrongElement> element;
  std::optional<ImageDiff> image_diff;
  std::string build_log;
  std::vector<std::string> stack;  // innermost first: "function (library+0x1234)"

  // The typed fields are not stored: campaign/store/failure_json.cc derives them from the texts.
  SymptomCategory category = SymptomCategory::kOther;
  Name api_function;                  // for kUnexpectedStatus and kInvalidCallResult
  Name query_parameter;               // if a clGet*Info call failed or had a wrong result
  std::optional<int32_t> error_code;  // for kUnexpectedStatus; may be CL_SUCCESS
  BlamedCommand blamed_command;       // the last writer of `element`, else the failing statement
  InvalidCall invalid_call = InvalidCall::kNone;

  // True if the specification that the device reports does not clearly forbid the behavior.
  bool is_warning = false;
};

enum class Outcome : uint8_t {
  kPass,
  kFail,
  kSkip,          // the device does not support a requirement
  kRejected,      // the model rejected the scenario
  kInconclusive,  // the driver ran out of resources, which is permitted
};
constexpr auto GetEnumNames(Outcome) {
  return MakeEnumNames("pass", "fail", "skip", "rejected", "inconclusive");
}

struct Verdict {
  Outcome outcome = Outcome::kPass;
  std::string reason;  // empty for kPass and kFail; starts with "LINE: " for kRejected
  Failure failure;     // valid for kFail
  std::vector<std::string> warnings;
  uint64_t command_count = 0;  // enqueued commands
  uint64_t launch_count = 0;
  // For kInconclusive: the driver reported resource exhaustion, and `failure` describes the call.
  bool is_resource_error = false;
};

// Returns a multi-line, human-readable description of `failure`: the command, the element, the
// expected and actual values, and the rule.
std::string DescribeFailure(const Failure& failure);

}  // namespace clobber

#endif  // CLOBBER_TYPES_VERDICT_H_
