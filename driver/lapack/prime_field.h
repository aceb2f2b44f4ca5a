// Arithmetic modulo a large prime, in which a determinant can be found exactly.
#pragma once

#include <cstdint>

namespace kerf {

// A residue stands for itself over 2^64, which spares each product a division (Montgomery).
class PrimeField {
 public:
  using Residue = std::uint64_t;
  static constexpr int kLeastBits = 61;  // Of every prime here.

  static constexpr PrimeField first() { return below(Residue{0x3c6ef372} << 32 | 1); }
  constexpr PrimeField next() const { return below(prime_); }

  constexpr Residue root_of_minus_one() const { return root_of_minus_one_; }
  constexpr Residue of(std::uint64_t number) const { return product(number, one_squared_); }
  constexpr Residue negative(Residue x) const { return x == 0 ? 0 : prime_ - x; }
  constexpr Residue product(Residue x, Residue y) const { return reduce(Wide{x} * y); }
  constexpr Residue sum_of_products(Residue x, Residue y, Residue u, Residue v) const {
    return reduce(Wide{x} * y + Wide{u} * v);
  }

  constexpr Residue power(Residue base, std::uint64_t exponent) const {
    Residue result = of(1);
    for (; exponent != 0; exponent /= 2, base = product(base, base))
      if (exponent % 2 == 1) result = product(result, base);
    return result;
  }

 private:
  using Wide = unsigned __int128;

  explicit constexpr PrimeField(Residue candidate) : prime_(candidate) {
    for (int bit = 0; bit < 128; ++bit) one_squared_ = 2 * one_squared_ % prime_;
  }

  // By Proth's theorem, k * 2^32 + 1 is prime if some number to the power of half of it is -1.
  static constexpr PrimeField below(Residue above) {
    while (true) {
      PrimeField field(above -= Residue{1} << 32);
      const Residue root = field.power(field.of(3), above / 4);
      field.root_of_minus_one_ = root;
      if (field.product(root, root) == field.negative(field.of(1))) return field;
    }
  }

  // For a prime of that form, 2 - prime is its inverse modulo 2^64.
  constexpr Residue reduce(Wide x) const {
    const Residue multiple = static_cast<Residue>(x) * (2 - prime_);
    const auto high = static_cast<Residue>(x >> 64),
               taken = static_cast<Residue>(Wide{multiple} * prime_ >> 64);
    return high - taken + (high < taken ? prime_ : 0);
  }

  Residue prime_, one_squared_ = 1, root_of_minus_one_ = 0;
};

}  // namespace kerf
