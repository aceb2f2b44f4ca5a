#include "test/cuda/support/cases.h"

#include <cmath>
#include <limits>
#include <random>
#include <sstream>

#include "driver/cuda/launch.h"

namespace kerf::test {
namespace {

// A batch of matrices, in an allocation that ends with its last element. All else in it is NaN.
template <class T>
class Placed {
 public:
  Placed(const Case& one, int rows, int columns, bool transposed, int count, bool is_read)
      : by_rows_(transposed != one.row_major),
        length_(by_rows_ ? columns : rows),
        lines_(by_rows_ ? rows : columns),
        offset_(one.offset),
        is_read_(is_read),
        ld(round_up(max(length_, 1), one.multiple) + one.padding),
        stride(count > 1 ? Index{ld} * lines_ + one.gap : 0),
        host(offset_ + (count - 1) * stride + max(lines_ - 1, 0) * ld + max(length_, 1), nullptr),
        device(host.size(), nullptr) {
    static std::minstd_rand random;
    for (std::size_t i = 0; i < host.size(); ++i)
      host[i] = is_read && is_element(i) ? T(random() % 15) - 7 : NAN;
    copy(device, host, nullptr);
  }

  T* data() { return device.data() + offset_; }
  Index place(int product, int i, int j) const {
    return offset_ + product * stride + (by_rows_ ? Index{i} * ld + j : Index{j} * ld + i);
  }
  T at(int product, int i, int j) const { return host[place(product, i, j)]; }

  bool allows(const void* address, std::size_t bytes, bool writes, bool is_output) const {
    const T* const first = static_cast<const T*>(address);
    if (first < device.data() || first >= device.data() + device.size()) return true;
    const Index start = first - device.data();
    for (Index i = start; i < start + Index(bytes / sizeof(T)); ++i)
      if (!is_element(i)) return false;
    return writes ? is_output : is_read_;
  }

 private:
  bool is_element(Index i) const {
    if (i < offset_) return false;
    i -= offset_;
    if (stride > 0) i %= stride;
    return i % ld < length_ && i / ld < lines_;
  }

  bool by_rows_;
  int length_, lines_, offset_;
  bool is_read_;

 public:
  int ld;
  Index stride;
  cuda::host_buffer<T> host;
  cuda::device_buffer<T> device;
};

template <class T>
void launch_with_tile(const Case& one, Placed<T>& a, Placed<T>& b, Placed<T>& c) {
  const cuda::TileKernels<T>& kernels = cuda::tile_kernels<T>()[one.tile];
  const cuda::Products<T> p{one.m,
                            one.n,
                            one.k,
                            one.count,
                            T(one.alpha),
                            T(one.beta),
                            {a.data(), a.stride, a.ld, one.transa},
                            {b.data(), b.stride, b.ld, !one.transb},
                            {c.data(), c.stride, c.ld, false}};
  const cuda::Products<T> seen = one.transposed_plan ? transpose(p) : p;
  launch(p,
         {&kernels, one.transposed_plan,
          make_grid(kernels.tiling, seen.m, seen.n, p.k, p.count, one.sliced_tiles, one.slices)},
         nullptr);
}

template <class T>
kerf_cuda_status call_public(const Case& one, Placed<T>& a, Placed<T>& b, Placed<T>& c) {
  const CBLAS_LAYOUT layout = one.row_major ? CblasRowMajor : CblasColMajor;
  const CBLAS_TRANSPOSE ta = one.transa ? CblasTrans : CblasNoTrans;
  const CBLAS_TRANSPOSE tb = one.transb ? CblasConjTrans : CblasNoTrans;
  if (one.count == 1)
    return gpu_gemm<T>(layout, ta, tb, one.m, one.n, one.k, one.alpha, a.data(), a.ld, b.data(),
                       b.ld, one.beta, c.data(), c.ld, nullptr);
  return gpu_gemm<T>(layout, ta, tb, one.m, one.n, one.k, one.alpha, a.data(), a.ld, a.stride,
                     b.data(), b.ld, b.stride, one.beta, c.data(), c.ld, c.stride, one.count,
                     nullptr);
}

template <class T>
std::vector<T> expected_c(const Case& one, const Placed<T>& a, const Placed<T>& b,
                          const Placed<T>& c) {
  std::vector<T> expected(c.host.begin(), c.host.end()), sums(one.m), by_columns(one.m * one.k);
  for (int product = 0; product < one.count; ++product) {
    for (int i = 0; i < one.m * one.k; ++i) by_columns[i] = a.at(product, i % one.m, i / one.m);
    for (int j = 0; j < one.n; ++j) {
      std::ranges::fill(sums, 0);
      for (int k = 0; k < one.k && one.alpha != 0; ++k) {
        const T factor = b.at(product, k, j), *column = by_columns.data() + k * one.m;
        for (int i = 0; i < one.m; ++i) sums[i] += column[i] * factor;
      }
      for (int i = 0; i < one.m; ++i) {
        T& element = expected[c.place(product, i, j)];
        element = one.alpha * sums[i] + (one.beta == 0 ? 0 : one.beta * element);
      }
    }
  }
  return expected;
}

}  // namespace

std::string Case::describe() const {
  std::ostringstream text;
  text << "{.m = " << m << ", .n = " << n << ", .k = " << k << ", .transa = " << transa
       << ", .transb = " << transb << ", .row_major = " << row_major << ", .alpha = " << alpha
       << ", .beta = " << beta << ", .count = " << count << ", .gap = " << gap
       << ", .shares_a = " << shares_a << ", .multiple = " << multiple << ", .padding = " << padding
       << ", .offset = " << offset << ", .tile = " << tile
       << ", .transposed_plan = " << transposed_plan << ", .sliced_tiles = " << sliced_tiles
       << ", .slices = " << slices << "}";
  return text.str();
}

template <class T>
std::string run_case(const Case& one, Bounds* bounds) {
  Placed<T> a(one, one.m, one.k, one.transa, one.shares_a ? 1 : one.count, one.alpha != 0);
  Placed<T> b(one, one.k, one.n, one.transb, one.count, one.alpha != 0);
  Placed<T> c(one, one.m, one.n, false, one.count, one.beta != 0);
  if (bounds != nullptr)
    *bounds = [&](const void* address, std::size_t bytes, bool writes) {
      return a.allows(address, bytes, writes, false) && b.allows(address, bytes, writes, false) &&
             c.allows(address, bytes, writes, true);
    };
  kerf_cuda_status status{};
  if (one.tile >= 0) {
    launch_with_tile(one, a, b, c);
  } else {
    status = call_public(one, a, b, c);
  }
  if (bounds != nullptr) *bounds = nullptr;
  if (status.code != KERF_CUDA_SUCCESS) return status.message;

  const std::vector<T> expected = expected_c(one, a, b, c);
  copy(c.host, c.device, nullptr);
  c.host.synchronize();
  for (std::size_t i = 0; i < expected.size(); ++i)
    if (c.host[i] != expected[i] && !(std::isnan(c.host[i]) && std::isnan(expected[i])))
      return "c[" + std::to_string(i) + "] is " + std::to_string(c.host[i]) + ", not " +
             std::to_string(expected[i]);
  return "";
}

std::vector<Case> cases_for_tile(int tile, const cuda::Tiling& t) {
  const bool oblong = t.rows != t.columns;
  const int m = t.rows, n = t.columns, k = t.depth, deep = (t.stages + 1) * k + 3;
  std::vector<Case> shapes = {
      // Whole tiles beside partial ones, and round the ring of stages, at each alignment.
      {.m = m + 4, .n = n + 1, .k = deep, .alpha = 2},
      {.m = m + 1, .n = n + 4, .k = deep + 1},
      {.m = m + 1, .n = n, .k = deep, .beta = -1, .offset = 1},
      {.m = m, .n = n + 3, .k = k + 1, .multiple = 2, .offset = 2},
      {.m = m, .n = n, .k = deep, .multiple = 1, .padding = 1},
      // Slices, of some tiles or all, and batches whose products differ in alignment.
      {.m = m + 2, .n = 3, .k = deep, .alpha = -2, .beta = 0.5, .sliced_tiles = 1, .slices = 2},
      {.m = 5, .n = 7, .k = 3 * k - 1, .count = 3, .padding = 4, .sliced_tiles = 2, .slices = 3},
      {.m = 4, .n = 4, .k = deep, .count = 3, .gap = 1, .transposed_plan = oblong},
      {.m = n, .n = 5, .k = deep, .transposed_plan = oblong, .sliced_tiles = 1, .slices = 2},
      {.m = n + 1, .n = m + 1, .k = 2, .beta = 1, .transposed_plan = oblong}};
  // Every length of tail, for each size.
  for (int i = 0; i < std::max({m, n, k}); ++i)
    shapes.push_back({.m = 1 + i % m,
                      .n = 1 + (5 * i + 2) % n,
                      .k = 1 + (3 * i + 1) % k,
                      .beta = i % 3 * 0.5,
                      .padding = i % 5 == 4});
  // More than one band of tiles, and more slices than are loaded at once.
  std::vector<Case> cases = {{.m = m + 1, .n = 13 * n + 1, .k = 1},
                             {.m = 2, .n = 3, .k = 35 * k, .sliced_tiles = 1, .slices = 35}};
  for (int variant = 0; variant < 4; ++variant)
    for (Case one : shapes) {
      one.transa = variant & 1;
      one.transb = variant & 2;
      cases.push_back(one);
    }
  for (Case& one : cases) one.tile = tile;
  return cases;
}

std::vector<Case> random_cases(int count, int largest) {
  std::mt19937 random(count);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  const auto size = [&] { return below(30) == 0 ? 0 : 1 + below(largest >> 2 * below(3)); };
  const auto scalar = [&] { return std::array{0.0, 1.0, 1.0, -2.0, 0.5}[below(5)]; };
  std::vector<Case> cases(count);
  for (Case& one : cases) {
    one = {size(), size(), size(), below(2) == 0, below(2) == 0, below(2) == 0, scalar(), scalar()};
    if (below(3) == 0) {
      one.count = 2 + below(3);
      one.gap = below(5);
      one.shares_a = below(3) == 0;
    }
    if (below(2) == 0) {
      one.multiple = 1;
      one.padding = below(3);
      one.offset = below(4);
    }
  }
  return cases;
}

template <class T>
bool keeps_every_bit() {
  constexpr int kOrder = 64, kSize = kOrder * kOrder;
  constexpr T kFine = 1 + std::numeric_limits<T>::epsilon();
  cuda::host_buffer<T> host(3 * kSize, nullptr);
  cuda::device_buffer<T> device(3 * kSize, nullptr);
  for (int i = 0; i < kSize; ++i) host[i] = kFine, host[kSize + i] = i % (kOrder + 1) == 0;
  copy(device, host, nullptr);
  gpu_gemm<T>(CblasColMajor, CblasNoTrans, CblasNoTrans, kOrder, kOrder, kOrder, 1, device.data(),
              kOrder, device.data() + kSize, kOrder, 0, device.data() + 2 * kSize, kOrder, nullptr);
  copy(host, device, nullptr);
  host.synchronize();
  return std::count(host.end() - kSize, host.end(), kFine) == kSize;
}

template std::string run_case<float>(const Case&, Bounds*);
template std::string run_case<double>(const Case&, Bounds*);
template bool keeps_every_bit<float>();
template bool keeps_every_bit<double>();

}  // namespace kerf::test
