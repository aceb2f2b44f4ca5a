#include "driver/runtime/scratch.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>

#include "driver/runtime/crew.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/system.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace kerf {
namespace {

// Each seat has two slots of its own, as a thread seldom holds more buffers. The rest are common.
constexpr int kSlotsOfASeat = 2, kOwnedSlots = kSlotsOfASeat * kMostThreads;
constexpr int kSlots = kOwnedSlots + 2048;
constexpr Index kHugePage = 2 << 20;

struct alignas(kCacheLine) {
  std::atomic<int> borrowers{0}, buffers{0};
  std::atomic<std::int64_t> next_sweep{0};
} constinit usage;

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

}  // namespace

// Slots belong to no thread, so a thread that ends leaves nothing behind. There is no lock for a
// fork to strand: a slot in use at that moment just stays taken in the child.
struct alignas(kCacheLine) Scratch::Slot {
  std::atomic<bool> taken{false}, is_mapped{false};
  void* memory = nullptr;
  Index capacity = 0;
  std::int64_t last_used = 0;
  int node = 0;  // Where its pages are, since the first to touch them is their borrower.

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
    if (memory != nullptr) {
      capacity = bytes;
      is_mapped = true;
      ++usage.buffers;
    }
  }

  void unmap() {
    allow_only(capacity);
    if (memory != nullptr) {
      munmap(memory, capacity);
      --usage.buffers;
    }
    memory = nullptr;
    capacity = 0;
    is_mapped = false;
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

Scratch::Scratch(Index bytes) {
  usage.borrowers.fetch_add(1, std::memory_order_relaxed);
  const int first = kSlotsOfASeat * current_seat(), node = current_node();
  for (int turn = -kSlotsOfASeat; turn < kSlots - kOwnedSlots; ++turn) {
    Slot& slot = slots_[turn + (turn < 0 ? first + kSlotsOfASeat : kOwnedSlots)];
    if (!slot.take()) continue;
    if (slot.memory != nullptr && slot.node != node) {
      slot.give_back();
      continue;
    }
    slot.node = node;
    if (slot.capacity < max(bytes, 1)) slot.grow(bytes);
    slot.allow_only(bytes);
    slot_ = &slot;
    memory_ = slot.memory;
    return;
  }
}

Scratch::~Scratch() {
  const std::int64_t now = nanoseconds_now();
  if (slot_ != nullptr) {
    slot_->last_used = now;
    slot_->give_back();
  }
  if (usage.next_sweep.load(std::memory_order_relaxed) < now) {
    usage.next_sweep.store(now + kStaleNanoseconds, std::memory_order_relaxed);
    release_stale();
  }
  // A crowd of callers may be the program's last, with no one left to sweep. So as it leaves, it
  // keeps only as many buffers as the CPUs could use.
  constexpr Index kAlwaysKept = 12;
  if (usage.borrowers.fetch_sub(1, std::memory_order_relaxed) == 1 && usage.buffers > kAlwaysKept) {
    const Index kept = kAlwaysKept + 2 * Index{cpu_counts().cpus};
    if (usage.buffers > kept) release_unused_for(0, kept);
  }
}

void Scratch::release() {
  const KeepErrno keep;
  if (slot_ != nullptr) slot_->unmap();
  memory_ = nullptr;
}

void Scratch::forget_borrowers() { usage.borrowers = 0; }

void Scratch::release_unused_for(std::int64_t nanoseconds, Index spared) {
  const KeepErrno keep;
  const std::int64_t now = nanoseconds_now();
  for (Index index = 0; index < kSlots && usage.buffers > spared; ++index) {
    Slot& slot = slots_[kSlots - 1 - index];
    if (!slot.is_mapped.load(std::memory_order_relaxed)) continue;
    if (!slot.take()) continue;
    if (now - slot.last_used >= nanoseconds) slot.unmap();
    slot.give_back();
  }
}

}  // namespace kerf
