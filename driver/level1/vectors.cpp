#include "driver/level1/vectors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "kernel/long_sums.h"

namespace kerf {
namespace {

// Programs go over the same vectors with one routine after another: a dot, then an axpy. So the
// threads depend on a vector's length alone, and the chunks nearly so, and each thread finds its
// part of the vectors still in its own cache.
template <class T>
Demand demand_for_vectors(Index n) {
  return demand_for_traffic(9 * n * kBytes<T> / 2);
}

// They depend on n alone, so a sum has the same bits on any number of threads.
template <class T>
Partition chunks_of(Index n, Index vectors) {
  constexpr Index kChunkBytes = kSmallVectorBytes / 2;
  if (n * kBytes<T> <= kSmallVectorBytes) return Partition::into({0, n}, 1, 1);
  const Index most = min(n * vectors * kBytes<T> / kChunkBytes, kMostReducedParts);
  return Partition::into({0, n}, static_cast<Index>(std::bit_floor(static_cast<std::size_t>(most))),
                         64);
}

// Shares n elements among threads, as work(first, count). An output with a stride of 0 is one
// element, which takes its turns in order.
template <class T, class Work>
KERF_INLINE void in_parts(Index n, Index output_stride, Work work) {
  if (n * kBytes<T> <= kSmallVectorBytes || output_stride == 0) return work(0, n);
  const Demand demand = demand_for_vectors<T>(n);
  if (demand.threads == 1) return work(0, n);
  const Partition chunks = chunks_of<T>(n, 2);
  for_each_task(demand, chunks.count(),
                [=](Index chunk) { work(chunks[chunk].begin, chunks[chunk].size()); });
}

// Reduces n elements of so many vectors: part(first, count) for each chunk, and then `combine`.
template <class T, class Part, class Combine>
auto in_chunks(Index n, Index vectors, Part part, Combine combine) {
  const Partition chunks = chunks_of<T>(n, vectors);
  if (chunks.count() == 1) return part(0, n);
  return reduce_parts(
      demand_for_vectors<T>(n), chunks.count(),
      [=](Index chunk) { return part(chunks[chunk].begin, chunks[chunk].size()); }, combine);
}

// The sum of part(first, count), over runs of at most `longest`.
template <class T, class Part>
[[gnu::noinline]] auto long_sum(Index n, Index vectors, Index longest, Part part) {
  const auto chunk = [=](Index first, Index count) {
    return sum_of_runs({first, first + count}, longest,
                       [=](Range run) { return part(run.begin, run.size()); });
  };
  return in_chunks<T>(n, vectors, chunk, [](auto x, auto y) { return x + y; });
}

template <class T>
constexpr Index kContiguousRun = kSmallVectorBytes / kBytes<T>;

// A strided sum has at least four chains.
constexpr Index kLongestRun = 4 * kTermsInARun;

// The same, with nothing in the way of a short sum.
template <class T, class Part>
KERF_INLINE auto sum_in_chunks(Index n, Index vectors, Index longest, Part part) {
  return n <= kLongestRun ? part(0, n) : long_sum<T>(n, vectors, longest, part);
}

// The sum of term(i) over n elements, in four independent chains, so that no addition waits for the
// one before.
template <class Term>
KERF_INLINE double sum_of(Index n, Term term) {
  const auto run = [=](Range range) {
    double a = 0, b = 0, c = 0, d = 0;
    Index i = range.begin;
    for (; i + 4 <= range.end; i += 4) {
      a += term(i);
      b += term(i + 1);
      c += term(i + 2);
      d += term(i + 3);
    }
    for (; i < range.end; ++i) a += term(i);
    return (a + b) + (c + d);
  };
  return n <= kLongestRun ? run({0, n}) : sum_of_runs({0, n}, kLongestRun, run);
}

template <class T>
bool may_overlap(Index n, Strided<const T> x, Strided<const T> y) {
  const auto [x_low, x_high] = std::minmax({&x[0], &x[n - 1]});
  const auto [y_low, y_high] = std::minmax({&y[0], &y[n - 1]});
  return x_low <= y_high && y_low <= x_high;
}

template <class T>
Real<T> squared(T x) {
  return kIsComplex<T> ? real(x) * real(x) + imaginary(x) * imaginary(x) : real(x) * real(x);
}

}  // namespace

template <class T>
void LongOrStrided<T>::axpy(const Context& context, Index n, T alpha, Input x, Output y) {
  in_parts<T>(n, y.stride, [=, &context](Index i, Index count) {
    if (x.stride == 1 && y.stride == 1)
      return context.vectors<T>().axpy(count, alpha, &x[i], &y[i]);
    context.strided<T>().axpy(count, alpha, x.from(i), y.from(i));
  });
}

template <class T>
void LongOrStrided<T>::axpby(const Context& context, Index n, T alpha, Input x, T beta, Output y) {
  if (alpha == T(0)) return scale_by_beta(context, n, beta, y);
  in_parts<T>(n, y.stride, [=, &context](Index i, Index count) {
    if (x.stride == 1 && y.stride == 1)
      return context.vectors<T>().axpby(count, alpha, &x[i], beta, &y[i]);
    context.strided<T>().axpby(count, alpha, x.from(i), beta, y.from(i));
  });
}

template <class T>
void LongOrStrided<T>::scal(const Context& context, Index n, T alpha, Output x) {
  in_parts<T>(n, x.stride, [=, &context](Index i, Index count) {
    if (x.stride == 1) return context.vectors<T>().scal(count, alpha, &x[i]);
    context.strided<T>().scal(count, alpha, x.from(i));
  });
}

template <class T>
void LongOrStrided<T>::scale_by_beta(const Context& context, Index n, T beta, Output y) {
  if (beta == T(1)) return;
  if (beta == T(0)) {
    in_parts<T>(n, y.stride, [=](Index first, Index count) {
      if (y.stride == 1) {
        std::memset(static_cast<void*>(&y[first]), 0, count * sizeof(T));
      } else {
        for (Index i = first; i < first + count; ++i) y[i] = 0;
      }
    });
  } else if (!kIsComplex<T> || imaginary(beta) != 0) {
    scal(context, n, beta, y);
  } else if (y.stride == 1) {
    LongOrStrided<R>::scal(context, n * kParts<T>, real(beta), {parts_of(y.data), 1});
  } else {
    in_parts<T>(n, y.stride, [=, &context](Index i, Index count) {
      context.strided<T>().scal_by_real(count, real(beta), y.from(i));
    });
  }
}

template <class T>
void LongOrStrided<T>::copy(const Context& context, Index n, Input x, Output y) {
  const bool contiguous = x.stride == 1 && y.stride == 1;
  const auto move = [=, &context](Index i, Index count) {
    if (!contiguous) return context.strided<T>().copy(count, x.from(i), y.from(i));
    std::memmove(&y[i], &x[i], count * sizeof(T));
  };
  // Programs do shift a vector along itself with copy, which threads would spoil.
  if (may_overlap<T>(n, x, {y.data, y.stride})) return move(0, n);
  // Within L1, libc's string instructions take longer to start than they save.
  if (contiguous && n * kBytes<T> <= 16 << 10)
    return context.vectors<T>().copy(n * kParts<T>, parts_of(x.data), parts_of(y.data));
  in_parts<T>(n, y.stride, move);
}

template <class T>
void LongOrStrided<T>::swap(const Context& context, Index n, Output x, Output y) {
  in_parts<T>(n, x.stride == 0 ? 0 : y.stride, [=, &context](Index i, Index count) {
    if (x.stride != 1 || y.stride != 1)
      return context.strided<T>().swap(count, x.from(i), y.from(i));
    context.vectors<T>().swap(count * kParts<T>, parts_of(&x[i]), parts_of(&y[i]));
  });
}

template <class T>
void LongOrStrided<T>::rot(const Context& context, Index n, Output x, Output y,
                           const Rotation<R>& rotation) {
  // A copy of the rotation would stall on the stores that have just made it.
  in_parts<T>(n, x.stride == 0 ? 0 : y.stride, [=, &context, &rotation](Index i, Index count) {
    if (x.stride != 1 || y.stride != 1)
      return context.strided<T>().rot(count, x.from(i), y.from(i), rotation);
    context.vectors<T>().rot(count * kParts<T>, parts_of(&x[i]), parts_of(&y[i]), rotation);
  });
}

template <class T>
T LongOrStrided<T>::dot(const Context& context, Index n, Input x, Input y, bool conjugate_x) {
  // Backwards through both, the pairs are the same.
  if (x.stride == -1 && y.stride == -1) {
    x = {&x[n - 1], 1};
    y = {&y[n - 1], 1};
  }
  const Index longest = x.stride == 1 && y.stride == 1 ? kContiguousRun<T> : kLongestRun;
  return sum_in_chunks<T>(n, 2, longest, [=, &context](Index i, Index count) {
    return x.stride == 1 && y.stride == 1
               ? context.vectors<T>().dot(count, &x[i], &y[i], conjugate_x)
               : context.strided<T>().dot(count, x.from(i), y.from(i), conjugate_x);
  });
}

template <class T>
Real<T> LongOrStrided<T>::asum(const Context& context, Index n, Input x) {
  const Index longest = x.stride == 1 ? kContiguousRun<T> : kLongestRun;
  return sum_in_chunks<T>(n, 1, longest, [=, &context](Index i, Index count) {
    return x.stride == 1 ? context.vectors<T>().asum(count * kParts<T>, parts_of(&x[i]))
                         : context.strided<T>().asum(count, x.from(i));
  });
}

template <class T>
Real<T> LongOrStrided<T>::sum_of_squares(const Context& context, Index n, Input x) {
  return sum_in_chunks<T>(n, 1, n, [=, &context](Index i, Index count) {
    return x.stride == 1 ? context.vectors<T>().sum_of_squares(count * kParts<T>, parts_of(&x[i]))
                         : context.strided<T>().sum_of_squares(count, x.from(i));
  });
}

// Scales by a power of two that brings the largest part near 1, so that no square is out of range.
template <class T>
Real<T> LongOrStrided<T>::scaled_nrm2(Index n, Input x) {
  using Limits = std::numeric_limits<R>;
  R largest = 0;
  for (Index i = 0; i < n; ++i) {
    for (const R part : {real(x[i]), imaginary(x[i])}) {
      if (std::isnan(part)) return part;
      if (magnitude(part) > largest) largest = magnitude(part);
    }
  }
  if (largest == 0 || std::isinf(largest)) return largest;
  const int exponent = static_cast<int>(
      min(max(std::ilogb(largest), Limits::min_exponent), Limits::max_exponent - 2));
  const R down = std::scalbn(R(1), -exponent),
          negligible = largest * down * Limits::epsilon() * Limits::epsilon();
  const double sum = sum_of(n, [&](Index i) -> double {
    const T element = down * x[i];
    return magnitude(element) < negligible ? 0 : squared(element);
  });
  return static_cast<R>(std::sqrt(sum)) / down;
}

template <class T>
Index LongOrStrided<T>::search(const Context& context, Extreme extreme, Index n, Input x) {
  if (x.stride != 1 && n <= kLongestStridedSearch<T>)
    return context.strided<T>().search[int(extreme)](n, x);
  const R sign = extreme == Extreme::kLargest ? 1 : -1;
  const auto better = [=](Index known, Index fresh) {
    return fresh >= 0 && (known < 0 || sign * magnitude(x[fresh]) > sign * magnitude(x[known]))
               ? fresh
               : known;
  };
  const auto within = [=, &context](Index i, Index count) {
    const Index found = x.stride == 1 ? context.vectors<T>().search[int(extreme)](count, &x[i])
                                      : context.strided<T>().search[int(extreme)](count, x.from(i));
    return found < 0 ? found : i + found;
  };
  const auto chunk = [=](Index first, Index count) {
    if (x.stride == 1) return within(first, count);
    Index best = -1;
    for (const Range run : Partition::by({first, first + count}, kLongestStridedSearch<T>, 16))
      best = better(best, within(run.begin, run.size()));
    return best;
  };
  return in_chunks<T>(n, 1, chunk, better);
}

double dot_in_double(const Context& context, Index n, Strided<const float> x,
                     Strided<const float> y) {
  if (n < 1) return 0;
  return sum_in_chunks<float>(n, 2, kContiguousRun<float>, [=, &context](Index first, Index count) {
    if (x.stride == 1 && y.stride == 1)
      return context.vectors<float>().dot_in_double(count, &x[first], &y[first]);
    return sum_of(count, [=](Index i) { return double{x[first + i]} * y[first + i]; });
  });
}

#define KERF_INSTANTIATE(T) template struct LongOrStrided<T>;
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
