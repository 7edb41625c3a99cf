#include "reference/image/texel.h"

#include "absl/strings/string_view.h"

namespace clobber {
namespace {

// Returns, for red, green, blue and alpha, the index of its channel in the texel, or '-'.
absl::string_view GetChannelIndices(ChannelOrder order) {
  constexpr absl::string_view kChannelIndices[] = {"0123", "0---", "01--", "---0", "0--1", "2103",
                                                   "1230", "3210", "0000", "000-", "0---", "012-",
                                                   "012-", "0123", "2103", "012-", "012-"};
  static_assert(std::size(kChannelIndices) == kEnumCount<ChannelOrder>);
  return kChannelIndices[static_cast<size_t>(order)];
}

// [Image Format Descriptor]
Channel MakeChannel(ChannelType type, int channel_index) {
  using enum Channel::Kind;
  constexpr Channel kUnpackedChannels[] = {
      {kUnsigned, 8}, {kUnsigned, 16}, {kUnsigned, 32}, {kSigned, 8}, {kSigned, 16}, {kSigned, 32},
      {kFloat, 32},   {kUnorm, 8},     {kUnorm, 16},    {kSnorm, 8},  {kSnorm, 16},  {kHalf, 16}};
  switch (type) {
    case ChannelType::kUnormShort565:
      return {kUnorm, channel_index == 1 ? 6 : 5,
              channel_index == 0   ? 11
              : channel_index == 1 ? 5
                                   : 0,
              false};
    case ChannelType::kUnormShort555:
      return {kUnorm, 5, 10 - 5 * channel_index, false};
    case ChannelType::kUnormInt101010:
      return {kUnorm, 10, 20 - 10 * channel_index};
    case ChannelType::kUnormInt1010102:
      return {kUnorm, channel_index == 3 ? 2 : 10, channel_index == 3 ? 0 : 22 - 10 * channel_index,
              false};
    default:
      const Channel& unpacked_channel = kUnpackedChannels[static_cast<size_t>(type)];
      return {unpacked_channel.kind, unpacked_channel.bit_count,
              channel_index * unpacked_channel.bit_count};
  }
}

std::optional<BoundsEncoding> GetPackedEncoding(ChannelType type) {
  if (type < ChannelType::kUnormShort565) return std::nullopt;
  constexpr BoundsEncoding kPackedEncodings[] = {BoundsEncoding::k565, BoundsEncoding::k555,
                                                 BoundsEncoding::k101010, BoundsEncoding::k1010102};
  return kPackedEncodings[static_cast<int>(type) - static_cast<int>(ChannelType::kUnormShort565)];
}

}  // namespace

TexelLayout::TexelLayout(ImageFormat format)
    : order_(format.order),
      size_(GetTexelSize(format)),
      packed_encoding_(GetPackedEncoding(format.type)) {
  for (int component = 0; component < 4; ++component) {
    const char index_digit = GetChannelIndices(order_)[component];
    if (index_digit == '-') continue;
    Channel& channel =
        source_channels_[component].emplace(MakeChannel(format.type, index_digit - '0'));
    if (order_ >= ChannelOrder::kSrgba && component < 3) channel.kind = Channel::Kind::kSrgb;
  }
}

BoundsEncoding TexelLayout::GetBoundsEncoding(const Channel& channel) const {
  if (IsPackedFormat()) return *packed_encoding_;
  if (channel.IsFloatType())
    return channel.bit_count == 16 ? BoundsEncoding::kHalf : BoundsEncoding::kFloat;
  if (channel.IsSignedType())
    return channel.bit_count == 8 ? BoundsEncoding::kChar : BoundsEncoding::kShort;
  return channel.bit_count == 8 ? BoundsEncoding::kUchar : BoundsEncoding::kUshort;
}

Interval TexelLayout::ReadCode(const Channel& channel, const Bytes& bytes, size_t offset) const {
  const Element element =
      IsPackedFormat() ? bytes.GetElement(offset, size_)
                       : bytes.GetElement(offset + channel.bit_offset / 8, channel.bit_count / 8);
  const auto decode_bits = [&](uint64_t bits) {
    return ConvertBitsToCode(
        channel, bits >> (IsPackedFormat() ? channel.bit_offset : 0) & channel.GetMask());
  };
  if (element.kind == Element::Kind::kExact) return decode_bits(element.low);
  if (element.kind == Element::Kind::kUnspecified ||
      element.encoding != GetBoundsEncoding(channel)) {
    return Interval::MakeUnspecified();
  }
  return {decode_bits(element.low).low, decode_bits(element.high).low};
}

Color TexelLayout::ReadColor(const Bytes& bytes, size_t offset,
                             EvaluationContext& evaluation) const {
  Color color;
  for (int component = 0; component < 4; ++component) {
    const std::optional<Channel>& channel = source_channels_[component];
    color[component] = channel
                           ? ReadChannel(*channel, ReadCode(*channel, bytes, offset), evaluation)
                           : GetDefaultComponent(component);
  }
  return color;
}

void TexelLayout::WriteColor(const Color& color, Bytes& bytes, size_t offset,
                             EvaluationContext& evaluation) const {
  Element texel;
  for (int component = 0; component < 4; ++component) {
    const std::optional<Channel>& channel = source_channels_[component];
    // A channel that several components are read from is written from red.
    if (!channel || (component > 0 && source_channels_[0] &&
                     source_channels_[0]->bit_offset == channel->bit_offset)) {
      continue;
    }
    const Interval code = WriteChannel(*channel, color[component], evaluation);
    const uint64_t low = code.is_specified ? ConvertCodeToBits(*channel, code.low) : 0;
    const uint64_t high =
        code.is_specified ? ConvertCodeToBits(*channel, code.high) : channel->GetMask();
    const size_t channel_offset = offset + channel->bit_offset / 8;
    if (IsPackedFormat()) {
      texel.low |= low << channel->bit_offset;
      texel.high |= high << channel->bit_offset;
    } else if (!code.is_specified) {
      bytes.SetUnspecifiedBytes(channel_offset, channel->bit_count / 8);
    } else if (low == high && !code.IsNan()) {
      bytes.SetExactBytes(channel_offset, &low, channel->bit_count / 8);
    } else {
      bytes.SetBoundedElements(channel_offset, GetBoundsEncoding(*channel), low, high);
    }
  }
  if (IsPackedFormat()) bytes.SetBoundedElements(offset, *packed_encoding_, texel.low, texel.high);
  if (order_ == ChannelOrder::kSrgbx) bytes.SetUnspecifiedBytes(offset + 3, 1);
}

Color TexelLayout::GetBorderColor() const {
  using enum ChannelOrder;
  Color border;
  if (!source_channels_[3] && order_ != kDepth) border[3] = GetDefaultComponent(3);
  // The specification omits sRGB, and the conformance suite contradicts it for the other two
  // orders.
  if (order_ == kRgbx || order_ == kSrgb || order_ == kSrgbx) border[3] = {0, 1};
  return border;
}

}  // namespace clobber
