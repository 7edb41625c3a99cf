// The JSON fields of the types that both the stored records and the worker protocol contain.
#ifndef CLOBBER_CAMPAIGN_STORE_COMMON_JSON_H_
#define CLOBBER_CAMPAIGN_STORE_COMMON_JSON_H_

#include <string>
#include <tuple>
#include <utility>

#include "base/json_codec.h"
#include "driver/device.h"
#include "scenario/predicate.h"
#include "types/verdict.h"

namespace clobber {

template <>
inline constexpr auto kJsonFields<DeviceIdentity> = std::tuple{
    JsonField{"platform", &DeviceIdentity::platform},
    JsonField{"platform_version", &DeviceIdentity::platform_version},
    JsonField{"name", &DeviceIdentity::name},
    JsonField{"vendor", &DeviceIdentity::vendor},
    JsonField{"version", &DeviceIdentity::version},
    JsonField{"driver_version", &DeviceIdentity::driver_version},
    JsonField{"library", &DeviceIdentity::library},
    JsonField{"build_id", &DeviceIdentity::build_id},
    JsonField{"type", &DeviceIdentity::type},
    JsonField{"index", &DeviceIdentity::index},
};

template <>
inline constexpr auto kJsonFields<WrongElement> = std::tuple{
    JsonField{"object", &WrongElement::object},
    JsonField{"place", &WrongElement::location},
    JsonField{"offset", &WrongElement::offset},
    JsonField{"expected", &WrongElement::expected},
    JsonField{"actual", &WrongElement::actual},
    JsonField{"wrong_bytes", &WrongElement::wrong_byte_count},
    JsonField{"writer", &WrongElement::last_writer},
};

template <>
inline constexpr auto kJsonFields<ImageDiff> = std::tuple{
    JsonField{"width", &ImageDiff::width},         JsonField{"height", &ImageDiff::height},
    JsonField{"expected", &ImageDiff::expected},   JsonField{"actual", &ImageDiff::actual},
    JsonField{"wrong", &ImageDiff::mismatch_mask},
};

template <>
struct JsonCodec<Failure> {
  static void Encode(const Failure& failure, Json& json);
  static void Decode(const Json& json, Failure& failure);
};

template <>
struct JsonCodec<Predicate> {
  static void Encode(const Predicate& predicate, Json& json) { json = PrintPredicate(predicate); }
  static void Decode(const Json& json, Predicate& predicate) {
    absl::StatusOr<Predicate> parsed_predicate = ParsePredicate(json.get<std::string>());
    if (!parsed_predicate.ok()) ThrowUnexpectedJson(json, "a predicate");
    predicate = *std::move(parsed_predicate);
  }
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_COMMON_JSON_H_
