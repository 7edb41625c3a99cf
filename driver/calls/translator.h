// Translates statements into OpenCL calls. This is the single definition of a statement's calls,
// shared by the executor and the C export.
#ifndef CLOBBER_DRIVER_CALLS_TRANSLATOR_H_
#define CLOBBER_DRIVER_CALLS_TRANSLATOR_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "driver/calls/call_backend.h"
#include "scenario/script.h"

namespace clobber::calls {

// Returns the index of the statement that closes the `thread` or `repeat` at `statement_index`.
size_t FindBlockEnd(const Script& script, size_t statement_index);

// Return the source text and the build options to pass to the driver's compiler.
std::string GetDriverSource(const DeclareProgram& program);
std::string GetDriverOptions(const DeclareProgram& program);
// The options of the first of the two builds of BuildMethod::kRebuild.
inline constexpr char kFirstBuildOptions[] = "-D CLOBBER_STAGE=1 -w";

// Translates the statements of one thread. The caller implements `thread` and `repeat` blocks.
class StatementTranslator {
 public:
  StatementTranslator(const Script& script, const ContextObjects& context_objects,
                      ObjectScope& scope, CallBackend& backend)
      : script_(script), context_objects_(context_objects), scope_(scope), backend_(backend) {}

  void TranslateStatement(size_t statement_index);
  // Cleans up after an aborted script: completes the scope's user events, unmaps its mappings, and
  // waits for all commands.
  void DrainCommands();
  // Releases every reference that the host still holds to an object of the scope.
  void ReleaseAllObjects();

 private:
  using OperandList = std::initializer_list<Operand>;
  using ObjectList = absl::InlinedVector<const Object*, 8>;

  // create.cc
  void TranslateCommand(const DeclareQueue& command);
  void TranslateCommand(const DeclareBuffer& command);
  void TranslateCommand(const DeclareSubBuffer& command);
  void TranslateCommand(const DeclareImage& command);
  void TranslateCommand(const DeclareSampler& command);
  Object MakeView(ObjectKind kind, Name name, const Object& buffer,
                  const MemoryFlags& view_flags) const;
  bool UsesPropertiesApi() const {
    return HasCallVariant(CallVariant::kProperties) || HasCallVariant(CallVariant::kNullProperties);
  }
  Operand MakePropertyList(const char* type_name, absl::Span<const ApiConstant> entries = {}) const;
  cl_mem_flags GetCreationFlags(const MemoryFlags& flags, MemoryBacking backing) const;
  Operand MakeInitialContents(MemoryBacking backing, const Data& data, uint64_t size) const;
  void CreateMemoryObject(Object memory, const ApiFunction& function, OperandList operands);

  // kernels.cc
  void TranslateCommand(const DeclareProgram& command);
  void TranslateCommand(const DeclareKernel& command);
  void TranslateCommand(const CloneKernel& command);
  void TranslateCommand(const SetArguments& command);
  void TranslateCommand(const Launch& command);
  bool SetKernelArgument(const Object& kernel, const Argument& argument);

  // transfers.cc
  void TranslateCommand(const Read& command);
  void TranslateCommand(const Write& command);
  void TranslateCommand(const Fill& command);
  void TranslateCommand(const Copy& command);
  void TranslateCommand(const ReadRect& command);
  void TranslateCommand(const WriteRect& command);
  void TranslateCommand(const CopyRect& command);
  void TranslateCommand(const ReadImage& command);
  void TranslateCommand(const WriteImage& command);
  void TranslateCommand(const FillImage& command);
  void TranslateCommand(const CopyImage& command);
  void TranslateCommand(const CopyImageToBuffer& command);
  void TranslateCommand(const CopyBufferToImage& command);
  // These four functions read if `data` is null, and otherwise write `data`.
  Operand MakeHostOperand(uint64_t size, const Data* data, bool is_blocking) const;
  void EnqueueTransfer(const BufferRange& command, bool is_blocking, const Data* data);
  void EnqueueTransfer(const RectTransfer& command, const Data* data);
  void EnqueueTransfer(const ImageTransfer& command, const Data* data);

  // mappings.cc
  void TranslateCommand(const Map& command);
  void TranslateCommand(const MapImage& command);
  void TranslateCommand(const Unmap& command);
  void TranslateCommand(const Migrate& command);
  Operand GetMapFlags(MapMode mode) const;
  void EnqueueUnmap(const EnqueuedCommand& command, Object& mapping);

  // events.cc
  void TranslateCommand(const DeclareUserEvent& command);
  void TranslateCommand(const Signal& command);
  void TranslateCommand(const Marker& command);
  void TranslateCommand(const Barrier& command);
  void TranslateCommand(const Flush& command);
  void TranslateCommand(const Finish& command);
  void TranslateCommand(const Wait& command);
  void TranslateCommand(const AssertBlocked& command);

  // lifetimes.cc
  void TranslateCommand(const Retain& command);
  void TranslateCommand(const Release& command);
  void TranslateCommand(const Callback& command);
  void TranslateCommand(const DestructorCallback& command);
  void DecrementReferenceCount(Object& object);
  void ReleaseObject(Object& object);

  // queries.cc
  void TranslateCommand(const Query& command);
  void IssueInvalidQuery(const Object& object);
  // Returns the host address of `offset` in `memory`, if it uses CL_MEM_USE_HOST_PTR and the
  // address is known.
  std::optional<MemoryOffset> GetHostAddress(const Object& memory, uint64_t offset);

  // These statements issue no call.
  void TranslateCommand(const Thread&) {}
  void TranslateCommand(const Join&) {}
  void TranslateCommand(const Repeat&) {}
  void TranslateCommand(const End&) {}
  void TranslateCommand(const Stop&) {}

  Object& GetObject(Name name) const { return *scope_.FindObject(name); }
  ObjectList GetObjects(const NameList& names) const;
  const Object& GetQueue(Name name) const {
    return name.empty() ? context_objects_.queue : GetObject(name);
  }
  Object MakeObject(ObjectKind kind, Name name) const {
    return {.kind = kind, .name = name, .declaration = current_statement_};
  }
  bool HasCallVariant(CallVariant call_variant) const {
    return current_statement_->call_variant == call_variant;
  }
  bool HasInvalidArgument(InvalidArgumentKind invalid_argument) const {
    return current_statement_->invalid_argument == invalid_argument;
  }

  // Each function returns its argument, or an invalid value if the statement's `invalid=` selects
  // it.
  Operand MakeOwnerOperand(const Object& object) const {
    return ReplaceWithNullIf(InvalidArgumentKind::kNullOwner, &object);
  }
  Operand MakeObjectOperand(const Object& object) const {
    return ReplaceWithNullIf(InvalidArgumentKind::kNullObject, &object);
  }
  Operand MakePointerOperand(const Operand& pointer) const {
    return ReplaceWithNullIf(InvalidArgumentKind::kNullPointer, pointer);
  }
  Operand MakeSizeOperand(uint64_t size) const {
    return HasInvalidArgument(InvalidArgumentKind::kZeroSize) ? 0 : size;
  }
  Operand MakeRegionOperand(const Size3& region) const;
  Operand MakeFlagsOperand(const Operand& flags) const;
  Operand MakeErrorCodeOperand() const;
  Operand ReplaceWithNullIf(InvalidArgumentKind invalid_argument, const Operand& operand) const {
    return HasInvalidArgument(invalid_argument) ? Operand(nullptr) : operand;
  }

  bool IssueCall(const ApiFunction& function, OperandList operands);
  // Appends the error code operand, issues the call, and declares `object` if the call succeeds.
  Object* CreateObject(Object object, const ApiFunction& function, OperandList operands);
  // Prepends the queue to `operands`, appends the wait list and the event, and issues the call.
  bool EnqueueCommand(const EnqueuedCommand& command, ApiConstant command_type,
                      const ApiFunction& function, OperandList operands, Object* mapping = nullptr);
  // Issues an enqueue call and declares its event.
  bool SubmitCall(const EnqueuedCommand& command, ApiConstant command_type, ApiCall call);

  static inline const Statement kDefaultStatement;  // has no call variant and no invalid argument

  const Script& script_;
  const ContextObjects& context_objects_;
  ObjectScope& scope_;
  CallBackend& backend_;
  const Statement* current_statement_ = &kDefaultStatement;
  const ExpectedError* expected_error_ = nullptr;
};

// Return the API flags of a memory object or a queue, with the names of their bits.
BitfieldOperand MakeMemoryFlags(cl_mem_flags value);
BitfieldOperand MakeQueueFlags(cl_command_queue_properties value);
ApiConstant GetApiConstant(ImageType type);
ApiConstant GetApiConstant(AddressingMode addressing);
ApiConstant GetApiConstant(FilterMode filter);
ApiConstant GetApiConstant(bool value);

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_CALLS_TRANSLATOR_H_
