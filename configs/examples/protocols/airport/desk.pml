/* The pass is printed while the passenger is added to the list. Seat 0 means that the flight is full. */
#include "methods.pml"

METHOD(desk_enter, byte, bit);
METHOD(papers_verify, byte, bool);
METHOD(seats_take, bit, byte);
METHOD(list_add, byte, bit);
METHOD(printer_pass, bit, bit);
METHOD(printer_tag, bit, bit);
METHOD(bags_drop, byte, bit);

bool printing;

active proctype desk() {
  byte passenger, seat;
  bool valid;
end:
  do
  :: desk_enter?passenger ->
     seat = 0;
     CALL(papers_verify, passenger, valid);
     if
     :: valid -> CALL(seats_take, 0, seat)
     :: else
     fi;
     if
     :: seat > 0 ->
        printing = true;
        CALL(list_add, passenger, _);
        !printing;
        if
        :: CALL(printer_tag, 0, _); CALL(bags_drop, passenger, _)
        :: skip
        fi
     :: else
     fi;
     desk_enter_return!0
  od
}

active proctype assistant() {
end:
  do
  :: printing -> CALL(printer_pass, 0, _); printing = false
  od
}
