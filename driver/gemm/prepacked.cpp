#include "driver/gemm/prepacked.h"

#include <array>
#include <cstring>

#include "driver/gemm/narrow/multiply.h"

namespace kerf {
namespace {

// The panels follow it at the next whole cache line.
struct Header {
  unsigned char magic[8];
  char set[16];
  Index role, rows, k;
  Index panels_offset;
  unsigned char alpha[sizeof(double)];
};

// Each half is a signalling NaN as a float, and so is unlikely in a matrix.
constexpr std::array<unsigned char, 8> kMagic{0x65, 0x4b, 0xa5, 0x7f, 0x66, 0x72, 0xa5, 0xff};

// Returns where the panels go.
template <class T>
T* write_header(const PackedFor& purpose, T alpha, void* buffer) {
  const auto after_header = reinterpret_cast<std::uintptr_t>(buffer) + sizeof(Header);
  Header header{.role = purpose.role,
                .rows = purpose.rows,
                .k = purpose.k,
                .panels_offset = static_cast<Index>(sizeof(Header) + -after_header % kCacheLine)};
  std::memcpy(header.magic, kMagic.data(), kMagic.size());
  std::strncpy(header.set, purpose.context->name, sizeof header.set - 1);
  std::memcpy(header.alpha, &alpha, sizeof alpha);
  std::memcpy(buffer, &header, sizeof header);
  return reinterpret_cast<T*>(static_cast<char*>(buffer) + header.panels_offset);
}

Mismatch read_header(const PackedFor& purpose, const void* buffer, Header& header) {
  if (buffer == nullptr) return Mismatch::kNotPacked;
  // A byte at a time, as a matrix that was never packed may be a single one long.
  for (std::size_t at = 0; at < kMagic.size(); ++at)
    if (static_cast<const unsigned char*>(buffer)[at] != kMagic[at]) return Mismatch::kNotPacked;
  std::memcpy(&header, buffer, sizeof header);
  if (std::strncmp(header.set, purpose.context->name, sizeof header.set) != 0)
    return Mismatch::kOtherSet;
  if (header.role != purpose.role || header.rows != purpose.rows || header.k != purpose.k)
    return Mismatch::kOtherShape;
  return Mismatch::kNone;
}

// Calls pack(rows, depth, offset) for each block, on as many threads as they deserve.
template <class Pack>
void pack_blocks(Index all_rows, Index k, Index mr, Index kc, Pack pack) {
  const Partition depths = depths_of({0, k}, {.kc = kc});
  const Partition blocks = Partition::by({0, all_rows}, 16 * mr, mr);
  for_each_task(demand_for(all_rows * k / 2), depths.count() * blocks.count(), [&](Index task) {
    const Range rows = blocks[task % blocks.count()], depth = depths[task / blocks.count()];
    pack(rows, depth, prepacked_offset(all_rows, mr, rows.begin, depth));
  });
}

template <class Sum>
void prepack_words(const PackedFor& purpose, const NarrowOperand& from, void* buffer) {
  Sum* panels = write_header<Sum>(purpose, 1, buffer);
  if (from.rows == 0 || from.k == 0) return;
  const Index mr = from.packing->blocking.mr, widening = from.packing->widening;
  pack_blocks(
      from.rows, from.words(), mr, kNarrowDepth, [&](Range rows, Range depth, Index offset) {
        fetch_narrow_panels(from, Packing::kPanels, rows,
                            {depth.begin * widening, depth.end * widening}, panels + offset);
      });
  if constexpr (std::is_integral_v<Sum>)
    sum_rows(*purpose.context, from, panels + row_sums_offset(from, from.rows));
}

}  // namespace

std::size_t prepacked_bytes(Index rows, Index k, Index element_bytes) {
  // Narrow elements go in words, and each row has one more for its sum.
  if (element_bytes < kWordBytes) {
    k = k / (kWordBytes / element_bytes) + 2;
    element_bytes = kWordBytes;
  }
  const Index panels =
      saturating_product(saturating_product(rows, element_bytes) + kWidestPanelBytes, k);
  return panels < kSaturated ? sizeof(Header) + kCacheLine + panels : std::size_t{1} << 63;
}

template <class T>
void prepack(const PackedFor& purpose, T alpha, const Matrix<const T>& from, T* buffer) {
  T* panels = write_header(purpose, alpha, buffer);
  if (alpha == 0 || from.empty()) return;
  const Context& context = *purpose.context;
  const Blocking& blocking = context.gemm<T>().blocking;
  pack_blocks(from.rows, from.columns, blocking.mr, blocking.kc,
              [&](Range rows, Range depth, Index offset) {
                context.copies<T>().pack(from.view().from(rows.begin, depth.begin), rows.size(),
                                         depth.size(), blocking.mr, panels + offset);
              });
}

void prepack(const PackedFor& purpose, const NarrowOperand& from, void* buffer) {
  if (is_integer(from.type)) return prepack_words<std::int32_t>(purpose, from, buffer);
  prepack_words<float>(purpose, from, buffer);
}

template <class T>
Mismatch open_prepacked(const PackedFor& purpose, Operand<T>& operand, T& alpha) {
  Header header;
  const Mismatch mismatch = read_header(purpose, operand.data, header);
  if (mismatch != Mismatch::kNone) return mismatch;
  T own_alpha;
  std::memcpy(&own_alpha, header.alpha, sizeof own_alpha);
  alpha *= own_alpha;
  operand.data = reinterpret_cast<const T*>(reinterpret_cast<const char*>(operand.data) +
                                            header.panels_offset);
  operand.structure = Structure::kPrepacked;
  return Mismatch::kNone;
}

Mismatch open_prepacked(const PackedFor& purpose, NarrowOperand& operand) {
  Header header;
  const Mismatch mismatch = read_header(purpose, operand.view.data, header);
  if (mismatch != Mismatch::kNone) return mismatch;
  operand.view = {operand.view.data + header.panels_offset, 0, 0};
  operand.prepacked_rows = operand.rows;
  return Mismatch::kNone;
}

#define KERF_INSTANTIATE(T)                                               \
  template void prepack(const PackedFor&, T, const Matrix<const T>&, T*); \
  template Mismatch open_prepacked(const PackedFor&, Operand<T>&, T&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
