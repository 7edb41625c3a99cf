#include "clc/program.h"

#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"
#include "clc/analysis.h"
#include "clc/parser.h"
#include "clc/printer.h"

namespace clobber::clc {
namespace {

using SharedProgram = std::shared_ptr<const Program>;

// A two-generation cache: when the young generation is full, the old generation is evicted. A
// syntax tree uses about 100 times the memory of its source text.
class ProgramCache {
 public:
  SharedProgram FindProgram(absl::string_view source) {
    const std::lock_guard lock(mutex_);
    if (const auto entry = young_generation_.find(source); entry != young_generation_.end())
      return entry->second;
    const auto entry = old_generation_.find(source);
    if (entry == old_generation_.end()) return nullptr;
    SharedProgram program = entry->second;
    AddProgramLocked(source, program);
    return program;
  }

  void AddProgram(absl::string_view source, const SharedProgram& program) {
    const std::lock_guard lock(mutex_);
    AddProgramLocked(source, program);
  }

 private:
  static constexpr size_t kGenerationSize = 512 << 10;

  void AddProgramLocked(absl::string_view source, const SharedProgram& program) {
    if (young_generation_size_ > kGenerationSize) {
      old_generation_ = std::exchange(young_generation_, {});
      young_generation_size_ = 0;
    }
    young_generation_size_ += source.size();
    young_generation_.emplace(source, program);
  }

  std::mutex mutex_;
  absl::flat_hash_map<std::string, SharedProgram> young_generation_;
  absl::flat_hash_map<std::string, SharedProgram> old_generation_;
  size_t young_generation_size_ = 0;
};

absl::StatusOr<std::shared_ptr<TranslationUnit>> ParseUnit(absl::string_view source,
                                                           int first_line) {
  if (source.size() > kMaxSourceSize) {
    return MakeLimitError(std::format("{}: program size {} exceeds the limit of {} bytes",
                                      first_line, source.size(), kMaxSourceSize));
  }
  auto unit = std::make_shared<TranslationUnit>();
  unit->source = std::string(source);
  RETURN_IF_ERROR(Parser(*unit, first_line).ParseTranslationUnit());
  unit->requirements = CollectRequirements(*unit);
  return unit;
}

Parameter DescribeParameter(const Variable& variable) {
  const Type& type = variable.type;
  Parameter parameter{.name = Name(variable.name)};
  if (type.IsKind(Type::Kind::kSampler)) {
    parameter.kind = Parameter::Kind::kSampler;
    return parameter;
  }
  if (type.IsKind(Type::Kind::kImage)) {
    parameter.kind = Parameter::Kind::kImage;
    parameter.access = type.image.access;
    parameter.image_type = type.image.type;
    parameter.is_depth_image = type.image.is_depth;
    return parameter;
  }
  const Type& data_type = type.IsPointer() ? *type.inner_type : type;
  parameter.size = std::max<size_t>(GetSize(data_type), 1);
  parameter.alignment = GetAlignment(data_type);
  if (data_type.IsKind(Type::Kind::kNumber)) parameter.type = data_type.value;
  parameter.has_typedef_name =
      !type.typedef_name.empty() || !data_type.typedef_name.empty() || data_type.is_address_sized;
  if (!type.IsPointer()) return parameter;
  parameter.is_volatile = data_type.qualifiers.is_volatile;
  parameter.is_restrict = type.qualifiers.is_restrict;
  const AddressSpace space = data_type.qualifiers.space;
  parameter.kind = space == AddressSpace::kGlobal  ? Parameter::Kind::kGlobal
                   : space == AddressSpace::kLocal ? Parameter::Kind::kLocal
                                                   : Parameter::Kind::kConstant;
  if (data_type.qualifiers.is_const || space == AddressSpace::kConstant)
    parameter.access = Access::kReadOnly;
  return parameter;
}

SharedProgram DescribeProgram(std::shared_ptr<TranslationUnit> unit) {
  auto program = std::make_shared<Program>();
  program->text = unit->source;
  for (Function& function : unit->functions) {
    if (!function.is_kernel) continue;
    function.reachability = ComputeReachability(function);
    Kernel& kernel = program->kernels.emplace_back();
    kernel.name = Name(function.name);
    for (const Variable* parameter : function.parameters) {
      kernel.parameters.push_back(DescribeParameter(*parameter));
    }
    kernel.required_local_size = function.required_local_size;
    kernel.features = CollectFeatures(function);
  }
  program->unit = std::move(unit);
  return program;
}

}  // namespace

absl::StatusOr<SharedProgram> ParseProgram(absl::string_view source, int first_line) {
  static ProgramCache& cache = *new ProgramCache;
  if (SharedProgram cached_program = cache.FindProgram(source)) return cached_program;
  ASSIGN_OR_RETURN(std::shared_ptr<TranslationUnit> unit, ParseUnit(source, first_line));
  const std::string text = PrintTranslationUnit(*unit);
  SharedProgram program = text == source ? nullptr : cache.FindProgram(text);
  if (!program) {
    // The tree must correspond to the printed text, which drivers build and error messages quote.
    if (text != source) {
      ASSIGN_OR_RETURN(unit, ParseUnit(text, first_line));
    }
    program = DescribeProgram(std::move(unit));
    cache.AddProgram(text, program);
  }
  if (text != source) cache.AddProgram(source, program);
  return program;
}

FeatureSet CollectProgramFeatures(const Program& program) { return CollectFeatures(*program.unit); }

absl::Status AddBuildRequirements(const Program& program, int c_version,
                                  RequirementCollector& collector) {
  const ProgramRequirements& requirements = program.unit->requirements;
  if (c_version < requirements.c_version) {
    return absl::InvalidArgumentError(
        std::format("program requires -cl-std=CL{}.{} or later, but is built as CL{}.{}",
                    requirements.c_version / 100, requirements.c_version / 10 % 10, c_version / 100,
                    c_version / 10 % 10));
  }
  RETURN_IF_ERROR(collector.RequireCVersion(c_version));
  for (const Name extension : requirements.extensions)
    RETURN_IF_ERROR(collector.RequireExtension(extension));
  for (const Limit feature : requirements.features)
    RETURN_IF_ERROR(collector.RequireLimit(feature, 1));
  return requirements.needs_64_bit_addresses ? collector.RequireLimit(Limit::kAddressBits, 64)
                                             : absl::OkStatus();
}

}  // namespace clobber::clc
