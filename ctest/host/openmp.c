/* An OpenMP program that takes its steps from the command line. It is also built as a plugin. */
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <omp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "product.h"

static int threads_are_refused;

int pthread_create(pthread_t* thread, const pthread_attr_t* attr, void* (*routine)(void*),
                   void* arg) {
  if (threads_are_refused) return EAGAIN;
  return ((__typeof__(&pthread_create))dlsym(RTLD_NEXT, __func__))(thread, attr, routine, arg);
}

/* The team's other thread keeps a rounding mode of its own, which Kerf must neither use nor change.
 */
static void region(void) {
  static _Thread_local int visits;
#pragma omp parallel
  if (omp_get_thread_num() == 1) {
    check(visits++ == 0 || fegetround() == FE_UPWARD, "a mode was changed");
    volatile double one = 1, tiny = 1e-30;
    check(visits == 1 || one + tiny > 1, "a mode was changed");
    fesetround(FE_UPWARD);
  }
}

/* With the team's threads asleep between regions, their CPU time shows who did the work. */
static void print_whether_the_team_works(void) {
  clockid_t clock = 0;
  struct timespec before, after;
#pragma omp parallel
  if (omp_get_thread_num() == 1) pthread_getcpuclockid(pthread_self(), &clock);
  enum { kLong = 1400 }; /* Enough to be worth waking them. */
  static double a[kLong * kLong], c[kLong * kLong];
  long nanoseconds = 0;
  clock_gettime(clock, &before);
  for (int turn = 0; turn < 3 && nanoseconds < 5000000; ++turn) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, kLong, kLong, kLong, 1, a, kLong, a, kLong,
                0, c, kLong);
    clock_gettime(clock, &after);
    nanoseconds = (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec;
  }
  puts(nanoseconds >= 5000000 ? "shared" : "alone");
}

static void* multiply_while_pinned(void* unused) {
  cpu_set_t one = {0}, after;
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  multiply();
  sched_getaffinity(0, sizeof after, &after);
  check(CPU_EQUAL(&one, &after), "the caller's affinity was changed");
  return unused;
}

/* As systemd's @system-service does. */
static void forbid_mincore(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mincore, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  const struct sock_fprog filter = {4, steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  check(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0, "no filter");
}

void step(const char* word) {
  pthread_t thread;
  cpu_set_t cpus = {0};
  int status = -1;
  if (strcmp(word, "region") == 0) region();
  if (strcmp(word, "multiply") == 0) multiply();
  if (strcmp(word, "share") == 0) print_whether_the_team_works();
  if (strcmp(word, "pinned") == 0)
    pthread_create(&thread, NULL, multiply_while_pinned, NULL), pthread_join(thread, NULL);
  if (strcmp(word, "setenv") == 0) setenv("OMP_NUM_THREADS", "1", 1);
  if (strcmp(word, "filter") == 0) forbid_mincore();
  if (strcmp(word, "refuse") == 0) threads_are_refused = 1;
  if (strcmp(word, "workers") == 0) printf("%d\n", kerf_workers(NULL));
  if (strcmp(word, "cpus") == 0) kerf_workers(&cpus), printf("%d\n", CPU_COUNT(&cpus));
  if (strcmp(word, "limit") == 0) printf("%d\n", kerf_get_num_threads());
  if (strncmp(word, "omp=", 4) == 0) omp_set_num_threads(word[4] - '0');
  if (strncmp(word, "kerf=", 5) == 0) kerf_set_num_threads(word[5] - '0');
  if (strcmp(word, "nested") == 0) {
#pragma omp parallel
    multiply();
  }
  fflush(stdout);
  /* The child takes the steps that follow. */
  if (strcmp(word, "fork") == 0 && fork() != 0) wait(&status), _exit(status != 0);
  alarm(30);
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) step(argv[i]);
  fflush(stdout);
  _exit(0);
}
