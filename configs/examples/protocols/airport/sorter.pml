/* There are two chutes. */
#include "methods.pml"

METHOD(sorter_route, byte, bit);
METHOD(belt_carry, byte, bit);

active proctype sorter() {
  byte owner;
end:
  do
  :: sorter_route?owner -> CALL(belt_carry, owner % 2, _); sorter_route_return!0
  od
}
