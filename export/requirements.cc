#include "export/requirements.h"

#include <CL/cl.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "driver/calls/translator.h"
#include "driver/device_query.h"

namespace clobber::repro {
namespace {

constexpr char kFullProfileCondition[] = R"(contains_string(CL_DEVICE_PROFILE, "FULL"))";
constexpr char kVersion2Condition[] = R"(contains_string(CL_DEVICE_VERSION, "OpenCL 2."))";

void AppendRequirement(CodeBuffer& code, absl::string_view condition) {
  code.AppendLine("REQUIRE(", condition, ");");
}

void RequireLimits(const Capabilities& required_capabilities, RequirementChecks& checks) {
  for (const Limit limit : GetEnumValues<Limit>()) {
    // The format checks imply image support: a device without images lists no format.
    if (required_capabilities[limit] <= GetLimitQuery(limit).guaranteed_minimum ||
        (limit == Limit::kImageSupport && !required_capabilities.formats.empty()))
      continue;
    const bool is_mandatory_in_version_2 =
        limit >= Limit::kNonUniformGroups && limit <= Limit::kGenericAddressSpace;
    if (limit >= Limit::kNonUniformGroups || limit == Limit::kReadWriteImageArgumentCount)
      checks.header_version = 300;
    AppendRequirement(
        checks.device_checks,
        absl::StrCat("*get_device_info(", GetEnumName(limit), ") >= ", required_capabilities[limit],
                     is_mandatory_in_version_2 ? " || " : "",
                     is_mandatory_in_version_2 ? kVersion2Condition : ""));
  }
  // CL_KERNEL_WORK_GROUP_SIZE, which each launch checks, covers the first dimension.
  for (size_t axis = 1; axis < 3; ++axis) {
    if (required_capabilities.work_item_sizes[axis] <= 1) continue;
    AppendRequirement(
        checks.device_checks,
        absl::Substitute("((size_t *)get_device_info(CL_DEVICE_MAX_WORK_ITEM_SIZES))[$0] >= $1",
                         axis, required_capabilities.work_item_sizes[axis]));
  }
}

// Returns a C condition that is true if QueryDeviceCapabilities() would report the extension
// `name`.
std::string FormatExtensionCondition(Name name, RequirementChecks& checks) {
  const bool is_feature = absl::StartsWith(name.GetText(), "__opencl_c_");
  if (is_feature) checks.header_version = 300;
  std::vector<std::string> alternatives = {
      absl::StrCat(is_feature ? "has_feature(" : "contains_string(CL_DEVICE_EXTENSIONS, ",
                   FormatStringLiteral(name.GetText()), ")")};
  for (const ImpliedExtension& implied_extension : GetImpliedExtensions()) {
    if (implied_extension.name != name.GetText()) continue;
    std::vector<std::string> conditions;
    if (implied_extension.needs_full_profile) conditions.emplace_back(kFullProfileCondition);
    if (implied_extension.needs_images)
      conditions.emplace_back("*get_device_info(CL_DEVICE_IMAGE_SUPPORT)");
    if (implied_extension.needs_version_2) conditions.emplace_back(kVersion2Condition);
    if (!implied_extension.required_extension.empty())
      conditions.push_back(
          FormatExtensionCondition(Name(implied_extension.required_extension), checks));
    const std::string conjunction = absl::StrJoin(conditions, " && ");
    alternatives.push_back(conditions.size() > 1 ? absl::StrCat("(", conjunction, ")")
                                                 : conjunction);
  }
  return absl::StrJoin(alternatives, " || ");
}

void RequireFeatures(const Capabilities& required_capabilities, RequirementChecks& checks) {
  CodeBuffer& code = checks.device_checks;
  const int version = std::max(
      {required_capabilities.version,
       absl::c_linear_search(required_capabilities.c_versions, 300) ? 300 : 0,
       required_capabilities.has_coarse_svm ? 200 : 0, required_capabilities.has_spirv ? 210 : 0});
  if (version > 120) {
    checks.header_version = 300;
    AppendRequirement(code, absl::Substitute("has_min_version(\"OpenCL $0.$1\")", version / 100,
                                             version / 10 % 10));
  }
  if (!required_capabilities.c_versions.empty())
    AppendRequirement(code, "*get_device_info(CL_DEVICE_COMPILER_AVAILABLE)");
  if (absl::c_linear_search(required_capabilities.c_versions, 200)) {
    checks.header_version = 300;
    AppendRequirement(code, "has_opencl_c_2()");
  }
  for (const Name name : required_capabilities.extensions)
    AppendRequirement(code, FormatExtensionCondition(name, checks));
  if (required_capabilities.has_out_of_order)
    AppendRequirement(
        code,
        "*get_device_info(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
  if (required_capabilities.has_coarse_svm)
    AppendRequirement(
        code, "*get_device_info(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER");
  if (required_capabilities.has_spirv)
    AppendRequirement(code, R"(contains_string(CL_DEVICE_IL_VERSION, "SPIR-V"))");
  if (required_capabilities.has_linker)
    AppendRequirement(code, "*get_device_info(CL_DEVICE_LINKER_AVAILABLE)");
  if (required_capabilities.device_count > 1)
    AppendRequirement(code,
                      absl::StrCat("enumerate_devices() >= ", required_capabilities.device_count));
}

// Alignments are powers of two, so the smaller divides the larger.
void RequireAlignments(const Capabilities& required_capabilities, RequirementChecks& checks) {
  const auto require_at_most = [&checks](const char* parameter, uint64_t value) {
    if (value != 0)
      AppendRequirement(checks.device_checks,
                        absl::StrCat("*get_device_info(", parameter, ") <= ", value));
  };
  require_at_most("CL_DEVICE_MEM_BASE_ADDR_ALIGN", 8 * required_capabilities.sub_buffer_alignment);
  require_at_most("CL_DEVICE_IMAGE_PITCH_ALIGNMENT", required_capabilities.image_pitch_alignment);
  require_at_most("CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT",
                  required_capabilities.image_address_alignment);
  if (required_capabilities.image_pitch_alignment != 0 ||
      required_capabilities.image_address_alignment != 0)
    checks.header_version = 300;
}

void RequireFormats(const Capabilities& required_capabilities, RequirementChecks& checks) {
  for (const FormatUsage& format_use : required_capabilities.formats) {
    if (format_use.is_kernel_read_write) checks.header_version = 300;
    AppendRequirement(checks.context_checks,
                      absl::Substitute("has_format(CL_MEM_$0, $1, CL_$2, CL_$3)",
                                       format_use.is_kernel_read_write
                                           ? "KERNEL_READ_AND_WRITE"
                                           : absl::AsciiStrToUpper(GetEnumName(format_use.access)),
                                       calls::GetApiConstant(format_use.type).name,
                                       GetEnumName(format_use.format.order),
                                       GetEnumName(format_use.format.type)));
  }
}

bool HasSameBytes(const Expectation& a, const Expectation& b) {
  if (a.bytes.HasOnlyExactBytes() && b.bytes.HasOnlyExactBytes())
    return std::equal(a.bytes.data(), a.bytes.data() + a.bytes.size(), b.bytes.data());
  for (size_t offset = 0; offset < a.bytes.size();) {
    const size_t size = a.bytes.GetElementExtent(offset).second;
    const Element element_a = a.bytes.GetElement(offset, size),
                  element_b = b.bytes.GetElement(offset, size);
    if (element_a.kind != element_b.kind ||
        (element_a.kind != Element::Kind::kUnspecified &&
         (element_a.low != element_b.low || element_a.high != element_b.high))) {
      return false;
    }
    offset += size;
  }
  return true;
}

// Requires only the floating-point rules on which the expected values depend.
void RequireFloatRules(const Scenario& scenario, const DeviceModel& device,
                       const ExecutionPlan& plan, CodeBuffer& code) {
  // Each comparison runs the model again, and only kernels and image fills compute floats.
  const auto computes_floats = [](const Statement& statement) {
    return statement.IsCommand<Launch>() || statement.IsCommand<FillImage>();
  };
  if (std::ranges::none_of(scenario.statements, computes_floats)) return;
  const auto changes_expectations = [&](const FloatRules& relaxed_rules) {
    const absl::StatusOr<ExecutionPlan> relaxed_plan =
        MakePlan(scenario, {device.capabilities, relaxed_rules, device.is_unbounded});
    return !relaxed_plan.ok() ||
           !std::ranges::equal(plan.expectations, relaxed_plan->expectations, HasSameBytes);
  };
  const FloatRules& rules = device.float_rules;
  if (rules.has_float_subnormals &&
      changes_expectations(
          {false, rules.is_embedded, rules.has_round_to_nearest, rules.has_inf_nan})) {
    AppendRequirement(code, "*get_device_info(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM");
  }
  if (!rules.is_embedded &&
      changes_expectations({rules.has_float_subnormals, true, false, false})) {
    AppendRequirement(code,
                      R"(!strcmp((char *)get_device_info(CL_DEVICE_PROFILE), "FULL_PROFILE"))");
  }
}

}  // namespace

RequirementChecks GenerateRequirementChecks(const Scenario& scenario, const DeviceModel& device,
                                            const ExecutionPlan& plan) {
  const Capabilities& required_capabilities = plan.script.requirements;
  RequirementChecks checks;
  RequireFeatures(required_capabilities, checks);
  RequireLimits(required_capabilities, checks);
  RequireAlignments(required_capabilities, checks);
  RequireFloatRules(scenario, device, plan, checks.device_checks);
  RequireFormats(required_capabilities, checks);
  return checks;
}

}  // namespace clobber::repro
