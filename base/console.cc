#include "base/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cwchar>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace clobber {
namespace {

std::mutex console_mutex;
std::string status_line;

void WriteTextAndFlush(FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

void WriteAboveStatusLine(FILE* stream, absl::string_view text) {
  const std::string lines = SanitizeText(absl::StripTrailingAsciiWhitespace(text)) + "\n";
  const std::lock_guard lock(console_mutex);
  if (!status_line.empty()) WriteTextAndFlush(stdout, "\r\033[K");
  WriteTextAndFlush(stream, lines);
  WriteTextAndFlush(stdout, status_line);
}

}  // namespace

void PrintLine(absl::string_view text) { WriteAboveStatusLine(stdout, text); }

void PrintWarning(absl::string_view text) {
  WriteAboveStatusLine(stderr, absl::StrCat("clobber: ", text));
}

void PrintToStderr(absl::string_view text) { WriteAboveStatusLine(stderr, text); }

bool IsStdoutTerminal() { return isatty(STDOUT_FILENO); }

void SetStatusLine(absl::string_view line) {
  if (!IsStdoutTerminal()) return;
  winsize window_size = {};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window_size);
  const std::lock_guard lock(console_mutex);
  status_line = std::string(line.substr(0, window_size.ws_col > 1 ? window_size.ws_col - 1 : 79));
  WriteTextAndFlush(stdout, "\r\033[K" + status_line);
}

std::string SanitizeText(absl::string_view text) {
  static const locale_t utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous_locale = uselocale(utf8_locale);
  std::string sanitized_text;
  while (!text.empty()) {
    std::mbstate_t conversion_state = {};
    wchar_t code_point = 0;
    const size_t byte_count =
        std::mbrtowc(&code_point, text.data(), text.size(), &conversion_state);
    // Accepts the characters of XML 1.0, except those that move a terminal's cursor.
    const bool is_printable = code_point == '\t' || code_point == '\n' ||
                              (code_point >= 0x20 && code_point < 0x7f) ||
                              (code_point >= 0xa0 && code_point < 0xfffe) ||
                              (code_point >= 0x10000 && code_point <= 0x10ffff);
    absl::StrAppend(&sanitized_text, is_printable ? text.substr(0, byte_count) : "?");
    text.remove_prefix(is_printable ? byte_count : 1);
  }
  uselocale(previous_locale);
  return sanitized_text;
}

std::string IndentLines(absl::string_view text) {
  return "    " + absl::StrReplaceAll(absl::StripTrailingAsciiWhitespace(text), {{"\n", "\n    "}});
}

std::string FormatCount(uint64_t count, absl::string_view noun) {
  return absl::StrCat(FormatGroupedInteger(count), " ", noun, count == 1 ? "" : "s");
}

std::string FormatGroupedInteger(uint64_t number) {
  if (number < 1000) return absl::StrCat(number);
  return absl::StrFormat("%s,%03d", FormatGroupedInteger(number / 1000), number % 1000);
}

std::string FormatClockTime(absl::Duration duration) {
  const int64_t seconds = absl::ToInt64Seconds(duration + absl::Milliseconds(500));
  if (seconds < 3600) return absl::StrFormat("%d:%02d", seconds / 60, seconds % 60);
  return absl::StrFormat("%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace clobber
