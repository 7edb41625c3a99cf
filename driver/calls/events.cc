// The calls for user events, markers, barriers, flushes and waits.
#include "driver/calls/translator.h"

namespace clobber::calls {

void StatementTranslator::TranslateCommand(const DeclareUserEvent& command) {
  Object event = MakeObject(ObjectKind::kEvent, command.name);
  event.command_type = CL_CONSTANT(CL_COMMAND_USER);
  event.is_pending = true;
  CreateObject(event, CL_FUNCTION(clCreateUserEvent), {MakeOwnerOperand(context_objects_.context)});
}

void StatementTranslator::TranslateCommand(const Signal& command) {
  Object& event = GetObject(command.event);
  if (IssueCall(CL_FUNCTION(clSetUserEventStatus),
                {MakeObjectOperand(event), CL_CONSTANT(CL_COMPLETE)})) {
    event.is_pending = false;
  }
}

void StatementTranslator::TranslateCommand(const Marker& command) {
  constexpr ApiConstant kType = CL_CONSTANT(CL_COMMAND_MARKER);
  if (HasCallVariant(CallVariant::kLegacy)) {
    SubmitCall(command, kType,
               {CL_FUNCTION(clEnqueueMarker), {&GetQueue(command.queue), OutputParameter::kEvent}});
  } else {
    EnqueueCommand(command, kType, CL_FUNCTION(clEnqueueMarkerWithWaitList), {});
  }
}

void StatementTranslator::TranslateCommand(const Barrier& command) {
  const Object* queue = &GetQueue(command.queue);
  if (!HasCallVariant(CallVariant::kLegacy)) {
    EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_BARRIER),
                   CL_FUNCTION(clEnqueueBarrierWithWaitList), {});
  } else if (command.wait_list.empty()) {
    IssueCall(CL_FUNCTION(clEnqueueBarrier), {queue});
  } else {
    const ObjectList events = GetObjects(command.wait_list);
    IssueCall(CL_FUNCTION(clEnqueueWaitForEvents),
              {queue, events.size(), HandleArray{ObjectKind::kEvent, events}});
  }
}

void StatementTranslator::TranslateCommand(const Flush& command) {
  IssueCall(CL_FUNCTION(clFlush), {MakeOwnerOperand(GetQueue(command.queue))});
}

void StatementTranslator::TranslateCommand(const Finish& command) {
  IssueCall(CL_FUNCTION(clFinish), {MakeOwnerOperand(GetQueue(command.queue))});
}

void StatementTranslator::TranslateCommand(const Wait& command) {
  const ObjectList events = GetObjects(command.events);
  if (!IssueCall(CL_FUNCTION(clWaitForEvents),
                 {MakeSizeOperand(events.size()), HandleArray{ObjectKind::kEvent, events}}))
    return;
  for (const Object* event : events) {
    backend_.CheckQuery({CL_FUNCTION(clGetEventInfo), event,
                         CL_CONSTANT(CL_EVENT_COMMAND_EXECUTION_STATUS), sizeof(cl_int),
                         CL_CONSTANT(CL_COMPLETE), "Event Objects"});
    if (event->flags & CL_QUEUE_PROFILING_ENABLE) backend_.CheckProfilingTimes(*event);
  }
}

void StatementTranslator::TranslateCommand(const AssertBlocked& command) {
  backend_.CheckEventsBlocked(GetObjects(command.events));
}

}  // namespace clobber::calls
