// Work-item cooperation: barriers, local memory, atomics, asynchronous copies and work-group
// functions.
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "clc/builtins.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

constexpr absl::string_view kLocalFlag = "CLK_LOCAL_MEM_FENCE";
constexpr absl::string_view kGlobalFlag = "CLK_GLOBAL_MEM_FENCE";
constexpr absl::string_view kBothFlags = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

std::string GenerateBarrierCall(KernelWriter& writer, absl::string_view flags) {
  writer.geometry.needs_local_size = true;
  const bool use_cl20_name = writer.dialect.c_version >= 200 && writer.random.DrawOneIn(3);
  return absl::Substitute("$0barrier($1);\n", use_cl20_name ? "work_group_" : "",
                          writer.random.DrawOneIn(5) ? kBothFlags : flags);
}

// In a loop, the reads of the previous iteration must complete before the writes of this one.
std::string GenerateBarrierIfInLoop(KernelWriter& writer, absl::string_view flags) {
  return writer.function_state.loop_kind == FunctionState::LoopKind::kNone
             ? ""
             : GenerateBarrierCall(writer, flags);
}

bool CanShareMemory(const KernelWriter& writer) {
  return writer.function_state.IsKernel() && writer.function_state.CanSynchronizeGroup();
}

// Returns an expression for the local index of some work-item in the work-group.
std::string GenerateNeighborIndex(KernelWriter& writer) {
  return absl::Substitute(writer.random.PickElement({"($0 + $2) % $1", "$1 - 1 - $0",
                                                     "($0 ^ $2) % $1", "$0 / ($2 + 1)", "$2 % $1"}),
                          writer.GetLocalIndex(), writer.GetGroupSize(),
                          writer.random.DrawBetween(1, 9));
}

Scalar DrawAtomicType(KernelWriter& writer) {
  const bool use_64_bits =
      writer.dialect.capabilities->HasExtension("cl_khr_int64_base_atomics"_name) &&
      writer.dialect.capabilities->HasExtension("cl_khr_int64_extended_atomics"_name) &&
      writer.random.DrawOneIn(4);
  return GetIntegerType(use_64_bits ? 8 : 4, writer.random.DrawOneIn(2));
}

// Returns a range in which the sum over all work-items cannot overflow a signed `type`.
ValueRange GetSummandRange(Scalar type) {
  return IsSignedInteger(type) ? ValueRange{-9999, 9999} : ValueRange{};
}

std::string GenerateAtomicCall(KernelWriter& writer, clc::CombineOperation operation, Scalar type,
                               absl::string_view target) {
  using enum clc::CombineOperation;
  std::string text = absl::Substitute("$0_$1(&$2", GetSize(type) == 8 ? "atom" : "atomic",
                                      GetEnumName(operation), target);
  if (operation == kCmpxchg) {
    absl::StrAppend(&text, ", ", writer.GenerateValue({type}, {0, 2}));
  }
  if (operation != kInc && operation != kDec) {
    const bool is_additive = operation == kAdd || operation == kSub;
    absl::StrAppend(
        &text, ", ",
        writer.GenerateValue({type}, is_additive ? GetSummandRange(type) : ValueRange{}));
  }
  return text + ")";
}

std::string GenerateLocalAtomic(KernelWriter& writer, clc::CombineOperation operation,
                                Scalar type) {
  const clc::Type number_type = clc::MakeNumberType(type);
  const std::string name = writer.AllocateLocalName("total");
  absl::StrAppend(&writer.prologue, "local ", GetEnumName(type), " ", name, ";\n");
  std::string text = GenerateBarrierIfInLoop(writer, kLocalFlag);
  absl::SubstituteAndAppend(&text, "if ($0 == 0) $1 = $2;\n", writer.GetLocalIndex(), name,
                            *GenerateLiteral(writer, {{type}, GetSummandRange(type)}));
  text += GenerateBarrierCall(writer, kLocalFlag);
  text += GenerateAtomicCall(writer, operation, type, name) + ";\n";
  text += GenerateBarrierCall(writer, kLocalFlag);
  return text + DeclareVariable(writer, number_type, ValueRange::GetTypeRange(type), name);
}

}  // namespace

OptionalText GenerateBarrier(KernelWriter& writer) {
  if (!writer.function_state.CanSynchronizeGroup()) return std::nullopt;
  // A barrier is only tested if a value is live across it.
  const bool needs_declaration =
      writer.function_state.IsKernel() &&
      (writer.function_state.objects.empty() || writer.random.DrawOneIn(2));
  const std::string preceding_statement =
      needs_declaration
          ? *writer.random.PickElement({DeclareNumber, GenerateSaveAndOverwrite})(writer)
          : "";
  return preceding_statement +
         GenerateBarrierCall(writer, writer.random.PickElement({kLocalFlag, kGlobalFlag}));
}

OptionalText GenerateFence(KernelWriter& writer) {
  return absl::Substitute("$0mem_fence($1);\n", writer.random.PickElement({"", "read_", "write_"}),
                          writer.random.PickElement({kLocalFlag, kGlobalFlag, kBothFlags}));
}

OptionalText GenerateExchange(KernelWriter& writer) {
  if (!CanShareMemory(writer)) return std::nullopt;
  const clc::Type type = clc::MakeNumberType(writer.DrawPreferredType());
  const ValueRange range = DrawVariableRange(writer, type);
  const bool use_global_memory = writer.geometry.dimension_count == 1 && writer.random.DrawOneIn(4);
  const absl::string_view flags = use_global_memory ? kGlobalFlag : kLocalFlag;
  const std::string array =
      use_global_memory ? absl::Substitute("($0 + (i - $1))",
                                           writer.AddPointerParameter(
                                               type, {clc::AddressSpace::kGlobal}, "out",
                                               {.scalar = type.value.scalar, .is_output = true}),
                                           writer.GetLocalIndex())
                        : CreateLocalArray(writer, type);
  std::string text = GenerateBarrierIfInLoop(writer, flags);
  absl::SubstituteAndAppend(&text, "$0[$1] = $2;\n", array, writer.GetLocalIndex(),
                            writer.GenerateValue(type.value, range));
  text += GenerateBarrierCall(writer, flags);
  return text + DeclareVariable(writer, type, range,
                                absl::Substitute("$0[$1]", array, GenerateNeighborIndex(writer)));
}

OptionalText GenerateAtomic(KernelWriter& writer) {
  if (!writer.function_state.IsKernel()) return std::nullopt;
  const Scalar type = DrawAtomicType(writer);
  const clc::Type number_type = clc::MakeNumberType(type);
  const auto operation = writer.random.DrawEnumerator<clc::CombineOperation>();
  const clc::Qualifiers global_qualifiers{clc::AddressSpace::kGlobal};
  // The returned old value and the result of an exchange depend on the execution order, unless each
  // work-item has its own target.
  if (operation >= clc::CombineOperation::kXchg || writer.random.DrawOneIn(4)) {
    const ValueRange range =
        operation == clc::CombineOperation::kCmpxchg ? ValueRange{0, 2} : GetSummandRange(type);
    const std::string target =
        writer.AddPointerParameter(number_type, global_qualifiers, "p", {type, range}) + "[i]";
    return DeclareVariable(writer, number_type, ValueRange::GetTypeRange(type),
                           GenerateAtomicCall(writer, operation, type, target));
  }
  if (CanShareMemory(writer) && writer.random.DrawOneIn(2))
    return GenerateLocalAtomic(writer, operation, type);
  const InputSpec accumulator_input{.scalar = type,
                                    .range = GetSummandRange(type),
                                    .elements_per_work_item = 0,
                                    .extra_element_count = 4};
  const std::string name =
      writer.AddPointerParameter(number_type, global_qualifiers, "total", accumulator_input);
  const std::string index = writer.random.DrawOneIn(2) ? "0" : writer.GenerateSmallInteger({0, 3});
  return GenerateAtomicCall(writer, operation, type, absl::Substitute("$0[$1]", name, index)) +
         ";\n";
}

OptionalText GenerateAsyncCopy(KernelWriter& writer) {
  if (!CanShareMemory(writer) || writer.geometry.dimension_count > 1) return std::nullopt;
  const clc::Type type = clc::MakeNumberType(writer.DrawPreferredType());
  const std::string local_array = CreateLocalArray(writer, type);
  const bool is_global_to_local = writer.random.DrawOneIn(2);
  const int stride = writer.random.PickElement({1, 1, 2, 3});
  const InputSpec input{.scalar = type.value.scalar,
                        .is_output = !is_global_to_local,
                        .elements_per_work_item = stride};
  const std::string global_address =
      absl::Substitute("$0 + (i - $1) * $2",
                       writer.AddParameter(absl::StrCat("global ", clc::FormatType(type), "*"),
                                           is_global_to_local ? "in" : "out", input),
                       writer.GetLocalIndex(), stride);
  std::string text = GenerateBarrierIfInLoop(writer, kBothFlags);
  if (!is_global_to_local) {
    absl::SubstituteAndAppend(&text, "$0[$1] = $2;\n", local_array, writer.GetLocalIndex(),
                              writer.GenerateValue(type.value));
    text += GenerateBarrierCall(writer, kLocalFlag);
  } else if (writer.random.DrawOneIn(4)) {
    absl::SubstituteAndAppend(&text, "prefetch($0, $1);\n", global_address, writer.GetGroupSize());
  }
  absl::SubstituteAndAppend(&text,
                            stride > 1 || writer.random.DrawOneIn(4)
                                ? "event_t $0 = async_work_group_strided_copy($1, $2, $3, $4, 0);\n"
                                : "event_t $0 = async_work_group_copy($1, $2, $3, 0);\n",
                            "e" + local_array, is_global_to_local ? local_array : global_address,
                            is_global_to_local ? global_address : local_array,
                            writer.GetGroupSize(), stride);
  absl::StrAppend(&text, "wait_group_events(1, &e", local_array, ");\n");
  if (!is_global_to_local) return text;
  return text +
         DeclareVariable(writer, type, {},
                         absl::Substitute("$0[$1]", local_array, GenerateNeighborIndex(writer)));
}

OptionalText GenerateCollective(KernelWriter& writer) {
  using enum clc::CollectiveOperation;
  if (!writer.function_state.CanSynchronizeGroup() ||
      !writer.dialect.HasFeature(Limit::kWorkGroupFunctions))
    return std::nullopt;
  writer.geometry.needs_local_size = true;
  const auto collective = writer.random.DrawEnumerator<clc::CollectiveOperation>();
  const std::string name = absl::StrCat("work_group_", GetEnumName(collective));
  if (collective < kBroadcast) {
    const std::string predicate_call =
        absl::Substitute("$0($1) != 0", name, writer.GenerateCondition());
    return DeclareVariable(writer, clc::MakeNumberType(Scalar::kInt), {0, 1}, predicate_call);
  }
  Scalar type =
      collective == kBroadcast ? writer.DrawPreferredScalar() : writer.DrawPreferredInteger();
  if (GetSize(type) < 4) type = GetIntegerType(4, IsSignedInteger(type));
  std::string call;
  if (collective == kBroadcast) {
    call = absl::StrCat(name, "(", writer.GenerateValue({type}));
    for (int axis = 0; axis < writer.geometry.dimension_count; ++axis) {
      absl::SubstituteAndAppend(&call, ", $0 % get_local_size($1)", writer.random.DrawBelow(70),
                                axis);
    }
  } else {
    const absl::string_view operation = writer.random.PickElement({"add", "min", "max"});
    call = absl::StrCat(
        name, "_", operation, "(",
        writer.GenerateValue({type}, operation == "add" ? GetSummandRange(type) : ValueRange{}));
  }
  return DeclareVariable(writer, clc::MakeNumberType(type), ValueRange::GetTypeRange(type),
                         call + ")");
}

}  // namespace clobber::kernels
