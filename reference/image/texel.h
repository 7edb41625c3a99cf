// Converts between a texel in the model's memory and its color.
#ifndef CLOBBER_REFERENCE_IMAGE_TEXEL_H_
#define CLOBBER_REFERENCE_IMAGE_TEXEL_H_

#include <array>
#include <cstddef>
#include <optional>

#include "reference/bytes.h"
#include "reference/image/channel.h"
#include "types/image.h"

namespace clobber {

using Color = std::array<Interval, 4>;  // red, green, blue, alpha

class TexelLayout {
 public:
  // `format` must be valid, that is, have a nonzero texel size.
  explicit TexelLayout(ImageFormat format);

  size_t size() const { return size_; }
  // Returns the channel that `component` is read from, or nullopt if it is a constant: 0, or 1 for
  // alpha. [Mapping Image Channels to Color Values]
  const std::optional<Channel>& GetSourceChannel(int component) const {
    return source_channels_[component];
  }
  static Interval GetDefaultComponent(int component) {
    return Interval::MakePoint(component == 3 ? 1 : 0);
  }
  // Returns true if channels share bytes.
  bool IsPackedFormat() const { return packed_encoding_.has_value(); }

  Color ReadColor(const Bytes& bytes, size_t offset, EvaluationContext& evaluation) const;
  void WriteColor(const Color& color, Bytes& bytes, size_t offset,
                  EvaluationContext& evaluation) const;
  // [Determining the Border Color or Value]
  Color GetBorderColor() const;

 private:
  Interval ReadCode(const Channel& channel, const Bytes& bytes, size_t offset) const;
  BoundsEncoding GetBoundsEncoding(const Channel& channel) const;

  ChannelOrder order_;
  size_t size_;
  std::optional<BoundsEncoding> packed_encoding_;
  std::array<std::optional<Channel>, 4> source_channels_;
};

}  // namespace clobber

#endif  // CLOBBER_REFERENCE_IMAGE_TEXEL_H_
