/* A ticket lock. It holds: no two workers are ever in the critical section together.
 *
 *   trawl check configs/examples/ticket_lock.pml -D WORKERS=5
 */
#ifndef WORKERS
#define WORKERS 3
#endif

byte next_ticket, now_serving;
byte inside;

inline acquire(ticket) {
  atomic { ticket = next_ticket; next_ticket = (next_ticket + 1) % WORKERS }
  now_serving == ticket
}

inline release() {
  now_serving = (now_serving + 1) % WORKERS
}

active [WORKERS] proctype worker() {
  byte mine;
  do
  :: acquire(mine);
     inside++;
     assert(inside == 1);
     inside--;
     release()
  od
}
