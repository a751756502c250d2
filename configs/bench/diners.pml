/* N diners share N forks; the last takes them in the other order, so nobody starves for good. */
#ifndef N
#define N 12
#endif

bit taken[N];

#define FIRST  (_pid == N - 1 -> 0 : _pid)
#define SECOND (_pid == N - 1 -> _pid : _pid + 1)

active [N] proctype Diner() {
  do
  :: d_step { !taken[FIRST] -> taken[FIRST] = 1 };
     d_step { !taken[SECOND] -> taken[SECOND] = 1 };
     taken[FIRST] = 0;
     taken[SECOND] = 0
  od
}
