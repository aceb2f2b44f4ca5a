// Lends Kerf a oneTBB arena, and then some pools that behave as badly as the contract allows.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "product.h"

namespace {

std::atomic<int> tasks_run{0};

void on_arena(void* arena, int count, void (*task)(void*, int), void* job) {
  static_cast<tbb::task_arena*>(arena)->execute([=] {
    tbb::parallel_for(0, count, [=](int index) {
      task(job, index);
      ++tasks_run;
    });
  });
}

void backwards(void* /*pool*/, int count, void (*task)(void*, int), void* job) {
  while (count-- > 0) task(job, count);
  errno = EDOM;
}

void cancelled(void* /*pool*/, int /*count*/, void (* /*task*/)(void*, int), void* /*job*/) {}

}  // namespace

int main() {
  kerf_set_num_threads(4);
  tbb::task_arena arena;
  kerf_lend_pool(on_arena, &arena);
  multiply();
  check(tasks_run == 4, "the arena did not get four tasks");
  arena.execute([] { tbb::parallel_for(0, 16, [](int) { multiply(); }); });
  if (int status = -1; fork() == 0) {
    multiply();
    _exit(kerf_workers(nullptr) == 3 ? 0 : 1);
  } else {
    check(wait(&status) > 0 && status == 0, "a child did not go back to Kerf's threads");
  }
  for (const kerf_parallel_for pool : {backwards, cancelled}) {
    kerf_lend_pool(pool, nullptr);
    errno = 0;
    multiply();
    check(errno != EDOM, "errno was changed");
  }
  check(kerf_workers(nullptr) == 0, "Kerf started threads of its own");
  kerf_lend_pool(nullptr, nullptr);
  multiply();
  check(kerf_workers(nullptr) == 3, "Kerf did not go back to its own threads");
}
