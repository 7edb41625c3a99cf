// The text format of scenarios. ParseScenario(PrintScenario(scenario)) == scenario.
#ifndef CLOBBER_SCENARIO_TEXT_H_
#define CLOBBER_SCENARIO_TEXT_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "scenario/scenario.h"

namespace clobber {

inline constexpr int kFormatVersion = 1;
inline constexpr size_t kMaxScenarioBytes = size_t{32} << 20;
inline constexpr size_t kMaxStatements = 500'000;

// Every error message starts with "LINE: ".
absl::StatusOr<Scenario> ParseScenario(absl::string_view text);

std::string PrintScenario(absl::Span<const Statement> statements);
inline std::string PrintScenario(const Scenario& scenario) {
  return PrintScenario(absl::MakeSpan(scenario.statements));
}
// Returns one line without a newline. The source of a program is omitted.
std::string PrintStatement(const Statement& statement);
std::string PrintData(const Data& data);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_TEXT_H_
