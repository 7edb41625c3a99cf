// The actions that generate host-side scenarios. Each adds one statement, preceded by its
// prerequisites, or does nothing if that is not possible.
#ifndef CLOBBER_GENERATE_HOST_ACTIONS_H_
#define CLOBBER_GENERATE_HOST_ACTIONS_H_

namespace clobber {

class CommandEmitter;

// objects.cc
void AddBuffer(CommandEmitter& emitter);
void AddImage(CommandEmitter& emitter);
void AddSampler(CommandEmitter& emitter);

// buffer_commands.cc
void AddRead(CommandEmitter& emitter);
void AddWrite(CommandEmitter& emitter);
void AddFill(CommandEmitter& emitter);
void AddCopy(CommandEmitter& emitter);
void AddReadRect(CommandEmitter& emitter);
void AddWriteRect(CommandEmitter& emitter);
void AddCopyRect(CommandEmitter& emitter);
void AddMap(CommandEmitter& emitter);
void AddUnmap(CommandEmitter& emitter);
void AddMigration(CommandEmitter& emitter);

// image_commands.cc
void AddReadImage(CommandEmitter& emitter);
void AddWriteImage(CommandEmitter& emitter);
void AddFillImage(CommandEmitter& emitter);
void AddCopyImage(CommandEmitter& emitter);
void AddCopyImageToBuffer(CommandEmitter& emitter);
void AddCopyBufferToImage(CommandEmitter& emitter);
void AddMapImage(CommandEmitter& emitter);

// launches.cc
void AddKernel(CommandEmitter& emitter);
void AddKernelClone(CommandEmitter& emitter);
void AddSetArguments(CommandEmitter& emitter);
void AddLaunch(CommandEmitter& emitter);

// events.cc
void AddQueue(CommandEmitter& emitter);
void AddMarker(CommandEmitter& emitter);
void AddBarrier(CommandEmitter& emitter);
void AddFlush(CommandEmitter& emitter);
void AddFinish(CommandEmitter& emitter);
void AddWait(CommandEmitter& emitter);
void AddUserEvent(CommandEmitter& emitter);
void AddSignal(CommandEmitter& emitter);

// lifetimes.cc
void AddRetain(CommandEmitter& emitter);
void AddRelease(CommandEmitter& emitter);
void AddEventCallback(CommandEmitter& emitter);
void AddDestructorCallback(CommandEmitter& emitter);
void AddQuery(CommandEmitter& emitter);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_HOST_ACTIONS_H_
