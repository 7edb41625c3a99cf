// Quoting for the commands and assignments that users paste into a shell.
#ifndef CLOBBER_CAMPAIGN_STORE_SHELL_WORD_H_
#define CLOBBER_CAMPAIGN_STORE_SHELL_WORD_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace clobber {

// Returns a POSIX shell word that expands to exactly `text`.
inline std::string QuoteShellWord(const std::string& text) {
  const auto is_literal = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("%+,-./:=@_").contains(c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_literal)) return text;
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_SHELL_WORD_H_
