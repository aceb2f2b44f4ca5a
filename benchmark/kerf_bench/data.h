// The numbers that calls are given. Each is a function of its place, so none need be remembered.
#pragma once

#include <complex>
#include <cstddef>

#include "operands.h"

namespace kerf::bench {

using Number = std::complex<double>;

// Data for a check makes every term count. Data for timing makes each routine that works in place
// all but the identity, so that repeating it leads to neither infinities nor subnormals.
enum class Purpose { kCheck, kTiming };
// So many calls change the magnitudes of timing data by a small factor at most.
constexpr Index kSteadyCalls = 1 << 22;

// Each part has a magnitude between 1/2 and 1, unless it is an integer.
Number random_at(std::uint64_t place, Element element);
Number scalar_value(const Call& call, std::string_view name, Purpose purpose);
Number initial_value(const Operand& array, Index copy, Index i, Index j, Purpose purpose);
void fill(const Operands& operands, std::byte* memory, Purpose purpose);

Number load(const std::byte* address, Element element);
void store(Number value, std::byte* address, Element element);

// Memory that every library's process maps, so that none has better pages than another.
class SharedMemory {
 public:
  SharedMemory();
  explicit SharedMemory(int descriptor) : descriptor_(descriptor) {}
  SharedMemory(const SharedMemory&) = delete;
  ~SharedMemory();

  int descriptor() const { return descriptor_; }
  // Growing may move it.
  std::byte* at_least(Index bytes);

 private:
  int descriptor_;
  void* address_ = nullptr;
  Index mapped_ = 0;
};

}  // namespace kerf::bench
