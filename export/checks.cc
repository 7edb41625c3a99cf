// The checks that a CallPrinter prints in addition to status checks.
#include <algorithm>

#include "absl/strings/substitute.h"
#include "export/data.h"
#include "export/expectations.h"
#include "export/printer.h"

namespace clobber::repro {

const Expectation& CallPrinter::GetExpectation() const {
  return *std::ranges::lower_bound(plan_.expectations, statement_index_, {},
                                   &Expectation::statement_index);
}

std::optional<uint64_t> CallPrinter::GetFocusOffset() const {
  if (!failure_) return std::nullopt;
  const bool is_failing_statement =
      failure_->element && failure_->statement_index == statement_index_;
  if (is_failing_statement && failure_->category == SymptomCategory::kOutOfRegionWrite)
    return std::nullopt;
  return is_failing_statement
             ? std::min<uint64_t>(failure_->element->offset, GetExpectation().bytes.size() - 1)
             : 0;
}

std::string CallPrinter::DeclareReadTarget(Name owner, const calls::HostMemory& memory) {
  // If the failure is wrong data inside the region, the guard bytes are irrelevant.
  const bool has_guards =
      !failure_ || !failure_->element || failure_->category == SymptomCategory::kOutOfRegionWrite;
  const uint64_t guard_size = has_guards ? kGuardBytes : 0;
  const uint64_t start_offset = guard_size + (memory.is_misaligned ? 1 : 0),
                 size = start_offset + memory.size + guard_size;
  const std::string name = GetArrayName(owner, "read", size).first;
  CodeBuffer& declaration_code = has_threads_ ? sections_.globals : *code_;
  if (size > kMaxStaticArraySize) {
    declaration_code.AppendLine("static unsigned char *", name, ";");
    code_->AppendLine("if (!", name, ") ", name, " = malloc(", size, ");");
  } else {
    declaration_code.AppendLine("static unsigned char ", name, "[", size,
                                "] __attribute__((aligned));");
  }
  code_->AppendLine("memset(", name, ", ", FormatHexLiteral(kHostPoison), ", ", size, ");");
  const bool is_blocking = std::ranges::any_of(call_->operands, [](const calls::Operand& operand) {
    return std::holds_alternative<calls::BlockingFlag>(operand) &&
           std::get<calls::BlockingFlag>(operand).value;
  });
  if (!call_->expected_error)
    (is_blocking ? post_call_code_ : sections_.read_checks)
        .AppendCode(GenerateExpectationCheck(
            GetExpectation(), {name, start_offset, has_guards ? size : 0}, GetFocusOffset()));
  return FormatAddition(name, start_offset);
}

// Returns a C expression for the address of row `i` of `mapping`.
std::string CallPrinter::FormatRowAddress(const calls::Object& mapping) {
  const auto [row_size, row_count, slice_count] = calls::GetMappingBox(mapping).extent;
  const bool is_1d_array = mapping.image && mapping.image->type == ImageType::k1dArray;
  std::string address = GetVariableName(mapping);
  if (row_count > 1) {
    absl::StrAppend(&address, " + i", slice_count > 1 ? absl::StrCat(" % ", row_count) : "", " * ",
                    GetVariableName(mapping, is_1d_array ? "slice_pitch" : "row_pitch"));
  }
  if (slice_count > 1)
    absl::StrAppend(&address, " + i / ", row_count, " * ", GetVariableName(mapping, "slice_pitch"));
  return address;
}

void CallPrinter::ReadMapping(const calls::Object& mapping) {
  const StridedRegion box = calls::GetMappingBox(mapping);
  std::string array_name = GetVariableName(mapping);
  if (box.GetRowCount() > 1) {
    array_name = GetArrayName(mapping.name, "rows", mapping.size).first;
    code_->AppendLine("unsigned char *", array_name, " = malloc(", mapping.size, ");");
    code_->AppendLine(
        absl::Substitute("for (size_t i = 0; i < $0; i++) memcpy($1 + i * $2, $3, $2);",
                         box.GetRowCount(), array_name, box.extent[0], FormatRowAddress(mapping)));
  }
  code_->AppendCode(GenerateExpectationCheck(GetExpectation(), {array_name}, GetFocusOffset()));
  if (box.GetRowCount() > 1) code_->AppendLine("free(", array_name, ");");
}

void CallPrinter::WriteMapping(const calls::Object& mapping, const Data& data, uint64_t size) {
  const std::string array_name =
      DeclareDataArray(GetArrayName(mapping.name, "data", size).first,
                       {calls::HostMemory::Usage::kSource, size, &data}, *code_);
  const uint64_t row_size = calls::GetMappingBox(mapping).extent[0];
  if (size <= row_size)
    return code_->AppendLine("memcpy(", GetVariableName(mapping), ", ", array_name, ", ", size,
                             ");");
  const std::string copy_size =
      size % row_size == 0
          ? absl::StrCat(row_size)
          : absl::Substitute("i < $0 ? $1 : $2", size / row_size, row_size, size % row_size);
  code_->AppendLine(
      absl::Substitute("for (size_t i = 0; i < $0; i++) memcpy($1, (const char *)$2 + i * $3, $4);",
                       (size + row_size - 1) / row_size, FormatRowAddress(mapping), array_name,
                       row_size, copy_size));
}

void CallPrinter::CheckMapping(const calls::Object& mapping,
                               std::optional<calls::MemoryOffset> address) {
  if (!IsStatementRelevant()) return;
  const std::string& name = GetVariableName(mapping);
  if (address) {
    code_->AppendLine("if ((void *)", name, " != ", FormatOperandExpression(*address), ") FAIL(\"",
                      name, ": expected mapped address %p, got %p\\n\", ",
                      FormatOperandExpression(*address), ", ", name, ");");
  }
  if (!mapping.image) return;
  const auto print_pitch_check = [&](const char* role, const char* failing_operator,
                                     const char* expected_operator, uint64_t bound) {
    const std::string& pitch = GetVariableName(mapping, role);
    code_->AppendLine(absl::Substitute("if ($0 $1 $3) FAIL(\"expected $0 $2 $3, got %zu\\n\", $0);",
                                       pitch, failing_operator, expected_operator, bound));
  };
  const calls::MinimumPitches minimum_pitches = calls::GetMinimumPitches(mapping);
  if (minimum_pitches.row_pitch > 0)
    print_pitch_check("row_pitch", "<", ">=", minimum_pitches.row_pitch);
  if (minimum_pitches.slice_pitch > 0)
    print_pitch_check("slice_pitch", "<", ">=", minimum_pitches.slice_pitch);
  if (!calls::HasSlices(mapping.image->type) && calls::ShouldRequestSlicePitch(mapping))
    print_pitch_check("slice_pitch", "!=", "==", 0);
}

bool CallPrinter::CheckWorkGroupSize(const calls::Object& kernel, const calls::Object& device,
                                     uint64_t work_item_count) {
  code_->AppendLine("REQUIRE(get_work_group_limit(", GetVariableName(kernel), ", ",
                    GetVariableName(device), ") >= ", work_item_count, ");");
  return true;
}

void CallPrinter::CheckQuery(const calls::InfoQuery& query) {
  // If the failure is in one call or one query, omit the other queries.
  if (failure_ && (failure_->category == SymptomCategory::kUnexpectedStatus ||
                   failure_->category == SymptomCategory::kWrongQueryResult)
          ? !IsStatementRelevant() || failure_->query_parameter.GetText() != query.parameter.name
          : !IsStatementRelevant() && plan_.script.statements[statement_index_].IsCommand<Wait>()) {
    return;
  }
  const calls::Operand& expected = query.expected;
  const std::string query_arguments =
      absl::StrCat(std::string(query.function.name), ", ", GetVariableName(*query.object), ", ",
                   query.extra_operand ? FormatOperandExpression(*query.extra_operand) + ", " : "",
                   query.parameter.name);
  if (query.IsArray()) {
    const bool is_text = std::holds_alternative<const char*>(expected);
    code_->AppendLine("EXPECT_INFO_BYTES(",
                      is_text ? FormatOperandExpression(expected)
                              : absl::StrCat("(", FormatOperandExpression(expected), ")"),
                      ", ", query.size, ", ", query_arguments, ");");
    return;
  }
  const bool is_bitfield = std::holds_alternative<calls::BitfieldOperand>(expected);
  code_->AppendLine(
      "EXPECT_INFO(",
      is_bitfield || (query.size == sizeof(cl_ulong) && ~query.mask != 0) ? "cl_bitfield"
      : query.size == sizeof(cl_uint)                                     ? "cl_uint"
                                                                          : "size_t",
      ", ", FormatOperandExpression(expected), ", ",
      ~query.mask == 0 ? "~0" : FormatHexLiteral(query.mask), ", ", query_arguments, ");");
}

void CallPrinter::CheckProfilingTimes(const calls::Object& event) {
  if (IsStatementRelevant())
    code_->AppendLine("expect_ordered_timestamps(", GetVariableName(event), ");");
}

void CallPrinter::CheckEventsBlocked(absl::Span<const calls::Object* const> events) {
  code_->AppendLine("usleep(", is_repeated_ || loop_prologue_ ? 200 : 100'000, ");");
  for (const calls::Object* event : events)
    code_->AppendLine("expect_event_blocked(", GetVariableName(*event), ");");
}

void CallPrinter::CheckNotDestroyed(const calls::Object& memory) {
  code_->AppendLine("if (", GetVariableName(memory, "destructor"), "->is_called) FAIL(\"",
                    GetVariableName(memory),
                    ": destructor callback was called before the last release\\n\");");
}

}  // namespace clobber::repro
