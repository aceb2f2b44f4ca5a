#include "benchmark/fit/workloads.h"

#include <cmath>

#include "benchmark/kerf_bench/dice.h"
#include "benchmark/kerf_bench/operands.h"

namespace kerf::fit {
namespace {

// Larger calls would make the fit take hours, and depend less on the tuning.
constexpr double kMostFlops = 3e8;
constexpr Index kMostBytes = 24 << 20;

class Shapes {
 public:
  explicit Shapes(bench::Dice& dice) : dice_(dice) {}

  // As bench::case_of takes it. The elements of a braced list are drawn in order.
  std::string draw(Calls calls) {
    switch (calls) {
      case Calls::kThin:
        return product({"sgemm", "dgemm"}, {size(2, 64), size(100, 20'000), size(2, 3000)});
      case Calls::kSmall:
        return product({"sgemm", "dgemm"}, {size(2, 128), size(2, 128), size(2, 255)});
      case Calls::kComplex:
        return product({"cgemm", "zgemm"}, {size(2, 200), size(16, 1500), size(2, 1000)});
      case Calls::kThreeProducts:
        return product({"cgemm3m", "zgemm3m"}, {size(32, 400), size(32, 1500), size(32, 400)});
      case Calls::kNarrow:
        return joined({word({"sbgemm", "shgemm", "gemm_s8u8s32"}), letters({"NTT", "N", "F"}),
                       size(64, 4000), size(1, 200), size(64, 4000)});
      case Calls::kMedium:
        return product({"sgemm", "dgemm"}, {size(24, 400), size(48, 3000), size(24, 1000)});
      case Calls::kThreaded:
        return product({"sgemm", "dgemm"}, {size(4, 400), size(100, 20'000), size(4, 1000)});
      case Calls::kTriangular:
        return joined({word({"strsm", "dtrsm", "ztrsm", "strmm", "dtrmm", "ztrmm"}),
                       letters({"LR", "LU", "NT", "N"}), size(24, 600), size(4, 600)});
      case Calls::kRankK:
        return joined(
            {word({"ssyrk LN", "ssyrk UT", "dsyrk UN", "dsyrk LT", "cherk LC", "zherk UN"}),
             size(4, 400), size(4, 1000)});
      case Calls::kRank2k:
        return joined(
            {word({"ssyr2k", "dsyr2k"}), letters({"LU", "NT"}), size(64, 600), size(8, 600)});
      case Calls::kSymmetric:
        return joined({word({"ssymm LL", "dsymm LU", "zhemm LL"}), size(8, 1000), size(1, 64)});
      case Calls::kFewByLong:
        if (dice_.below(8) == 0)
          return joined({word({"dgemm NT", "cgemm NN"}), size(8, 500), size(8, 500), "1"});
        return product({"sgemm", "dgemm", "zgemm"}, {size(1, 7), size(1, 7), size(32, 20'000)});
      case Calls::kLevel2:
        return joined({word({"sgemv T", "dgemv T"}), size(16, 4000), size(200, 4000)});
      case Calls::kThreadedLevel2:
        if (dice_.below(2) == 0)
          return joined({word({"sgemv N", "dgemv N", "dger"}), size(200, 20'000), size(8, 2000)});
        return joined({word({"dtrsv", "dtrmv"}), letters({"LU", "NT", "N"}), size(400, 1700)});
      case Calls::kLapack:
        return joined({word({"dgetrf", "sgetrf", "zgetrf", "dpotrf L", "spotrf U", "dgeqrf",
                             "sgeqrf", "dtrtri UN", "dpotri L"}),
                       "n×n"});
      case Calls::kThreadedLapack:
        return joined({word({"dgetrf", "dpotrf L", "dgeqrf", "dsytrd L", "dgebrd"}), "n×n"});
      case Calls::kSpectral:
        if (dice_.below(2) == 0)
          return joined({word({"dgesdd S", "sgesdd N", "zgesdd S", "dgesvd SS"}), size(4, 2000),
                         size(4, 300)});
        return joined({word({"dsyevd VL", "ssyevd VU", "zheevd VL", "dsyev NL", "dsyevr VIL"}),
                       size(4, 400)});
    }
    return {};
  }

  // Uniform on a logarithmic scale. Programs favour multiples of 8.
  Index between(Index least, Index most) {
    const double share = double(dice_.below(1 << 20)) / (1 << 20);
    const Index drawn = std::lround(double(least) * std::pow(double(most) / double(least), share));
    return drawn > 8 && dice_.below(3) == 0 ? drawn / 8 * 8 : drawn;
  }

 private:
  static std::string joined(std::initializer_list<std::string> words) {
    std::string text;
    for (const std::string& each : words) text += each + " ";
    return text;
  }
  std::string size(Index least, Index most) { return std::to_string(between(least, most)); }
  std::string word(std::initializer_list<const char*> words) {
    return words.begin()[dice_.below(std::ssize(words))];
  }
  std::string letters(std::initializer_list<std::string_view> choices) {
    std::string drawn;
    for (const std::string_view choice : choices) drawn += choice[dice_.below(std::ssize(choice))];
    return drawn;
  }
  // Any of the sizes may be m, n or k.
  std::string product(std::initializer_list<const char*> names, std::array<std::string, 3> sizes) {
    for (const Index last : {2, 1}) std::swap(sizes[last], sizes[dice_.below(last + 1)]);
    return joined({word(names), letters({"NNT", "NNT"}), sizes[0], sizes[1], sizes[2]});
  }

  bench::Dice& dice_;
};

}  // namespace

std::vector<bench::Case> Workload::draw(std::uint64_t seed) const {
  bench::Dice dice(seed);
  Shapes shapes(dice);
  std::vector<bench::Case> cases;
  while (std::ssize(cases) < count) {
    const Index order = shapes.between(is_threaded ? 100 : 16, 700);
    bench::Case drawn = bench::case_of(shapes.draw(calls), order);
    bench::Call& call = drawn.call;
    if (call.routine->has("beta")) call.set("beta", dice.below(2));
    fit_leading_dimensions(call, dice.one_of({0, 0, 0, 3}));
    drawn.misalignment = dice.one_of({0, 0, 0, 16});
    if (call.flops() <= kMostFlops && bench::Operands(call).bytes <= kMostBytes)
      cases.push_back(drawn);
  }
  return cases;
}

}  // namespace kerf::fit
