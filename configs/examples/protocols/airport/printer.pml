/* A tag takes two sheets, and the tray is refilled before it runs short. */
#include "methods.pml"

METHOD(printer_pass, bit, bit);
METHOD(printer_tag, bit, bit);

byte sheets = 4;

inline use(count) {
  if
  :: sheets < 2 -> sheets = 4
  :: else
  fi;
  assert(sheets >= count);
  sheets = sheets - count
}

active proctype printer() {
end:
  do
  :: printer_pass?_ -> use(1); printer_pass_return!0
  :: printer_tag?_ -> use(2); printer_tag_return!0
  od
}
