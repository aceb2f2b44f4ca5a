#include "driver/gemm/prepacked.h"

#include <cstring>

namespace kerf {
namespace {

// The panels follow it at the next whole cache line.
struct Header {
  std::uint32_t magic[2];
  char set[16];
  Index element_bytes, role, rows, k;
  Index panels_offset;
  unsigned char alpha[sizeof(double)];
};

// Each half is a signalling NaN as a float, and so is unlikely in a matrix.
constexpr std::uint32_t kMagic[2] = {0x7fa54b65, 0xffa57266};

constexpr Index kWidestPanelBytes = 192;

}  // namespace

Index prepacked_bytes(Index rows, Index k, Index element_bytes) {
  return kBytes<Header> + kCacheLine +
         saturating_product(rows * element_bytes + kWidestPanelBytes, k);
}

template <class T>
void prepack(const PackedFor& purpose, T alpha, View<const T> from, T* buffer) {
  const auto after_header = reinterpret_cast<std::uintptr_t>(buffer) + sizeof(Header);
  Header header{
      .magic = {kMagic[0], kMagic[1]},
      .element_bytes = kBytes<T>,
      .role = purpose.role,
      .rows = purpose.rows,
      .k = purpose.k,
      .panels_offset = static_cast<Index>(sizeof(Header) + -after_header % kCacheLine) / kBytes<T>};
  std::strncpy(header.set, purpose.set->name, sizeof header.set - 1);
  std::memcpy(header.alpha, &alpha, sizeof alpha);
  std::memcpy(buffer, &header, sizeof header);
  if (alpha == 0 || purpose.rows == 0 || purpose.k == 0) return;

  const Kernels<T>& kernels = purpose.set->of<T>();
  const Index mr = kernels.blocking.mr;
  const Partition depths = depths_of({0, purpose.k}, {.kc = kernels.blocking.kc});
  const Partition blocks = Partition::by({0, purpose.rows}, 16 * mr, mr);
  const Demand demand = demand_for(purpose.rows * purpose.k / 2);
  for_each_task(demand, depths.count() * blocks.count(), [&](Index task, int) {
    const Range rows = blocks[task % blocks.count()], depth = depths[task / blocks.count()];
    kernels.pack(
        from.from(rows.begin, depth.begin), rows.size(), depth.size(), mr,
        buffer + header.panels_offset + prepacked_offset(purpose.rows, mr, rows.begin, depth));
  });
}

template <class T>
Mismatch open_prepacked(const PackedFor& purpose, const T* buffer, Factor<T>& factor, T& alpha) {
  // A matrix that was never packed may be a single element long.
  if (buffer == nullptr || std::memcmp(buffer, kMagic, sizeof kMagic[0]) != 0 ||
      std::memcmp(buffer, kMagic, sizeof kMagic) != 0)
    return Mismatch::kNotPacked;
  Header header;
  std::memcpy(&header, buffer, sizeof header);
  if (std::strncmp(header.set, purpose.set->name, sizeof header.set) != 0)
    return Mismatch::kOtherSet;
  if (header.element_bytes != kBytes<T> || header.role != purpose.role ||
      header.rows != purpose.rows || header.k != purpose.k)
    return Mismatch::kOtherShape;
  T own_alpha;
  std::memcpy(&own_alpha, header.alpha, sizeof own_alpha);
  alpha *= own_alpha;
  factor = {.view = {buffer + header.panels_offset, 1, 0}, .prepacked_rows = purpose.rows};
  return Mismatch::kNone;
}

#define KERF_INSTANTIATE(T)                                      \
  template void prepack(const PackedFor&, T, View<const T>, T*); \
  template Mismatch open_prepacked(const PackedFor&, const T*, Factor<T>&, T&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
