/* It relies on its frame to be opened and shut in turn. */
#include "methods.pml"

METHOD(door_open, bit, bit);
METHOD(door_shut, bit, bit);

active proctype door() {
  bool open;
end:
  do
  :: door_open?_ -> assert(!open); open = true; door_open_return!0
  :: door_shut?_ -> assert(open); open = false; door_shut_return!0
  od
}
