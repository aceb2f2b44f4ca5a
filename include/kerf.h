/* What Kerf adds to the BLAS. The routines themselves are in cblas.h. */
#ifndef KERF_H
#define KERF_H

#ifdef __cplusplus
extern "C" {
#endif

/* Sets the most threads that calls may use, the callers' included. 0 or less restores the default.
 * More than the cores is honoured, up to 1024. Safe at any time: results never depend on it. */
void kerf_set_num_threads(int count);

/* The same for calls from this thread alone, in place of the other. 0 or less goes back to that.
 * Returns this thread's previous setting, or 0 if it had none. */
int kerf_set_num_threads_local(int count);

/* The most threads that a call from this thread may use. */
int kerf_get_num_threads(void);

/* The kernel set in use: "portable", "avx", "avx2" or "avx512". */
const char* kerf_arch(void);

/* The library's version, as "major.minor.patch". */
const char* kerf_version(void);

#ifdef __cplusplus
}
#endif

#endif /* KERF_H */
