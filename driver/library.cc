#include "driver/library.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace clobber {
namespace {

// An ELF note consists of a header, a name and a descriptor, each padded to the segment's
// `alignment`.
std::string ParseBuildId(absl::string_view notes, size_t alignment) {
  const auto align_size = [alignment](size_t size) { return (size + alignment - 1) & -alignment; };
  ElfW(Nhdr) note;
  while (notes.size() >= sizeof note) {
    std::memcpy(&note, notes.data(), sizeof note);
    const size_t descriptor_offset = align_size(sizeof note + note.n_namesz);
    if (descriptor_offset + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note, 3) == "GNU") {
      return absl::BytesToHexString(notes.substr(descriptor_offset, note.n_descsz));
    }
    notes = absl::ClippedSubstr(notes, align_size(descriptor_offset + note.n_descsz));
  }
  return "";
}

int FindBuildId(dl_phdr_info* object, size_t, void* user_data) {
  LoadedLibrary& library = *static_cast<LoadedLibrary*>(user_data);
  if (library.path != object->dlpi_name) return 0;
  for (const ElfW(Phdr) & segment : absl::MakeSpan(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || !library.build_id.empty()) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses as numbers.
    const auto* notes = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    library.build_id = ParseBuildId({notes, segment.p_memsz}, segment.p_align == 8 ? 8 : 4);
  }
  return 1;
}

}  // namespace

absl::StatusOr<LoadedLibrary> LoadLibrary(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  link_map* library_link_map = nullptr;
  if (handle == nullptr ||
      dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library_link_map)) != 0) {
    return absl::NotFoundError(
        absl::StrCat("driver library ", name, " does not load: ", dlerror()));
  }
  LoadedLibrary library{.path = library_link_map->l_name};
  dl_iterate_phdr(FindBuildId, &library);
  return library;
}

}  // namespace clobber
