@0xb7d1c4a95e30f862;
# Searches and what they find. The headers in common/search/ say what each field means.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("trawl::wire");

using Pivot = import "model.capnp";

struct Witness {
  subjectKind @0 :Pivot.Kind;
  subjectId @1 :UInt32;
  subjectVariant @2 :UInt64;
  stored @3 :UInt64;
  tail @4 :List(UInt64);
  cycleStart @5 :UInt64;
  rank @6 :UInt64;
}

struct Results {
  states @0 :UInt64;
  edges @1 :UInt64;
  expanded @2 :UInt64;
  perDepth @3 :List(Int64);
  fired @4 :Data;
  counters @5 :List(Pivot.Count);
  witnesses @6 :List(Witness);
}

struct Segment {
  database @0 :Text;
  lane @1 :UInt32;
  nodes @2 :UInt64;
}

struct NodeRange {
  first @0 :UInt64;
  count @1 :UInt64;
}

struct WorkerFigures {
  expanded @0 :UInt64;
  stolen @1 :UInt64;
  bytesSent @2 :UInt64;
  memoryBytes @3 :UInt64;
  solverMicroseconds @4 :UInt64;
}

struct Checkpoint {
  number @0 :UInt64;
  ending @1 :Pivot.Kind;
  results @2 :Results;
  segments @3 :List(Segment);
  frontier @4 :List(NodeRange);
  workers @5 :List(WorkerFigures);
  transport @6 :Text;
  seconds @7 :Float64;
  earlierSeconds @8 :Float64;
  graphLanes @9 :UInt32;
  obligationsDone @10 :UInt32;
}

struct Progress {
  activity @0 :Text;
  seconds @1 :Float64;
  states @2 :UInt64;
  edges @3 :UInt64;
  frontier @4 :UInt64;
  checkpointAge @5 :Float64;
  workers @6 :List(WorkerFigures);
  awaited @7 :List(UInt32);
  awaitedSeconds @8 :Float64;
}

struct FilterSpec {
  name @0 :Text;
  arguments @1 :List(Int64);
}

struct Obligation {
  when @0 :Pivot.Id;
  goal @1 :Pivot.Id;
}

struct JumpOptions {
  milestones @0 :List(Pivot.Id);
  height @1 :UInt32;
  width @2 :UInt32;
  trials @3 :UInt32;
}

struct SearchOptions {
  merge @0 :Pivot.Kind;
  ancestorsOnly @1 :Bool;
  order @2 :Text;
  seed @3 :UInt64;
  maxDepth @4 :UInt64;
  maxSteps @5 :UInt64;
  maxNodes @6 :UInt64;
  stopAtViolation @7 :Bool;
  shortest @8 :Bool;
  probe @9 :Bool;
  untilCovered @10 :List(List(Pivot.Id));
  filters @11 :List(FilterSpec);
  obligations @12 :List(Obligation);
  jump @13 :JumpOptions;
}

struct Job {
  model @0 :Pivot.Model;
  options @1 :SearchOptions;
}

struct Budget {
  memory @0 :UInt64;
  seconds @1 :Float64;
  checkpointSeconds @2 :Float64;
  native @3 :Bool;
}

struct Start {
  folder @0 :Text;
  job @1 :Job;
  from @2 :Checkpoint;  # Null at the first start.
  budget @3 :Budget;
}
