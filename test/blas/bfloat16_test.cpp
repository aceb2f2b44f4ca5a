// The conversions to and from bfloat16.
#include <bit>
#include <cfenv>
#include <numeric>

#include "test/support/narrow_call.h"

namespace kerf::test {
namespace {

KERF_SUITE_ON_EVERY_SET(Bfloat16Conversions);

// Converts a whole vector, from a fence to a fence. The input runs backwards if `increment` does.
template <class To, class From, class Routine>
std::vector<To> converted(Routine routine, const std::vector<From>& values, int increment) {
  const int n = static_cast<int>(values.size()), apart = std::abs(increment);
  Dense<From> row(1, n);
  row.elements = values;
  if (increment < 0) std::ranges::reverse(row.elements);
  const Fenced<From> in(row, true, apart - 1, {});
  const Fenced<To> out(Dense<To>(1, n), true, apart - 1, {});
  std::feclearexcept(FE_ALL_EXCEPT);
  routine(n, in.read_only(), increment, out.data(), apart);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  return out.result().elements;
}

TEST_P(Bfloat16Conversions, EveryNumberWidensExactly) {
  for_real_types([]<class T>() {
    std::vector<std::uint16_t> all((1 << 16) + 3);
    std::iota(all.begin(), all.end(), 0);
    for (const int increment : {1, -2}) {
      const auto wide = converted<T>(by_type<T>(cblas_sbf16tos, cblas_dbf16tod), all, increment);
      for (std::size_t at = 0; at < all.size(); ++at) {
        ASSERT_TRUE(is_same_value(wide[at], T(value_of(Kind::kBfloat16, all[at])))) << at;
        ASSERT_EQ(std::signbit(wide[at]), all[at] >= 0x8000) << at;
      }
    }
  });
}

TEST_P(Bfloat16Conversions, EachSideOfEveryTieRoundsToTheNearest) {
  for_real_types([]<class T>() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{INFINITY, Limits::max(), -Limits::denorm_min()};
    std::vector<std::uint16_t> wanted{0x7f80, 0x7f80, 0x8000};
    for (int bits = 0; bits < 0x7f80; ++bits) {
      const double below = value_of(Kind::kBfloat16, bits);
      const T tie =
          T((below + (bits == 0x7f7f ? 0x1p128 : value_of(Kind::kBfloat16, bits + 1))) / 2);
      values.insert(values.end(),
                    {T(below), std::nextafter(tie, T(0)), -tie, std::nextafter(tie, T(INFINITY))});
      for (const int nearest : {bits, bits, 0x8000 + bits + bits % 2, bits + 1})
        wanted.push_back(nearest);
    }
    const auto narrow = by_type<T>(cblas_sbstobf16, cblas_sbdtobf16);
    for (const int increment : {1, -2})
      ASSERT_TRUE(converted<std::uint16_t>(narrow, values, increment) == wanted);

    // A NaN whose payload is all in the bits that go.
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T nan = std::bit_cast<T>(std::bit_cast<Bits>(T(INFINITY)) + 1);
    EXPECT_EQ(converted<std::uint16_t>(narrow, std::vector<T>(19, nan), 1),
              std::vector<std::uint16_t>(19, 0x7fc0));
  });
}

}  // namespace
}  // namespace kerf::test
