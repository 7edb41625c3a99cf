// Test helpers that create values with owned storage, parse them from text and format them.
//
// A value is "TYPE:LANE,LANE,...". A lane is a number, "LOW..HIGH" or "?" for unspecified.
#ifndef CLOBBER_REFERENCE_VALUES_TESTING_H_
#define CLOBBER_REFERENCE_VALUES_TESTING_H_

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "reference/values/lanes.h"

namespace clobber {

class TestValueFactory {
 public:
  Value MakeValue(ValueType type, size_t item_count = 1) {
    Storage& storage = *storage_.emplace_back(std::make_unique<Storage>());
    Value value{.type = type, .item_count = item_count};
    const auto allocate_array = [&](auto& array) {
      array.resize(value.GetElementCount());
      return array.data();
    };
    value.definedness = allocate_array(storage.definedness);
    if (IsFloat(type.scalar)) {
      value.low = allocate_array(storage.low);
      value.high = allocate_array(storage.high);
    } else {
      value.bits = allocate_array(storage.bits);
    }
    return value;
  }

  static ValueType ParseType(absl::string_view name) {
    if (name == "half") return {Scalar::kHalf};
    const auto types = clc::GetArithmeticTypes();
    return types.at(std::ranges::find(types, name, clc::FormatValueType) - types.begin());
  }

  Value ParseValue(absl::string_view text) {
    const std::vector<std::string> tokens = absl::StrSplit(text, absl::ByAnyChar(":,"));
    Value value = MakeValue(ParseType(tokens[0]));
    for (size_t i = 0; i < value.GetElementCount(); ++i) {
      const std::vector<std::string> endpoints = absl::StrSplit(tokens.at(i + 1), "..");
      const auto parse_number = [&](const std::string& endpoint) {
        return RoundToType(std::strtod(endpoint.c_str(), nullptr), value.type.scalar);
      };
      if (IsFloat(value.type.scalar)) {
        SetInterval(value, i, {parse_number(endpoints.front()), parse_number(endpoints.back())});
      } else {
        SetInteger(value, i, std::strtoull(endpoints[0].c_str(), nullptr, 0));
      }
      if (endpoints[0] == "?") value.definedness[i] = Definedness::kUnspecified;
    }
    return value;
  }

 private:
  struct Storage {
    std::vector<Definedness> definedness;
    std::vector<uint64_t> bits;
    std::vector<double> low;
    std::vector<double> high;
  };
  std::vector<std::unique_ptr<Storage>> storage_;
};

// Formats integral values in decimal and other floats in hexadecimal.
inline std::string FormatLanes(const Value& value) {
  const auto format_number = [](double x) -> std::string {
    if (std::isnan(x)) return "nan";
    return x == std::trunc(x) && std::fabs(x) < 1e9 ? absl::StrFormat("%.0f", x)
                                                    : absl::StrFormat("%a", x);
  };
  std::vector<std::string> lanes;
  for (size_t i = 0; i < value.GetElementCount(); ++i) {
    if (value.definedness[i] != Definedness::kKnown) {
      lanes.emplace_back(value.definedness[i] == Definedness::kUnspecified ? "?" : "undefined");
    } else if (IsSignedInteger(value.type.scalar)) {
      lanes.push_back(std::to_string(static_cast<int64_t>(value.bits[i])));
    } else if (!IsFloat(value.type.scalar)) {
      lanes.push_back(std::to_string(value.bits[i]));
    } else {
      const std::string low = format_number(value.low[i]);
      const std::string high = format_number(value.high[i]);
      lanes.push_back(low == high ? low : absl::StrFormat("%s..%s", low, high));
    }
  }
  return absl::StrJoin(lanes, ",");
}

inline const uint8_t* GetAllActiveMask() {
  static const std::vector<uint8_t> active_mask(1024, 1);
  return active_mask.data();
}

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_VALUES_TESTING_H_
