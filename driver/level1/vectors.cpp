#include "driver/level1/vectors.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "driver/partition.h"
#include "driver/runtime/pool.h"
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

constexpr Index kMostChunks = 64;

// They depend on n alone, so a sum has the same bits on any number of threads.
template <class T>
Partition chunks_of(Index n, Index vectors) {
  const Index most = std::clamp<Index>(n * vectors * kBytes<T> / kSmallVectorBytes, 1, kMostChunks);
  return Partition::into({0, n}, static_cast<Index>(std::bit_floor(static_cast<std::size_t>(most))),
                         64);
}

// Shares n elements among threads, as work(first, count).
template <class T, class Work>
void in_parts(Index n, Work work) {
  const Demand demand = demand_for_vectors<T>(n);
  if (demand.threads == 1) return work(0, n);
  const Partition chunks = chunks_of<T>(n, 2);
  for_each_task(demand, chunks.count(),
                [=](Index chunk, int) { work(chunks[chunk].begin, chunks[chunk].size()); });
}

// Reduces n elements of so many vectors: part(first, count) for each chunk, then `combine` over the
// results in order.
template <class T, class Part, class Combine>
auto in_chunks(Index n, Index vectors, Part part, Combine combine) {
  const Partition chunks = chunks_of<T>(n, vectors);
  if (chunks.count() == 1) return part(0, n);
  decltype(part(0, n)) results[kMostChunks];
  for_each_task(demand_for_vectors<T>(n), chunks.count(), [=, &results](Index chunk, int) {
    results[chunk] = part(chunks[chunk].begin, chunks[chunk].size());
  });
  for (Index chunk = 1; chunk < chunks.count(); ++chunk)
    results[0] = combine(results[0], results[chunk]);
  return results[0];
}

// The sum of part(first, count) over contiguous vectors.
template <class T, class Part>
auto sum_in_chunks(Index n, Index vectors, Part part) {
  const auto chunk = [=](Index first, Index count) {
    return sum_of_runs({first, first + count}, kSmallVectorBytes / kBytes<T>,
                       [=](Range run) { return part(run.begin, run.size()); });
  };
  return in_chunks<T>(n, vectors, chunk, [](auto x, auto y) { return x + y; });
}

// A strided sum has at least four chains.
constexpr Index kLongestRun = 4 * kTermsInARun;

// The sum of term(i) over n elements, in four independent chains, so that no addition waits for the
// one before.
template <class Term>
double sum_of(Index n, Term term) {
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
  return sum_of_runs({0, n}, kLongestRun, run);
}

template <class T>
Real<T> squared(T x) {
  return kIsComplex<T> ? real(x) * real(x) + imaginary(x) * imaginary(x) : real(x) * real(x);
}

}  // namespace

template <class T>
void LongOrStrided<T>::axpy(const Context& context, Index n, T alpha, Input x, Output y) {
  if (x.stride == 1 && y.stride == 1) {
    return in_parts<T>(n, [=, &context](Index i, Index count) {
      context.vectors<T>().axpy(count, alpha, &x[i], &y[i]);
    });
  }
  context.vectors<T>().strided.axpy(n, alpha, x, y);
}

template <class T>
void LongOrStrided<T>::axpby(const Context& context, Index n, T alpha, Input x, T beta, Output y) {
  if (alpha == T(0)) return scale_by_beta(context, n, beta, y);
  if (x.stride == 1 && y.stride == 1) {
    return in_parts<T>(n, [=, &context](Index i, Index count) {
      context.vectors<T>().axpby(count, alpha, &x[i], beta, &y[i]);
    });
  }
  context.vectors<T>().strided.axpby(n, alpha, x, beta, y);
}

template <class T>
void LongOrStrided<T>::scal(const Context& context, Index n, T alpha, Output x) {
  if (x.stride == 1) {
    return in_parts<T>(
        n, [=, &context](Index i, Index count) { context.vectors<T>().scal(count, alpha, &x[i]); });
  }
  context.vectors<T>().strided.scal(n, alpha, x);
}

template <class T>
void LongOrStrided<T>::scale_by_beta(const Context& context, Index n, T beta, Output y) {
  if (beta == T(1)) return;
  if (beta == T(0) && y.stride == 1) {
    std::memset(static_cast<void*>(y.data), 0, n * sizeof(T));
  } else if (beta == T(0)) {
    for (Index i = 0; i < n; ++i) y[i] = 0;
  } else if (!kIsComplex<T> || imaginary(beta) != 0) {
    scal(context, n, beta, y);
  } else if (y.stride == 1) {
    LongOrStrided<R>::scal(context, n * kParts<T>, real(beta), {parts_of(y.data), 1});
  } else {
    context.vectors<T>().strided.scal_by_real(n, real(beta), y);
  }
}

template <class T>
void LongOrStrided<T>::copy(const Context& context, Index n, const T* x, T* y) {
  const auto move = [=](Index i, Index count) { std::memmove(y + i, x + i, count * sizeof(T)); };
  // Programs do shift a vector along itself with copy, which threads would spoil.
  if (x < y + n && y < x + n) return move(0, n);
  // Within L1, libc's string instructions take longer to start than they save.
  if (n * kBytes<T> <= 16 << 10)
    return context.vectors<T>().copy(n * kParts<T>, parts_of(x), parts_of(y));
  in_parts<T>(n, move);
}

template <class T>
void LongOrStrided<T>::swap(const Context& context, Index n, Output x, Output y) {
  if (x.stride == 1 && y.stride == 1) {
    return in_parts<T>(n, [=, &context](Index i, Index count) {
      context.vectors<T>().swap(count * kParts<T>, parts_of(&x[i]), parts_of(&y[i]));
    });
  }
  context.vectors<T>().strided.swap(n, x, y);
}

template <class T>
void LongOrStrided<T>::rot(const Context& context, Index n, Output x, Output y,
                           const Rotation<R>& rotation) {
  if (x.stride == 1 && y.stride == 1) {
    return in_parts<T>(n, [=, &context](Index i, Index count) {
      context.vectors<T>().rot(count * kParts<T>, parts_of(&x[i]), parts_of(&y[i]), rotation);
    });
  }
  context.vectors<T>().strided.rot(n, x, y, rotation);
}

template <class T>
T LongOrStrided<T>::dot(const Context& context, Index n, Input x, Input y, bool conjugate_x) {
  if (x.stride != 1 || y.stride != 1) {
    const auto part = [=, &context](Range run) {
      return context.vectors<T>().strided.dot(run.size(), x.from(run.begin), y.from(run.begin),
                                              conjugate_x);
    };
    return sum_of_runs({0, n}, kLongestRun, part);
  }
  return sum_in_chunks<T>(n, 2, [=, &context](Index i, Index count) {
    return context.vectors<T>().dot(count, &x[i], &y[i], conjugate_x);
  });
}

template <class T>
Real<T> LongOrStrided<T>::asum(const Context& context, Index n, Input x) {
  if (x.stride != 1) {
    return sum_of_runs({0, n}, kLongestRun, [&](Range run) {
      return context.vectors<T>().strided.asum(run.size(), x.from(run.begin));
    });
  }
  const auto part = [=, &context](Index i, Index count) {
    return context.vectors<T>().asum(count * kParts<T>, parts_of(&x[i]));
  };
  return sum_in_chunks<T>(n, 1, part);
}

template <class T>
Real<T> LongOrStrided<T>::sum_of_squares(const Context& context, Index n, Input x) {
  if (x.stride != 1) return context.vectors<T>().strided.sum_of_squares(n, x);
  const auto part = [=, &context](Index i, Index count) {
    return context.vectors<T>().sum_of_squares(count * kParts<T>, parts_of(&x[i]));
  };
  return sum_in_chunks<T>(n, 1, part);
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
  const R sign = extreme == Extreme::kLargest ? 1 : -1;
  const auto better = [=](Index known, Index fresh) {
    return fresh >= 0 && (known < 0 || sign * magnitude(x[fresh]) > sign * magnitude(x[known]))
               ? fresh
               : known;
  };
  const auto within = [=, &kernels = context.vectors<T>()](Index i, Index count) {
    const Index found = x.stride == 1 ? kernels.search[int(extreme)](count, &x[i])
                                      : kernels.strided.search[int(extreme)](count, x.from(i));
    return found < 0 ? found : i + found;
  };
  if (x.stride == 1) return in_chunks<T>(n, 1, within, better);
  Index best = -1;
  for (const Range run : Partition::by({0, n}, kLongestStridedSearch<T>, 16))
    best = better(best, within(run.begin, run.size()));
  return best;
}

double dot_in_double(const Context& context, Index n, Strided<const float> x,
                     Strided<const float> y) {
  if (n < 1) return 0;
  if (x.stride != 1 || y.stride != 1)
    return sum_of(n, [=](Index i) { return double{x[i]} * y[i]; });
  return sum_in_chunks<float>(n, 2, [=, &context](Index i, Index count) {
    return context.vectors<float>().dot_in_double(count, &x[i], &y[i]);
  });
}

#define KERF_INSTANTIATE(T) template struct LongOrStrided<T>;
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
