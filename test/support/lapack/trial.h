// One random call of a LAPACK routine. Its data and answers are complex doubles whatever the type,
// which only the call itself knows, so a test is compiled once for all four.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "benchmark/kerf_bench/call.h"
#include "kernel/context.h"
#include "test/support/matrix.h"

namespace kerf::test {

using Z = std::complex<double>;
using Wide = Dense<Z>;

// Whether element (i, j) belongs to an operand.
using Part = std::function<bool(Index, Index)>;

// What a caller may choose without changing a bit of the result.
struct Conditions {
  int threads = 1;
  Index spare = 0;  // Elements between columns.
  Placement placement{};
  bool queries_lwork = false;  // Or else it passes the least.
  bool wide_integers = false, lower_case = false;
  std::function<void(const std::function<void()>&)> around = [](const auto& call) { call(); };
};

enum class Data {
  kOrdinary,
  kSpecial,   // Pivots tie, or some columns need no reflector.
  kSingular,  // Or not positive definite.
  kNan,       // One element of the first output.
  kInfinite
};

// Of the entries. The squares of the middle two are out of range.
enum class Scale { kOne, kSubnormal, kSmall, kLarge, kHuge };

struct LapackSetup {
  Index size;    // One dimension of the call.
  Index others;  // The most that the others may be.
  unsigned seed;
  Data data = Data::kOrdinary;
  Scale scale = Scale::kOne;
  // The call is made under each. If there are several, their bits are all that is judged.
  std::vector<Conditions> conditions{1};
  bool with_mistakes = false;  // Each bad argument is tried first.
};

// One argument, or two: a matrix brings its leading dimension, and each kind of work its length. A
// kind of space is work with no length.
struct Argument {
  enum Kind {
    kLetter,
    kInteger,
    kMatrix,
    kWork,
    kRealWork,
    kIntegerWork,
    kSpace,
    kRealSpace,
    kIntegerSpace,
    kElements,
    kReals,
    kIntegers
  };

  Argument(char letter, std::vector<Index> wrong = {'?'})
      : kind(kLetter), value(letter), mistakes(std::move(wrong)) {}
  Argument(Index size, std::vector<Index> wrong = {-1})
      : kind(kInteger), value(size), mistakes(std::move(wrong)) {}
  Argument(Wide& matrix, Part stored = {})
      : kind(kMatrix), array(&matrix), part(std::move(stored)) {}
  Argument(Kind of, Wide& vector) : kind(of), array(&vector) {}
  Argument(Kind of, Index least) : kind(of), value(max(1, least)) {}

  Kind kind;
  Index value = 0;
  std::vector<Index> mistakes;
  Wide* array = nullptr;
  Part part;
};

// A function as kerf_lapack.h declares it. What it declares const is passed in read-only pages.
struct Declared {
  struct Parameter {
    bool is_const;
    std::size_t bytes;  // 0 for void.
  };

  template <class Result, class... P>
  Declared(const char* symbol, Result (*declared)(P*...))
      : name(symbol), function(reinterpret_cast<void (*)()>(declared)) {
    static constexpr Parameter kParameters[] = {{std::is_const_v<P>, bytes_of<P>()}...};
    parameters = kParameters;
    invoke = [](void (*erased)(), void* const* addresses) {
      const auto call = [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
        return reinterpret_cast<Result (*)(P * ...)>(erased)(static_cast<P*>(addresses[kAt])...);
      };
      if constexpr (std::is_void_v<Result>) {
        call(std::index_sequence_for<P...>());
        return 0.0;
      } else {
        return double{call(std::index_sequence_for<P...>())};
      }
    };
  }

  template <class P>
  static constexpr std::size_t bytes_of() {
    return std::is_void_v<P> ? 0 : sizeof(std::conditional_t<std::is_void_v<P>, char, P>);
  }

  const char* name;
  void (*function)();
  double (*invoke)(void (*)(), void* const*);
  std::span<const Parameter> parameters;
};

// s, d, c and z with 32-bit integers, and then with 64.
using Forms = std::array<Declared, 8>;

class LapackTrial {
 public:
  // `type` is 0 to 3, for s, d, c and z.
  LapackTrial(int type, const LapackSetup& setup);

  Index m, n, k;        // One of m and n, or both, is the setup's size.
  int exponent;         // The power of two that the setup's scale stands for.
  double returned = 0;  // By the last call.

  Index size() const { return setup_.size; }
  bool is_complex() const { return type_ >= 2; }
  bool is_single() const { return type_ % 2 == 0; }
  bool has(Data data) const { return setup_.data == data; }
  bool has(Scale scale) const { return setup_.scale == scale; }
  bool is_judged() const {
    return setup_.conditions.size() == 1 && !has(Data::kNan) && !has(Data::kInfinite);
  }

  Index below(Index limit) { return limit <= 0 ? 0 : static_cast<Index>(random_() >> 5) % limit; }
  bool one_in(Index count) { return below(count) == 0; }
  template <class Choice>
  Choice pick(std::initializer_list<Choice> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
  Wide values(Index rows, Index columns, Values kind = Values::kRough);

  // Makes the call with every array in a fence, and leaves the outputs in the arguments. Returns
  // info, which is passed last if the routine has one.
  Index call(const Forms& forms, const std::vector<Argument>& arguments);

  // Judges the last call by the equations that kerf-bench has for its routine, or for another.
  // `restated` replaces arrays that were scaled, by their names there.
  void expect_equations(const std::map<std::string, Wide>& restated = {}, std::string routine = "");

  // The most that rounding may change a number near 1.
  double tolerance() const;
  // Within the tolerance, relative to `magnitude` or to the largest element that is wanted.
  void expect_close(const char* what, const Wide& got, const Wide& wanted, double magnitude = 1);
  void expect(bool holds, const char* what, Index where = -1);

 private:
  struct Cell;
  using Cells = std::vector<Cell>;

  Cells cells_of(const Declared& routine, const std::vector<Argument>& arguments,
                 const Conditions& conditions) const;
  void invoke(const Declared& routine, Cells& cells, const Conditions& conditions, bool may_write);
  void query_lwork(const Declared& routine, Cells& cells, const Conditions& conditions);
  void try_mistakes(const Declared& routine, const Cells& cells, const Conditions& conditions);
  void record(const Declared& routine, const Cells& before, const Cells& after);
  double epsilon() const;
  bool spoil(const Declared& routine, const std::vector<Argument>& arguments);

  int type_;
  const LapackSetup& setup_;
  std::minstd_rand random_;
  std::string last_call_;
  bench::Call recorded_call_;
  std::map<std::string, Wide> recorded_arrays_;
};

// A routine, or a few that share their data.
struct LapackFamily {
  std::string name;
  void (*body)(LapackTrial&);
  bool needs_memory_for_its_bits = false;  // Without any, it takes a slower method.

  void run(int type, const LapackSetup& setup) const {
    LapackTrial trial(type, setup);
    body(trial);
  }
};

namespace lapack {
std::vector<LapackFamily> lu_families(), cholesky_families(), reflector_families(), norm_families(),
    spectral_families(), indefinite_families(), pivoted_families(), condition_families();
}

inline std::vector<LapackFamily> lapack_families() {
  std::vector<LapackFamily> all;
  for (const auto group :
       {lapack::lu_families, lapack::cholesky_families, lapack::reflector_families,
        lapack::norm_families, lapack::spectral_families, lapack::indefinite_families,
        lapack::pivoted_families, lapack::condition_families})
    std::ranges::move(group(), std::back_inserter(all));
  return all;
}

inline double largest(const Wide& x) {
  double most = 0;
  for (const Z& element : x.elements)
    most = std::max({most, std::abs(element.real()), std::abs(element.imag())});
  return most;
}

}  // namespace kerf::test
