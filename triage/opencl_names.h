// Describes a reduced failure in the names that OpenCL uses, for readers who do not know clobber.
#ifndef CLOBBER_TRIAGE_OPENCL_NAMES_H_
#define CLOBBER_TRIAGE_OPENCL_NAMES_H_

#include <string>
#include <vector>

#include "scenario/scenario.h"
#include "types/feature_set.h"
#include "types/verdict.h"

namespace clobber {

struct OpenClTerms {
  std::vector<std::string> api_functions;      // of the calls that trigger the failure
  std::vector<std::string> builtin_functions;  // those that the kernel needs
  std::vector<std::string> conditions;         // CL_ enumerants, parameters and language constructs
  std::vector<std::string> builtin_sections;   // the specification's, for `builtin_functions`
  bool has_invalid_call = false;
};

// If the model rejects `reduced_scenario`, the result has only the function that `failure` names.
OpenClTerms FindOpenClTerms(const Failure& failure, const Scenario& reduced_scenario);

// Returns the API function that `statement` exists to call, or an empty string if there is none or
// its features do not tell. `features` are those of the statement in its plan.
std::string GetApiFunctionName(const Statement& statement, const FeatureSet& features);

}  // namespace clobber

#endif  // CLOBBER_TRIAGE_OPENCL_NAMES_H_
