#include "campaign/supervisor/worker_exit.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/console.h"
#include "scenario/blame.h"
#include "scenario/text.h"

namespace clobber {
namespace {

constexpr char kNoCrashRule[] =
    "A valid call succeeds, or returns one of the error codes that its section lists.";
constexpr char kNoHangRule[] =
    "A flushed command whose prerequisites are satisfied eventually completes. [Execution Model]";

std::vector<std::string> SplitNonBlankLines(absl::string_view text) {
  return absl::StrSplit(text, '\n', absl::SkipWhitespace());
}

// Returns the last 6 lines of `output`, excluding libFuzzer's log lines.
std::string GetOutputTail(absl::string_view output) {
  std::vector<std::string> lines = SplitNonBlankLines(output);
  std::erase_if(lines, [](const std::string& line) {
    return std::ranges::any_of(
        std::array{"#", "INFO:", "WARNING: Failed to find function", "WARNING: no interesting",
                   "This may also happen"},
        [&line](const char* prefix) { return absl::StartsWith(line, prefix); });
  });
  lines.erase(lines.begin(), lines.end() - std::min<size_t>(lines.size(), 6));
  for (std::string& line : lines) line.resize(std::min<size_t>(line.size(), 400));
  return absl::StrJoin(lines, "\n");
}

std::string GetSignalName(int signal) {
  const char* abbreviation = sigabbrev_np(signal);
  return abbreviation ? absl::StrCat("SIG", abbreviation) : absl::StrCat("signal ", signal);
}

void BlameCurrentStatement(const WorkerSharedMemory& shared_memory, Failure& failure) {
  const absl::StatusOr<Scenario> scenario =
      ParseScenario(shared_memory.recent_scenarios.GetNewestScenario());
  if (!scenario.ok()) return;
  failure.statement_index = shared_memory.progress.statement_index;
  if (failure.statement_index < scenario->statements.size()) {
    SetFailingStatement(scenario->statements[failure.statement_index], failure);
  } else {
    failure.command = "(epilogue: waits for all commands and reads back every object)";
  }
}

// Returns up to `max_word_count` leading words of `text`. Stops at a word with a digit, quote or
// parenthesis, which is specific to one occurrence of the bug.
std::string ExtractGenericPrefix(absl::string_view text, size_t max_word_count) {
  std::vector<absl::string_view> words;
  for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    if (words.size() == max_word_count || word.find_first_of("0123456789'(") != word.npos) break;
    words.push_back(absl::StripSuffix(word, ":"));
  }
  return absl::StrJoin(words, " ");
}

std::optional<std::string> ParseSanitizerSymptom(absl::string_view line) {
  using StringPair = std::pair<absl::string_view, absl::string_view>;
  if (const StringPair line_parts = absl::StrSplit(line, ": runtime error: ");
      !line_parts.second.empty()) {
    return "UndefinedBehaviorSanitizer: " + ExtractGenericPrefix(line_parts.second, 4);
  }
  const StringPair line_parts = absl::StrSplit(line, "Sanitizer: ");
  if (!absl::StrContains(line_parts.first, "ERROR: ") &&
      !absl::StrContains(line_parts.first, "WARNING: ")) {
    return std::nullopt;
  }
  if (line_parts.second.empty()) return std::nullopt;
  const absl::string_view error_type = StringPair(absl::StrSplit(line_parts.second, " on ")).first;
  return absl::StrCat(line_parts.first.substr(line_parts.first.rfind(' ') + 1),
                      "Sanitizer: ", ExtractGenericPrefix(absl::StripSuffix(error_type, ":"), 4));
}

// Parses "#3 0x7f2a in function file.c:12:3". The location may also be "(/lib/library.so+0x12)".
std::string ParseSanitizerFrame(absl::string_view line) {
  line = absl::StripAsciiWhitespace(line.substr(0, line.find(" (BuildId")));
  std::vector<absl::string_view> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
  words.erase(words.begin());
  std::erase_if(words, [](absl::string_view word) {
    return word == "in" || word == "<null>" || absl::StartsWith(word, "0x");
  });
  if (words.empty()) return "??";
  const absl::string_view location = absl::StripSuffix(absl::StripPrefix(words.back(), "("), ")");
  words.pop_back();
  // ThreadSanitizer prints both the source file and the library.
  if (words.size() > 1 && absl::StrContains(words.back(), '/')) words.pop_back();
  return absl::StrCat(words.empty() ? "??" : absl::StrJoin(words, " "), " (",
                      location.substr(location.rfind('/') + 1), ")");
}

}  // namespace

std::optional<Failure> ParseSanitizerReport(absl::string_view output) {
  const std::vector<std::string> lines = SplitNonBlankLines(output);
  auto line = std::ranges::find_if(
      lines, [](auto& output_line) { return ParseSanitizerSymptom(output_line).has_value(); });
  if (line == lines.end()) return std::nullopt;
  Failure failure = {.kind = FailureKind::kCrash, .symptom = *ParseSanitizerSymptom(*line)};
  failure.detail = absl::StrJoin(line, line + std::min<ptrdiff_t>(lines.end() - line, 60), "\n");
  const auto is_frame = [](absl::string_view output_line) {
    return absl::StartsWith(absl::StripLeadingAsciiWhitespace(output_line), "#");
  };
  for (line = std::find_if(line, lines.end(), is_frame); line != lines.end() && is_frame(*line);) {
    failure.stack.push_back(ParseSanitizerFrame(*line++));
  }
  return failure;
}

WorkerExit DiagnoseExit(int wait_status, const WorkerSharedMemory& shared_memory,
                        absl::string_view output) {
  const ThreadStack& exit_stack = shared_memory.stacks.exit_stack;
  const bool is_in_driver =
      exit_stack.is_complete && (exit_stack.has_driver_frame || exit_stack.is_driver_thread);
  const int signal =
      WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : shared_memory.stacks.fatal_signal.load();
  const std::optional<Failure> sanitizer_failure = ParseSanitizerReport(output);
  const bool is_driver_failure = is_in_driver || shared_memory.IsExecutingInDriver();
  if (!sanitizer_failure && !is_driver_failure && signal == 0 && WEXITSTATUS(wait_status) == 0)
    return {};

  Failure failure = sanitizer_failure.value_or(Failure{
      .kind = FailureKind::kCrash,
      .symptom =
          signal ? GetSignalName(signal) : absl::StrCat("exit(", WEXITSTATUS(wait_status), ")"),
      .detail = GetOutputTail(output),
      .stack =
          SplitNonBlankLines(exit_stack.is_complete ? ReadBoundedString(exit_stack.frames) : "")});
  if (!sanitizer_failure &&
      (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP)) {
    return {WorkerExit::Cause::kKilled, failure};
  }
  failure.rule = kNoCrashRule;
  BlameCurrentStatement(shared_memory, failure);
  return {is_driver_failure ? WorkerExit::Cause::kDriverFailure : WorkerExit::Cause::kInternalError,
          failure};
}

WorkerExit DiagnoseHang(absl::string_view hang_description,
                        const WorkerSharedMemory& shared_memory) {
  Failure failure = {.kind = FailureKind::kHang, .symptom = "no progress", .rule = kNoHangRule};
  std::map<std::string, int> thread_counts_by_stack;
  // Prefers the stack of an OpenCL call that has not returned.
  std::tuple<bool, bool, std::string> primary_stack;
  for (const ThreadStack& thread_stack : shared_memory.stacks.thread_stacks) {
    if (!thread_stack.is_complete) continue;
    const std::string frames = ReadBoundedString(thread_stack.frames);
    ++thread_counts_by_stack[frames];
    primary_stack = std::max(
        primary_stack, {thread_stack.has_driver_frame, !thread_stack.is_driver_thread, frames});
  }
  failure.stack = SplitNonBlankLines(std::get<std::string>(primary_stack));
  failure.detail = absl::StrCat("after ", ReadBoundedString(shared_memory.progress.call_name),
                                " began, ", hang_description);
  for (const auto& [frames, thread_count] : thread_counts_by_stack) {
    absl::StrAppend(&failure.detail, "\n", FormatCount(thread_count, "thread"), ":\n",
                    IndentLines(frames));
  }
  BlameCurrentStatement(shared_memory, failure);
  return {shared_memory.IsExecutingInDriver() ? WorkerExit::Cause::kDriverFailure
                                              : WorkerExit::Cause::kInternalError,
          failure};
}

}  // namespace clobber
