// Conversion between enums and their names. A NamedEnum counts from zero, with the simplest value
// first (the reducer moves toward zero), and has a `constexpr auto GetEnumNames(Enum)` overload
// that lists the names in that order.
#ifndef CLOBBER_BASE_ENUM_NAMES_H_
#define CLOBBER_BASE_ENUM_NAMES_H_

#include <array>
#include <cstddef>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "base/name.h"

namespace clobber {

template <class... Strings>
constexpr std::array<absl::string_view, sizeof...(Strings)> MakeEnumNames(Strings... names) {
  return {names...};
}

template <class Enum>
concept NamedEnum = requires(Enum value) { GetEnumNames(value); };

template <NamedEnum Enum>
inline constexpr size_t kEnumCount = GetEnumNames(Enum{}).size();

template <NamedEnum Enum>
constexpr std::array<Enum, kEnumCount<Enum>> GetEnumValues() {
  std::array<Enum, kEnumCount<Enum>> values{};
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <NamedEnum Enum>
absl::string_view GetEnumName(Enum value) {
  static constexpr auto kNames = GetEnumNames(Enum{});
  return kNames[static_cast<size_t>(value)];
}

template <NamedEnum Enum>
const std::array<Name, kEnumCount<Enum>>& GetInternedNames() {
  static const auto names = [] {
    std::array<Name, kEnumCount<Enum>> interned_names;
    for (const Enum value : GetEnumValues<Enum>())
      interned_names[static_cast<size_t>(value)] = Name(GetEnumName(value));
    return interned_names;
  }();
  return names;
}

template <NamedEnum Enum>
Name GetInternedName(Enum value) {
  return GetInternedNames<Enum>()[static_cast<size_t>(value)];
}

// The comparison is case-insensitive.
template <NamedEnum Enum>
std::optional<Enum> ParseEnum(absl::string_view text) {
  for (const Enum value : GetEnumValues<Enum>()) {
    if (absl::EqualsIgnoreCase(GetEnumName(value), text)) return value;
  }
  return std::nullopt;
}

}  // namespace clobber

#endif  // CLOBBER_BASE_ENUM_NAMES_H_
