#include "fuzzers/engine.h"

#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "fuzzers/fuzzer.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*test_callback)(const uint8_t* data, size_t size));

namespace clobber {

void RunFuzzer(absl::Span<const Target> targets, const std::string& corpus_directory,
               const CampaignOptions& options, Checker& checker, CampaignHost& host) {
  static Fuzzer& fuzzer = *new Fuzzer(targets, corpus_directory, options, checker, host);
  static const absl::Time deadline = options.deadline;

  std::vector<std::string> flags = {"clobber",
                                    absl::StrCat("-seed=", options.seed % 0x7fffffff + 1),
                                    absl::StrCat("-max_len=", kMaxInputBytes),
                                    "-len_control=0",
                                    "-mutate_depth=1",
                                    "-report_slow_units=1000000"};
  for (const char* disabled_flag :
       {"verbosity", "timeout", "rss_limit_mb", "detect_leaks", "reduce_inputs", "print_funcs",
        "entropic", "handle_segv", "handle_bus", "handle_abrt", "handle_ill", "handle_fpe",
        "handle_int", "handle_term", "handle_xfsz", "handle_usr1", "handle_usr2"}) {
    flags.push_back(absl::StrCat("-", disabled_flag, "=0"));
  }
  // libFuzzer saves the input if the driver exits or a sanitizer reports an error. Discard that
  // file, because the caller already has the input.
  flags.emplace_back("-exact_artifact_path=/dev/null");
  std::vector<char*> arguments;
  arguments.reserve(flags.size());
  for (std::string& flag : flags) arguments.push_back(flag.data());
  int argument_count = static_cast<int>(arguments.size());
  char** argument_vector = arguments.data();
  LLVMFuzzerRunDriver(&argument_count, &argument_vector, [](const uint8_t* data, size_t size) {
    // Skip exit handlers: neither libFuzzer nor the driver needs them, and some drivers crash in
    // them.
    if (absl::Now() >= deadline) std::_Exit(0);
    return fuzzer.TestInputBytes(data, size);
  });
  std::abort();
}

}  // namespace clobber
