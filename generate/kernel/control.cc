// Branches, loops and jumps. Those with uniform conditions may contain barriers.
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"

namespace clobber::kernels {
namespace {

constexpr int kMaxBlockDepth = 2;

bool CanNestBlock(const KernelWriter& writer) {
  return writer.function_state.block_depth < kMaxBlockDepth;
}

bool DrawConvergenceFlag(KernelWriter& writer) {
  return writer.function_state.CanSynchronizeGroup() &&
         writer.random.DrawWithPercent(writer.weights[TuningParameter::kUniformPercent]);
}

std::string GenerateBranchCondition(KernelWriter& writer, bool is_convergent) {
  const ScopedOverride scoped_uniform(writer.function_state.needs_uniform_values, is_convergent);
  return writer.GenerateCondition();
}

std::string GenerateControlInteger(KernelWriter& writer, bool is_convergent, ValueRange range) {
  const ScopedOverride scoped_uniform(writer.function_state.needs_uniform_values, is_convergent);
  return absl::StrCat("(int)", writer.GenerateSmallInteger(range, 2));
}

// $0 is the counter's type, $1 its name, $2 the bound, $3 the body and $4 the start.
constexpr absl::string_view kLoopFormats[] = {
    "for ($0 $1 = 0; $1 < $2; ++$1) $3",      "for ($0 $1 = 0; $1 < $2; $1++) $3",
    "for ($0 $1 = $4; $1 < $2; $1 += 3) $3",  "for ($0 $1 = $4; $1 <= $2; ++$1) $3",
    "for ($0 $1 = $2; $1 > 0; --$1) $3",      "for ($0 $1 = $2; $1 != 0; $1 >>= 1) $3",
    "{\n$0 $1 = 0;\nwhile ($1++ < $2) $3}\n", "{\n$0 $1 = 0;\ndo $3 while (++$1 < $2);\n}\n",
};

std::string GenerateBoundedLoop(KernelWriter& writer, ValueRange bound_range, bool is_convergent,
                                absl::FunctionRef<std::string()> generate_body_start) {
  const absl::string_view loop_format = writer.random.PickElement(kLoopFormats);
  Scalar type = writer.random.DrawOneIn(4)
                    ? writer.DrawPreferredInteger()
                    : writer.random.PickElement({Scalar::kInt, Scalar::kUint});
  const ValueRange counter_range{0, bound_range.high + 3};
  if (!ValueRange::GetTypeRange(type).ContainsRange(counter_range)) type = Scalar::kInt;
  const std::string counter = writer.AllocateLocalName("j");
  const std::string start = loop_format.find("$4") == loop_format.npos
                                ? ""
                                : GenerateControlInteger(writer, is_convergent, {0, 3});
  const std::string bound = GenerateControlInteger(writer, is_convergent, bound_range);
  const ScopedOverride scoped_convergence(writer.function_state.is_convergent, is_convergent);
  const ScopedOverride scoped_loop_kind(
      writer.function_state.loop_kind,
      is_convergent ? FunctionState::LoopKind::kConvergent : FunctionState::LoopKind::kDivergent);
  const ScopedOverride scoped_convergent_loop(
      writer.function_state.is_in_convergent_loop,
      writer.function_state.is_in_convergent_loop || is_convergent);
  const std::string body = writer.GenerateBlock([&] {
    writer.DeclareObject({counter, clc::MakeNumberType(type), clc::AddressSpace::kUnnamed,
                          counter_range, false, is_convergent});
    return generate_body_start();
  });
  return absl::Substitute(loop_format, GetEnumName(type), counter, bound, body, start);
}

// Returns a statement that carries a value from one iteration to the next, if possible.
std::string GenerateAccumulation(KernelWriter& writer) {
  OptionalText text = GenerateCompoundAssignment(writer);
  return text ? *std::move(text) : writer.GenerateStatement();
}

}  // namespace

OptionalText GenerateBranch(KernelWriter& writer) {
  if (!CanNestBlock(writer)) return std::nullopt;
  const bool is_convergent = DrawConvergenceFlag(writer);
  std::string text = absl::StrCat("if (", GenerateBranchCondition(writer, is_convergent), ") ");
  const ScopedOverride scoped_convergence(writer.function_state.is_convergent, is_convergent);
  text += writer.GenerateBlock();
  if (writer.random.DrawOneIn(3)) text += "else " + writer.GenerateBlock();
  return text;
}

OptionalText GenerateSwitch(KernelWriter& writer) {
  if (!CanNestBlock(writer)) return std::nullopt;
  const bool is_convergent = DrawConvergenceFlag(writer);
  std::vector<int> labels(6);
  std::iota(labels.begin(), labels.end(), 0);
  writer.random.ShuffleElements(labels);
  labels.resize(writer.random.DrawBetween(2, 4));
  std::string text =
      absl::StrCat("switch (", GenerateControlInteger(writer, is_convergent, {0, 5}), ") {\n");
  const ScopedOverride scoped_convergence(writer.function_state.is_convergent, is_convergent);
  for (const int label : labels) {
    text += label == 0 ? "default: " : absl::StrCat("case ", label, ": ");
    text += writer.GenerateBlock([&] {
      return writer.random.DrawOneIn(2) ? GenerateAccumulation(writer) : writer.GenerateStatement();
    });
    if (!writer.random.DrawOneIn(4)) text += "break;\n";
  }
  return text + "}\n";
}

OptionalText GenerateLoop(KernelWriter& writer) {
  if (!CanNestBlock(writer)) return std::nullopt;
  const bool is_long_loop = writer.function_state.loop_kind == FunctionState::LoopKind::kNone &&
                            writer.function_state.IsKernel() && writer.random.DrawOneIn(6);
  return GenerateBoundedLoop(writer, {0, is_long_loop ? kMaxWorkGroupSize : 6},
                             DrawConvergenceFlag(writer), [&] {
                               return writer.random.DrawOneIn(2) ? GenerateAccumulation(writer)
                                                                 : writer.GenerateStatement();
                             });
}

// Generates a loop whose iteration count is near or above 2^16.
OptionalText GenerateLongLoop(KernelWriter& writer) {
  if (writer.function_state.block_depth > 0) return std::nullopt;
  writer.geometry.is_expensive = true;
  const std::string counter = writer.AllocateLocalName("j");
  const std::string accumulator = writer.AllocateLocalName("v");
  const std::string bound = writer.GenerateSmallInteger({60'000, 70'000}, 0);
  const std::string initial_value = writer.GenerateExpression({});
  writer.DeclareObject({.text = accumulator,
                        .type = clc::MakeNumberType(Scalar::kUint),
                        .is_writable = true,
                        .needs_output_store = true});
  return absl::Substitute("uint $0 = $1;\nfor (int $2 = 0; $2 < $3; ++$2) $0 = $0 * 3u $4 $2;\n",
                          accumulator, initial_value, counter, bound,
                          writer.random.PickElement({"+", "^", "-"}));
}

OptionalText GenerateJump(KernelWriter& writer) {
  const bool is_return = writer.function_state.loop_kind == FunctionState::LoopKind::kNone ||
                         writer.random.DrawOneIn(5);
  // In a convergent loop, all work-items or none must jump; otherwise some would miss a barrier in
  // the next iteration.
  const bool needs_convergence =
      is_return ? writer.function_state.is_in_convergent_loop
                : writer.function_state.loop_kind == FunctionState::LoopKind::kConvergent;
  if (needs_convergence && !writer.function_state.CanSynchronizeGroup()) return std::nullopt;
  const bool is_convergent = needs_convergence || DrawConvergenceFlag(writer);
  const std::string condition = GenerateBranchCondition(writer, is_convergent);
  if (!is_return)
    return absl::Substitute("if ($0) $1;\n", condition,
                            writer.random.PickElement({"break", "continue"}));
  writer.function_state.has_divergent_return |= !is_convergent;
  const std::string value = writer.function_state.IsKernel()
                                ? ""
                                : writer.GenerateValue(*writer.function_state.return_type);
  // A statement must follow, or the jump would have no effect.
  return absl::Substitute("if ($0) return $1;\n$2", condition, value, writer.GenerateStatement());
}

}  // namespace clobber::kernels
