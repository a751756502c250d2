/* Any bag may be found clear or not. */
#include "methods.pml"

METHOD(scanner_scan, bit, bool);

active proctype scanner() {
end:
  do
  :: scanner_scan?_ ->
     if
     :: scanner_scan_return!true
     :: scanner_scan_return!false
     fi
  od
}
