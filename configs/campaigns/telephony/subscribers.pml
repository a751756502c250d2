/* A test driver: subscribers who do whatever their telephones allow, or with PLAIN only make and take calls. */

#define me (_pid - N)
#define on_hook (state[me] == Idle || state[me] == Ringing)

inline any_number(event) {
  if
  :: wire!event, me, A
  :: wire!event, me, B
  :: wire!event, me, C
  :: wire!event, me, D
  fi
}

/* A subscriber acts in one step: nothing comes between looking at the telephone and using it. */
active [N] proctype Phone() {
end:
  do
  :: atomic { on_hook -> wire!lift, me, 0 }
  :: atomic { !on_hook -> wire!hang_up, me, 0 }
  :: atomic { state[me] == DialTone -> any_number(dial) }
  :: d_step { state[me] != Parked -> skip }      /* waits, so that fairness forces nobody to act */
#ifndef PLAIN
  :: atomic { !on_hook && (has_waiting(me) || has_three_way(me)) -> wire!flash, me, 0 }
  :: atomic { state[me] == DialTone && has_forwarding(me) -> any_number(forward_to) }
  :: atomic { state[me] == DialTone && has_screening(me) -> any_number(screen_out) }
  :: atomic { state[me] == DialTone && has_waiting(me) && second[me] == NOBODY -> wire!no_waiting, me, 0 }
#endif
  od
}
