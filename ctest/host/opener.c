/* Takes steps, as Python would. A path opens that module privately and calls its run(). Others:
 *   thread              Starts an idle thread.
 *   lazy, global, deep  Opens the next module so.
 *   close               Closes the last module.
 *   kerf=PATH           Opens Kerf and turns it on, as `import kerf_blas` does.
 *   on, off             Turns it on or off.
 *   flicker             Does both many times, while threads call the last module.
 *   quiet               From now on, calls no run().
 *   together            Has a thread for each module make its first calls, all at once.
 *   fork                Calls the last module in a forked child, while a thread is in the loader.
 */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *last, *opened[64];
static int opened_count;
static pthread_barrier_t start;
static _Atomic int is_flickering;

static void* open_or_exit(const char* path, int flags) {
  void* handle = dlopen(path, flags);
  if (handle == NULL) exit(puts(dlerror()));
  return handle;
}

static void set_active(int active) {
  ((void (*)(int))dlsym(RTLD_DEFAULT, "kerf_private_set_active"))(active);
}

static void* idle(void* unused) { return pause(), unused; }

static void* keep_calling(void* who_serves) {
  char letters[4] = "";
  while (is_flickering && strchr(letters, '!') == NULL) ((void (*)(char*))who_serves)(letters);
  if (strchr(letters, '!') != NULL) puts(letters);
  return NULL;
}

static void flicker(void) {
  pthread_t threads[3];
  is_flickering = 1;
  for (int i = 0; i < 3; ++i)
    pthread_create(&threads[i], NULL, keep_calling, dlsym(last, "who_serves"));
  for (int turn = 0; turn < 2000; ++turn) {
    set_active(turn % 2);
    if (turn % 8 == 0) dlclose(open_or_exit("libresolv.so.2", RTLD_NOW));
  }
  is_flickering = 0;
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
}

static void* call_at_the_start(void* who_serves) {
  char letters[4] = "";
  pthread_barrier_wait(&start);
  ((void (*)(char*))who_serves)(letters);
  return strdup(letters);
}

static void call_together(void) {
  pthread_t threads[64];
  pthread_barrier_init(&start, NULL, opened_count);
  for (int i = 0; i < opened_count; ++i)
    pthread_create(&threads[i], NULL, call_at_the_start, dlsym(opened[i], "who_serves"));
  for (int i = 0; i < opened_count; ++i) {
    void* letters = NULL;
    pthread_join(threads[i], &letters);
    puts(letters);
  }
}

static int stay(struct dl_phdr_info* library, size_t size, void* unused) {
  (void)library, (void)size, (void)unused;
  pthread_barrier_wait(&start);
  return pause();
}

static void* stay_in_the_loader(void* unused) { return dl_iterate_phdr(stay, unused), NULL; }

static void call_in_a_child(void) {
  void (*run)(void) = (void (*)(void))dlsym(last, "run");
  pthread_t thread;
  pthread_barrier_init(&start, NULL, 2);
  pthread_create(&thread, NULL, stay_in_the_loader, NULL);
  pthread_barrier_wait(&start);
  if (fork() == 0) alarm(20), run();
  wait(NULL);
  _exit(0);
}

int main(int count, char** steps) {
  int flags = RTLD_NOW, is_quiet = 0;
  pthread_t thread;
  setbuf(stdout, NULL);
  for (int i = 1; i < count; ++i) {
    const char* step = steps[i];
    if (strcmp(step, "thread") == 0) {
      pthread_create(&thread, NULL, idle, NULL);
    } else if (strcmp(step, "lazy") == 0) {
      flags = RTLD_LAZY;
    } else if (strcmp(step, "global") == 0) {
      flags |= RTLD_GLOBAL;
    } else if (strcmp(step, "deep") == 0) {
      flags |= RTLD_DEEPBIND;
    } else if (strcmp(step, "close") == 0) {
      dlclose(last);
    } else if (strncmp(step, "kerf=", 5) == 0) {
      open_or_exit(step + 5, RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
      set_active(1);
    } else if (strcmp(step, "on") == 0 || strcmp(step, "off") == 0) {
      set_active(strcmp(step, "on") == 0);
    } else if (strcmp(step, "flicker") == 0) {
      flicker();
    } else if (strcmp(step, "quiet") == 0) {
      is_quiet = 1;
    } else if (strcmp(step, "together") == 0) {
      call_together();
    } else if (strcmp(step, "fork") == 0) {
      call_in_a_child();
    } else {
      opened[opened_count++ % 64] = last = open_or_exit(step, flags);
      flags = RTLD_NOW;
      void (*run)(void) = (void (*)(void))dlsym(last, "run");
      if (run != NULL && !is_quiet) run();
    }
  }
  return 0;
}
