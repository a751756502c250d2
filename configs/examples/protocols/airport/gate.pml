/* The door is shut again behind each passenger. */
#include "methods.pml"

METHOD(gate_board, byte, bit);
METHOD(reader_read, byte, bool);
METHOD(door_open, bit, bit);
METHOD(door_shut, bit, bit);

active proctype gate() {
  byte passenger;
  bool listed;
end:
  do
  :: gate_board?passenger ->
     CALL(reader_read, passenger, listed);
     if
     :: listed -> CALL(door_open, 0, _); CALL(door_shut, 0, _)
     :: else
     fi;
     gate_board_return!0
  od
}
