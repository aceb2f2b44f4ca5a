#include "driver/runtime/scratch.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>

#include "driver/runtime/system.h"

namespace kerf {

// Slots belong to no thread, so a thread that ends leaves nothing behind. There is no lock for a
// fork to strand: a slot in use at that moment just stays taken in the child.
struct alignas(kCacheLine) Scratch::Slot {
  std::atomic<bool> taken{false};
  void* memory = nullptr;

  bool take() {
    return !taken.load(std::memory_order_relaxed) &&
           !taken.exchange(true, std::memory_order_acquire);
  }
  void give_back() { taken.store(false, std::memory_order_release); }
};

namespace {

constexpr int kSlots = 2048;
constexpr Index kHugePage = 2 << 20;

void* map_buffer() {
  const KeepErrno keep;
  void* mapped = mmap(nullptr, Scratch::kBytes + kHugePage, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto before = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(mapped) % kHugePage);
  char* aligned = static_cast<char*>(mapped) + before;
  if (before != 0) munmap(mapped, before);
  munmap(aligned + Scratch::kBytes, kHugePage - before);
  // Huge pages spare the TLB, and spread a packed block evenly over the sets of L2.
  madvise(aligned, Scratch::kBytes, MADV_HUGEPAGE);
  return aligned;
}

[[gnu::destructor(kOutermost)]] void release_on_unload() { Scratch::release_idle(); }

}  // namespace

constinit Scratch::Slot Scratch::slots_[kSlots];

Scratch::Scratch(int seat) {
  for (int tried = 0; tried < kSlots; ++tried) {
    Slot& slot = slots_[(seat + tried) % kSlots];
    if (!slot.take()) continue;
    if (slot.memory == nullptr) slot.memory = map_buffer();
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
    if (slot.memory != nullptr) munmap(slot.memory, kBytes);
    slot.memory = nullptr;
    slot.give_back();
  }
}

}  // namespace kerf
