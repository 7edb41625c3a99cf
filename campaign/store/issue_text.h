// A finding's issue.md: a bug report in Markdown, for readers who do not know clobber.
#ifndef CLOBBER_CAMPAIGN_STORE_ISSUE_TEXT_H_
#define CLOBBER_CAMPAIGN_STORE_ISSUE_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "base/files.h"
#include "campaign/store/results.h"

namespace clobber {

inline constexpr char kIssueFile[] = "issue.md";

// The first line is the title. Each text from the driver or the scenario is bounded in size.
std::string FormatIssueText(const StoredFinding& finding);

// Returns true if `file` is an unedited result of FormatIssueText(), whose last line is a checksum.
bool IsGeneratedIssueFile(const Path& file);

// Returns true if the directory of `finding` has no issue.md, or a generated one for another
// scenario than that of `finding`. Must be called before the scenario is saved.
bool NeedsIssueFile(const StoredFinding& finding);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_ISSUE_TEXT_H_
