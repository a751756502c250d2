/* How trawl's coordinator learns that a search is over: it polls the lanes in waves, and believes two waves
 * in a row in which every lane is idle and the same number of parcels has been sent and received.
 * With -D ONE_WAVE it believes the first, and can stop while a lane still has work. */
#define LANES 3
#define PARCELS 3

bool busy[LANES] = { true, false, false };
byte sent[LANES], received[LANES];
byte under_way[LANES];  /* Parcels to each lane, which may arrive at any time. */
byte budget = PARCELS;
bool finished;

active [LANES] proctype Lane() {
end:
  do
  :: d_step { busy[_pid] && budget > 0 -> budget--; sent[_pid]++; under_way[(_pid + 1) % LANES]++ }
  :: d_step { busy[_pid] && budget > 0 -> budget--; sent[_pid]++; under_way[(_pid + 2) % LANES]++ }
  :: d_step { busy[_pid] -> busy[_pid] = false }
  :: d_step { under_way[_pid] > 0 -> under_way[_pid]--; received[_pid]++; busy[_pid] = true }
  od
}

/* A lane answers at a moment of its own, so a wave is no snapshot. */
#define ANSWER(lane) d_step { \
    !answered[lane] -> answered[lane] = true; \
    all_sent = all_sent + sent[lane]; all_received = all_received + received[lane]; \
    any_busy = any_busy || busy[lane] }

active proctype Coordinator() {
  bool answered[LANES], any_busy;
  byte all_sent, all_received;
  byte balanced_at = 255;
  do
  :: ANSWER(0)
  :: ANSWER(1)
  :: ANSWER(2)
  :: d_step {
       answered[0] && answered[1] && answered[2];
       if
       :: !any_busy && all_sent == all_received ->
#ifdef ONE_WAVE
          finished = true
#else
          finished = (balanced_at == all_sent);
          balanced_at = all_sent
#endif
       :: else -> balanced_at = 255
       fi;
       answered[0] = false; answered[1] = false; answered[2] = false;
       any_busy = false; all_sent = 0; all_received = 0
     };
     if
     :: finished -> break
     :: else
     fi
  od;
  assert(!busy[0] && !busy[1] && !busy[2] && under_way[0] + under_way[1] + under_way[2] == 0)
}

/* Under --fair. */
ltl ends { <> finished }
