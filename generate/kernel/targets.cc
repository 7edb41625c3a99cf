// The scenario that builds a batch launches each kernel once, so it contains everything needed to
// check the other kernels if one crashes the compiler. Later scenarios launch a few kernels each,
// with different data and NDRanges, so that one wrong result does not mask another. A batch that
// the driver rejects is bisected until the failing kernel is isolated.
#include "generate/kernel/targets.h"

#include <optional>
#include <utility>
#include <vector>

#include "generate/kernel/batch.h"

namespace clobber {
namespace kernels {
namespace {

constexpr size_t kRelaunchedKernelCount = 4;  // per scenario
constexpr int kRelaunchCount = 2;             // per kernel
// Isolating two of 16 kernels takes up to 7 splits. If more are needed, the cause is probably
// common to the batch, such as its build method, and a new batch is more likely to build.
constexpr int kMaxSplitsPerBatch = 7;

class BatchGenerator final : public Generator {
 public:
  explicit BatchGenerator(std::optional<WeightProfile> profile) : profile_(profile) {}

  void ExtendScenario(ScenarioBuilder& builder, Random& random) override {
    DiscardBatchIfNotBuilt(builder);
    if (batch_ && (relaunch_count_ < batch_->entries.size() || !builder.CanBuildProgram())) {
      RelaunchKernels(builder, random);
    } else if (builder.CanBuildProgram()) {
      AddNextBatch(builder, random);
    }
  }

 private:
  void DiscardBatchIfNotBuilt(const ScenarioBuilder& builder) {
    const CompileBudget* compile_budget = builder.GetOptions().compile_budget;
    if (!batch_ || !compile_budget || compile_budget->IsProgramBuilt(batch_->program)) return;
    const std::vector<BatchEntry>& entries = batch_->entries;
    // A batch that was relaunched did build, and has only been evicted from the driver's cache.
    if (relaunch_count_ == 0 && entries.size() > 1) {
      if (++split_count_ > kMaxSplitsPerBatch) {
        split_batches_.clear();
        return batch_.reset();
      }
      const auto middle = entries.begin() + entries.size() / 2;
      split_batches_.push_back(PackKernels(batch_->program, {entries.begin(), middle}));
      split_batches_.push_back(PackKernels(batch_->program, {middle, entries.end()}));
    }
    batch_.reset();
  }

  void AddNextBatch(ScenarioBuilder& builder, Random& random) {
    if (split_batches_.empty()) {
      batch_ = DrawBatch(builder, profile_, random);
      split_count_ = 0;
    } else {
      batch_ = std::move(split_batches_.back());
      split_batches_.pop_back();
    }
    relaunch_count_ = 0;
    if (!batch_ || !AddProgram(builder)) return;
    for (size_t kernel_index = 0; kernel_index < batch_->entries.size(); ++kernel_index) {
      const BatchEntry& entry = batch_->entries[kernel_index];
      if (const auto kernel = AddKernel(builder, kernel_index))
        AddLaunch(builder, *kernel, entry.source, entry.launch_parameters);
    }
  }

  void RelaunchKernels(ScenarioBuilder& builder, Random& random) {
    // A bug that became known after the build may exclude the whole program.
    if (!AddProgram(builder)) return batch_.reset();
    const uint64_t max_group_size = random.DrawOneIn(3) ? kDefaultMaxGroupSize : kMaxWorkGroupSize;
    for (size_t remaining_count = std::min(kRelaunchedKernelCount, batch_->entries.size());
         remaining_count > 0; --remaining_count) {
      const size_t kernel_index = relaunch_count_++ % batch_->entries.size();
      const BatchEntry& entry = batch_->entries[kernel_index];
      const std::optional<Name> kernel = AddKernel(builder, kernel_index);
      for (int launch_index = 0;
           kernel && launch_index < (entry.source.geometry.is_expensive ? 0 : kRelaunchCount);
           ++launch_index) {
        AddLaunch(builder, *kernel, entry.source,
                  {random.DrawBits(), entry.launch_parameters.use_small_values,
                   launch_index > 0 ? max_group_size : 0});
      }
    }
  }

  bool AddProgram(ScenarioBuilder& builder) {
    batch_->program.name = builder.AllocateName('p');
    return builder.AddStatement(batch_->program);
  }

  std::optional<Name> AddKernel(ScenarioBuilder& builder, size_t kernel_index) const {
    const DeclareProgram& program = batch_->program;
    const Name name = builder.AllocateName('k');
    if (!builder.AddStatement(
            DeclareKernel{name, program.name, program.source->kernels[kernel_index].name})) {
      return std::nullopt;
    }
    return name;
  }

  const std::optional<WeightProfile> profile_;
  std::optional<KernelBatch> batch_;
  size_t relaunch_count_ = 0;  // modulo the batch size, the index of the next kernel
  std::vector<KernelBatch> split_batches_;
  int split_count_ = 0;  // since the last call of DrawBatch()
};

}  // namespace
}  // namespace kernels

std::unique_ptr<Generator> MakeUnaryGenerator() {
  return std::make_unique<kernels::BatchGenerator>(kernels::WeightProfile::kUnary);
}

std::unique_ptr<Generator> MakeConstantGenerator() {
  return std::make_unique<kernels::BatchGenerator>(kernels::WeightProfile::kConstant);
}

std::unique_ptr<Generator> MakeKernelGenerator() {
  return std::make_unique<kernels::BatchGenerator>(std::nullopt);
}

}  // namespace clobber
