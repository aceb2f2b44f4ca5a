#include "test/cuda/support/emulator.h"

#include <boost/context/fiber.hpp>
#include <cstdint>
#include <cstring>
#include <vector>

#include "kernel/cuda/primitives.h"

namespace kerf::test::emulator {
namespace {

using boost::context::fiber;
using cuda::kWarp;

constexpr int kNanByte = 0xff;
constexpr unsigned kMostThreads = 1024;

struct Copy {
  void* to;
  int bytes, group;
  char data[16];
};

struct Thread {
  enum State { kReady, kAtMma, kAtBarrier, kDone };

  State state = kReady;
  fiber itself, scheduler;
  std::vector<Copy> copies;
  int groups = 0, barriers = 0, waits = 0;
};

// Every block uses the same stacks.
struct Stack {
  static constexpr std::size_t kBytes = 32 << 10;
  unsigned thread;

  boost::context::stack_context allocate() const {
    alignas(64) static char stacks[kMostThreads][kBytes];
    boost::context::stack_context context;
    context.size = kBytes;
    context.sp = stacks[thread] + kBytes;
    return context;
  }
  void deallocate(boost::context::stack_context& /*context*/) const {}
};

class Block {
 public:
  Block(const Launch& its_launch, unsigned its_index, std::string& fault)
      : launch(its_launch), index(its_index), fault_(fault), threads_(launch.threads) {
    std::memset(memory_, kNanByte, launch.shared_bytes + 2 * kMargin);
  }

  void run() {
    for (unsigned t = 0; t < launch.threads; ++t)
      threads_[t].itself = fiber(std::allocator_arg, Stack{t}, [this](fiber&& scheduler) {
        self().scheduler = std::move(scheduler);
        launch.kernel();
        if (!self().copies.empty()) fail("a thread ends with copies under way");
        self().state = Thread::kDone;
        return std::move(self().scheduler);
      });
    const unsigned warps = launch.threads / kWarp;
    do {
      for (unsigned w = 0; w < warps; ++w) run_warp(in_order(w, warps) * kWarp);
    } while (release(0, launch.threads, Thread::kAtBarrier));
    for (const char* margin : {memory_, shared() + launch.shared_bytes})
      if (std::count(margin, margin + kMargin, static_cast<char>(kNanByte)) != kMargin)
        fail("a write outside shared memory");
  }

  Thread& self() { return threads_[current]; }
  static char* shared() { return memory_ + kMargin; }

  void wait_at(Thread::State state) {
    Thread& thread = self();
    thread.state = state;
    thread.scheduler = std::move(thread.scheduler).resume();
  }

  void fail(const std::string& what) {
    if (fault_.empty())
      fault_ = what + ", in block " + std::to_string(index) + ", thread " + std::to_string(current);
  }

  bool may_access(const void* address, std::size_t bytes, std::size_t alignment, bool writes) {
    if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0) {
      fail("a misaligned access");
    } else if (bytes > 0 && !launch.allows(address, bytes, writes)) {
      fail(writes ? "a write out of bounds" : "a read out of bounds");
    } else {
      return true;
    }
    return false;
  }

  const Launch& launch;
  const unsigned index;
  unsigned current = 0;
  double mma_a[2][16][4],
      mma_b[2][4][8];  // Two, as one lane may start the next before another ends.
  int mma_turn = 0;

 private:
  static constexpr std::size_t kMargin = 4096;

  unsigned in_order(unsigned i, unsigned count) const {
    return launch.backwards ? count - 1 - i : i;
  }

  void run_warp(unsigned first) {
    do {
      mma_turn ^= 1;
      for (unsigned lane = 0; lane < kWarp; ++lane) {
        current = first + in_order(lane, kWarp);
        if (self().state == Thread::kReady) self().itself = std::move(self().itself).resume();
      }
    } while (release(first, kWarp, Thread::kAtMma));
  }

  // Lets these threads go on, if they wait in that state.
  bool release(unsigned first, unsigned count, Thread::State state) {
    unsigned waiting = 0;
    for (unsigned t = first; t < first + count; ++t)
      if (threads_[t].state == state) {
        threads_[t].state = Thread::kReady;
        ++waiting;
      }
    if (waiting != 0 && waiting != count) fail("not every thread reaches a barrier or an mma");
    return waiting != 0;
  }

  alignas(128) static inline char memory_[256 << 10];
  std::string& fault_;
  std::vector<Thread> threads_;
};

Block* block = nullptr;

}  // namespace

std::string run(const Launch& launch) {
  std::string fault;
  for (unsigned b = 0; b < launch.blocks && fault.empty(); ++b) {
    Block one(launch, launch.backwards ? launch.blocks - 1 - b : b, fault);
    block = &one;
    one.run();
  }
  return fault;
}

}  // namespace kerf::test::emulator

namespace kerf::cuda {

using test::emulator::block;
using test::emulator::Copy;
using test::emulator::Thread;

unsigned thread_index() { return block->current; }
unsigned block_index() { return block->index; }
void* shared_memory() { return block->shared(); }

void barrier() {
  if (block->self().barriers++ != block->launch.sabotage.skipped_barrier)
    block->wait_at(Thread::kAtBarrier);
}

template <class P>
P load_global(const P* from) {
  return block->may_access(from, sizeof(P), sizeof(P), false) ? *from : P{};
}

template <class P>
void store_global(P* to, const P& value) {
  if (block->may_access(to, sizeof(P), sizeof(P), true)) *to = value;
}

template <int kBytes>
void copy_async(void* to, const void* from, bool present) {
  const std::size_t offset = static_cast<char*>(to) - block->shared();
  if (offset % kBytes != 0 || offset > block->launch.shared_bytes - kBytes)
    return block->fail("a copy to a bad place in shared memory");
  const bool reads = present || block->launch.sabotage.reads_past_edges;
  Copy copy{to, kBytes, block->self().groups, {}};
  if (block->may_access(from, reads ? kBytes : 0, kBytes, false) && present)
    std::memcpy(copy.data, from, kBytes);
  std::memset(to, test::emulator::kNanByte, kBytes);
  block->self().copies.push_back(copy);
}

void commit_copies() { ++block->self().groups; }

template <int kPending>
void await_copies() {
  Thread& self = block->self();
  if (self.waits++ == block->launch.sabotage.skipped_wait) return;
  auto copy = self.copies.begin();
  for (; copy != self.copies.end() && copy->group < self.groups - kPending; ++copy)
    std::memcpy(copy->to, copy->data, copy->bytes);
  self.copies.erase(self.copies.begin(), copy);
}

void mma(double (&c)[4], const double (&a)[2], double b) {
  const int lane = thread_index() % kWarp;
  auto& whole_a = block->mma_a[block->mma_turn];
  auto& whole_b = block->mma_b[block->mma_turn];
  for (int i = 0; i < 2; ++i) whole_a[place_in_a(lane, i).row][place_in_a(lane, i).column] = a[i];
  whole_b[place_in_b(lane).row][place_in_b(lane).column] = b;
  block->wait_at(Thread::kAtMma);
  for (int i = 0; i < 4; ++i) {
    const auto [row, column] = place_in_c(lane, i);
    for (int k = 0; k < 4; ++k) c[i] += whole_a[row][k] * whole_b[k][column];
  }
}

#define KERF_GLOBAL(...)                                \
  template __VA_ARGS__ load_global(const __VA_ARGS__*); \
  template void store_global(__VA_ARGS__*, const __VA_ARGS__&);
KERF_GLOBAL(float)
KERF_GLOBAL(double)
KERF_GLOBAL(Pack<float, 1>)
KERF_GLOBAL(Pack<float, 4>)
KERF_GLOBAL(Pack<double, 1>)
KERF_GLOBAL(Pack<double, 2>)
template void copy_async<4>(void*, const void*, bool);
template void copy_async<8>(void*, const void*, bool);
template void copy_async<16>(void*, const void*, bool);
template void await_copies<0>();
template void await_copies<1>();
template void await_copies<2>();

}  // namespace kerf::cuda
