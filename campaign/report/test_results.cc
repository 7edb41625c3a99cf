#include "campaign/report/test_results.h"

#include <map>

#include "absl/strings/str_format.h"
#include "campaign/report/markup.h"

namespace clobber {
namespace {

absl::string_view GetJUnitElementName(TestStatus status) {
  return status == TestStatus::kMissing ? "error"
         : IsUnexpected(status)         ? "failure"
         : status >= TestStatus::kSkip  ? "skipped"
                                        : "";
}

// deqp-runner does not support quoting, so characters that are special to it or to spreadsheets are
// percent-encoded.
std::string EscapeCsvName(absl::string_view name) {
  std::string escaped_name;
  for (const char c : SanitizeText(name)) {
    const absl::string_view special_characters =
        escaped_name.empty() ? "%,\"\n\t#=+-@" : "%,\"\n\t";
    escaped_name += special_characters.find(c) == special_characters.npos
                        ? std::string(1, c)
                        : absl::StrFormat("%%%02X", c);
  }
  return escaped_name;
}

}  // namespace

std::string FormatJUnitXml(absl::Span<const TestResult> results,
                           absl::string_view device_description) {
  std::string test_cases_xml;
  std::map<absl::string_view, int> counts_by_element;
  double total_seconds = 0;
  for (const TestResult& result : results) {
    const absl::string_view element_name = GetJUnitElementName(result.status);
    ++counts_by_element[element_name];
    total_seconds += result.seconds;
    absl::StrAppendFormat(&test_cases_xml,
                          R"(    <testcase classname="clobber" name="%s" time="%.3f">)",
                          EscapeMarkup(result.name), result.seconds);
    if (!element_name.empty()) {
      absl::StrAppendFormat(&test_cases_xml, R"(<%1$s message="%2$s: %3$s">%4$s</%1$s>)",
                            element_name, GetEnumName(result.status),
                            EscapeMarkup(result.message.substr(0, result.message.find('\n'))),
                            EscapeMarkup(result.message));
    } else if (!result.message.empty()) {
      absl::StrAppendFormat(&test_cases_xml, "<system-out>%s</system-out>",
                            EscapeMarkup(result.message));
    }
    test_cases_xml += "</testcase>\n";
  }
  return absl::StrFormat(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="clobber" tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f">
    <properties><property name="device" value="%s"/></properties>
%s  </testsuite>
</testsuites>
)",
                         results.size(), counts_by_element["failure"], counts_by_element["error"],
                         counts_by_element["skipped"], total_seconds,
                         EscapeMarkup(device_description), test_cases_xml);
}

std::string FormatResultsCsv(absl::Span<const TestResult> results) {
  std::string csv;
  for (const TestResult& result : results) {
    absl::StrAppendFormat(&csv, "%s,%s,%.3f\n", EscapeCsvName(result.name),
                          GetEnumName(result.status), result.seconds);
  }
  return csv;
}

}  // namespace clobber
