#include "triage/specification_links.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/files.h"

namespace clobber {
namespace {

// Returns the string literals of C++ `source`, with adjacent ones joined.
std::vector<std::string> ExtractStringLiterals(const std::string& source) {
  std::vector<std::string> literals;
  bool follows_literal = false;
  for (size_t i = 0; i < source.size(); ++i) {
    if (source.compare(i, 2, "//") == 0) {
      i = std::min(source.find('\n', i), source.size());
    } else if (source[i] == '"' && source[i - 1] != '\'') {
      if (!follows_literal) literals.emplace_back();
      for (++i; i < source.size() && source[i] != '"'; ++i)
        literals.back() += source[source[i] == '\\' ? ++i : i];
      follows_literal = true;
    } else if (!absl::ascii_isspace(source[i])) {
      follows_literal = false;
    }
  }
  return literals;
}

// Returns true for a text such as "Flush and Finish" or "Command-Queues".
bool IsInTitleCase(absl::string_view text) {
  const std::vector<absl::string_view> words = absl::StrSplit(text, ' ');
  const auto is_capitalized = [](absl::string_view word) {
    const auto has_inner_capital = [](char a, char b) {
      return absl::ascii_islower(a) && absl::ascii_isupper(b);
    };
    return word.size() > 3 && std::ranges::adjacent_find(word, has_inner_capital) == word.end() &&
           absl::ascii_isupper(word[0]) && absl::ascii_islower(word[1]) &&
           std::ranges::all_of(word, [](char c) {
             return absl::ascii_isalpha(c) || c == '-' || c == ',' || c == ':';
           });
  };
  return is_capitalized(words.front()) && is_capitalized(words.back()) && text.back() != ':' &&
         std::ranges::all_of(words, [&](absl::string_view word) {
           return is_capitalized(word) || word.size() <= 3;
         });
}

// Rules cite sections in brackets. The model, the queries and the titles pass them as arguments.
std::set<std::string> CollectCitedSections() {
  std::set<std::string> sections;
  for (const char* directory :
       {"campaign", "check", "driver", "export", "reference", "stress", "triage"}) {
    for (const Path& file : std::filesystem::recursive_directory_iterator(directory)) {
      const std::string name = file.string();
      if (!(name.ends_with(".cc") || name.ends_with(".h")) || name.ends_with("_test.cc")) continue;
      const bool has_section_arguments =
          name.starts_with("reference/") || name.starts_with("driver/calls/");
      for (const std::string& literal : ExtractStringLiterals(ReadFile(file, 1 << 20).value())) {
        if (IsInTitleCase(literal) &&
            (has_section_arguments || (name == "triage/opencl_names.cc" && literal.contains(' '))))
          sections.insert(literal);
        const CitedRule rule = ParseCitedRule(literal);
        if (!rule.requirement.empty() && !rule.requirement.ends_with('.')) continue;
        for (const std::string& section : rule.sections) {
          if (!section.empty() && absl::ascii_isupper(section[0])) sections.insert(section);
        }
      }
    }
  }
  return sections;
}

TEST(SpecificationLinks, EveryCitedSectionHasAnchor) {
  const std::set<std::string> sections = CollectCitedSections();
  EXPECT_THAT(sections, testing::IsSupersetOf(
                            {"Error Codes", "Contexts", "Flush and Finish", "Integer Functions",
                             "Profiling Operations on Memory Objects and Kernels"}));
  for (const std::string& section : sections) {
    EXPECT_TRUE(FindSectionUrl(section))
        << "add \"" << section << "\" to triage/specification_links.cc";
  }
}

TEST(SpecificationLinks, NameDocumentAndAnchor) {
  EXPECT_THAT(FindSectionUrl("Filling Image Objects").value(),
              testing::EndsWith("/OpenCL_API.html#_filling_image_objects"));
  EXPECT_THAT(FindSectionUrl("Shift Operators").value(),
              testing::EndsWith("/OpenCL_C.html#operators-shift"));
  EXPECT_THAT(FindApiFunctionUrl("clFinish").value(),
              testing::EndsWith("/OpenCL_API.html#clFinish"));
  EXPECT_FALSE(FindSectionUrl("Unknown Section"));
  EXPECT_FALSE(FindApiFunctionUrl("cl)<b>"));
}

TEST(SpecificationLinks, RuleIsSplitAtItsLastBracket) {
  const CitedRule rule = ParseCitedRule("origin[1] is 0. [Image Descriptor; Error Codes]");
  EXPECT_EQ(rule.requirement, "origin[1] is 0.");
  EXPECT_THAT(rule.sections, testing::ElementsAre("Image Descriptor", "Error Codes"));
  for (const char* text : {"", "]", "[", "origin[1] is 0."}) {
    EXPECT_THAT(ParseCitedRule(text).sections, testing::IsEmpty()) << text;
  }
}

}  // namespace
}  // namespace clobber
