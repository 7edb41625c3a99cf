#include "driver/run/driver_backend.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/format.h"
#include "base/overloaded.h"

namespace clobber::calls {
namespace {

// The initial value of errcode_ret. No OpenCL call returns it.
constexpr cl_int kUnsetErrorCode = 12345;

uintptr_t GetAddress(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace

void* DriverBackend::PrepareHostMemory(const HostMemory& memory) {
  const auto fill_block = [&memory](absl::Span<uint8_t> block) {
    memory.data->FillBytes(block);
    return block.data();
  };
  void* uncached_block = nullptr;
  void*& cached_block = iteration_ && memory.usage != HostMemory::Usage::kTransient
                            ? repeated_blocks_[{statement_index_, memory.size}]
                            : uncached_block;
  switch (memory.usage) {
    case HostMemory::Usage::kTransient:
      return fill_block(frame_.transient_memory =
                            memory_.call_arena.AllocateBytes(memory.size, memory.is_misaligned));
    case HostMemory::Usage::kSource:
      if (!cached_block)
        cached_block =
            fill_block(memory_.script_arena.AllocateBytes(memory.size, memory.is_misaligned));
      return cached_block;
    case HostMemory::Usage::kBackingStore: {
      void*& storage = frame_.call->result->host_pointer;
      if (posix_memalign(&storage, kHostAlignment, memory.size) != 0) throw std::bad_alloc();
      return fill_block({static_cast<uint8_t*>(storage), memory.size});
    }
    case HostMemory::Usage::kReadTarget:
      if (cached_block) return cached_block;
      break;
  }
  const absl::Span<uint8_t> block =
      memory_.script_arena.AllocateBytes(memory.size + 2 * kGuardBytes, memory.is_misaligned);
  std::memset(block.data(), kHostPoison, block.size());
  frame_.is_read = !frame_.call->expected_error;
  if (frame_.is_read) results_.read_results.push_back({statement_index_, block});
  return cached_block = &block[kGuardBytes];
}

uintptr_t DriverBackend::MarshalOperand(const Operand& operand) {
  const auto copy_to_scratch = [this]<class T>(const T& value) {
    return GetAddress(new (AllocateScratch<T>()) T(value));
  };
  const auto marshal_output = [this](OutputParameter parameter) {
    if (parameter == OutputParameter::kEvent)
      return GetAddress(static_cast<void*>(&frame_.call->event->handle));
    if (parameter == OutputParameter::kRowPitch) return GetAddress(&frame_.call->result->row_pitch);
    if (parameter == OutputParameter::kSlicePitch)
      return GetAddress(&frame_.call->result->slice_pitch);
    frame_.error_code = kUnsetErrorCode;
    frame_.has_error_code = true;
    return GetAddress(&frame_.error_code);
  };
  const auto marshal_handles = [this](const HandleArray& list) {
    auto* array = AllocateScratch<uintptr_t>(list.objects.size());
    absl::c_transform(list.objects, array,
                      [](const Object* object) { return object ? GetAddress(object->handle) : 0; });
    return GetAddress(array);
  };
  const auto marshal_properties = [this](const PropertyArray& list) {
    auto* array = AllocateScratch<cl_ulong>(list.entries.size() + 1);
    *absl::c_transform(list.entries, array, [](ApiConstant entry) { return entry.value; }) = 0;
    return GetAddress(array);
  };
  return std::visit(
      Overloaded{[](uint64_t number) -> uintptr_t { return number; },
                 [](std::nullptr_t) -> uintptr_t { return 0; },
                 [](const ApiConstant& constant) -> uintptr_t { return constant.value; },
                 [](const BitfieldOperand& flags) -> uintptr_t { return flags.value; },
                 [](const char* text) { return GetAddress(text); },
                 [](const Object* object) { return GetAddress(object->handle); },
                 [](HandleAddress handle_address) {
                   return GetAddress(static_cast<const void*>(&handle_address.object->handle));
                 },
                 [](CallbackKind callback_kind) {
                   return GetAddress(CallbackRegistry::GetCallbackFunction(callback_kind));
                 },
                 [](const MemoryOffset& memory_offset) -> uintptr_t {
                   const Object& object = *memory_offset.object;
                   return GetAddress(object.kind == ObjectKind::kSvm ? object.handle
                                                                     : object.host_pointer) +
                          memory_offset.offset;
                 },
                 [&](BlockingFlag blocking_flag) -> uintptr_t {
                   return frame_.is_blocking = blocking_flag.value;
                 },
                 [&](const SizeArray& sizes) {
                   return copy_to_scratch(
                       std::array<size_t, 3>{sizes.values[0], sizes.values[1], sizes.values[2]});
                 },
                 [&](const BufferRegion& region) {
                   return copy_to_scratch(cl_buffer_region{region.origin, region.size});
                 },
                 [&](const FormatOperand& format) {
                   return copy_to_scratch(cl_image_format{GetApiValue(format.value.order),
                                                          GetApiValue(format.value.type)});
                 },
                 [&](const ImageDescriptor& descriptor) {
                   cl_image_desc image_descriptor = MakeImageDescriptor(*descriptor.image);
                   if (descriptor.buffer)
                     image_descriptor.buffer = static_cast<cl_mem>(descriptor.buffer->handle);
                   return copy_to_scratch(image_descriptor);
                 },
                 [&](const HostMemory& memory) { return GetAddress(PrepareHostMemory(memory)); },
                 [&](const CallbackData& callback_data) {
                   frame_.callback_object = callback_data.object;
                   return GetAddress(frame_.callback_record =
                                         &callbacks_.CreateRecord(callback_data, statement_index_));
                 },
                 marshal_output, marshal_handles, marshal_properties},
      operand);
}

uintptr_t DriverBackend::InvokeFunction(const ApiFunction& function, const uintptr_t* arguments) {
  monitor_.RecordCallStart(statement_index_, function.name);
  if (!is_secondary_thread_) return function.invoke_function(arguments);
  monitor_.RecordCallEntry(function);
  const uintptr_t result = function.invoke_function(arguments);
  monitor_.RecordCallExit(function);
  return result;
}

bool DriverBackend::IssueCall(const ApiCall& call) {
  const ApiFunction& function = call.function;
  frame_ = {&call};
  memory_.call_arena.ResetAllocations();
  uintptr_t arguments[kMaxOperands];
  absl::c_transform(call.operands, arguments,
                    [this](const Operand& operand) { return MarshalOperand(operand); });
  const uintptr_t result = InvokeFunction(function, arguments);
  absl::c_fill(frame_.transient_memory, kOverwriteByte);
  if (frame_.is_blocking && frame_.is_read) {
    // Snapshot the block, so that data written after a blocking read returns counts as missing.
    absl::Span<const uint8_t>& read_bytes = results_.read_results.back().bytes;
    const absl::Span<uint8_t> snapshot = memory_.script_arena.AllocateBytes(read_bytes.size());
    absl::c_copy(read_bytes, snapshot.begin());
    read_bytes = snapshot;
  }

  const bool is_pointer_result = function.return_kind == ApiFunction::ReturnKind::kPointer;
  if (is_pointer_result) call.result->handle = CastWord<void*>(result);
  const cl_int status = is_pointer_result ? frame_.error_code : static_cast<cl_int>(result);
  const bool is_result_null = is_pointer_result && result == 0;
  if (status != CL_SUCCESS || is_result_null || call.expected_error ||
      (call.event && !call.event->handle)) {
    CheckErrorResult(call, status, is_result_null);
    if (is_result_null) std::free(call.result->host_pointer);
    return false;
  }
  if (frame_.callback_record)
    callbacks_.MarkCallbackRegistered(*frame_.callback_record, *frame_.callback_object);
  results_.command_count += function.is_enqueue;
  results_.launch_count += function.is_launch;
  in_flight_count_ += function.is_enqueue;
  results_.max_in_flight_count = std::max(results_.max_in_flight_count, in_flight_count_);
  if (function.is_wait || frame_.is_blocking) in_flight_count_ = last_checkpoint_count_ = 0;
  if (iteration_ && call.event &&
      in_flight_count_ >= last_checkpoint_count_ + QueueProgressMonitor::kEventInterval) {
    monitor_.GetQueueProgressMonitor().AddEvent(static_cast<cl_event>(call.event->handle));
    last_checkpoint_count_ = in_flight_count_;
  }
  return true;
}

void DriverBackend::CheckErrorResult(const ApiCall& call, cl_int status, bool is_result_null) {
  const std::string function_name(call.function.name);
  const auto make_invalid_result_failure = [&](const char* description, std::string rule) {
    return Failure{.kind = FailureKind::kWrongStatus,
                   .symptom = absl::StrCat(function_name, " ", description),
                   .rule = std::move(rule),
                   .category = SymptomCategory::kInvalidCallResult,
                   .api_function = Name(function_name)};
  };
  if (status == kUnsetErrorCode) {
    return ReportFailure(make_invalid_result_failure(
        "does not set errcode_ret",
        "A call reports its error code, or CL_SUCCESS, in errcode_ret. [Error Codes]"));
  }
  if (call.expected_error && absl::c_linear_search(call.expected_error->error_codes, status)) {
    if (!call.result || is_result_null) return;
    return ReportFailure(
        make_invalid_result_failure("fails, but does not return NULL", call.expected_error->rule));
  }
  // Without errcode_ret, a NULL result may mean any error, including resource exhaustion.
  const bool is_error_unknown = is_result_null && !frame_.has_error_code;
  // [Mapping Buffer Objects], [Shared Virtual Memory]
  const bool is_map_failure_permitted =
      (status == CL_MAP_FAILURE || (is_error_unknown && call.function.is_enqueue)) && call.result &&
      !(call.result->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR));
  Verdict verdict = MakeErrorVerdict(function_name, status);
  if (is_map_failure_permitted || (is_result_null && call.result->kind == ObjectKind::kSvm)) {
    verdict = {.outcome = Outcome::kInconclusive,
               .reason = std::format("{} failed to allocate or map memory", function_name),
               .is_resource_error = true};
  } else if (call.expected_error) {
    const auto append_status_name = [](std::string* text, cl_int error) {
      *text += GetStatusName(error);
    };
    verdict.failure.detail = absl::StrCat(
        "expected ", absl::StrJoin(call.expected_error->error_codes, " or ", append_status_name),
        ", got ", GetStatusName(status));
    verdict.failure.rule = call.expected_error->rule;
  } else if (status == CL_SUCCESS) {
    verdict.failure = make_invalid_result_failure(
        is_result_null ? "returns NULL" : "gives no event", verdict.failure.rule);
    if (is_error_unknown) verdict = MakeResourceErrorVerdict(std::move(verdict));
  }
  monitor_.StopExecution(statement_index_, std::move(verdict));
}

void DriverBackend::ReportFailure(FailureKind kind, std::string symptom, std::string detail,
                                  std::string rule) {
  ReportFailure({.kind = kind,
                 .symptom = std::move(symptom),
                 .detail = std::move(detail),
                 .rule = std::move(rule)});
}

void DriverBackend::ReportFailure(Failure failure) {
  monitor_.StopExecution(statement_index_,
                         {.outcome = Outcome::kFail, .failure = std::move(failure)});
}

bool DriverBackend::BuildProgram(Object& program) {
  const auto report_call = [this](const char* call_name) {
    monitor_.RecordCallStart(statement_index_, call_name);
  };
  // Threads and repeats are meant to stress the compiler too, so they bypass the program cache.
  if (is_secondary_thread_) monitor_.RecordCallEntry(CL_FUNCTION(clBuildProgram));
  ValueOrVerdict<UniqueHandle<cl_program>> build_result =
      is_secondary_thread_ || iteration_
          ? context_.BuildProgram(*program.program, report_call)
          : context_.GetOrBuildProgram(*program.program, report_call);
  if (is_secondary_thread_) monitor_.RecordCallExit(CL_FUNCTION(clBuildProgram));
  if (Verdict* verdict = std::get_if<Verdict>(&build_result)) {
    monitor_.StopExecution(statement_index_, std::move(*verdict));
    return false;
  }
  program.handle = std::get<UniqueHandle<cl_program>>(build_result).release();
  return true;
}

void DriverBackend::AssignHandle(Object& object, const Operand& value) {
  object.handle = CastWord<void*>(MarshalOperand(value));
}

void DriverBackend::ReadMapping(const Object& mapping) {
  if (iteration_ > 0) return;
  monitor_.RecordCallStart(statement_index_, "a read of mapped memory");
  const StridedRegion box = GetMappingBox(mapping);
  const absl::Span<uint8_t> snapshot = memory_.script_arena.AllocateBytes(mapping.size);
  for (uint64_t row_index = 0; row_index < box.GetRowCount(); ++row_index) {
    std::memcpy(&snapshot[row_index * box.extent[0]],
                static_cast<uint8_t*>(mapping.handle) + box.GetRowOffset(row_index), box.extent[0]);
  }
  results_.read_results.push_back({statement_index_, snapshot});
}

void DriverBackend::WriteMapping(const Object& mapping, const Data& data, uint64_t size) {
  monitor_.RecordCallStart(statement_index_, "a write to mapped memory");
  const StridedRegion box = GetMappingBox(mapping);
  const absl::Span<uint8_t> bytes = memory_.call_arena.AllocateBytes(size);
  data.FillBytes(bytes);
  for (uint64_t written_size = 0; written_size < size; written_size += box.extent[0]) {
    std::memcpy(static_cast<uint8_t*>(mapping.handle) + box.GetByteOffset(written_size),
                &bytes[written_size], std::min(box.extent[0], size - written_size));
  }
}

}  // namespace clobber::calls
