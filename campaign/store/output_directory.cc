#include "campaign/store/output_directory.h"

#include <algorithm>
#include <cstdio>
#include <system_error>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/format.h"
#include "base/json.h"
#include "base/status.h"
#include "campaign/store/issue_text.h"
#include "campaign/store/ranking.h"
#include "campaign/store/variants.h"

namespace clobber {
namespace {

constexpr char kStagingDirectory[] = ".draft";
constexpr size_t kMaxSlugLength = 80;
constexpr size_t kMaxProgressSamples = 400;

using NamedFiles = std::vector<std::pair<const char*, std::string>>;

absl::Status WriteChangedFiles(const Path& directory, const NamedFiles& files) {
  for (const auto& [name, contents] : files) {
    if (ReadFile(directory / name, contents.size()).value_or("") != contents) {
      RETURN_IF_ERROR(WriteFile(directory / name, contents));
    }
  }
  return absl::OkStatus();
}

absl::Status RenameDirectory(const Path& source_path, const Path& destination_path) {
  if (std::rename(source_path.c_str(), destination_path.c_str()) != 0)
    return MakeErrnoError(
        std::format("cannot rename {} to {}", source_path.string(), destination_path.string()));
  SyncDirectory(destination_path.parent_path());
  return absl::OkStatus();
}

absl::Status SaveDirectory(const Path& output_path, const Path& parent_directory,
                           absl::string_view title, const NamedFiles& files, Path& directory) {
  if (!directory.empty() && IsExistingPath(directory)) return WriteChangedFiles(directory, files);
  const Path staging_directory = output_path / kStagingDirectory;
  RemoveDirectoryTree(staging_directory);
  RETURN_IF_ERROR(CreateDirectories(staging_directory));
  RETURN_IF_ERROR(WriteChangedFiles(staging_directory, files));
  Path unused_path = parent_directory / MakeSlug(title);
  for (int suffix_number = 2; IsExistingPath(unused_path); ++suffix_number)
    unused_path = parent_directory / absl::StrCat(MakeSlug(title), "-", suffix_number);
  RETURN_IF_ERROR(RenameDirectory(staging_directory, unused_path));
  directory = unused_path;
  return absl::OkStatus();
}

void RemoveTemporaryFiles(const Path& output_path) {
  std::vector<Path> directories = {output_path, output_path / kCorpusDirectory};
  for (const char* parent_directory : {kFindingsDirectory, kWarningsDirectory, kPendingDirectory}) {
    std::ranges::move(ListDirectory(output_path / parent_directory),
                      std::back_inserter(directories));
  }
  std::error_code ignored_error;
  for (const Path& directory : directories) {
    for (const Path& file : std::filesystem::directory_iterator(directory, ignored_error)) {
      if (file.extension() == kTemporaryExtension && file.filename().string()[0] == '.')
        RemoveDirectoryTree(file);
    }
  }
}

// If there are more than `kMaxProgressSamples`, reduces `samples` to a subset that is evenly spaced
// in time and includes the first and the last.
void DownsampleProgress(std::vector<ProgressSample>& samples) {
  if (samples.size() <= kMaxProgressSamples) return;
  const double interval_seconds = samples.back().seconds / (kMaxProgressSamples / 2.0);
  std::vector<ProgressSample> retained_samples = {samples.front()};
  for (const ProgressSample& sample : samples) {
    if (sample.seconds > retained_samples.back().seconds + interval_seconds ||
        &sample == &samples.back()) {
      retained_samples.push_back(sample);
    }
  }
  samples = std::move(retained_samples);
}

}  // namespace

absl::StatusOr<OutputDirectory> OutputDirectory::OpenLockedDirectory(const Path& path) {
  RETURN_IF_ERROR(CreateDirectories(path));
  ASSIGN_OR_RETURN(FileDescriptor lock, LockDirectory(path));
  RemoveDirectoryTree(path / kStagingDirectory);
  for (const char* name :
       {kCorpusDirectory, kFindingsDirectory, kWarningsDirectory, kPendingDirectory}) {
    RETURN_IF_ERROR(CreateDirectories(path / name));
  }
  RemoveTemporaryFiles(path);
  return OutputDirectory(path, std::move(lock));
}

absl::Status OutputDirectory::SaveFailure(StoredFinding& finding) const {
  const Path finding_parent =
      path_ / (finding.record.failure.is_warning ? kWarningsDirectory : kFindingsDirectory);
  const auto save_part = [this](StoredFinding& part, const Path& parent_directory,
                                const char* record_file) {
    part.record.format_version = kRecordFormat;
    part.record.severity = GetSeverity(part);
    NamedFiles files;
    // It precedes the scenario, so that it is rewritten if the process is killed between the two.
    if (NeedsIssueFile(part)) files.emplace_back(kIssueFile, FormatIssueText(part));
    files.insert(files.end(), {{kScenarioFile, part.scenario_text},
                               {kReproducerFile, part.reproducer_source},
                               {record_file, SerializeToJson(part.record)}});
    return SaveDirectory(path_, parent_directory, part.record.title, files, part.directory);
  };
  if (!finding.variants.empty() && !IsExistingPath(finding.directory))
    RETURN_IF_ERROR(save_part(finding, finding_parent, kFindingFile));
  for (size_t i = 0; i < finding.variants.size(); ++i) {
    StoredFinding& variant = finding.variants[i];
    const Path parent_directory = finding.directory / kVariantsDirectory;
    // A merged variant refers to the directory that it was read from.
    if (variant.directory.parent_path() != parent_directory) variant.directory.clear();
    RETURN_IF_ERROR(CreateDirectories(parent_directory));
    RETURN_IF_ERROR(save_part(variant, parent_directory, kVariantFile));
    finding.record.variants[i].scenario_path = GetVariantScenarioPath(variant);
  }
  return save_part(finding, finding_parent, kFindingFile);
}

absl::Status OutputDirectory::SaveFailure(StoredPendingFailure& pending_failure) const {
  pending_failure.record.format_version = kRecordFormat;
  pending_failure.record.severity = GetSeverity(pending_failure);
  return SaveDirectory(path_, path_ / kPendingDirectory, pending_failure.record.title,
                       {{kScenarioFile, pending_failure.scenario_text},
                        {kHistoryFile, SerializeToJson(pending_failure.history)},
                        {kPendingFile, SerializeToJson(pending_failure.record)}},
                       pending_failure.directory);
}

absl::Status OutputDirectory::RemovePendingFailure(
    const StoredPendingFailure& pending_failure) const {
  if (!IsExistingPath(pending_failure.directory)) return absl::OkStatus();
  RETURN_IF_ERROR(RenameDirectory(pending_failure.directory, path_ / kStagingDirectory));
  RemoveDirectoryTree(path_ / kStagingDirectory);
  return absl::OkStatus();
}

absl::Status OutputDirectory::SaveSummary(CampaignResults& results) const {
  CampaignSummary& summary = results.summary;
  summary.format_version = results.coverage.format_version = kRecordFormat;
  summary.counts[Counter::kKernels] = results.coverage.kernel_fingerprints.size();
  summary.finding_count = results.findings.size();
  summary.warning_count = results.warnings.size();
  summary.pending_count = results.pending_failures.size();
  results.coverage.devices = summary.devices;
  DownsampleProgress(summary.progress);
  return WriteChangedFiles(
      path_, {{kCoverageFile, SerializeToJson(results.coverage, JsonLayout::kSingleLine)},
              {kSummaryFile, SerializeToJson(summary)}});
}

std::string MakeSlug(absl::string_view title) {
  std::string slug;
  for (const char c : title) {
    if (slug.size() == kMaxSlugLength) break;
    if (absl::ascii_isalnum(c)) {
      slug += absl::ascii_tolower(c);
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  return slug.empty() ? "untitled" : std::string(absl::StripSuffix(slug, "-"));
}

}  // namespace clobber
