// The functions of kerf.h.
#pragma GCC visibility push(default)
#include "kerf.h"
#pragma GCC visibility pop

#include "driver/context.h"
#include "driver/runtime/host/borrowed.h"
#include "driver/runtime/thread_count.h"
#include "interface/host/binding.h"
#include "interface/host/other_libraries.h"

void kerf_set_num_threads(int count) { kerf::set_thread_limit(count); }

int kerf_set_num_threads_local(int count) { return kerf::set_local_thread_limit(count); }

int kerf_get_num_threads() { return kerf::thread_limits().own; }

void kerf_lend_pool(kerf_parallel_for parallel_for, void* pool) {
  kerf::lend_pool(parallel_for, pool);
}

const char* kerf_arch() { return kerf::current_context().name; }

const char* kerf_version() { return KERF_VERSION; }

// Not part of the API. The Python package calls them.
#pragma GCC visibility push(default)
extern "C" {
void kerf_private_set_active(int active) { kerf::set_active(active != 0); }
int kerf_private_is_active() { return kerf::is_active() ? 1 : 0; }
int kerf_private_exchange_num_threads(int count) { return kerf::exchange_thread_limit(count); }
void kerf_private_limit_other_libraries() {
  kerf::limit_other_libraries(kerf::given_thread_limit());
}
void kerf_private_watch_modules(kerf::Watcher* watcher) { kerf::watch_modules(watcher); }
int kerf_private_serves(const void* entrance) { return kerf::serves(entrance) ? 1 : 0; }
}
#pragma GCC visibility pop
