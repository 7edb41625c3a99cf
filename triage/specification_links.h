// Links from the rules that failures cite to the unified OpenCL specifications.
#ifndef CLOBBER_TRIAGE_SPECIFICATION_LINKS_H_
#define CLOBBER_TRIAGE_SPECIFICATION_LINKS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace clobber {

struct CitedRule {
  std::string requirement;
  std::vector<std::string> sections;
};
// Splits a Failure::rule, which has the form "REQUIREMENT [SECTION; SECTION]".
CitedRule ParseCitedRule(absl::string_view rule);

// Returns nullopt if `section` is not in the table, which has every section that clobber cites.
std::optional<std::string> FindSectionUrl(absl::string_view section);
// Returns nullopt if `function` does not have the form of an API function's name.
std::optional<std::string> FindApiFunctionUrl(absl::string_view function);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_SPECIFICATION_LINKS_H_
