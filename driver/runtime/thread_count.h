// How many threads calls may use.
#pragma once

#include <atomic>

namespace kerf {

struct ThreadLimits {
  int own;     // For a call from this thread. At least 1.
  int shared;  // For the calls of all threads together.
};

// The first of these that is given: this thread's own count; the count that was set for Kerf; what
// the program has asked of OpenMP or of the BLAS that Kerf displaced; a variable; the cores.
ThreadLimits thread_limits();
// The last two of those alone.
int default_thread_limit();
// The count that was set for Kerf, or else KERF_NUM_THREADS, or else 0.
int given_thread_limit();

// 0 or less restores the default.
void set_thread_limit(int count);
// The same without reading the variables and CPUs again. Returns the count that was set, or 0. A
// negative one only asks.
int exchange_thread_limit(int count);
// OpenBLAS then has this count from Kerf, and not from the program.
void note_count_passed_to_openblas(int count);
// For the calling thread alone, over the other. 0 or less removes it. Returns the one before.
int set_local_thread_limit(int count);

// For loading, the child of a fork, and unloading.
void remember_thread_variables();
void read_thread_variables_again();
void forget_local_thread_limits();

// Threads beyond the CPUs only wait for one another, so a call uses at most one for each CPU.
// With fewer CPUs than this, it may use this many. Tests raise it,
// to divide work as a large machine would.
[[gnu::visibility("hidden")]] extern std::atomic<int> threads_always_allowed;

}  // namespace kerf
