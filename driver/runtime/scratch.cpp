#include "driver/runtime/scratch.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>

#include "driver/runtime/system.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace kerf {
namespace {

constexpr int kSlots = 2048;
constexpr Index kHugePage = 2 << 20;

void* map_on_huge_pages(Index bytes) {
  void* mapped =
      mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto before = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(mapped) % kHugePage);
  char* aligned = static_cast<char*>(mapped) + before;
  if (before != 0) munmap(mapped, before);
  munmap(aligned + bytes, kHugePage - before);
  // Huge pages spare the TLB, and spread a buffer evenly over the sets of L2.
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

[[gnu::destructor(kOutermost)]] void release_on_unload() { Scratch::release_idle(); }

}  // namespace

// Slots belong to no thread, so a thread that ends leaves nothing behind. There is no lock for a
// fork to strand: a slot in use at that moment just stays taken in the child.
struct alignas(kCacheLine) Scratch::Slot {
  std::atomic<bool> taken{false};
  void* memory = nullptr;
  Index capacity = 0;

  bool take() {
    return !taken.load(std::memory_order_relaxed) &&
           !taken.exchange(true, std::memory_order_acquire);
  }
  void give_back() { taken.store(false, std::memory_order_release); }

  void grow(Index bytes) {
    const KeepErrno keep;
    unmap();
    bytes = round_up(max(bytes, kLeastBytes), kHugePage);
    memory = map_on_huge_pages(bytes);
    if (memory != nullptr) capacity = bytes;
  }

  void unmap() {
    allow_only(capacity);
    if (memory != nullptr) munmap(memory, capacity);
    memory = nullptr;
    capacity = 0;
  }

  // AddressSanitizer holds a borrower to the size that it stated.
  void allow_only([[maybe_unused]] Index bytes) const {
#ifdef __SANITIZE_ADDRESS__
    if (memory == nullptr) return;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    ASAN_POISON_MEMORY_REGION(static_cast<char*>(memory) + bytes, capacity - bytes);
#endif
  }
};

constinit Scratch::Slot Scratch::slots_[kSlots];

Scratch::Scratch(Index bytes, int seat) {
  for (int tried = 0; tried < kSlots; ++tried) {
    Slot& slot = slots_[(seat + tried) % kSlots];
    if (!slot.take()) continue;
    if (slot.capacity < max(bytes, 1)) slot.grow(bytes);
    slot.allow_only(bytes);
    slot_ = &slot;
    memory_ = slot.memory;
    return;
  }
}

Scratch::~Scratch() {
  if (slot_ != nullptr) slot_->give_back();
}

void Scratch::release_idle() {
  for (Slot& slot : slots_) {
    if (!slot.take()) continue;
    slot.unmap();
    slot.give_back();
  }
}

}  // namespace kerf
