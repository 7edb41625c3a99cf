// Mutation and crossover of arbitrary scenarios, driven by the field descriptions.
#ifndef CLOBBER_GENERATE_MUTATE_H_
#define CLOBBER_GENERATE_MUTATE_H_

#include "generate/random.h"
#include "generate/scenario_builder.h"
#include "generate/target.h"
#include "scenario/scenario.h"

namespace clobber {

// Changes one field of `statement`. A name is replaced by that of another live object of the same
// type.
void MutateField(Statement& statement, const ModelState& model_state, Random& random);

// The following functions add to `builder` the resulting statements that the model accepts.

// Changes, removes, duplicates and moves a few statements, and may let `generator` add more at any
// position.
void MutateScenario(const Scenario& scenario, Generator& generator, ScenarioBuilder& builder,
                    Random& random);
// Interleaves the statements of both parents. Objects of `second_parent` are renamed, and some uses
// are redirected to objects of `first_parent`.
void CrossOverScenarios(const Scenario& first_parent, const Scenario& second_parent,
                        ScenarioBuilder& builder, Random& random);

}  // namespace clobber

#endif  // CLOBBER_GENERATE_MUTATE_H_
