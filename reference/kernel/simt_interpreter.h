// Masked SIMT interpreter: traverses a kernel's syntax tree once per batch of work-items. Where
// control flow diverges, it executes each path with the other work-items masked off. A barrier
// therefore never blocks: it checks that the whole work-group is active and starts a new epoch for
// the race detector.
#ifndef CLOBBER_REFERENCE_KERNEL_SIMT_INTERPRETER_H_
#define CLOBBER_REFERENCE_KERNEL_SIMT_INTERPRETER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "clc/syntax.h"
#include "reference/kernel/batch.h"
#include "reference/kernel/bindings.h"
#include "reference/kernel/memory.h"

namespace clobber::interpreter {

// Reuses its scratch memory across launches.
class Interpreter {
 public:
  // interpreter.cc
  absl::Status ExecuteLaunch(const KernelLaunch& launch, RequirementCollector& requirements,
                             LaunchReport& report);
  // Returns true if the epoch counter has reached 2^30.
  bool IsNearEpochOverflow() const { return batch_.latest_epoch >> 30 != 0; }

 private:
  // A variable that is not in memory. Uninitialized lanes are kUndefined.
  struct Register {
    Value value;
    Value spare_value;  // receives the result of the next compound assignment
    bool is_fully_initialized = false;
  };

  // A struct or union that contains an lvalue.
  struct EnclosingRecord {
    const clc::Record* record;
    const clc::Member* member;
    Value pointer;
    const EnclosingRecord* outer_record;
  };

  // The object that an lvalue expression designates.
  struct Lvalue {
    bool is_in_memory = false;
    Value value;  // a pointer to the object if `is_in_memory`, else its value
    const clc::Type* type = nullptr;
    const clc::Variable* variable = nullptr;  // set if the object is a register
    std::optional<clc::SwizzleLanes> lanes;   // the swizzle, if `type` is a vector
    const EnclosingRecord* enclosing_record = nullptr;
    bool is_in_union = false;
  };

  // How the parent expression uses a value, where that affects the permitted results.
  enum class ValueRole : uint8_t { kAny, kAddend, kCondition };
  enum TruthValue : uint8_t { kFalse, kTrue, kUnknown };

  // Destinations for the work-items that execute break, continue or return.
  struct JumpTargets {
    uint8_t* break_mask = nullptr;
    uint8_t* continue_mask = nullptr;
    Value result;
  };

  // On destruction, ends the lifetimes of the variables and temporaries created since construction.
  class LifetimeScope {
   public:
    explicit LifetimeScope(Interpreter& owner)
        : interpreter_(owner),
          frame_(owner.batch_.arena),
          saved_object_count_(owner.live_objects_.size()),
          saved_stack_top_(owner.private_stack_top_) {}
    LifetimeScope(const LifetimeScope&) = delete;
    LifetimeScope& operator=(const LifetimeScope&) = delete;
    ~LifetimeScope() {
      for (; interpreter_.live_objects_.size() > saved_object_count_;
           interpreter_.live_objects_.pop_back()) {
        ObjectTable::EndLifetime(*interpreter_.live_objects_.back());
      }
      interpreter_.private_stack_top_ = saved_stack_top_;
    }

   private:
    Interpreter& interpreter_;
    Arena::Frame frame_;
    size_t saved_object_count_;
    size_t saved_stack_top_;
  };

  using OperandValues = absl::InlinedVector<Value, 5>;

  // interpreter.cc
  void RunBatches(const clc::Function& kernel);
  void InitializeConstants(const clc::Function& kernel);
  void PassArgument(const clc::Variable& parameter, size_t argument_index);

  // statements.cc
  void ExecuteFunction(const clc::Function& function, const Value& result);
  void ExecuteBlock(const std::vector<clc::Stmt>& block);
  void ExecuteStatement(const clc::Stmt& stmt);
  void ExecuteIf(const clc::Stmt& stmt);
  void ExecuteLoop(const clc::Stmt& stmt);
  void ExecuteSwitch(const clc::Stmt& stmt);
  void EvaluateDiscardedExpression(const clc::Expr& expr);
  // Moves the active work-items for which `condition` is false to `false_mask`.
  void PartitionActiveItems(const clc::Expr& condition, uint8_t* false_mask);
  void CallFunction(const clc::Expr& expr, const Value& output);

  // lvalues.cc
  Lvalue CreateVariable(const clc::Variable& variable);
  // Marks `variable` as fully initialized, and as read-only if it is const. Must follow
  // CreateVariable().
  void FinishInitialization(const clc::Variable& variable);
  void DefineVariable(const clc::Variable& variable, const Value& value);
  void InitializeObject(const Lvalue& lvalue, const clc::Expr& initializer);
  void InitializeSubobjects(const Lvalue& lvalue, const clc::Expr& initializer_list);
  Lvalue EvaluateLvalue(const clc::Expr& expr, ValueRole role = ValueRole::kAny);
  Lvalue GetVariableLvalue(const clc::Variable& variable);
  Lvalue GetMemberLvalue(const Lvalue& parent, const clc::Member& member);
  Value EvaluateAddress(const clc::Expr& expr);
  Value LoadLvalue(const Lvalue& lvalue);
  void StoreLvalue(const Lvalue& lvalue, const Value& value);
  void MarkSurroundingBytesUnspecified(const Lvalue& lvalue);
  // Stores `value` in `output`, the result of a call or conditional expression. An aggregate is
  // copied to the object that `output` points to.
  void StoreResult(const Value& value, const clc::Type& type, const Value& output);

  // expressions.cc. A result may be a view of a register. It is valid until its arena frame ends.
  Value EvaluateExpression(const clc::Expr& expr, ValueRole role = ValueRole::kAny);
  OperandValues EvaluateOperands(const clc::Expr& expr, ValueRole role = ValueRole::kAny);
  void ComputeRvalue(const clc::Expr& expr, ValueRole role, Value& output);
  const TruthValue* EvaluateCondition(const clc::Expr& expr);
  const TruthValue* ConvertToTruthValues(const Value& value, const clc::Type& type);
  void ConvertValue(const Value& value, const clc::Type& source_type, const clc::Type& target_type,
                    Value& output);
  Value ConvertValueIfNeeded(const Value& value, const clc::Type& source_type,
                             const clc::Type& target_type);
  void EvaluateBinaryExpression(const clc::Expr& expr, ValueRole role, Value& output);
  void EvaluateLogicalExpression(const clc::Expr& expr, Value& output);
  void EvaluateConditionalExpression(const clc::Expr& expr, ValueRole role, Value& output);
  Value EvaluateAssignment(const clc::Expr& expr);
  Value ComputeUpdatedValue(const clc::Expr& expr, const Value& old_value, const Value& operand,
                            Value output);
  // Runs `operation` from reference/values, and fails the batch if it reports undefined behavior.
  void ApplyOperation(const Value& output, absl::FunctionRef<void(EvaluationContext&)> operation);
  void RecordAddressWidth(const Value& value);

  // builtins.cc
  void CallBuiltin(const clc::Expr& expr, ValueRole role, Value& output);
  void AccessVectorData(const clc::BuiltinCall& call, absl::Span<const Value> arguments,
                        Value& output);
  void AccessImage(const clc::BuiltinCall& call, absl::Span<const Value> arguments, Value& output);

  Batch batch_;
  Memory memory_{batch_};
  MemoryBindings bindings_{batch_, memory_.objects};
  EvaluationContext evaluation_;
  std::vector<Register> registers_;  // indexed by Variable::index
  std::vector<AllocatedObject*> live_objects_;
  size_t private_stack_top_ = 0;
  JumpTargets jump_targets_;
  bool needs_64_bit_addresses_ = false;
  bool needs_retry_ =
      false;  // an atomic operation returned an exact value from a contended location
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_SIMT_INTERPRETER_H_
