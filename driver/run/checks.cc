// The checks that a DriverBackend performs in addition to status checks.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/format.h"
#include "driver/run/driver_backend.h"

namespace clobber::calls {
namespace {

// Long enough for an idle driver thread to wake and start a small command.
constexpr std::chrono::microseconds kCommandStartDelay(100);

std::string FormatQueryResult(absl::string_view bytes, bool is_text) {
  if (is_text) return absl::StrCat("\"", absl::CHexEscape(bytes.substr(0, bytes.find('\0'))), "\"");
  std::vector<uint64_t> words((bytes.size() + 7) / 8);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return absl::StrJoin(words, ", ", [](std::string* text, uint64_t word) {
    absl::StrAppend(text, "0x", absl::Hex(word));
  });
}

bool HasValidPitches(const Object& mapping) {
  const MinimumPitches minimum_pitches = GetMinimumPitches(mapping);
  return mapping.row_pitch >= minimum_pitches.row_pitch &&
         (HasSlices(mapping.image->type) ? mapping.slice_pitch >= minimum_pitches.slice_pitch
                                         : mapping.slice_pitch == 0);
}

}  // namespace

bool DriverBackend::QueryObjectInfo(const ApiFunction& function, const Object& object,
                                    const std::optional<Operand>& extra_operand,
                                    ApiConstant parameter, size_t size, void* result,
                                    size_t* result_size) {
  absl::InlinedVector<uintptr_t, 6> arguments = {MarshalOperand(&object)};
  if (extra_operand) arguments.push_back(MarshalOperand(*extra_operand));
  arguments.insert(arguments.end(), {parameter.value, size, reinterpret_cast<uintptr_t>(result),
                                     reinterpret_cast<uintptr_t>(result_size)});
  const auto status = static_cast<cl_int>(InvokeFunction(function, arguments.data()));
  if (status == CL_SUCCESS) return true;
  monitor_.StopExecution(statement_index_, MakeErrorVerdict(function.name, status, parameter.name));
  return false;
}

bool DriverBackend::CheckWorkGroupSize(const Object& kernel, const Object& device,
                                       uint64_t work_item_count) {
  size_t max_work_group_size = 0;
  if (!QueryObjectInfo(CL_FUNCTION(clGetKernelWorkGroupInfo), kernel, &device,
                       CL_CONSTANT(CL_KERNEL_WORK_GROUP_SIZE), sizeof max_work_group_size,
                       &max_work_group_size)) {
    return false;
  }
  if (work_item_count <= max_work_group_size) return true;
  monitor_.StopExecution(
      statement_index_,
      {Outcome::kSkip,
       std::format("requires CL_KERNEL_WORK_GROUP_SIZE >= {}; the driver reports {}",
                   work_item_count, max_work_group_size)});
  return false;
}

void DriverBackend::CheckQuery(const InfoQuery& query) {
  constexpr size_t kExtraCapacity = 256;  // lets the failure report show an oversized result
  memory_.call_arena.ResetAllocations();
  const Operand& expected = query.expected;
  const bool is_text = std::holds_alternative<const char*>(expected);
  const uintptr_t expected_word = MarshalOperand(expected);
  const bool is_array = query.IsArray();
  const absl::string_view expected_bytes(is_array ? CastWord<const char*>(expected_word)
                                                  : reinterpret_cast<const char*>(&expected_word),
                                         query.size);

  const size_t capacity = query.size + (is_text ? kExtraCapacity : 0);
  char* result = AllocateScratch<char>(capacity);
  std::memset(result, kHostPoison, capacity);
  size_t result_size = 0;
  if (!QueryObjectInfo(query.function, *query.object, query.extra_operand, query.parameter,
                       capacity, result, &result_size))
    return;
  for (size_t i = 0; !is_array && i < query.size; ++i) result[i] &= query.mask >> 8 * i;
  const absl::string_view actual_bytes(result, std::min(result_size, capacity));
  if (actual_bytes == expected_bytes && result_size == query.size) {
    // Also check the size-only form of the query.
    result_size = 0;
    const bool has_size = QueryObjectInfo(query.function, *query.object, query.extra_operand,
                                          query.parameter, 0, nullptr, &result_size);
    if (!has_size || result_size == query.size) return;
  }
  ReportFailure({.kind = FailureKind::kWrongResult,
                 .symptom = absl::StrCat(query.parameter.name, " is wrong"),
                 .detail = std::format(
                     "{} returned {} in {} bytes; expected {} in {} bytes", query.parameter.name,
                     FormatQueryResult(actual_bytes, is_text), result_size,
                     FormatQueryResult(expected_bytes, is_text), expected_bytes.size()),
                 .rule = std::format("{} returns {} as specified in its table of queries. [{}]",
                                     query.function.name, query.parameter.name, query.spec_section),
                 .category = SymptomCategory::kWrongQueryResult,
                 .query_parameter = Name(query.parameter.name)});
}

void DriverBackend::CheckProfilingTimes(const Object& event) {
  constexpr ApiConstant kProfilingParameters[] = {
      CL_CONSTANT(CL_PROFILING_COMMAND_QUEUED), CL_CONSTANT(CL_PROFILING_COMMAND_SUBMIT),
      CL_CONSTANT(CL_PROFILING_COMMAND_START), CL_CONSTANT(CL_PROFILING_COMMAND_END)};
  cl_ulong timestamps[std::size(kProfilingParameters)] = {};
  for (size_t i = 0; i < std::size(kProfilingParameters); ++i) {
    if (!QueryObjectInfo(CL_FUNCTION(clGetEventProfilingInfo), event, {}, kProfilingParameters[i],
                         sizeof(cl_ulong), &timestamps[i]))
      return;
  }
  if (std::ranges::is_sorted(timestamps)) return;
  ReportFailure(
      FailureKind::kWrongOrder, "profiling times are out of order",
      std::format(
          "the queued, submit, start and end timestamps are {}; expected a non-decreasing sequence",
          absl::StrJoin(timestamps, ", ")),
      "A command is queued, submitted, started and ended in that order. [Profiling Operations on "
      "Memory Objects and Kernels]");
}

void DriverBackend::CheckEventsBlocked(absl::Span<const Object* const> events) {
  std::this_thread::sleep_for(kCommandStartDelay);
  for (const Object* event : events) {
    cl_int status = CL_QUEUED;
    QueryObjectInfo(CL_FUNCTION(clGetEventInfo), *event, {},
                    CL_CONSTANT(CL_EVENT_COMMAND_EXECUTION_STATUS), sizeof status, &status);
    if (status > CL_RUNNING) continue;
    ReportFailure(
        FailureKind::kWrongOrder, "a command starts before a user event that it awaits",
        std::format("event `{}` has execution status {}; expected CL_QUEUED or CL_SUBMITTED",
                    event->name.GetText(), status),
        "A command does not start until every event that it depends on is complete. [Event "
        "Objects]");
  }
}

void DriverBackend::CheckNotDestroyed(const Object& memory) {
  if (!callbacks_.HasBeenCalled(memory.last_destructor_index)) return;
  ReportFailure(FailureKind::kWrongOrder, "a destructor callback is called before the release", "",
                kDestructorRule);
}

void DriverBackend::CheckMapping(const Object& mapping, std::optional<MemoryOffset> address) {
  if (address && MarshalOperand(*address) != MarshalOperand(&mapping)) {
    ReportFailure(
        FailureKind::kWrongResult, "a mapping is not in the buffer's host memory", "",
        "With CL_MEM_USE_HOST_PTR, the mapped pointer is derived from host_ptr. [Mapping Buffer "
        "Objects]");
  }
  if (!mapping.image || HasValidPitches(mapping)) return;
  const MinimumPitches minimum_pitches = GetMinimumPitches(mapping);
  ReportFailure(
      FailureKind::kWrongResult, "a mapping's pitches are wrong",
      std::format("row_pitch={} and slice_pitch={}; expected row_pitch >= {} and slice_pitch {} {}",
                  mapping.row_pitch, mapping.slice_pitch, minimum_pitches.row_pitch,
                  HasSlices(mapping.image->type) ? ">=" : "==", minimum_pitches.slice_pitch),
      "The pitches are at least the size of a mapped row and slice, and an image without slices "
      "has a slice pitch of zero. [Mapping Image Objects]");
}

}  // namespace clobber::calls
