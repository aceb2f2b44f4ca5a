/* Loads Kerf, uses it from a thread that lives on, and unloads it: nothing may be left behind. */
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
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

/* On a busy machine a worker may first run during the unloading. Every other round makes sure. */
static int workers_are_late;
static sem_t joining;
static void* (*late_routine)(void*);

static void* run_when_joined(void* argument) {
  sem_wait(&joining);
  sem_post(&joining);
  return late_routine(argument);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attr, void* (*routine)(void*),
                   void* arg) {
  if (workers_are_late) late_routine = routine, routine = run_when_joined;
  return ((__typeof__(&pthread_create))dlsym(RTLD_NEXT, __func__))(thread, attr, routine, arg);
}

int pthread_join(pthread_t th, void** thread_return) {
  sem_post(&joining);
  return ((__typeof__(&pthread_join))dlsym(RTLD_NEXT, __func__))(th, thread_return);
}

static pthread_key_t first_free_key(void) {
  pthread_key_t key = 0;
  check(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0, "no key is left");
  return key;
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
  const pthread_key_t free_key = first_free_key();
  long early_kib = 0;
  int status = -1;
  check(argc == 2, "usage: unloading LIBRARY");
  for (int i = 0; i < kSize * kSize; ++i) a[i] = 1;
  pthread_barrier_init(&turn, NULL, 2);
  sem_init(&joining, 0, 0);
  pthread_create(&caller, NULL, call_each_round, NULL);
  for (int round = 0; round < kRounds; ++round) {
    workers_are_late = round % 2;
    while (sem_trywait(&joining) == 0) continue;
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
    check(first_free_key() == free_key, "a key for thread-specific data outlived it");
    if (round == 3) early_kib = own_status("VmSize: %ld");
  }
  check(own_status("VmSize: %ld") - early_kib < 8192, "memory outlived it");
  if (fork() == 0) _exit(0);
  check(wait(&status) > 0 && status == 0, "a fork handler outlived it");
  pthread_barrier_wait(&turn);
  return pthread_join(caller, NULL);
}
