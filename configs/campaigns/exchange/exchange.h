#ifndef EXCHANGE_H
#define EXCHANGE_H

#ifndef LINES
#define LINES 3
#endif

enum signal { OFF_HOOK, ON_HOOK, DIGITS };
enum tone { SILENCE, DIAL_TONE, RING_BACK, BUSY_TONE, BELL };

/* The line cards. wait_for_signal returns the number dialled beside the signal: signal + 4 * number. */
int wait_for_signal(int line);
void play(int line, enum tone tone);

/* The back office. */
int is_barred(int line, int number);
void journal(const char *what, int line);

/* Serves one line for ever. Each line has a thread of its own. */
void serve_line(int line);

#endif
