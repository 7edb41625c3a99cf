// The state on which the rules in reference/host/rules.h operate.
#ifndef CLOBBER_REFERENCE_HOST_MODEL_STATE_H_
#define CLOBBER_REFERENCE_HOST_MODEL_STATE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "reference/host/call_validator.h"
#include "reference/host/objects.h"
#include "reference/host/synchronization_state.h"
#include "reference/kernel/interpreter.h"
#include "reference/plan.h"
#include "scenario/predicate.h"

namespace clobber {

struct ModelOptions {
  LeniencySet leniencies;  // only for the replay of an accepted script
  // The limit on the total size of memory objects and host blocks, including released ones.
  uint64_t max_bytes = uint64_t{4} << 30;
  uint64_t max_work = DeviceModel().max_work;
  // Set by scenario builders. A rejected launch then restores memory, which costs a copy, and a
  // program statement does not list all of its kernels' features.
  bool use_rollback = false;
  // A statement that would make one of these predicates match is rejected.
  absl::Span<const Predicate> known_bug_predicates;
  // Requests the last writer of byte `offset` in the expectation of statement `statement_index`.
  struct TraceQuery {
    size_t statement_index;
    uint64_t offset;
  };
  std::optional<TraceQuery> trace_query;
};

// An object that is known to have type T.
template <class T>
struct TypedObject {
  ObjectPtr object;
  T& operator*() const { return std::get<T>(object->kind); }
  T* operator->() const { return &**this; }
};

class ModelState {
 public:
  ModelState(const DeviceModel& device, const ModelOptions& options)
      : options(options), requirements(device), matcher(options.known_bug_predicates) {}

  // Returns null unless `name` exists and is visible to the current thread.
  const ObjectPtr* LookUpObject(Name name) const;
  // The Find methods add the found object's features to the current statement.
  absl::StatusOr<ObjectPtr> FindAnyObject(Name name);
  template <class T>
  absl::StatusOr<TypedObject<T>> FindObject(Name name) {
    ASSIGN_OR_RETURN(ObjectPtr object, FindAnyObject(name));
    if (!object->GetIfType<T>()) return MakeTypeMismatchError(*object, T::kTypeName);
    return TypedObject<T>{std::move(object)};
  }
  absl::StatusOr<TypedObject<MemoryObject>> FindBuffer(Name name);
  absl::StatusOr<TypedObject<MemoryObject>> FindImage(Name name);
  // An empty `name` selects the default queue.
  absl::StatusOr<size_t> FindQueueIndex(Name name);
  bool IsObjectVisible(const Object& object) const {
    return object.creator_thread == current_thread ||
           (object.creator_thread <= joined_thread_count && !has_own_context);
  }
  // Returns the elements of `live_objects` that have type T.
  template <class T>
  absl::Span<const Object* const> GetLiveObjects() const {
    static const size_t type_index = decltype(Object::kind)(T{}).index();
    return objects_by_type_[type_index];
  }

  bool IsNameInUse(Name name) const;
  absl::Status CheckNameUnused(Name name) const;
  // The new object stores the current statement's `inherited_features`.
  template <class T>
  const ObjectPtr& DeclareObject(Name name, T kind) {
    return RegisterObject(std::make_shared<Object>(Object{name, std::move(kind)}));
  }
  void RemoveObject(Object& object);

  // Resets the per-statement state for `current_statement`.
  void BeginStatement(const Statement& current_statement, size_t index);
  // Checks the scenario's limits. The amounts are added to the totals once the statement is
  // accepted.
  absl::Status ChargeBudget(uint64_t byte_count, uint64_t work_step_count);
  // Fails if the current statement, with its features so far, completes a known-bug predicate.
  absl::Status RejectIfKnownBug();
  // Calls RejectIfKnownBug(), then CallValidator::ValidateCall().
  absl::Status ValidateCall(const char* section);

  // Records a write to `box` of `storage`.
  void RecordWrite(Storage& storage, const StridedRegion& box, Scalar type,
                   std::vector<bool> changed_mask = {}) const;
  // Records that the current statement returns `box` of the storage, with the host layout
  // `host_box`.
  void AddExpectation(const Object& memory, const StridedRegion& box, const StridedRegion& host_box,
                      const Size3& origin = {});

  bool IsInThread() const { return current_thread != 0; }

  const ModelOptions options;
  RequirementCollector requirements;
  ExecutionPlan plan;

  // The named objects, oldest first.
  std::vector<ObjectPtr> live_objects;
  ChainDecomposition chains;
  SynchronizationState sync_state;
  std::vector<ObjectPtr> unset_user_events;
  bool has_releasing_callback = false;  // a callback may release a non-event object at any time

  int current_thread = 0;
  int joined_thread_count =
      0;  // threads up to this number have ended; their objects are visible to all
  bool has_own_context = false;
  absl::flat_hash_map<Name, int> thread_by_name;  // names declared since the last join
  bool is_in_repeat = false;
  bool is_in_epilogue = false;  // the limits do not apply

  uint64_t total_bytes = 0;
  uint64_t total_work = 0;
  PredicateMatcher matcher;
  std::optional<size_t> traced_writer_index;

  // State of the current statement.
  size_t statement_index = 0;
  CallValidator validator;
  Name command_name;
  FeatureSet features;
  FeatureSet inherited_features;
  uint64_t statement_bytes = 0;
  uint64_t statement_work = 0;
  std::optional<size_t> matched_predicate_index;
  std::optional<Timestamp> racing_command;  // an earlier command that must happen before it
  LaunchReport launch_report;

 private:
  static absl::Status MakeTypeMismatchError(const Object& object, absl::string_view expected_type);
  const ObjectPtr& RegisterObject(ObjectPtr object);

  absl::flat_hash_map<Name, ObjectPtr> objects_by_name_;
  std::array<std::vector<const Object*>, std::variant_size_v<decltype(Object::kind)>>
      objects_by_type_;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_HOST_MODEL_STATE_H_
