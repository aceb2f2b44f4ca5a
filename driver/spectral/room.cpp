#include "driver/spectral/room.h"

#include <cstdint>

#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// A product's buffers need most of the stack.
constexpr Index kMostOnStack = 4 << 10;
// A call that needs more takes so long that fresh pages cost it nothing.
constexpr Index kMostKept = 64 << 20;

[[gnu::noinline]] void on_stack(Index bytes, Callback<Room> body) {
  alignas(kCacheLine) std::byte memory[kMostOnStack];
  body(Room(memory).part({0, bytes}));
}

}  // namespace

bool with_room(Index bytes, std::span<std::byte> lent, Callback<Room> body) {
  const Index skipped = -reinterpret_cast<std::uintptr_t>(lent.data()) % kCacheLine;
  if (skipped + bytes <= std::ssize(lent)) {
    body(Room(lent).part({skipped, skipped + bytes}));
  } else if (bytes <= kMostOnStack) {
    on_stack(bytes, body);
  } else {
    Scratch scratch(bytes);
    if (scratch.data<std::byte>() == nullptr) return false;
    body(Room({scratch.data<std::byte>(), static_cast<std::size_t>(bytes)}));
    if (bytes > kMostKept) scratch.release();
  }
  return true;
}

}  // namespace kerf
