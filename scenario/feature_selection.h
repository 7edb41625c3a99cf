// The features that --focus and --exclude select, and the tests for them.
#ifndef CLOBBER_SCENARIO_FEATURE_SELECTION_H_
#define CLOBBER_SCENARIO_FEATURE_SELECTION_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"

namespace clobber {

struct FeatureGroup;  // scenario/feature_groups.h

// Immutable, and so thread-safe. The default selection has no focus and excludes nothing.
class FeatureSelection {
 public:
  using GroupList = std::vector<const FeatureGroup*>;

  // Fails for an unknown name, a focus that is not generated or that an exclusion prevents, and an
  // exclusion of calls that clobber needs.
  static absl::StatusOr<FeatureSelection> CreateFromNames(
      absl::Span<const std::string> focused_names, absl::Span<const std::string> excluded_names);
  static const FeatureSelection& GetDefault();

  const GroupList& GetFocusedGroups() const { return focused_groups_; }
  const GroupList& GetExcludedGroups() const { return excluded_groups_; }
  std::vector<std::string> GetFocusedNames() const;
  std::vector<std::string> GetExcludedNames() const;

  // Return an excluded group that contains the statement or one of the statements, or null.
  const FeatureGroup* FindExcludedGroup(const Statement& statement) const;
  const FeatureGroup* FindExcludedGroup(absl::Span<const Statement> statements) const;
  // Returns true if every statement with `keyword` is excluded.
  bool IsKeywordExcluded(Name keyword) const;
  bool IsWordExcluded(absl::string_view word) const { return excluded_words_.contains(word); }
  // Returns `device` without the excluded capabilities, so that generators do not try them.
  DeviceModel RemoveExcludedCapabilities(DeviceModel device) const;

  // Returns true if there is no focus, or if `statements` use a focused feature. Kernel source
  // counts only if a kernel object is created for it.
  bool SatisfiesFocus(absl::Span<const Statement> statements) const;
  // Returns true if there is no focus, or if the source of a kernel in `program` uses one.
  bool SatisfiesFocus(const clc::Program& program) const;
  absl::Status CheckFocusSupport(const DeviceModel& device) const;

 private:
  using WordMap = absl::flat_hash_map<absl::string_view, const FeatureGroup*>;

  bool IsGroupExcluded(absl::string_view name) const;
  bool IsFocusPrevented(const FeatureGroup& group) const;
  bool HasFocusedWord(const clc::Program& program, Name kernel) const;

  GroupList focused_groups_;
  GroupList excluded_groups_;
  WordMap focused_words_;
  WordMap excluded_words_;
};

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_FEATURE_SELECTION_H_
