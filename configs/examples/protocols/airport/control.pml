/* The belt runs only while there is power. */
#include "methods.pml"

METHOD(ops_open, bit, bit);
METHOD(ops_close, bit, bit);
METHOD(power_on, bit, bit);
METHOD(power_off, bit, bit);
METHOD(line_start, bit, bit);
METHOD(line_stop, bit, bit);

active proctype control() {
  ops_open?_;
  CALL(power_on, 0, _);
  CALL(line_start, 0, _);
  ops_open_return!0;
  ops_close?_;
  CALL(line_stop, 0, _);
  CALL(power_off, 0, _);
  ops_close_return!0
}
