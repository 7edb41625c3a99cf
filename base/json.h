// Converts records to and from JSON; base/json_codec.h shows how a record declares its keys. The
// parser ignores an unknown key, and leaves the member of a missing key at its default.
#ifndef CLOBBER_BASE_JSON_H_
#define CLOBBER_BASE_JSON_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace clobber {

enum class JsonLayout : uint8_t { kSingleLine, kIndented };

template <class T>
std::string SerializeToJson(const T& value, JsonLayout layout = JsonLayout::kIndented);

template <class T>
absl::StatusOr<T> ParseJson(absl::string_view text);

}  // namespace clobber

#endif  // CLOBBER_BASE_JSON_H_
