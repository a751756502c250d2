#include "common/wire/results_codec.hpp"

#include "common/wire/model_codec.hpp"

// Writers take their struct apart by structured binding: a new field then fails to compile until it is sent.

namespace trawl {
namespace {

void write_witness(wire::Witness::Builder out, const std::pair<const Subject, Witness>& entry) {
  const auto& [kind, id, variant] = entry.first;
  const auto& [stored, tail, cycle_start, rank] = entry.second;
  out.setSubjectKind(static_cast<std::uint8_t>(kind));
  out.setSubjectId(id);
  out.setSubjectVariant(variant);
  out.setStored(static_cast<Word>(stored));
  write_numbers(out.initTail(tail.size()), tail);
  out.setCycleStart(cycle_start);
  out.setRank(rank);
}

std::pair<Subject, Witness> read_witness(wire::Witness::Reader in) {
  return {
      {read_enum(in.getSubjectKind(), Subject::Kind::milestones), in.getSubjectId(), in.getSubjectVariant()},
      {NodeId{in.getStored()}, read_numbers<Word>(in.getTail()), in.getCycleStart(), in.getRank()}};
}

}  // namespace

void write(wire::Results::Builder out, const Results& results) {
  const auto& [states, edges, expanded, per_depth, fired, counters, witnesses] = results;
  out.setStates(states);
  out.setEdges(edges);
  out.setExpanded(expanded);
  write_numbers(out.initPerDepth(per_depth.size()), per_depth);
  std::copy(fired.begin(), fired.end(), out.initFired(fired.size()).begin());
  write_counts(out.initCounters(counters.size()), counters);
  write_each(out.initWitnesses(witnesses.size()), witnesses, write_witness);
}

Results read(wire::Results::Reader in) {
  const capnp::Data::Reader fired = in.getFired();
  Results results{in.getStates(),
                  in.getEdges(),
                  in.getExpanded(),
                  read_numbers<std::int64_t>(in.getPerDepth()),
                  {fired.begin(), fired.end()},
                  read_counts(in.getCounters())};
  for (const auto witness : in.getWitnesses()) results.witnesses.insert(read_witness(witness));
  return results;
}

void write(wire::Segment::Builder out, const Segment& segment) {
  const auto& [database, lane, nodes] = segment;
  out.setDatabase(to_text(database));
  out.setLane(lane);
  out.setNodes(nodes);
}

Segment read(wire::Segment::Reader in) { return {from_text(in.getDatabase()), in.getLane(), in.getNodes()}; }

void write(wire::NodeRange::Builder out, const NodeRange& range) {
  const auto& [first, count] = range;
  out.setFirst(static_cast<Word>(first));
  out.setCount(count);
}

NodeRange read(wire::NodeRange::Reader in) { return {NodeId{in.getFirst()}, in.getCount()}; }

void write(wire::WorkerFigures::Builder out, const WorkerFigures& figures) {
  const auto& [expanded, stolen, bytes_sent, memory_bytes, solver_microseconds] = figures;
  out.setExpanded(expanded);
  out.setStolen(stolen);
  out.setBytesSent(bytes_sent);
  out.setMemoryBytes(memory_bytes);
  out.setSolverMicroseconds(solver_microseconds);
}

WorkerFigures read(wire::WorkerFigures::Reader in) {
  return {in.getExpanded(), in.getStolen(), in.getBytesSent(), in.getMemoryBytes(),
          in.getSolverMicroseconds()};
}

}  // namespace trawl
