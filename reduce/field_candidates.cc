// Reduction candidates that simplify the value of one field.
#include <algorithm>
#include <optional>
#include <vector>

#include "base/overloaded.h"
#include "reduce/candidates.h"
#include "reduce/scenario_edits.h"
#include "scenario/layout.h"

namespace clobber {
namespace {

// Enumerates copies of the scenario in which one field is changed.
class FieldCandidateVisitor {
 public:
  FieldCandidateVisitor(const Scenario& scenario, size_t statement_index, const Field& field,
                        size_t component_index, CandidateCallback try_candidate)
      : scenario_(scenario),
        statement_index_(statement_index),
        field_(field),
        component_index_(component_index),
        try_candidate_(try_candidate) {}

  bool operator()(const Name* name) const {
    return field_.syntax == Field::FieldSyntax::kKeyValue && !name->empty() && TryValue(Name());
  }
  bool operator()(const bool* flag) const { return *flag && TryValue(false); }
  bool operator()(const ProgramSource*) const { return false; }

  bool operator()(const NameList* names) const {
    NameList remaining_names = *names;
    remaining_names.erase(remaining_names.begin() + component_index_);
    return TryValue(remaining_names);
  }

  bool operator()(const uint64_t* number) const {
    return EnumerateSmallerNumbers(
        *number, [this](uint64_t smaller_value) { return TryValue(smaller_value); });
  }

  bool operator()(const Size3* size) const {
    Size3 smaller_size = *size;
    return EnumerateSmallerNumbers((*size)[component_index_], [&](uint64_t smaller_value) {
      smaller_size[component_index_] = smaller_value;
      return TryValue(smaller_size) || TryOriginWithFixedRegion(size, smaller_size);
    });
  }

  bool operator()(EnumRef choice) const {
    // A different invalid argument kind would be a different bug.
    const uint8_t value_limit = field_.key == "invalid"_name ? 1 : *choice.value;
    for (uint8_t value = 0; value < value_limit; ++value) {
      if (EnumerateEnumValueCandidates(scenario_, statement_index_, field_, value, try_candidate_))
        return true;
    }
    return false;
  }

  bool operator()(const Data* data) const {
    return EnumerateSimplerData(
        *data, [this](const Data& simpler_data) { return TryValue(simpler_data); });
  }

  bool operator()(const Arguments* arguments) const {
    Arguments new_arguments = *arguments;
    const auto try_argument = [&](auto value) {
      new_arguments[component_index_].value = std::move(value);
      return TryValue(new_arguments);
    };
    if (scenario_.statements[statement_index_].IsCommand<SetArguments>() && arguments->size() > 1) {
      Arguments remaining_arguments = *arguments;
      remaining_arguments.erase(remaining_arguments.begin() +
                                static_cast<ptrdiff_t>(component_index_));
      if (TryValue(remaining_arguments)) return true;
    }
    return std::visit(
        Overloaded{[&](const Data& data) { return EnumerateSimplerData(data, try_argument); },
                   [&](LocalArgument local_argument) {
                     return EnumerateSmallerNumbers(local_argument.size, [&](uint64_t size) {
                       return try_argument(LocalArgument{size});
                     });
                   },
                   [](const auto&) { return false; }},
        (*arguments)[component_index_].value);
  }

 private:
  template <class T>
  bool TryValue(const T& value) const {
    Scenario candidate = scenario_;
    *std::get<T*>(field_.GetReference(candidate.statements[statement_index_])) = value;
    return try_candidate_(candidate);
  }

  // A region of 0 extends to the end of the image, so it grows as the origin shrinks, and may then
  // exceed a pitch or a buffer. If `field_value` is such an origin, keeps the region's extent.
  bool TryOriginWithFixedRegion(const Size3* field_value, const Size3& new_origin) const {
    const auto* range = scenario_.statements[statement_index_].GetCommand<ImageRange>();
    if (!range || field_value != &range->origin || range->region[component_index_] != 0)
      return false;
    const std::optional<size_t> image_index =
        FindDeclaration(scenario_, statement_index_, range->image);
    const auto* image =
        image_index ? scenario_.statements[*image_index].GetCommand<DeclareImage>() : nullptr;
    if (!image) return false;
    Scenario candidate = scenario_;
    ImageRange& new_range = *candidate.statements[statement_index_].GetCommand<ImageRange>();
    new_range.region[component_index_] =
        ResolveImageRegion(*image, range->origin, range->region)[component_index_];
    new_range.origin = new_origin;
    return try_candidate_(candidate);
  }

  // Titles contain no numbers, so a value within a factor of two of the minimum is sufficient.
  static bool EnumerateSmallerNumbers(uint64_t number,
                                      absl::FunctionRef<bool(uint64_t)> try_value) {
    for (uint64_t value = 0; value < number; value = value < 4 ? value + 1 : 2 * value) {
      if (try_value(value)) return true;
      // Some bugs require an odd number.
      if (value >= 4 && number % 2 == 1 && value + 1 < number && try_value(value + 1)) return true;
      if (value >> 63) break;
    }
    return false;
  }

  // A short literal is the result of ReduceData(), so it is replaced only by another literal.
  static bool EnumerateSimplerData(const Data& data,
                                   absl::FunctionRef<bool(const Data&)> try_data) {
    const bool is_short_literal = data.kind == Data::Kind::kLiteral && data.values.size() <= 16;
    for (const Data& simpler_data :
         {Data(), Data::MakeLiteral(data.GetDisplayType(), {0}),
          Data::MakeCounter(data.GetDisplayType()), Data::MakeRandom(1)}) {
      if (simpler_data == data || (is_short_literal && simpler_data.kind != Data::Kind::kLiteral))
        break;
      if (try_data(simpler_data)) return true;
    }
    return false;
  }

  const Scenario& scenario_;
  const size_t statement_index_;
  const Field& field_;
  const size_t component_index_;
  const CandidateCallback try_candidate_;
};

}  // namespace

size_t CountFieldComponents(const Statement& statement, const Field& field) {
  return std::visit(
      Overloaded{[](Size3*) -> size_t { return 3; }, [](NameList* names) { return names->size(); },
                 [](Arguments* arguments) { return arguments->size(); },
                 [](auto) -> size_t { return 1; }},
      field.GetReference(statement));
}

bool EnumerateValueCandidates(const Scenario& scenario, size_t statement_index, const Field& field,
                              size_t component_index, CandidateCallback try_candidate) {
  const Statement& statement = scenario.statements[statement_index];
  if (HasDefaultValue(field, statement)) return false;
  const FieldRef value = field.GetReference(statement);
  // Try the default first: the axes of a size may not be reducible individually, and the default of
  // a number may be nonzero.
  if (std::holds_alternative<Size3*>(value) || std::holds_alternative<uint64_t*>(value)) {
    Scenario candidate = scenario;
    CopyValue(field.GetReference(GetCommandSpec(statement).default_statement),
              field.GetReference(candidate.statements[statement_index]));
    if (try_candidate(candidate)) return true;
  }
  return std::visit(
      FieldCandidateVisitor(scenario, statement_index, field, component_index, try_candidate),
      value);
}

bool EnumerateEnumValueCandidates(const Scenario& scenario, size_t statement_index,
                                  const Field& field, uint8_t value,
                                  CandidateCallback try_candidate) {
  Scenario candidate = scenario;
  Statement& statement = candidate.statements[statement_index];
  *std::get<EnumRef>(field.GetReference(statement)).value = value;
  const auto* original_image = scenario.statements[statement_index].GetCommand<DeclareImage>();
  const auto* image = statement.GetCommand<DeclareImage>();
  if (image &&
      (image->type != original_image->type || image->GetFormat() != original_image->GetFormat())) {
    return EnumerateImageCandidates(scenario, statement_index, image->type, image->GetFormat(),
                                    try_candidate);
  }
  return try_candidate(candidate);
}

}  // namespace clobber
