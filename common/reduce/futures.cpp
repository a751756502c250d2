#include "common/reduce/futures.hpp"

#include <algorithm>
#include <utility>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

/// A condition on more machines than this holds too seldom to be worth testing.
constexpr std::size_t max_rivals = 8;
constexpr std::size_t max_intervals = 6;
constexpr std::size_t bits_in_constant = 62;

}  // namespace

Futures::Futures(Builder& builder, const Slots& slots)
    : builder_(&builder),
      edges_into_(builder.model().stmts.size()),
      places_(edges_into_.size()),
      reached_(edges_into_.size()),
      budget_(20'000'000 + 50 * std::ssize(edges_into_)) {
  const Model& model = builder.model();
  std::vector<StmtId> roots;
  for (const MachineId id : model.machines.ids()) {
    const std::vector<Location>& locations = model.machines[id].locations;
    for (std::uint32_t at = 0; at < locations.size() && !model.machines[id].observer; ++at) {
      if (locations[at].moves == none<StmtId>) continue;
      roots.push_back(locations[at].moves);
      places_[index_of(roots.back())].push_back({id, at});
    }
  }
  statements_ = reachable_statements(model, roots);
  Graph graph(edges_into_.size());
  for (const StmtId id : statements_) {
    const Stmt& stmt = model.stmts[id];
    const auto link = [&](StmtId to, MachineId needs) {
      if (to == none<StmtId>) return;
      edges_into_[index_of(to)].push_back({index_of(id), needs});
      graph[index_of(id)].push_back(index_of(to));
    };
    std::size_t part = 0;
    for_each_part(model, stmt, [&](StmtId to) {
      const bool keyed = stmt.kind == StmtKind::run || part++ < stmt.keys.size();
      link(to, keyed ? slots.switched_on(stmt) : none<MachineId>);
    });
    const MachineId moved = slots.moved_by(stmt);
    if (moved != none<MachineId>) link(model.machines[moved].locations[slots.destination(stmt)].moves, moved);
  }
  find_possible_locations(slots, graph);
}

/// Only which conditions are given up depends on this, so it may guess that `init` starts what it can.
void Futures::find_possible_locations(const Slots& slots, const Graph& graph) {
  const Model& model = builder_->model();
  possible_.resize(model.machines.size());
  std::vector<std::uint32_t> starts;
  const auto note = [&](const Stmt& stmt) {
    const MachineId moved = slots.moved_by(stmt);
    if (moved != none<MachineId>) possible_[index_of(moved)].push_back(slots.destination(stmt));
  };
  for (const StmtId id : reachable_statements(model, {model.init})) note(model.stmts[id]);
  for (const MachineId id : model.machines.ids()) {
    if (possible_[index_of(id)].empty()) possible_[index_of(id)].push_back(0);
    for (const std::uint32_t location : possible_[index_of(id)]) {
      const StmtId moves = model.machines[id].locations[location].moves;
      if (moves != none<StmtId>) starts.push_back(index_of(moves));
    }
  }
  const std::vector<bool> reached = reachable(graph, starts);
  for (const StmtId id : statements_) {
    if (reached[index_of(id)]) note(model.stmts[id]);
  }
  for (std::vector<std::uint32_t>& locations : possible_) {
    std::ranges::sort(locations);
    locations.erase(std::unique(locations.begin(), locations.end()), locations.end());
  }
}

/// A long process asks many questions whose sources are its own statements, and which would each spread over
/// all of it. One pass over the model rules those out, and is made once they have cost as much.
void Futures::focus(MachineId resting) {
  if (std::exchange(resting_, resting) != resting) {
    budget_at_rest_ = budget_;
    rivalled_.clear();
  }
  if (!rivalled_.empty() || budget_at_rest_ - budget_ < 2 * std::ssize(edges_into_)) return;
  Graph graph(edges_into_.size());
  std::vector<std::uint32_t> starts;
  for (std::uint32_t id = 0; id < edges_into_.size(); ++id) {
    for (const Edge& edge : edges_into_[id]) {
      if (edge.needs != resting) graph[edge.from].push_back(id);
    }
    if (std::ranges::any_of(places_[id], [&](const Place& place) { return place.machine != resting; }))
      starts.push_back(id);
  }
  rivalled_ = reachable(graph, starts);
}

/// Marks all that leads to the sources, and returns the machines whose moves do.
std::vector<MachineId> Futures::spread(MachineId resting, const std::vector<Source>& sources) {
  for (const std::uint32_t id : touched_) reached_[id] = 0;
  touched_.clear();
  focus(resting);
  std::vector<std::uint32_t> open;
  const auto mark = [&](std::uint32_t id, Mask questions) {
    if ((questions & ~reached_[id]) == 0 || known_out_of_reach(resting, StmtId{id})) return;
    if (reached_[id] == 0) touched_.push_back(id);
    reached_[id] |= questions;
    open.push_back(id);
  };
  for (const Source& source : sources) mark(index_of(source.stmt), source.questions);
  for (std::size_t next = 0; next < open.size() && budget_ > 0; ++next) {
    const std::uint32_t id = open[next];
    budget_ -= 1 + std::ssize(edges_into_[id]);
    for (const Edge& edge : edges_into_[id]) {
      if (edge.needs != resting) mark(edge.from, reached_[id]);
    }
  }
  std::vector<MachineId> rivals;
  for (const std::uint32_t id : touched_) {
    for (const Place& place : places_[id]) {
      if (place.machine != resting) rivals.push_back(place.machine);
    }
  }
  std::ranges::sort(rivals);
  rivals.erase(std::unique(rivals.begin(), rivals.end()), rivals.end());
  return rivals;
}

Futures::Mask Futures::reached_from(MachineId machine, std::uint32_t location) const {
  const StmtId moves = builder_->model().machines[machine].locations[location].moves;
  return moves == none<StmtId> ? 0 : reached_[index_of(moves)];
}

ExprId Futures::at_none_of(MachineId machine, const std::vector<std::uint32_t>& locations) {
  Builder& b = *builder_;
  const ExprId control = b.load(b.model().machines[machine].control);
  std::vector<Range> intervals;
  for (const std::int64_t location : locations) {
    // Joining intervals rules out more than is needed, which is safe.
    const bool joins =
        !intervals.empty() && (intervals.back().high + 1 == location || intervals.size() == max_intervals);
    if (!joins) intervals.push_back({location, location});
    intervals.back().high = location;
  }
  if (intervals.size() > 1 && b.model().machines[machine].locations.size() <= bits_in_constant) {
    std::int64_t mask = 0;
    for (const std::uint32_t location : locations) mask |= std::int64_t{1} << location;
    return b.negation(
        b.binary(Op::bit_and, b.binary(Op::shift_right, b.constant(mask), control), b.constant(1)));
  }
  std::vector<ExprId> outside;
  outside.reserve(intervals.size());
  for (const Range interval : intervals) {
    outside.push_back(b.any({b.binary(Op::less, control, b.constant(interval.low)),
                             b.binary(Op::less, b.constant(interval.high), control)}));
  }
  return b.all(outside);
}

std::vector<Futures::Answer> Futures::ask(MachineId resting, const std::vector<Source>& sources,
                                          std::size_t count) {
  const Model& model = builder_->model();
  const std::vector<MachineId> rivals = spread(resting, sources);
  Mask hopeless = 0;
  if (budget_ <= 0) {
    for (const Source& source : sources) hopeless |= source.questions;
  }
  std::vector<std::vector<MachineId>> rivals_of(count);
  for (const MachineId rival : rivals) {
    Mask everywhere = ~Mask{0};
    for (const std::uint32_t location : possible_[index_of(rival)])
      everywhere &= reached_from(rival, location);
    hopeless |= everywhere;
    Mask somewhere = 0;
    for (std::uint32_t at = 0; at < model.machines[rival].locations.size(); ++at)
      somewhere |= reached_from(rival, at);
    for (std::size_t bit = 0; bit < count; ++bit) {
      if ((somewhere >> bit & 1) != 0) rivals_of[bit].push_back(rival);
    }
  }
  std::vector<Answer> answers(count, {builder_->boolean(false)});
  for (std::size_t bit = 0; bit < count; ++bit) {
    if ((hopeless >> bit & 1) != 0 || rivals_of[bit].size() > max_rivals) continue;
    std::vector<ExprId> terms;
    for (const MachineId rival : rivals_of[bit]) {
      std::vector<std::uint32_t> locations;
      budget_ -= std::ssize(model.machines[rival].locations);
      for (std::uint32_t at = 0; at < model.machines[rival].locations.size(); ++at) {
        if ((reached_from(rival, at) >> bit & 1) != 0) locations.push_back(at);
      }
      answers[bit].doubt += locations.size();
      terms.push_back(at_none_of(rival, locations));
    }
    answers[bit].out_of_reach = builder_->all(terms);
  }
  return answers;
}

}  // namespace trawl
