/* A driver in C: each line may signal anything at any time, and all callers want the last line. */
#include <pthread.h>

#include "exchange.h"

_Bool __VERIFIER_nondet_bool(void);

int wait_for_signal(int line) {
  if (line != LINES - 1 && __VERIFIER_nondet_bool()) return DIGITS + 4 * (LINES - 1);
  return __VERIFIER_nondet_bool() ? OFF_HOOK : ON_HOOK;
}

static void *line_thread(void *line) {
  serve_line((int)(long)line);
  return 0;
}

int main(void) {
  pthread_t thread;
  for (long line = 1; line < LINES; line++) pthread_create(&thread, 0, line_thread, (void *)line);
  serve_line(0);
}
