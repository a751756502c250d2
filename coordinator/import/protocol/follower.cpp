#include "coordinator/import/protocol/follower.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

/// Marks the states that lead to a marked one without accepting a request.
std::vector<bool> coasting_to(const Automaton& automaton, std::vector<bool> marked) {
  std::vector<std::vector<std::uint32_t>> sources(marked.size());
  std::vector<std::uint32_t> open;
  for (std::uint32_t from = 0; from < marked.size(); ++from) {
    if (marked[from]) open.push_back(from);
    for (const auto& [action, edge] : automaton.states[from].edges) {
      if (action.emits || action.response) sources[edge.target].push_back(from);
    }
  }
  for (std::size_t next = 0; next < open.size(); ++next) {
    for (const std::uint32_t from : sources[open[next]]) {
      if (!marked[from]) open.push_back(from);
      marked[from] = true;
    }
  }
  return marked;
}

}  // namespace

Follower::Follower(Builder& builder, const std::string& name, const ShapePtr& shape)
    : build_(&builder), name_(name), root_(node_for(shape)) {
  builder.at(shape->term->position);
  machine_ = builder.machine(name, name, 2);
  Location& running = builder.model().machines[machine_].locations[1];
  running.name = "protocol";
  running.position = shape->term->position;
  lay_out();
}

Follower::Follower(Builder& builder, const std::string& name, const Shrunk& shrunk, ExprId number)
    : build_(&builder), name_(name), root_(node_for(shrunk, number)) {
  lay_out();
}

Follower::Node Follower::node_for(const ShapePtr& shape) {
  Node node{.term = shape->term, .shape = shape};
  for (const ShapePtr& part : shape->parts) node.parts.push_back(node_for(part));
  return node;
}

Follower::Node Follower::node_for(const Shrunk& shrunk, ExprId number) {
  if (shrunk.parts.empty()) {
    ShapePtr& shape = shapes_[shrunk.term.get()];
    if (!shape) shape = shape_of(build_->model().sources, shrunk.term);
    return node_for(shape);
  }
  const auto with = [&](Op op, ExprId left, std::uint64_t right) {
    return build_->binary(op, left, build_->constant(right));
  };
  Node node{.term = shrunk.term};
  for (std::size_t i = 0; i < shrunk.parts.size(); ++i) {
    const Shrunk& part = *shrunk.parts[i];
    const bool picks = shrunk.term->kind == Kind::alternative;
    const ExprId own = picks ? with(Op::subtract, number, shrunk.steps[i])
                             : with(Op::remainder, with(Op::divide, number, shrunk.steps[i]), part.count);
    node.parts.push_back(node_for(part, own));
  }
  if (shrunk.term->kind != Kind::alternative) return node;
  const auto search = [&](const auto& self, std::size_t low, std::size_t high) -> ExprId {
    if (high - low == 1) return build_->constant(high);
    const std::size_t middle = (low + high) / 2;
    const ExprId lower = self(self, low, middle);
    const ExprId upper = self(self, middle, high);
    return build_->conditional(with(Op::less, number, shrunk.steps[middle]), lower, upper);
  };
  node.picked =
      shrunk.count == shrunk.parts.size() ? with(Op::add, number, 1) : search(search, 0, shrunk.parts.size());
  return node;
}

void Follower::lay_out() {
  std::vector<std::int64_t> highest;
  place(root_, 0, highest);
  Model& model = build_->model();
  for (const std::int64_t high : highest) {
    slots_.push_back(model.variables.add({.name = fmt::format("{}#{}", name_, slots_.size()),
                                          .range = {0, high},
                                          .role = Role::internal,
                                          .owner = machine_}));
  }
  std::int64_t most = 1;
  for (const auto& [action, places] : occurrences_) most = std::max(most, std::ssize(places));
  taken_ = model.variables.add({.name = name_ + "#taken", .range = {0, most - 1}, .role = Role::scratch});
  note_finals(root_);
}

// An automaton's variable is its state, a sequence's its part, and an alternative's its part counted from 1.
// A repetition has a flag that a round has begun, and `||` has such a flag for each operand.
void Follower::place(Node& node, std::uint32_t slot, std::vector<std::int64_t>& highest) {
  node.slot = slot;
  const auto claim = [&](std::size_t high) {
    if (slot == highest.size()) highest.push_back(0);
    highest[slot] = std::max<std::int64_t>(highest[slot], high);
    ++slot;
  };
  if (node.is_automaton()) {
    claim(node.shape->automaton.states.size() - 1);
    for (std::uint32_t from = 0; from < node.shape->automaton.states.size(); ++from) {
      for (const auto& [action, edge] : node.shape->automaton.states[from].edges) {
        auto& places = occurrences_[action];
        places.try_emplace(edge.position, places.size());
        node.holders[action].push_back(from);
      }
    }
  } else if (node.term->kind == Kind::or_parallel) {
    for (std::size_t i = 0; i < node.parts.size(); ++i) claim(1);
  } else if (node.term->kind != Kind::parallel && node.picked == none<ExprId>) {
    claim(node.parts.size() - (node.term->is_sequence() ? 1 : 0));
  }
  node.end = slot;
  for (std::uint32_t i = 0; i < node.parts.size(); ++i) {
    Node& part = node.parts[i];
    place(part, node.term->is_parallel() ? node.end : slot, highest);
    for (const auto& held : part.holders) node.holders[held.first].push_back(i);
    node.end = std::max(node.end, part.end);
  }
}

void Follower::note_finals(Node& node) {
  for (Node& part : node.parts) note_finals(part);
  node.final = can_finish(node, false, false);
}

ExprId Follower::value(const Node& node, std::uint32_t offset, bool at_start) {
  if (node.picked != none<ExprId>) return node.picked;
  return at_start ? build_->constant(0) : build_->load(slots_[node.slot + offset]);
}

ExprId Follower::in_states(const Node& node, const std::vector<bool>& marked, bool at_start) {
  const ExprId state = value(node, 0, at_start);
  std::vector<ExprId> runs;
  for (std::size_t low = 0, high = 0; low < marked.size(); low = ++high) {
    if (!marked[low]) continue;
    while (high + 1 < marked.size() && marked[high + 1]) ++high;
    runs.push_back(low == high
                       ? equals(state, low)
                       : build_->all({build_->binary(Op::less_equal, build_->constant(low), state),
                                      build_->binary(Op::less_equal, state, build_->constant(high))}));
  }
  return build_->any(runs);
}

// Whether the node is final, or with `coasting`, can become so without accepting a request. `at_start` asks
// this of the node before its first event.
ExprId Follower::can_finish(const Node& node, bool coasting, bool at_start) {
  if (!coasting && !at_start && node.final != none<ExprId>) return node.final;
  if (node.is_automaton()) {
    const Automaton& automaton = node.shape->automaton;
    std::vector<bool> finals;
    finals.reserve(automaton.states.size());
    for (const Automaton::State& state : automaton.states) finals.push_back(state.final);
    return in_states(node, coasting ? coasting_to(automaton, finals) : finals, at_start);
  }
  Builder& b = *build_;
  const Kind kind = node.term->kind;
  std::vector<ExprId> needed;
  std::vector<ExprId> ways;
  ExprId rest = b.boolean(true);
  // Of an alternative: the parts, counted from 1, that finish on each condition. Most share theirs.
  std::map<ExprId, std::vector<std::size_t>> alike;
  for (std::size_t i = node.parts.size(); i-- > 0;) {
    const ExprId fresh = can_finish(node.parts[i], coasting, true);
    const ExprId now = at_start ? fresh : can_finish(node.parts[i], coasting, false);
    if (kind == Kind::parallel) {
      needed.push_back(now);
    } else if (kind == Kind::or_parallel || kind == Kind::repeat) {
      needed.push_back(b.any({equals(value(node, i, at_start), 0), now}));
      ways.push_back(kind == Kind::repeat ? b.boolean(true)
                                          : b.any({equals(value(node, i, at_start), 1), fresh}));
    } else if (kind == Kind::alternative) {
      alike[now].push_back(i + 1);
      if (node.picked == none<ExprId>) alike[fresh].push_back(0);
    } else {
      ways.push_back(b.all({equals(value(node, 0, at_start), i), now, rest}));
      rest = b.all({fresh, rest});
    }
  }
  for (const auto& [condition, parts] : alike) {
    std::vector<bool> marked(node.parts.size() + 1);
    for (const std::size_t part : parts) marked[part] = true;
    ways.push_back(b.all({in_states(node, marked, at_start), condition}));
  }
  if (kind != Kind::parallel) needed.push_back(b.any(ways));
  return b.all(needed);
}

ExprId Follower::owes_response(const Node& node, bool at_start) {
  if (node.is_automaton()) {
    const auto responds = [](const auto& edge) { return edge.first.emits && edge.first.response; };
    std::vector<bool> responding;
    for (const Automaton::State& state : node.shape->automaton.states)
      responding.push_back(std::ranges::any_of(state.edges, responds));
    return in_states(node, coasting_to(node.shape->automaton, responding), at_start);
  }
  Builder& b = *build_;
  std::vector<ExprId> ways;
  ExprId later = b.boolean(false);
  for (std::size_t i = node.parts.size(); i-- > 0;) {
    const Node& part = node.parts[i];
    const ExprId fresh = owes_response(part, true);
    const ExprId now = at_start ? fresh : owes_response(part, false);
    if (node.term->is_parallel()) {
      ways.push_back(now);
    } else if (node.term->kind == Kind::repeat) {
      ways.push_back(b.any({now, b.all({fresh, can_finish(part, true, at_start)})}));
    } else if (node.term->kind == Kind::alternative) {
      ways.push_back(b.all({equals(value(node, 0, at_start), i + 1), now}));
      ways.push_back(b.all({equals(value(node, 0, at_start), 0), fresh}));
    } else {
      ways.push_back(b.all({equals(value(node, 0, at_start), i),
                            b.any({now, b.all({later, can_finish(part, true, at_start)})})}));
      later = b.any({fresh, b.all({later, can_finish(part, true, true)})});
    }
  }
  return b.any(ways);
}

}  // namespace trawl::protocol
