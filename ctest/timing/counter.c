/* Takes each argument as a step, and then prints the tallies as ROUTINE:kerf|other:CALLS. A step is
 * `count`, `off`, `lazy`, or a module to open and run. KERF and TIMING name the two libraries. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void Visit(const char* routine, int is_served, uint64_t calls, uint64_t nanoseconds);

static void print_row(const char* routine, int is_served, uint64_t calls, uint64_t nanoseconds) {
  printf("%s:%s:%lu\n", routine, is_served ? "kerf" : "other", calls);
  if (getenv("SHOW_TIME") != NULL) printf("%s:ns:%lu\n", routine, nanoseconds);
}

static void* open_or_fail(const char* path, int flags) {
  void* library = dlopen(path, flags);
  if (library != NULL) return library;
  puts(dlerror());
  exit(1);
}

int main(int count, char** steps) {
  void* kerf = open_or_fail(getenv("KERF"), RTLD_NOW | RTLD_GLOBAL);
  void* timing = open_or_fail(getenv("TIMING"), RTLD_NOW);
  void (*set_active)(int) = dlsym(kerf, "kerf_private_set_active");
  int (*create)(const char*) = dlsym(timing, "kerf_timing_create");
  int (*start)(const char*) = dlsym(timing, "kerf_timing_start");
  int (*read)(const char*, uint64_t*, Visit*) = dlsym(timing, "kerf_timing_read");
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", create("test"));
  set_active(1);
  int binding = RTLD_NOW;
  for (char** step = steps + 1; step != steps + count; ++step) {
    if (strcmp(*step, "count") == 0) {
      if (start(path) != 0) return 1;
    } else if (strcmp(*step, "off") == 0) {
      set_active(0);
    } else if (strcmp(*step, "lazy") == 0) {
      binding = RTLD_LAZY;
    } else {
      void (*run)(void) = dlsym(open_or_fail(*step, binding), "run");
      run();
    }
  }
  uint64_t totals[3];
  return read(path, totals, print_row);
}
