#include <charconv>
#include <string>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/overloaded.h"
#include "scenario/fields.h"
#include "scenario/text.h"

namespace clobber {
namespace {

class ScenarioPrinter {
 public:
  std::string ReleaseText() { return std::move(text_); }

  void AppendScenario(absl::Span<const Statement> statements) {
    text_.reserve(statements.size() * 64);
    AppendValue("clobber ");
    AppendValue(uint64_t{kFormatVersion});
    AppendValue("\n");
    bool is_in_thread = false, is_in_repeat = false;
    for (const Statement& statement : statements) {
      is_in_thread &= !statement.IsCommand<Thread>() && !statement.IsCommand<Join>();
      is_in_repeat &= !statement.IsCommand<End>();
      const size_t indent = 2 * (is_in_thread + is_in_repeat);
      text_.append(indent, ' ');
      AppendStatement(statement);
      if (const auto* program = statement.GetCommand<DeclareProgram>())
        AppendProgramSource(*program->source, indent);
      text_ += '\n';
      is_in_thread |= statement.IsCommand<Thread>();
      is_in_repeat |= statement.IsCommand<Repeat>();
    }
  }

  void AppendStatement(const Statement& statement) {
    const CommandSpec& spec = GetCommandSpec(statement);
    AppendValue(spec.keyword);
    for (const Field& field : spec.fields) {
      if (field.syntax == Field::FieldSyntax::kKeyValue &&
          HasDefaultValue(field, statement, spec.default_statement))
        continue;
      const FieldRef value = field.GetReference(statement);
      if (field.syntax == Field::FieldSyntax::kKeyValue) {
        if (std::holds_alternative<ProgramSource*>(value)) continue;
        if (!std::holds_alternative<Arguments*>(value)) {
          text_ += ' ';
          AppendValue(field.key);
          if (!std::holds_alternative<bool*>(value)) text_ += '=';
        }
      } else {
        text_ += field.syntax == Field::FieldSyntax::kDotted ? '.' : ' ';
      }
      std::visit(Overloaded{[](bool*) {}, [](ProgramSource*) {},
                            [this](EnumRef enum_ref) {
                              AppendValue(enum_ref.enum_names[*enum_ref.value]);
                            },
                            [this](auto* field_value) { AppendValue(*field_value); }},
                 value);
    }
  }

  void AppendValue(const Data& data) {
    using enum Data::Kind;
    if (data.kind == kLiteral) {
      AppendValue(GetEnumName(data.type));
      text_ += '(';
    } else {
      AppendValue(data.kind == kCounter      ? "count("
                  : data.kind == kRandom     ? "random("
                  : data.kind == kEdgeValues ? "edges("
                                             : "between(");
      if (data.kind != kRandom) AppendValue(GetEnumName(data.type));
      if (data.kind == kEdgeValues || data.kind == kRange) AppendValue(", ");
      if (data.kind != kCounter) AppendValue(data.seed);
    }
    for (size_t i = 0; i < data.values.size(); ++i) {
      if (i > 0 || data.kind != kLiteral) AppendValue(", ");
      text_ += FormatElement(data.type, data.values[i]);
    }
    text_ += ')';
  }

 private:
  void AppendProgramSource(const clc::Program& program, size_t indent) {
    AppendValue(" {\n");
    for (const absl::string_view line :
         absl::StrSplit(absl::StripSuffix(program.text, "\n"), '\n')) {
      if (!line.empty()) text_.append(indent + 2, ' ');
      AppendValue(line);
      text_ += '\n';
    }
    text_.append(indent, ' ');
    text_ += '}';
  }

  void AppendValue(const char* text) { text_ += text; }
  void AppendValue(absl::string_view text) { text_.append(text.data(), text.size()); }
  void AppendValue(Name name) { AppendValue(name.GetText()); }
  void AppendValue(uint64_t number) {
    char digits[20];
    text_.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
  }
  void AppendValue(const Size3& size) {
    AppendList(absl::MakeSpan(size.data(), size[2] ? 3 : size[1] ? 2 : 1));
  }
  void AppendValue(const NameList& names) { AppendList(absl::MakeSpan(names)); }

  template <class T>
  void AppendList(absl::Span<const T> items) {
    for (size_t i = 0; i < items.size(); ++i) {
      if (i > 0) text_ += ',';
      AppendValue(items[i]);
    }
  }

  void AppendValue(const Arguments& arguments) {
    uint32_t next_index = 0;
    for (const Argument& argument : arguments) {
      AppendValue(&argument == arguments.data() ? "(" : ", ");
      if (argument.index != next_index) {
        AppendValue(uint64_t{argument.index});
        text_ += '=';
      }
      next_index = argument.index + 1;
      std::visit(Overloaded{[this](NullArgument) { AppendValue("null"); },
                            [this](LocalArgument local_argument) {
                              AppendValue("local(");
                              AppendValue(local_argument.size);
                              text_ += ')';
                            },
                            [this](const auto& value) { AppendValue(value); }},
                 argument.value);
    }
    text_ += ')';
  }

  std::string text_;
};

}  // namespace

std::string PrintScenario(absl::Span<const Statement> statements) {
  ScenarioPrinter printer;
  printer.AppendScenario(statements);
  return printer.ReleaseText();
}

std::string PrintStatement(const Statement& statement) {
  ScenarioPrinter printer;
  printer.AppendStatement(statement);
  return printer.ReleaseText();
}

std::string PrintData(const Data& data) {
  ScenarioPrinter printer;
  printer.AppendValue(data);
  return printer.ReleaseText();
}

}  // namespace clobber
