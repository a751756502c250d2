/* Mutual exclusion by a filter lock: N processes climb N - 1 levels. Shared variables only. */
#ifndef N
#define N 4
#endif

byte level[N];
byte waiter[N];
byte inside;

active [N] proctype Climber() {
  byte rung, rival;
  do
  :: rung = 1;
     do
     :: rung < N ->
        level[_pid] = rung;
        waiter[rung] = _pid;
        rival = 0;
        do
        :: d_step { rival < N && (rival == _pid || level[rival] < rung || waiter[rung] != _pid) -> rival++ }
        :: rival == N -> break
        od;
        rung++
     :: else -> break
     od;
     atomic { inside++; assert(inside == 1) };
     d_step { inside--; level[_pid] = 0 }
  od
}
