#include "campaign/store/variants.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/status.h"
#include "campaign/store/ranking.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// Returns why `a` and `b`, including their variants, are one bug.
std::optional<std::string> FindSharedIdentity(const StoredFinding& a, const StoredFinding& b) {
  for (const StoredFinding* part_of_a : ListWithVariants(a)) {
    for (const StoredFinding* part_of_b : ListWithVariants(b)) {
      if (part_of_a->record.title == part_of_b->record.title) return "same title";
      if (const auto key = part_of_a->record.signature.FindSharedKey(part_of_b->record.signature))
        return "same " + *key;
    }
  }
  return std::nullopt;
}

// Merges everything but the hits and variants of `duplicate` into `finding`, which has its title.
void MergeDuplicate(StoredFinding duplicate, StoredFinding& finding) {
  FindingRecord& record = finding.record;
  record.severity = std::max(GetSeverity(finding), GetSeverity(duplicate));
  if (!duplicate.directory.empty()) finding.duplicate_directories.push_back(duplicate.directory);
  finding.duplicate_directories.append_range(duplicate.duplicate_directories);
  for (const std::string& key : duplicate.record.signature.keys) record.signature.AddKey(key);
  for (Predicate& predicate : duplicate.record.predicates) {
    if (!std::ranges::contains(record.predicates, predicate))
      record.predicates.push_back(std::move(predicate));
  }
  if (duplicate.record.origin.first_seen_seconds < record.origin.first_seen_seconds)
    record.origin = duplicate.record.origin;
  // Failure rates are rough estimates, so only a ratio above 4 takes precedence over size.
  const double failure_rate_ratio = GetFailureRatePerRound(duplicate.record.reproduction) /
                                    GetFailureRatePerRound(record.reproduction);
  if (failure_rate_ratio > 4 || (failure_rate_ratio >= 0.25 &&
                                 duplicate.scenario_text.size() < finding.scenario_text.size())) {
    finding.scenario_text = std::move(duplicate.scenario_text);
    finding.reproducer_source = std::move(duplicate.reproducer_source);
    record.reproduction = duplicate.record.reproduction;
    record.machine = duplicate.record.machine;
    record.evidence = std::move(duplicate.record.evidence);
    record.failure = std::move(duplicate.record.failure);
  }
}

// `part` has no variants.
void AddPart(StoredFinding part, const std::string& reason, StoredFinding& finding) {
  if (part.record.title == finding.record.title) return MergeDuplicate(std::move(part), finding);
  const auto link =
      std::ranges::find(finding.record.variants, part.record.title, &VariantLink::title);
  if (link == finding.record.variants.end()) {
    finding.record.variants.push_back({.title = part.record.title, .reason = reason});
    return finding.variants.push_back(std::move(part));
  }
  StoredFinding& variant = finding.variants[link - finding.record.variants.begin()];
  variant.record.hit_count += part.record.hit_count;
  MergeDuplicate(std::move(part), variant);
}

}  // namespace

void AddVariant(StoredFinding new_finding, const std::string& reason, StoredFinding& finding) {
  finding.record.hit_count += new_finding.record.hit_count;
  std::vector<StoredFinding> variants = std::exchange(new_finding.variants, {});
  const std::vector<VariantLink> links = std::exchange(new_finding.record.variants, {});
  for (const StoredFinding& variant : variants)
    new_finding.record.hit_count -=
        std::min(new_finding.record.hit_count, variant.record.hit_count);
  AddPart(std::move(new_finding), reason, finding);
  for (size_t i = 0; i < variants.size(); ++i)
    AddPart(std::move(variants[i]), links[i].reason, finding);
}

StoredFinding& AddFinding(StoredFinding new_finding, CampaignResults& results) {
  const bool is_warning = new_finding.record.failure.is_warning;
  std::vector<StoredFinding>& findings = is_warning ? results.warnings : results.findings;
  for (StoredFinding& finding : findings) {
    if (is_warning && finding.record.title != new_finding.record.title) continue;
    if (const std::optional<std::string> reason = FindSharedIdentity(new_finding, finding)) {
      AddVariant(std::move(new_finding), *reason, finding);
      return finding;
    }
  }
  return findings.emplace_back(std::move(new_finding));
}

void MergeFinding(StoredFinding new_finding, CampaignResults& results) {
  std::vector<StoredFinding>& findings = results.findings;
  StoredFinding& finding = AddFinding(std::move(new_finding), results);
  if (finding.record.failure.is_warning) return;
  for (auto other = findings.begin() + (&finding - findings.data()) + 1; other != findings.end();) {
    if (const std::optional<std::string> reason = FindSharedIdentity(*other, finding)) {
      AddVariant(std::move(*other), *reason, finding);
      other = findings.erase(other);
    } else {
      ++other;
    }
  }
}

StoredFinding& GetFindingByTitle(const std::string& title, CampaignResults& results) {
  const auto has_title = [&title](const StoredFinding& finding) {
    return finding.record.title == title;
  };
  const auto finding = std::ranges::find_if(results.findings, has_title);
  return finding != results.findings.end() ? *finding
                                           : *std::ranges::find_if(results.warnings, has_title);
}

std::vector<const StoredFinding*> ListWithVariants(const StoredFinding& finding) {
  std::vector<const StoredFinding*> parts = {&finding};
  for (const StoredFinding& variant : finding.variants) parts.push_back(&variant);
  return parts;
}

std::string GetVariantScenarioPath(const StoredFinding& variant) {
  return (kVariantsDirectory / variant.directory.filename() / kScenarioFile).string();
}

absl::StatusOr<KnownEntry> MakeKnownEntry(const StoredFinding& finding) {
  const FindingRecord& record = finding.record;
  absl::StatusOr<Scenario> scenario = ParseScenario(finding.scenario_text);
  if (!scenario.ok())
    return PrefixErrorWithPath(finding.directory / kScenarioFile, scenario.status());
  return KnownEntry{
      .expected_outcome = IsAlwaysReproduced(record.reproduction) ? ExpectedOutcome::kFail
                                                                  : ExpectedOutcome::kFlake,
      .pattern = EscapePattern(record.title),
      .predicates = record.predicates,
      .scenario = *std::move(scenario),
      .expected_failures = {MakeFailurePattern(GetFindingIdentity(record.title, record.failure))},
      .signature = record.signature};
}

}  // namespace clobber
