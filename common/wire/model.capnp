@0xe12c3e9f7122c8c4;
# The pivot model. common/model/model.hpp says what each field means.
#
# Tables are flat lists. An id is an index into one, and 0xffffffff is none. A Kind is the number of an
# enumerator of the C++ enumeration.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("trawl::wire");

using Id = UInt32;
using Kind = UInt8;

struct Count {
  name @0 :Text;
  value @1 :UInt64;
}

struct Position {
  file @0 :Id;
  line @1 :UInt32;
  column @2 :UInt32;
}

struct SourceFile {
  path @0 :Text;
  text @1 :Text;
}

struct Variable {
  name @0 :Text;
  sort @1 :Kind;
  low @2 :Int64;
  high @3 :Int64;
  dimensions @4 :List(UInt32);
  role @5 :Kind;
  owner @6 :Id;
  enumeration @7 :Id;
  position @8 :Position;
}

struct Enumerator {
  value @0 :Int64;
  name @1 :Text;
}

struct Enumeration {
  names @0 :List(Enumerator);
}

struct Expr {
  op @0 :Kind;
  sort @1 :Kind;
  first @2 :Id;
  second @3 :Id;
  third @4 :Id;
  variable @5 :Id;
  site @6 :Id;
  value @7 :Int64;
}

struct Stmt {
  kind @0 :Kind;
  id @1 :Id;
  site @2 :Id;
  exprs @3 :List(Id);
  children @4 :List(Id);
  keys @5 :List(Int64);
}

struct Routine {
  name @0 :Text;
  body @1 :Id;
  position @2 :Position;
}

struct Location {
  name @0 :Text;
  position @1 :Position;
  moves @2 :Id;
  drawn @3 :Bool;
}

struct Machine {
  name @0 :Text;
  type @1 :Text;
  control @2 :Id;
  locations @3 :List(Location);
  observer @4 :Bool;
  position @5 :Position;
}

struct Transition {
  machine @0 :Id;
  source @1 :UInt32;
  target @2 :UInt32;
  label @3 :Text;
  position @4 :Position;
  written @5 :Bool;
}

struct Site {
  kind @0 :Kind;
  position @1 :Position;
  message @2 :Text;
  key @3 :UInt32;
}

struct Event {
  kind @0 :Kind;
  name @1 :Text;
  machine @2 :Id;
  enumerations @3 :List(Id);
}

struct Link {
  name @0 :Text;
  kind @1 :Kind;
  receivers @2 :UInt32;
}

struct Formula {
  kind @0 :Kind;
  atom @1 :Id;
  left @2 :Id;
  right @3 :Id;
  text @4 :Text;
}

struct Predicate {
  text @0 :Text;
  condition @1 :Id;
}

struct Property {
  name @0 :Text;
  kind @1 :Kind;
  formula @2 :Id;
  claim @3 :Id;
  condition @4 :Id;
  position @5 :Position;
}

struct Model {
  name @0 :Text;
  language @1 :Text;
  sources @2 :List(SourceFile);
  variables @3 :List(Variable);
  enumerations @4 :List(Enumeration);
  exprs @5 :List(Expr);
  stmts @6 :List(Stmt);
  routines @7 :List(Routine);
  machines @8 :List(Machine);
  transitions @9 :List(Transition);
  sites @10 :List(Site);
  events @11 :List(Event);
  links @12 :List(Link);
  formulas @13 :List(Formula);
  predicates @14 :List(Predicate);
  literals @15 :List(Text);
  properties @16 :List(Property);
  init @17 :Id;
  step @18 :Id;
  interleaved @19 :Bool;
  whenStuck @20 :Id;
  deadlock @21 :Id;
  validEnd @22 :Id;
  accepting @23 :Id;
  progress @24 :Id;
  recurrence @25 :Id;
  summary @26 :List(Count);
  warnings @27 :List(Text);
}
