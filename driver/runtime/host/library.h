// One library of the process, read from its ELF tables. dlsym would take the dynamic loader's lock,
// which a thread that is waiting for Kerf may hold, and cannot look into one library alone.
#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "driver/runtime/callback.h"

namespace kerf {

class Library {
 public:
  Library() = default;
  explicit Library(const dl_phdr_info& info);

  const char* path() const { return path_; }
  std::span<const ElfW(Phdr)> segments() const { return segments_; }
  bool is(const Library& other) const { return segments_.data() == other.segments_.data(); }
  // The memory of the segment that holds this address. Empty if none does.
  std::span<const char> segment_at(const void* address, ElfW(Word) type = PT_LOAD) const;
  bool contains(const void* address) const { return !segment_at(address).empty(); }
  bool has_code_at(const void* address) const {
    const ElfW(Addr) offset = reinterpret_cast<ElfW(Addr)>(address) - base_;
    for (const ElfW(Phdr) & segment : segments_)
      if ((segment.p_flags & PF_X) != 0 && offset - segment.p_vaddr < segment.p_memsz) return true;
    return false;
  }

  // Null unless the library itself defines the symbol.
  template <class Symbol = void>
  Symbol* find(const char* symbol) const {
    return reinterpret_cast<Symbol*>(address_of(symbol));
  }

  // Each DT_NEEDED, say, or the DT_SONAME.
  void for_each_string(ElfW(Sxword) tag, Callback<const char*> visit) const;

  // A slot is a word in which the loader puts a symbol's address, for the library to call it by.
  void for_each_import(Callback<const char*, void**> visit) const;
  bool imports(const char* symbol) const;
  // False if the slot no longer holds `from`, or cannot be written.
  bool rewrite(void** slot, void* from, void* to) const;

  // Its thread-local data, counted from the thread pointer. The size is 0 unless that is the same
  // in every thread.
  struct ThreadLocals {
    std::ptrdiff_t offset = 0;
    std::size_t size = 0;
  };
  ThreadLocals thread_locals() const;

 private:
  ElfW(Addr) entry(ElfW(Sxword) tag) const;
  template <class T>
  const T* table(ElfW(Sxword) tag) const;
  std::span<const ElfW(Rela)> relocations(ElfW(Sxword) tag, ElfW(Sxword) size_tag) const;
  void* address_of(const char* symbol) const;
  void* definition(std::uint32_t index, const char* symbol) const;

  ElfW(Addr) base_ = 0;
  const char* path_ = nullptr;
  std::span<const ElfW(Phdr)> segments_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  const std::uint32_t* hashes_ = nullptr;
};

}  // namespace kerf
