/* How trawl takes a checkpoint: pause the lanes, wait until no parcel is under way, have each lane make its
 * frontier durable, and only then commit. A crash goes back to the last commit. One unit of work passes from
 * lane to lane HOPS times, and must be neither lost nor doubled.
 * With -D NO_DRAIN the lanes save without waiting, and a crash can lose the work. */
#define LANES 2
#define HOPS 3

bool paused[LANES];
byte frontier[LANES] = { HOPS, 0 };  /* The hops that the work there has left; 0 if there is none. */
byte under_way[LANES];
byte sent[LANES], received[LANES];
byte done;

byte committed[LANES] = { HOPS, 0 };
byte committed_done;
byte crashes;

active [LANES] proctype Lane() {
end:
  do
  :: d_step { !paused[_pid] && frontier[_pid] > 1 -> under_way[1 - _pid] = frontier[_pid] - 1; frontier[_pid] = 0; sent[_pid]++ }
  :: d_step { !paused[_pid] && frontier[_pid] == 1 -> frontier[_pid] = 0; done++ }
  /* A paused lane still takes parcels in. */
  :: d_step { under_way[_pid] > 0 -> frontier[_pid] = under_way[_pid]; under_way[_pid] = 0; received[_pid]++ }
  od
}

#define WORK (done + (frontier[0] > 0) + (frontier[1] > 0) + (under_way[0] > 0) + (under_way[1] > 0))

active proctype Coordinator() {
  byte lane, all_sent, all_received, balanced_at;
  byte saved[LANES], saved_done;
  do
  :: {
       balanced_at = 255;
       do
       :: all_sent = 0; all_received = 0;
          for (lane : 0 .. LANES - 1) {
            d_step { paused[lane] = true; all_sent = all_sent + sent[lane]; all_received = all_received + received[lane] }
          }
#ifdef NO_DRAIN
          break
#else
          if
          :: all_sent == all_received && balanced_at == all_sent -> break
          :: else -> balanced_at = (all_sent == all_received -> all_sent : 255)
          fi
#endif
       od;
       for (lane : 0 .. LANES - 1) {
         d_step { saved[lane] = frontier[lane]; saved_done = done }
       }
       d_step { committed[0] = saved[0]; committed[1] = saved[1]; committed_done = saved_done };
       paused[0] = false;
       paused[1] = false
     } unless {
       d_step {
         crashes % 2 == 1 -> crashes++;
         frontier[0] = committed[0]; frontier[1] = committed[1]; done = committed_done;
         under_way[0] = 0; under_way[1] = 0; paused[0] = false; paused[1] = false;
         sent[0] = 0; sent[1] = 0; received[0] = 0; received[1] = 0
       }
     };
     assert(WORK == 1)
  od
}

/* An odd count means that everything is down. */
active proctype Power() {
end:
  do
  :: d_step { crashes < 4 && crashes % 2 == 0 -> crashes++ }
  od
}
