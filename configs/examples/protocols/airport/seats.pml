/* Hands out three seats, and then answers 0. */
#include "methods.pml"

METHOD(seats_take, bit, byte);

active proctype seats() {
  byte taken;
end:
  do
  :: seats_take?_ ->
     if
     :: taken < 3 -> taken++; seats_take_return!taken
     :: else -> seats_take_return!0
     fi
  od
}
