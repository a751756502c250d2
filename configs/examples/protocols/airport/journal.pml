/* A ring of the last three entries. */
#include "methods.pml"

METHOD(journal_append, byte, bit);

active proctype journal() {
  byte ring[3], next;
end:
  do
  :: journal_append?ring[next] -> next = (next + 1) % 3; journal_append_return!0
  od
}
