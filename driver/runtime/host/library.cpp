#include "driver/runtime/host/library.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace kerf {
namespace {

template <class T>
T* at(ElfW(Addr) address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): ELF has only numbers.
}

}  // namespace

Library::Library(const dl_phdr_info& info) : info_(info) {
  for (const ElfW(Phdr) & segment : segments())
    if (segment.p_type == PT_DYNAMIC) dynamic_ = at<ElfW(Dyn)>(info.dlpi_addr + segment.p_vaddr);
}

std::string_view Library::name() const {
  const char* slash = std::strrchr(info_.dlpi_name, '/');
  return slash != nullptr ? slash + 1 : info_.dlpi_name;
}

bool Library::contains(const void* address) const {
  const ElfW(Addr) offset = reinterpret_cast<ElfW(Addr)>(address) - info_.dlpi_addr;
  return std::ranges::any_of(segments(), [=](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
  });
}

ElfW(Addr) Library::entry(ElfW(Sxword) tag) const {
  for (const ElfW(Dyn)* one = dynamic_; one != nullptr && one->d_tag != DT_NULL; ++one)
    if (one->d_tag == tag) return one->d_un.d_val;
  return 0;
}

// The loader has added the library's address to these entries, unless they are read-only.
template <class T>
const T* Library::table(ElfW(Sxword) tag) const {
  const ElfW(Addr) value = entry(tag);
  return at<T>(value != 0 && value < info_.dlpi_addr ? value + info_.dlpi_addr : value);
}

void* Library::address_of(const char* symbol) const {
  const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
  const char* names = table<char>(DT_STRTAB);
  const auto defined_by = [&](std::uint32_t index) {
    const ElfW(Sym)& one = symbols[index];
    const bool matches = one.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(one.st_info) == STT_FUNC &&
                         std::strcmp(names + one.st_name, symbol) == 0;
    return matches ? at<void>(info_.dlpi_addr + one.st_value) : nullptr;
  };
  if (const auto* header = table<std::uint32_t>(DT_GNU_HASH)) {
    // After four counts come a Bloom filter of 64-bit words, the buckets, and each symbol's hash.
    // The last of a bucket's hashes is odd.
    const std::uint32_t bucket_count = header[0], first_symbol = header[1];
    const std::uint32_t* buckets = header + 4 + 2 * header[2];
    std::uint32_t hash = 5381;
    for (const char letter : std::string_view(symbol)) hash = hash * 33 + letter;
    for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
      const std::uint32_t its = buckets[bucket_count + index - first_symbol];
      if (void* found = (its | 1) == (hash | 1) ? defined_by(index) : nullptr) return found;
      if (its % 2 == 1) break;
    }
  } else if (const auto* old_header = table<std::uint32_t>(DT_HASH)) {
    for (std::uint32_t index = 0; index < old_header[1]; ++index)
      if (void* found = defined_by(index)) return found;
  }
  return nullptr;
}

bool Library::needs(std::string_view part) const {
  for (const ElfW(Dyn)* one = dynamic_; one != nullptr && one->d_tag != DT_NULL; ++one) {
    if (one->d_tag != DT_NEEDED) continue;
    const std::string_view needed = table<char>(DT_STRTAB) + one->d_un.d_val;
    if (needed.find(part) != std::string_view::npos) return true;
  }
  return false;
}

// For each such variable, the loader has stored its offset where a relocation says.
Library::ThreadLocals Library::thread_locals() const {
#ifdef __x86_64__
  constexpr unsigned kOffsetFromThreadPointer = R_X86_64_TPOFF64;
#else
  constexpr unsigned kOffsetFromThreadPointer = R_AARCH64_TLS_TPREL;
#endif
  const auto segment = std::ranges::find(segments(), ElfW(Word){PT_TLS}, &ElfW(Phdr)::p_type);
  const std::span relocations(table<ElfW(Rela)>(DT_RELA), entry(DT_RELASZ) / sizeof(ElfW(Rela)));
  for (const ElfW(Rela) & one : relocations)
    if (one.r_info == kOffsetFromThreadPointer && segment != segments().end())
      return {*at<std::ptrdiff_t>(info_.dlpi_addr + one.r_offset) - one.r_addend, segment->p_memsz};
  return {};
}

}  // namespace kerf
