#include "reference/host/model_state.h"

#include <algorithm>

#include "base/format.h"
#include "scenario/fields.h"

namespace clobber {
namespace {

constexpr size_t kMaxLiveObjects = 200'000;

// Returns the last statement that changed the byte at `byte_offset`, or else the last that may have
// written it.
std::optional<size_t> FindLastWriter(const Storage& storage, uint64_t byte_offset) {
  std::optional<size_t> candidate_index;
  for (size_t i = storage.write_records.size(); i-- > 0;) {
    const WriteRecord& write_record = storage.write_records[i];
    if (!write_record.box.ContainsOffset(byte_offset)) continue;
    if (write_record.changed_mask.empty())
      return i == 0 && candidate_index ? candidate_index : write_record.statement_index;
    if (write_record.changed_mask[byte_offset - write_record.box.offset])
      return write_record.statement_index;
    if (!candidate_index) candidate_index = write_record.statement_index;
  }
  return candidate_index;
}

}  // namespace

const ObjectPtr* ModelState::LookUpObject(Name name) const {
  const auto entry = objects_by_name_.find(name);
  return entry != objects_by_name_.end() && IsObjectVisible(*entry->second) ? &entry->second
                                                                            : nullptr;
}

absl::StatusOr<ObjectPtr> ModelState::FindAnyObject(Name name) {
  if (const ObjectPtr* object = LookUpObject(name)) {
    features.AddFeatures((*object)->features);
    return *object;
  }
  return absl::InvalidArgumentError(
      objects_by_name_.contains(name)
          ? std::format("object `{}` belongs to another thread or context", name)
          : std::format("object `{}` is not defined: it is released, not yet declared, or "
                        "misspelled (names are case-sensitive)",
                        name));
}

absl::Status ModelState::MakeTypeMismatchError(const Object& object,
                                               absl::string_view expected_type) {
  return absl::InvalidArgumentError(std::format("object `{}` has type {}; expected {}", object.name,
                                                object.GetTypeName(), expected_type));
}

absl::StatusOr<TypedObject<MemoryObject>> ModelState::FindBuffer(Name name) {
  absl::StatusOr<TypedObject<MemoryObject>> buffer = FindObject<MemoryObject>(name);
  if (buffer.ok() && (*buffer)->image) return MakeTypeMismatchError(*buffer->object, "buffer");
  return buffer;
}

absl::StatusOr<TypedObject<MemoryObject>> ModelState::FindImage(Name name) {
  absl::StatusOr<TypedObject<MemoryObject>> image = FindObject<MemoryObject>(name);
  if (image.ok() && !(*image)->image) return MakeTypeMismatchError(*image->object, "image");
  return image;
}

absl::StatusOr<size_t> ModelState::FindQueueIndex(Name name) {
  if (name.empty()) return sync_state.default_queue_index;
  ASSIGN_OR_RETURN(const TypedObject<QueueObject> queue, FindObject<QueueObject>(name));
  return queue->queue_index;
}

bool ModelState::IsNameInUse(Name name) const {
  return objects_by_name_.contains(name) || thread_by_name.contains(name);
}

absl::Status ModelState::CheckNameUnused(Name name) const {
  if (name.empty()) return absl::InvalidArgumentError("the name of the new object is empty");
  if (objects_by_name_.contains(name)) {
    return absl::InvalidArgumentError(std::format("object name `{}` is already in use", name));
  }
  if (const auto owner = thread_by_name.find(name);
      owner != thread_by_name.end() && owner->second != current_thread) {
    return absl::InvalidArgumentError(std::format(
        "object name `{}` is already used by concurrent thread {}", name, owner->second));
  }
  if (live_objects.size() >= kMaxLiveObjects) {
    return MakeLimitError(
        std::format("object `{}` exceeds the limit of {} live objects", name, kMaxLiveObjects));
  }
  return absl::OkStatus();
}

const ObjectPtr& ModelState::RegisterObject(ObjectPtr object) {
  object->creator_thread = current_thread;
  object->features = inherited_features;
  objects_by_name_[object->name] = object;
  objects_by_type_[object->kind.index()].push_back(object.get());
  if (IsInThread()) thread_by_name[object->name] = current_thread;
  return live_objects.emplace_back(std::move(object));
}

void ModelState::RemoveObject(Object& object) {
  object.reference_count = 0;
  const auto position = std::find_if(
      live_objects.rbegin(), live_objects.rend(),
      [&object](const ObjectPtr& live_object) { return live_object.get() == &object; });
  std::vector<const Object*>& same_type_objects = objects_by_type_[object.kind.index()];
  same_type_objects.erase(
      std::next(std::find(same_type_objects.rbegin(), same_type_objects.rend(), &object)).base());
  objects_by_name_.erase(object.name);
  live_objects.erase(std::next(position).base());
}

void ModelState::BeginStatement(const Statement& current_statement, size_t index) {
  statement_index = index;
  validator = CallValidator(current_statement);
  command_name = GetCommandSpec(current_statement).keyword;
  features.ClearFeatures();
  inherited_features.ClearFeatures();
  statement_bytes = statement_work = 0;
}

absl::Status ModelState::ChargeBudget(uint64_t byte_count, uint64_t work_step_count) {
  if (is_in_epilogue) return absl::OkStatus();
  if (byte_count > options.max_bytes - total_bytes - statement_bytes) {
    return MakeLimitError(std::format(
        "adding {} bytes to {} exceeds the limit of {} MiB for a scenario's objects and transfers",
        byte_count, total_bytes + statement_bytes, options.max_bytes >> 20));
  }
  if (work_step_count > options.max_work - total_work - statement_work) {
    return MakeLimitError(
        std::format("adding {} work steps to {} exceeds the limit of {} for a scenario's commands",
                    work_step_count, total_work + statement_work, options.max_work));
  }
  statement_bytes += byte_count;
  statement_work += work_step_count;
  return absl::OkStatus();
}

absl::Status ModelState::RejectIfKnownBug() {
  matched_predicate_index = matcher.FindCompletedPredicate(command_name, features);
  return matched_predicate_index ? absl::AbortedError("the statement matches a known-bug predicate")
                                 : absl::OkStatus();
}

absl::Status ModelState::ValidateCall(const char* section) {
  if (const char* identifier = validator.GetFaultIdentifier())
    features.AddFeature("fault"_name, Name(identifier));
  RETURN_IF_ERROR(RejectIfKnownBug());
  absl::Status status = validator.ValidateCall(section);
  // A statement inside `repeat` is validated in each iteration.
  const bool is_first_validation = statement_index == plan.script.statements.size();
  if (const std::optional<Leniency> leniency = validator.GetLeniency();
      leniency && is_first_validation && validator.GetExpectedError())
    plan.lenient_errors.emplace_back(statement_index, *leniency);
  return status;
}

void ModelState::RecordWrite(Storage& storage, const StridedRegion& box, Scalar type,
                             std::vector<bool> changed_mask) const {
  storage.last_written_type = type;
  if (options.trace_query)
    storage.write_records.push_back({statement_index, box, std::move(changed_mask)});
}

void ModelState::AddExpectation(const Object& memory, const StridedRegion& box,
                                const StridedRegion& host_box, const Size3& origin) {
  const MemoryObject& object = *memory.GetIfType<MemoryObject>();
  const Storage& storage = *object.storage;
  Expectation& expectation =
      plan.expectations.emplace_back(Expectation{.statement_index = statement_index,
                                                 .object_name = memory.name,
                                                 .host_box = host_box,
                                                 .type = storage.last_written_type,
                                                 .source_box = box,
                                                 .origin = origin});
  expectation.source_box.offset -= object.offset;
  if (object.image) expectation.format = object.image->GetFormat();
  if (box.GetEndOffset() - box.offset == box.GetByteCount()) {
    expectation.bytes = storage.bytes.CopySlice(box.offset, box.GetByteCount());
  } else {
    expectation.bytes = Bytes(std::vector<uint8_t>(box.GetByteCount()));
    expectation.bytes.CopyBytes(box.MakePackedRegion(), storage.bytes, box);
  }
  if (options.trace_query && options.trace_query->statement_index == statement_index) {
    traced_writer_index = FindLastWriter(storage, box.GetByteOffset(options.trace_query->offset));
  }
}

}  // namespace clobber
