/* One thread for each method. An entry is in the journal before it is in the store. */
#include "methods.pml"

METHOD(list_add, byte, bit);
METHOD(list_find, byte, bool);
METHOD(journal_append, byte, bit);
METHOD(store_write, byte, bit);
METHOD(store_read, byte, bool);

active proctype adder() {
  byte passenger;
end:
  do
  :: list_add?passenger ->
     CALL(journal_append, passenger, _);
     CALL(store_write, passenger, _);
     list_add_return!0
  od
}

active proctype finder() {
  byte passenger;
  bool found;
end:
  do
  :: list_find?passenger -> CALL(store_read, passenger, found); list_find_return!found
  od
}
