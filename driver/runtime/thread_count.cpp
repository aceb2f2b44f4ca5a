#include "driver/runtime/thread_count.h"

#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "driver/runtime/host/host.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/report.h"
#include "driver/runtime/thread_word.h"

namespace kerf {

constinit std::atomic<int> threads_always_allowed{8};

namespace {

constinit std::atomic<int> chosen_limit{0}, passed_to_openblas{0};

constinit ThreadWord local_word;

int local_limit() { return static_cast<int>(reinterpret_cast<std::intptr_t>(local_word.get())); }

// In a static link, libgfortran and libstdc++ refer to these weakly. Once they find
// pthread_key_create, they call the rest without looking, so the rest must be linked too.
#define KERF_LINK(name) [[gnu::used]] constexpr auto* kLinked_##name = pthread_##name;
// clang-format off
KERF_LINK(once) KERF_LINK(detach) KERF_LINK(cancel)
KERF_LINK(mutex_init) KERF_LINK(mutex_lock) KERF_LINK(mutex_trylock) KERF_LINK(mutex_unlock) KERF_LINK(mutex_destroy)
KERF_LINK(mutexattr_init) KERF_LINK(mutexattr_settype) KERF_LINK(mutexattr_destroy)
KERF_LINK(cond_init) KERF_LINK(cond_wait) KERF_LINK(cond_timedwait) KERF_LINK(cond_signal) KERF_LINK(cond_broadcast) KERF_LINK(cond_destroy)
KERF_LINK(rwlock_rdlock) KERF_LINK(rwlock_tryrdlock) KERF_LINK(rwlock_wrlock) KERF_LINK(rwlock_trywrlock) KERF_LINK(rwlock_unlock)

// A variable that holds a thread count, read when first needed.
class CountVariable {
  // clang-format on
 public:
  constexpr explicit CountVariable(const char* name) : name_(name) {}

  // 0 if it gives none.
  int get() {
    if (count_.load(std::memory_order_relaxed) < 0) count_ = read(true);
    return static_cast<int>(max(count_.load(std::memory_order_relaxed), 0));
  }
  void forget() { count_ = -1; }

  // A library may have read it before the program changed it.
  void remember_at_load() { at_load_ = read(false); }
  int at_load() const { return at_load_; }

 private:
  // Of a list such as "4,2", the first is for the outer level.
  int read(bool complain) const {
    static constinit std::atomic<bool> warned{false};
    const KeepErrno keep;
    const char* value = secure_getenv(name_);
    if (value == nullptr) return 0;
    char* end = nullptr;
    const Index count = std::strtol(value, &end, 10);
    const bool is_list = end != value && *end == ',';
    end += std::strspn(end, is_list ? "0123456789, \t\r" : " \t\r");
    // Nothing, and 0, are how the default is asked for.
    if (*end == '\0' && count >= 0) return static_cast<int>(min(count, kMostThreads));
    if (complain && !warned.exchange(true))
      report("%s=%.40s is not a thread count; ignoring it", name_, value);
    return 0;
  }

  const char* name_;
  std::atomic<int> count_{-1};
  int at_load_ = 0;
};

constinit CountVariable kerf_variable("KERF_NUM_THREADS"),
    openblas_variable("OPENBLAS_NUM_THREADS"), mkl_variable("MKL_NUM_THREADS"),
    blis_variable("BLIS_NUM_THREADS"), openmp_variable("OMP_NUM_THREADS");

int blas_variable() {
  return openblas_variable.get() != 0 ? openblas_variable.get() : mkl_variable.get();
}

// The lesser of two counts, of which 0 is none.
int lesser(int x, int y) { return x == 0 || (y != 0 && y < x) ? y : x; }

// The most that common builds of OpenBLAS take, however large the machine.
constexpr int kUsualMost = 64;

// A library cannot be asked whether the program has set its count. So a count is taken to be set
// unless it is what the library would have by itself: its variable, or else the whole machine.
int if_set(int count, CountVariable& own_variable) {
  if (count == 0) return 0;
  const int cores = cpu_counts().cores;
  for (const auto& [own, openmp] : {std::pair{own_variable.get(), openmp_variable.get()},
                                    {own_variable.at_load(), openmp_variable.at_load()}}) {
    const int variable = own != 0 ? own : openmp;
    if (count == variable || (count >= cores && variable == 0) ||
        (count >= min(cores, kUsualMost) && variable > count))
      return 0;
  }
  return lesser(count, cores);
}

int set_in_openmp(const Host& host) {
  int least = 0;
  for (const OpenMp& runtime : host.runtimes)
    if (runtime.exists()) least = lesser(least, if_set(runtime.max_threads(), openmp_variable));
  return least;
}

int set_in_displaced_blas(const Host& host) {
  int least = 0;
  for (const Host::Blas& blas : host.displaced) {
    const int count = host.count_of(blas);
    if (count == 0 || (blas.kind == Host::kOpenBlas && count == passed_to_openblas)) continue;
    // On a machine too large for its build, OpenBLAS takes what it can.
    if (blas.kind == Host::kOpenBlas && count == kUsualMost) continue;
    // One that finds the main thread bound by OpenMP takes that for the whole machine.
    if (blas.came_after_openmp && count == cpu_counts().of_main && count < cpu_counts().cpus)
      continue;
    // By itself BLIS has one thread, which is no wish of the program's.
    if (blas.kind == Host::kBlis && count == 1 && !host.blis_has_a_setter &&
        blis_variable.get() == 0 && openmp_variable.get() == 0)
      continue;
    least = lesser(least, if_set(count, blas.kind == Host::kOpenBlas ? openblas_variable
                                        : blas.kind == Host::kMkl    ? mkl_variable
                                                                     : openmp_variable));
  }
  return least;
}

// A count that the program has set takes the place of that library's variable. OpenMP's comes last,
// and can only lower the others. It is this thread's alone, so other callers have their own.
ThreadLimits limits_of_process() {
  if (const int given = given_thread_limit()) return {given, given};
  const Host host = Host::now();
  int blas = set_in_displaced_blas(host);
  if (blas == 0) blas = blas_variable();
  const int shared = blas != 0 ? blas : default_thread_limit(), openmp = set_in_openmp(host);
  if (openmp == 0) return {shared, shared};
  return {lesser(blas, openmp), static_cast<int>(max(shared, openmp))};
}

}  // namespace

int given_thread_limit() {
  const int chosen = chosen_limit.load(std::memory_order_relaxed);
  return chosen != 0 ? chosen : kerf_variable.get();
}

int default_thread_limit() {
  if (const int count = kerf_variable.get()) return count;
  if (const int count = blas_variable()) return count;
  return openmp_variable.get() != 0 ? openmp_variable.get() : cpu_counts().cores;
}

ThreadLimits thread_limits() {
  const int local = local_limit();
  if (local == 1) return {1, 1};
  const ThreadLimits limits = limits_of_process();
  if (local == 0) return limits;
  // Callers with counts of their own share the machine, not one another's counts.
  return {local, static_cast<int>(max(max(local, limits.shared), cpu_counts().cores))};
}

void note_count_passed_to_openblas(int count) { passed_to_openblas = count; }

void set_thread_limit(int count) {
  if (count <= 0) {
    read_thread_variables_again();
    count_cpus_again();
  }
  exchange_thread_limit(static_cast<int>(max(count, 0)));
}

int exchange_thread_limit(int count) {
  return count < 0 ? chosen_limit.load() : chosen_limit.exchange(min(count, kMostThreads));
}

void remember_thread_variables() {
  for (CountVariable* one : {&openblas_variable, &mkl_variable, &openmp_variable})
    one->remember_at_load();
}

void read_thread_variables_again() {
  for (CountVariable* one :
       {&kerf_variable, &openblas_variable, &mkl_variable, &blis_variable, &openmp_variable})
    one->forget();
}

void forget_local_thread_limits() { local_word.forget(); }

int set_local_thread_limit(int count) {
  const int before = local_limit();
  const std::intptr_t limit = min(max(count, 0), kMostThreads);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the number is the value, and points at nothing.
  local_word.set(reinterpret_cast<void*>(limit));
  return before;
}

}  // namespace kerf
