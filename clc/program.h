// The public interface to a program in the kernel language.
#ifndef CLOBBER_CLC_PROGRAM_H_
#define CLOBBER_CLC_PROGRAM_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "base/name.h"
#include "types/capabilities.h"
#include "types/feature_set.h"
#include "types/image.h"
#include "types/scalar.h"

namespace clobber::clc {

struct Parameter {
  enum class Kind : uint8_t { kValue, kGlobal, kConstant, kLocal, kImage, kSampler };
  Name name;
  Kind kind = Kind::kValue;
  // The size and alignment of the value or the pointee.
  size_t size = 0;
  size_t alignment = 1;
  std::optional<ValueType> type;  // nullopt for a struct or a union
  // For a global pointer, kReadOnly if it points to const; for an image, its qualifier.
  Access access = Access::kReadWrite;
  ImageType image_type = ImageType::k2d;
  bool is_volatile = false;  // applies to the pointee
  bool is_restrict = false;
  bool has_typedef_name = false;  // the type or pointee type is named by a typedef
  bool is_depth_image = false;    // image2d_depth_t or image2d_array_depth_t
};

struct Kernel {
  Name name;
  std::vector<Parameter> parameters;
  std::optional<Size3> required_local_size;
  // The features of the kernel and of the functions and constants that it uses. Empty for a kernel
  // that only stores a uint at its global ID.
  FeatureSet features;
};

struct TranslationUnit;  // the typed syntax tree

// Immutable, and shared between the scenarios that contain it.
struct Program {
  // The printer's output: valid OpenCL C in complete lines, unindented at program scope. Two
  // programs are equal if their texts are equal.
  std::string text;
  std::vector<Kernel> kernels;
  std::shared_ptr<const TranslationUnit> unit;
};

// Parses and type-checks `source`. Recently parsed programs are returned from a bounded cache keyed
// by text. An error message starts with "LINE: ", counted from `first_line`. Thread-safe.
absl::StatusOr<std::shared_ptr<const Program>> ParseProgram(absl::string_view source,
                                                            int first_line = 1);

// Returns the features of all definitions in `program`, including those that no kernel uses.
FeatureSet CollectProgramFeatures(const Program& program);

// Adds to `collector` the device capabilities required to build `program` with the -cl-std of
// `c_version` (120 without the option). Also fails if `program` is invalid in that version.
absl::Status AddBuildRequirements(const Program& program, int c_version,
                                  RequirementCollector& collector);

}  // namespace clobber::clc

#endif  // CLOBBER_CLC_PROGRAM_H_
