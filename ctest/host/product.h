/* What the programs of this folder share: a product that deserves threads, and ways to look around.
 */
#ifndef PRODUCT_H
#define PRODUCT_H

#include <cblas.h>
#include <dirent.h>
#include <kerf.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSize = 400 };

static inline void check(int holds, const char* what) {
  if (holds) return;
  printf("FAILED: %s\n", what);
  exit(1);
}

static inline void multiply(void) {
  double* a = (double*)malloc(sizeof(double) * 2 * kSize * kSize);
  double* c = a + kSize * kSize;
  for (int i = 0; i < kSize * kSize; ++i) a[i] = i % kSize, c[i] = 1;
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, kSize, kSize, kSize, 1, a, kSize, a, kSize,
              1, c, kSize);
  for (int j = 0; j < kSize; ++j)
    for (int i = 0; i < kSize; ++i)
      check(c[i + j * kSize] == 1.0 + kSize * i * j, "a wrong product");
  free(a);
}

/* Counts Kerf's own threads, and adds the CPUs that they may use to `cpus`, unless that is null. */
static inline int kerf_workers(cpu_set_t* cpus) {
  int count = 0;
  DIR* tasks = opendir("/proc/self/task");
  for (struct dirent* task; (task = readdir(tasks)) != NULL;) {
    char path[300], name[32] = "";
    cpu_set_t its;
    snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
    FILE* file = fopen(path, "r");
    if (file == NULL) continue;
    if (fgets(name, sizeof name, file) != NULL && strcmp(name, "kerf\n") == 0) {
      ++count;
      sched_getaffinity((pid_t)strtol(task->d_name, NULL, 10), sizeof its, &its);
      if (cpus != NULL) CPU_OR(cpus, cpus, &its);
    }
    fclose(file);
  }
  closedir(tasks);
  return count;
}

#endif
