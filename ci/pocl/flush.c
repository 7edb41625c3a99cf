/* Linked into PoCL for gcov. A worker that is killed or crashes does not write its counters at exit. */
#include <pthread.h>
#include <unistd.h>

void __gcov_dump(void);
void __gcov_reset(void);

static void *flush_counters_periodically(void *unused) {
  for (;;) {
    sleep(3);
    __gcov_dump();
    __gcov_reset();
  }
  return unused;
}

__attribute__((constructor)) static void start_flush_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, flush_counters_periodically, NULL);
}
