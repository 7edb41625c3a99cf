// Embeds untrusted text in Markdown, so that a tracker shows it literally: no HTML, link, mention,
// issue reference or quick action takes effect.
#ifndef CLOBBER_CAMPAIGN_STORE_MARKDOWN_H_
#define CLOBBER_CAMPAIGN_STORE_MARKDOWN_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace clobber {

// Returns `text`, or if it has more than `max_bytes`, its start and end around a note of the
// omitted size.
std::string OmitMiddle(absl::string_view text, size_t max_bytes);

// Returns `text` as a code span on one line, of bounded length.
std::string FormatCodeSpan(absl::string_view text);
// Returns `text` if it consists of plain words, and otherwise FormatCodeSpan(text). The result must
// not start a line.
std::string FormatInlineText(absl::string_view text);
// Returns a fenced block of OmitMiddle(text, max_bytes), followed by an empty line.
std::string FormatCodeBlock(absl::string_view text, absl::string_view language, size_t max_bytes);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_STORE_MARKDOWN_H_
