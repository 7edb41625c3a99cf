#include "export/export.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/status.h"
#include "check/leak_check.h"
#include "driver/calls/translator.h"
#include "export/helpers.h"
#include "export/printer.h"
#include "export/requirements.h"
#include "reference/lenient_plan.h"
#include "reference/plan.h"

namespace clobber {
namespace repro {
namespace {

// A reproducer terminates within 20 seconds.
constexpr int kRetryDurationSeconds = 10;
constexpr int kAlarmTimeoutSeconds = 18;

CodeBuffer GenerateContextCreation(const char* context_declaration, const char* queue_declaration,
                                   int device_count, const CodeBuffer& context_checks) {
  CodeBuffer code;
  code.AppendLine(context_declaration, "context = clCreateContext(NULL, ", device_count,
                  device_count > 1 ? ", devices" : ", &device", ", NULL, NULL, &err);");
  code.AppendLine("CHECK(err);");
  code.AppendCode(context_checks);
  code.AppendLine(queue_declaration, "queue = clCreateCommandQueue(context, device, 0, &err);");
  code.AppendLine("CHECK(err);");
  return code;
}

void DefineFunction(absl::string_view head, const CodeBuffer& statements, CodeBuffer& functions) {
  CodeBuffer body;
  if (statements.ContainsIdentifier("err")) body.AppendLine("cl_int err;");
  body.AppendCode(statements);
  functions.AppendLine();
  functions.AppendBlock(head, body);
}

// Prints a script's threads as functions, and its repeats as loops.
class ScriptPrinter {
 public:
  ScriptPrinter(const ExecutionPlan& plan, const ExportOptions& options, bool is_repeated,
                ReproducerSections& parts)
      : script_(plan.script),
        parts_(parts),
        printer_(plan, options, is_repeated, parts),
        marked_index_(options.failure && !options.failure->element
                          ? options.failure->statement_index
                          : script_.statements.size()) {}

  CodeBuffer PrintStatements(calls::ObjectScope& scope, size_t begin_index, size_t end_index,
                             int device_count, bool should_release) {
    calls::ContextObjects context_objects;
    for (int i = 0; i < device_count; ++i)
      context_objects.devices.push_back(
          {.kind = calls::ObjectKind::kDevice, .size = context_objects.devices.size()});
    calls::StatementTranslator translator(script_, context_objects, scope, printer_);
    CodeBuffer code;
    for (size_t statement_index = begin_index; statement_index < end_index; ++statement_index) {
      if (script_.statements[statement_index].IsCommand<Thread>()) {
        statement_index = PrintThreads(scope, statement_index, device_count, code);
      } else if (script_.statements[statement_index].IsCommand<Repeat>()) {
        statement_index = PrintLoop(translator, statement_index, code);
      } else {
        PrintStatement(translator, statement_index, code, nullptr);
      }
    }
    printer_.SetPosition(end_index, code);
    if (should_release) translator.ReleaseAllObjects();
    return code;
  }

 private:
  void PrintStatement(calls::StatementTranslator& translator, size_t statement_index,
                      CodeBuffer& code, CodeBuffer* loop_prologue) {
    if (statement_index == marked_index_)
      code.AppendLine("/* The failure is detected at this statement. */");
    printer_.SetPosition(statement_index, code, loop_prologue);
    translator.TranslateStatement(statement_index);
  }

  // Early iterations may differ from later ones, as when an event has no predecessor to replace.
  // Those iterations are unrolled.
  size_t PrintLoop(calls::StatementTranslator& translator, size_t start_index, CodeBuffer& code) {
    const size_t end_index = calls::FindBlockEnd(script_, start_index);
    const uint64_t iteration_count =
        script_.statements[start_index].GetCommand<Repeat>()->iteration_count;
    CodeBuffer loops;
    const auto print_next_iteration = [&] {
      CodeBuffer iteration_code;
      for (size_t statement_index = start_index + 1; statement_index < end_index; ++statement_index)
        PrintStatement(translator, statement_index, iteration_code, &code);
      return iteration_code;
    };
    CodeBuffer previous_code = print_next_iteration();
    uint64_t identical_count = 1;
    const auto flush_loop = [&] {
      loops.AppendBlock(identical_count == 1 ? ""
                                             : absl::StrCat("for (long iteration = 0; iteration < ",
                                                            identical_count, "; iteration++)"),
                        previous_code);
    };
    for (uint64_t iteration = 1; iteration < iteration_count; ++iteration, ++identical_count) {
      CodeBuffer iteration_code = print_next_iteration();
      if (iteration_code == previous_code) continue;
      flush_loop();
      previous_code = std::move(iteration_code);
      identical_count = 0;
    }
    flush_loop();
    code.AppendCode(loops);
    return end_index;
  }

  size_t PrintThreads(calls::ObjectScope& outer_scope, size_t statement_index, int device_count,
                      CodeBuffer& code) {
    std::vector<std::string> function_names;
    printer_.is_secondary_thread = true;
    while (const Thread* thread = script_.statements[statement_index].GetCommand<Thread>()) {
      const size_t begin_index = statement_index + 1;
      statement_index = calls::FindBlockEnd(script_, statement_index);
      calls::ObjectScope scope(&outer_scope);
      CodeBuffer body;
      body.AppendLine("pthread_barrier_wait(&start_barrier);");
      if (thread->has_own_context)
        body.AppendCode(GenerateContextCreation("cl_context ", "cl_command_queue ", 1, {}));
      body.AppendCode(PrintStatements(scope, begin_index, statement_index,
                                      thread->has_own_context ? 1 : device_count,
                                      thread->has_own_context));
      if (thread->has_own_context)
        body.AppendLine("CHECK(clReleaseCommandQueue(queue));\nCHECK(clReleaseContext(context));");
      body.AppendLine("return unused;");
      outer_scope.AdoptObjects(scope);
      function_names.push_back(absl::StrCat("run_thread_", ++thread_count_));
      DefineFunction(absl::StrCat("static void *", function_names.back(), "(void *unused)"), body,
                     parts_.functions);
    }
    printer_.is_secondary_thread = false;
    code.AppendLine("run_threads(", function_names.size(), ", (void *(*[])(void *)){",
                    absl::StrJoin(function_names, ", "), "});");
    return statement_index;
  }

  const Script& script_;
  ReproducerSections& parts_;
  CallPrinter printer_;
  const size_t marked_index_;
  int thread_count_ = 0;
};

std::string FormatHeaderComment(const ExportOptions& options, bool uses_offline_compiler) {
  std::string text =
      "/*" +
      FormatCommentLines(options.title.empty() ? "OpenCL driver test" : options.title).substr(2) +
      " *\n";
  if (const std::optional<Failure>& failure = options.failure) {
    if (const std::optional<WrongElement>& element = failure->element) {
      text += FormatCommentLines(absl::Substitute("Expected: $0 in `$1`, $2. Actual: $3.",
                                                  element->expected, element->object,
                                                  element->location, element->actual));
    } else {
      text += FormatCommentLines(
          absl::StrCat("Expected: no ", GetEnumName(failure->kind),
                       failure->symptom.empty() ? "" : ". Actual: ", failure->symptom, "."));
    }
  } else {
    text += FormatCommentLines(
        "Expected: each call returns CL_SUCCESS or the listed error, and produces the listed "
        "values.");
  }
  if (uses_offline_compiler && options.failure)
    text += FormatCommentLines(
        "The SPIR-V was generated by an offline compiler. If every driver fails, the bug may be in "
        "that compiler.");
  const bool has_rule = options.failure && !options.failure->rule.empty();
  return text +
         FormatCommentLines(absl::StrCat(
             "Rule: ",
             has_rule ? options.failure->rule
                      : "The specification defines the result of every operation in this program. "
                        "[Valid Usage and Undefined Behavior]")) +
         " *\n * cc repro.c -lOpenCL -lm -lpthread && ./a.out [device index]\n"
         " * Exit status: 0 on success, 77 if a required feature is unsupported, other on failure. "
         "*/\n";
}

std::string FormatDefines(const CodeBuffer& code, int header_version) {
  std::string text = absl::StrCat("#define _DEFAULT_SOURCE\n#define CL_TARGET_OPENCL_VERSION ",
                                  header_version, "\n");
  for (const char* deprecated_function : {"clCreateImage2D", "clCreateImage3D", "clEnqueueMarker",
                                          "clEnqueueBarrier", "clEnqueueWaitForEvents"}) {
    if (!code.ContainsIdentifier(deprecated_function)) continue;
    text += "#define CL_USE_DEPRECATED_OPENCL_1_1_APIS\n";
    break;
  }
  return header_version > 120 ? text + "#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n" : text;
}

// Returns true if the final releases can affect `failure` or a check.
bool NeedsFinalReleases(const Script& script, const std::optional<Failure>& failure) {
  const auto has_callback = [](const Statement& statement) {
    return statement.IsCommand<Callback>() || statement.IsCommand<DestructorCallback>();
  };
  if (!failure || std::ranges::any_of(script.statements, has_callback)) return true;
  return failure->kind >= FailureKind::kCrash ||
         (!failure->element && failure->statement_index + 1 >= script.statements.size());
}

}  // namespace
}  // namespace repro

absl::StatusOr<std::string> ExportReproducer(const Scenario& scenario,
                                             const ExportOptions& options) {
  using repro::CodeBuffer;
  const DeviceModel& device = options.device ? *options.device : DeviceModel::GetUnboundedModel();
  ASSIGN_OR_RETURN(const ExecutionPlan strict_plan, MakePlan(scenario, device));
  // The reproducer of a failure must pass once that is fixed, even if a warning remains.
  std::optional<ExecutionPlan> lenient_plan;
  if (options.failure && !options.failure->is_warning &&
      !GetRelevantLeniencies(strict_plan, device).empty())
    lenient_plan =
        MakeLenientPlan(strict_plan, device, GetLenienciesForVersion(device.capabilities.version));
  const ExecutionPlan& plan = lenient_plan ? *lenient_plan : strict_plan;
  const Script& script = plan.script;
  const Stop* stop =
      scenario.statements.empty() ? nullptr : scenario.statements.back().GetCommand<Stop>();
  const uint64_t leak_check_iterations = stop ? stop->leak_check_iterations : 0;
  const bool is_repeated = options.round_count > 1 || leak_check_iterations > 0;

  repro::ReproducerSections parts;
  calls::ObjectScope scope;
  CodeBuffer scenario_code =
      repro::ScriptPrinter(plan, options, is_repeated, parts)
          .PrintStatements(scope, 0, script.statements.size(), script.requirements.device_count,
                           is_repeated || repro::NeedsFinalReleases(script, options.failure));
  RETURN_IF_ERROR(parts.status);
  if (scenario_code.ContainsIdentifier("pending_callback_count") ||
      parts.functions.ContainsIdentifier("pending_callback_count") ||
      scenario_code.ContainsIdentifier("handle_destruction") ||
      parts.functions.ContainsIdentifier("handle_destruction")) {
    scenario_code.AppendLine("wait_for_callbacks();");
  }
  scenario_code.AppendCode(parts.read_checks);

  const repro::RequirementChecks requirements =
      repro::GenerateRequirementChecks(scenario, device, strict_plan);
  CodeBuffer main_body;
  main_body.AppendLine("setbuf(stdout, NULL);");
  main_body.AppendLine("alarm(", repro::kAlarmTimeoutSeconds, "); /* hang timeout, in seconds */");
  main_body.AppendLine("mallopt(M_PERTURB, ", repro::FormatHexLiteral(calls::kMallocPerturbByte),
                       "); /* overwrites freed memory */");
  main_body.AppendLine("select_device(argc > 1 ? atoi(argv[1]) : 0);");
  main_body.AppendCode(requirements.device_checks);
  main_body.AppendCode(repro::GenerateContextCreation("", "", script.requirements.device_count,
                                                      requirements.context_checks));
  if (is_repeated)
    repro::DefineFunction("static void run_scenario(void)", scenario_code, parts.functions);
  if (leak_check_iterations > 0) {
    main_body.AppendLine("expect_no_leak(run_scenario, ",
                         std::max<uint64_t>(leak_check_iterations / kIntervalCount, 1),
                         ", (long[]){", absl::StrJoin(kMinLeakGrowth, ", "), "});");
  } else if (is_repeated) {
    main_body.AppendLine("/* The failure is intermittent. */");
    main_body.AppendLine("for (time_t start_time = time(NULL); time(NULL) - start_time < ",
                         repro::kRetryDurationSeconds, ";) run_scenario();");
  } else {
    main_body.AppendCode(scenario_code);
  }
  main_body.AppendLine("puts(\"PASS\");");
  repro::DefineFunction("int main(int argc, char **argv)", main_body, parts.functions);

  CodeBuffer code;
  if (!parts.globals.empty()) code.AppendLine();
  code.AppendCode(parts.globals);
  code.AppendCode(parts.functions);
  return absl::StrCat(repro::FormatHeaderComment(options, script.requirements.has_spirv),
                      repro::FormatDefines(code, requirements.header_version),
                      repro::GeneratePreamble(code), parts.sources.WrapLines(), code.WrapLines());
}

}  // namespace clobber
