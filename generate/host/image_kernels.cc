// The kernels of the image target.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "generate/host/kernel_source_builder.h"
#include "generate/host/objects.h"

namespace clobber {
namespace {

class ImageKernelWriter {
 public:
  ImageKernelWriter(const KernelRequest& request, Random& random)
      : request_(request),
        random_(random),
        source_builder_(request),
        image_type_(random.DrawEnumerator<ImageType>()),
        color_scalar_(
            random.PickElement({Scalar::kFloat, Scalar::kFloat, Scalar::kUint, Scalar::kInt})) {
    is_depth_ = (image_type_ == ImageType::k2d || image_type_ == ImageType::k2dArray) &&
                color_scalar_ == Scalar::kFloat && random.DrawOneIn(6);
    color_type_ = {color_scalar_, is_depth_ ? 1 : 4};
  }

  KernelSpec WriteKernel() {
    const uint64_t kernel_kind = random_.DrawBelow(10);
    if (kernel_kind < 6) {
      AddTexelReads(kernel_kind > 0 && image_type_ != ImageType::k1dBuffer);
    } else {
      AddTexelWrites(kernel_kind == 9 && request_.standard >= LanguageStandard::kCl20);
    }
    return source_builder_.FinishKernel();
  }

 private:
  std::vector<std::string> AddImages(Access access, Limit limit) {
    const uint64_t max_image_count = std::min<uint64_t>(request_.capabilities[limit], 128);
    std::vector<std::string> images(
        random_.DrawOneIn(16)
            ? random_.DrawBoundaryBiased(2, std::max<uint64_t>(max_image_count, 2))
            : 1);
    for (std::string& image : images) {
      image = source_builder_.AddParameter(
          absl::StrCat(GetEnumName(access), " image", GetEnumName(image_type_),
                       is_depth_ ? "_depth_t" : "_t"),
          't', {.color_type = color_scalar_});
    }
    if (random_.DrawOneIn(3)) AddImageQueries(random_.PickElement(images));
    return images;
  }

  void AddImageQueries(const std::string& image) {
    const int dimension_count = GetAxisCount(image_type_) - IsImageArray(image_type_);
    std::vector<absl::string_view> queries = {"width", "channel_data_type", "channel_order"};
    if (dimension_count > 1) queries.emplace_back("height");
    if (dimension_count > 2) queries.emplace_back("depth");
    if (IsImageArray(image_type_)) queries.emplace_back("array_size");
    for (const absl::string_view query : queries)
      source_builder_.StoreOutput({Scalar::kInt},
                                  absl::StrCat("get_image_", query, "(", image, ")"));
    if (dimension_count > 1)
      source_builder_.StoreOutput({Scalar::kInt, dimension_count == 2 ? 2 : 4},
                                  absl::StrCat("get_image_dim(", image, ")"));
  }

  std::string AddCoordinates(Scalar type) {
    std::vector<std::string> lanes;
    for (int axis = 0; axis < GetAxisCount(image_type_); ++axis) {
      lanes.push_back(source_builder_.AddParameter(
                          absl::StrCat("global const ", GetEnumName(type), "*"), "xyz" [axis],
                          { .role = ParameterUsage::Role::kCoordinate, .axis = axis }) +
                      "[i]");
    }
    // The fourth lane is ignored.
    if (lanes.size() == 3) lanes.emplace_back(random_.PickElement({"0", "0", "7"}));
    const std::string vector_type = FormatValueType({type, static_cast<int>(lanes.size())});
    source_builder_.AddLine(vector_type, " at = (", vector_type, ")(", absl::StrJoin(lanes, ", "),
                            ");");
    return "at";
  }

  std::string AddSamplerDeclaration(const SamplerSettings& max_sampling) {
    source_builder_.kernel_spec.max_sampling = max_sampling;
    if (!random_.DrawOneIn(4)) return source_builder_.AddParameter("sampler_t", 's');
    const SamplerSettings sampling =
        source_builder_.kernel_spec.inline_sampling.emplace(DrawSampling(max_sampling, random_));
    source_builder_.kernel_spec.needs_in_bounds_coordinates =
        sampling.addressing == AddressingMode::kNone;
    std::string name = source_builder_.AllocateName('s');
    const std::string declaration =
        absl::StrCat("const sampler_t ", name, " = CLK_NORMALIZED_COORDS_",
                     sampling.is_normalized ? "TRUE" : "FALSE", " | CLK_ADDRESS_",
                     absl::AsciiStrToUpper(GetEnumName(sampling.addressing)), " | CLK_FILTER_",
                     absl::AsciiStrToUpper(GetEnumName(sampling.filter)), ";");
    if (random_.DrawOneIn(2)) {
      source_builder_.AddDefinition(declaration);
    } else {
      source_builder_.AddLine(declaration);
    }
    return name;
  }

  std::string FormatImageCall(absl::string_view operation, absl::string_view image,
                              absl::string_view trailing_arguments) const {
    const char* const suffix = color_scalar_ == Scalar::kFloat ? "f"
                               : color_scalar_ == Scalar::kInt ? "i"
                                                               : "ui";
    return absl::StrCat(operation, "_image", suffix, "(", image, ", ", trailing_arguments, ")");
  }

  void AddTexelReads(bool use_sampler) {
    const std::vector<std::string> images =
        AddImages(Access::kReadOnly, Limit::kReadImageArgumentCount);
    const bool use_float_coordinates = use_sampler && !random_.DrawOneIn(4);
    const FilterMode filter = use_float_coordinates && color_scalar_ == Scalar::kFloat
                                  ? FilterMode::kLinear
                                  : FilterMode::kNearest;
    source_builder_.kernel_spec.needs_in_bounds_coordinates = !use_sampler;
    std::string trailing_arguments =
        use_sampler
            ? AddSamplerDeclaration({use_float_coordinates, AddressingMode::kNone, filter}) + ", "
            : "";
    trailing_arguments += AddCoordinates(use_float_coordinates ? Scalar::kFloat : Scalar::kInt);
    for (const std::string& image : images)
      source_builder_.StoreOutput(color_type_, FormatImageCall("read", image, trailing_arguments));
  }

  void AddTexelWrites(bool is_read_write) {
    source_builder_.kernel_spec.needs_in_bounds_coordinates =
        source_builder_.kernel_spec.needs_distinct_texels = true;
    if (image_type_ == ImageType::k3d)
      source_builder_.AddDefinition("#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable");
    const std::vector<std::string> images =
        is_read_write ? AddImages(Access::kReadWrite, Limit::kReadWriteImageArgumentCount)
                      : AddImages(Access::kWriteOnly, Limit::kWriteImageArgumentCount);
    const std::string coordinates = AddCoordinates(Scalar::kInt);
    const std::string color_parameter = source_builder_.AddParameter(
        absl::StrCat("global const ", FormatValueType(color_type_), "*"), 'c',
        {ParameterUsage::Role::kColor});
    for (const std::string& image : images) {
      if (is_read_write)
        source_builder_.StoreOutput(color_type_, FormatImageCall("read", image, coordinates));
      source_builder_.AddLine(
          FormatImageCall("write", image, absl::StrCat(coordinates, ", ", color_parameter, "[i]")),
          ";");
    }
  }

  const KernelRequest& request_;
  Random& random_;
  KernelSourceBuilder source_builder_;
  ImageType image_type_;
  Scalar color_scalar_;
  bool is_depth_ = false;
  ValueType color_type_;
};

}  // namespace

KernelSpec GenerateImageKernel(const KernelRequest& request, Random& random) {
  return ImageKernelWriter(request, random).WriteKernel();
}

}  // namespace clobber
