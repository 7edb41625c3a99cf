#include "reduce/neutralize.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clc/program.h"
#include "reduce/reduce_kernel_rules.h"

namespace clobber {
namespace {

std::string FormatNeutralExpression(const clc::TranslationUnit& unit, const clc::Expr& call) {
  std::vector<std::string> terms;
  for (const clc::Expr& operand : call.operands) {
    if (operand.type.IsArithmetic() && operand.type.value == call.type.value)
      terms.push_back(absl::StrCat("(", unit.GetSourceText(operand.extent), ")"));
  }
  if (terms.empty()) terms.emplace_back("1");
  // A sum of signed integers could overflow.
  return absl::StrCat("((", clc::FormatValueType(call.type.value), ")(",
                      absl::StrJoin(terms, call.type.HasIntegers() ? " ^ " : " + "), "))");
}

std::shared_ptr<const clc::Program> ParseSplicedProgram(const clc::Program& program,
                                                        std::vector<clc::Splice> splices) {
  const clc::Extent full_extent{0, static_cast<uint32_t>(program.text.size())};
  return clc::ParseProgram(clc::ApplySplices(program.text, full_extent, std::move(splices)))
      .value_or(nullptr);
}

// Returns null if `program` has no such call. Calls nested in a replaced call remain.
std::shared_ptr<const clc::Program> NeutralizeOutermostCalls(
    const clc::Program& program, absl::Span<const Name> function_names) {
  std::vector<clc::Splice> splices;
  source_rules::ForEachUnitExpr(*program.unit, [&](const clc::Expr& expr) {
    const bool is_call =
        expr.IsKind(clc::Expr::Kind::kPureCall) || expr.IsKind(clc::Expr::Kind::kBuiltinCall);
    if (is_call && expr.type.IsArithmetic() &&
        std::ranges::contains(function_names, Name(expr.text)))
      splices.push_back({expr.extent, FormatNeutralExpression(*program.unit, expr)});
  });
  return splices.empty() ? nullptr : ParseSplicedProgram(program, std::move(splices));
}

}  // namespace

Scenario NeutralizeBuiltinCalls(Scenario scenario, absl::Span<const Name> function_names) {
  for (Statement& statement : scenario.statements) {
    auto* program = statement.GetCommand<DeclareProgram>();
    if (!program) continue;
    while (auto source = NeutralizeOutermostCalls(*program->source, function_names))
      program->source = std::move(source);
  }
  return scenario;
}

std::optional<Scenario> MakePointersVolatile(Scenario scenario) {
  for (Statement& statement : scenario.statements) {
    auto* program = statement.GetCommand<DeclareProgram>();
    if (!program) continue;
    std::vector<clc::Splice> splices;
    for (const clc::Function* kernel : program->source->unit->kernels) {
      for (const clc::Variable* parameter : kernel->parameters) {
        if (parameter->type.IsPointer() && !parameter->type.inner_type->qualifiers.is_volatile)
          splices.push_back({{parameter->extent.begin, parameter->extent.begin}, "volatile "});
      }
    }
    program->source = ParseSplicedProgram(*program->source, std::move(splices));
    if (!program->source) return std::nullopt;
  }
  return scenario;
}

}  // namespace clobber
