// The CallPrinter code that prints program builds.
#include <cstring>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "driver/calls/translator.h"
#include "driver/offline.h"
#include "export/printer.h"

namespace clobber::repro {
namespace {

void DefineSourceString(const std::string& name, const std::string& source, CodeBuffer& code) {
  const std::vector<absl::string_view> lines = absl::StrSplit(source, '\n', absl::SkipEmpty());
  code.AppendLine("static const char *", name, " =");
  for (const absl::string_view& line : lines) {
    code.AppendLine("    ", FormatStringLiteral(absl::StrCat(line, "\n")),
                    &line == &lines.back() ? ";" : "");
  }
}

void DefineSpirvArray(const std::string& name, const OfflineModule& module, CodeBuffer& code) {
  std::vector<uint32_t> words(module.spirv.size() / sizeof(uint32_t));
  std::memcpy(words.data(), module.spirv.data(), words.size() * sizeof(uint32_t));
  code.AppendLine("/* This command generated the SPIR-V below from the following source:");
  code.AppendLine(FormatCommentLines(module.command), " */");
  code.AppendLine("#if 0\n", module.source, "#endif");
  code.AppendLine("static const cl_uint ", name, "[] = {",
                  absl::StrJoin(words, ", ",
                                [](std::string* text, uint32_t word) {
                                  *text += FormatCLiteral(Scalar::kUint, word);
                                }),
                  "};");
}

}  // namespace

bool CallPrinter::BuildProgram(calls::Object& program) {
  const DeclareProgram& declaration = *program.program;
  const bool is_offline = IsOfflineBuild(declaration.build_method);
  const auto [source_variable, is_new] =
      GetArrayName(program.name, is_offline ? "spirv" : "source", 0);
  if (is_new) sections_.sources.AppendLine();
  if (is_new && is_offline) {
    const absl::StatusOr<OfflineModule> module = CompileOfflineModule(declaration);
    sections_.status.Update(module.status());
    if (module.ok()) DefineSpirvArray(source_variable, *module, sections_.sources);
  } else if (is_new) {
    DefineSourceString(source_variable, calls::GetDriverSource(declaration), sections_.sources);
  }

  // Like the executor, cache the programs that are declared outside threads and repeats.
  const bool is_cached = is_repeated_ && !is_secondary_thread && !loop_prologue_;
  const std::string name =
      is_cached ? GetArrayName(program.name, "cached", 0).first : GetVariableName(program);
  const std::string options = FormatStringLiteral(calls::GetDriverOptions(declaration));
  const auto format_build_call = [&name](const std::string& build_options) {
    return absl::Substitute("check_build($0, clBuildProgram($0, 0, NULL, $1, NULL, NULL));", name,
                            build_options);
  };
  CodeBuffer build_code;
  build_code.AppendLine(
      is_cached ? name : DeclareAssignmentTarget(program), " = ",
      absl::Substitute(is_offline ? "clCreateProgramWithIL(context, $0, sizeof $0, &err);"
                       : declaration.build_method == BuildMethod::kSplitSource
                           ? "create_program_from_parts(context, $0, &err);"
                           : "clCreateProgramWithSource(context, 1, &$0, NULL, &err);",
                       source_variable));
  build_code.AppendLine("CHECK(err);");
  if (declaration.build_method == BuildMethod::kRebuild)
    build_code.AppendLine(format_build_call(FormatStringLiteral(calls::kFirstBuildOptions)));
  if (declaration.build_method == BuildMethod::kLink) {
    build_code.AppendLine(absl::Substitute(
        "check_build($0, clCompileProgram($0, 0, NULL, $1, 0, NULL, NULL, NULL, NULL));", name,
        options));
    build_code.AppendLine(name, " = link_and_release(context, ", name, ", \"\");");
  } else if (declaration.build_method == BuildMethod::kLibrary) {
    build_code.AppendLine(name, " = compile_as_header(context, ", name, ", ", options, ");");
    build_code.AppendLine(name, " = link_and_release(context, ", name, ", \"-create-library\");");
    build_code.AppendLine(name, " = link_and_release(context, ", name, ", \"\");");
  } else if (declaration.build_method == BuildMethod::kCallback) {
    build_code.AppendLine("check_build(", name, ", build_with_callback(", name, ", ", options,
                          "));");
  } else {
    build_code.AppendLine(format_build_call(options));
  }
  if (declaration.build_method == BuildMethod::kBinary) {
    build_code.AppendLine(name, " = recreate_from_binaries(context, ", name, ");");
    build_code.AppendLine(format_build_call(options));
  }
  if (!is_cached) {
    code_->AppendCode(build_code);
    return true;
  }
  code_->AppendLine("static cl_program ", name, ";");
  code_->AppendBlock(absl::StrCat("if (!", name, ")"), build_code);
  code_->AppendLine(DeclareAssignmentTarget(program), " = ", name, ";");
  code_->AppendLine("CHECK(clRetainProgram(", name, "));");
  return true;
}

}  // namespace clobber::repro
