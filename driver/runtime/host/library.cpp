#include "driver/runtime/host/library.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace kerf {
namespace {

#ifdef __x86_64__
constexpr unsigned kSlotTypes[] = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_64};
constexpr unsigned kOffsetFromThreadPointer = R_X86_64_TPOFF64;
#else
constexpr unsigned kSlotTypes[] = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
constexpr unsigned kOffsetFromThreadPointer = R_AARCH64_TLS_TPREL;
#endif

template <class T>
T* at(ElfW(Addr) address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): ELF has only numbers.
}

}  // namespace

Library::Library(const dl_phdr_info& info)
    : base_(info.dlpi_addr), path_(info.dlpi_name), segments_(info.dlpi_phdr, info.dlpi_phnum) {
  for (const ElfW(Phdr) & segment : segments_)
    if (segment.p_type == PT_DYNAMIC) dynamic_ = at<ElfW(Dyn)>(base_ + segment.p_vaddr);
  hashes_ = table<std::uint32_t>(DT_GNU_HASH);
}

std::span<const char> Library::segment_at(const void* address, ElfW(Word) type) const {
  const ElfW(Addr) offset = reinterpret_cast<ElfW(Addr)>(address) - base_;
  for (const ElfW(Phdr) & segment : segments_)
    if (segment.p_type == type && offset - segment.p_vaddr < segment.p_memsz)
      return {at<char>(base_ + segment.p_vaddr), segment.p_memsz};
  return {};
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
  return at<T>(value != 0 && value < base_ ? value + base_ : value);
}

std::span<const ElfW(Rela)> Library::relocations(ElfW(Sxword) tag, ElfW(Sxword) size_tag) const {
  return {table<ElfW(Rela)>(tag), entry(size_tag) / sizeof(ElfW(Rela))};
}

void* Library::definition(std::uint32_t index, const char* symbol) const {
  constexpr unsigned kOutdatedVersion = 0x8000;
  const ElfW(Sym)& one = table<ElfW(Sym)>(DT_SYMTAB)[index];
  const auto* versions = table<ElfW(Versym)>(DT_VERSYM);
  if (one.st_shndx == SHN_UNDEF || std::strcmp(table<char>(DT_STRTAB) + one.st_name, symbol) != 0 ||
      (versions != nullptr && (versions[index] & kOutdatedVersion) != 0))
    return nullptr;
  if (ELF64_ST_TYPE(one.st_info) != STT_GNU_IFUNC) return at<void>(base_ + one.st_value);
  return at<void*(std::uint64_t)>(base_ + one.st_value)(getauxval(AT_HWCAP));
}

void* Library::address_of(const char* symbol) const {
  if (hashes_ != nullptr) {
    // After four counts come a Bloom filter of 64-bit words, the buckets, and each symbol's hash.
    // The last of a bucket's hashes is odd.
    const std::uint32_t bucket_count = hashes_[0], first_symbol = hashes_[1];
    const std::uint32_t* buckets = hashes_ + 4 + 2 * hashes_[2];
    std::uint32_t hash = 5381;
    for (const char letter : std::string_view(symbol)) hash = hash * 33 + letter;
    for (std::uint32_t index = buckets[hash % bucket_count]; index != 0; ++index) {
      const std::uint32_t its = buckets[bucket_count + index - first_symbol];
      if (void* found = (its | 1) == (hash | 1) ? definition(index, symbol) : nullptr) return found;
      if (its % 2 == 1) break;
    }
  } else if (const auto* old = table<std::uint32_t>(DT_HASH)) {
    // System V's has two counts, the buckets, and for each symbol the next in its bucket.
    std::uint32_t hash = 0;
    for (const char letter : std::string_view(symbol)) {
      hash = hash * 16 + letter;
      hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    for (std::uint32_t index = old[2 + hash % old[0]]; index != 0; index = old[2 + old[0] + index])
      if (void* found = definition(index, symbol)) return found;
  }
  return nullptr;
}

void Library::for_each_string(ElfW(Sxword) tag, Callback<const char*> visit) const {
  for (const ElfW(Dyn)* one = dynamic_; one != nullptr && one->d_tag != DT_NULL; ++one)
    if (one->d_tag == tag) visit(table<char>(DT_STRTAB) + one->d_un.d_val);
}

void Library::for_each_import(Callback<const char*, void**> visit) const {
  const auto* symbols = table<ElfW(Sym)>(DT_SYMTAB);
  const char* names = table<char>(DT_STRTAB);
  // Most relocations name no symbol, and those come first.
  for (const auto list : {relocations(DT_RELA, DT_RELASZ).subspan(entry(DT_RELACOUNT)),
                          relocations(DT_JMPREL, DT_PLTRELSZ)}) {
    for (const ElfW(Rela) & one : list)
      if (std::ranges::count(kSlotTypes, ELF64_R_TYPE(one.r_info)) != 0 &&
          one.r_offset % sizeof(void*) == 0)
        visit(names + symbols[ELF64_R_SYM(one.r_info)].st_name, at<void*>(base_ + one.r_offset));
  }
}

bool Library::imports(const char* symbol) const {
  bool found = false;
  for_each_import([&](const char* one, void**) { found |= std::strcmp(one, symbol) == 0; });
  return found && find(symbol) == nullptr;
}

bool Library::rewrite(void** slot, void* from, void* to) const {
  if (entry(DT_FLAGS) & DF_TEXTREL) return false;  // The slot may be in the code.
  // The loader has made read-only the pages that end within this segment.
  const std::size_t bytes = getpagesize();
  char* page = at<char>(reinterpret_cast<ElfW(Addr)>(slot) / bytes * bytes);
  const bool is_protected = !segment_at(page + bytes - 1, PT_GNU_RELRO).empty();
  if (is_protected && mprotect(page, bytes, PROT_READ | PROT_WRITE) != 0) return false;
  const bool done =
      __atomic_compare_exchange_n(slot, &from, to, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (is_protected) mprotect(page, bytes, PROT_READ);
  return done;
}

// For each such variable, the loader has stored its offset where a relocation says.
Library::ThreadLocals Library::thread_locals() const {
  const auto segment = std::ranges::find(segments_, ElfW(Word){PT_TLS}, &ElfW(Phdr)::p_type);
  for (const ElfW(Rela) & one : relocations(DT_RELA, DT_RELASZ))
    if (one.r_info == kOffsetFromThreadPointer && segment != segments_.end())
      return {*at<std::ptrdiff_t>(base_ + one.r_offset) - one.r_addend, segment->p_memsz};
  return {};
}

}  // namespace kerf
