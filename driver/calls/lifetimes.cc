// The calls for reference counts and callbacks.
#include "driver/calls/translator.h"

namespace clobber::calls {
namespace {

struct RefcountFunctions {
  const ApiFunction& retain_function;
  const ApiFunction& release_function;
};

RefcountFunctions GetRefcountFunctions(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::kQueue:
      return {CL_FUNCTION(clRetainCommandQueue), CL_FUNCTION(clReleaseCommandQueue)};
    case ObjectKind::kProgram:
      return {CL_FUNCTION(clRetainProgram), CL_FUNCTION(clReleaseProgram)};
    case ObjectKind::kKernel:
      return {CL_FUNCTION(clRetainKernel), CL_FUNCTION(clReleaseKernel)};
    case ObjectKind::kSampler:
      return {CL_FUNCTION(clRetainSampler), CL_FUNCTION(clReleaseSampler)};
    case ObjectKind::kEvent:
      return {CL_FUNCTION(clRetainEvent), CL_FUNCTION(clReleaseEvent)};
    default:
      return {CL_FUNCTION(clRetainMemObject), CL_FUNCTION(clReleaseMemObject)};
  }
}

}  // namespace

const ApiFunction& GetReleaseFunction(ObjectKind kind) {
  return GetRefcountFunctions(kind).release_function;
}

void StatementTranslator::TranslateCommand(const Retain& command) {
  Object& object = GetObject(command.object);
  if (IssueCall(GetRefcountFunctions(object.kind).retain_function, {MakeObjectOperand(object)}))
    ++GetReferenceCounter(object);
}

void StatementTranslator::DecrementReferenceCount(Object& object) {
  if (!expected_error_ && --GetReferenceCounter(object) == 0 && object.last_destructor_index >= 0)
    backend_.CheckNotDestroyed(object);
}

void StatementTranslator::ReleaseObject(Object& object) {
  DecrementReferenceCount(object);
  if (object.kind == ObjectKind::kSvm) {
    IssueCall(CL_FUNCTION(clSVMFree), {&context_objects_.context, &object});
  } else {
    IssueCall(GetReleaseFunction(object.kind), {MakeObjectOperand(object)});
  }
}

void StatementTranslator::TranslateCommand(const Release& command) {
  ReleaseObject(GetObject(command.object));
}

void StatementTranslator::TranslateCommand(const Callback& command) {
  constexpr ApiConstant kStates[kEnumCount<EventState>] = {
      CL_CONSTANT(CL_COMPLETE), CL_CONSTANT(CL_RUNNING), CL_CONSTANT(CL_SUBMITTED)};
  const ApiConstant state = kStates[static_cast<size_t>(command.state)];
  Object& event = GetObject(command.event);
  Object* object_to_release =
      command.object_to_release.empty() ? nullptr : &GetObject(command.object_to_release);
  if (object_to_release) DecrementReferenceCount(*object_to_release);
  const bool is_registered =
      IssueCall(CL_FUNCTION(clSetEventCallback),
                {MakeObjectOperand(event), MakeFlagsOperand(state), CallbackKind::kEvent,
                 CallbackData{&event, state, object_to_release}});
  if (object_to_release && !is_registered) ++GetReferenceCounter(*object_to_release);
}

void StatementTranslator::TranslateCommand(const DestructorCallback& command) {
  Object& memory = GetObject(command.object);
  IssueCall(CL_FUNCTION(clSetMemObjectDestructorCallback),
            {MakeObjectOperand(memory), CallbackKind::kDestructor, CallbackData{&memory}});
}

}  // namespace clobber::calls
