#include "triage/specification_links.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"
#include "base/format.h"

namespace clobber {
namespace {

struct SectionAnchor {
  absl::string_view section;
  absl::string_view anchor;
};

// The anchors are those of the sources of version 3.1.3. One that starts with an underscore is the
// identifier that Asciidoctor derives from the heading.
constexpr SectionAnchor kApiSections[] = {
    {"Accessing Mapped Regions of a Memory Object", "accessing-mapped-regions"},
    {"Building Program Executables", "_building_program_executables"},
    {"Command-Buffers", "_command_buffers"},
    {"Command-Queues", "_command_queues"},
    {"Contexts", "_contexts"},
    {"Copying Between Image and Buffer Objects", "_copying_between_image_and_buffer_objects"},
    {"Copying Kernel Objects", "_copying_kernel_objects"},
    {"Creating Buffer Objects", "_creating_buffer_objects"},
    {"Creating Image Objects", "_creating_image_objects"},
    {"Creating Kernel Objects", "_creating_kernel_objects"},
    {"Creating Sampler Objects", "_creating_sampler_objects"},
    {"Error Codes", "error_codes"},
    {"Event Objects", "event-objects"},
    {"Executing Kernels", "_executing_kernels"},
    {"Execution Model", "_execution_model"},
    {"Filling Buffer Objects", "_filling_buffer_objects"},
    {"Filling Image Objects", "_filling_image_objects"},
    {"Flush and Finish", "_flush_and_finish"},
    {"Glossary: Reference Count", "_glossary"},
    {"Image Descriptor", "image-descriptor"},
    {"Image Format Descriptor", "image-format-descriptor"},
    {"Image Object Queries", "image-object-queries"},
    {"Kernel Object Queries", "_kernel_object_queries"},
    {"Mapping Buffer Objects", "_mapping_buffer_objects"},
    {"Mapping Image Objects", "_mapping_image_objects"},
    {"Markers, Barriers and Waiting for Events", "markers-barriers-waiting-for-events"},
    {"Memory Object Queries", "memory-object-queries"},
    {"Memory Objects", "_memory_objects_2"},
    {"Migrating Memory Objects", "_migrating_memory_objects"},
    {"Multiple Host Threads", "_multiple_host_threads"},
    {"Profiling Operations on Memory Objects and Kernels", "profiling-operations"},
    {"Program Object Queries", "_program_object_queries"},
    {"Querying Devices", "platform-querying-devices"},
    {"Querying Objects", "opencl-runtime"},
    {"Reading, Writing and Copying Buffer Objects", "_reading_writing_and_copying_buffer_objects"},
    {"Reading, Writing and Copying Image Objects", "_reading_writing_and_copying_image_objects"},
    {"Retaining and Releasing Memory Objects", "_retaining_and_releasing_memory_objects"},
    {"Sampler Object Queries", "_sampler_object_queries"},
    {"Setting Kernel Arguments", "setting-kernel-arguments"},
    {"Shared Virtual Memory", "_shared_virtual_memory"},
    {"Unmapping Mapped Memory Objects", "unmapping-mapped-memory"},
    {"Valid Usage and Undefined Behavior", "valid-usage"},
};
constexpr SectionAnchor kOpenClCSections[] = {
    {"Address Space Conversions", "addr-spaces-conversions"},
    {"Address Space Qualifiers", "address-space-qualifiers"},
    {"Addressing and Filter Modes", "addressing-and-filter-modes"},
    {"Aliasing Rules", "aliasing-rules"},
    {"Alignment of Types", "alignment-of-types"},
    {"Async Copies", "async-copies"},
    {"Atomic Functions", "atomic-functions"},
    {"Built-in Image Query Functions", "built-in-image-query-functions"},
    {"Built-in Image Read Functions", "built-in-image-read-functions"},
    {"Built-in Image Read and Write Functions", "image-read-and-write-functions"},
    {"Built-in Image Write Functions", "built-in-image-write-functions"},
    {"Common Functions", "common-functions"},
    {"Conversion Rules", "conversion-rules"},
    {"Edge Case Behavior", "edge-case-behavior"},
    {"Explicit Conversions", "explicit-conversions"},
    {"Floating-point Macros and Pragmas", "floating-point-macros-and-pragmas"},
    {"Geometric Functions", "geometric-functions"},
    {"Integer Functions", "integer-functions"},
    {"Legacy Explicit Memory Fence Functions", "legacy-mem-fence-functions"},
    {"Math Functions", "math-functions"},
    {"Miscellaneous Vector Functions", "miscellaneous-vector-functions"},
    {"Operators", "operators"},
    {"Out-of-Range Behavior and Saturated Conversions", "out-of-range-behavior"},
    {"Reinterpreting Types Using as_type() and as_typen()",
     "reinterpreting-types-using-as_type-and-as_typen"},
    {"Relational Functions", "relational-functions"},
    {"Relative Error as ULPs", "relative-error-as-ulps"},
    {"Samplers", "samplers"},
    {"Shift Operators", "operators-shift"},
    {"Synchronization Functions", "synchronization-functions"},
    {"The OpenCL C Programming Language", "the-opencl-c-programming-language"},
    {"Vector Data Load and Store Functions", "vector-data-load-and-store-functions"},
    {"Work-Item Functions", "work-item-functions"},
    {"Work-group Collective Functions", "work-group-functions"},
};
constexpr SectionAnchor kSpirvEnvironmentSections[] = {
    {"Kernel Arguments", "_kernel_arguments"},
};

std::string FormatSpecificationUrl(absl::string_view document, absl::string_view anchor) {
  return std::format("https://registry.khronos.org/OpenCL/specs/unified/html/{}.html#{}", document,
                     anchor);
}

}  // namespace

CitedRule ParseCitedRule(absl::string_view rule) {
  const size_t bracket_index = rule.rfind('[');
  if (bracket_index == rule.npos || rule.back() != ']') return {std::string(rule), {}};
  return {std::string(absl::StripTrailingAsciiWhitespace(rule.substr(0, bracket_index))),
          absl::StrSplit(rule.substr(bracket_index + 1, rule.size() - bracket_index - 2), "; ")};
}

std::optional<std::string> FindSectionUrl(absl::string_view section) {
  using Document = std::pair<absl::string_view, absl::Span<const SectionAnchor>>;
  for (const auto& [document, anchors] :
       {Document("OpenCL_API", kApiSections), Document("OpenCL_C", kOpenClCSections),
        Document("OpenCL_Env", kSpirvEnvironmentSections)}) {
    const auto entry = std::ranges::find(anchors, section, &SectionAnchor::section);
    if (entry != anchors.end()) return FormatSpecificationUrl(document, entry->anchor);
  }
  return std::nullopt;
}

std::optional<std::string> FindApiFunctionUrl(absl::string_view function) {
  if (!absl::StartsWith(function, "cl") || !std::ranges::all_of(function, absl::ascii_isalnum))
    return std::nullopt;
  return FormatSpecificationUrl("OpenCL_API", function);
}

}  // namespace clobber
