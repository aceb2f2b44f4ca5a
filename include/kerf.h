/* What Kerf adds to the BLAS. The routines themselves are in cblas.h. */
#ifndef KERF_H
#define KERF_H

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the most threads that calls may use, the callers' included. 0 or less restores the default.
 * The most is 1024, and a call uses at most one thread for each CPU. With fewer than 8 CPUs, it
 * may use up to 8. Safe at any time: results never depend on it. */
void kerf_set_num_threads(int count);

/* The same for calls from this thread alone, in place of the other. 0 or less goes back to that.
 * Returns this thread's previous setting, or 0 if it had none. */
int kerf_set_num_threads_local(int count);

/* The most threads that a call from this thread may use. */
int kerf_get_num_threads(void);

/* Runs task(job, index) once for each index below `count`, on any threads and in any order, and
 * returns when all have returned. A task needs 64 KiB of stack, and never waits for one that has
 * not started. */
typedef void (*kerf_parallel_for)(void* pool, int count, void (*task)(void* job, int index),
                                  void* job);

/* Has later calls run on the program's own threads, through `parallel_for`, which gets `pool` as
 * its first argument. Several threads may call it at once. Null goes back to Kerf's threads, as
 * does a forked child. The pool must outlive the calls that are under way. */
void kerf_lend_pool(kerf_parallel_for parallel_for, void* pool);

/* The kernel set in use: "portable", "avx", "avx2", "avx512" or "neon". */
const char* kerf_arch(void);

/* The library's version, as "major.minor.patch". */
const char* kerf_version(void);

#ifdef __cplusplus
}
#endif

#endif /* KERF_H */
