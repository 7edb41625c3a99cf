// The complete sequence of host operations for a scenario that the model has accepted.
#ifndef CLOBBER_SCENARIO_SCRIPT_H_
#define CLOBBER_SCENARIO_SCRIPT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "scenario/scenario.h"
#include "types/capabilities.h"

namespace clobber {

// The result that an invalid call must return.
struct ExpectedError {
  std::vector<int32_t> error_codes;  // any of these is accepted
  std::string rule;
};

struct Script {
  // The scenario's explicit statements, followed by the epilogue. The epilogue signals every user
  // event, waits for all commands, unmaps every mapping and, unless the scenario has a `stop`,
  // reads every memory object back. After the last statement no command is pending, and the host
  // releases the remaining objects.
  std::vector<Statement> statements;
  size_t explicit_statement_count = 0;
  absl::flat_hash_map<size_t, ExpectedError> expected_errors;  // keyed by statement index
  Capabilities requirements;
};

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_SCRIPT_H_
