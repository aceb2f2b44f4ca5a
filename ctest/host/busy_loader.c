/* One thread calls Kerf while another is busy in the loader: with an argument, opening and closing
 * that library; with none, waiting there for the call. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>

#include "product.h"

static sem_t inside, done;

static int wait_for_the_call(struct dl_phdr_info* library, size_t size, void* unused) {
  (void)library, (void)size, (void)unused;
  sem_post(&inside);
  return sem_wait(&done) + 1;
}

static void* walk(void* unused) { return dl_iterate_phdr(wait_for_the_call, unused), NULL; }

static _Atomic int reloads;

static void* reload(void* name) {
  for (; reloads < 3000; ++reloads) dlclose(dlopen(name, RTLD_NOW));
  return NULL;
}

int main(int argc, char** argv) {
  static double x[40000];
  pthread_t thread;
  if (argc > 1) {
    pthread_create(&thread, NULL, reload, argv[1]);
    while (reloads < 3000) cblas_ddot(40000, x, 1, x, 1);
    return pthread_join(thread, NULL);
  }
  sem_init(&inside, 0, 0), sem_init(&done, 0, 0);
  check(dlopen("libgomp.so.1", RTLD_NOW) != NULL, "no libgomp");
  pthread_create(&thread, NULL, walk, NULL);
  sem_wait(&inside);
  multiply(), multiply();
  sem_post(&done);
  return pthread_join(thread, NULL);
}
