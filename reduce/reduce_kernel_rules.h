// Source reduction rules. A rule only proposes text edits. They need not preserve the program's
// semantics or validity, because the parser, the model and the driver check each result.
#ifndef CLOBBER_REDUCE_REDUCE_KERNEL_RULES_H_
#define CLOBBER_REDUCE_REDUCE_KERNEL_RULES_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "clc/lexer.h"
#include "clc/splice.h"
#include "clc/syntax.h"

namespace clobber::source_rules {

using clc::Splice;

struct Edit {
  std::vector<Splice> splices;            // non-overlapping
  std::vector<Splice> recording_splices;  // if not empty, produce ProgramEdit::recording_program
};
using Edits = std::vector<Edit>;  // most promising first

inline Edit MakeReplacementEdit(clc::Extent extent, absl::string_view text) {
  return {{{extent, std::string(text)}}};
}
// Returns a splice that removes element `index` from the comma-separated list `items`.
Splice MakeItemRemovalSplice(const std::vector<clc::Extent>& items, size_t index);

// Visits every expression in `unit`, including program-scope initializers.
void ForEachUnitExpr(const clc::TranslationUnit& unit,
                     absl::FunctionRef<void(const clc::Expr&)> visit);
using UseMap = absl::flat_hash_map<const void*, std::vector<const clc::Expr*>>;
// Returns the expressions that reference each variable, member and function.
UseMap CollectUses(const clc::TranslationUnit& unit);

// reduce_kernel_statements.cc
Edits RemoveUnusedKernels(const clc::TranslationUnit& unit,
                          absl::Span<const Name> used_kernel_names);
Edits RemoveDeadCode(const clc::TranslationUnit& unit);
Edits RemoveStatements(const clc::TranslationUnit& unit);
Edits UnwrapStatements(const clc::TranslationUnit& unit);
Edits InlineFunctions(const clc::TranslationUnit& unit);
Edits InlineVariables(const clc::TranslationUnit& unit);
Edits ScalarizeAggregates(const clc::TranslationUnit& unit);
Edits RemoveInitializerElements(const clc::TranslationUnit& unit);
Edits RemoveUnusedParameters(const clc::TranslationUnit& unit);
Edits RemoveUnusedMembers(const clc::TranslationUnit& unit);

// reduce_kernel_expressions.cc
Edits SimplifyExpressions(const clc::TranslationUnit& unit);
Edits RecordExpressions(const clc::TranslationUnit& unit);
Edits SimplifyOperators(const clc::TranslationUnit& unit);
Edits SimplifyLeaves(const clc::TranslationUnit& unit);

// reduce_kernel_tokens.cc
Edits RemoveQualifiers(const clc::TranslationUnit& unit);
Edits SimplifyTypes(const clc::TranslationUnit& unit);
// Returns one edit that renames every identifier except kernel names according to its role.
Edit RenameIdentifiers(const clc::TranslationUnit& unit);

}  // namespace clobber::source_rules

#endif  // CLOBBER_REDUCE_REDUCE_KERNEL_RULES_H_
