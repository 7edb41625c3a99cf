#include "types/verdict.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace clobber {

std::string DescribeFailure(const Failure& failure) {
  std::string text;
  const auto append_field = [&text](absl::string_view label, absl::string_view value) {
    if (value.empty()) return;
    absl::StrAppendFormat(
        &text, "%-11s %s\n", label,
        absl::StrReplaceAll(absl::StripSuffix(value, "\n"), {{"\n", "\n            "}}));
  };
  append_field("command:", failure.command);
  append_field("symptom:", failure.symptom);
  if (const auto& element = failure.element) {
    append_field("element:", absl::StrCat(element->object, ", ", element->location));
    append_field("expected:", element->expected);
    append_field("actual:", element->actual);
    append_field("written by:", element->last_writer);
  }
  append_field("detail:", failure.detail);
  append_field("rule:", failure.rule);
  append_field("build log:", failure.build_log);
  for (size_t i = 0; i < failure.stack.size() && i < 8; ++i) {
    append_field(i == 0 ? "stack:" : "", failure.stack[i]);
  }
  return text;
}

}  // namespace clobber
