// The libFuzzer entry points of fuzz_<target>. CLOBBER_TARGET specifies the target.
#include "fuzzers/standalone.h"

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  clobber::StartStandaloneFuzzer(*clobber::ParseEnum<clobber::Target>(CLOBBER_TARGET), argc, argv);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return clobber::TestStandaloneInput(data, size);
}

// libFuzzer links its own operator new, which the driver pairs with the sanitizer's operator
// delete.
extern "C" const char* __asan_default_options() { return "alloc_dealloc_mismatch=0"; }

// A driver's compiler never frees some allocations. `clobber stress` detects leaks instead.
extern "C" int __lsan_is_turned_off() { return 1; }
