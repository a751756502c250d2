/* A go-back-N sender with a window of N, over buffered links that lose frames and acknowledgements. */
#ifndef N
#define N 2
#endif
#define M (N + 1)

chan sent = [N] of { byte };
chan arrived = [N] of { byte };
chan acked = [2] of { byte };
chan returned = [2] of { byte };

active proctype Sender() {
  byte base, next, ack;
  do
  :: (next + M - base) % M < N -> sent!next; next = (next + 1) % M
  :: returned?ack -> base = ack; next = ack
  :: next != base -> next = base
  od
}

proctype Link(chan from, to) {
  byte frame;
  do
  :: from?frame ->
     if
     :: to!frame
     :: skip
     fi
  od
}

active proctype Receiver() {
  byte expected, frame;
  do
  :: arrived?frame ->
     if
     :: frame == expected -> expected = (expected + 1) % M
     :: else
     fi;
     acked!expected
  od
}

init { atomic { run Link(sent, arrived); run Link(acked, returned) } }
