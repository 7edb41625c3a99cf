#include "generate/focus.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <numeric>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/format.h"
#include "base/status.h"
#include "generate/host/actions.h"
#include "generate/host/swarm_config.h"
#include "scenario/feature_groups.h"

namespace clobber {
namespace {

struct KeywordAction {
  absl::string_view keyword;
  void (*action)(CommandEmitter&);
};
constexpr KeywordAction kKeywordActions[] = {
    {"launch", AddLaunch},
    {"kernel", AddKernel},
    {"clone", AddKernelClone},
    {"set", AddSetArguments},
    {"buffer", AddBuffer},
    {"image", AddImage},
    {"sampler", AddSampler},
    {"queue", AddQueue},
    {"read", AddRead},
    {"write", AddWrite},
    {"fill", AddFill},
    {"copy", AddCopy},
    {"read_rect", AddReadRect},
    {"write_rect", AddWriteRect},
    {"copy_rect", AddCopyRect},
    {"map", AddMap},
    {"read_image", AddReadImage},
    {"write_image", AddWriteImage},
    {"fill_image", AddFillImage},
    {"copy_image", AddCopyImage},
    {"image_to_buffer", AddCopyImageToBuffer},
    {"buffer_to_image", AddCopyBufferToImage},
    {"map_image", AddMapImage},
    {"unmap", AddUnmap},
    {"migrate", AddMigration},
    {"marker", AddMarker},
    {"barrier", AddBarrier},
    {"flush", AddFlush},
    {"finish", AddFinish},
    {"wait", AddWait},
    {"user_event", AddUserEvent},
    {"signal", AddSignal},
    {"retain", AddRetain},
    {"release", AddRelease},
    {"callback", AddEventCallback},
    {"on_destroy", AddDestructorCallback},
    {"query", AddQuery},
};

// The minimum of a probability under a focus.
struct FocusProbability {
  absl::string_view group_name;
  int SwarmConfig::* member;
  int percent;
};
constexpr FocusProbability kFocusProbabilities[] = {
    {"sub-buffers", &SwarmConfig::view_percent, 70},
    {"host-pointers", &SwarmConfig::backing_percent, 95},
    {"svm", &SwarmConfig::svm_percent, 60},
    {"queues", &SwarmConfig::extra_queue_percent, 85},
    {"out-of-order-queues", &SwarmConfig::extra_queue_percent, 85},
    {"multiple-devices", &SwarmConfig::extra_queue_percent, 85},
    {"profiling", &SwarmConfig::extra_queue_percent, 85},
    {"profiling", &SwarmConfig::event_percent, 80},
    {"callbacks", &SwarmConfig::event_percent, 60},
    {"wait", &SwarmConfig::event_percent, 60},
    {"user-events", &SwarmConfig::user_event_wait_percent, 50},
    {"user-events", &SwarmConfig::event_percent, 40},
    {"invalid-calls", &SwarmConfig::invalid_call_percent, 60},
};

bool IsBuildOptionGroup(const FeatureGroup& group) {
  return !group.fields.empty() && std::ranges::contains(group.keywords, "program"_name);
}

// Sets the flag or enum field `option.key`. If `is_enabled` is false, only resets that value.
void SetBuildOption(Feature option, bool is_enabled, DeclareProgram& program) {
  if (option.key == "unoptimized"_name) {
    program.is_unoptimized = is_enabled;
  } else if (is_enabled) {
    program.build_method = ParseEnum<BuildMethod>(option.value.GetText()).value();
  } else if (GetInternedName(program.build_method) == option.value) {
    program.build_method = BuildMethod::kSource;
  }
}

std::string JoinTargetNames(absl::Span<const Target> targets) {
  return absl::StrJoin(targets, ", ", [](std::string* text, Target target) {
    absl::StrAppend(text, GetEnumName(target));
  });
}

}  // namespace

bool CanGenerateGroup(Target target, const FeatureGroup& group) {
  if (IsBuildOptionGroup(group)) return IsCompilerTarget(target);
  if (IsCompilerTarget(target)) {
    // These queries exist only for some image types, and only the image target generates them.
    constexpr absl::string_view kImageTargetFunctions[] = {"get_image_height", "get_image_depth",
                                                           "get_image_dim", "get_image_array_size"};
    return group.words.empty() ? std::ranges::contains(group.keywords, "launch"_name)
                               : !std::ranges::contains(kImageTargetFunctions, group.name);
  }
  if (group.name == "global-offsets") return target == Target::kArgs || target == Target::kApi;
  if (group.keywords.empty() && group.fields.empty())
    return target == Target::kImage && group.capability == OptionalCapability::kImages;
  return !std::ranges::contains(group.keywords, "thread"_name);
}

absl::StatusOr<std::vector<Target>> SelectTargets(absl::Span<const Target> targets,
                                                  const FeatureSelection& selection,
                                                  const DeviceModel& device) {
  RETURN_IF_ERROR(selection.CheckFocusSupport(device));
  const FeatureSelection::GroupList& focused_groups = selection.GetFocusedGroups();
  std::vector<Target> selected_targets;
  for (const Target target : targets) {
    const bool is_excluded =
        ((IsCompilerTarget(target) || target == Target::kArgs) &&
         selection.IsKeywordExcluded("launch"_name)) ||
        (target == Target::kImage && selection.IsKeywordExcluded("read_image"_name));
    const auto can_generate = [target](const FeatureGroup* group) {
      return CanGenerateGroup(target, *group);
    };
    if (!is_excluded &&
        (focused_groups.empty() || std::ranges::any_of(focused_groups, can_generate)))
      selected_targets.push_back(target);
  }
  for (const FeatureGroup* group : focused_groups) {
    const auto can_generate = [group](Target target) { return CanGenerateGroup(target, *group); };
    if (std::ranges::any_of(selected_targets, can_generate)) continue;
    std::vector<Target> capable_targets;
    std::ranges::copy_if(GetEnumValues<Target>(), std::back_inserter(capable_targets),
                         can_generate);
    return absl::InvalidArgumentError(
        std::format("--focus: '{}' is not generated by TARGET {}; expected {}", group->name,
                    JoinTargetNames(targets),
                    capable_targets.empty() ? "`clobber stress`"
                                            : "one of " + JoinTargetNames(capable_targets)));
  }
  if (!selected_targets.empty()) return selected_targets;
  return absl::InvalidArgumentError(
      std::format("--exclude {} leaves nothing to generate for TARGET {}",
                  absl::StrJoin(selection.GetExcludedNames(), ","), JoinTargetNames(targets)));
}

void ApplySelectionToSwarm(const FeatureSelection& selection, SwarmConfig& swarm_config) {
  if (selection.GetFocusedGroups().empty() && selection.GetExcludedGroups().empty()) return;
  std::vector<int>& weights = swarm_config.action_weights;
  std::vector<void (*)(CommandEmitter&)> focused_actions;
  for (const auto& [keyword_text, action] : kKeywordActions) {
    const Name keyword(keyword_text);
    const auto has_keyword = [keyword](const FeatureGroup* group) {
      return std::ranges::contains(group->keywords, keyword);
    };
    if (selection.IsKeywordExcluded(keyword)) {
      for (size_t i = 0; i < weights.size(); ++i) weights[i] *= swarm_config.actions[i] != action;
    } else if (std::ranges::any_of(selection.GetFocusedGroups(), has_keyword)) {
      focused_actions.push_back(action);
    }
  }
  // At least a third of the steps go to the focus, and the rest cross it with other commands.
  const int total_weight = std::reduce(weights.begin(), weights.end());
  for (const auto action : focused_actions) {
    swarm_config.actions.push_back(action);
    weights.push_back(1 + total_weight / 2 / static_cast<int>(focused_actions.size()));
  }
  // `read` cannot be excluded, so the weights never sum to 0.
  swarm_config.actions.push_back(AddRead);
  weights.push_back(1);
  for (const FocusProbability& row : kFocusProbabilities) {
    if (std::ranges::contains(
            selection.GetFocusedGroups(), row.group_name,
            [](const FeatureGroup* group) -> absl::string_view { return group->name; }))
      swarm_config.*row.member = std::max(swarm_config.*row.member, row.percent);
  }
}

void ApplySelectionToProgram(const FeatureSelection& selection, const Capabilities& capabilities,
                             Random& random, DeclareProgram& program) {
  std::vector<Feature> focused_options;
  for (const FeatureGroup* group : selection.GetFocusedGroups()) {
    if (IsBuildOptionGroup(*group))
      focused_options.insert(focused_options.end(), group->fields.begin(), group->fields.end());
    // OpenCL C 1.1 lacks some built-in functions and most image types.
    if (!group->words.empty() && program.standard == LanguageStandard::kCl11)
      program.standard = LanguageStandard::kDefault;
    const bool needs_version_2_0 = group->capability == OptionalCapability::kOpenClC20 ||
                                   group->capability == OptionalCapability::kWorkGroupFunctions;
    if (needs_version_2_0 && program.standard < LanguageStandard::kCl20) {
      program.standard = std::ranges::contains(capabilities.c_versions, 300)
                             ? LanguageStandard::kCl30
                             : LanguageStandard::kCl20;
    }
  }
  std::erase_if(focused_options, [&selection](Feature option) {
    return std::ranges::any_of(selection.GetExcludedGroups(), [option](const FeatureGroup* group) {
      return std::ranges::contains(group->fields, option);
    });
  });
  if (!focused_options.empty()) SetBuildOption(random.PickElement(focused_options), true, program);
  for (const FeatureGroup* group : selection.GetExcludedGroups()) {
    if (!IsBuildOptionGroup(*group)) continue;
    for (const Feature option : group->fields) SetBuildOption(option, false, program);
  }
}

}  // namespace clobber
