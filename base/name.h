// Interned strings, for object names and for feature keys and values.
#ifndef CLOBBER_BASE_NAME_H_
#define CLOBBER_BASE_NAME_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace clobber {

// A string that is copied, compared and hashed as one pointer. Its text is never freed.
// Construction from text takes a lock and a hash lookup, so hot paths cache their names.
class Name {
 public:
  Name() = default;
  explicit Name(absl::string_view text);

  // Returns the name `letter` followed by `number`, such as b12, without a hash lookup.
  static Name MakeNumberedName(char letter, uint32_t number);

  absl::string_view GetText() const { return entry_ ? entry_->text : absl::string_view(); }
  const char* GetCString() const { return entry_ ? entry_->text.c_str() : ""; }
  bool empty() const { return entry_ == nullptr; }
  // Returns a hash of the text that is identical in every process.
  uint32_t GetFingerprint() const { return entry_ ? entry_->fingerprint : 0; }

  friend bool operator==(Name, Name) = default;
  friend bool operator<(Name a, Name b) { return a.GetText() < b.GetText(); }
  template <class HashState>
  friend HashState AbslHashValue(HashState state, Name name) {
    return HashState::combine(std::move(state), name.entry_);
  }

 private:
  struct Entry {
    std::string text;
    uint32_t fingerprint;
  };
  const Entry* entry_ = nullptr;
};

template <size_t kLength>
struct NameLiteral {
  constexpr NameLiteral(const char (&literal)[kLength]) { std::copy_n(literal, kLength, text); }
  char text[kLength];
};

// Defines literals such as "offset"_name, which are interned on first use.
template <NameLiteral kLiteral>
Name operator""_name() {
  static const Name name(kLiteral.text);
  return name;
}

}  // namespace clobber

#endif  // CLOBBER_BASE_NAME_H_
