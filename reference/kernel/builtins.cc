// Calls to built-in functions that depend on more than the values of their arguments.
#include "clc/constants.h"
#include "reference/image/access.h"
#include "reference/kernel/async_copies.h"
#include "reference/kernel/atomics.h"
#include "reference/kernel/simt_interpreter.h"
#include "reference/kernel/work_items.h"
#include "reference/values/evaluate.h"
#include "reference/values/paired_functions.h"

namespace clobber::interpreter {
namespace {

using clc::BuiltinFamily;

// [Built-in Image Query Functions]
void QueryImage(const ImageView& image, clc::ImageQuery query, const Value& output) {
  using enum clc::ImageQuery;
  if (query == kOrder) return FillInteger(output, GetApiValue(image.format.order));
  if (query == kDataType) return FillInteger(output, GetApiValue(image.format.type));
  if (query == kArraySize) return FillInteger(output, image.size[GetAxisCount(image.type) - 1]);
  if (query != kDim) return FillInteger(output, image.size[static_cast<size_t>(query)]);
  for (int axis = 0; axis < output.type.width; ++axis) {
    FillInteger(SliceLanes(output, axis), axis < 3 ? image.size[axis] : 0);
  }
}

}  // namespace

void Interpreter::CallBuiltin(const clc::Expr& expr, ValueRole role, Value& output) {
  const auto& call = expr.GetDetail<clc::BuiltinCall>();
  const OperandValues arguments = EvaluateOperands(expr);
  if (!batch_.HasRunnableItem()) return;
  switch (call.family) {
    case BuiltinFamily::kWorkItem:
      return QueryWorkItems(batch_, call.work_item_query,
                            arguments.empty() ? nullptr : arguments.data(), output);
    case BuiltinFamily::kBarrier:
      return ExecuteBarrier(batch_, arguments[0].bits[0]);
    case BuiltinFamily::kVectorLoad:
    case BuiltinFamily::kVectorStore:
      return AccessVectorData(call, arguments, output);
    case BuiltinFamily::kReadImage:
    case BuiltinFamily::kWriteImage:
    case BuiltinFamily::kImageQuery:
      return AccessImage(call, arguments, output);
    case BuiltinFamily::kAtomic:
      needs_retry_ |= ExecuteAtomic(batch_, memory_, call.combine_operation, arguments, output);
      return;
    case BuiltinFamily::kAsyncCopy:
      return StartAsyncCopy(batch_, memory_, expr.operands[0].type.inner_type->value, arguments,
                            output);
    case BuiltinFamily::kWait:
      return WaitForCopies(batch_, memory_, arguments[0], arguments[1]);
    case BuiltinFamily::kCollective:
      return ExecuteWorkGroupFunction(batch_, call, arguments, role == ValueRole::kCondition,
                                      output);
    case BuiltinFamily::kDualResult: {
      Value memory_value = batch_.AllocateValue(expr.operands.back().type.inner_type->value);
      ApplyOperation(output, [&](EvaluationContext& evaluation) {
        EvaluatePairedFunction(call.dual_result_function, {arguments.data(), arguments.size() - 1},
                               output, memory_value, evaluation);
      });
      return memory_.StoreValue(arguments.back(), {memory_value.type, GetSize(memory_value.type)},
                                memory_value);
    }
    case BuiltinFamily::kPrefetch:
      return memory_.objects.AdvancePointer(arguments[0], arguments[1],
                                            clc::GetSize(*expr.operands[0].type.inner_type),
                                            batch_.AllocateValue(kPointerValueType));
    case BuiltinFamily::kFence:
      return;  // a fence has no effect on a race-free program
  }
}

// [Vector Data Load and Store Functions]
void Interpreter::AccessVectorData(const clc::BuiltinCall& call, absl::Span<const Value> arguments,
                                   Value& output) {
  const bool is_load = call.family == BuiltinFamily::kVectorLoad;
  Value data = is_load ? output : arguments[0];
  Value memory_value = call.is_half ? batch_.AllocateValue({Scalar::kHalf, call.width}) : data;
  // An aligned half3 has the size of a half4, and the specification does not guarantee that a store
  // preserves the fourth element.
  const size_t byte_stride =
      call.is_aligned ? GetSize(memory_value.type) : GetSize(memory_value.type.scalar) * call.width;
  const AccessDescriptor access{memory_value.type, byte_stride};
  const Value pointer = batch_.AllocateValue(kPointerValueType);
  memory_.objects.AdvancePointer(arguments.back(), arguments[arguments.size() - 2], byte_stride,
                                 pointer);
  if (call.is_aligned)
    memory_.objects.RequireSpaceAndAlignment(pointer, clc::AddressSpace::kUnnamed, byte_stride);
  if (is_load) memory_.LoadValue(pointer, access, memory_value);
  if (call.is_half) {
    Value& destination = is_load ? data : memory_value;
    ApplyOperation(destination, [&](EvaluationContext& evaluation) {
      EvaluateCast(is_load ? memory_value : data, call.rounding, destination, evaluation);
    });
  }
  if (!is_load) memory_.StoreValue(pointer, access, memory_value);
}

// The value of an image is its argument index. All work-items use the same image and sampler.
void Interpreter::AccessImage(const clc::BuiltinCall& call, absl::Span<const Value> arguments,
                              Value& output) {
  const size_t first_active_index = batch_.FindFirstActiveItem();
  const size_t argument_index = arguments[0].bits[first_active_index];
  const auto& image = std::get<ImageView>(batch_.launch->arguments[argument_index]);
  if (call.family == BuiltinFamily::kImageQuery) return QueryImage(image, call.image_query, output);
  Storage& storage = bindings_.GetArgumentStorage(argument_index);
  const bool is_write = call.family == BuiltinFamily::kWriteImage;
  const bool has_sampler = !is_write && arguments.size() == 3;
  const Value& coordinates = arguments[has_sampler ? 2 : 1];
  uint64_t* const offsets = batch_.arena.AllocateArray<uint64_t>(batch_.item_count);
  if (storage.is_shared) {
    if (const auto invalid_item = LocateTexels(image, coordinates, batch_.active_mask, offsets)) {
      return batch_.ReportFormattedFailure(
          invalid_item->work_item_index, "Built-in Image Read and Write Functions",
          "image argument {}: coordinates are unspecified or outside the image of size {}x{}x{}",
          argument_index, image.size[0], image.size[1], image.size[2]);
    }
    memory_.RecordAccess(storage, nullptr, offsets, image.strides[0],
                         is_write ? AccessKind::kWrite : AccessKind::kRead);
  }
  if (is_write) {
    FillInteger(output, 0);
    return ApplyOperation(output, [&](EvaluationContext& evaluation) {
      WriteImageValues(image, offsets, arguments[2], evaluation);
    });
  }
  const auto sampling =
      has_sampler ? clc::DecodeSampling(arguments[1].bits[first_active_index]) : std::nullopt;
  const bool is_normalized = sampling && sampling->is_normalized;
  if (storage.uses_normalized_coordinates.value_or(is_normalized) != is_normalized) {
    batch_.ReportFormattedFailure(
        first_active_index, "Samplers",
        "image argument {} is read with normalized_coords={}; expected {}, as in its earlier reads",
        argument_index, is_normalized, !is_normalized);
  }
  storage.uses_normalized_coordinates = is_normalized;
  ApplyOperation(output, [&](EvaluationContext& evaluation) {
    ReadImageValues(image, sampling, coordinates, output, evaluation);
  });
}

}  // namespace clobber::interpreter
