#include "generate/host/library.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "generate/device_support.h"
#include "generate/focus.h"
#include "reference/host/limits.h"
#include "scenario/feature_groups.h"

namespace clobber {
namespace {

// The total over all targets must be below the capacity of the executor's program cache.
constexpr size_t kMaxCachedPrograms = 12;
// Each kernel lengthens every scenario that declares its program.
constexpr int kKernelsPerProgram = 6;

// Known bugs may exclude every kernel, and detecting that costs as much as many scenarios.
constexpr int kBackoffRequestCount = 20'000;

DeclareProgram DrawProgramOptions(const Capabilities& capabilities, Random& random) {
  DeclareProgram program{.is_unoptimized = random.DrawOneIn(10),
                         .has_argument_info = random.DrawOneIn(4)};
  if (random.DrawOneIn(3) && absl::c_linear_search(capabilities.c_versions, 300)) {
    program.standard = LanguageStandard::kCl30;
  } else if (random.DrawOneIn(4) && absl::c_linear_search(capabilities.c_versions, 200)) {
    program.standard = LanguageStandard::kCl20;
  }
  if (random.DrawOneIn(5))
    program.build_method =
        random.PickElement({BuildMethod::kLink, BuildMethod::kBinary, BuildMethod::kSplitSource,
                            BuildMethod::kLibrary, BuildMethod::kCallback, BuildMethod::kRebuild});
  program.build_method = SelectSupportedBuildMethod(program.build_method, capabilities);
  return program;
}

KernelSpec GenerateKernelForTarget(Target target, const KernelRequest& request, Random& random) {
  const bool has_images = request.capabilities[Limit::kImageSupport] != 0;
  if (target == Target::kImage && has_images) return GenerateImageKernel(request, random);
  if (target != Target::kCommands) return GenerateArgumentsKernel(request, random);
  return has_images && random.DrawOneIn(6) ? GenerateImageKernel(request, random)
                                           : GenerateBufferMixingKernel(request, random);
}

}  // namespace

void KernelLibrary::GenerateProgram(const ScenarioBuilder& builder, Random& random) {
  ProgramEntry entry{DrawProgramOptions(builder.GetDevice().capabilities, random)};
  const FeatureSelection& selection = *builder.GetOptions().selection;
  ApplySelectionToProgram(selection, builder.GetDevice().capabilities, random, entry.program);
  // If the target can satisfy the focus only through a kernel's source, each kernel must have it.
  const bool needs_focused_source = absl::c_none_of(
      selection.GetFocusedGroups(),
      [](const FeatureGroup* group) { return CanGenerateGroup(Target::kApi, *group); });
  const bool needs_offset_support =
      absl::c_any_of(selection.GetFocusedGroups(), [this](const FeatureGroup* group) {
        return group->name == "global-offsets" && CanGenerateGroup(target_, *group);
      });
  std::string source;
  for (int attempt_count = 0; attempt_count < 100 && entry.kernel_specs.size() < kKernelsPerProgram;
       ++attempt_count) {
    KernelSpec kernel_spec =
        GenerateKernelForTarget(target_,
                                {absl::StrCat("f", entry.kernel_specs.size()),
                                 builder.GetDevice().capabilities, entry.program.standard},
                                random);
    const auto parsed_kernel = clc::ParseProgram(kernel_spec.source);
    RequirementCollector requirements(builder.GetDevice());
    if (!parsed_kernel.ok() || (needs_offset_support && !kernel_spec.has_offset_support) ||
        selection.FindExcludedGroup(Statement{DeclareProgram{.source = *parsed_kernel}}) ||
        (needs_focused_source && !selection.SatisfiesFocus(**parsed_kernel)) ||
        builder.MatchesKnownBug(entry.program, (*parsed_kernel)->kernels[0]) ||
        !clc::AddBuildRequirements(**parsed_kernel, GetLanguageVersion(entry.program.standard),
                                   requirements)
             .ok()) {
      continue;
    }
    source += kernel_spec.source;
    entry.kernel_specs.push_back(std::move(kernel_spec));
  }
  auto program = clc::ParseProgram(source);
  consecutive_failure_count_ = entry.kernel_specs.empty() ? consecutive_failure_count_ + 1 : 0;
  backoff_request_count_ = consecutive_failure_count_ > 8 ? kBackoffRequestCount : 0;
  if (!program.ok() || entry.kernel_specs.empty()) return;
  entry.program.source = *std::move(program);
  if (entries_.size() == kMaxCachedPrograms) entries_.pop_front();
  entries_.push_back(std::move(entry));
}

std::optional<TypedObject<ProgramObject>> KernelLibrary::PickOrCreateProgram(
    ScenarioBuilder& builder, Random& random) {
  if (!CheckCompilerSupport(builder.GetDevice().capabilities).ok()) return std::nullopt;
  auto declared_program = builder.PickObject<ProgramObject>(
      random, [this](const ProgramObject& candidate) { return FindKernelSpecs(candidate); });
  if (declared_program && !random.DrawOneIn(8)) return declared_program;
  // Generating a program may evict an entry, so it requires that `builder` uses none.
  const bool needs_new_program =
      !declared_program && builder.CanBuildProgram() && --backoff_request_count_ < 0;
  // Except for the image target, all workers generate the same first program, which is then in the
  // driver's cache.
  Random fixed_seed_random(consecutive_failure_count_);
  if (needs_new_program)
    GenerateProgram(builder,
                    entries_.empty() && target_ != Target::kImage ? fixed_seed_random : random);
  if (entries_.empty()) return std::nullopt;
  // Prefer the newest program, which is the least tested.
  DeclareProgram program =
      (needs_new_program || random.DrawOneIn(3) ? entries_.back() : random.PickElement(entries_))
          .program;
  const Name name = program.name = builder.AllocateName('p');
  return builder.AddStatement(std::move(program)) ? builder.GetObject<ProgramObject>(name)
                                                  : declared_program;
}

const std::vector<KernelSpec>* KernelLibrary::FindKernelSpecs(const ProgramObject& program) const {
  for (const ProgramEntry& entry : entries_) {
    if (entry.program.source == program.source) return &entry.kernel_specs;
  }
  return nullptr;
}

}  // namespace clobber
