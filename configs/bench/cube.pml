/* Three counters that each go round N values: N * N * N states, with little work for each. */
#ifndef N
#define N 1000
#endif

short count[3];

active [3] proctype Counter() {
  do
  :: count[_pid] = (count[_pid] + 1) % N
  od
}
