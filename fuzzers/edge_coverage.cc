#include "fuzzers/edge_coverage.h"

#include <link.h>

#include <array>
#include <cstring>
#include <fstream>
#include <utility>

namespace clobber {
namespace {

// The ELF section in which -fsanitize=fuzzer-no-link stores a library's counters.
constexpr char kCounterSection[] = "__sancov_cntrs";

template <class T>
T ReadValueAt(std::ifstream& file, uint64_t offset) {
  T value = {};
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// Section headers are not mapped into memory, so they are read from the library's file.
int AddCounters(dl_phdr_info* library_info, size_t, void* library_counters) {
  std::ifstream file(library_info->dlpi_name, std::ios::binary);
  const auto header = ReadValueAt<ElfW(Ehdr)>(file, 0);
  const auto read_section_header = [&](size_t index) {
    return ReadValueAt<ElfW(Shdr)>(file, header.e_shoff + index * header.e_shentsize);
  };
  const uint64_t string_table_offset = read_section_header(header.e_shstrndx).sh_offset;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const ElfW(Shdr) section_header = read_section_header(i);
    const auto section_name = ReadValueAt<std::array<char, sizeof kCounterSection>>(
        file, string_table_offset + section_header.sh_name);
    if (std::memcmp(section_name.data(), kCounterSection, section_name.size()) != 0) continue;
    const uintptr_t counters_address = library_info->dlpi_addr + section_header.sh_addr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses as numbers.
    const auto* counters_begin = reinterpret_cast<const uint8_t*>(counters_address);
    static_cast<std::vector<absl::Span<const uint8_t>>*>(library_counters)
        ->emplace_back(counters_begin, section_header.sh_size);
  }
  return 0;
}

}  // namespace

EdgeCoverage::EdgeCoverage() {
  dl_iterate_phdr(AddCounters, &library_counters_);
  for (const auto counters : library_counters_)
    seen_edges_.resize(seen_edges_.size() + counters.size());
}

std::vector<size_t> EdgeCoverage::CollectNewEdges() {
  std::vector<size_t> new_edges;
  size_t base_index = 0;
  for (const auto counters : library_counters_) {
    const uint8_t* seen_edges = &seen_edges_[base_index];
    // Fast path: new edges are rare, and this loop is vectorized.
    uint8_t new_bits = 0;
    for (size_t i = 0; i < counters.size(); ++i) new_bits |= counters.data()[i] & ~seen_edges[i];
    for (size_t i = 0; new_bits != 0 && i < counters.size(); ++i) {
      if (counters[i] != 0 && std::exchange(seen_edges_[base_index + i], 0xff) == 0)
        new_edges.push_back(base_index + i);
    }
    base_index += counters.size();
  }
  return new_edges;
}

}  // namespace clobber
