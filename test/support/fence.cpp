#include "test/support/fence.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <stdexcept>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes)
#endif
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_MAKE_MEM_NOACCESS(address, bytes) static_cast<void>(0)
#define VALGRIND_MAKE_MEM_DEFINED(address, bytes) static_cast<void>(0)
#endif

namespace kerf::test {

// guard, writable, guard, read-only, guard
struct Fence::Pages {
  static constexpr std::size_t kGuard = 64 << 10;

  explicit Pages(std::size_t size) : bytes(size) {
    base = static_cast<char*>(mmap(nullptr, span(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    const int file = memfd_create("fence", 0);
    if (base == MAP_FAILED || file < 0 || ftruncate(file, static_cast<off_t>(bytes)) != 0 ||
        mmap(writable(), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) ==
            MAP_FAILED ||
        mmap(read_only(), bytes, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
      throw std::runtime_error("cannot map a fence");
    close(file);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(base, span()); }

  std::size_t span() const { return 2 * bytes + 3 * kGuard; }
  char* writable() const { return base + kGuard; }
  char* read_only() const { return base + 2 * kGuard + bytes; }

  // Mapping is slow, so pages are used again.
  static auto& spare() {
    thread_local std::multimap<std::size_t, std::unique_ptr<Pages>> by_size;
    return by_size;
  }

  std::size_t bytes;
  char* base;
};

bool Fence::is_exact() {
#ifdef __SANITIZE_ADDRESS__
  return true;
#else
  return RUNNING_ON_VALGRIND != 0;
#endif
}

Fence::Fence(std::size_t bytes, bool at_end, std::size_t gap_bytes) : bytes_(bytes) {
  if (is_exact()) {
    writable_ = read_only_ = new char[bytes];
    return;
  }
  static const bool exact_required = std::getenv("KERF_TEST_EXACT") != nullptr;
  if (exact_required) throw std::runtime_error("these tests were built without Valgrind's header");
  const std::size_t size = std::bit_ceil(std::max(bytes + gap_bytes, Pages::kGuard));
  auto node = Pages::spare().extract(size);
  pages_ = node ? std::move(node.mapped()) : std::make_unique<Pages>(size);
  const std::size_t offset = at_end ? size - bytes - gap_bytes : gap_bytes;
  writable_ = pages_->writable() + offset;
  read_only_ = pages_->read_only() + offset;
}

Fence::~Fence() {
  if (pages_ == nullptr) {
    allow_all();
    delete[] writable_;
  } else {
    const std::size_t size = pages_->bytes;
    Pages::spare().emplace(size, std::move(pages_));
  }
}

void Fence::forbid([[maybe_unused]] std::size_t offset, [[maybe_unused]] std::size_t bytes) const {
  ASAN_POISON_MEMORY_REGION(writable_ + offset, bytes);
  VALGRIND_MAKE_MEM_NOACCESS(writable_ + offset, bytes);
}

void Fence::allow_all() const {
  ASAN_UNPOISON_MEMORY_REGION(writable_, bytes_);
  VALGRIND_MAKE_MEM_DEFINED(writable_, bytes_);
}

}  // namespace kerf::test
