/* A lift that sweeps up and down. It never moves with its door open. It serves every call, but only if
 * it gets to run: the second formula needs --fair.
 *
 *   trawl check configs/examples/lift.pml
 *   trawl check configs/examples/lift.pml --fair
 */
#define FLOORS 4

bool called[FLOORS];
bool door_open, moving;
byte floor;

active proctype passengers() {
  byte at;
  do
  :: select (at : 0 .. FLOORS - 1);
     called[at] = true
  od
}

active proctype lift() {
  short direction = 1;
  do
  :: if
     :: called[floor] -> door_open = true; called[floor] = false; door_open = false
     :: else
     fi;
     direction = (floor == 0 -> 1 : (floor == FLOORS - 1 -> -1 : direction));
     moving = true;
     floor = floor + direction;
     moving = false
  od
}

ltl closed_while_moving { [] (moving -> !door_open) }
ltl top_floor_served { [] (called[FLOORS - 1] -> <> (door_open && floor == FLOORS - 1)) }
