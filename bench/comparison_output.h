// The output formats of a comparison.
#ifndef CLOBBER_BENCH_COMPARISON_OUTPUT_H_
#define CLOBBER_BENCH_COMPARISON_OUTPUT_H_

#include <string>

#include "bench/comparison.h"

namespace clobber {

// No result ends with a newline.
std::string FormatComparisonAsText(const Comparison& comparison);
std::string FormatComparisonAsMarkdown(const Comparison& comparison);
std::string FormatComparisonAsJson(const Comparison& comparison);

}  // namespace clobber

#endif  // CLOBBER_BENCH_COMPARISON_OUTPUT_H_
