/* Each entry is kept twice, and a lock hides the moment when the copies differ. */
#include "methods.pml"

METHOD(store_write, byte, bit);
METHOD(store_read, byte, bool);

bool main_copy[4], spare_copy[4], locked;

inline lock() { atomic { !locked -> locked = true } }

active proctype writer() {
  byte key;
end:
  do
  :: store_write?key ->
     lock();
     main_copy[key] = true;
     spare_copy[key] = true;
     locked = false;
     store_write_return!0
  od
}

active proctype reader() {
  byte key;
  bool found;
end:
  do
  :: store_read?key ->
     lock();
     found = main_copy[key];
     assert(found == spare_copy[key]);
     locked = false;
     store_read_return!found
  od
}
