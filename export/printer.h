// The CallBackend that prints calls as C instead of executing them.
#ifndef CLOBBER_EXPORT_PRINTER_H_
#define CLOBBER_EXPORT_PRINTER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "driver/calls/call_backend.h"
#include "export/code.h"
#include "export/export.h"
#include "reference/plan.h"

namespace clobber::repro {

// The sections of the file other than the code of the statements.
struct ReproducerSections {
  CodeBuffer sources;  // program sources, which contain user-supplied text
  CodeBuffer globals;
  CodeBuffer functions;
  CodeBuffer read_checks;  // run after all commands are complete
  absl::Status status;
};

class CallPrinter final : public calls::CallBackend {
 public:
  // `is_repeated` is true if the whole script may run more than once.
  CallPrinter(const ExecutionPlan& plan, const ExportOptions& options, bool is_repeated,
              ReproducerSections& sections);

  // Directs the statement's lines to `code`. Inside a repeat, lines that must precede the loop go
  // to `loop_prologue`.
  void SetPosition(size_t statement_index, CodeBuffer& code, CodeBuffer* loop_prologue = nullptr);

  // printer.cc
  bool IssueCall(const calls::ApiCall& call) override;
  void AssignHandle(calls::Object& object, const calls::Operand& value) override;

  // programs.cc
  bool BuildProgram(calls::Object& program) override;

  // checks.cc
  bool CheckWorkGroupSize(const calls::Object& kernel, const calls::Object& device,
                          uint64_t work_item_count) override;
  void CheckQuery(const calls::InfoQuery& query) override;
  void CheckProfilingTimes(const calls::Object& event) override;
  void CheckEventsBlocked(absl::Span<const calls::Object* const> events) override;
  void CheckNotDestroyed(const calls::Object& memory) override;
  void CheckMapping(const calls::Object& mapping,
                    std::optional<calls::MemoryOffset> address) override;
  void ReadMapping(const calls::Object& mapping) override;
  void WriteMapping(const calls::Object& mapping, const Data& data, uint64_t size) override;

  bool is_secondary_thread = false;

 private:
  // Returns the C variable for `object`, or for its associated value `suffix`.
  std::string& GetVariableName(const calls::Object& object, const char* suffix = nullptr);
  // Declares `variable` if it is new, and returns the left side of an assignment to it.
  std::string DeclareAssignmentTarget(const char* type_name, const std::string& variable);
  std::string DeclareAssignmentTarget(const calls::Object& object);
  std::string DeclareOutputVariable(const char* type_name, const std::string& variable);
  // Returns the name of a host array, which is the same in every iteration of a repeat, and whether
  // the name is new.
  std::pair<std::string, bool> GetArrayName(Name owner, const char* suffix, uint64_t size);

  std::string FormatOperandExpression(const calls::Operand& operand);
  std::string FormatOutputParameter(calls::OutputParameter output);
  std::string FormatHostMemory(const calls::HostMemory& memory);
  std::string FormatCallbackFunction(calls::CallbackKind callback_kind);
  std::string FormatCallbackData(const calls::CallbackData& callback_data);
  void PrintExpectedErrorCheck(const std::string& expression);

  // checks.cc
  std::string DeclareReadTarget(Name owner, const calls::HostMemory& memory);
  std::string FormatRowAddress(const calls::Object& mapping);
  const Expectation& GetExpectation() const;
  std::optional<uint64_t> GetFocusOffset() const;
  // Returns true if there is no failure, or if it is at the current statement. Otherwise optional
  // checks are omitted.
  bool IsStatementRelevant() const {
    return !failure_ || failure_->statement_index == statement_index_;
  }

  const ExecutionPlan& plan_;
  const std::optional<Failure>& failure_;
  const bool is_repeated_;
  const bool has_threads_;
  const bool has_repeats_;
  ReproducerSections& sections_;

  IdentifierAllocator identifiers_;
  absl::node_hash_map<std::tuple<Name, size_t, std::string>, std::string> variables_;
  absl::flat_hash_map<std::tuple<size_t, int, uint64_t>, std::string> arrays_;
  absl::flat_hash_set<std::string> declared_names_;

  size_t statement_index_ = 0;
  int statement_array_count_ = 0;
  CodeBuffer* code_ = nullptr;
  CodeBuffer* loop_prologue_ = nullptr;
  const calls::ApiCall* call_ = nullptr;
  CodeBuffer post_call_code_;
};

}  // namespace clobber::repro

#endif  // CLOBBER_EXPORT_PRINTER_H_
