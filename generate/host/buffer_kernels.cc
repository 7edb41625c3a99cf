// The kernels of the targets args, api and commands.
#include <string>
#include <vector>

#include "absl/strings/substitute.h"
#include "generate/host/kernel_source_builder.h"

namespace clobber {
namespace {

using ParameterRole = ParameterUsage::Role;

class ArgumentsKernelWriter {
 public:
  ArgumentsKernelWriter(const KernelRequest& request, Random& random)
      : capabilities_(request.capabilities), random_(random), source_builder_(request) {}

  KernelSpec WriteKernel() {
    source_builder_.kernel_spec.dimension_count = random_.PickElement({1, 1, 2, 3});
    source_builder_.kernel_spec.has_offset_support = random_.DrawOneIn(3);
    source_builder_.kernel_spec.max_sampling.is_normalized = true;
    const int image_weight =
        capabilities_[Limit::kImageSupport] != 0 && random_.DrawOneIn(3) ? 2 : 0;
    const int weights[] = {8,           random_.PickElement({0, 4}), 3,
                           2,           random_.PickElement({0, 2}), random_.PickElement({0, 0, 3}),
                           image_weight};
    constexpr void (ArgumentsKernelWriter::* kParameterGenerators[])() = {
        &ArgumentsKernelWriter::AddValueParameter,    &ArgumentsKernelWriter::AddStructParameter,
        &ArgumentsKernelWriter::AddInputParameter,    &ArgumentsKernelWriter::AddReadWriteParameter,
        &ArgumentsKernelWriter::AddConstantParameter, &ArgumentsKernelWriter::AddLocalParameter,
        &ArgumentsKernelWriter::AddImageParameter};
    // The model rejects kernels whose parameters exceed the device limits.
    const uint64_t parameter_count =
        random_.DrawOneIn(12) ? random_.DrawBoundaryBiased(8, 60) : random_.DrawBetween(1, 6);
    for (uint64_t i = 0; i < parameter_count; ++i)
      (this->*kParameterGenerators[random_.DrawWeightedIndex(weights)])();
    StoreLocalOutputs();
    source_builder_.StoreOutput(
        {Scalar::kUint},
        absl::Substitute(
            random_.PickElement({"get_global_id($0)", "get_global_size($0)",
                                 "get_global_offset($0)", "get_work_dim()", "get_num_groups($0)",
                                 "get_group_id($0)", "get_local_size($0)"}),
            random_.DrawBelow(source_builder_.kernel_spec.dimension_count)));
    return source_builder_.FinishKernel(random_.DrawBelow(parameter_count + 1));
  }

 private:
  ValueType DrawValueType() {
    auto scalar = static_cast<Scalar>(random_.DrawBelow(10));
    if (scalar == Scalar::kDouble && !capabilities_.HasExtension("cl_khr_fp64"_name))
      scalar = Scalar::kFloat;
    return {scalar, random_.PickElement({1, 1, 1, 1, 2, 3, 4, 8, 16})};
  }
  // Prefers one type, because only pointers of the same type may alias.
  ValueType DrawPointeeType() { return random_.DrawOneIn(4) ? DrawValueType() : ValueType(); }
  bool DrawUsageFlag() { return !random_.DrawOneIn(6); }

  void AddValueParameter() {
    const ValueType type = DrawValueType();
    const std::string name = source_builder_.AddParameter(FormatValueType(type), 'v');
    if (DrawUsageFlag()) source_builder_.StoreOutput(type, name);
  }

  void AddStructParameter() {
    const std::string struct_name = source_builder_.AllocateName('s');
    const std::string name = source_builder_.AddParameter(struct_name, 'v');
    const bool is_used = DrawUsageFlag();
    source_builder_.AddDefinition("typedef struct ",
                                  random_.DrawOneIn(8) ? "__attribute__((packed)) {" : "{");
    for (uint64_t member_index = random_.DrawBetween(1, 4); member_index > 0; --member_index) {
      const ValueType type = DrawValueType();
      const uint64_t array_length = random_.DrawOneIn(5) ? random_.DrawBetween(1, 3) : 0;
      const auto format_member = [&](uint64_t index) {
        return absl::StrCat("m", member_index,
                            array_length == 0 ? "" : absl::StrCat("[", index, "]"));
      };
      source_builder_.AddDefinition(FormatValueType(type), " ", format_member(array_length), ";");
      for (uint64_t i = 0; is_used && i < std::max<uint64_t>(array_length, 1); ++i) {
        source_builder_.StoreOutput(type, absl::StrCat(name, ".", format_member(i)));
      }
    }
    source_builder_.AddDefinition("} ", struct_name, ";");
  }

  void AddReadOnlyPointerParameter(absl::string_view address_space) {
    const ValueType type = DrawPointeeType();
    const std::string name = source_builder_.AddParameter(
        absl::StrCat(address_space, " ", FormatValueType(type), "*"), 'p', {.is_nullable = true});
    if (DrawUsageFlag())
      source_builder_.AddLine("if (", name, ") ", source_builder_.AddOutput(type), " = ", name,
                              "[i];");
  }
  void AddInputParameter() { AddReadOnlyPointerParameter("global const"); }
  void AddConstantParameter() { AddReadOnlyPointerParameter("constant"); }

  void AddReadWriteParameter() {
    const std::string name =
        source_builder_.AddParameter("global uint*", 'p', {ParameterRole::kInputOutput, true});
    if (DrawUsageFlag())
      source_builder_.AddLine("if (", name, ") ", name, "[i] = ", name, "[i] * 3 + ",
                              random_.DrawBetween(1, 99), ";");
  }

  void AddLocalParameter() {
    const ValueType type{random_.PickElement({Scalar::kUint, Scalar::kUchar, Scalar::kUshort}),
                         random_.PickElement({1, 1, 2, 4, 16})};
    std::string name =
        source_builder_.AddParameter(absl::StrCat("local ", FormatValueType(type), "*"), 'l');
    source_builder_.kernel_spec.needs_local_size = true;
    if (DrawUsageFlag()) local_parameters_.emplace_back(type, std::move(name));
  }

  // Each work-item reads an element that another one wrote, which exposes overlapping local
  // buffers.
  void StoreLocalOutputs() {
    if (local_parameters_.empty()) return;
    source_builder_.AddLine(
        "size_t me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + "
        "get_local_id(0);");
    source_builder_.AddLine(
        "size_t last = get_local_size(0) * get_local_size(1) * get_local_size(2) - 1;");
    for (const auto& [type, name] : local_parameters_) {
      source_builder_.AddLine(name, "[me] = (", FormatValueType(type), ")((uchar)(i + ",
                              random_.DrawBelow(200), "));");
    }
    source_builder_.AddLine("barrier(CLK_LOCAL_MEM_FENCE);");
    for (const auto& [type, name] : local_parameters_)
      source_builder_.StoreOutput(type, absl::StrCat(name, "[last - me]"));
  }

  void AddImageParameter() {
    const std::string image = source_builder_.AddParameter("read_only image2d_t", 't');
    if (DrawUsageFlag())
      source_builder_.StoreOutput({Scalar::kInt, 2}, absl::StrCat("get_image_dim(", image, ")"));
    if (random_.DrawOneIn(2)) {
      if (DrawUsageFlag())
        source_builder_.StoreOutput({Scalar::kUint, 4},
                                    absl::StrCat("read_imageui(", image, ", (int2)(0, 0))"));
      return;
    }
    const std::string sampler = source_builder_.AddParameter("sampler_t", 's');
    // Outside the image if it is normalized, where each addressing mode gives another texel.
    if (DrawUsageFlag())
      source_builder_.StoreOutput(
          {Scalar::kUint, 4},
          absl::StrCat("read_imageui(", image, ", ", sampler, ", (float2)(1.3f, 0.3f))"));
  }

  const Capabilities& capabilities_;
  Random& random_;
  KernelSourceBuilder source_builder_;
  std::vector<std::pair<ValueType, std::string>> local_parameters_;
};

}  // namespace

KernelSpec GenerateArgumentsKernel(const KernelRequest& request, Random& random) {
  return ArgumentsKernelWriter(request, random).WriteKernel();
}

KernelSpec GenerateBufferMixingKernel(const KernelRequest& request, Random& random) {
  KernelSourceBuilder source_builder(request);
  const std::string type = FormatValueType({Scalar::kUint, random.PickElement({1, 1, 4})});
  const bool is_read_write = !random.DrawOneIn(3);
  const std::string target = source_builder.AddParameter(
      absl::StrCat("global ", type, "*"), 'p',
      {is_read_write ? ParameterRole::kInputOutput : ParameterRole::kOutput});
  std::string value = source_builder.AddParameter("uint", 'v');
  for (uint64_t input_count = random.DrawBetween(is_read_write ? 0 : 1, 2); input_count > 0;
       --input_count) {
    const char* const address_space = random.DrawOneIn(8) ? "constant " : "global const ";
    absl::StrAppend(&value, " + ",
                    source_builder.AddParameter(absl::StrCat(address_space, type, "*"), 'p'),
                    "[i]");
  }
  if (is_read_write) absl::StrAppend(&value, " + ", target, "[i] * 3u");
  source_builder.AddLine(target, "[i] = ", value, ";");
  return source_builder.FinishKernel();
}

}  // namespace clobber
