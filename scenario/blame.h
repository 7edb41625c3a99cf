// Records in a Failure which statements it concerns, both as text and as typed fields.
#ifndef CLOBBER_SCENARIO_BLAME_H_
#define CLOBBER_SCENARIO_BLAME_H_

#include "scenario/scenario.h"
#include "types/verdict.h"

namespace clobber {

// Sets `command`, `invalid_call` and `blamed_command` of `failure`.
void SetFailingStatement(const Statement& statement, Failure& failure);

// Sets the last writer of `failure.element`, which must have a value, and blames that statement.
// Call after SetFailingStatement().
void SetLastWriter(const Statement& writer, Failure& failure);

}  // namespace clobber

#endif  // CLOBBER_SCENARIO_BLAME_H_
