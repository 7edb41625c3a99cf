// Creation of objects and their types, and lvalues for their sub-objects.
#ifndef CLOBBER_GENERATE_KERNEL_OBJECTS_H_
#define CLOBBER_GENERATE_KERNEL_OBJECTS_H_

#include <optional>
#include <string>

#include "generate/kernel/writer.h"

namespace clobber::kernels {

// The source text and type of a sub-object.
struct LvalueText {
  std::string text;
  clc::Type type;
  clc::AddressSpace space = clc::AddressSpace::kPrivate;
  bool is_addressable = true;  // false for vector lanes and within packed records
};

// Returns a random number within `object`, reached through members, constant and computed indices,
// and pointers.
LvalueText PickNumberLvalue(KernelWriter& writer, const Object& object);
// Like PickNumberLvalue(), but may select a subset of the vector lanes.
LvalueText PickAssignmentTarget(KernelWriter& writer, const Object& object);
// Returns an expression that reads a number in `object`. `constraints` must accept `object.range`.
std::string GenerateReadExpression(KernelWriter& writer, const Object& object,
                                   const ExpressionConstraints& constraints);

enum class PointerPolicy : uint8_t { kNone, kToConstant };
// Return an array, struct or union type and add the required definitions to the program.
clc::Type CreateAggregateType(KernelWriter& writer,
                              PointerPolicy pointer_policy = PointerPolicy::kNone, int depth = 2);
clc::Type CreateRecordType(KernelWriter& writer,
                           PointerPolicy pointer_policy = PointerPolicy::kNone, int depth = 2);
// Returns the value range of a new variable. A signed range usually leaves a margin for increments
// and decrements.
ValueRange DrawVariableRange(KernelWriter& writer, const clc::Type& type);
// `generate_leaf` generates each number and pointer.
std::string GenerateInitializer(KernelWriter& writer, const clc::Type& type,
                                absl::FunctionRef<std::string(const clc::Type&)> generate_leaf);

// Each adds a kernel parameter and returns an object that work-items may write.
Object& CreateGlobalElement(KernelWriter& writer, const clc::Type& type);
Object& CreateRecordArgument(KernelWriter& writer);
// Adds a variable or parameter with one element per work-item of a work-group, and returns its
// name.
std::string CreateLocalArray(KernelWriter& writer, const clc::Type& element_type);
// Returns the declaration of a private variable initialized to `value`. The variable is stored to
// an output at the end of its block.
std::string DeclareVariable(KernelWriter& writer, const clc::Type& type, ValueRange range,
                            absl::string_view value);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_OBJECTS_H_
