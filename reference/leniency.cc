#include "reference/leniency.h"

#include <iterator>

namespace clobber {
namespace {

// In the order of Leniency. A version's text is that of its last revision.
constexpr LeniencySpec kLeniencySpecs[] = {
    {"a saturated conversion of NaN is not 0",
     "A saturated conversion of NaN gives 0. Before OpenCL 3.1 this is only recommended. "
     "[Out-of-Range Behavior and Saturated Conversions]",
     310},
    {"NaN is not written as 0 to a normalized channel",
     "write_imagef stores NaN as 0 in a normalized channel. Before OpenCL 3.1 this is only "
     "recommended. [Conversion Rules]",
     310},
    {"lgamma_r at a pole does not store the sign 0",
     "lgamma_r stores 0 for zero and for a negative integer, but the conformance suite does not "
     "check it. [Edge Case Behavior]"},
    {"remquo with a NaN result does not store the quotient 0",
     "remquo stores 0 when it returns NaN, but the conformance suite does not check it. [Edge Case "
     "Behavior]"},
    {"a fill color is not rounded or saturated like a written color",
     "A fill should convert a color that the format cannot represent as write_image does. The "
     "specification defines no conversion for it. [Filling Image Objects]"},
    {"a packed channel is converted imprecisely",
     "The conformance suite applies the bounds of other normalized types to 565, 555 and 101010_2 "
     "channels. The specification gives them no bound. [Conversion Rules]"},
    {"sampling exceeds the conformance suite's tolerance",
     "The color is that of a coordinate within a quarter of a texel, but exceeds the conformance "
     "suite's tolerance. The specification gives this sampler no bound. [Addressing and Filter "
     "Modes]"},
    {"a conversion to a signed type does not wrap",
     "An out-of-range integer should convert to the two's-complement result. The result is "
     "implementation-defined. [Explicit Conversions]"},
    {"a signed left shift does not wrap",
     "A signed left shift should give the two's-complement result. OpenCL C implies that, but C99 "
     "leaves overflow undefined. [Shift Operators]"},
    {"as_type to another lane count does not keep the byte order",
     "as_type should reinterpret the operand's bytes in the device's order. For another lane count "
     "the result is implementation-defined. [Reinterpreting Types Using as_type() and as_typen()]"},
    {"a function without an error bound is inaccurate",
     "The result should approximate the function. The specification gives it no error bound. "
     "[Relative Error as ULPs]"},
    {"dot or cross is less accurate than its formula",
     "The error should not exceed that of the rounded products and sums. The specification's bound "
     "depends only on the largest operand. [Relative Error as ULPs]"},
    {"mad is neither fused nor a rounded product and sum",
     "mad is either a correctly rounded fma, or a rounded product and a rounded sum. Before OpenCL "
     "2.2 any value is allowed. [Relative Error as ULPs]",
     220},
    {"a common or geometric function exceeds its error bound",
     "Common and geometric functions have error bounds since OpenCL 3.0. [Relative Error as ULPs]",
     300},
    {"a product is fused with a sum in another expression",
     "C99 permits contraction only within one expression. OpenCL C does not clearly restrict it. "
     "[Floating-point Macros and Pragmas]"},
    {"a struct that is passed by value through SPIR-V is wrong",
     "Each work-item should get its own copy of a struct argument. The SPIR-V environment "
     "specification does not list such arguments. [Kernel Arguments]"},
    {"a blocking write returns before it is complete",
     "A blocking write returns when the command is complete. Before OpenCL 2.2 it need only copy "
     "the data. [Reading, Writing and Copying Buffer Objects]",
     220},
    {"a callback gets a later status than its own",
     "A callback gets the status that it was registered for. Before OpenCL 2.2 it may get the "
     "command's current status. [Event Objects]",
     220},
    {"an invalid slice pitch of a rectangle is not reported",
     "A slice pitch that is too small, or no multiple of the row pitch, is an error. Before OpenCL "
     "3.1, reads and writes list the error only if both hold. [Reading, Writing and Copying Buffer "
     "Objects]",
     310},
    {"a slice pitch of a 1D or 2D image is not reported",
     "A slice pitch for a 1D or 2D image is an error. Before OpenCL 3.0 no error is listed. "
     "[Reading, Writing and Copying Image Objects]",
     300},
    {"overlapping maps for writing are not reported",
     "Mapping overlapping regions for writing is an error. Before OpenCL 2.0 no error is listed. "
     "[Mapping Buffer Objects]",
     200},
};
static_assert(std::size(kLeniencySpecs) == kLeniencyCount);

}  // namespace

const LeniencySpec& GetLeniencySpec(Leniency leniency) {
  return kLeniencySpecs[std::to_underlying(leniency)];
}

LeniencySet GetLenienciesForVersion(int version) {
  LeniencySet leniencies;
  for (int i = 0; i < kLeniencyCount; ++i) {
    const int strict_version = kLeniencySpecs[i].strict_version;
    if (strict_version == 0 || version < strict_version)
      leniencies.AddLeniency(static_cast<Leniency>(i));
  }
  return leniencies;
}

}  // namespace clobber
