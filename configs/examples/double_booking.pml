/* Two customers book the last seat. The server answers questions and takes bookings in separate
 * messages, so both can hear "free" before either books. The trace shows the assertion failing.
 *
 *   trawl check configs/examples/double_booking.pml
 */
mtype = { ask, book, free, taken };

chan requests = [2] of { mtype, byte };
chan answers[2] = [1] of { mtype };

active [2] proctype customer() {
  requests!ask(_pid);
  if
  :: answers[_pid]?free -> requests!book(_pid)
  :: answers[_pid]?taken
  fi
}

active proctype server() {
  short seats = 1;
  byte who;
end:
  do
  :: requests?ask(who) -> answers[who]!(seats > 0 -> free : taken)
  :: requests?book(who) -> seats--; assert(seats >= 0)
  od
}
