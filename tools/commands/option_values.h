// Parsers for option values. The caller prefixes each error message with the option name and value,
// as in "--time: 'x' is not a duration".
#ifndef CLOBBER_TOOLS_COMMANDS_OPTION_VALUES_H_
#define CLOBBER_TOOLS_COMMANDS_OPTION_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "base/enum_names.h"

namespace clobber {

struct Shard {
  int shard_number = 1;  // 1-based
  int shard_count = 1;
};

// Rejects an empty `text`, which usually comes from an unset shell variable.
absl::StatusOr<std::string> ParseNonEmptyString(absl::string_view text);
// Accepts, for example, "90", "90s", "1.5h" and "1h30m".
absl::StatusOr<absl::Duration> ParseTimeOption(absl::string_view text);
// Accepts, for example, "512M" and "2GiB".
absl::StatusOr<uint64_t> ParseByteSize(absl::string_view text);
// Accepts, for example, "5" and "2.5%".
absl::StatusOr<double> ParsePercentage(absl::string_view text);
absl::StatusOr<int> ParseWorkerCount(absl::string_view text);
absl::StatusOr<int> ParseRoundCount(absl::string_view text);
absl::StatusOr<size_t> ParseScenarioCount(absl::string_view text);
absl::StatusOr<uint64_t> ParseSeed(absl::string_view text);
// Accepts "I/N", for example "2/4".
absl::StatusOr<Shard> ParseShard(absl::string_view text);

template <NamedEnum Enum>
absl::StatusOr<Enum> ParseEnumOption(absl::string_view text) {
  if (const std::optional<Enum> value = ParseEnum<Enum>(text)) return *value;
  return absl::InvalidArgumentError("is not one of " + absl::StrJoin(GetEnumNames(Enum{}), ", "));
}

}  // namespace clobber

#endif  // CLOBBER_TOOLS_COMMANDS_OPTION_VALUES_H_
