/* After a new library has come, one thread calls Kerf while another waits for it inside the loader.
 */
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

int main(void) {
  pthread_t thread;
  sem_init(&inside, 0, 0), sem_init(&done, 0, 0);
  check(dlopen("libgomp.so.1", RTLD_NOW) != NULL, "no libgomp");
  pthread_create(&thread, NULL, walk, NULL);
  sem_wait(&inside);
  multiply(), multiply();
  sem_post(&done);
  return pthread_join(thread, NULL);
}
