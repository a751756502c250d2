/* A call-processing switch with call waiting, forwarding, screening and three-way calling.

   Telephones are not part of it: a test driver sends their events on `wire`.
   Each of eight planted bugs is on if its bit in BUGS is set, so -D BUGS=0 is the mended switch. */

#ifndef N
#define N 4                     /* lines; at least 4 */
#endif
#ifndef BUGS
#define BUGS 255
#endif
#ifndef JOURNAL
#define JOURNAL 2               /* conference records that fit in the journal */
#endif
#define PLANTED(n) ((BUGS & (1 << (n - 1))) != 0)

#define A 1
#define B 2
#define C 3
#define D 4
#define NOBODY 0
#define BRIDGES 1

/* What each line subscribes to. */
#define has_waiting(i)    (i == A)
#define has_three_way(i)  (i == A || i == D)
#define has_forwarding(i) (i == B || i == C)
#define has_screening(i)  (i == C)

mtype = { Idle, DialTone, Calling, Ringing, Talking, BusyTone, Parked, Waiting, Held, Bridged };
mtype = { lift, hang_up, dial, flash, forward_to, screen_out, no_waiting };

chan wire = [0] of { mtype, byte, byte };       /* event, line, the number dialled */

mtype state[N + 1] = Idle;
byte peer[N + 1];               /* the other end of a line's call */
byte second[N + 1];             /* its further party: waiting, held or bridged */
bool consulting[N + 1];         /* it made the second call itself */
bool timed[N + 1];              /* its ringing will time out */
bool beep[N + 1];               /* it hears the call-waiting tone */
bool meter[N + 1];              /* it is being charged */
bool waiting_off[N + 1];
bool wants_quiet[N + 1];        /* it asked for no call waiting; only properties read this */
byte forward[N + 1];
byte screened[N + 1];
byte bridges = BRIDGES;         /* free conference bridges */
byte journal;                   /* conference records that billing has not fetched */

/* For properties. */
#define EVERY(P)     (P(A) && P(B) && P(C) && P(D))
#define speaks(i)    (state[i] == Talking || state[i] == Held || state[i] == Bridged)
#define is_second(i) (state[i] == Waiting || state[i] == Held || state[i] == Bridged)
#define is_idle(i)   (state[i] == Idle)

inline drop_second(i) {
  if
  :: state[second[i]] == Bridged -> bridges++
  :: else
  fi;
  second[i] = NOBODY; consulting[i] = false; beep[i] = false
}

inline disconnect(i) {
  state[i] = BusyTone; peer[i] = NOBODY;
  meter[i] = meter[i] && PLANTED(1)
}

/* Line i goes back to its second party. */
inline take_second(i) {
  peer[i] = second[i];
  drop_second(i);
  meter[peer[i]] = meter[peer[i]] || state[peer[i]] == Waiting;
  state[i] = Talking; state[peer[i]] = Talking
}

/* Line i leaves the call with its peer. */
inline release_peer(i) {
  far = peer[i]; peer[i] = NOBODY;
  if
  :: state[i] == Calling -> state[far] = Idle; peer[far] = NOBODY; timed[far] = false
  :: state[i] == Talking && second[far] == NOBODY -> disconnect(far)
  :: state[i] == Talking && second[far] != NOBODY -> take_second(far)
  :: else
  fi
}

inline route() {
  far = number;
  do
  :: forward[far] != NOBODY && hops < 2 -> far = forward[far]; hops++
  :: else -> break
  od;
  if
  :: forward[far] != NOBODY && !PLANTED(3) -> far = line                  /* a loop of forwardings */
  :: else
  fi;
  if
  :: screened[(PLANTED(2) -> number : far)] == line -> far = line
  :: else
  fi;
  if
  :: state[far] == Idle ->
     state[line] = Calling; peer[line] = far;
     state[far] = Ringing; peer[far] = line;
     timed[far] = !(PLANTED(6) && hops == 2)
  :: state[far] == Talking && has_waiting(far) && !waiting_off[far] &&
     second[far] == NOBODY && second[peer[far]] == NOBODY && second[line] == NOBODY ->
     state[line] = Waiting; peer[line] = far;
     second[far] = line; beep[far] = true
  :: else -> state[line] = BusyTone
  fi
}

inline on_lift() {
  if
  :: state[line] == Ringing ->
     state[line] = Talking; state[peer[line]] = Talking;
     timed[line] = false; meter[peer[line]] = true
  :: else -> state[line] = DialTone
  fi
}

inline on_hang_up() {
  if
  :: is_second(line) && second[peer[line]] == line ->
     far = peer[line]; peer[line] = NOBODY;
     tone = beep[far] && PLANTED(4);
     drop_second(far);
     beep[far] = tone;
     meter[far] = meter[far] && state[far] == Talking
  :: else ->
     if
     :: state[line] == Talking && second[line] == NOBODY && second[peer[line]] == NOBODY ->
        journal = 0                                                       /* billing comes by after a plain call */
     :: else
     fi;
     release_peer(line)
  fi;
  far = second[line];
  if
  :: far != NOBODY ->
     drop_second(line);
     if
     :: PLANTED(5) && state[line] == Calling                              /* the held party is forgotten */
     :: else -> disconnect(far); meter[far] = false
     fi
  :: else
  fi;
  state[line] = Idle;
  meter[line] = false; beep[line] = false; waiting_off[line] = false; wants_quiet[line] = false
}

inline on_flash() {
  far = second[line];
  if
  :: far == NOBODY && state[line] == Talking && has_three_way(line) && second[peer[line]] == NOBODY ->
     second[line] = peer[line]; consulting[line] = true;
     state[peer[line]] = Held; state[line] = DialTone; peer[line] = NOBODY
  :: far != NOBODY && state[line] != Talking ->                           /* give up the second call */
     waiting_off[line] = waiting_off[line] && !(PLANTED(7) && state[line] == Calling);
     release_peer(line); take_second(line)
  :: far != NOBODY && state[line] == Talking && state[far] == Bridged ->  /* drop the added party */
     release_peer(line); take_second(line)
  :: far != NOBODY && state[line] == Talking && state[far] == Held && consulting[line] && bridges > 0 ->
     state[far] = Bridged; bridges--;
     journal = (journal >= JOURNAL + PLANTED(8) -> 1 : journal + 1)       /* a full journal is written out */
  :: far != NOBODY && state[line] == Talking && !consulting[line] ->      /* change over */
     meter[far] = meter[far] || state[far] == Waiting;
     second[line] = peer[line]; state[peer[line]] = Held;
     peer[line] = far; state[far] = Talking; beep[line] = false
  :: else
  fi
}

active proctype Switch() {
  mtype event;
  byte line, number, far, hops;
  bool tone;
end:
  do
  :: atomic {
       wire?event, line, number;
       d_step {
         if
         :: event == lift -> on_lift()
         :: event == hang_up -> on_hang_up()
         :: event == dial -> route()
         :: event == flash -> on_flash()
         :: event == forward_to -> forward[line] = (number == line -> NOBODY : number); state[line] = BusyTone
         :: event == screen_out -> screened[line] = (number == line -> NOBODY : number); state[line] = BusyTone
         :: event == no_waiting -> waiting_off[line] = true; wants_quiet[line] = true
         fi;
         event = 0; line = 0; number = 0; far = 0; hops = 0; tone = false
       }
     }
  od
}

/* One for each line: it ends unanswered ringing, and parks a receiver that is left off the hook. */
active [N] proctype Timer() {
  byte caller;
end:
  do
  :: d_step { timed[_pid] -> caller = peer[_pid]; state[caller] = BusyTone; peer[caller] = NOBODY;
              state[_pid] = Idle; peer[_pid] = NOBODY; timed[_pid] = false; caller = NOBODY }
  :: d_step { state[_pid] == BusyTone -> state[_pid] = Parked }
  od
}
