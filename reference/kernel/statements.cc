// Control flow. A statement removes the work-items that jump out of it from the active mask.
#include <algorithm>
#include <utility>

#include "base/status.h"
#include "reference/kernel/sequencing.h"
#include "reference/kernel/simt_interpreter.h"

namespace clobber::interpreter {
namespace {

void MoveActiveItems(uint8_t* source, uint8_t* destination, size_t item_count) {
  for (size_t i = 0; i < item_count; ++i) destination[i] |= source[i];
  std::fill_n(source, item_count, 0);
}

}  // namespace

using clc::Stmt;

// The parameters of `function` must already be defined.
void Interpreter::ExecuteFunction(const clc::Function& function, const Value& result) {
  for (const clc::Variable* restrict_parameter : function.parameters) {
    if (!restrict_parameter->type.qualifiers.is_restrict) continue;
    batch_.source_extent = restrict_parameter->extent;
    for (const clc::Variable* other_parameter : function.parameters) {
      if (restrict_parameter == other_parameter || !other_parameter->type.IsPointer()) continue;
      if (restrict_parameter->type.inner_type->qualifiers.is_const &&
          other_parameter->type.inner_type->qualifiers.is_const)
        continue;
      memory_.objects.RequireDisjointPointers(LoadLvalue(GetVariableLvalue(*restrict_parameter)),
                                              LoadLvalue(GetVariableLvalue(*other_parameter)));
    }
  }
  const Batch::MaskScope body_mask(batch_, batch_.CopyActiveMask());
  const JumpTargets saved_targets = std::exchange(jump_targets_, {.result = result});
  ExecuteBlock(function.body);
  jump_targets_ = saved_targets;
  batch_.source_extent = {function.body_extent.end - 1, function.body_extent.end};
  if (function.result.IsKind(clc::Type::Kind::kVoid) || !batch_.HasRunnableItem()) return;
  batch_.ReportFormattedFailure(batch_.FindFirstActiveItem(), "C99 6.9.1",
                                "non-void function `{}` ends without returning a value",
                                function.name);
}

void Interpreter::CallFunction(const clc::Expr& expr, const Value& output) {
  const clc::Function& callee = expr.GetCallee();
  if (expr.temporary) CopyValue(CreateVariable(*expr.temporary).value, output);
  const LifetimeScope scope(*this);
  const OperandValues arguments = EvaluateOperands(expr);
  AccessFootprint callee_footprint;
  AccessFootprint* const outer_footprint = batch_.footprint;
  if (outer_footprint) batch_.footprint = &callee_footprint;
  for (size_t i = 0; i < arguments.size(); ++i) DefineVariable(*callee.parameters[i], arguments[i]);
  ExecuteFunction(callee, output);
  batch_.footprint = outer_footprint;
  if (outer_footprint) outer_footprint->MergeFootprint(callee_footprint, &callee);
}

void Interpreter::ExecuteBlock(const std::vector<Stmt>& block) {
  const LifetimeScope scope(*this);
  for (const Stmt& stmt : block) {
    if (!batch_.HasRunnableItem()) return;
    ExecuteStatement(stmt);
  }
}

void Interpreter::ExecuteStatement(const Stmt& stmt) {
  batch_.source_extent = stmt.extent;
  switch (stmt.kind) {
    case Stmt::Kind::kExpression:
      return EvaluateDiscardedExpression(*stmt.expr);
    case Stmt::Kind::kDeclaration: {
      const clc::Variable& variable = *stmt.variable;
      if (variable.GetAddressSpace() != clc::AddressSpace::kPrivate) return;
      const Lvalue lvalue = CreateVariable(variable);
      if (!variable.initializer) return;
      InitializeObject(lvalue, *variable.initializer);
      return FinishInitialization(variable);
    }
    case Stmt::Kind::kBlock:
      return ExecuteBlock(stmt.body);
    case Stmt::Kind::kIf:
      return ExecuteIf(stmt);
    case Stmt::Kind::kSwitch:
      return ExecuteSwitch(stmt);
    case Stmt::Kind::kFor:
    case Stmt::Kind::kWhile:
    case Stmt::Kind::kDo:
      return ExecuteLoop(stmt);
    case Stmt::Kind::kBreak:
      return MoveActiveItems(batch_.active_mask, jump_targets_.break_mask, batch_.item_count);
    case Stmt::Kind::kContinue:
      return MoveActiveItems(batch_.active_mask, jump_targets_.continue_mask, batch_.item_count);
    case Stmt::Kind::kReturn:
      if (stmt.expr) {
        const LifetimeScope scope(*this);
        const Value value = EvaluateExpression(*stmt.expr);
        StoreResult(value, stmt.expr->type, jump_targets_.result);
      }
      std::fill_n(batch_.active_mask, batch_.item_count, 0);
      return;
    case Stmt::Kind::kCase:
      return;
  }
}

void Interpreter::EvaluateDiscardedExpression(const clc::Expr& expr) {
  const LifetimeScope scope(*this);
  EvaluateExpression(expr);
}

void Interpreter::PartitionActiveItems(const clc::Expr& condition, uint8_t* false_mask) {
  const LifetimeScope scope(*this);
  const TruthValue* const truth_values = EvaluateCondition(condition);
  batch_.source_extent = condition.extent;
  batch_.RequireCondition([&](size_t i) { return truth_values[i] != kUnknown; },
                          "condition depends on an unspecified value; expected a known value",
                          "C99 3.4.4");
  uint8_t* const active_mask = batch_.active_mask;
  for (size_t i = 0, item_count = batch_.item_count; i < item_count; ++i) {
    false_mask[i] |= active_mask[i] & ~truth_values[i];
    active_mask[i] &= truth_values[i];
  }
}

void Interpreter::ExecuteIf(const Stmt& stmt) {
  const Arena::Frame frame(batch_.arena);
  uint8_t* const false_mask = batch_.MakeEmptyMask();
  PartitionActiveItems(*stmt.expr, false_mask);
  ExecuteBlock(stmt.body);
  {
    const Batch::MaskScope else_mask(batch_, false_mask);
    ExecuteBlock(stmt.else_body);
  }
  MoveActiveItems(false_mask, batch_.active_mask, batch_.item_count);
}

void Interpreter::ExecuteLoop(const Stmt& stmt) {
  constexpr uint64_t kMaxIterations = 1 << 24;
  uint64_t iteration_count = 0;
  const LifetimeScope scope(*this);
  for (const Stmt& init_stmt : stmt.init_statements) ExecuteStatement(init_stmt);
  const JumpTargets saved_targets = std::exchange(
      jump_targets_, {batch_.MakeEmptyMask(), batch_.MakeEmptyMask(), jump_targets_.result});
  for (bool should_test_condition = !stmt.IsKind(Stmt::Kind::kDo); batch_.HasRunnableItem();
       should_test_condition = true) {
    batch_.CountWork(batch_.item_count);
    if (++iteration_count > kMaxIterations && !batch_.HasFailed()) {
      batch_.status = MakeLimitError(
          absl::StrCat("loop iteration count exceeds the limit of ", kMaxIterations));
    }
    if (should_test_condition && stmt.expr)
      PartitionActiveItems(*stmt.expr, jump_targets_.break_mask);
    ExecuteBlock(stmt.body);
    MoveActiveItems(jump_targets_.continue_mask, batch_.active_mask, batch_.item_count);
    if (stmt.step && batch_.HasRunnableItem()) EvaluateDiscardedExpression(*stmt.step);
  }
  MoveActiveItems(jump_targets_.break_mask, batch_.active_mask, batch_.item_count);
  jump_targets_ = saved_targets;
}

void Interpreter::ExecuteSwitch(const Stmt& stmt) {
  const LifetimeScope scope(*this);
  // Copies the selector, because the body may modify the variable that it is a view of.
  const Value selector = batch_.AllocateValue(stmt.expr->type.value);
  CopyValue(EvaluateExpression(*stmt.expr), selector);
  batch_.source_extent = stmt.expr->extent;
  if (!batch_.RequireKnownValue(selector)) return;
  uint8_t* const unmatched_mask = batch_.CopyActiveMask();
  for (const Stmt& label : stmt.body) {
    if (!label.IsKind(Stmt::Kind::kCase) || !label.expr) continue;
    batch_.CountWork(batch_.item_count);
    for (size_t i = 0; i < batch_.item_count; ++i)
      unmatched_mask[i] &= selector.bits[i] != label.label;
  }
  uint8_t* const entry_mask = batch_.MakeEmptyMask();
  uint8_t* const saved_break_mask = std::exchange(jump_targets_.break_mask, batch_.MakeEmptyMask());
  MoveActiveItems(batch_.active_mask, entry_mask, batch_.item_count);
  for (const Stmt& body_stmt : stmt.body) {
    if (!body_stmt.IsKind(Stmt::Kind::kCase)) {
      if (batch_.HasRunnableItem()) ExecuteStatement(body_stmt);
    } else if (!body_stmt.expr) {
      MoveActiveItems(unmatched_mask, batch_.active_mask, batch_.item_count);
    } else {
      for (size_t i = 0; i < batch_.item_count; ++i) {
        batch_.active_mask[i] |= entry_mask[i] & (selector.bits[i] == body_stmt.label ? 1 : 0);
      }
    }
  }
  MoveActiveItems(unmatched_mask, batch_.active_mask, batch_.item_count);
  MoveActiveItems(std::exchange(jump_targets_.break_mask, saved_break_mask), batch_.active_mask,
                  batch_.item_count);
}

}  // namespace clobber::interpreter
