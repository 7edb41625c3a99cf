// The HTML head that all report pages share, and XML and HTML escaping.
#ifndef CLOBBER_CAMPAIGN_REPORT_MARKUP_H_
#define CLOBBER_CAMPAIGN_REPORT_MARKUP_H_

#include <string>

#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "base/console.h"

namespace clobber {

inline constexpr char kPageHead[] = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>clobber report</title>
<style>
:root { color-scheme: light dark; --faint: #8882; --rule: #8885; --accent: #2f74d0; --bad: #d0422f }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin-top: 2.5rem } h3, td, dd { overflow-wrap: anywhere }
a { color: var(--accent) } summary { cursor: pointer } .missed { color: var(--bad) }
pre { background: var(--faint); padding: .7rem; overflow: auto; max-height: 32rem; font-size: 13px }
pre.prose { white-space: pre-wrap }
table { border-collapse: collapse; width: 100% } .coverage td:first-child { width: 11rem }
.coverage td:nth-child(2) { width: 35% }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid var(--rule) }
th, td.number { white-space: nowrap } section { border-top: 2px solid var(--rule); margin-top: 2rem }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem } dd { margin: 0 }
dt, figcaption, .figures span { opacity: .7 } .figures b { display: block; font-size: 1.5rem }
.row { display: flex; flex-wrap: wrap; gap: 1rem 2rem; margin: 1rem 0 } figure { margin: 0 }
img { image-rendering: pixelated; border: 1px solid var(--rule) } svg { width: 19rem }
svg path { fill: none } .axis { stroke: var(--rule) } .line { stroke: var(--accent); stroke-width: 2 }
.band { fill: var(--faint) !important } .slower { fill: var(--bad) } .faster { fill: #2e9e57 }
svg text { fill: currentColor; font-size: 11px }
</style>
<h1>clobber report</h1>
)";

// Escapes `text` for use as element content or as a double-quoted attribute value.
inline std::string EscapeMarkup(absl::string_view text) {
  return absl::StrReplaceAll(SanitizeText(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_REPORT_MARKUP_H_
