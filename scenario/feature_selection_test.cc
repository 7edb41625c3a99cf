#include "scenario/feature_selection.h"

#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "scenario/feature_groups.h"
#include "scenario/feature_registry.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// "|" separates the lines of `text`.
std::vector<Statement> ParseSelectionTestStatements(const std::string& text) {
  return ParseScenario("clobber 1\n" + absl::StrReplaceAll(text, {{"|", "\n"}})).value().statements;
}

std::string WrapInProgram(const char* body) {
  return absl::StrCat("program p { kernel void f(global int* v) { ", body, " } }");
}

TEST(FeatureGroups, HaveUniqueNamesAndRegisteredMembers) {
  std::set<Name> ungrouped_keywords;
  for (const CommandSpec& spec : GetCommandSpecs()) ungrouped_keywords.insert(spec.keyword);
  const std::set<Name> all_keywords = ungrouped_keywords;
  for (const FeatureGroup& group : GetFeatureGroups()) {
    EXPECT_EQ(FindFeatureGroup(group.name).value_or(nullptr), &group) << group.name;
    for (const Name keyword : group.keywords) {
      EXPECT_TRUE(all_keywords.contains(keyword)) << group.name;
      ungrouped_keywords.erase(keyword);
    }
    for (const Feature field : group.fields) {
      EXPECT_TRUE(FindFeatureSpec(field) && FindFeatureSpec(field)->identifier == field)
          << group.name;
    }
  }
  EXPECT_EQ(ungrouped_keywords, (std::set<Name>{"repeat"_name, "end"_name, "stop"_name}));
}

TEST(FeatureGroups, AreFoundByAnySpelling) {
  for (const char* name : {"copy-rect", " Copy_Rect\r", "clEnqueueCopyBufferRect"})
    EXPECT_EQ(FindFeatureGroup(name).value()->name, "copy-rect");
  EXPECT_THAT(std::string(FindFeatureGroup("barriers").status().message()),
              testing::HasSubstr("such as barrier"));
}

TEST(FeatureSelection, ExcludesExactlyTheNamedFeature) {
  const struct {
    const char* name;
    std::string excluded_text;
    std::string permitted_text;
  } cases[] = {
      {"barrier", WrapInProgram("barrier(CLK_LOCAL_MEM_FENCE);"), "barrier"},
      {"queue-barrier", "barrier", WrapInProgram("barrier(CLK_LOCAL_MEM_FENCE);")},
      {"atomics", WrapInProgram("atomic_inc(v);"), WrapInProgram("++*v;")},
      {"hadd", WrapInProgram("*v = hadd(*v, 1);"), WrapInProgram("*v = rhadd(*v, 1);")},
      {"vload", WrapInProgram("*v = vload4(0, v).x;"), WrapInProgram("vstore2((int2)(1), 0, v);")},
      {"vload4", WrapInProgram("*v = vload4(0, v).x;"), WrapInProgram("*v = vload2(0, v).x;")},
      {"convert_int", WrapInProgram("*v = convert_int_sat(1u);"), WrapInProgram("*v = (int)1u;")},
      {"double", WrapInProgram("*v = *v * 0.5;"), WrapInProgram("*v = *v * 0.5f;")},
      {"local-memory", WrapInProgram("__local int x; x = 1;"), WrapInProgram("int x; x = 1;")},
      {"images", "program p { void unused(read_only image2d_t i) {} kernel void f() {} }",
       "buffer a size=4"},
      {"svm", "buffer a size=4 backing=svm", "buffer a size=4 backing=use"},
      {"callbacks", "buffer a size=4 backing=use", "buffer a size=4 backing=alloc"},
      {"invalid-calls", "read a invalid=null_pointer", "read a form=unaligned"},
      {"out-of-order-queues", "queue q out_of_order", "queue q profiling"},
      {"global-offsets", "launch k global=1 offset=1", "read a offset=1"},
  };
  for (const auto& [name, excluded_text, permitted_text] : cases) {
    const FeatureSelection selection = FeatureSelection::CreateFromNames({}, {name}).value();
    EXPECT_NE(selection.FindExcludedGroup(ParseSelectionTestStatements(excluded_text)), nullptr)
        << name;
    EXPECT_EQ(selection.FindExcludedGroup(ParseSelectionTestStatements(permitted_text)), nullptr)
        << name;
  }
}

TEST(FeatureSelection, CountsOnlyTheSourceOfCreatedKernelsAsFocused) {
  const FeatureSelection selection = FeatureSelection::CreateFromNames({"clz"}, {}).value();
  const std::string program =
      "program p { kernel void f(global int* v) { *v = 1; } int h(int x) { return clz(x); } "
      "kernel void g(global int* v) { *v = h(*v); } }|";
  EXPECT_FALSE(selection.SatisfiesFocus(ParseSelectionTestStatements(program + "kernel k p.f")));
  EXPECT_TRUE(selection.SatisfiesFocus(ParseSelectionTestStatements(program + "kernel k p.g")));
}

TEST(FeatureSelection, RejectsImpossibleSelections) {
  const struct {
    std::vector<std::string> focused_names;
    std::vector<std::string> excluded_names;
    const char* message;
  } cases[] = {
      {{"nothing"}, {}, "--focus: unknown feature 'nothing'"},
      {{}, {"nothing"}, "--exclude: unknown feature 'nothing'"},
      {{"printf"}, {}, "'printf' is not generated"},
      {{}, {"read"}, "'read' cannot be excluded"},
      {{"svm"}, {"svm"}, "conflicts"},
      {{"atomic_add"}, {"atomics"}, "conflicts"},
      {{"fma"}, {"kernels"}, "conflicts"},
      {{"fill-image"}, {"images"}, "conflicts"},
      {{"cxx"}, {"spirv"}, "conflicts"},
  };
  for (const auto& [focused_names, excluded_names, message] : cases) {
    EXPECT_THAT(
        std::string(
            FeatureSelection::CreateFromNames(focused_names, excluded_names).status().message()),
        testing::HasSubstr(message));
  }
  EXPECT_TRUE(FeatureSelection::CreateFromNames({"atomics"}, {"atomic_add", "usm"}).ok());
}

}  // namespace
}  // namespace clobber
