#include "scenario/feature_registry.h"

#include <initializer_list>
#include <string>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clc/builtins.h"
#include "clc/function_names.h"
#include "clc/operations.h"
#include "scenario/fields.h"
#include "types/error_condition.h"

namespace clobber {
namespace {

class FeatureRegistry {
 public:
  static const FeatureRegistry& GetInstance() {
    static const FeatureRegistry& registry = *new FeatureRegistry;
    return registry;
  }

  absl::Span<const FeatureSpec> GetSpecs() const { return specs_; }

  const FeatureSpec* FindSpec(Feature feature) const {
    auto entry = indices_.find({feature.key, feature.value});
    if (entry == indices_.end()) entry = indices_.find({feature.key, Name()});
    return entry == indices_.end() ? nullptr : &specs_[entry->second];
  }

 private:
  using enum FeatureRole;
  using enum FeatureRarity;
  using enum OptionalCapability;

  FeatureRegistry() {
    AddStatementFeatures();
    AddEnumValues();
    AddRunTimeFeatures();
    AddLanguageConstructs();
    AddPureFunctions();
    AddBuiltinFunctions();
    MarkCornerCases();
  }

  // Has no effect if `key` is registered.
  void AddKey(absl::string_view key, FeatureSpec spec = {}) {
    spec.identifier = {Name(key)};
    if (spec.title_key.empty()) spec.title_key = spec.identifier.key;
    if (indices_.try_emplace({spec.identifier.key, Name()}, specs_.size()).second)
      specs_.push_back(spec);
  }
  void AddKeys(const FeatureSpec& spec, std::initializer_list<absl::string_view> keys) {
    for (const absl::string_view key : keys) AddKey(key, spec);
  }
  // Returns the entry for `value`. A new entry is a copy of the entry for `key`.
  FeatureSpec& AddValue(Name key, Name value) {
    AddKey(key.GetText());
    const auto [entry, is_new] = indices_.try_emplace({key, value}, specs_.size());
    if (is_new) specs_.push_back(specs_[indices_.at({key, Name()})]);
    specs_[entry->second].identifier.value = value;
    return specs_[entry->second];
  }

  // The keys of statement fields, and those that an object passes on to the statements that use it.
  void AddStatementFeatures() {
    AddKeys({.role = kIncidental}, {"size", "part", "event", "queue"});
    AddKeys({.role = kIncidental, .rarity = kCommon}, {"object size"});
    AddKeys({.role = kIncidental, .is_count = true}, {"rows", "slices"});
    AddKeys({.role = kIncidental, .rarity = kCommon, .is_count = true}, {"local"});
    AddKeys({.role = kOrdering}, {"wait", "user_event", "thread"});
    AddKeys({.role = kOrdering, .capability = kOutOfOrderQueues}, {"out_of_order"});
    AddKeys({.role = kLayout},
            {"offset", "source_offset", "target_offset", "origin", "host_origin", "source_origin",
             "target_origin", "row_pitch", "slice_pitch", "host_row_pitch", "host_slice_pitch",
             "source_row_pitch", "source_slice_pitch", "target_row_pitch", "target_slice_pitch",
             "sub_buffer offset", "map offset"});
    AddKeys({.role = kLayout, .capability = kImages},
            {"image row_pitch", "image slice_pitch", "map_image origin"});
    AddKeys({.capability = kImages}, {"type", "order", "channel", "buffer", "image buffer",
                                      "normalized", "addressing", "filter"});
    AddKeys({.capability = kMultipleDevices}, {"device", "queue device"});
    AddKeys({.rarity = kRare, .capability = kOpenCl21}, {"clone"});
    AddKeys({.capability = kNonUniformGroups}, {"non-uniform groups"});
    AddKeys({}, {"unoptimized",
                 "argument_info",
                 "profiling",
                 "blocking",
                 "async",
                 "pattern_size",
                 "write",
                 "to_host",
                 "discard",
                 "release",
                 "own_context",
                 "steady",
                 "sub_buffer",
                 "dimensions",
                 "huge ids",
                 "argument",
                 "aliased arguments",
                 "siblings",
                 "one object",
                 "second mapping",
                 "of"});
    for (const ErrorConditionSpec& condition : GetErrorConditionSpecs())
      AddValue("fault"_name, Name(condition.identifier)).title = Name(condition.identifier);
  }

  void AddEnumValues() {
    for (const CommandSpec& command : GetCommandSpecs()) {
      for (const Field& field : command.fields) {
        const FieldRef default_value = field.GetReference(command.default_statement);
        const EnumRef* choice = std::get_if<EnumRef>(&default_value);
        if (!choice) continue;
        for (const Name enum_name : choice->enum_names) AddValue(field.key, enum_name);
        FeatureSpec& default_spec = AddValue(field.key, choice->enum_names[0]);
        default_spec.is_default = true;
        default_spec.role = kIncidental;
      }
      if (command.fields[0].role == Field::Role::kDeclaration &&
          command.fields[0].syntax == Field::FieldSyntax::kPositional)
        AddKey(absl::StrCat(command.keyword.GetText(), " form"));
    }
    AddValue("backing"_name, GetInternedName(MemoryBacking::kSvm)).capability = kSvm;
    for (const BuildMethod method : GetEnumValues<BuildMethod>()) {
      AddValue("via"_name, GetInternedName(method)).capability = IsOfflineBuild(method) ? kSpirv
                                                                 : NeedsLinker(method)  ? kLinker
                                                                                        : kNone;
    }
    for (const InvalidArgumentKind kind :
         {InvalidArgumentKind::kCountWithoutList, InvalidArgumentKind::kListWithoutCount,
          InvalidArgumentKind::kNullInList}) {
      AddValue("invalid"_name, GetInternedName(kind)).title = "invalid wait list"_name;
    }
    // A color that one normalized type converts incorrectly may be correct in another by chance.
    for (const Name channel : GetInternedNames<ChannelType>()) {
      if (absl::StrContains(channel.GetText(), "NORM_INT"))
        AddValue("channel"_name, channel).title = "normalized channel"_name;
    }
  }

  // Properties of the values that a command or a kernel computes with.
  void AddRunTimeFeatures() {
    AddKeys({.capability = kImages}, {"non-finite color", "negative color", "saturating color",
                                      "fractional color", "huge coordinates", "outside"});
    AddKeys({}, {"/", "convert"});
    AddKeys({.rarity = kRare}, {"convert_sat"});
  }

  void AddLanguageConstructs() {
    AddKeys({.rarity = kCommon}, {"branch",
                                  "loop",
                                  "switch",
                                  "continue",
                                  "early return",
                                  "helper function",
                                  "?:",
                                  "cast",
                                  "swizzle",
                                  "lane store",
                                  "constant",
                                  "vector argument",
                                  "constant argument",
                                  "struct argument",
                                  "struct copy",
                                  "union",
                                  "private array",
                                  "private struct",
                                  "pointer arithmetic",
                                  "pointer comparison",
                                  "pointer cast",
                                  "prefix ++",
                                  "prefix --",
                                  "postfix ++",
                                  "postfix --"});
    for (const absl::string_view symbol : GetEnumNames(clc::UnaryOperator{}))
      AddKey(absl::StrCat("unary ", symbol), {.rarity = kCommon});
    for (const absl::string_view symbol : GetEnumNames(clc::BinaryOperator{}))
      AddKey(absl::StrCat("operator ", symbol), {.rarity = kCommon});
    AddKeys({}, {"reqd_work_group_size", "local variable", "local argument", "volatile", "restrict",
                 "packed", "aligned", "several kernels", "many parameters"});
    AddKeys({.capability = kImages}, {"sampler", "image read", "image write", "float coordinates"});
    AddKeys({.rarity = kRare}, {"NAN in a constant", "computed dimension", "dimension past 2"});
    AddValue("constant"_name, "pointer"_name).rarity = kRare;
    AddValue("constant"_name, "array of pointers"_name).rarity = kRare;
    AddValue("struct argument"_name, "written"_name).rarity = kRare;
  }

  void AddPureFunctions() {
    for (const clc::PureFunction& function : clc::GetPureFunctions()) {
      if (function.signature.empty()) continue;
      AddKey(function.name,
             {.rarity = kRare, .capability = function.c_version >= 200 ? kOpenClC20 : kNone});
    }
    for (const ValueType type : clc::GetArithmeticTypes()) {
      if (type.width > 1) continue;
      const absl::string_view type_name = GetEnumName(type.scalar);
      const OptionalCapability capability = type.scalar == Scalar::kDouble ? kDouble : kNone;
      AddKey(absl::StrCat("as_", type_name), {.capability = capability});
      for (const absl::string_view rounding : GetEnumNames(clc::Rounding{})) {
        AddKey(absl::StrCat("convert_", type_name, rounding),
               {.capability = capability, .title_key = "convert"_name});
        if (IsFloat(type.scalar)) continue;
        AddKey(absl::StrCat("convert_", type_name, "_sat", rounding),
               {.rarity = kRare, .title_key = "convert_sat"_name});
      }
    }
  }

  void AddBuiltinFunctions() {
    using enum clc::BuiltinFamily;
    for (const std::string& name : clc::ListBuiltinNames()) {
      const clc::BuiltinCall& call = *clc::FindBuiltin(name);
      // These have the features `image read` and `image write`.
      if (call.family == kReadImage || call.family == kWriteImage) continue;
      FeatureSpec spec{.rarity = kRare, .capability = call.c_version >= 200 ? kOpenClC20 : kNone};
      if (call.family == kWorkItem || call.family == kImageQuery) spec.rarity = kCommon;
      if (name == "barrier" || call.family == kVectorLoad || call.family == kVectorStore)
        spec.rarity = kOrdinary;
      if (call.family == kImageQuery) spec.capability = kImages;
      if (call.family == kCollective) spec.capability = kWorkGroupFunctions;
      if (call.is_64_bit) {
        spec.capability =
            clc::IsExtendedAtomic(call.combine_operation) ? kInt64ExtendedAtomics : kInt64Atomics;
      }
      AddKey(clc::RemoveVectorWidth(name), spec);
    }
  }

  void MarkCornerCases() {
    for (const absl::string_view key :
         {"huge ids", "huge coordinates", "non-finite color", "saturating color", "second mapping",
          "clone", "release", "discard", "argument", "NAN in a constant", "dimension past 2",
          "many parameters", "/"}) {
      specs_[indices_.at({Name(key), Name()})].is_corner_case = true;
    }
    AddValue("constant"_name, "pointer"_name).is_corner_case = true;
    AddValue("constant"_name, "array of pointers"_name).is_corner_case = true;
    for (const BuildMethod method : {BuildMethod::kLibrary, BuildMethod::kRebuild})
      AddValue("via"_name, GetInternedName(method)).is_corner_case = true;
    for (const EventState state : {EventState::kRunning, EventState::kSubmitted})
      AddValue("state"_name, GetInternedName(state)).is_corner_case = true;
    using enum CallVariant;
    for (const CallVariant variant :
         {kNullProperties, kLegacy, kUnalignedPointer, kEmptyRange, kNullHandle})
      AddValue("form"_name, GetInternedName(variant)).is_corner_case = true;
  }

  std::vector<FeatureSpec> specs_;
  absl::flat_hash_map<std::pair<Name, Name>, size_t> indices_;  // into `specs_`, by key and value
};

}  // namespace

absl::Span<const FeatureSpec> GetFeatureSpecs() {
  return FeatureRegistry::GetInstance().GetSpecs();
}

const FeatureSpec* FindFeatureSpec(Feature feature) {
  return FeatureRegistry::GetInstance().FindSpec(feature);
}

FeatureSpec GetFeatureSpec(Feature feature) {
  const FeatureSpec* spec = FindFeatureSpec(feature);
  return spec ? *spec : FeatureSpec{.identifier = feature, .title_key = feature.key};
}

bool IsCornerCase(Feature feature) {
  // Any floating-point operation can have these values.
  return feature.value == "NaN"_name || feature.value == "infinity"_name ||
         feature.value == "subnormal"_name || GetFeatureSpec(feature).is_corner_case;
}

std::vector<Feature> ListOptionFeatures(const CommandSpec& command) {
  std::vector<Feature> options;
  for (const Field& field : command.fields) {
    // Every statement has the fields `form` and `invalid`, but accepts only a few of their values.
    if (field.key == "form"_name || field.key == "invalid"_name) continue;
    const FieldRef default_value = field.GetReference(command.default_statement);
    if (std::holds_alternative<bool*>(default_value)) options.push_back({field.key});
    if (const EnumRef* choice = std::get_if<EnumRef>(&default_value)) {
      for (const Name enum_name : choice->enum_names.subspan(1))
        options.push_back({field.key, enum_name});
    }
  }
  return options;
}

}  // namespace clobber
