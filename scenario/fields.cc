#include "scenario/fields.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <type_traits>

#include "base/overloaded.h"

namespace clobber {
namespace {

template <class T>
FieldRef MakeFieldRef(T& value) {
  if constexpr (NamedEnum<T>) {
    static_assert(sizeof(T) == 1);
    return EnumRef{reinterpret_cast<uint8_t*>(&value), GetInternedNames<T>()};
  } else {
    return &value;
  }
}

template <class Owner, class T>
Owner DeduceOwnerType(T Owner::*);

template <auto kMember>
FieldRef GetMemberReference(Statement& statement) {
  using Owner = decltype(DeduceOwnerType(kMember));
  if constexpr (std::is_same_v<Owner, Statement>) {
    return MakeFieldRef(statement.*kMember);
  } else {
    return MakeFieldRef(statement.GetCommand<Owner>()->*kMember);
  }
}

template <auto kMember>
Field MakeKeyField(const char* key, Field::Role role = Field::Role::kValue) {
  return {Name(key), Field::FieldSyntax::kKeyValue, role, GetMemberReference<kMember>};
}
template <auto kMember>
Field MakePositionalField(const char* key, Field::Role role = Field::Role::kValue) {
  return {Name(key), Field::FieldSyntax::kPositional, role, GetMemberReference<kMember>};
}
template <auto kMember>
Field MakeReferenceField(const char* key) {
  return MakePositionalField<kMember>(key, Field::Role::kReference);
}
template <class CommandType>
Field MakeNameField() {
  return MakePositionalField<&CommandType::name>("name", Field::Role::kDeclaration);
}

using Fields = std::vector<Field>;

Fields operator+(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class CommandTable {
 public:
  CommandTable() : specs_(std::variant_size_v<Command>) {
    AddObjectDeclarations();
    AddBufferCommands();
    AddImageCommands();
    AddMiscellaneousCommands();
  }
  absl::Span<const CommandSpec> GetSpecs() const { return specs_; }

 private:
  template <class CommandType>
  void AddCommand(const char* keyword, const Fields& fields = {}) {
    StoreSpec(Name(keyword), Statement{CommandType{}}, fields);
  }

  void StoreSpec(Name keyword, const Statement& default_statement, Fields fields) {
    if (default_statement.GetCommand<EnqueuedCommand>()) {
      fields = fields +
               Fields{MakeKeyField<&EnqueuedCommand::queue>("queue", Field::Role::kReference),
                      MakeKeyField<&EnqueuedCommand::wait_list>("wait", Field::Role::kReference),
                      MakeKeyField<&EnqueuedCommand::event>("event", Field::Role::kDeclaration)};
    }
    fields = fields + Fields{MakeKeyField<&Statement::call_variant>("form"),
                             MakeKeyField<&Statement::invalid_argument>("invalid")};
    for (Field& field : fields) {
      const auto set_byte_range = [&]<class T>(const T* value) {
        if (!std::has_unique_object_representations_v<T>) return;
        field.offset = reinterpret_cast<const char*>(value) -
                       reinterpret_cast<const char*>(&default_statement);
        field.size = sizeof(T);
      };
      std::visit(
          Overloaded{set_byte_range, [&](EnumRef enum_ref) { set_byte_range(enum_ref.value); }},
          field.GetReference(default_statement));
    }
    specs_[default_statement.command.index()] = {keyword, default_statement, fields};
  }

  void AddObjectDeclarations() {
    using Program = DeclareProgram;
    AddCommand<Program>(
        "program",
        {MakeNameField<Program>(), MakeKeyField<&Program::standard>("standard"),
         MakeKeyField<&Program::is_unoptimized>("unoptimized"),
         MakeKeyField<&Program::has_argument_info>("argument_info"),
         MakeKeyField<&Program::build_method>("via"), MakeKeyField<&Program::source>("source")});
    AddCommand<DeclareKernel>("kernel",
                              {MakeNameField<DeclareKernel>(),
                               MakeReferenceField<&DeclareKernel::program>("program"),
                               {"function"_name, Field::FieldSyntax::kDotted, Field::Role::kValue,
                                GetMemberReference<&DeclareKernel::function>}});
    AddCommand<CloneKernel>("clone", {MakeNameField<CloneKernel>(),
                                      MakeReferenceField<&CloneKernel::kernel>("kernel")});
    AddCommand<DeclareQueue>("queue", {MakeNameField<DeclareQueue>(),
                                       MakeKeyField<&DeclareQueue::is_out_of_order>("out_of_order"),
                                       MakeKeyField<&DeclareQueue::has_profiling>("profiling"),
                                       MakeKeyField<&DeclareQueue::device_index>("device")});
    const Fields flag_fields = {MakeKeyField<&MemoryFlags::access>("access"),
                                MakeKeyField<&MemoryFlags::host_access>("host_access")};
    using Buffer = DeclareBuffer;
    AddCommand<Buffer>(
        "buffer",
        Fields{MakeNameField<Buffer>(), MakeKeyField<&Buffer::size>("size")} + flag_fields +
            Fields{MakeKeyField<&Buffer::backing>("backing"), MakeKeyField<&Buffer::data>("data")});
    using SubBuffer = DeclareSubBuffer;
    AddCommand<SubBuffer>(
        "sub_buffer",
        Fields{MakeNameField<SubBuffer>(), MakeReferenceField<&SubBuffer::parent>("parent"),
               MakeKeyField<&SubBuffer::offset>("offset"), MakeKeyField<&SubBuffer::size>("size")} +
            flag_fields);
    using Image = DeclareImage;
    AddCommand<Image>(
        "image",
        Fields{MakeNameField<Image>(), MakeKeyField<&Image::type>("type"),
               MakeKeyField<&Image::order>("order"), MakeKeyField<&Image::channel_type>("channel"),
               MakeKeyField<&Image::size>("size"), MakeKeyField<&Image::row_pitch>("row_pitch"),
               MakeKeyField<&Image::slice_pitch>("slice_pitch"),
               MakeKeyField<&Image::buffer>("buffer", Field::Role::kReference)} +
            flag_fields +
            Fields{MakeKeyField<&Image::backing>("backing"), MakeKeyField<&Image::data>("data")});
    using Sampler = DeclareSampler;
    AddCommand<Sampler>(
        "sampler", {MakeNameField<Sampler>(), MakeKeyField<&Sampler::is_normalized>("normalized"),
                    MakeKeyField<&Sampler::addressing>("addressing"),
                    MakeKeyField<&Sampler::filter>("filter")});
    AddCommand<DeclareUserEvent>("user_event", {MakeNameField<DeclareUserEvent>()});
  }

  void AddBufferCommands() {
    const Fields range_fields = {MakeReferenceField<&BufferRange::buffer>("buffer"),
                                 MakeKeyField<&BufferRange::offset>("offset"),
                                 MakeKeyField<&BufferRange::size>("size")};
    AddCommand<Read>("read", range_fields + Fields{MakeKeyField<&Read::is_blocking>("blocking")});
    AddCommand<Write>("write",
                      range_fields + Fields{MakeKeyField<&Write::data>("data"),
                                            MakeKeyField<&Write::is_blocking>("blocking")});
    AddCommand<Fill>("fill",
                     range_fields + Fields{MakeKeyField<&Fill::pattern_size>("pattern_size"),
                                           MakeKeyField<&Fill::data>("data")});
    AddCommand<Copy>(
        "copy",
        {MakeReferenceField<&Copy::source>("source"), MakeReferenceField<&Copy::target>("target"),
         MakeKeyField<&Copy::source_offset>("source_offset"),
         MakeKeyField<&Copy::target_offset>("target_offset"), MakeKeyField<&Copy::size>("size")});
    AddCommand<Map>(
        "map", Fields{MakeNameField<Map>()} + range_fields +
                   Fields{MakeKeyField<&Map::mode>("mode"), MakeKeyField<&Map::is_async>("async")});
    using Rect = RectTransfer;
    const Fields rect_fields = {MakeReferenceField<&Rect::buffer>("buffer"),
                                MakeKeyField<&Rect::origin>("origin"),
                                MakeKeyField<&Rect::region>("region"),
                                MakeKeyField<&Rect::row_pitch>("row_pitch"),
                                MakeKeyField<&Rect::slice_pitch>("slice_pitch"),
                                MakeKeyField<&Rect::host_origin>("host_origin"),
                                MakeKeyField<&Rect::host_row_pitch>("host_row_pitch"),
                                MakeKeyField<&Rect::host_slice_pitch>("host_slice_pitch"),
                                MakeKeyField<&Rect::is_blocking>("blocking")};
    AddCommand<ReadRect>("read_rect", rect_fields);
    AddCommand<WriteRect>("write_rect",
                          rect_fields + Fields{MakeKeyField<&WriteRect::data>("data")});
    AddCommand<CopyRect>("copy_rect",
                         {MakeReferenceField<&CopyRect::source>("source"),
                          MakeReferenceField<&CopyRect::target>("target"),
                          MakeKeyField<&CopyRect::source_origin>("source_origin"),
                          MakeKeyField<&CopyRect::target_origin>("target_origin"),
                          MakeKeyField<&CopyRect::region>("region"),
                          MakeKeyField<&CopyRect::source_row_pitch>("source_row_pitch"),
                          MakeKeyField<&CopyRect::source_slice_pitch>("source_slice_pitch"),
                          MakeKeyField<&CopyRect::target_row_pitch>("target_row_pitch"),
                          MakeKeyField<&CopyRect::target_slice_pitch>("target_slice_pitch")});
  }

  void AddImageCommands() {
    const Fields image_fields = {MakeReferenceField<&ImageRange::image>("image")};
    const Fields region_fields = {MakeKeyField<&ImageRange::origin>("origin"),
                                  MakeKeyField<&ImageRange::region>("region")};
    const Fields transfer_fields = image_fields + region_fields +
                                   Fields{MakeKeyField<&ImageTransfer::row_pitch>("row_pitch"),
                                          MakeKeyField<&ImageTransfer::slice_pitch>("slice_pitch"),
                                          MakeKeyField<&ImageTransfer::is_blocking>("blocking")};
    AddCommand<ReadImage>("read_image", transfer_fields);
    AddCommand<WriteImage>("write_image",
                           transfer_fields + Fields{MakeKeyField<&WriteImage::data>("data")});
    AddCommand<FillImage>("fill_image", image_fields + region_fields +
                                            Fields{MakeKeyField<&FillImage::color>("color")});
    AddCommand<CopyImage>("copy_image", {MakeReferenceField<&CopyImage::source>("source"),
                                         MakeReferenceField<&CopyImage::target>("target"),
                                         MakeKeyField<&CopyImage::source_origin>("source_origin"),
                                         MakeKeyField<&CopyImage::target_origin>("target_origin"),
                                         MakeKeyField<&CopyImage::region>("region")});
    const Fields buffer_fields = {MakeReferenceField<&ImageBufferCopy::buffer>("buffer")};
    const Fields offset_fields = {MakeKeyField<&ImageBufferCopy::offset>("offset")};
    AddCommand<CopyImageToBuffer>("image_to_buffer",
                                  image_fields + buffer_fields + region_fields + offset_fields);
    AddCommand<CopyBufferToImage>("buffer_to_image",
                                  buffer_fields + image_fields + region_fields + offset_fields);
    AddCommand<MapImage>("map_image", Fields{MakeNameField<MapImage>()} + image_fields +
                                          region_fields +
                                          Fields{MakeKeyField<&MapImage::mode>("mode"),
                                                 MakeKeyField<&MapImage::is_async>("async")});
  }

  void AddMiscellaneousCommands() {
    AddCommand<SetArguments>(
        "set", {MakeReferenceField<&SetArguments::kernel>("kernel"),
                MakeKeyField<&SetArguments::arguments>("arguments", Field::Role::kReference)});
    AddCommand<Launch>(
        "launch",
        {MakeReferenceField<&Launch::kernel>("kernel"),
         MakeKeyField<&Launch::arguments>("arguments", Field::Role::kReference),
         MakeKeyField<&Launch::global_size>("global"), MakeKeyField<&Launch::local_size>("local"),
         MakeKeyField<&Launch::global_offset>("offset")});
    AddCommand<Unmap>(
        "unmap", {MakeReferenceField<&Unmap::mapping>("mapping"),
                  MakeKeyField<&Unmap::write_size>("write"), MakeKeyField<&Unmap::data>("data")});
    AddCommand<Migrate>("migrate", {MakeReferenceField<&Migrate::objects>("objects"),
                                    MakeKeyField<&Migrate::is_to_host>("to_host"),
                                    MakeKeyField<&Migrate::is_content_undefined>("discard")});
    AddCommand<Marker>("marker");
    AddCommand<Barrier>("barrier");
    AddCommand<Flush>("flush", {MakeKeyField<&Flush::queue>("queue", Field::Role::kReference)});
    AddCommand<Finish>("finish", {MakeKeyField<&Finish::queue>("queue", Field::Role::kReference)});
    AddCommand<Wait>("wait", {MakeReferenceField<&Wait::events>("events")});
    AddCommand<Signal>("signal", {MakeReferenceField<&Signal::event>("event")});
    AddCommand<AssertBlocked>("held", {MakeReferenceField<&AssertBlocked::events>("events")});
    AddCommand<Retain>("retain", {MakeReferenceField<&Retain::object>("object")});
    AddCommand<Release>("release", {MakeReferenceField<&Release::object>("object")});
    AddCommand<Callback>(
        "callback",
        {MakeReferenceField<&Callback::event>("event"), MakeKeyField<&Callback::state>("state"),
         MakeKeyField<&Callback::object_to_release>("release", Field::Role::kReference)});
    AddCommand<DestructorCallback>("on_destroy",
                                   {MakeReferenceField<&DestructorCallback::object>("object")});
    AddCommand<Query>("query", {MakeReferenceField<&Query::object>("object")});
    AddCommand<Thread>("thread", {MakeKeyField<&Thread::has_own_context>("own_context")});
    AddCommand<Join>("join");
    AddCommand<Repeat>("repeat", {MakePositionalField<&Repeat::iteration_count>("times")});
    AddCommand<End>("end");
    AddCommand<Stop>("stop", {MakeKeyField<&Stop::leak_check_iterations>("steady")});
  }

  std::vector<CommandSpec> specs_;
};

}  // namespace

absl::Span<const CommandSpec> GetCommandSpecs() {
  static const CommandTable& table = *new CommandTable;
  return table.GetSpecs();
}

bool HasSameValue(const FieldRef& a, const FieldRef& b) {
  return std::visit(
      [&b]<class T>(const T& left_value) {
        const T& right_value = std::get<T>(b);
        if constexpr (std::is_same_v<T, EnumRef>) {
          return *left_value.value == *right_value.value;
        } else if constexpr (std::is_same_v<T, ProgramSource*>) {
          return *left_value == *right_value ||
                 (*left_value && *right_value && (*left_value)->text == (*right_value)->text);
        } else {
          return *left_value == *right_value;
        }
      },
      a);
}

void CopyValue(const FieldRef& source, const FieldRef& destination) {
  std::visit(
      [&destination]<class T>(const T& source_value) {
        if constexpr (std::is_same_v<T, EnumRef>) {
          *std::get<T>(destination).value = *source_value.value;
        } else {
          *std::get<T>(destination) = *source_value;
        }
      },
      source);
}

bool operator==(const Statement& a, const Statement& b) {
  return a.command.index() == b.command.index() &&
         std::ranges::all_of(GetCommandSpec(a).fields, [&](const Field& field) {
           return HasSameValue(field.GetReference(a), field.GetReference(b));
         });
}

void VisitNames(Statement& statement, Field::Role role, absl::FunctionRef<void(Name&)> visit_name) {
  for (const Field& field : GetCommandSpec(statement).fields) {
    if (field.role != role) continue;
    const FieldRef value = field.GetReference(statement);
    if (Name* const* name = std::get_if<Name*>(&value)) {
      if (!(*name)->empty()) visit_name(**name);
    } else if (NameList* const* names = std::get_if<NameList*>(&value)) {
      for (Name& referenced_name : **names) visit_name(referenced_name);
    } else if (Arguments* const* arguments = std::get_if<Arguments*>(&value)) {
      for (Argument& argument : **arguments) {
        if (Name* referenced_name = std::get_if<Name>(&argument.value))
          visit_name(*referenced_name);
      }
    }
  }
}

void VisitNames(const Statement& statement, Field::Role role,
                absl::FunctionRef<void(Name)> visit_name) {
  VisitNames(const_cast<Statement&>(statement), role,
             [visit_name](Name& name) { visit_name(name); });
}

Arguments* GetArguments(Statement& statement) {
  if (auto* launch = statement.GetCommand<Launch>()) return &launch->arguments;
  if (auto* set_arguments = statement.GetCommand<SetArguments>()) return &set_arguments->arguments;
  return nullptr;
}

const Arguments* GetArguments(const Statement& statement) {
  return GetArguments(const_cast<Statement&>(statement));
}

}  // namespace clobber
