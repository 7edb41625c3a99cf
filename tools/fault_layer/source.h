// Faults that depend on a program's source.
#ifndef CLOBBER_TOOLS_FAULT_LAYER_SOURCE_H_
#define CLOBBER_TOOLS_FAULT_LAYER_SOURCE_H_

#include <cstring>
#include <string>

#include "tools/fault_layer/fault.h"

namespace clobber::faults {

// Calls `SourceEditor()(text)` on the source of every program that is created. The editor may
// modify `text`.
template <class SourceEditor>
void InstallSourceEditor(SourceEditor) {
  InterceptCall<&DispatchTable::clCreateProgramWithSource>([](auto& arguments, auto call_next) {
    auto& [context, string_count, strings, lengths, error_code] = arguments;
    std::string text;
    for (cl_uint i = 0; i < string_count; ++i) {
      text.append(strings[i], lengths && lengths[i] ? lengths[i] : std::strlen(strings[i]));
    }
    SourceEditor()(text);
    const char* joined_source = text.c_str();
    std::tie(string_count, strings, lengths) = std::tuple(1, &joined_source, nullptr);
    return call_next();
  });
}

inline void RejectSourceContaining(std::string& text, const char* substring) {
  if (text.contains(substring)) text += "\n#error the compiler gives up\n";
}

}  // namespace clobber::faults

#endif  // CLOBBER_TOOLS_FAULT_LAYER_SOURCE_H_
