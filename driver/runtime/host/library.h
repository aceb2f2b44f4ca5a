// One library of the process, read from its ELF tables. dlsym would take the dynamic loader's lock,
// which a thread that is waiting for Kerf may hold, and cannot see a library that Python has
// loaded.
#pragma once

#include <link.h>

#include <cstddef>
#include <span>
#include <string_view>

namespace kerf {

class Library {
 public:
  explicit Library(const dl_phdr_info& info);
  // Without its segments, so that it contains nothing, and has no thread-local data.
  explicit Library(const link_map& map) : info_{map.l_addr, map.l_name}, dynamic_(map.l_ld) {}

  const char* path() const { return info_.dlpi_name; }
  // Without its folder. The program's own is empty.
  std::string_view name() const;
  bool is_named(std::string_view part) const { return name().find(part) != std::string_view::npos; }
  bool contains(const void* address) const;
  // It identifies the library for as long as that is loaded. A static program has none.
  const void* dynamic_section() const { return dynamic_; }

  // Null unless the library itself defines such a function.
  template <class Function = void()>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

  // Whether it was linked against a library with this in its name.
  bool needs(std::string_view part) const;

  // Its thread-local data, counted from the thread pointer. The size is 0 unless that is the same
  // in every thread.
  struct ThreadLocals {
    std::ptrdiff_t offset = 0;
    std::size_t size = 0;
  };
  ThreadLocals thread_locals() const;

 private:
  std::span<const ElfW(Phdr)> segments() const { return {info_.dlpi_phdr, info_.dlpi_phnum}; }
  ElfW(Addr) entry(ElfW(Sxword) tag) const;
  template <class T>
  const T* table(ElfW(Sxword) tag) const;
  void* address_of(const char* symbol) const;

  dl_phdr_info info_;
  const ElfW(Dyn) * dynamic_ = nullptr;
};

}  // namespace kerf
