// Three workers take jobs from a queue with one slot. As written it is correct. Each of these breaks it:
//   -D WAIT=if                     a thread that wakes does not look again
//   -D WAKE=pthread_cond_signal    the one thread that is woken may be the wrong one
#include <assert.h>
#include <pthread.h>

#ifndef WAIT
#define WAIT while
#endif
#ifndef WAKE
#define WAKE pthread_cond_broadcast
#endif

enum { workers = 3 };

static struct {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  int job;  // 0 if there is none.
} queue = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static int done;

static void put(int job) {
  pthread_mutex_lock(&queue.lock);
  WAIT (queue.job != 0) pthread_cond_wait(&queue.changed, &queue.lock);
  assert(queue.job == 0);
  queue.job = job;
  WAKE(&queue.changed);
  pthread_mutex_unlock(&queue.lock);
}

static void *work(void *unused) {
  pthread_mutex_lock(&queue.lock);
  WAIT (queue.job == 0) pthread_cond_wait(&queue.changed, &queue.lock);
  done += queue.job;
  queue.job = 0;
  WAKE(&queue.changed);
  pthread_mutex_unlock(&queue.lock);
  return 0;
}

int main(void) {
  pthread_t threads[workers];
  for (int i = 0; i < workers; i++) pthread_create(&threads[i], 0, work, 0);
  for (int job = 1; job <= workers; job++) put(job);
  for (int i = 0; i < workers; i++) pthread_join(threads[i], 0);
  assert(done == workers * (workers + 1) / 2);
}
