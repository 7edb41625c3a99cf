#include "generate/kernel/focus.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "clc/builtins.h"
#include "clc/lexer.h"
#include "generate/feature_counts.h"
#include "generate/focus.h"
#include "generate/kernel/objects.h"
#include "generate/kernel/rules.h"
#include "scenario/feature_groups.h"

namespace clobber::kernels {
namespace {

// The rarest built-ins, such as atom_xor, occur in about 2% of the kernels that focus on them.
constexpr int kMaxFocusAttempts = 1000;
constexpr int kCoverageCandidateCount = 8;
// The build time that each kernel adds regardless of its length, in bytes of source.
constexpr uint64_t kKernelOverheadBytes = 600;

// Returns a statement that initializes a variable with an expression of `rule`.
OptionalText DeclareWithRule(KernelWriter& writer, ExpressionRule rule, ValueType type) {
  const OptionalText value = rule(writer, {type, ValueRange::GetTypeRange(type.scalar), 1});
  if (!value) return std::nullopt;
  return DeclareVariable(writer, clc::MakeNumberType(type), ValueRange::GetTypeRange(type.scalar),
                         *value);
}

OptionalText GenerateBuiltinStatement(KernelWriter& writer, const clc::BuiltinCall& call) {
  using enum clc::BuiltinFamily;
  const ValueType vector_type{call.is_half ? Scalar::kFloat : writer.DrawPreferredScalar(),
                              call.width};
  switch (call.family) {
    case kWorkItem:
      return DeclareWithRule(writer, GenerateWorkItemQuery, {Scalar::kUint});
    case kBarrier:
      return writer.random.PickElement({GenerateBarrier, GenerateExchange})(writer);
    case kFence:
      return GenerateFence(writer);
    case kVectorLoad:
      return DeclareWithRule(writer, GenerateVectorLoad, vector_type);
    case kVectorStore:
      writer.SetPreferredType(vector_type);
      return GenerateVectorStore(writer);
    case kReadImage:
    case kImageQuery:
      return DeclareWithRule(writer, GenerateImageRead, {call.color_type, 4});
    case kWriteImage:
      return GenerateImageWrite(writer);
    case kAtomic:
      return GenerateAtomic(writer);
    case kAsyncCopy:
    case kWait:
    case kPrefetch:
      return GenerateAsyncCopy(writer);
    case kCollective:
      return GenerateCollective(writer);
    case kDualResult:
      return GenerateOutputPointerCall(writer);
  }
  return std::nullopt;
}

std::optional<KernelSource> GenerateFocusedKernel(
    const FeatureSelection& selection, Dialect dialect, Random& random,
    absl::FunctionRef<KernelSource(const Dialect&)> generate_kernel) {
  std::vector<const FeatureGroup*> groups;
  for (const FeatureGroup* group : selection.GetFocusedGroups()) {
    if (!group->words.empty() && CanGenerateGroup(Target::kKernel, *group)) groups.push_back(group);
  }
  if (groups.empty()) return generate_kernel(dialect);
  const FeatureGroup& group = *random.PickElement(groups);
  for (int attempt_count = 0; attempt_count < kMaxFocusAttempts; ++attempt_count) {
    dialect.focus_word = random.PickElement(group.words);
    KernelSource source = generate_kernel(dialect);
    bool has_focused_word = false, has_excluded_word = false;
    for (const clc::Token& token : clc::TokenizeSource(source.text)) {
      if (token.kind != clc::Token::Kind::kWord) continue;
      has_focused_word = has_focused_word || std::ranges::contains(group.words, token.text);
      has_excluded_word = has_excluded_word || selection.IsWordExcluded(token.text);
    }
    if (has_focused_word && !has_excluded_word) return source;
  }
  return std::nullopt;
}

std::vector<uint64_t> ListKernelFingerprints(const KernelSource& source) {
  std::vector<uint64_t> fingerprints;
  const auto program = clc::ParseProgram(source.text);
  if (!program.ok()) return fingerprints;
  for (const Feature feature : (*program)->kernels[0].features) {
    // The key alone counts too, so that a new function outranks a new type for a covered one.
    fingerprints.push_back(feature.key.GetFingerprint());
    fingerprints.push_back(FeatureCounts::ComputeFingerprint(feature));
  }
  std::ranges::sort(fingerprints);
  fingerprints.erase(std::ranges::unique(fingerprints).begin(), fingerprints.end());
  return fingerprints;
}

}  // namespace

OptionalText GenerateFocusStatement(KernelWriter& writer) {
  const absl::string_view word = writer.dialect.focus_word;
  if (const clc::BuiltinCall* call = clc::FindBuiltin(word))
    return GenerateBuiltinStatement(writer, *call);
  if (clc::ResolvePureCall(word, {})) return GenerateNamedCall(writer, word);
  if (word == "for" || word == "while" || word == "do") return GenerateLoop(writer);
  if (word == "switch") return GenerateSwitch(writer);
  if (word == "struct" || word == "union") return DeclareAggregate(writer);
  if (word == "local")
    return writer.random.PickElement({DeclareLocalElement, GenerateExchange})(writer);
  if (word == "constant")
    return DeclareWithRule(writer, GenerateConstantRead, writer.DrawPreferredType());
  for (const ValueType type : clc::GetArithmeticTypes()) {
    if (clc::FormatValueType(type) != word) continue;
    if (writer.dialect.HasScalarType(type.scalar)) writer.SetPreferredType(type);
    return DeclareNumber(writer);
  }
  // The remaining words are image and sampler types.
  return DeclareWithRule(writer, GenerateImageRead, {Scalar::kFloat, 4});
}

std::optional<KernelSource> SelectKernel(
    const ScenarioBuilderOptions& options, Dialect dialect, Random& random,
    absl::FunctionRef<KernelSource(const Dialect&)> generate_kernel) {
  if (!options.kernel_feature_counts)
    return GenerateFocusedKernel(*options.selection, dialect, random, generate_kernel);
  std::optional<KernelSource> best_source;
  uint64_t best_score = 0;
  for (int candidate_index = 0; candidate_index < kCoverageCandidateCount; ++candidate_index) {
    std::optional<KernelSource> source =
        GenerateFocusedKernel(*options.selection, dialect, random, generate_kernel);
    if (!source) break;
    const uint64_t score =
        options.kernel_feature_counts->ScoreNovelty(ListKernelFingerprints(*source)) /
        (source->text.size() + kKernelOverheadBytes);
    if (best_source && score <= best_score) continue;
    best_source = std::move(source);
    best_score = score;
  }
  if (best_source) options.kernel_feature_counts->RecordUses(ListKernelFingerprints(*best_source));
  return best_source;
}

}  // namespace clobber::kernels
