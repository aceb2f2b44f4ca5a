// All that the kernels use of a GPU, and the only PTX. Under a host compiler these are left for the
// tests' emulator to define, so that it runs the very source that ships.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define KERF_ON_GPU __device__ __forceinline__
#define KERF_KERNEL(threads, residents) __global__ __launch_bounds__(threads, residents)
#define KERF_UNROLL _Pragma("unroll")
#define KERF_ROLLED _Pragma("unroll 1")
#else
#define KERF_ON_GPU inline
#define KERF_KERNEL(threads, residents)
#define KERF_UNROLL
#define KERF_ROLLED
#endif

namespace kerf::cuda {

constexpr int kWarp = 32;

// Elements that one instruction moves.
template <class T, int kWidth>
struct alignas(sizeof(T) * kWidth) Pack {
  T at[kWidth];
};

template <class T>
constexpr int kWidest = 16 / sizeof(T);

// Where a lane's registers lie in the operands of an mma: A is 16 × 4, B is 4 × 8.
struct Place {
  int row, column;
};
KERF_ON_GPU constexpr Place place_in_a(int lane, int i) { return {lane / 4 + i * 8, lane % 4}; }
KERF_ON_GPU constexpr Place place_in_b(int lane) { return {lane % 4, lane / 4}; }
KERF_ON_GPU constexpr Place place_in_c(int lane, int i) {
  return {lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2};
}

#ifdef __CUDACC__

KERF_ON_GPU unsigned thread_index() { return threadIdx.x; }
KERF_ON_GPU unsigned block_index() { return blockIdx.x; }
KERF_ON_GPU void barrier() { __syncthreads(); }

// Stops the compiler from working `value` out afresh in a loop, to spare a register.
KERF_ON_GPU int kept(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

// From sm_100 on, registers are scarcer, so what follows from `value` is worked out again there.
KERF_ON_GPU int afresh(int value) {
#if __CUDA_ARCH__ >= 1000
  return kept(value);
#else
  return value;
#endif
}

KERF_ON_GPU void* shared_memory() {
  extern __shared__ __align__(128) char memory[];
  return memory;
}

template <class P>
KERF_ON_GPU P load_global(const P* from) {
  return *from;
}

template <class P>
KERF_ON_GPU void store_global(P* to, const P& value) {
  *to = value;
}

// Starts to fill kBytes of shared memory: from `from` if `present`, and otherwise with zeros. The
// form that reads part of 16 bytes is not used, as compute-sanitizer takes it to read them all.
template <int kBytes>
KERF_ON_GPU void copy_async(void* to, const void* from, bool present) {
  const unsigned address = __cvta_generic_to_shared(to);
  if constexpr (kBytes == 16) {
    asm volatile(
        "{ .reg .pred none; setp.eq.s32 none, %2, 0;"
        "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, none; }" ::"r"(address),
        "l"(from), "r"(int{present}));
  } else {
    asm volatile(
        "{ .reg .pred none; setp.eq.s32 none, %3, 0;"
        "cp.async.ca.shared.global.L2::128B [%0], [%1], %2, none; }" ::"r"(address),
        "l"(from), "n"(kBytes), "r"(int{present}));
  }
}

// Makes a group of this thread's copies since the last.
KERF_ON_GPU void commit_copies() { asm volatile("cp.async.commit_group;"); }

// Waits for all but this thread's latest kPending groups.
template <int kPending>
KERF_ON_GPU void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

// c += a * b on the tensor cores, by a whole warp. The deeper forms of sm_90 are no faster.
KERF_ON_GPU void mma(double (&c)[4], const double (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#else
  // sm_80 has only 8 × 8 × 4, whose layouts are the halves of these.
  KERF_UNROLL
  for (int half = 0; half < 2; ++half)
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
        : "d"(a[half]), "d"(b));
#endif
}

#else

unsigned thread_index();
unsigned block_index();
void barrier();
inline int kept(int value) { return value; }
inline int afresh(int value) { return value; }
void* shared_memory();
template <class P>
P load_global(const P* from);
template <class P>
void store_global(P* to, const P& value);
template <int kBytes>
void copy_async(void* to, const void* from, bool present);
void commit_copies();
template <int kPending>
void await_copies();
void mma(double (&c)[4], const double (&a)[2], double b);

#endif

}  // namespace kerf::cuda
