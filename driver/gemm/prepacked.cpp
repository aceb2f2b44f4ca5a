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

}  // namespace

std::size_t prepacked_bytes(Index rows, Index k, Index element_bytes) {
  const Index panels =
      saturating_product(saturating_product(rows, element_bytes) + kWidestPanelBytes, k);
  return panels < kSaturated ? sizeof(Header) + kCacheLine + panels : std::size_t{1} << 63;
}

template <class T>
void prepack(const PackedFor& purpose, T alpha, const Matrix<const T>& from, T* buffer) {
  const auto after_header = reinterpret_cast<std::uintptr_t>(buffer) + sizeof(Header);
  Header header{
      .magic = {kMagic[0], kMagic[1]},
      .element_bytes = kBytes<T>,
      .role = purpose.role,
      .rows = purpose.rows,
      .k = purpose.k,
      .panels_offset = static_cast<Index>(sizeof(Header) + -after_header % kCacheLine) / kBytes<T>};
  std::strncpy(header.set, purpose.context->name, sizeof header.set - 1);
  std::memcpy(header.alpha, &alpha, sizeof alpha);
  std::memcpy(buffer, &header, sizeof header);
  if (alpha == 0 || purpose.rows == 0 || purpose.k == 0) return;

  const Context& context = *purpose.context;
  const Index mr = context.gemm<T>().blocking.mr;
  const Partition depths = depths_of({0, purpose.k}, {.kc = context.gemm<T>().blocking.kc});
  const Partition blocks = Partition::by({0, purpose.rows}, 16 * mr, mr);
  const Demand demand = demand_for(purpose.rows * purpose.k / 2);
  for_each_task(demand, depths.count() * blocks.count(), [&](Index task, int) {
    const Range rows = blocks[task % blocks.count()], depth = depths[task / blocks.count()];
    context.copies<T>().pack(
        from.view().from(rows.begin, depth.begin), rows.size(), depth.size(), mr,
        buffer + header.panels_offset + prepacked_offset(purpose.rows, mr, rows.begin, depth));
  });
}

template <class T>
Mismatch open_prepacked(const PackedFor& purpose, Operand<T>& operand, T& alpha) {
  const T* buffer = operand.data;
  // A matrix that was never packed may be a single element long.
  if (buffer == nullptr || std::memcmp(buffer, kMagic, sizeof kMagic[0]) != 0 ||
      std::memcmp(buffer, kMagic, sizeof kMagic) != 0)
    return Mismatch::kNotPacked;
  Header header;
  std::memcpy(&header, buffer, sizeof header);
  if (std::strncmp(header.set, purpose.context->name, sizeof header.set) != 0)
    return Mismatch::kOtherSet;
  if (header.element_bytes != kBytes<T> || header.role != purpose.role ||
      header.rows != purpose.rows || header.k != purpose.k)
    return Mismatch::kOtherShape;
  T own_alpha;
  std::memcpy(&own_alpha, header.alpha, sizeof own_alpha);
  alpha *= own_alpha;
  operand.data += header.panels_offset;
  operand.structure = Structure::kPrepacked;
  return Mismatch::kNone;
}

#define KERF_INSTANTIATE(T)                                               \
  template void prepack(const PackedFor&, T, const Matrix<const T>&, T*); \
  template Mismatch open_prepacked(const PackedFor&, Operand<T>&, T&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
