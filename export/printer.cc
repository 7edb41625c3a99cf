#include "export/printer.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "base/overloaded.h"
#include "driver/calls/translator.h"
#include "export/data.h"

namespace clobber::repro {
namespace {

using calls::ObjectKind;
using calls::Operand;

// Returns the C type of `kind`, including the space or `*` that precedes a variable name.
const char* GetDeclarationPrefix(ObjectKind kind) {
  constexpr const char* kTypes[kEnumCount<ObjectKind>] = {
      "cl_device_id ", "cl_context ", "cl_command_queue ", "cl_program ",
      "cl_kernel ",    "cl_mem ",     "cl_mem ",           "cl_sampler ",
      "cl_event ",     "void *",      "unsigned char *"};
  return kTypes[static_cast<size_t>(kind)];
}

std::string FormatCInteger(uint64_t number) {
  return number >> 32 ? FormatHexLiteral(number) : absl::StrCat(number);
}

std::string FormatFlagNames(const calls::BitfieldOperand& flags) {
  std::vector<const char*> names;
  for (const calls::ApiConstant& bit : flags.bit_constants) {
    if (flags.value & bit.value) names.push_back(bit.name);
  }
  return names.empty() ? "0" : absl::StrJoin(names, " | ");
}

std::string FormatDescriptorFields(const DeclareImage& image) {
  const cl_image_desc descriptor = calls::MakeImageDescriptor(image);
  std::string text = absl::StrCat(".image_type = ", calls::GetApiConstant(image.type).name);
  for (const auto& [name, value] : {std::pair("width", descriptor.image_width),
                                    {"height", descriptor.image_height},
                                    {"depth", descriptor.image_depth},
                                    {"array_size", descriptor.image_array_size},
                                    {"row_pitch", descriptor.image_row_pitch},
                                    {"slice_pitch", descriptor.image_slice_pitch}}) {
    if (value != 0) absl::StrAppend(&text, ", .image_", name, " = ", value);
  }
  return text;
}

// Returns the name of the object that `call` creates or operates on.
Name GetPrimaryObjectName(const calls::ApiCall& call) {
  if (call.result) return call.result->name;
  for (const Operand& operand : call.operands) {
    const auto* memory_offset = std::get_if<calls::MemoryOffset>(&operand);
    const auto* handle = std::get_if<const calls::Object*>(&operand);
    const calls::Object* object = memory_offset ? memory_offset->object
                                  : handle      ? *handle
                                                : nullptr;
    if (object && object->kind > ObjectKind::kQueue) return object->name;
  }
  return "host"_name;
}

}  // namespace

CallPrinter::CallPrinter(const ExecutionPlan& plan, const ExportOptions& options, bool is_repeated,
                         ReproducerSections& sections)
    : plan_(plan),
      failure_(options.failure),
      is_repeated_(is_repeated),
      has_threads_(std::ranges::any_of(plan.script.statements, &Statement::IsCommand<Thread>)),
      has_repeats_(std::ranges::any_of(plan.script.statements, &Statement::IsCommand<Repeat>)),
      sections_(sections) {}

void CallPrinter::SetPosition(size_t statement_index, CodeBuffer& code, CodeBuffer* loop_prologue) {
  statement_index_ = statement_index;
  statement_array_count_ = 0;
  code_ = &code;
  loop_prologue_ = loop_prologue;
}

std::string& CallPrinter::GetVariableName(const calls::Object& object, const char* suffix) {
  const absl::string_view kind_name = GetEnumName(object.kind);
  // An unnamed event is one whose name was redeclared. The other unnamed objects belong to the
  // context.
  const bool is_replaced_event = object.name.empty() && object.kind == ObjectKind::kEvent;
  const size_t key_index = is_replaced_event                    ? statement_index_
                           : object.kind == ObjectKind::kDevice ? object.size
                                                                : 0;
  std::string& name =
      variables_[{object.name, key_index, absl::StrCat(kind_name, suffix ? suffix : "")}];
  if (!name.empty()) return name;
  if (suffix) return name = identifiers_.AllocateSuffixedName(object.name.GetText(), suffix);
  if (!object.name.empty() || is_replaced_event)
    return name = identifiers_.AllocateName(object.name.GetText(), kind_name);
  return name = key_index == 0 ? std::string(kind_name) : absl::StrCat("devices[", key_index, "]");
}

std::string CallPrinter::DeclareAssignmentTarget(const char* type_name,
                                                 const std::string& variable) {
  if (!declared_names_.insert(variable).second) return variable;
  if (!has_threads_ && !loop_prologue_) return type_name + variable;
  has_threads_ ? sections_.globals.AppendLine("static ", type_name, variable, ";")
               : loop_prologue_->AppendLine(type_name, variable, ";");
  return variable;
}

std::string CallPrinter::DeclareAssignmentTarget(const calls::Object& object) {
  return DeclareAssignmentTarget(GetDeclarationPrefix(object.kind), GetVariableName(object));
}

std::string CallPrinter::DeclareOutputVariable(const char* type_name, const std::string& variable) {
  if (const std::string target = DeclareAssignmentTarget(type_name, variable); target != variable)
    code_->AppendLine(target, ";");
  return "&" + variable;
}

std::pair<std::string, bool> CallPrinter::GetArrayName(Name owner, const char* suffix,
                                                       uint64_t size) {
  const auto [entry, is_new] =
      arrays_.try_emplace({statement_index_, statement_array_count_++, size});
  if (is_new) entry->second = identifiers_.AllocateSuffixedName(owner.GetText(), suffix);
  return {entry->second, is_new};
}

std::string CallPrinter::FormatOutputParameter(calls::OutputParameter output) {
  if (output == calls::OutputParameter::kErrorCode) {
    // Preset `err`, so that a driver that does not set it does not appear to succeed.
    if (failure_ && failure_->statement_index == statement_index_ &&
        failure_->kind == FailureKind::kWrongStatus)
      code_->AppendLine("err = 1;");
    return "&err";
  }
  if (output == calls::OutputParameter::kEvent)
    return DeclareOutputVariable(GetDeclarationPrefix(ObjectKind::kEvent),
                                 GetVariableName(*call_->event));
  return DeclareOutputVariable(
      "size_t ",
      GetVariableName(*call_->result,
                      output == calls::OutputParameter::kRowPitch ? "row_pitch" : "slice_pitch"));
}

std::string CallPrinter::FormatHostMemory(const calls::HostMemory& memory) {
  using Use = calls::HostMemory::Usage;
  if (memory.usage == Use::kReadTarget)
    return DeclareReadTarget(GetPrimaryObjectName(*call_), memory);
  const auto [name, is_new] =
      GetArrayName(GetPrimaryObjectName(*call_),
                   call_->function.name == "clSetKernelArg" ? "argument" : "data", memory.size);
  // Earlier iterations of a repeat may still be reading a source array, so initialize it only once.
  CodeBuffer discarded_code;
  std::string pointer = DeclareDataArray(name, memory,
                                         memory.usage != Use::kSource || !loop_prologue_ ? *code_
                                         : is_new ? *loop_prologue_
                                                  : discarded_code);
  if (memory.usage == Use::kTransient) {
    post_call_code_.AppendLine("memset(", pointer, ", ", FormatHexLiteral(calls::kOverwriteByte),
                               ", ", memory.size, "); /* the driver must have copied the data */");
  } else if (memory.usage == Use::kBackingStore && !call_->expected_error) {
    std::string& host_variable = GetVariableName(*call_->result, "host");
    // With threads or repeats, the array's name may be out of scope at a later use.
    if (has_threads_ || has_repeats_) {
      code_->AppendLine(DeclareAssignmentTarget("void *", host_variable), " = ", pointer, ";");
    } else {
      host_variable = pointer;
    }
  }
  return pointer;
}

std::string CallPrinter::FormatCallbackFunction(calls::CallbackKind callback_kind) {
  if (callback_kind == calls::CallbackKind::kFreeHostMemory) return "free_host_memory";
  if (!call_->expected_error)
    code_->AppendLine("__sync_fetch_and_add(&pending_callback_count, 1);");
  if (callback_kind == calls::CallbackKind::kDestructor) return "handle_destruction";

  const auto& callback_data = std::get<calls::CallbackData>(call_->operands.back());
  const std::string name =
      absl::StrCat("handle_status_", absl::AsciiStrToLower(callback_data.state.name + sizeof "CL"),
                   callback_data.object_to_release
                       ? absl::StrCat("_and_release_",
                                      GetEnumName(callback_data.object_to_release->kind), "_object")
                       : "");
  if (!declared_names_.insert(name).second) return name;
  CodeBuffer body;
  body.AppendLine("if (status != ", callback_data.state.name,
                  ") FAIL(\"event callback: expected status ", callback_data.state.name,
                  ", got %d\\n\", status);");
  if (callback_data.object_to_release) {
    body.AppendLine("CHECK(",
                    calls::GetReleaseFunction(callback_data.object_to_release->kind).name.data(),
                    "(user_data));");
  } else {
    body.AppendLine(
        "if (event != user_data) FAIL(\"event callback: expected event %p, got %p\\n\", user_data, "
        "(void *)event);");
  }
  body.AppendLine("__sync_fetch_and_sub(&pending_callback_count, 1);");
  sections_.functions.AppendLine();
  sections_.functions.AppendBlock(absl::StrCat("static void CL_CALLBACK ", name,
                                               "(cl_event event, cl_int status, void *user_data)"),
                                  body);
  return name;
}

std::string CallPrinter::FormatCallbackData(const calls::CallbackData& callback_data) {
  calls::Object& object = *callback_data.object;
  if (object.kind == ObjectKind::kEvent)
    return GetVariableName(callback_data.object_to_release ? *callback_data.object_to_release
                                                           : object);
  if (call_->expected_error) return "create_destructor_record(NULL)";
  const std::string& name = GetVariableName(object, "destructor");
  code_->AppendLine(DeclareAssignmentTarget("struct destructor_record *", name),
                    " = create_destructor_record(",
                    object.last_destructor_index < 0 ? "NULL" : name, ");");
  object.last_destructor_index = 0;
  return name;
}

std::string CallPrinter::FormatOperandExpression(const Operand& operand) {
  const auto format_handles = [this](const calls::HandleArray& list) {
    const calls::Object* first_object = list.objects[0];
    const bool is_overwritten =
        first_object && call_->event && call_->event->name == first_object->name;
    if (list.objects.size() == 1 && first_object && list.kind != ObjectKind::kSvm &&
        !is_overwritten)
      return "&" + GetVariableName(*first_object);
    return absl::Substitute(
        "($0[]){$1}",
        list.kind == ObjectKind::kSvm
            ? "const void *"
            : absl::StripTrailingAsciiWhitespace(GetDeclarationPrefix(list.kind)),
        absl::StrJoin(list.objects, ", ", [this](std::string* text, const calls::Object* object) {
          *text += object ? GetVariableName(*object) : "NULL";
        }));
  };
  const auto format_memory_offset = [this](const calls::MemoryOffset& memory_offset) {
    const std::string& base = GetVariableName(
        *memory_offset.object, memory_offset.object->kind == ObjectKind::kSvm ? nullptr : "host");
    return FormatAddition(memory_offset.offset == 0 ? base : "(unsigned char *)" + base,
                          memory_offset.offset);
  };
  return std::visit<std::string>(
      Overloaded{
          [](uint64_t number) { return FormatCInteger(number); },
          [](std::nullptr_t) { return "NULL"; },
          [](const calls::ApiConstant& constant) { return constant.name; },
          [](const calls::BitfieldOperand& flags) { return FormatFlagNames(flags); },
          [](const char* text) { return FormatStringLiteral(text); },
          [](calls::BlockingFlag blocking_flag) {
            return calls::GetApiConstant(blocking_flag.value).name;
          },
          [](const calls::SizeArray& sizes) {
            const auto append_number = [](std::string* text, uint64_t size) {
              *text += FormatCInteger(size);
            };
            return absl::StrCat(
                "(size_t[]){",
                absl::StrJoin(absl::MakeSpan(sizes.values).first(sizes.dimension_count), ", ",
                              append_number),
                "}");
          },
          [](const calls::BufferRegion& region) {
            return absl::Substitute("&(cl_buffer_region){$0, $1}", FormatCInteger(region.origin),
                                    FormatCInteger(region.size));
          },
          [](const calls::PropertyArray& list) {
            std::string text = absl::StrCat("(", list.type_name, "[]){");
            for (const calls::ApiConstant& entry : list.entries)
              absl::StrAppend(&text, entry.name, ", ");
            return text + "0}";
          },
          [](const calls::FormatOperand& format) {
            return absl::Substitute("&(cl_image_format){CL_$0, CL_$1}",
                                    GetEnumName(format.value.order),
                                    GetEnumName(format.value.type));
          },
          [this](const calls::ImageDescriptor& descriptor) {
            return absl::StrCat(
                "&(cl_image_desc){", FormatDescriptorFields(*descriptor.image),
                descriptor.buffer ? ", .buffer = " + GetVariableName(*descriptor.buffer) : "", "}");
          },
          [this](const calls::Object* object) { return GetVariableName(*object); },
          [this](calls::HandleAddress handle_address) {
            return "&" + GetVariableName(*handle_address.object);
          },
          [this](const calls::HostMemory& memory) { return FormatHostMemory(memory); },
          [this](calls::OutputParameter output) { return FormatOutputParameter(output); },
          [this](calls::CallbackKind callback_kind) {
            return FormatCallbackFunction(callback_kind);
          },
          [this](const calls::CallbackData& callback_data) {
            return FormatCallbackData(callback_data);
          },
          format_handles, format_memory_offset},
      operand);
}

void CallPrinter::PrintExpectedErrorCheck(const std::string& expression) {
  const std::string function_name(call_->function.name);
  if (call_->result) {
    code_->AppendLine("if (", expression, ") FAIL(\"", function_name,
                      ": expected NULL, got a non-NULL object and status %d\\n\", err);");
  } else {
    code_->AppendLine("err = ", expression, ";");
  }
  std::vector<std::string> names(call_->expected_error->error_codes.size());
  std::ranges::transform(call_->expected_error->error_codes, names.begin(), calls::GetStatusName);
  code_->AppendLine("if (err != ", absl::StrJoin(names, " && err != "), ")");
  code_->AppendLine("  FAIL(\"", function_name, ": expected ", absl::StrJoin(names, " or "),
                    ", got %d\\n\", err);");
}

bool CallPrinter::IssueCall(const calls::ApiCall& call) {
  call_ = &call;
  post_call_code_ = {};
  const calls::ApiFunction& function = call.function;
  const std::string expression = absl::StrCat(
      std::string(function.c_helper_name.empty() ? function.name : function.c_helper_name), "(",
      absl::StrJoin(call.operands, ", ",
                    [this](std::string* text, const Operand& operand) {
                      *text += FormatOperandExpression(operand);
                    }),
      ")");
  if (call.expected_error) {
    PrintExpectedErrorCheck(expression);
    return false;
  }
  if (call.result) {
    code_->AppendLine(DeclareAssignmentTarget(*call.result), " = ", expression, ";");
    const std::string& name = GetVariableName(*call.result);
    code_->AppendLine(call.result->kind == ObjectKind::kSvm ? absl::StrCat("REQUIRE(", name, ");")
                      : std::holds_alternative<calls::OutputParameter>(call.operands.back())
                          ? "CHECK(err);"
                          : absl::StrCat("if (!", name, ") FAIL(\"", std::string(function.name),
                                         " returned NULL; expected a valid object\\n\");"));
  } else if (function.return_kind == calls::ApiFunction::ReturnKind::kVoid) {
    code_->AppendLine(expression, ";");
  } else {
    code_->AppendLine("CHECK(", expression, ");");
  }
  code_->AppendCode(post_call_code_);
  return true;
}

void CallPrinter::AssignHandle(calls::Object& object, const Operand& value) {
  const std::string target = DeclareAssignmentTarget(object);
  code_->AppendLine(target, " = ", FormatOperandExpression(value), ";");
}

}  // namespace clobber::repro
