/* Passenger 0 has no papers. */
#include "methods.pml"

METHOD(papers_verify, byte, bool);

active proctype papers() {
  byte passenger;
end:
  do
  :: papers_verify?passenger -> papers_verify_return!(passenger > 0)
  od
}
