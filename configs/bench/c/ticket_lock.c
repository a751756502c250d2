// N threads each add to a total twice, under a ticket lock made of C11 atomics.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int next_ticket, serving;
int total;

void *add_twice(void *unused) {
  for (int round = 0; round < 2; round++) {
    int ticket = atomic_fetch_add(&next_ticket, 1);
    while (serving != ticket) continue;
    total++;
    serving = ticket + 1;
  }
  return 0;
}

int main(void) {
  pthread_t threads[N];
  for (int i = 0; i < N; i++) pthread_create(&threads[i], 0, add_twice, 0);
  for (int i = 0; i < N; i++) pthread_join(threads[i], 0);
  assert(total == 2 * N);
}
