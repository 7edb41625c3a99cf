#include "bench/selection.h"

#include <format>
#include <regex>

namespace clobber {

absl::StatusOr<NameFilter> CompileNameFilter(const std::string& filter_regex) {
  try {
    return NameFilter([pattern = std::regex(filter_regex, std::regex::extended)](
                          const std::string& name) { return std::regex_search(name, pattern); });
  } catch (const std::regex_error& error) {
    return absl::InvalidArgumentError(
        std::format("--filter: '{}' is not a valid POSIX extended regular expression: {}",
                    filter_regex, error.what()));
  }
}

}  // namespace clobber
