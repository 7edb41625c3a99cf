// The JSON keys of the stored records. They are fixed by kRecordFormat: see tests/golden/.
#include "campaign/store/records.h"

#include "campaign/store/common_json.h"

namespace clobber {

template <>
struct JsonCodec<CounterValues> {
  static void Encode(const CounterValues& counts, Json& json) {
    for (const Counter counter : GetEnumValues<Counter>()) {
      json[std::string(GetEnumName(counter))] = counts[counter];
    }
  }
  static void Decode(const Json& json, CounterValues& counts) {
    for (const Counter counter : GetEnumValues<Counter>()) {
      counts[counter] = json.value(std::string(GetEnumName(counter)), uint64_t{0});
    }
  }
};

template <>
inline constexpr auto kJsonFields<FailureOrigin> = std::tuple{
    JsonField{"first_seen_seconds", &FailureOrigin::first_seen_seconds},
    JsonField{"source", &FailureOrigin::source},
    JsonField{"seed", &FailureOrigin::seed},
};

template <>
inline constexpr auto kJsonFields<ReproductionStats> = std::tuple{
    JsonField{"rounds", &ReproductionStats::round_count},
    JsonField{"attempts", &ReproductionStats::attempt_count},
    JsonField{"reproduced", &ReproductionStats::reproduced_count},
};

template <>
inline constexpr auto kJsonFields<MachineInfo> = std::tuple{
    JsonField{"clobber_version", &MachineInfo::clobber_version},
    JsonField{"os", &MachineInfo::os},
    JsonField{"device", &MachineInfo::device},
};

template <>
struct JsonCodec<Signature> {
  static void Encode(const Signature& signature, Json& json) { json = signature.keys; }
  static void Decode(const Json& json, Signature& signature) {
    std::vector<std::string> keys;
    DecodeJson(json, keys);
    for (const std::string& key : keys) signature.AddKey(key);
  }
};

template <>
inline constexpr auto kJsonFields<VariantLink> = std::tuple{
    JsonField{"title", &VariantLink::title},
    JsonField{"reason", &VariantLink::reason},
    JsonField{"scenario", &VariantLink::scenario_path},
};

template <>
inline constexpr auto kJsonFields<ListedVariantRecord> = std::tuple{
    JsonField{"title", &ListedVariantRecord::title},
    JsonField{"reason", &ListedVariantRecord::reason},
    JsonField{"scenario_text", &ListedVariantRecord::scenario_text},
};

template <>
inline constexpr auto kJsonFields<KnownBugRecord> = std::tuple{
    JsonField{"title", &KnownBugRecord::title},
    JsonField{"listed", &KnownBugRecord::is_listed},
    JsonField{"status", &KnownBugRecord::status},
    JsonField{"hits", &KnownBugRecord::hit_count},
    JsonField{"avoided", &KnownBugRecord::avoided_counts},
    JsonField{"variants", &KnownBugRecord::variants},
};

template <>
inline constexpr auto kJsonFields<Experiment> = std::tuple{
    JsonField{"change", &Experiment::change},
    JsonField{"outcome", &Experiment::outcome},
};

template <>
inline constexpr auto kJsonFields<FindingEvidence> = std::tuple{
    JsonField{"environment", &FindingEvidence::environment},
    JsonField{"driver_output", &FindingEvidence::driver_output},
    JsonField{"experiments", &FindingEvidence::experiments},
};

template <>
inline constexpr auto kJsonFields<FindingRecord> = std::tuple{
    JsonField{"format", &FindingRecord::format_version},
    JsonField{"title", &FindingRecord::title},
    JsonField{"kind", &FindingRecord::kind},
    JsonField{"severity", &FindingRecord::severity},
    JsonField{kFlattenedKey, &FindingRecord::origin},
    JsonField{"hits", &FindingRecord::hit_count},
    JsonField{"reproduction", &FindingRecord::reproduction},
    JsonField{"predicates", &FindingRecord::predicates},
    JsonField{kFlattenedKey, &FindingRecord::machine},
    JsonField{"failure", &FindingRecord::failure},
    JsonField{"signature", &FindingRecord::signature},
    JsonField{"variants", &FindingRecord::variants},
    JsonField{"evidence", &FindingRecord::evidence},
};

template <>
inline constexpr auto kJsonFields<PendingRecord> = std::tuple{
    JsonField{"format", &PendingRecord::format_version},
    JsonField{"title", &PendingRecord::title},
    JsonField{"state", &PendingRecord::state},
    JsonField{"severity", &PendingRecord::severity},
    JsonField{"turns", &PendingRecord::triage_slice_count},
    JsonField{"in_driver", &PendingRecord::is_in_driver},
    JsonField{kFlattenedKey, &PendingRecord::origin},
    JsonField{"hits", &PendingRecord::hit_count},
    JsonField{"failure", &PendingRecord::failure},
    JsonField{"suspected_bug", &PendingRecord::suspected_bug},
};

template <>
inline constexpr auto kJsonFields<RunRecord> = std::tuple{
    JsonField{"command", &RunRecord::command},   JsonField{"started", &RunRecord::start_time},
    JsonField{"seed", &RunRecord::seed},         JsonField{"jobs", &RunRecord::job_count},
    JsonField{"ending", &RunRecord::end_reason},
};

template <>
inline constexpr auto kJsonFields<Coverage> = std::tuple{
    JsonField{"format", &Coverage::format_version},
    JsonField{"features", &Coverage::features},
    JsonField{"kernels", &Coverage::kernel_fingerprints},
    JsonField{"devices", &Coverage::devices},
};

template <>
inline constexpr auto kJsonFields<ProgressSample> = std::tuple{
    JsonField{"seconds", &ProgressSample::seconds},
    JsonField{"commands", &ProgressSample::command_count},
    JsonField{"features", &ProgressSample::feature_count},
    JsonField{"findings", &ProgressSample::finding_count},
};

template <>
inline constexpr auto kJsonFields<CampaignSummary> = std::tuple{
    JsonField{"format", &CampaignSummary::format_version},
    JsonField{"seconds", &CampaignSummary::seconds},
    JsonField{"fuzz_seconds", &CampaignSummary::fuzz_seconds},
    JsonField{kFlattenedKey, &CampaignSummary::counts},
    JsonField{"findings", &CampaignSummary::finding_count},
    JsonField{"warnings", &CampaignSummary::warning_count},
    JsonField{"pending", &CampaignSummary::pending_count},
    JsonField{"measures", &CampaignSummary::measures},
    JsonField{kFlattenedKey, &CampaignSummary::machine},
    JsonField{"runs", &CampaignSummary::runs},
    JsonField{"progress", &CampaignSummary::progress},
    JsonField{"known_bugs", &CampaignSummary::known_bugs},
    JsonField{"devices", &CampaignSummary::devices},
    JsonField{"errors", &CampaignSummary::errors},
};

CLOBBER_INSTANTIATE_JSON(FindingRecord);
CLOBBER_INSTANTIATE_JSON(PendingRecord);
CLOBBER_INSTANTIATE_JSON(CampaignSummary);
CLOBBER_INSTANTIATE_JSON(Coverage);
CLOBBER_INSTANTIATE_JSON(std::vector<DeviceIdentity>);
CLOBBER_INSTANTIATE_JSON(std::vector<std::string>);

}  // namespace clobber
