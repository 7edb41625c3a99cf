// The implementation of base/json.h. Only the files that define a record's fields include it:
//
//   template <>
//   constexpr auto kJsonFields<Point> = std::tuple{JsonField{"x", &Point::column}, ...};
//   CLOBBER_INSTANTIATE_JSON(Point);
#ifndef CLOBBER_BASE_JSON_CODEC_H_
#define CLOBBER_BASE_JSON_CODEC_H_

#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/enum_names.h"
#include "base/format.h"
#include "base/json.h"

namespace clobber {

using Json = nlohmann::ordered_json;

// The key of a member whose own keys appear directly in the enclosing object.
inline constexpr const char* kFlattenedKey = nullptr;

// Keys are part of the stored formats, so each is an explicit string.
template <class Member, class Record>
struct JsonField {
  const char* key;
  Member Record::* member;
};

// Specialized as a tuple with one JsonField for each member of `Record`.
template <class Record>
inline constexpr std::nullptr_t kJsonFields = nullptr;

// Specialized, with static Encode() and Decode(), for a type that has its own representation.
template <class T>
struct JsonCodec;

[[noreturn]] inline void ThrowUnexpectedJson(const Json& json, absl::string_view expected) {
  const std::string actual = json.is_primitive() ? json.dump().substr(0, 80) : json.type_name();
  throw std::invalid_argument(
      std::format("unexpected JSON value {}; expected {}", actual, expected));
}

template <class T>
concept JsonRecord = !std::is_null_pointer_v<decltype(kJsonFields<T>)>;
template <class T>
concept HasJsonCodec = requires { &JsonCodec<T>::Encode; };
template <class T>
concept JsonOptional = requires(T value) { value.has_value(); };
template <class T>
concept JsonList = requires(T value) { value.emplace_back(); };

template <class Record, class Visitor>
void ForEachJsonField(Visitor visit_field) {
  static_assert(
      std::tuple_size_v<decltype(kJsonFields<Record>)> == __builtin_structured_binding_size(Record),
      "kJsonFields must list every member of the record");
  std::apply([&](const auto&... fields) { (visit_field(fields), ...); }, kJsonFields<Record>);
}

template <class T>
void EncodeJson(const T& value, Json& json) {
  if constexpr (HasJsonCodec<T>) {
    JsonCodec<T>::Encode(value, json);
  } else if constexpr (JsonRecord<T>) {
    ForEachJsonField<T>([&](const auto& field) {
      EncodeJson(value.*field.member, field.key ? json[field.key] : json);
    });
  } else if constexpr (NamedEnum<T>) {
    json = std::string(GetEnumName(value));
  } else if constexpr (std::is_same_v<T, Name>) {
    json = value.GetCString();
  } else if constexpr (std::is_same_v<T, std::vector<uint8_t>>) {
    json = absl::Base64Escape(std::string(value.begin(), value.end()));
  } else if constexpr (JsonOptional<T>) {
    if (value) EncodeJson(*value, json);
  } else if constexpr (JsonList<T>) {
    json = Json::array();
    for (const auto& element : value) EncodeJson(element, json.emplace_back());
  } else {
    json = value;
  }
}

template <class T>
void DecodeJson(const Json& json, T& value) {
  if constexpr (HasJsonCodec<T>) {
    JsonCodec<T>::Decode(json, value);
  } else if constexpr (JsonRecord<T>) {
    if (!json.is_object()) ThrowUnexpectedJson(json, "an object");
    ForEachJsonField<T>([&](const auto& field) {
      if (field.key && !json.contains(field.key)) return;
      DecodeJson(field.key ? json[field.key] : json, value.*field.member);
    });
  } else if constexpr (NamedEnum<T>) {
    const std::optional<T> enum_value = ParseEnum<T>(json.get<std::string>());
    if (!enum_value) ThrowUnexpectedJson(json, "one of " + absl::StrJoin(GetEnumNames(T{}), ", "));
    value = *enum_value;
  } else if constexpr (std::is_same_v<T, Name>) {
    value = Name(json.get<std::string>());
  } else if constexpr (std::is_same_v<T, std::vector<uint8_t>>) {
    std::string bytes;
    if (!absl::Base64Unescape(json.get<std::string>(), &bytes)) {
      ThrowUnexpectedJson(json, "a Base64 string");
    }
    value.assign(bytes.begin(), bytes.end());
  } else if constexpr (JsonOptional<T>) {
    if (!json.is_null()) DecodeJson(json, value.emplace());
  } else if constexpr (JsonList<T>) {
    if (!json.is_array()) ThrowUnexpectedJson(json, "an array");
    value.clear();
    for (const Json& element : json) DecodeJson(element, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

template <class T>
std::string SerializeToJson(const T& value, JsonLayout layout) {
  Json json;
  EncodeJson(value, json);
  const int indent = layout == JsonLayout::kIndented ? 2 : -1;
  // Strings from a driver may be invalid UTF-8.
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class T>
absl::StatusOr<T> ParseJson(absl::string_view text) {
  try {
    T value;
    DecodeJson(Json::parse(text.begin(), text.end()), value);
    return value;
  } catch (const std::exception& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

}  // namespace clobber

#define CLOBBER_INSTANTIATE_JSON(Type)                           \
  template std::string SerializeToJson(const Type&, JsonLayout); \
  template absl::StatusOr<Type> ParseJson(absl::string_view)

#endif  // CLOBBER_BASE_JSON_CODEC_H_
