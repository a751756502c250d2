#include "coordinator/import/protocol/shape.hpp"

#include <algorithm>
#include <numeric>

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

/// Roughly the states of `term`'s automaton.
std::uint64_t estimate(const Term& term) {
  std::uint64_t states = term.kind == Kind::event ? 2 : 1;
  for (const TermPtr& part : term.parts) {
    states = std::min<std::uint64_t>(
        term.is_parallel() ? states * estimate(*part) : states + estimate(*part) - 1, INT32_MAX);
  }
  return states;
}

/// The actions that can follow a complete trace of `shape`, the empty one included.
Actions extensions(const Shape& shape) {
  return shape.term->nullable ? united(shape.more, shape.term->first) : shape.more;
}

/// Groups the operands of `term` that share an action of their `facts`, directly or through others.
std::vector<Terms> overlapping_groups(const Term& term, Actions Term::*facts) {
  std::vector<std::size_t> leaders(term.parts.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](std::size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  std::map<Action, std::size_t> users;
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    for (const Action& action : (*term.parts[i]).*facts)
      leaders[leader(i)] = leader(users.try_emplace(action, i).first->second);
  }
  std::vector<Terms> groups(leaders.size());
  for (std::size_t i = 0; i < leaders.size(); ++i) groups[leader(i)].push_back(term.parts[i]);
  std::erase_if(groups, [](const Terms& group) { return group.empty(); });
  return groups;
}

class Cutter {
 public:
  Cutter(const Sources& sources, std::uint64_t flat_states) : sources_(sources), flat_states_(flat_states) {}

  ShapePtr cut(const TermPtr& term) {
    if (term->parts.empty() || estimate(*term) <= flat_states_) return whole(term);
    if (term->is_sequence()) return sequence(term);
    return term->kind == Kind::repeat ? repeat(term) : grouped(term);
  }

 private:
  ShapePtr whole(const TermPtr& term) {
    Shape shape{.term = term, .automaton = determinise(sources_, term), .renews = true};
    std::set<std::uint32_t> entered;
    for (const Automaton::State& state : shape.automaton.states) {
      for (const auto& [action, edge] : state.edges) entered.insert(edge.target);
    }
    for (const std::uint32_t number : entered) {
      const Automaton::State& state = shape.automaton.states[number];
      if (!state.final) continue;
      for (const auto& [action, edge] : state.edges) shape.more.insert(action);
      shape.renews &= number == 0 || state.edges.empty();
    }
    return std::make_shared<const Shape>(std::move(shape));
  }

  // A part that could begin with what may extend the parts before it is determinised together with them.
  ShapePtr sequence(const TermPtr& term) {
    Shape shape{.term = term};
    std::vector<Actions> extensions_of_prefix{{}};
    for (const TermPtr& part : term->parts) {
      TermPtr joined = part;
      while (intersect(extensions_of_prefix.back(), joined->first)) {
        joined = combine(Kind::sequence, {shape.parts.back()->term, joined}, part->position);
        shape.parts.pop_back();
        extensions_of_prefix.pop_back();
      }
      shape.parts.push_back(joined == part ? cut(part) : whole(joined));
      const Actions own = extensions(*shape.parts.back());
      extensions_of_prefix.push_back(joined->nullable ? united(own, extensions_of_prefix.back()) : own);
    }
    if (shape.parts.size() == 1) return shape.parts[0];
    shape.more = extensions_of_prefix.back();
    shape.renews = shape.more.empty();
    return std::make_shared<const Shape>(std::move(shape));
  }

  ShapePtr repeat(const TermPtr& term) {
    const ShapePtr body = cut(term->parts[0]);
    if (!body->renews && intersect(body->more, term->first)) return whole(term);
    return std::make_shared<const Shape>(Shape{
        .term = term, .parts = {body}, .more = united(body->more, term->first), .renews = body->renews});
  }

  ShapePtr grouped(const TermPtr& term) {
    const auto groups = overlapping_groups(*term, term->is_parallel() ? &Term::alphabet : &Term::first);
    if (groups.size() == 1) return whole(term);
    Shape shape{.term = term, .renews = true};
    for (const Terms& group : groups) {
      const ShapePtr part =
          group.size() == 1 ? cut(group[0]) : whole(combine(term->kind, group, term->position));
      const bool may_start_late =
          term->kind == Kind::or_parallel || (term->kind == Kind::parallel && part->term->nullable);
      shape.more.insert(part->more.begin(), part->more.end());
      if (may_start_late) shape.more.insert(part->term->first.begin(), part->term->first.end());
      shape.renews &= part->renews;
      shape.parts.push_back(part);
    }
    // What is left of `a | b*` after `a` lacks the `a` that a new round would need.
    if (term->kind == Kind::parallel) shape.renews &= term->nullable || shape.more.empty();
    return std::make_shared<const Shape>(std::move(shape));
  }

  const Sources& sources_;
  std::uint64_t flat_states_;
};

}  // namespace

ShapePtr shape_of(const Sources& sources, const TermPtr& term, std::uint64_t flat_states) {
  return Cutter(sources, flat_states).cut(term);
}

}  // namespace trawl::protocol
