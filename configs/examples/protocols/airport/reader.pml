/* A pass is good once. */
#include "methods.pml"

METHOD(reader_read, byte, bool);
METHOD(list_find, byte, bool);

active proctype reader() {
  byte passenger;
  bool listed, boarded[4];
end:
  do
  :: reader_read?passenger ->
     CALL(list_find, passenger, listed);
     reader_read_return!(listed && !boarded[passenger]);
     boarded[passenger] = boarded[passenger] || listed
  od
}
