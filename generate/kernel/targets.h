// The targets that test generated kernels. They share one grammar and differ in their weights.
#ifndef CLOBBER_GENERATE_KERNEL_TARGETS_H_
#define CLOBBER_GENERATE_KERNEL_TARGETS_H_

#include <memory>

#include "generate/target.h"

namespace clobber {

std::unique_ptr<Generator> MakeUnaryGenerator();
std::unique_ptr<Generator> MakeConstantGenerator();
std::unique_ptr<Generator> MakeKernelGenerator();

}  // namespace clobber

#endif  // CLOBBER_GENERATE_KERNEL_TARGETS_H_
