#include "generate/kernel/batch.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/format.h"
#include "base/status.h"
#include "generate/device_support.h"
#include "generate/focus.h"
#include "generate/kernel/focus.h"
#include "reference/host/limits.h"

namespace clobber::kernels {
namespace {

// The fixed cost of a build equals that of a few kernels. A larger batch would only slow down
// reduction.
constexpr size_t kKernelsPerBatch = 16;
constexpr int kMaxAttempts = 4 * kKernelsPerBatch;

}  // namespace

Dialect DrawBuildOptions(const Capabilities& capabilities, Random& random,
                         DeclareProgram& program) {
  program.standard = DrawStandard(random);
  if (!absl::c_linear_search(capabilities.c_versions, GetLanguageVersion(program.standard))) {
    program.standard = LanguageStandard::kDefault;
  }
  program.build_method = SelectSupportedBuildMethod(DrawBuildMethod(random), capabilities);
  program.is_unoptimized = random.DrawOneIn(8);
  program.has_argument_info = random.DrawOneIn(16);
  return {&capabilities, GetLanguageVersion(program.standard)};
}

absl::StatusOr<LaunchParameters> ValidateKernel(const ScenarioBuilder& builder,
                                                DeclareProgram program, const KernelSource& source,
                                                Random& random) {
  ASSIGN_OR_RETURN(program.source, clc::ParseProgram(source.text));
  const clc::Kernel& function = program.source->kernels[0];
  if (builder.MatchesKnownBug(program, function)) {
    return absl::CancelledError(std::format("kernel `{}` matches a known bug", function.name));
  }
  ScenarioBuilderOptions options = builder.GetOptions();
  options.compile_budget = nullptr;
  // Each kernel of a batch gets a share of a scenario's work, though few need theirs.
  options.max_work /= 4;
  ScenarioBuilder trial_builder(builder.GetDevice(), options);
  program.name = trial_builder.AllocateName('p');
  const Name kernel = trial_builder.AllocateName('k');
  if (!trial_builder.AddStatement(program) ||
      !trial_builder.AddStatement(DeclareKernel{kernel, program.name, function.name})) {
    return trial_builder.GetStatus();
  }
  for (const bool use_small_values : {false, false, true}) {
    const LaunchParameters launch_parameters{random.DrawBits(), use_small_values};
    if (AddLaunch(trial_builder, kernel, source, launch_parameters)) return launch_parameters;
  }
  if (!trial_builder.GetStatus().ok()) return trial_builder.GetStatus();
  return MakeUnsupportedError(
      std::format("an image format for the parameters of kernel `{}`", function.name));
}

KernelBatch PackKernels(DeclareProgram program_template, std::vector<BatchEntry> entries) {
  std::string text;
  for (const BatchEntry& entry : entries) text += entry.source.text;
  // Parsing cannot fail: each entry was parsed separately, and their names are distinct.
  program_template.source = clc::ParseProgram(text).value();
  return {std::move(program_template), std::move(entries)};
}

std::optional<KernelBatch> DrawBatch(const ScenarioBuilder& builder,
                                     std::optional<WeightProfile> profile, Random& random) {
  DeclareProgram program;
  const Capabilities& capabilities = builder.GetDevice().capabilities;
  Dialect dialect = DrawBuildOptions(capabilities, random, program);
  ApplySelectionToProgram(*builder.GetOptions().selection, capabilities, random, program);
  dialect.c_version = GetLanguageVersion(program.standard);
  const uint64_t swarm_seed = random.DrawBits();
  std::vector<BatchEntry> entries;
  for (int attempt_count = 0; attempt_count < kMaxAttempts && entries.size() < kKernelsPerBatch;
       ++attempt_count) {
    std::optional<KernelSource> source =
        SelectKernel(builder.GetOptions(), dialect, random, [&](const Dialect& kernel_dialect) {
          const GrammarWeights weights(profile ? *profile : DrawWeightProfile(random),
                                       {swarm_seed, random.DrawBits()});
          return GenerateKernel(entries.size(), kernel_dialect, weights, random);
        });
    if (!source) break;
    if (const absl::StatusOr<LaunchParameters> launch_parameters =
            ValidateKernel(builder, program, *source, random);
        launch_parameters.ok()) {
      entries.push_back({*std::move(source), *launch_parameters});
    }
  }
  if (entries.empty()) return std::nullopt;
  return PackKernels(std::move(program), std::move(entries));
}

}  // namespace clobber::kernels
