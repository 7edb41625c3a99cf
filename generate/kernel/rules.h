// The grammar rules, grouped by the file that defines them. weights.cc defines their frequencies.
#ifndef CLOBBER_GENERATE_KERNEL_RULES_H_
#define CLOBBER_GENERATE_KERNEL_RULES_H_

#include "generate/kernel/weights.h"

namespace clobber::kernels {

// leaves.cc
OptionalText GenerateLiteral(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateLoad(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateValueArgument(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateWorkItemQuery(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateObjectRead(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateRecordArgumentRead(KernelWriter& writer,
                                        const ExpressionConstraints& constraints);

// constants.cc
OptionalText GenerateConstantRead(KernelWriter& writer, const ExpressionConstraints& constraints);

// operators.cc
OptionalText GenerateUnaryOperation(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateBinaryOperation(KernelWriter& writer,
                                     const ExpressionConstraints& constraints);
OptionalText GenerateComparison(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateLogicalOperation(KernelWriter& writer,
                                      const ExpressionConstraints& constraints);
OptionalText GenerateConditionalExpression(KernelWriter& writer,
                                           const ExpressionConstraints& constraints);

// calls.cc
OptionalText GenerateConversion(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateReinterpretation(KernelWriter& writer,
                                      const ExpressionConstraints& constraints);
OptionalText GenerateLaneOperation(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GeneratePureCall(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateHelperCall(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateOutputPointerCall(KernelWriter& writer);
OptionalText GenerateBuiltinCalls(KernelWriter& writer);

// assignments.cc
OptionalText GenerateSideEffect(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateStore(KernelWriter& writer);
OptionalText GenerateAssignment(KernelWriter& writer);
OptionalText GenerateCompoundAssignment(KernelWriter& writer);
OptionalText GenerateSaveAndOverwrite(KernelWriter& writer);
OptionalText GenerateAggregateCopy(KernelWriter& writer);
OptionalText GenerateUnaryDispatch(KernelWriter& writer);

// wrapping.cc
OptionalText GenerateWrappingStore(KernelWriter& writer);

// declarations.cc
OptionalText DeclareNumber(KernelWriter& writer);
OptionalText DeclareAggregate(KernelWriter& writer);
OptionalText DeclareLargeArray(KernelWriter& writer);
OptionalText DeclarePointer(KernelWriter& writer);
OptionalText DeclareLocalElement(KernelWriter& writer);

// control.cc
OptionalText GenerateBranch(KernelWriter& writer);
OptionalText GenerateSwitch(KernelWriter& writer);
OptionalText GenerateLoop(KernelWriter& writer);
OptionalText GenerateLongLoop(KernelWriter& writer);
OptionalText GenerateJump(KernelWriter& writer);

// groups.cc
OptionalText GenerateBarrier(KernelWriter& writer);
OptionalText GenerateFence(KernelWriter& writer);
OptionalText GenerateExchange(KernelWriter& writer);
OptionalText GenerateAtomic(KernelWriter& writer);
OptionalText GenerateAsyncCopy(KernelWriter& writer);
OptionalText GenerateCollective(KernelWriter& writer);

// transfers.cc
OptionalText GenerateVectorLoad(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateVectorStore(KernelWriter& writer);
OptionalText GenerateImageRead(KernelWriter& writer, const ExpressionConstraints& constraints);
OptionalText GenerateImageWrite(KernelWriter& writer);

}  // namespace clobber::kernels

#endif  // CLOBBER_GENERATE_KERNEL_RULES_H_
