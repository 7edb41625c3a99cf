#include "triage/signature.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "reduce/crash_site.h"
#include "reduce/feature_roles.h"
#include "reduce/symptoms.h"

namespace clobber {
namespace {

// The innermost frames alone are often a helper that unrelated bugs share, such as a lock.
constexpr size_t kKeyFrameCount = 3;

// Returns the line of `output` with a failed assertion or a panic, without a process or thread
// name.
absl::string_view FindAssertionMessage(absl::string_view output) {
  for (const absl::string_view line : absl::StrSplit(output, '\n')) {
    for (const char* marker : {"Assertion ", "panicked at ", "UNREACHABLE ", "LLVM ERROR"}) {
      if (const size_t offset = line.find(marker); offset != line.npos) return line.substr(offset);
    }
  }
  return "";
}

void AddFramesKey(const Failure& failure, Signature& signature) {
  std::vector<std::string> frames = GetFaultingFrames(failure);
  if (frames.empty()) return;
  // The innermost frames of an abort belong to the driver's error reporting.
  if (failure.symptom != "SIGABRT") frames.resize(std::min(frames.size(), kKeyFrameCount));
  signature.AddKey(absl::StrCat("frames: ", failure.symptom, " in ", absl::StrJoin(frames, " < "),
                                " ", FindAssertionMessage(failure.detail)));
}

// Returns true if the symptom states one rule that few faults can break. Any fault in ordering can
// cause an early or missing event, and any wrong pitch a write outside a region.
bool IsSpecificRule(const Failure& failure) {
  switch (failure.category) {
    case SymptomCategory::kWrongQueryResult:
      return failure.query_parameter != "CL_EVENT_COMMAND_EXECUTION_STATUS"_name;
    case SymptomCategory::kInvalidCallResult:
      return true;
    case SymptomCategory::kOther:
      return !failure.symptom.empty() && failure.blamed_command.keyword != "held"_name;
    default:
      return false;
  }
}

// These functions return the errors of earlier commands.
bool IsSynchronizationFunction(Name function_name) {
  return function_name == "clFinish"_name || function_name == "clFlush"_name ||
         function_name == "clWaitForEvents"_name;
}

}  // namespace

void Signature::AddKey(absl::string_view key) {
  std::string printable_key(key);
  std::ranges::replace_if(printable_key, [](char c) { return !absl::ascii_isprint(c); }, ' ');
  absl::RemoveExtraAsciiWhitespace(&printable_key);
  if (!FindSharedKey({{printable_key}})) keys.push_back(printable_key);
}

std::optional<std::string> Signature::FindSharedKey(const Signature& other) const {
  const auto key = std::ranges::find_first_of(
      keys, other.keys,
      [](const std::string& a, const std::string& b) { return absl::EqualsIgnoreCase(a, b); });
  return key == keys.end() ? std::nullopt : std::optional(*key);
}

Signature MakeFailureSignature(const Failure& failure, const FeatureSet& features) {
  Signature signature;
  if (failure.invalid_call != InvalidCall::kNone && failure.kind != FailureKind::kWrongResult) {
    const Name function_name =
        failure.api_function.empty() ? failure.blamed_command.keyword : failure.api_function;
    signature.AddKey(
        absl::StrCat("invalid call: ", GetEnumName(failure.kind), " in ", function_name.GetText()));
  }
  switch (failure.kind) {
    case FailureKind::kCrash:
      AddFramesKey(failure, signature);
      break;
    case FailureKind::kBuildFailure:
      if (const std::string log = NormalizeBuildLog(failure.build_log); !log.empty())
        signature.AddKey("build log: " + log);
      break;
    case FailureKind::kHang:  // every hang waits in the same few functions
    case FailureKind::kLeak:
      break;
    default:
      if (failure.invalid_call != InvalidCall::kNone) break;
      if (failure.category == SymptomCategory::kUnexpectedStatus &&
          !IsSynchronizationFunction(failure.api_function))
        signature.AddKey("status: " + failure.symptom);
      if (IsSpecificRule(failure)) signature.AddKey("rule: " + failure.symptom);
  }
  if (failure.blamed_command.keyword == "launch"_name && IsZeroSignMismatch(failure)) {
    for (const Feature feature : features) {
      if (IsRareFeature(feature))
        signature.AddKey(absl::StrCat("sign of zero: ", feature.key.GetText()));
    }
  }
  return signature;
}

std::string MakeFeaturesKey(absl::string_view title) { return absl::StrCat("features: ", title); }

}  // namespace clobber
