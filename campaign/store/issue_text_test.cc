#include "campaign/store/issue_text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "campaign/store/evidence.h"
#include "export/export.h"
#include "reference/plan.h"
#include "scenario/scenario_file.h"
#include "triage/opencl_names.h"

namespace clobber {
namespace {

std::string FormatTestIssue(const Failure& failure, const std::string& statements) {
  return FormatIssueText(
      {.record = {.failure = failure}, .scenario_text = "clobber 1\n" + statements});
}

// Returns what CommonMark treats as Markdown in `text`: everything outside code blocks and spans.
std::string RemoveMarkdownCode(const std::string& text) {
  std::string prose;
  size_t fence_length = 0;
  for (const std::string& line : std::vector<std::string>(absl::StrSplit(text, '\n'))) {
    const auto get_run_length = [&line](size_t index) {
      return std::min(line.find_first_not_of('`', index), line.size()) - index;
    };
    const size_t leading_length =
        get_run_length(std::min(line.find_first_not_of(' '), line.size()));
    if (fence_length > 0 || leading_length >= 3) {
      fence_length = fence_length == 0                ? leading_length
                     : leading_length >= fence_length ? 0
                                                      : fence_length;
      continue;
    }
    size_t span_length = 0;
    for (size_t i = 0; i < line.size(); i += std::max<size_t>(1, get_run_length(i))) {
      if (line[i] != '`' && span_length == 0) prose += line[i];
      if (line[i] == '`')
        span_length = span_length == 0                   ? get_run_length(i)
                      : get_run_length(i) == span_length ? 0
                                                         : span_length;
    }
    EXPECT_EQ(span_length, 0) << line;
    prose += '\n';
  }
  EXPECT_EQ(fence_length, 0);
  return prose;
}

TEST(IssueText, TitleUsesOpenClNames) {
  for (const auto& [failure, statements, expected_title] :
       std::vector<std::tuple<Failure, std::string, std::string>>{
           {{.statement_index = 2, .element = WrongElement()},
            "image i type=3d order=RG channel=FLOAT size=2,2,2\nfill_image i "
            "origin=0,1\nread_image i\nstop",
            "Wrong result from clEnqueueFillImage (origin, CL_MEM_OBJECT_IMAGE3D, CL_RG, "
            "CL_FLOAT)"},
           {{.kind = FailureKind::kCrash, .statement_index = 1, .symptom = "SIGSEGV"},
            "buffer b size=8 backing=use\nread b invalid=null_pointer",
            "Crash in clEnqueueReadBuffer: SIGSEGV (invalid call: NULL pointer)"},
           {{.kind = FailureKind::kHang, .statement_index = 2},
            "buffer b size=8 backing=use\nmigrate b to_host\nfinish",
            "Hang in clEnqueueMigrateMemObjects (CL_MIGRATE_MEM_OBJECT_HOST, CL_MEM_USE_HOST_PTR)"},
           {{.statement_index = 1,
             .category = SymptomCategory::kWrongQueryResult,
             .query_parameter = "CL_MEM_SIZE"_name},
            "buffer b size=8\nquery b",
            "Wrong value of CL_MEM_SIZE"},
           {{.statement_index = 4, .element = WrongElement()},
            "program p {\nkernel void k(global int* a) { a[0] = mad_sat(a[0], 1, 1); }\n}\nkernel "
            "k p.k\nbuffer b size=4\nlaunch k(b)\nread b\nstop",
            "Wrong result from mad_sat (int)"}}) {
    const std::string text = FormatTestIssue(failure, statements);
    EXPECT_EQ(text.substr(0, text.find('\n')), "# " + expected_title);
  }
}

TEST(IssueText, ApiFunctionsAreThoseThatTheReproducerCalls) {
  size_t function_count = 0;
  for (const char* directory : {"tests/golden/scenarios", "corpus/api", "corpus/commands"}) {
    for (const Path& file : std::filesystem::directory_iterator(directory)) {
      const Scenario scenario = ReadScenarioFile(file).value().scenario;
      const absl::StatusOr<ExecutionPlan> plan =
          MakePlan(scenario, DeviceModel::GetUnboundedModel());
      const absl::StatusOr<std::string> source = ExportReproducer(scenario);
      if (!plan.ok() || !source.ok())
        continue;  // a golden file tests only syntax, or needs a SPIR-V compiler
      for (size_t i = 0; i < plan->script.explicit_statement_count; ++i) {
        const Statement& statement = plan->script.statements[i];
        const std::string function = GetApiFunctionName(statement, plan->features[i]);
        EXPECT_TRUE(!function.empty() || !statement.GetCommand<EnqueuedCommand>())
            << file << ":" << statement.line_number;
        if (function.empty()) continue;
        ++function_count;
        EXPECT_TRUE(source->contains(function + "("))
            << function << " for " << file << ":" << statement.line_number;
      }
    }
  }
  EXPECT_GT(function_count, 100);
}

TEST(IssueText, UntrustedTextStaysText) {
  const std::vector<std::string> fragments = {
      "`",      "``",    "```",        "\n",  "\n```\n", "\r",    " ",     "\\",
      "\x1b",   "\xff",  "]",          "[",   "|",       "@user", "<img>", "#12",
      "[a](b)", "www.a", "\n/close\n", "~~~", "*b*",     "&lt;"};
  std::mt19937 random_engine(1);
  const auto generate_text = [&] {
    std::string text;
    for (size_t count = random_engine() % 8; count > 0; --count)
      text += fragments[random_engine() % fragments.size()];
    return text;
  };
  for (int iteration = 0; iteration < 500; ++iteration) {
    StoredFinding finding;
    FindingRecord& record = finding.record;
    Failure& failure = record.failure;
    failure.kind = static_cast<FailureKind>(iteration % kEnumCount<FailureKind>);
    WrongElement element;
    FindingEvidence& evidence = record.evidence.emplace();
    DeviceIdentity& device = record.machine.device;
    for (std::string* field : {&finding.scenario_text,
                               &record.title,
                               &record.machine.os,
                               &record.machine.clobber_version,
                               &device.name,
                               &device.platform,
                               &device.driver_version,
                               &device.library,
                               &failure.command,
                               &failure.symptom,
                               &failure.detail,
                               &failure.rule,
                               &failure.build_log,
                               &failure.stack.emplace_back(),
                               &element.object,
                               &element.actual,
                               &element.last_writer,
                               &evidence.driver_output,
                               &evidence.environment["POCL_DEBUG"],
                               &evidence.experiments.emplace_back().change}) {
      *field = generate_text();
    }
    if (iteration % 2 == 0) failure.element = element;
    if (iteration % 3 == 0) failure.api_function = Name(generate_text());
    const std::string text = FormatIssueText(finding);
    const std::string prose = RemoveMarkdownCode(text);
    for (const char* markup :
         {"@user", "<img>", "#12", "[a](b)", "www.a", "/close", "~~~", "*b*", "&lt;"}) {
      ASSERT_FALSE(prose.contains(markup)) << markup << " in\n" << text;
    }
    ASSERT_EQ(text.find_first_of("\r\x1b\xff"), text.npos);
    ASSERT_TRUE(prose.contains("## To reproduce")) << text;
  }
}

TEST(IssueText, SizeIsBounded) {
  const std::string long_text = "first line\n" + std::string(1 << 20, 'x') + "\nlast line";
  const std::string text = FormatIssueText(
      {.record = {.failure = {.command = long_text,
                              .symptom = long_text,
                              .detail = long_text,
                              .build_log = long_text,
                              .stack = {long_text}},
                  .evidence = FindingEvidence{.environment = {{"POCL_DEBUG", long_text}},
                                              .driver_output = long_text}},
       .scenario_text = long_text});
  EXPECT_LT(text.size(), 32'000);
  EXPECT_THAT(text, testing::AllOf(testing::HasSubstr("```text\nfirst line\n"),
                                   testing::HasSubstr("last line\n```")));
}

TEST(IssueText, EnvironmentHasOnlyDriverVariables) {
  for (const char* name : {"RUSTICL_ENABLE", "POCL_WORK_GROUP_METHOD", "OCL_ICD_VENDORS",
                           "LP_NUM_THREADS", "NEOReadDebugKeys"}) {
    EXPECT_TRUE(IsDriverVariable(name, "1")) << name;
  }
  for (const char* name : {"HOME", "PATH", "CI_JOB_TOKEN", "MESA_CI_S3", "AMD_ARTIFACTORY",
                           "INTEL_LICENSE_FILE", "LP_PASSWORD", "POCL_API_KEY",
                           "RUSTICL_deploy_token", "POCL_REMOTE0_PARAMETERS", "POCL_DB_PASS"}) {
    EXPECT_FALSE(IsDriverVariable(name, "1")) << name;
  }
  EXPECT_FALSE(IsDriverVariable("POCL_MIRROR", "https://user:password@example.org"));
}

}  // namespace
}  // namespace clobber
