#include "reference/kernel/operation_bound.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/format.h"
#include "base/status.h"
#include "clc/constants.h"

namespace clobber::interpreter {
namespace {

// Keeps products finite, because infinity times a zero iteration count is NaN.
constexpr double kMaxOperationBound = 1e30;

bool IsReferenceTo(const clc::Expr& expr, const clc::Variable& variable) {
  const clc::Expr& operand = clc::SkipImplicitConversions(expr);
  return operand.IsKind(clc::Expr::Kind::kVariable) && &operand.GetVariable() == &variable;
}

bool MayModifyVariable(const std::vector<clc::Stmt>& block, const clc::Variable& variable) {
  bool is_modified = variable.is_in_memory;
  clc::ForEachExpr(block, [&](const clc::Expr& expr) {
    is_modified |=
        (expr.IsKind(clc::Expr::Kind::kAssign) || expr.IsKind(clc::Expr::Kind::kUpdate)) &&
        IsReferenceTo(expr.operands[0], variable);
  });
  return is_modified;
}

// The jumps that may leave a statement.
struct EscapingJumps {
  bool has_break = false;
  bool has_continue = false;
  bool has_return = false;
};

EscapingJumps FindEscapingJumps(const clc::Stmt& stmt) {
  using enum clc::Stmt::Kind;
  EscapingJumps jumps{stmt.IsKind(kBreak), stmt.IsKind(kContinue), stmt.IsKind(kReturn)};
  for (const std::vector<clc::Stmt>* block : {&stmt.body, &stmt.else_body}) {
    for (const clc::Stmt& nested_stmt : *block) {
      const EscapingJumps nested_jumps = FindEscapingJumps(nested_stmt);
      jumps.has_break |= nested_jumps.has_break && !stmt.IsLoop() && !stmt.IsKind(kSwitch);
      jumps.has_continue |= nested_jumps.has_continue && !stmt.IsLoop();
      jumps.has_return |= nested_jumps.has_return;
    }
  }
  return jumps;
}

bool MayExitLoopEarly(const clc::Stmt& loop) {
  return std::ranges::any_of(loop.body, [](const clc::Stmt& stmt) {
    const EscapingJumps jumps = FindEscapingJumps(stmt);
    return jumps.has_break || jumps.has_return;
  });
}

// Returns true if `value` is a non-negative value of `type`.
bool IsInNonNegativeRange(uint64_t value, const clc::Type& type) {
  return type.IsInteger() && !type.IsKind(clc::Type::Kind::kBool) &&
         value <= std::min<uint64_t>(GetMaxValue(type.value.scalar), INT64_MAX);
}

// All counts are per work-item.
class OperationBoundCalculator {
 public:
  explicit OperationBoundCalculator(const KernelLaunch& launch)
      : launch_(launch), kernel_(*launch.program->unit->kernels[launch.kernel_index]) {}

  double CountKernelOperations() { return 1 + CountBlockOperations(kernel_.body); }

 private:
  // Returns the value of `expr` if it is non-negative and the same at every evaluation.
  std::optional<uint64_t> EvaluateInvariant(const clc::Expr& expr) const {
    std::optional<uint64_t> value = clc::FoldInteger(expr);
    if (!value && (expr.IsKind(clc::Expr::Kind::kConvert) || expr.IsKind(clc::Expr::Kind::kCast)))
      value = EvaluateInvariant(expr.operands[0]);
    if (!value && expr.IsKind(clc::Expr::Kind::kVariable))
      value = EvaluateInvariantVariable(expr.GetVariable());
    return value && IsInNonNegativeRange(*value, expr.type) ? value : std::nullopt;
  }

  std::optional<uint64_t> EvaluateInvariantVariable(const clc::Variable& variable) const {
    if (!variable.type.IsInteger() || !variable.owner ||
        MayModifyVariable(variable.owner->body, variable))
      return std::nullopt;
    if (variable.initializer) return clc::FoldInteger(*variable.initializer);
    const auto parameter = std::ranges::find(kernel_.parameters, &variable);
    if (parameter == kernel_.parameters.end()) return std::nullopt;
    const auto& bytes = std::get<absl::Span<const uint8_t>>(
        launch_.arguments[parameter - kernel_.parameters.begin()]);
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
    return bits;
  }

  // Returns a lower bound for `for (T i = start; i OP limit; i += step)` or `i -= step`, and 0 for
  // any other loop. Both bounds fit in T, so `i` cannot wrap around before it passes `limit`.
  uint64_t CountIterations(const clc::Stmt& loop) const {
    using enum clc::BinaryOperator;
    if (!loop.expr || !loop.expr->IsKind(clc::Expr::Kind::kBinary) || !loop.step ||
        !loop.step->IsKind(clc::Expr::Kind::kUpdate) || loop.init_statements.size() != 1)
      return 0;
    const clc::Variable* counter = loop.init_statements[0].variable;
    if (!counter || !counter->initializer || !IsReferenceTo(loop.expr->operands[0], *counter) ||
        !IsReferenceTo(loop.step->operands[0], *counter) ||
        MayModifyVariable(loop.body, *counter) || MayExitLoopEarly(loop))
      return 0;
    const std::optional<uint64_t> start = EvaluateInvariant(*counter->initializer),
                                  limit = EvaluateInvariant(loop.expr->operands[1]),
                                  step = EvaluateInvariant(loop.step->operands[1]);
    if (!start || !limit || step.value_or(0) == 0 || !IsInNonNegativeRange(*limit, counter->type))
      return 0;
    const clc::BinaryOperator comparison = loop.expr->GetDetail<clc::BinaryOperator>(),
                              update = loop.step->GetDetail<clc::Update>().op;
    const bool is_ascending = update == kAdd && (comparison == kLess || comparison == kLessEqual ||
                                                 comparison == kNotEqual);
    const bool is_descending =
        update == kSubtract &&
        (comparison == kGreater || comparison == kGreaterEqual || comparison == kNotEqual);
    if (is_ascending && *start < *limit) return (*limit - *start) / *step;
    if (is_descending && *start > *limit) return (*start - *limit) / *step;
    return 0;
  }

  double CountExpressionOperations(const clc::Expr& expr) {
    using enum clc::Expr::Kind;
    const bool is_short_circuit = expr.IsKind(kBinary) && expr.GetDetail<clc::BinaryOperator>() >=
                                                              clc::BinaryOperator::kLogicalAnd;
    if (is_short_circuit || expr.IsKind(kConditional))
      return CountExpressionOperations(expr.operands[0]);
    if (expr.IsKind(kSizeof)) return 0;
    double operation_count =
        expr.IsKind(kAssign) || expr.IsKind(kUpdate) || expr.IsKind(kBinary) ? 1 : 0;
    for (const clc::Expr& operand : expr.operands)
      operation_count += CountExpressionOperations(operand);
    if (!expr.IsKind(kCall)) return operation_count;
    if (!operations_by_function_.contains(&expr.GetCallee())) {
      const double callee_operation_count = CountBlockOperations(expr.GetCallee().body);
      operations_by_function_[&expr.GetCallee()] = callee_operation_count;
    }
    return operation_count + operations_by_function_[&expr.GetCallee()];
  }

  double CountStatementOperations(const clc::Stmt& stmt) {
    using enum clc::Stmt::Kind;
    if (stmt.IsKind(kBlock)) return CountBlockOperations(stmt.body);
    if (stmt.IsKind(kDeclaration)) {
      const clc::Variable& variable = *stmt.variable;
      return variable.initializer && variable.GetAddressSpace() == clc::AddressSpace::kPrivate
                 ? CountExpressionOperations(*variable.initializer)
                 : 0;
    }
    if (stmt.IsKind(kDo)) return CountBlockOperations(stmt.body);
    const double expression_operation_count = stmt.expr ? CountExpressionOperations(*stmt.expr) : 0;
    const uint64_t iteration_count = stmt.IsKind(kFor) ? CountIterations(stmt) : 0;
    if (iteration_count == 0) return expression_operation_count;
    return static_cast<double>(iteration_count) *
           (1 + expression_operation_count + CountExpressionOperations(*stmt.step) +
            CountBlockOperations(stmt.body));
  }

  double CountBlockOperations(const std::vector<clc::Stmt>& block) {
    double operation_count = 0;
    for (const clc::Stmt& stmt : block) {
      operation_count += CountStatementOperations(stmt);
      const EscapingJumps jumps = FindEscapingJumps(stmt);
      if (jumps.has_break || jumps.has_continue || jumps.has_return) break;
    }
    return std::min(operation_count, kMaxOperationBound);
  }

  const KernelLaunch& launch_;
  const clc::Function& kernel_;
  absl::flat_hash_map<const clc::Function*, double> operations_by_function_;
};

}  // namespace

double ComputeMinOperationCount(const KernelLaunch& launch) {
  double item_count = 1;
  for (const uint64_t extent : launch.global_size) item_count *= static_cast<double>(extent);
  return std::max<double>(item_count, kMinLanesPerOperation) *
         OperationBoundCalculator(launch).CountKernelOperations();
}

absl::Status CheckOperationLimit(const KernelLaunch& launch, uint64_t executed_operation_count) {
  auto min_operation_count = static_cast<double>(executed_operation_count);
  if (executed_operation_count <= launch.max_operation_count)
    min_operation_count = ComputeMinOperationCount(launch);
  if (min_operation_count <= static_cast<double>(launch.max_operation_count))
    return absl::OkStatus();
  return MakeLimitError(
      std::format("launch needs at least {:.0f} operations, which exceeds the {} that remain of "
                  "the limit for a scenario's work",
                  min_operation_count, launch.max_operation_count));
}

}  // namespace clobber::interpreter
