#include "driver/cuda/loader.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "driver/context.h"
#include "driver/cuda/offload.h"
#include "driver/gemm/dispatch.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/report.h"
#include "driver/runtime/system.h"
#include "driver/runtime/variable.h"

#ifdef KERF_STATIC
#pragma weak kerf_cuda_offloader
#else
#include <dlfcn.h>
#endif

namespace kerf {
namespace {

#ifdef KERF_STATIC

constexpr char kMissing[] = "with libkerf.a, link -Wl,--no-as-needed -lkerf_cuda";

const cuda::Offloader* find_offloader() {
  return kerf_cuda_offloader != nullptr ? kerf_cuda_offloader() : nullptr;
}

#else

constexpr char kLibrary[] = "libkerf_cuda.so.0";
constexpr char kMissing[] = "libkerf_cuda.so.0 cannot be loaded";

void* open_beside_this_library() {
  Dl_info self{};
  char path[PATH_MAX + sizeof kLibrary];
  if (dladdr(kLibrary, &self) == 0 || realpath(self.dli_fname, path) == nullptr) return nullptr;
  std::memcpy(std::strrchr(path, '/') + 1, kLibrary, sizeof kLibrary);
  return dlopen(path, RTLD_NOW);
}

// The library stays for good, as CUDA has threads of its own.
const cuda::Offloader* find_offloader() {
  void* library = open_beside_this_library();
  if (library == nullptr) library = dlopen(kLibrary, RTLD_NOW);
  void* entry = library != nullptr ? dlsym(library, "kerf_cuda_offloader") : nullptr;
  dlerror();  // The program must not find our failure there.
  return entry != nullptr ? reinterpret_cast<decltype(&kerf_cuda_offloader)>(entry)() : nullptr;
}

#endif

// Null, with the reason in `complaint`, if there is none to use.
const cuda::Offloader* usable_offloader(const char** complaint) {
  static constinit std::atomic<pid_t> first_user{0};
  static constinit std::atomic<const cuda::Offloader*> known{nullptr};
  pid_t user = 0;
  if (!first_user.compare_exchange_strong(user, getpid()) && user != getpid()) {
    *complaint = "CUDA does not survive a fork";
    return nullptr;
  }
  static constexpr cuda::Offloader kNone{""};
  if (known == nullptr) {
    const cuda::Offloader* found = find_offloader();
    known = found != nullptr ? found : &kNone;
  }
  if (std::strcmp(known.load()->version, KERF_OFFLOADER_VERSION) == 0) return known;
  *complaint = known == &kNone ? kMissing : "libkerf_cuda is of another version than libkerf";
  return nullptr;
}

template <class T>
void merge_on_threads(const View<const T>& from, Index rows, Index columns, T beta,
                      const View<T>& to) {
  const Demand demand = demand_for_traffic(2 * rows * columns * kBytes<T>);
  const Partition parts = Partition::into({0, columns}, 4 * demand.threads, 1);
  for_each_task(demand, parts.count(), [&](Index index) {
    const Range part = parts[index];
    current_context().gemm<T>().merge(from.from(0, part.begin), rows, part.size(), 1, beta,
                                      to.from(0, part.begin), {});
  });
}

void complain_once(const char* complaint) {
  static constinit std::atomic<bool> said{false};
  if (!said.exchange(true)) report("KERF_DEVICE=cuda: %s; using the CPU", complaint);
}

}  // namespace

bool wants_device() {
  static constinit Variable<bool, 2> device{"KERF_DEVICE", {"cpu", "cuda"}, "cpu or cuda"};
  return device.get();
}

template <class T>
void multiply_on_device(const Product<T>& p) {
  const KeepErrno keep;
  const NoCancellation whole;
  // Two vector multiply-adds in a cycle. By the cores and not the threads, or the thread count
  // would change the bits.
  constexpr double kHertz = 2.5e9;
  const Index lanes = current_context().gemm<T>().blocking.lanes;
  const cuda::Host<T> host{merge_on_threads<T>,
                           [](const Product<T>& part) { multiply(current_context(), part); },
                           4 * kHertz * lanes * cpu_counts().cores};
  const char* complaint = nullptr;
  if (const cuda::Offloader* offloader = usable_offloader(&complaint); offloader == nullptr) {
    host.multiply(p);
  } else if constexpr (sizeof(T) == sizeof(float)) {
    complaint = offloader->s(p, host);
  } else {
    complaint = offloader->d(p, host);
  }
  if (complaint != nullptr) complain_once(complaint);
}

template void multiply_on_device(const Product<float>&);
template void multiply_on_device(const Product<double>&);

}  // namespace kerf
