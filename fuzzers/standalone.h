// The standalone libFuzzer binaries, fuzz_<target>. They abort at the first failure that is not in
// the known list.
#ifndef CLOBBER_FUZZERS_STANDALONE_H_
#define CLOBBER_FUZZERS_STANDALONE_H_

#include <cstddef>
#include <cstdint>

#include "generate/target.h"

namespace clobber {

// Exits with status 2 if no device matches or the known list is invalid.
void StartStandaloneFuzzer(Target target, int* argc, char*** argv);
int TestStandaloneInput(const uint8_t* data, size_t size);

}  // namespace clobber

#endif  // CLOBBER_FUZZERS_STANDALONE_H_
