// One random call of a routine: makes its operands, makes the call, and judges the result.
#pragma once

#include <algorithm>
#include <deque>
#include <sstream>
#include <string>

#include "cblas.h"
#include "test/support/environment.h"
#include "test/support/matrix.h"

namespace kerf::test {

struct TrialSetup {
  int size;    // One dimension of the call.
  int others;  // The most that the others may be.
  unsigned seed;
  // Exact values are checked against the answer. Rough ones are only recorded.
  Values values = Values::kExact;
  Placement placement{};
  // Makes the call, in whatever adverse conditions a test wants.
  std::function<void(const std::function<void()>&)> around = [](const auto& call) { call(); };
};

enum class Packed { kFull, kBand, kTriangle };

// The diagonals that are stored, and how.
struct Stored {
  Index below, above;
  Packed packed = Packed::kFull;
  bool without_diagonal = false;

  bool has(Index i, Index j) const {
    return i - j <= below && j - i <= above && !(without_diagonal && i == j);
  }
};

template <class T>
T conjugate_of(T x) {
  if constexpr (kHasImaginary<T>) {
    return std::conj(x);
  } else {
    return x;
  }
}

// op(x), which is also how to undo op.
template <class T>
Dense<T> op(int trans, const Dense<T>& x) {
  const bool turned = trans == CblasTrans || trans == CblasConjTrans;
  Dense<T> result(turned ? x.columns : x.rows, turned ? x.rows : x.columns);
  for (Index j = 0; j < x.columns; ++j)
    for (Index i = 0; i < x.rows; ++i)
      (turned ? result(j, i) : result(i, j)) =
          trans >= CblasConjTrans ? conjugate_of(x(i, j)) : x(i, j);
  return result;
}

template <class T>
Dense<T> operator*(const Dense<T>& a, const Dense<T>& b) {
  return product<T>(T(1), a, b, T(0), Dense<T>(a.rows, b.columns));
}

template <class T>
Dense<T> combine(T alpha, Dense<T> x, T beta, const Dense<T>& y) {
  for (std::size_t at = 0; at < x.elements.size(); ++at)
    x.elements[at] = (alpha == T(0) ? T(0) : alpha * x.elements[at]) +
                     (beta == T(0) ? T(0) : beta * y.elements[at]);
  return x;
}

template <class T>
class Trial {
 public:
  using R = RealOf<T>;

  // An operand, and its leading dimension or increment.
  struct Placed {
    const Fenced<T>& memory;
    int stride;

    const T* in() const { return memory.read_only(); }
    T* out() const { return memory.data(); }
  };

  explicit Trial(const TrialSetup& setup) : setup_(setup), random_(setup.seed * 2654435761U + 1) {
    random_.discard(3);
    layout = pick({CblasColMajor, CblasRowMajor});
    uplo = pick({CblasUpper, CblasLower});
    m = other_size(), n = other_size(), k = other_size();
    *pick({&m, &n, &k}) = setup.size;
    alpha = scalar({1, 1, -1, 2, 2, -2, 3, 0});
    beta = scalar({0, 1, -2});
  }

  CBLAS_LAYOUT layout;
  CBLAS_UPLO uplo;
  int m, n, k;
  T alpha, beta;

  int size() const { return setup_.size; }
  int other_size() { return 1 + static_cast<int>(random_() % setup_.others); }
  bool is_exact() const { return setup_.values == Values::kExact; }
  const std::string& record() const { return record_; }

  template <class Choice>
  Choice pick(std::initializer_list<Choice> choices) {
    return choices.begin()[(random_() >> 5) % choices.size()];
  }
  CBLAS_TRANSPOSE trans() {
    return pick({CblasNoTrans, CblasNoTrans, CblasTrans, CblasConjTrans, CblasConjNoTrans});
  }
  int increment() { return pick({1, 1, 1, 1, 1, 2, -1, -3}); }

  // The routine for this type.
  template <class S, class D, class C, class Z>
  static auto routine(S s, D d, C c, Z z) {
    return std::get<2 * kHasImaginary<T> + (sizeof(R) == 8)>(std::tuple(s, d, c, z));
  }
  // CBLAS takes complex scalars by address.
  static auto pass(const T& scalar) {
    if constexpr (kHasImaginary<T>) {
      return &scalar;
    } else {
      return scalar;
    }
  }

  Dense<T> values(Index rows, Index columns = 1) {
    return random_matrix<T>(rows, columns, setup_.values, random_);
  }
  // Nothing but NaN where its factor is zero, and it must not be read.
  Dense<T> values_times(T factor, Index rows, Index columns = 1) {
    return factor == T(0) ? Dense<T>(rows, columns, NAN) : values(rows, columns);
  }

  Stored triangle(Index band, Packed packed = Packed::kFull) const {
    return {uplo == CblasLower ? band : 0, uplo == CblasUpper ? band : 0, packed};
  }
  Dense<T> symmetric(Index order, const Stored& stored, bool hermitian) {
    Dense<T> a = values(order, order);
    for (Index j = 0; j < order; ++j) {
      if (hermitian) a(j, j) = std::real(a(j, j));
      for (Index i = j + 1; i < order; ++i) {
        if (i - j > max(stored.below, stored.above)) a(i, j) = 0;
        a(j, i) = hermitian ? conjugate_of(a(i, j)) : a(i, j);
      }
    }
    return a;
  }
  // Exact pivots divide exactly; rough ones dominate, so that solutions stay in range.
  Dense<T> triangular(Index order, const Stored& stored) {
    Dense<T> a = within(stored, values(order, order));
    for (T& element : a.elements) element /= R(is_exact() ? 1 : order);
    for (Index j = 0; j < order; ++j)
      a(j, j) = stored.without_diagonal ? T(1) : R(is_exact() ? 1 : 1.1) * pick<T>({-1, 2, unit()});
    return a;
  }
  static Dense<T> within(const Stored& stored, Dense<T> a) {
    for (Index j = 0; j < a.columns; ++j)
      for (Index i = 0; i < a.rows; ++i)
        if (!stored.has(i, j)) a(i, j) = 0;
    return a;
  }

  Placed vector(const Dense<T>& x, int increment) {
    const Index last = x.rows - 1;
    const auto slot = [=](Index i, Index) { return (increment < 0 ? i - last : i) * increment; };
    return {operands_.emplace_back(x, last * std::abs(increment) + 1, slot, setup_.placement),
            increment};
  }
  Placed matrix(const Dense<T>& a) { return matrix(a, {a.rows, a.columns}); }
  Placed matrix(const Dense<T>& a, const Stored& stored) {
    const bool by_rows = layout == CblasRowMajor;
    const Index length = by_rows ? a.columns : a.rows,
                before = by_rows ? stored.below : stored.above;
    const Index ld = (stored.packed == Packed::kBand ? stored.below + stored.above + 1 : length) +
                     pick({0, 0, 1, 3});
    const auto place = [=](Index i, Index line) {
      if (stored.packed == Packed::kFull) return i + line * ld;
      if (stored.packed == Packed::kBand) return before + i - line + line * ld;
      return i + (before != 0 ? line * (line + 1) : line * (2 * length - line - 1)) / 2;
    };
    const auto slot = [=](Index i, Index j) {
      return !stored.has(i, j) ? -1 : by_rows ? place(j, i) : place(i, j);
    };
    Index size = 0;
    for (Index j = 0; j < a.columns; ++j)
      for (Index i = 0; i < a.rows; ++i) size = max(size, slot(i, j) + 1);
    return {operands_.emplace_back(a, size, slot, setup_.placement), static_cast<int>(ld)};
  }

  template <class Result, class... P, class... Arguments>
  Result call(Result (*function)(P...), Arguments... arguments) {
    ((std::is_pointer_v<Arguments> ? description_ << " *"
                                   : description_ << ' ' << printable(arguments)),
     ...);
    if constexpr (std::is_void_v<Result>) {
      setup_.around([&] { function(arguments...); });
    } else {
      Result result{};
      setup_.around([&] { result = function(arguments...); });
      return result;
    }
  }

  // `answer()` is worked out only for exact values, and compared only where it is stored.
  template <class Answer>
  void expect(const Placed& output, Answer answer, const Stored& stored = {INT32_MAX, INT32_MAX}) {
    const Dense<T> got = output.memory.result();
    record_.append(reinterpret_cast<const char*>(got.elements.data()),
                   got.elements.size() * sizeof(T));
    if (is_exact()) {
      EXPECT_TRUE(same_values(within(stored, got), within(stored, answer())))
          << " after" << description_.str();
    }
  }
  template <class Value>
  void expect_value(Value got, Value answer, double tolerance = 0) {
    record_.append(reinterpret_cast<const char*>(&got), sizeof got);
    if (is_exact()) {
      EXPECT_LE(std::abs(got - answer), tolerance * std::abs(answer))
          << got << " is not " << answer << " after" << description_.str();
    }
  }

 private:
  template <class Argument>
  static auto printable(Argument argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      return 0;
    } else {
      return argument;
    }
  }
  static T unit() {
    if constexpr (kHasImaginary<T>) {
      return {0, 1};
    } else {
      return 1;
    }
  }
  T scalar(std::initializer_list<int> choices) {
    const T value = R(pick(choices)) * pick<T>({1, 1, R(1) + unit()});
    return is_exact() ? value : value == T(0) ? T(1) : value * R(0.7);
  }

  TrialSetup setup_;
  std::minstd_rand random_;
  std::deque<Fenced<T>> operands_;
  std::ostringstream description_;
  std::string record_;
};

#define BLAS(name) t.routine(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)
#define BLAS_OR(real, complex) \
  t.routine(cblas_s##real, cblas_d##real, cblas_c##complex, cblas_z##complex)

// A routine, or a few close relatives, in one type. `run` returns the bytes of its results.
struct Family {
  std::string name;
  int level;
  std::function<std::string(const TrialSetup&)> run;
};

// Adds a family for each of the four types. `body` takes a Trial<T>.
template <class Body>
void add_family(std::vector<Family>& families, const std::string& name, int level, Body body) {
  const auto add = [&]<class T>(const char* letter, T) {
    families.push_back({letter + name, level, [=](const TrialSetup& setup) {
                          SCOPED_TRACE(letter + name + ", size " + std::to_string(setup.size) +
                                       ", others " + std::to_string(setup.others) + ", seed " +
                                       std::to_string(setup.seed));
                          Trial<T> trial(setup);
                          body(trial);
                          return trial.record();
                        }});
  };
  add("s", float());
  add("d", double());
  add("c", std::complex<float>());
  add("z", std::complex<double>());
}

void add_level1(std::vector<Family>& families);
void add_level2(std::vector<Family>& families);
void add_level3(std::vector<Family>& families);

inline const std::vector<Family>& all_families() {
  static const std::vector<Family> families = [] {
    std::vector<Family> all;
    add_level1(all);
    add_level2(all);
    add_level3(all);
    return all;
  }();
  return families;
}

// Sizes at which each level runs on several threads.
inline TrialSetup threaded_setup(const Family& family, unsigned seed,
                                 Values values = Values::kExact) {
  constexpr int kSizes[] = {0, 150'011, 533, 170};
  return {kSizes[family.level], kSizes[family.level], seed, values};
}

}  // namespace kerf::test
