/* Call processing for a small telephone exchange. With RACE, a caller looks at the line that it wants
 * before it takes the lock. */
#include "exchange.h"

#include <assert.h>
#include <pthread.h>

#ifndef RACE
#define RACE 1
#endif

enum line_state { IDLE, DIALLING, CALLING, RINGING, TALKING, REFUSED };

unsigned char state[LINES];
unsigned char peer[LINES];
static pthread_mutex_t lines = PTHREAD_MUTEX_INITIALIZER;

static void lift(int line) {
  pthread_mutex_lock(&lines);
  if (state[line] == IDLE) {
    state[line] = DIALLING;
    play(line, DIAL_TONE);
  } else if (state[line] == RINGING) {
    assert(state[peer[line]] == CALLING);
    state[line] = TALKING;
    state[peer[line]] = TALKING;
    journal("answered", line);
  }
  pthread_mutex_unlock(&lines);
}

static void dial(int line, int number) {
#if RACE
  int is_free = state[number] == IDLE;
  pthread_mutex_lock(&lines);
#else
  pthread_mutex_lock(&lines);
  int is_free = state[number] == IDLE;
#endif
  if (state[line] == DIALLING) {
    if (is_barred(line, number)) is_free = 0;
    if (is_free) {
      peer[line] = number;
      peer[number] = line;
      state[line] = CALLING;
      state[number] = RINGING;
      play(line, RING_BACK);
      play(number, BELL);
    } else {
      state[line] = REFUSED;
      play(line, BUSY_TONE);
    }
  }
  pthread_mutex_unlock(&lines);
}

static void hang_up(int line) {
  pthread_mutex_lock(&lines);
  if (state[line] == CALLING) {
    assert(peer[peer[line]] == line);
    state[peer[line]] = IDLE;
  }
  if (state[line] == TALKING) {
    state[peer[line]] = REFUSED;
    journal("cleared", line);
  }
  if (state[line] != RINGING) state[line] = IDLE;
  pthread_mutex_unlock(&lines);
}

void serve_line(int line) {
  for (;;) {
    int message;
    message = wait_for_signal(line);
    switch (message % 4) {
      case OFF_HOOK: lift(line); break;
      case ON_HOOK: hang_up(line); break;
      case DIGITS: dial(line, message / 4); break;
    }
  }
}
