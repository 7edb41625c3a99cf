#include "reduce/crash_site.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"

namespace clobber {
namespace {

struct StackFrame {
  enum class Owner : uint8_t { kAllocator, kRuntime, kKernel, kDriver };
  Owner owner = Owner::kDriver;
  absl::string_view function_name;  // empty if unknown, mangled or in the standard library
  absl::string_view location;
};

// `text` is "function (library+0x1234)" or "function (file.c:12:3)".
StackFrame ParseStackFrame(absl::string_view text) {
  using enum StackFrame::Owner;
  const size_t separator_offset = std::min(text.rfind(" ("), text.size());
  absl::string_view function_name = text.substr(0, std::min(separator_offset, text.find("()")));
  const absl::string_view location =
      absl::StripSuffix(text.substr(std::min(separator_offset + 2, text.size())), ")");
  const auto has_library_prefix = [location](const char* prefix) {
    return absl::StartsWith(location, prefix);
  };
  const auto has_function_prefix = [function_name](const char* prefix) {
    return absl::StartsWith(function_name, prefix);
  };
  const auto contains_substring = [function_name](const char* substring) {
    return absl::StrContains(function_name, substring);
  };
  if (std::ranges::any_of(
          std::array{"libc.so", "libm.so", "libstdc++", "libgcc_s", "ld-linux", "clobber"},
          has_library_prefix)) {
    return {std::ranges::any_of(std::array{"alloc", "free", "memalign"}, contains_substring)
                ? kAllocator
                : kRuntime};
  }
  if (std::ranges::any_of(std::array{"__asan", "__interceptor", "__sanitizer"},
                          has_function_prefix))
    return {kRuntime};
  // Generated kernel code is in neither a library nor a source file.
  if (!has_library_prefix("lib") && !absl::StrContains(location, ".c")) return {kKernel};
  if (std::ranges::any_of(std::array{"??", "std::", "core::", "rust_", "__rust", "_Z"},
                          has_function_prefix))
    return {kDriver, "", location};
  // Rust appends a hash to each symbol, and it differs between builds.
  constexpr size_t kHashLength = 19;
  if (const size_t hash_offset = function_name.rfind("::h");
      hash_offset + kHashLength == function_name.size())
    function_name = function_name.substr(0, hash_offset);
  return {kDriver, function_name, location};
}

}  // namespace

std::optional<std::string> GetCrashSite(const Failure& failure) {
  for (const absl::string_view text : failure.stack) {
    const StackFrame frame = ParseStackFrame(text);
    if (frame.owner == StackFrame::Owner::kAllocator) return std::nullopt;
    if (frame.owner == StackFrame::Owner::kKernel || !frame.function_name.empty())
      return std::string(frame.function_name);
  }
  return "";
}

std::vector<std::string> GetFaultingFrames(const Failure& failure) {
  std::vector<std::string> frames;
  for (const absl::string_view text : failure.stack) {
    const StackFrame frame = ParseStackFrame(text);
    if (frame.owner == StackFrame::Owner::kDriver) {
      frames.emplace_back(frame.function_name.empty() ? frame.location : frame.function_name);
    } else if (frame.owner != StackFrame::Owner::kRuntime && frames.empty()) {
      break;
    }
  }
  return frames;
}

}  // namespace clobber
