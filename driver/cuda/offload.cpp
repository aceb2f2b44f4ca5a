// A product in host memory, on the GPU. One tile of C at a time stays there, while chunks of A and
// B stream past it. The chunks take two streams by turns, so that one is copied while the last is
// multiplied. Only the host touches C, a finished piece at a time, so a failure spoils nothing.
#include "driver/cuda/offload.h"

#include <cmath>
#include <deque>

#include "driver/cuda/launch.h"
#include "driver/cuda/staging.h"
#include "driver/partition.h"

namespace kerf::cuda {
namespace {

using detail::check;

constexpr Index kUnit = 16;  // Tiles and chunks are cut at multiples of this.

// Callers take turns, as one can keep the bus busy, and the sizes are meant for one.
std::mutex one_caller;

// Never destroyed, since another thread may be in a call at exit.
Staging& staging() {
  static auto* const instance = new Staging;
  return *instance;
}

// In elements. They follow the GPU's whole memory, not what is free, or so would the bits.
struct Sizes {
  Index side, chunk, piece;

  static Sizes for_memory(Index elements) {
    // With a side of this, a chunk takes about as long to multiply as to stage and copy.
    constexpr Index kLargestSide = 16384;
    const Index side = std::clamp<Index>(std::sqrt(elements / 16), kUnit, kLargestSide);
    constexpr Index kLargestChunk = 4 << 20, kLargestPiece = Staging::kBlockBytes / sizeof(double);
    return {side, min(elements / 64, kLargestChunk),
            max(min(elements / 512, kLargestPiece), 2 * side)};
  }

  // Deep enough to repay the kernel's pass over the tile, and with lines that fit a piece.
  Index depth(Index rows, Index columns) const {
    return std::clamp(chunk / (rows + columns), max(min(rows, columns) / 16, kUnit), piece / 2);
  }
};

class Stream {
 public:
  Stream() { check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(handle_); }

  operator cudaStream_t() const { return handle_; }  // NOLINT(google-explicit-constructor)

 private:
  cudaStream_t handle_ = nullptr;
};

template <class T>
Product<T> part_of(const Product<T>& p, Range rows, Range columns) {
  return {p.alpha, p.a.rows_in(rows), p.b.columns_in(columns), p.beta, p.c.block(rows, columns)};
}

// C is finished in bands of rows, each from left to right, up to here.
struct Finished {
  Range band;
  Index column;
};

template <class T>
class Pipeline {
 public:
  Pipeline(const Product<T>& p, const Host<T>& host, Sizes sizes, Finished& finished)
      : p_(p),
        host_(host),
        sizes_(sizes),
        finished_(finished),
        lanes_{std::size_t(sizes.piece), std::size_t(sizes.piece)} {}

  void run() {
    for (const Range rows : Partition::by({0, p_.m()}, sizes_.side, kUnit))
      for (const Range columns : Partition::by({0, p_.n()}, sizes_.side, kUnit))
        do_tile(rows, columns);
    while (!copies_.empty()) finish_oldest_copy();
  }

 private:
  // A stream, and pinned pieces: the host works on one while the other is copied.
  struct Lane {
    Lane(std::size_t size) : pieces{{size, stream, staging()}, {size, stream, staging()}} {}

    Stream stream;
    host_buffer<T> pieces[2];
    int turn = 0;
  };

  // If it has columns, it is bringing that part of C.
  struct Copy {
    const host_buffer<T>* piece;
    detail::event done;
    Range rows, columns;
  };

  struct Chunk {
    device_buffer<T> memory;
    Matrix<const T> matrix;
  };

  void do_tile(Range rows, Range columns) {
    const Index m = rows.size(), n = columns.size();
    device_buffer<T> tile(m * n, lanes_[1 - lane_].stream);
    for (const Range depth : Partition::by({0, p_.k()}, sizes_.depth(m, n), kUnit)) {
      lane_ = 1 - lane_;
      const Chunk a = upload(p_.a.block(rows, depth));
      const Chunk b = upload(p_.b.block(depth, columns));
      tile.set_stream(stream());  // Only now, so that the copies need not wait for the last kernel.
      const T beta = depth.begin == 0 ? 0 : 1;
      multiply(products_of<T>({p_.alpha, a.matrix, b.matrix, beta, {tile.data(), m, n, m}}),
               stream());
    }
    for (const Range part : Partition::by(columns, sizes_.piece / m, 1)) {
      host_buffer<T>& piece = vacant_piece();
      copy(piece, 0, tile, (part.begin - columns.begin) * m, part.size() * m, stream());
      copies_.push_back({&piece, detail::event(stream()), rows, part});
    }
  }

  Chunk upload(const Matrix<const T>& from) {
    if (!from.by_columns()) {
      Chunk turned = upload(from.transposed());
      turned.matrix = turned.matrix.transposed();
      return turned;
    }
    const Index rows = from.rows, columns = from.columns, ld = round_up(rows, kWidest<T>);
    device_buffer<T> chunk(ld * columns, stream());
    for (const Range part : Partition::by({0, columns}, sizes_.piece / ld, 1)) {
      host_buffer<T>& piece = vacant_piece();
      host_.merge(from.columns_in(part).view(), rows, part.size(), 0, {piece.data(), 1, ld});
      copy(chunk, part.begin * ld, piece, 0, part.size() * ld, stream());
      copies_.push_back({&piece, detail::event(stream()), {}, {}});
    }
    const Matrix<const T> matrix{chunk.data(), rows, columns, ld};
    return {std::move(chunk), matrix};
  }

  host_buffer<T>& vacant_piece() {
    Lane& lane = lanes_[lane_];
    host_buffer<T>& piece = lane.pieces[lane.turn ^= 1];
    while (std::ranges::count(copies_, &piece, &Copy::piece) != 0) finish_oldest_copy();
    return piece;
  }

  void finish_oldest_copy() {
    const auto& [piece, done, rows, columns] = copies_.front();
    check(cudaEventSynchronize(done.get()));
    if (columns.size() > 0) {
      host_.merge({piece->data(), 1, rows.size()}, rows.size(), columns.size(), p_.beta,
                  p_.c.block(rows, columns).view());
      finished_ = {rows, columns.end};
    }
    copies_.pop_front();
  }

  cudaStream_t stream() const { return lanes_[lane_].stream; }

  const Product<T>& p_;
  const Host<T>& host_;
  Sizes sizes_;
  Finished& finished_;
  Lane lanes_[2];
  int lane_ = 0;
  std::deque<Copy> copies_;
};

template <class T>
const char* offload(const Product<T>& p, const Host<T>& host) {
  Finished finished{};
  cudaError_t code = cudaSuccess;
  try {
    if (std::is_same_v<T, double> && peak_double_flops() < host.flops) {
      host.multiply(p);
      return "this GPU is slower than the CPU at dgemm";
    }
    const std::lock_guard lock(one_caller);
    const detail::outside_capture harmless;
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total));
    Pipeline<T>(p, host, Sizes::for_memory(total / sizeof(T)), finished).run();
    return nullptr;
  } catch (const error& failure) {
    code = failure.code();
  } catch (const std::bad_alloc&) {
    code = cudaErrorMemoryAllocation;
  }
  host.multiply(part_of(p, finished.band, {finished.column, p.n()}));
  host.multiply(part_of(p, {finished.band.end, p.m()}, {0, p.n()}));
  return status_of(code).message;
}

constexpr Offloader kOffloader{KERF_OFFLOADER_VERSION, offload<float>, offload<double>};

}  // namespace
}  // namespace kerf::cuda

const kerf::cuda::Offloader* kerf_cuda_offloader() { return &kerf::cuda::kOffloader; }
