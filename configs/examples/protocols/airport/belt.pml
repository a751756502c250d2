/* A bag that comes while the motor is off is carried by hand. */
#include "methods.pml"

METHOD(line_start, bit, bit);
METHOD(line_stop, bit, bit);
METHOD(belt_carry, byte, bit);

bool running, loaded;
bool used[2];

active proctype motor() {
  line_start?_;
  running = true;
  line_start_return!0;
  line_stop?_;
  atomic { !loaded -> running = false }
  line_stop_return!0
}

active proctype carrier() {
  byte chute;
end:
  do
  :: belt_carry?chute ->
     loaded = running;
     used[chute] = true;
     assert(running || !loaded);
     loaded = false;
     belt_carry_return!0
  od
}
