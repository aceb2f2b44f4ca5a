#include "ready_call.h"

namespace kerf::bench {
namespace {

constexpr Index kPage = 4096;

std::byte* first_page_in(std::byte* memory) {
  return memory + (-reinterpret_cast<Index>(memory) & (kPage - 1));
}

}  // namespace

ReadyCall::ReadyCall(void* library, const Case& which, std::byte* lent)
    : operands_(which.call, which.misalignment),
      memory_(lent == nullptr ? bytes_for(which) : 0),
      binding_(library, operands_, lent == nullptr ? filled_memory() : first_page_in(lent),
               Purpose::kTiming) {}

Index ReadyCall::bytes_for(const Case& which) {
  return Operands(which.call, which.misalignment).bytes + kPage;
}

std::byte* ReadyCall::filled_memory() {
  fill(operands_, first_page_in(memory_.data()), Purpose::kTiming);
  return first_page_in(memory_.data());
}

}  // namespace kerf::bench
