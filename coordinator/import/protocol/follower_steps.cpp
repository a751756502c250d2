#include "coordinator/import/protocol/follower.hpp"

namespace trawl::protocol {

using Kind = Term::Kind;

StmtId Follower::advance(const Action& action, bool fires) {
  const auto [entry, added] = advances_.try_emplace({action, fires});
  if (added) entry->second = advance(root_, action, fires);
  return entry->second;
}

StmtId Follower::advance(const Node& node, const Action& action, bool fires) {
  if (!node.holders.contains(action)) return build_->fail();
  if (node.is_automaton()) return advance_automaton(node, action, fires);
  if (node.term->is_sequence()) return advance_sequence(node, action, fires);
  if (node.term->kind == Kind::alternative) return advance_alternative(node, action, fires);
  if (node.term->kind == Kind::repeat) return advance_repeat(node, action, fires);
  std::vector<StmtId> operands;
  for (const std::uint32_t i : node.holders.at(action)) {
    const StmtId step = advance(node.parts[i], action, fires);
    if (build_->is_fail(step)) continue;
    operands.push_back(node.term->kind == Kind::parallel ? step
                                                         : build_->sequence({step, set(node.slot + i, 1)}));
  }
  return build_->choice(operands);
}

StmtId Follower::advance_automaton(const Node& node, const Action& action, bool fires) {
  const auto& states = node.shape->automaton.states;
  std::map<Automaton::Edge, StmtId> shared;
  std::map<std::int64_t, StmtId> cases;
  for (const std::uint32_t from : node.holders.at(action)) {
    const Automaton::Edge& edge = states[from].edges.at(action);
    const auto [entry, added] = shared.try_emplace(edge);
    if (added)
      entry->second =
          build_->sequence({take_event(action, edge.position, fires), set(node.slot, edge.target)});
    cases[from] = entry->second;
  }
  return build_->select(value(node, 0, false), cases, build_->fail());
}

StmtId Follower::take_event(const Action& action, Position position, bool fires) {
  auto& places = occurrences_.at(action);
  Occurrence& occurrence = places.at(position);
  if (fires && occurrence.transition == none<TransitionId>) {
    occurrence.transition = build_->model().transitions.add({machine_, 1, 1, action.text(), position});
  }
  const bool may_be_reported = machine_ != none<MachineId> && places.size() > 1;
  return build_->sequence(
      {fires ? build_->fire(occurrence.transition) : build_->skip(),
       may_be_reported ? build_->assign(taken_, build_->constant(occurrence.number)) : build_->skip()});
}

// `onward` is what can happen once the parts up to here have finished.
StmtId Follower::advance_sequence(const Node& node, const Action& action, bool fires) {
  std::map<std::int64_t, StmtId> cases;
  StmtId onward = build_->fail();
  const std::vector<std::uint32_t>& holders = node.holders.at(action);
  for (std::size_t i = node.parts.size(); i-- > 0;) {
    if (build_->is_fail(onward)) {
      const auto later = std::ranges::upper_bound(holders, i);
      if (later == holders.begin()) break;
      i = *std::prev(later);
    }
    const Node& part = node.parts[i];
    const StmtId own = advance(part, action, fires);
    StmtId passing = build_->fail();
    StmtId leaving = build_->fail();
    if (!build_->is_fail(onward)) {
      passing = build_->sequence({build_->assume(can_finish(part, false, true)), onward});
      leaving = build_->sequence({build_->assume(part.final), reset(part), onward});
    }
    cases[i] = build_->choice({own, leaving});
    const bool may_begin = part.term->first.contains(action);
    onward =
        build_->choice({may_begin ? build_->sequence({set(node.slot, i), own}) : build_->fail(), passing});
  }
  return build_->select(value(node, 0, false), cases, build_->fail());
}

StmtId Follower::advance_alternative(const Node& node, const Action& action, bool fires) {
  std::map<std::int64_t, StmtId> cases;
  for (const std::uint32_t i : node.holders.at(action)) {
    const StmtId own = cases[i + 1] = advance(node.parts[i], action, fires);
    if (node.picked == none<ExprId> && node.parts[i].term->first.contains(action)) {
      cases[0] = build_->sequence({set(node.slot, i + 1), own});
    }
  }
  return build_->select(value(node, 0, false), cases, build_->fail());
}

StmtId Follower::advance_repeat(const Node& node, const Action& action, bool fires) {
  const Node& body = node.parts[0];
  const StmtId step = advance(body, action, fires);
  if (body.shape->renews) {
    // A round that may end has nothing to offer that the next one lacks, so it ends at once.
    return build_->sequence({step, build_->branch(body.final, reset(node), set(node.slot, 1))});
  }
  const bool may_begin = body.term->first.contains(action);
  const StmtId renewal = may_begin ? build_->branch(node.final, reset(body), build_->skip()) : build_->skip();
  return build_->sequence({renewal, step, set(node.slot, 1)});
}

StmtId Follower::reset(const Node& node) {
  const auto [entry, added] = resets_.try_emplace({node.slot, node.end});
  if (!added) return entry->second;
  std::vector<StmtId> steps;
  for (std::uint32_t slot = node.slot; slot < node.end; ++slot) steps.push_back(set(slot, 0));
  return entry->second = build_->sequence(steps);
}

StmtId Follower::report(const Action& action, SiteKind kind, const std::string& message) {
  std::map<std::int64_t, StmtId> cases;
  for (const auto& [position, occurrence] : occurrences_.at(action)) {
    build_->at(position);
    cases[occurrence.number] = build_->check(build_->boolean(false), build_->site(kind, message));
  }
  return cases.size() == 1 ? cases[0] : build_->select(build_->load(taken_), cases, build_->skip());
}

}  // namespace trawl::protocol
