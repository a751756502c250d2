// A mailbox with one slot runs for ever, and counts its letters. With LOSES, a letter may replace another.
#include <assert.h>

int __VERIFIER_nondet_int(void);

int sent, received, full;

int main(void) {
  for (;;) {
    if (__VERIFIER_nondet_int()) {
      if (full && !LOSES) continue;
      sent++;
      full = 1;
    } else if (full) {
      received++;
      full = 0;
      assert(received == sent);
    }
  }
}
