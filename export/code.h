// Utilities that generate C source text.
#ifndef CLOBBER_EXPORT_CODE_H_
#define CLOBBER_EXPORT_CODE_H_

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "types/scalar.h"

namespace clobber::repro {

// Lines of C, before indentation and wrapping.
class CodeBuffer {
 public:
  template <class... Fragments>
  void AppendLine(const Fragments&... fragments) {
    absl::StrAppend(&text_, fragments..., "\n");
  }
  void AppendCode(const CodeBuffer& other_code) { text_ += other_code.text_; }
  // Appends `head { body }`.
  void AppendBlock(absl::string_view head, const CodeBuffer& body);

  const std::string& GetText() const { return text_; }
  bool empty() const { return text_.empty(); }
  bool ContainsIdentifier(absl::string_view identifier) const;
  // Returns the text with long lines wrapped after commas.
  std::string WrapLines() const;

  friend bool operator==(const CodeBuffer&, const CodeBuffer&) = default;

 private:
  std::string text_;
};

// Allocates identifiers that conflict with no keyword, header or helper. Helper names must not end
// in a suffix that is passed here.
class IdentifierAllocator {
 public:
  // Returns `name` if it is unused and consists of a letter or `suffix` followed by digits;
  // otherwise `<name>_<suffix>`.
  std::string AllocateName(absl::string_view name, absl::string_view suffix);
  std::string AllocateSuffixedName(absl::string_view name, absl::string_view suffix);

 private:
  // Initially the reserved names: Bessel functions, loop and macro variables, and OpenCL types.
  absl::flat_hash_set<std::string> used_names_ = {
      "j0",         "j1",         "y0",        "y1",         "i",       "x",
      "cl_context", "cl_program", "cl_kernel", "cl_sampler", "cl_event"};
  absl::flat_hash_map<std::string, int> last_number_by_stem_;
};

// Returns `text` escaped and quoted as a C string literal.
std::string FormatStringLiteral(absl::string_view text);
// Returns `text` sanitized and wrapped as continuation lines of a block comment.
std::string FormatCommentLines(absl::string_view text);

// Returns the OpenCL host type name, such as "cl_uint".
std::string GetCTypeName(Scalar type);
// Returns the unsigned integer type with the size of `type`.
constexpr Scalar GetBitsType(Scalar type) { return GetIntegerType(GetSize(type), false); }
// Returns true if C has a constant of `type` with exactly the representation `bits`.
bool HasCLiteral(Scalar type, uint64_t bits);
std::string FormatCLiteral(Scalar type, uint64_t bits);
std::string FormatHexLiteral(uint64_t bits);
// Returns `base + offset`, or `base` if `offset` is 0.
std::string FormatAddition(absl::string_view base, uint64_t offset);

}  // namespace clobber::repro

#endif  // CLOBBER_EXPORT_CODE_H_
