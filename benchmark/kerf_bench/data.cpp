#include "data.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "lapack/lapack.h"
#include "text.h"

namespace kerf::bench {
namespace {

// Every constant is a float, and so the same number in all four types.
constexpr double kCosine = 0.6F, kSine = 0.8F, kTiny = 0x1p-24;

// From 16 random bits, a magnitude between 1/2 and 1 with either sign.
double from_bits(std::uint64_t bits) {
  return (double(bits & 0x7fff) * 0x1p-16 + 0.5) * (1 - double(bits >> 14 & 2));
}

// Only normal numbers come here as fp16, which holds them exactly.
constexpr int kFloat16Shift = 13, kFloat16Rebias = (127 - 15) << 23;

double load_narrow(const std::byte* address, Element::Narrow type) {
  if (type == Element::kInt32) return *reinterpret_cast<const std::int32_t*>(address);
  if (type == Element::kInt8) return static_cast<std::int8_t>(*address);
  if (type == Element::kUint8) return static_cast<std::uint8_t>(*address);
  const std::uint32_t bits = *reinterpret_cast<const std::uint16_t*>(address);
  return std::bit_cast<float>(type == Element::kBfloat16
                                  ? bits << 16
                                  : bits >> 15 << 31 |
                                        (((bits & 0x7fff) << kFloat16Shift) + kFloat16Rebias));
}

void store_narrow(double value, std::byte* address, Element::Narrow type) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == Element::kInt32) {
    *reinterpret_cast<std::int32_t*>(address) = static_cast<std::int32_t>(value);
  } else if (type >= Element::kInt8) {
    *address = static_cast<std::byte>(static_cast<int>(value));
  } else {
    *reinterpret_cast<std::uint16_t*>(address) =
        type == Element::kBfloat16
            ? bits >> 16
            : bits >> 31 << 15 | ((bits & 0x7fffffff) - kFloat16Rebias) >> kFloat16Shift;
  }
}

}  // namespace

Number random_at(std::uint64_t place, Element element) {
  place *= 0x9e3779b97f4a7c15;
  place = (place ^ place >> 29) * 0xbf58476d1ce4e5b9;
  // Bytes have seven bits, as quantizers do for libraries whose sums of two would saturate.
  if (element.is_integer())
    return double(place >> 57) - (element.narrow == Element::kUint8 ? 0 : 64);
  if (element.narrow != Element::kNone) return from_bits(place >> 56 << 8);
  return {from_bits(place >> 48), element.is_complex ? from_bits(place >> 32) : 0};
}

Number scalar_value(const Call& call, std::string_view name, Purpose purpose) {
  if (name == "c") return kCosine;
  if (name == "s" || name == "y1") return kSine;
  // About half of the eigenvalues, and all of the singular values.
  if (name == "vl" || name == "abstol") return 0;
  if (name == "vu") return 1e9;
  if (name == "rcond") return kTiny;
  // An estimate of the condition only divides by it.
  if (name == "anorm") return 3;
  if (call.get(name) != kAnyScalar) return double(call.get(name));
  const bool is_complex = call.routine->parameters[call.routine->find(name)].element.is_complex;
  if (purpose == Purpose::kTiming) return is_complex ? Number(kCosine, kSine) : 1 - kTiny;
  const Number value = name == "alpha" ? Number(0.7F, 0.4F) : Number(-0.6F, 0.3F);
  return is_complex ? value : value.real();
}

Number initial_value(const Operand& array, Index copy, Index i, Index j, Purpose purpose) {
  constexpr double kRotation[] = {-1, kCosine, -kSine, kSine, kCosine};
  const Number random = random_at(array.byte_of(copy, i, j), array.element);
  const bool timing = purpose == Purpose::kTiming;
  if (array.is_triangle) {
    if (i == j) return timing ? 1 - kTiny : 2 * std::abs(random.real());
    if (!array.is("triangular")) return random;
    // A heavy diagonal keeps solutions accurate. A power of two keeps the product exact.
    const auto weight = double(std::bit_ceil<std::uint64_t>(2 * (array.below + array.above)));
    return random * ((timing ? kTiny : 1) / weight);
  }
  if (array.name == "param") return kRotation[j];
  // rotmg takes positive weights.
  return array.name[0] == 'd' ? std::abs(random.real()) : random;
}

void fill(const Operands& operands, std::byte* memory, Purpose purpose) {
  if (operands.call.routine->is_lapack) return fill_for_lapack(operands, memory);
  for (const Operand& array : operands.arrays)
    array.for_each_stored([&](Index copy, Index i, Index j) {
      store(initial_value(array, copy, i, j, purpose), memory + array.byte_of(copy, i, j),
            array.element);
    });
}

Number load(const std::byte* address, Element element) {
  if (element.narrow != Element::kNone) return load_narrow(address, element.narrow);
  const auto part = [&](int index) {
    return element.is_double ? reinterpret_cast<const double*>(address)[index]
                             : reinterpret_cast<const float*>(address)[index];
  };
  return {part(0), element.is_complex ? part(1) : 0};
}

void store(Number value, std::byte* address, Element element) {
  if (element.narrow != Element::kNone) return store_narrow(value.real(), address, element.narrow);
  for (int index = 0; index < (element.is_complex ? 2 : 1); ++index) {
    const double part = index == 0 ? value.real() : value.imag();
    if (element.is_double) {
      reinterpret_cast<double*>(address)[index] = part;
    } else {
      reinterpret_cast<float*>(address)[index] = static_cast<float>(part);
    }
  }
}

SharedMemory::SharedMemory() : descriptor_(memfd_create("kerf-bench", 0)) {
  if (descriptor_ < 0) fail_with_errno("cannot create shared memory");
}

SharedMemory::~SharedMemory() {
  if (address_ != nullptr) munmap(address_, mapped_);
  close(descriptor_);
}

std::byte* SharedMemory::at_least(Index bytes) {
  if (bytes > mapped_) {
    if (lseek(descriptor_, 0, SEEK_END) < bytes && ftruncate(descriptor_, bytes) != 0)
      fail_with_errno("cannot enlarge the shared memory");
    void* address = address_ == nullptr
                        ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0)
                        : mremap(address_, mapped_, bytes, MREMAP_MAYMOVE);
    if (address == MAP_FAILED) fail_with_errno("cannot map the shared memory");
    address_ = address;
    mapped_ = bytes;
  }
  return static_cast<std::byte*>(address_);
}

}  // namespace kerf::bench
