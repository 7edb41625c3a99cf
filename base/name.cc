#include "base/name.h"

#include <array>
#include <deque>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace clobber {

Name::Name(absl::string_view text) {
  struct InternTable {
    std::mutex mutex;
    std::deque<Entry> entries;
    absl::flat_hash_map<absl::string_view, const Entry*> entries_by_text;
  };
  static InternTable& table = *new InternTable;
  if (text.empty()) return;
  const std::lock_guard lock(table.mutex);
  if (const auto existing_entry = table.entries_by_text.find(text);
      existing_entry != table.entries_by_text.end()) {
    entry_ = existing_entry->second;
    return;
  }
  uint32_t fnv_hash = 2166136261;
  for (const char character : text)
    fnv_hash = (fnv_hash ^ static_cast<uint8_t>(character)) * 16777619;
  entry_ = &table.entries.emplace_back(Entry{std::string(text), fnv_hash});
  table.entries_by_text.emplace(entry_->text, entry_);
}

Name Name::MakeNumberedName(char letter, uint32_t number) {
  thread_local std::array<std::vector<Name>, 128> names_by_letter;
  std::vector<Name>& names = names_by_letter[letter & 127];
  while (names.size() <= number) {
    names.emplace_back(absl::StrCat(absl::string_view(&letter, 1), names.size()));
  }
  return names[number];
}

}  // namespace clobber
