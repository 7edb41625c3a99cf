#include "campaign/supervisor/worker_exit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>
#include <memory>

namespace clobber {
namespace {

using testing::ElementsAre;

TEST(ParseSanitizerReport, ExtractsAddressFreeSymptomAndFirstStack) {
  const Failure asan_failure = ParseSanitizerReport(R"(chatter
==71==ERROR: AddressSanitizer: heap-use-after-free on address 0x502000000010 at pc 0x7f bp 0x7f
READ of size 4 at 0x502000000010 thread T0
    #0 0x7f31 in pocl_copy(int, char const*) /src/pocl/lib/CL/copy.c:12:3
    #1 0x7f32  (/opt/lib/libpocl.so.2+0x1a2b) (BuildId: 0123)

freed by thread T0 here:
    #0 0x55 in free (/bin/clobber+0x99)
)")
                                   .value();
  EXPECT_EQ(asan_failure.symptom, "AddressSanitizer: heap-use-after-free");
  EXPECT_THAT(asan_failure.stack,
              ElementsAre("pocl_copy(int, char const*) (copy.c:12:3)", "?? (libpocl.so.2+0x1a2b)"));

  const Failure tsan_failure =
      ParseSanitizerReport(
          "WARNING: ThreadSanitizer: data race (pid=9)\n  Write of size 4:\n"
          "    #0 bump /src/a.c:3:10 (liba.so+0x12) (BuildId: 01)\n")
          .value();
  EXPECT_EQ(tsan_failure.symptom, "ThreadSanitizer: data race");
  EXPECT_THAT(tsan_failure.stack, ElementsAre("bump (liba.so+0x12)"));

  EXPECT_EQ(ParseSanitizerReport("a.c:3:5: runtime error: signed integer overflow: 2147483647 + 1")
                ->symptom,
            "UndefinedBehaviorSanitizer: signed integer overflow");
  EXPECT_FALSE(ParseSanitizerReport(
      "ERROR: no such kernel\n==1==WARNING: AddressSanitizer failed to allocate 0x1 bytes"));
}

TEST(DiagnoseExit, ReportsDriverFailureOnlyWhileDriverIsExecuting) {
  const auto shared_memory = std::make_unique<WorkerSharedMemory>();
  shared_memory->recent_scenarios.AddScenario("clobber 1\nbuffer a size=4\nread a\n");
  EXPECT_EQ(DiagnoseExit(W_EXITCODE(0, 0), *shared_memory, "").cause, WorkerExit::Cause::kFinished);
  EXPECT_EQ(DiagnoseExit(W_EXITCODE(0, SIGSEGV), *shared_memory, "").cause,
            WorkerExit::Cause::kInternalError);
  shared_memory->progress.call_count = 5;
  shared_memory->progress.statement_index = 1;
  EXPECT_EQ(DiagnoseExit(W_EXITCODE(0, SIGKILL), *shared_memory, "").cause,
            WorkerExit::Cause::kKilled);
  const WorkerExit crash_exit = DiagnoseExit(W_EXITCODE(0, SIGSEGV), *shared_memory, "");
  EXPECT_EQ(crash_exit.cause, WorkerExit::Cause::kDriverFailure);
  EXPECT_EQ(crash_exit.failure.symptom, "SIGSEGV");
  EXPECT_EQ(crash_exit.failure.command, "read a");
  EXPECT_EQ(DiagnoseExit(W_EXITCODE(0, 0), *shared_memory, "").failure.symptom, "exit(0)");
}

}  // namespace
}  // namespace clobber
