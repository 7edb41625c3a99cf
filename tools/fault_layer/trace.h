// Records the calls that reach the driver, so that tests can prove that a call never does.
#ifndef CLOBBER_TOOLS_FAULT_LAYER_TRACE_H_
#define CLOBBER_TOOLS_FAULT_LAYER_TRACE_H_

namespace clobber::faults {

// Has no effect unless CLOBBER_TRACE is the path of a file, to which every process then appends.
void InstallCallTrace();

}  // namespace clobber::faults

#endif  // CLOBBER_TOOLS_FAULT_LAYER_TRACE_H_
