#include "driver/calls/translator.h"

#include <ranges>

namespace clobber::calls {

size_t FindBlockEnd(const Script& script, size_t statement_index) {
  const bool is_repeat = script.statements[statement_index].IsCommand<Repeat>();
  while (++statement_index < script.statements.size()) {
    const Statement& statement = script.statements[statement_index];
    if (is_repeat ? statement.IsCommand<End>()
                  : statement.IsCommand<Thread>() || statement.IsCommand<Join>())
      break;
  }
  return statement_index;
}

void StatementTranslator::TranslateStatement(size_t statement_index) {
  current_statement_ = &script_.statements[statement_index];
  expected_error_ = HasInvalidArgument(InvalidArgumentKind::kNone)
                        ? nullptr
                        : &script_.expected_errors.at(statement_index);
  std::visit([this](const auto& command) { TranslateCommand(command); },
             current_statement_->command);
  current_statement_ = &kDefaultStatement;
  expected_error_ = nullptr;
}

void StatementTranslator::DrainCommands() {
  const auto visit_live_objects = [this](ObjectKind kind, auto visit_object) {
    for (Object* object : scope_.GetObjects()) {
      if (object->kind == kind && (object->reference_count > 0 || object->is_pending))
        visit_object(*object);
    }
  };
  visit_live_objects(ObjectKind::kEvent, [this](Object& event) {
    if (event.is_pending) TranslateCommand(Signal{event.name});
  });
  TranslateCommand(Flush{});
  visit_live_objects(ObjectKind::kQueue,
                     [this](Object& queue) { TranslateCommand(Flush{queue.name}); });
  visit_live_objects(ObjectKind::kQueue,
                     [this](Object& queue) { TranslateCommand(Finish{queue.name}); });
  // The commands of a released queue can be awaited only through their events.
  visit_live_objects(ObjectKind::kEvent, [this](Object& event) {
    IssueCall(CL_FUNCTION(clWaitForEvents), {uint64_t{1}, HandleAddress{&event}});
  });
  visit_live_objects(ObjectKind::kMapping, [this](Object& mapping) { EnqueueUnmap({}, mapping); });
  TranslateCommand(Finish{});
}

void StatementTranslator::ReleaseAllObjects() {
  const std::vector<Object*>& objects = scope_.GetObjects();
  for (Object* object : std::views::reverse(objects)) {
    while (object->kind != ObjectKind::kMapping && object->reference_count > 0)
      ReleaseObject(*object);
  }
}

StatementTranslator::ObjectList StatementTranslator::GetObjects(const NameList& names) const {
  ObjectList objects;
  for (const Name name : names) objects.push_back(&GetObject(name));
  return objects;
}

Operand StatementTranslator::MakeRegionOperand(const Size3& region) const {
  return SizeArray{
      {HasInvalidArgument(InvalidArgumentKind::kZeroSize) ? 0 : region[0], region[1], region[2]}};
}

Operand StatementTranslator::MakeFlagsOperand(const Operand& flags) const {
  return HasInvalidArgument(InvalidArgumentKind::kInvalidFlags) ? CL_CONSTANT(~0) : flags;
}

Operand StatementTranslator::MakeErrorCodeOperand() const {
  return HasCallVariant(CallVariant::kNullErrorCode) ? Operand(nullptr)
                                                     : OutputParameter::kErrorCode;
}

bool StatementTranslator::IssueCall(const ApiFunction& function, OperandList operands) {
  return backend_.IssueCall(
      {.function = function, .operands = operands, .expected_error = expected_error_});
}

Object* StatementTranslator::CreateObject(Object object, const ApiFunction& function,
                                          OperandList operands) {
  absl::InlinedVector<Operand, kMaxOperands> all_operands(operands);
  all_operands.push_back(MakeErrorCodeOperand());
  const bool is_created = backend_.IssueCall({.function = function,
                                              .operands = all_operands,
                                              .result = &object,
                                              .expected_error = expected_error_});
  return is_created ? &scope_.DeclareObject(object) : nullptr;
}

bool StatementTranslator::EnqueueCommand(const EnqueuedCommand& command, ApiConstant command_type,
                                         const ApiFunction& function, OperandList operands,
                                         Object* mapping) {
  ObjectList wait_list = HasInvalidArgument(InvalidArgumentKind::kCountWithoutList)
                             ? ObjectList()
                             : GetObjects(command.wait_list);
  if (HasInvalidArgument(InvalidArgumentKind::kNullInList) ||
      (HasInvalidArgument(InvalidArgumentKind::kListWithoutCount) && wait_list.empty())) {
    wait_list.push_back(nullptr);
  }
  absl::InlinedVector<Operand, kMaxOperands> all_operands = {
      MakeOwnerOperand(GetQueue(command.queue))};
  all_operands.insert(all_operands.end(), operands);
  all_operands.push_back(HasInvalidArgument(InvalidArgumentKind::kCountWithoutList) ? 1
                         : HasInvalidArgument(InvalidArgumentKind::kListWithoutCount)
                             ? 0
                             : wait_list.size());
  all_operands.push_back(wait_list.empty() ? Operand(nullptr)
                                           : HandleArray{ObjectKind::kEvent, wait_list});
  all_operands.push_back(command.event.empty() ? Operand(nullptr) : OutputParameter::kEvent);
  if (mapping) all_operands.push_back(MakeErrorCodeOperand());
  return SubmitCall(command, command_type,
                    {.function = function, .operands = all_operands, .result = mapping});
}

bool StatementTranslator::SubmitCall(const EnqueuedCommand& command, ApiConstant command_type,
                                     ApiCall call) {
  call.expected_error = expected_error_;
  if (command.event.empty()) return backend_.IssueCall(call);

  const Object& queue = GetQueue(command.queue);
  Object event = MakeObject(ObjectKind::kEvent, command.event);
  event.parent = queue.GetLink();
  event.flags = queue.flags;
  event.command_type = command_type;
  call.event = &event;
  const Object* previous_event = scope_.FindObject(command.event);
  Object replaced_event{.kind = ObjectKind::kEvent,
                        .reference_count = previous_event ? previous_event->reference_count : 0};
  if (replaced_event.reference_count > 0) backend_.AssignHandle(replaced_event, previous_event);
  if (!backend_.IssueCall(call)) return false;
  scope_.DeclareObject(event);
  if (replaced_event.reference_count > 0) ReleaseObject(replaced_event);
  return true;
}

}  // namespace clobber::calls
