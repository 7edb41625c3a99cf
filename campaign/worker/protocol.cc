// The JSON keys of the protocol. Both ends run the same binary, so the keys may change freely.
#include "campaign/worker/protocol.h"

#include "campaign/store/common_json.h"

namespace clobber {

template <>
inline constexpr auto kJsonFields<ImageFormat> = std::tuple{
    JsonField{"order", &ImageFormat::order},
    JsonField{"type", &ImageFormat::type},
};

template <>
inline constexpr auto kJsonFields<FormatUsage> = std::tuple{
    JsonField{"type", &FormatUsage::type},
    JsonField{"access", &FormatUsage::access},
    JsonField{"format", &FormatUsage::format},
    JsonField{"is_kernel_read_write", &FormatUsage::is_kernel_read_write},
};

template <>
inline constexpr auto kJsonFields<Capabilities> = std::tuple{
    JsonField{"version", &Capabilities::version},
    JsonField{"c_versions", &Capabilities::c_versions},
    JsonField{"limits", &Capabilities::limits},
    JsonField{"work_item_sizes", &Capabilities::work_item_sizes},
    JsonField{"extensions", &Capabilities::extensions},
    JsonField{"formats", &Capabilities::formats},
    JsonField{"has_out_of_order", &Capabilities::has_out_of_order},
    JsonField{"has_coarse_svm", &Capabilities::has_coarse_svm},
    JsonField{"has_spirv", &Capabilities::has_spirv},
    JsonField{"has_linker", &Capabilities::has_linker},
    JsonField{"device_count", &Capabilities::device_count},
    JsonField{"sub_buffer_alignment", &Capabilities::sub_buffer_alignment},
    JsonField{"image_pitch_alignment", &Capabilities::image_pitch_alignment},
    JsonField{"image_address_alignment", &Capabilities::image_address_alignment},
};

template <>
inline constexpr auto kJsonFields<FloatRules> = std::tuple{
    JsonField{"has_float_subnormals", &FloatRules::has_float_subnormals},
    JsonField{"is_embedded", &FloatRules::is_embedded},
    JsonField{"has_round_to_nearest", &FloatRules::has_round_to_nearest},
    JsonField{"has_inf_nan", &FloatRules::has_inf_nan},
};

template <>
inline constexpr auto kJsonFields<DeviceModel> = std::tuple{
    JsonField{"capabilities", &DeviceModel::capabilities},
    JsonField{"float_rules", &DeviceModel::float_rules},
    JsonField{"is_unbounded", &DeviceModel::is_unbounded},
    JsonField{"max_work", &DeviceModel::max_work},
};

template <>
inline constexpr auto kJsonFields<InstalledDriver> = std::tuple{
    JsonField{"icd_file", &InstalledDriver::icd_file},
    JsonField{"library", &InstalledDriver::library},
};

template <>
inline constexpr auto kJsonFields<Verdict> = std::tuple{
    JsonField{"outcome", &Verdict::outcome},
    JsonField{"reason", &Verdict::reason},
    JsonField{"failure", &Verdict::failure},
    JsonField{"warnings", &Verdict::warnings},
    JsonField{"command_count", &Verdict::command_count},
    JsonField{"launch_count", &Verdict::launch_count},
    JsonField{"is_resource_error", &Verdict::is_resource_error},
};

template <>
inline constexpr auto kJsonFields<SetupMessage> = std::tuple{
    JsonField{"driver", &SetupMessage::driver},
    JsonField{"device_index", &SetupMessage::device_index},
    JsonField{"focused_features", &SetupMessage::focused_features},
    JsonField{"excluded_features", &SetupMessage::excluded_features},
};

template <>
inline constexpr auto kJsonFields<DeviceDescription> = std::tuple{
    JsonField{"identity", &DeviceDescription::identity},
    JsonField{"model", &DeviceDescription::model},
};

template <>
inline constexpr auto kJsonFields<ReadyMessage> = std::tuple{
    JsonField{"error_message", &ReadyMessage::error_message},
    JsonField{"devices", &ReadyMessage::devices},
};

template <>
inline constexpr auto kJsonFields<CheckJob> = std::tuple{
    JsonField{"scenario_text", &CheckJob::scenario_text},
    JsonField{"round_count", &CheckJob::round_count},
    JsonField{"iteration_count", &CheckJob::iteration_count},
    JsonField{"is_user_benchmark", &CheckJob::is_user_benchmark},
};

template <>
inline constexpr auto kJsonFields<CampaignJob> = std::tuple{
    JsonField{"targets", &CampaignJob::targets},
    JsonField{"profiles", &CampaignJob::profiles},
    JsonField{"thread_count", &CampaignJob::thread_count},
    JsonField{"corpus_directory", &CampaignJob::corpus_directory},
    JsonField{"journal_file", &CampaignJob::journal_file},
    JsonField{"seed", &CampaignJob::seed},
    JsonField{"time_limit_seconds", &CampaignJob::time_limit_seconds},
    JsonField{"memory_budget", &CampaignJob::memory_budget},
    JsonField{"use_short_launches", &CampaignJob::use_short_launches},
    JsonField{"has_spare_core", &CampaignJob::has_spare_core},
    JsonField{"initial_corpus_directory", &CampaignJob::initial_corpus_directory},
    JsonField{"seconds_by_source", &CampaignJob::seconds_by_source},
    JsonField{"known_predicates", &CampaignJob::known_predicates},
};

template <>
inline constexpr auto kJsonFields<JobMessage> = std::tuple{
    JsonField{"check_job", &JobMessage::check_job},
    JsonField{"campaign_job", &JobMessage::campaign_job},
};

template <>
inline constexpr auto kJsonFields<UncheckedScenario> = std::tuple{
    JsonField{"source", &UncheckedScenario::source},
    JsonField{"reason", &UncheckedScenario::reason},
    JsonField{"scenario_text", &UncheckedScenario::scenario_text},
};

template <>
inline constexpr auto kJsonFields<ReportMessage> = std::tuple{
    JsonField{"error_message", &ReportMessage::error_message},
    JsonField{"is_paused", &ReportMessage::is_paused},
    JsonField{"failure", &ReportMessage::failure},
    JsonField{"kernel_fingerprints", &ReportMessage::kernel_fingerprints},
    JsonField{"features", &ReportMessage::features},
    JsonField{"measures", &ReportMessage::measures},
    JsonField{"unchecked_scenarios", &ReportMessage::unchecked_scenarios},
};

template <>
inline constexpr auto kJsonFields<ResumeMessage> = std::tuple{
    JsonField{"new_predicates", &ResumeMessage::new_predicates},
};

CLOBBER_INSTANTIATE_JSON(SetupMessage);
CLOBBER_INSTANTIATE_JSON(ReadyMessage);
CLOBBER_INSTANTIATE_JSON(JobMessage);
CLOBBER_INSTANTIATE_JSON(Verdict);
CLOBBER_INSTANTIATE_JSON(ReportMessage);
CLOBBER_INSTANTIATE_JSON(ResumeMessage);

std::vector<std::string> GetSourceNames(const CampaignJob& job) {
  std::vector<std::string> names;
  for (const Target target : job.targets) names.emplace_back(GetEnumName(target));
  for (const Profile profile : job.profiles) names.emplace_back(GetEnumName(profile));
  return names;
}

}  // namespace clobber
