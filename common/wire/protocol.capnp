@0xc236a6e54082d2a5;
# What lanes and their coordinator send each other. partition/protocol.hpp says what each field means.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("trawl::wire");

using Search = import "search.capnp";

struct Poll {
  epoch @0 :UInt32;
  phase @1 :UInt8;
  argument @2 :UInt32;
  paused @3 :Bool;
  save @4 :Bool;
  bestRank @5 :UInt64;
  saveGraph @6 :Bool;
}

struct Snapshot {
  results @0 :Search.Results;
  stored @1 :UInt64;
  frontier @2 :List(Search.NodeRange);
}

struct Status {
  sent @0 :UInt64;
  received @1 :UInt64;
  idle @2 :Bool;
  outgrown @3 :Bool;
  limited @4 :Bool;
  bestRank @5 :UInt64;
  states @6 :UInt64;
  edges @7 :UInt64;
  frontier @8 :UInt64;
  unsettled @9 :UInt64;
  alive @10 :UInt64;
  figures @11 :Search.WorkerFigures;
  fired @12 :List(UInt8);
  snapshot @13 :Snapshot;
  error @14 :Text;
}

struct Parcel {
  kind @0 :UInt8;
  epoch @1 :UInt32;
  wantsReceipt @2 :Bool;
  words @3 :Data;
}

struct Message {
  sender @0 :UInt32;
  union {
    poll @1 :Poll;
    status @2 :Status;
    parcel @3 :Parcel;
  }
}
