/* Loads Kerf, uses it from a thread that lives on, and unloads it: nothing may be left behind. */
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "status.h"

enum { kSize = 300, kRounds = 40 };
static float a[kSize * kSize], c[kSize * kSize];
static void* library;
static pthread_barrier_t turn;

static void check(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "FAILED: %s\n", what);
  exit(1);
}

static void* call_each_round(void* unused) {
  for (int round = 0; round < kRounds; ++round) {
    pthread_barrier_wait(&turn);
    ((int (*)(int))dlsym(library, "kerf_set_num_threads_local"))(4);
    c[kSize] = 0;
    ((__typeof__(&cblas_sgemm))dlsym(library, "cblas_sgemm"))(CblasColMajor, CblasTrans, CblasTrans,
                                                              kSize, kSize, kSize, 1, a, kSize, a,
                                                              kSize, 0, c, kSize);
    check(c[kSize] == kSize, "a wrong product");
    pthread_barrier_wait(&turn);
  }
  pthread_barrier_wait(&turn); /* It ends after the last unloading. */
  return unused;
}

int main(int argc, char** argv) {
  pthread_t caller;
  long early_kib = 0;
  int status = -1;
  check(argc == 2, "usage: unloading LIBRARY");
  for (int i = 0; i < kSize * kSize; ++i) a[i] = 1;
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&caller, NULL, call_each_round, NULL);
  for (int round = 0; round < kRounds; ++round) {
    library = dlopen(argv[1], RTLD_NOW);
    check(library != NULL && own_status("Threads: %ld") == 2,
          "loading failed, or started a thread");
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    check(own_status("Threads: %ld") == 5, "the call started no workers");
    dlclose(library);
    check(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == NULL, "it is still loaded");
    /* A joined thread stays listed for a moment. */
    for (int wait = 0; wait < 1000 && own_status("Threads: %ld") > 2; ++wait) usleep(5000);
    check(own_status("Threads: %ld") == 2, "workers outlived it");
    if (round == 3) early_kib = own_status("VmSize: %ld");
  }
  check(own_status("VmSize: %ld") - early_kib < 8192, "memory outlived it");
  if (fork() == 0) _exit(0);
  check(wait(&status) > 0 && status == 0, "a fork handler outlived it");
  pthread_barrier_wait(&turn);
  return pthread_join(caller, NULL);
}
