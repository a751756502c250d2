/* Only a clear bag is sorted. */
#include "methods.pml"

METHOD(bags_drop, byte, bit);
METHOD(scanner_scan, bit, bool);
METHOD(police_alert, bit, bit);
METHOD(sorter_route, byte, bit);

active proctype drop() {
  byte owner;
  bool clear;
end:
  do
  :: bags_drop?owner ->
     CALL(scanner_scan, 0, clear);
     if
     :: clear -> CALL(sorter_route, owner, _)
     :: else -> CALL(police_alert, 0, _)
     fi;
     bags_drop_return!0
  od
}
