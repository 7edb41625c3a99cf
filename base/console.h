// Console output. All functions are thread-safe. Control characters, which driver output may
// contain, are replaced before printing.
#ifndef CLOBBER_BASE_CONSOLE_H_
#define CLOBBER_BASE_CONSOLE_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace clobber {

// Prints `text` and a newline to standard output.
void PrintLine(absl::string_view text);
// Prints "clobber: ", `text` and a newline to standard error.
void PrintWarning(absl::string_view text);
// Prints `text` and a newline to standard error, without a prefix.
void PrintToStderr(absl::string_view text);

bool IsStdoutTerminal();
// Sets the status line at the bottom of the terminal; an empty `line` clears it. Does nothing if
// standard output is not a terminal.
void SetStatusLine(absl::string_view line);

// Returns `text` with invalid UTF-8 and all control characters except tab and newline replaced by
// '?'.
std::string SanitizeText(absl::string_view text);
// Indents each line of `text` by four spaces.
std::string IndentLines(absl::string_view text);
// Formats `count` and `noun`, as in "1 finding" or "12,345 findings".
std::string FormatCount(uint64_t count, absl::string_view noun);
std::string FormatGroupedInteger(uint64_t number);
// Formats `duration` as in "1:05" or "8:00:00".
std::string FormatClockTime(absl::Duration duration);

}  // namespace clobber

#endif  // CLOBBER_BASE_CONSOLE_H_
