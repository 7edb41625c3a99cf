#include "triage/opencl_names.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "clc/builtins.h"
#include "clc/function_names.h"
#include "clc/operations.h"
#include "driver/calls/translator.h"
#include "reduce/feature_roles.h"
#include "reference/plan.h"
#include "scenario/feature_registry.h"
#include "scenario/fields.h"
#include "triage/severity.h"

namespace clobber {
namespace {

struct ApiFunctionNames {
  absl::string_view keyword;
  const char* default_function;
  const char* svm_function = nullptr;
  const char* legacy_function = nullptr;
  const char* properties_function = nullptr;
};

constexpr ApiFunctionNames kApiFunctionNames[] = {
    {"program", "clBuildProgram"},
    {"kernel", "clCreateKernel"},
    {"clone", "clCloneKernel"},
    {"queue", "clCreateCommandQueue", nullptr, nullptr, "clCreateCommandQueueWithProperties"},
    {"buffer", "clCreateBuffer", "clSVMAlloc", nullptr, "clCreateBufferWithProperties"},
    {"sub_buffer", "clCreateSubBuffer"},
    {"image", "clCreateImage", nullptr, "clCreateImage2D", "clCreateImageWithProperties"},
    {"sampler", "clCreateSampler", nullptr, nullptr, "clCreateSamplerWithProperties"},
    {"user_event", "clCreateUserEvent"},
    {"set", "clSetKernelArg", "clSetKernelArgSVMPointer"},
    {"launch", "clEnqueueNDRangeKernel", nullptr, "clEnqueueTask"},
    {"read", "clEnqueueReadBuffer", "clEnqueueSVMMemcpy"},
    {"write", "clEnqueueWriteBuffer", "clEnqueueSVMMemcpy"},
    {"fill", "clEnqueueFillBuffer", "clEnqueueSVMMemFill"},
    {"copy", "clEnqueueCopyBuffer", "clEnqueueSVMMemcpy"},
    {"read_rect", "clEnqueueReadBufferRect"},
    {"write_rect", "clEnqueueWriteBufferRect"},
    {"copy_rect", "clEnqueueCopyBufferRect"},
    {"read_image", "clEnqueueReadImage"},
    {"write_image", "clEnqueueWriteImage"},
    {"fill_image", "clEnqueueFillImage"},
    {"copy_image", "clEnqueueCopyImage"},
    {"image_to_buffer", "clEnqueueCopyImageToBuffer"},
    {"buffer_to_image", "clEnqueueCopyBufferToImage"},
    {"map", "clEnqueueMapBuffer", "clEnqueueSVMMap"},
    {"map_image", "clEnqueueMapImage"},
    {"unmap", "clEnqueueUnmapMemObject", "clEnqueueSVMUnmap"},
    {"migrate", "clEnqueueMigrateMemObjects", "clEnqueueSVMMigrateMem"},
    {"marker", "clEnqueueMarkerWithWaitList", nullptr, "clEnqueueMarker"},
    {"barrier", "clEnqueueBarrierWithWaitList", nullptr, "clEnqueueBarrier"},
    {"flush", "clFlush"},
    {"finish", "clFinish"},
    {"wait", "clWaitForEvents"},
    {"signal", "clSetUserEventStatus"},
    {"callback", "clSetEventCallback"},
    {"on_destroy", "clSetMemObjectDestructorCallback"},
};

// Returns the suffix of clRelease* for the object that has `features`.
absl::string_view GetObjectTypeSuffix(const FeatureSet& features) {
  for (const auto& [type, suffix] : {std::pair("queue", "CommandQueue"),
                                     {"program", "Program"},
                                     {"kernel", "Kernel"},
                                     {"sampler", "Sampler"},
                                     {"event", "Event"}}) {
    if (features.HasFeature({"of"_name, Name(type)})) return suffix;
  }
  return "MemObject";
}

const char* GetFunctionSection(clc::FunctionFamily family) {
  using enum clc::FunctionFamily;
  switch (family) {
    case kInteger:
      return "Integer Functions";
    case kCommon:
      return "Common Functions";
    case kRelational:
      return "Relational Functions";
    case kGeometric:
      return "Geometric Functions";
    case kShuffle:
      return "Miscellaneous Vector Functions";
    case kConvert:
      return "Explicit Conversions";
    case kReinterpret:
      return "Reinterpreting Types Using as_type() and as_typen()";
    case kMath:
      break;
  }
  return "Math Functions";
}

const char* GetFunctionSection(clc::BuiltinFamily family) {
  using enum clc::BuiltinFamily;
  switch (family) {
    case kWorkItem:
      return "Work-Item Functions";
    case kBarrier:
      return "Synchronization Functions";
    case kFence:
      return "Legacy Explicit Memory Fence Functions";
    case kVectorLoad:
    case kVectorStore:
      return "Vector Data Load and Store Functions";
    case kReadImage:
      return "Built-in Image Read Functions";
    case kWriteImage:
      return "Built-in Image Write Functions";
    case kImageQuery:
      return "Built-in Image Query Functions";
    case kAtomic:
      return "Atomic Functions";
    case kAsyncCopy:
    case kWait:
    case kPrefetch:
      return "Async Copies";
    case kCollective:
      return "Work-group Collective Functions";
    case kDualResult:
      break;
  }
  return "Math Functions";
}

// Returns the section that defines the built-in `name`, which has no vector width, or null.
const char* FindBuiltinSection(absl::string_view name) {
  static const auto& sections_by_name = *[] {
    auto* sections = new std::map<std::string, const char*>{
        {"read_image", GetFunctionSection(clc::BuiltinFamily::kReadImage)},
        {"write_image", GetFunctionSection(clc::BuiltinFamily::kWriteImage)}};
    for (const std::string& builtin_name : clc::ListBuiltinNames())
      sections->emplace(clc::RemoveVectorWidth(builtin_name),
                        GetFunctionSection(clc::FindBuiltin(builtin_name)->family));
    return sections;
  }();
  if (const auto entry = sections_by_name.find(std::string(name)); entry != sections_by_name.end())
    return entry->second;
  for (const clc::PureFunction& function : clc::GetPureFunctions()) {
    if (function.signature.empty() ? absl::StartsWith(name, function.name) : name == function.name)
      return GetFunctionSection(function.family);
  }
  return nullptr;
}

// The features whose identifiers are not OpenCL's terms. Keyed by "KEY=VALUE", or else by "KEY".
constexpr std::pair<absl::string_view, absl::string_view> kFeatureTerms[] = {
    {"backing=use", "CL_MEM_USE_HOST_PTR"},
    {"backing=alloc", "CL_MEM_ALLOC_HOST_PTR"},
    {"backing=alloc_copy", "CL_MEM_ALLOC_HOST_PTR"},
    {"backing=none", "no host_ptr"},
    {"backing=svm", "SVM"},
    {"access=read_only", "CL_MEM_READ_ONLY"},
    {"access=write_only", "CL_MEM_WRITE_ONLY"},
    {"host_access=read_only", "CL_MEM_HOST_READ_ONLY"},
    {"host_access=write_only", "CL_MEM_HOST_WRITE_ONLY"},
    {"host_access=none", "CL_MEM_HOST_NO_ACCESS"},
    {"mode=write", "CL_MAP_WRITE"},
    {"mode=read_write", "CL_MAP_READ and CL_MAP_WRITE"},
    {"mode=invalidate", "CL_MAP_WRITE_INVALIDATE_REGION"},
    {"state=running", "CL_RUNNING"},
    {"state=submitted", "CL_SUBMITTED"},
    {"out_of_order", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"},
    {"profiling", "CL_QUEUE_PROFILING_ENABLE"},
    {"to_host", "CL_MIGRATE_MEM_OBJECT_HOST"},
    {"discard", "CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED"},
    {"unoptimized", "-cl-opt-disable"},
    {"argument_info", "-cl-kernel-arg-info"},
    {"via=link", "clLinkProgram"},
    {"via=library", "-create-library"},
    {"via=binary", "clCreateProgramWithBinary"},
    {"via=spirv", "clCreateProgramWithIL"},
    {"via=cxx", "C++ for OpenCL"},
    {"clone", "clCloneKernel"},
    {"sub_buffer", "sub-buffer"},
    {"user_event", "user event"},
    {"wait", "event_wait_list"},
    {"thread", "several host threads"},
    {"normalized", "normalized coordinates"},
    {"one object", "source and destination in one object"},
    {"siblings", "sub-buffers of one buffer"},
    {"outside", "out-of-range coordinates"},
    {"release", "a release in the callback"},
    {"/", "undefined quotient"},
    {"invalid=null_owner", "NULL command_queue or context"},
    {"invalid=null_object", "NULL handle"},
    {"invalid=null_pointer", "NULL pointer"},
    {"invalid=zero_size", "size of 0"},
    {"invalid=bad_flags", "invalid flags"},
    {"invalid=argument_size", "wrong arg_size"},
    {"invalid=dimensions", "work_dim of 0"},
    // The API function's name, or another feature, says the same.
    {"invalid=fields", ""},
    {"form=legacy", ""},
    {"form=properties", ""},
    {"of", ""},
};

template <class Enum>
std::string GetEnumerantName(absl::string_view value) {
  const std::optional<Enum> enum_value = ParseEnum<Enum>(value);
  return std::string(enum_value ? calls::GetApiConstant(*enum_value).name : value);
}

// Returns an empty string for a feature that adds nothing to a title.
std::string DescribeCondition(Feature feature) {
  const absl::string_view key = feature.key.GetText();
  const absl::string_view value = feature.value.GetText();
  const std::string identifier = absl::StrCat(key, "=", value);
  for (const auto& [term_identifier, term] : kFeatureTerms) {
    if (term_identifier == identifier || term_identifier == key) return std::string(term);
  }
  if (key == "order" || key == "channel") return absl::StrCat("CL_", value);
  if (key == "type") return GetEnumerantName<ImageType>(value);
  if (key == "addressing") return GetEnumerantName<AddressingMode>(value);
  if (key == "filter") return GetEnumerantName<FilterMode>(value);
  if (key == "standard") return absl::StrCat("-cl-std=", value);
  const FeatureSpec spec = GetFeatureSpec(feature);
  if (!spec.title.empty()) return std::string(spec.title.GetText());
  if (spec.role == FeatureRole::kLayout)
    return absl::StrReplaceAll(key, {{"source_", "src_"},
                                     {"target_", "dst_"},
                                     {"image ", "image_"},
                                     {"sub_buffer", "sub-buffer"}});
  return value.empty() || IsMagnitudeName(feature.value) ? std::string(key)
                                                         : absl::StrCat(key, " ", value);
}

void AddUniqueTerm(std::string term, std::vector<std::string>& terms) {
  if (!term.empty() && !std::ranges::contains(terms, term)) terms.push_back(std::move(term));
}

void AddFeatureTerms(const Statement& statement, const FeatureSet& features, OpenClTerms& terms) {
  for (const Feature feature : SelectSignificantFeatures(statement, features)) {
    if (GetFeatureRole(feature) == FeatureRole::kIncidental) continue;
    const absl::string_view name = feature.key == "image read"_name    ? "read_image"
                                   : feature.key == "image write"_name ? "write_image"
                                                                       : feature.key.GetText();
    const char* const section =
        statement.IsCommand<Launch>() || statement.IsCommand<DeclareProgram>()
            ? FindBuiltinSection(name)
            : nullptr;
    if (!section) {
      AddUniqueTerm(DescribeCondition(feature), terms.conditions);
      continue;
    }
    AddUniqueTerm(std::string(name), terms.builtin_functions);
    AddUniqueTerm(section, terms.builtin_sections);
    AddUniqueTerm(std::string(feature.value.GetText()), terms.conditions);
  }
}

// Returns how likely `statement` is to be the subject of `failure`. Higher is more likely.
int RankSubject(const Failure& failure, const Statement& statement, bool is_failing_statement) {
  if (IsInvalidCall(statement)) return 5;
  if (failure.kind == FailureKind::kBuildFailure)
    return statement.IsCommand<DeclareProgram>() ? 4 : 0;
  if (is_failing_statement && failure.kind != FailureKind::kLeak && !failure.element &&
      !statement.GetCommand<EnqueuedCommand>() && !IsSynchronizationCommand(statement))
    return 4;
  if (is_failing_statement && !failure.api_function.empty()) return 4;
  if (statement.GetCommand<EnqueuedCommand>()) return IsWholeObjectRead(statement) ? 2 : 3;
  return is_failing_statement || failure.kind == FailureKind::kLeak ? 1 : 0;
}

}  // namespace

std::string GetApiFunctionName(const Statement& statement, const FeatureSet& features) {
  const bool is_svm = features.HasFeature({"backing"_name, GetInternedName(MemoryBacking::kSvm)});
  if (const auto* program = statement.GetCommand<DeclareProgram>();
      program && NeedsLinker(program->build_method))
    return "clCompileProgram";
  if (statement.IsCommand<Release>())
    return is_svm ? "clSVMFree" : absl::StrCat("clRelease", GetObjectTypeSuffix(features));
  const auto* const names = std::ranges::find(
      kApiFunctionNames, GetCommandSpec(statement).keyword.GetText(), &ApiFunctionNames::keyword);
  if (names == std::ranges::end(kApiFunctionNames)) return "";
  if (is_svm && names->svm_function) return names->svm_function;
  const CallVariant variant = statement.call_variant;
  if (variant == CallVariant::kLegacy && names->legacy_function) {
    if (const auto* image = statement.GetCommand<DeclareImage>();
        image && image->type == ImageType::k3d)
      return "clCreateImage3D";
    if (const auto* barrier = statement.GetCommand<Barrier>();
        barrier && !barrier->wait_list.empty())
      return "clEnqueueWaitForEvents";
    return names->legacy_function;
  }
  if ((variant == CallVariant::kProperties || variant == CallVariant::kNullProperties) &&
      names->properties_function)
    return names->properties_function;
  return variant == CallVariant::kCreateAllKernels ? "clCreateKernelsInProgram"
                                                   : names->default_function;
}

OpenClTerms FindOpenClTerms(const Failure& failure, const Scenario& reduced_scenario) {
  OpenClTerms terms = {.has_invalid_call =
                           std::ranges::any_of(reduced_scenario.statements, IsInvalidCall)};
  AddUniqueTerm(std::string(failure.api_function.GetText()), terms.api_functions);
  const absl::StatusOr<ExecutionPlan> plan =
      MakePlan(reduced_scenario, DeviceModel::GetUnboundedModel());
  if (!plan.ok()) return terms;
  const std::vector<Statement>& statements = plan->script.statements;
  std::map<int, std::vector<size_t>> indices_by_rank;
  for (size_t i = 0; i < statements.size(); ++i) {
    if (i < plan->script.explicit_statement_count ||
        (i == failure.statement_index && failure.element))
      indices_by_rank[RankSubject(failure, statements[i], i == failure.statement_index)].push_back(
          i);
  }
  if (indices_by_rank.empty()) return terms;
  for (const size_t i : indices_by_rank.rbegin()->second) {
    if (failure.api_function.empty())
      AddUniqueTerm(GetApiFunctionName(statements[i], plan->features[i]), terms.api_functions);
    AddFeatureTerms(statements[i], plan->features[i], terms);
  }
  return terms;
}

}  // namespace clobber
