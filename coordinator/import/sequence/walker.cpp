#include "coordinator/import/sequence/walker.hpp"

#include <algorithm>

#include "coordinator/import/doubts.hpp"
#include "coordinator/import/reservations.hpp"

namespace trawl::sequence {
namespace {

/// The options of a choice, as bits, by the node that they lead to.
std::vector<std::pair<Index, std::int64_t>> alike_options(const Node& node) {
  std::vector<std::pair<Index, std::int64_t>> groups;
  for (std::size_t option = 0; option < node.next.size(); ++option) {
    auto group = std::ranges::find(groups, node.next[option], &std::pair<Index, std::int64_t>::first);
    if (group == groups.end()) group = groups.insert(group, {node.next[option], 0});
    group->second |= std::int64_t{1} << option;
  }
  return groups;
}

}  // namespace

Walker::Walker(Builder& builder, const Diagram& diagram, const Flow& flow, std::vector<VarId> places)
    : b_(builder),
      diagram_(diagram),
      flow_(flow),
      places_(std::move(places)),
      decisions_(builder, flow),
      stopwatches_(builder, diagram, flow),
      forget_begun_(diagram.lifelines.size()),
      tokens_(diagram.occurrences.size()) {
  for (std::size_t thread = places_.size(); thread < flow.threads.size(); ++thread) {
    const std::vector<Index>& nodes = flow.threads[thread].nodes;
    places_.push_back(
        add_counter(b_.model(), "operand", 0, std::ssize(nodes), flow.nodes[nodes[0]].position));
  }
  silently_before_.resize(flow.nodes.size());
  for (Index id = 0; id < flow.nodes.size(); ++id) {
    const Node& node = flow.nodes[id];
    if (node.kind == Node::Kind::loop) add_rounds(node);
    if (node.kind == Node::Kind::occurrence) {
      occurrence_nodes_[{node.thread, node.what}] = id;
    } else {
      for (const Index next : node.next) silently_before_[next].push_back(id);
    }
  }
  for (const Message& message : diagram.messages) add_token(message.send, message.receive);
  for (const auto& [before, after] : diagram.orderings) add_token(before, after);
  add_regions();
  make_follow();
  coast_ = walk(nullptr);
}

void Walker::add_rounds(const Node& loop) {
  const Choice& choice = flow_.choices[loop.what];
  const Index lifeline = flow_.threads[loop.thread].lifeline;
  Rounds& rounds = rounds_[{loop.what, lifeline}];
  const auto counted = static_cast<std::int64_t>(choice.most == unbounded ? choice.least : choice.most);
  if (counted > 0) rounds.count = add_counter(b_.model(), "rounds", 0, counted, loop.position);
  if (choice.lifelines.size() > 1) return;
  rounds.begun = add_counter(b_.model(), "begun", 0, 1, loop.position, Role::scratch);
  forget_begun_[lifeline].push_back(b_.assign(rounds.begun, b_.constant(0)));
}

// A lifeline that is in a critical region has no event outside it.
void Walker::add_regions() {
  std::map<Index, VarId> regions;
  for (const Occurrence& occurrence : diagram_.occurrences) {
    if (occurrence.region == occurrence.next_region) continue;
    for (const Index lifeline : occurrence.lifelines) {
      if (regions.contains(lifeline)) continue;
      regions[lifeline] =
          add_counter(b_.model(), "region", 0, std::ssize(diagram_.occurrences), occurrence.position);
    }
  }
  const auto code = [](Index region) { return region == absent ? 0 : std::int64_t{region} + 1; };
  for (Index id = 0; id < diagram_.occurrences.size(); ++id) {
    const Occurrence& occurrence = diagram_.occurrences[id];
    for (const Index lifeline : occurrence.lifelines) {
      const auto own = regions.find(lifeline);
      if (own == regions.end() || diagram_.forbidden.contains(id)) continue;
      tokens_[id].push_back(b_.assume(has_value(b_, own->second, code(occurrence.region))));
      if (occurrence.region != occurrence.next_region)
        tokens_[id].push_back(b_.assign(own->second, b_.constant(code(occurrence.next_region))));
    }
  }
}

// A message carries nothing that varies, so those in flight are counted. `Queues` keeps them in order.
void Walker::add_token(Index giver, Index taker) {
  if (giver == absent || taker == absent || flow_.context_of[taker] == absent) return;
  const std::int64_t room =
      flow_.contexts[flow_.context_of[giver] == absent ? 0 : flow_.context_of[giver]].room;
  const VarId count = add_counter(b_.model(), "in flight", 0, room, diagram_.occurrences[giver].position);
  tokens_[giver].push_back(b_.assume(b_.binary(Op::less, b_.load(count), b_.constant(room))));
  tokens_[giver].push_back(increase(b_, count, 1));
  tokens_[taker].push_back(b_.assume(b_.binary(Op::less, b_.constant(0), b_.load(count))));
  tokens_[taker].push_back(increase(b_, count, -1));
}

StmtId Walker::go(Index node) {
  return b_.assign(places_[flow_.nodes[node].thread], b_.constant(flow_.nodes[node].place));
}

StmtId Walker::then(StmtId first, StmtId rest) {
  return b_.is_fail(rest) ? rest : b_.sequence({first, rest});
}

StmtId Walker::dispatch(Index thread, const Ways& ways, StmtId otherwise) {
  std::map<std::int64_t, StmtId> cases;
  for (const Index node : flow_.threads[thread].nodes) cases[flow_.nodes[node].place] = ways[node];
  return b_.select(b_.load(places_[thread]), cases, otherwise);
}

StmtId Walker::take(const Node& node, Index next, std::int64_t options) {
  const Index lifeline = flow_.threads[node.thread].lifeline;
  const StmtId decide = decisions_.take(node.what, lifeline, options);
  if (node.kind != Node::Kind::loop) return decide;
  const Choice& choice = flow_.choices[node.what];
  const Rounds& rounds = rounds_.at({node.what, lifeline});
  const ExprId count = rounds.count == none<VarId> ? b_.constant(0) : b_.load(rounds.count);
  const auto below = [&](std::uint64_t limit) {
    return b_.binary(Op::less, count, b_.constant(static_cast<std::int64_t>(limit)));
  };
  if (next == node.next[1]) return b_.sequence({b_.assume(b_.negation(below(choice.least))), decide});
  std::vector<StmtId> steps;
  if (rounds.begun != none<VarId>)
    steps = {b_.assume(has_value(b_, rounds.begun, 0)), b_.assign(rounds.begun, b_.constant(1))};
  if (rounds.count != none<VarId>) {
    const StmtId more = increase(b_, rounds.count, 1);
    steps.push_back(choice.most == unbounded ? b_.branch(below(choice.least), more, b_.skip())
                                             : b_.branch(below(choice.most), more, b_.fail()));
  }
  steps.push_back(decide);
  return b_.sequence(steps);
}

StmtId Walker::leave(const Node& node) {
  const Rounds& rounds = rounds_.at({node.what, flow_.threads[node.thread].lifeline});
  std::vector<StmtId> steps;
  for (const VarId variable : {rounds.count, rounds.begun}) {
    if (variable != none<VarId>) steps.push_back(b_.assign(variable, b_.constant(0)));
  }
  return b_.sequence(steps);
}

StmtId Walker::past(const Node& occurrence) {
  return b_.sequence(
      {b_.sequence(forget_begun_[flow_.threads[occurrence.thread].lifeline]), follow_[occurrence.next[0]]});
}

StmtId Walker::start_threads(const Node& fork) {
  std::vector<StmtId> steps{go(fork.next[0])};
  for (const Index thread : flow_.nodes[fork.next[0]].threads)
    steps.push_back(go(flow_.threads[thread].start));
  return b_.sequence(steps);
}

StmtId Walker::stop_threads(const Node& join) {
  std::vector<StmtId> steps;
  steps.reserve(join.threads.size());
  for (const Index thread : join.threads) steps.push_back(b_.assign(places_[thread], b_.constant(0)));
  return b_.sequence(steps);
}

StmtId Walker::choose(const Node& node, const Ways& ways) {
  std::vector<StmtId> options;
  for (const auto& [next, bits] : alike_options(node))
    options.push_back(then(take(node, next, bits), ways[next]));
  return b_.choice(options);
}

StmtId Walker::through_join(const Node& join, const Ways& ways, const Ways& coast, bool to_end) {
  std::vector<StmtId> options;
  StmtId onward = then(stop_threads(join), ways[join.next[0]]);
  for (const Index thread : join.threads) {
    if (!to_end) options.push_back(dispatch(thread, ways, b_.fail()));
    onward = then(dispatch(thread, coast, b_.fail()), onward);
  }
  options.push_back(onward);
  return b_.choice(options);
}

// Without `arrive`, the ways lead to the end of the thread instead.
Walker::Ways Walker::walk(const std::function<StmtId(const Node&)>& arrive) {
  Ways ways(flow_.nodes.size(), b_.fail());
  std::map<Index, RoutineId> loops;
  for (Index id = 0; id < flow_.nodes.size(); ++id) {
    const Node& node = flow_.nodes[id];
    b_.at(node.position);
    switch (node.kind) {
      case Node::Kind::end: ways[id] = arrive ? b_.fail() : go(id); break;
      case Node::Kind::occurrence:
        ways[id] = arrive ? b_.sequence({arrive(node), past(node)}) : b_.fail();
        break;
      case Node::Kind::choice: ways[id] = choose(node, ways); break;
      case Node::Kind::leave: ways[id] = then(leave(node), ways[node.next[0]]); break;
      case Node::Kind::fork: ways[id] = then(start_threads(node), ways[node.next[0]]); break;
      case Node::Kind::join: ways[id] = through_join(node, ways, arrive ? coast_ : ways, !arrive); break;
      case Node::Kind::loop:
        if (arrive || !b_.is_fail(ways[node.next[1]])) ways[id] = b_.call(loops[id] = b_.routine("loop"));
    }
  }
  for (const auto& [id, routine] : loops) {
    b_.at(flow_.nodes[id].position);
    const StmtId body = choose(flow_.nodes[id], ways);
    b_.model().routines[routine].body = body;
  }
  return ways;
}

std::vector<StmtId> Walker::ways_on(const std::function<StmtId(const Node&)>& arrive) { return walk(arrive); }

StmtId Walker::follow_choice(Index id) {
  const Node& node = flow_.nodes[id];
  b_.at(node.position);
  StmtId rest = go(id);
  for (const auto& [next, bits] : alike_options(node)) {
    const ExprId decided = decisions_.is_decided(node.what, flow_.threads[node.thread].lifeline, bits);
    rest = b_.branch(decided, b_.sequence({take(node, next, bits), follow_[next]}), rest);
  }
  return rest;
}

StmtId Walker::follow_join(Index id) {
  const Node& join = flow_.nodes[id];
  std::vector<StmtId> steps;
  std::vector<ExprId> finished;
  for (const Index thread : join.threads) {
    steps.push_back(dispatch(thread, follow_, b_.skip()));
    finished.push_back(is_finished(thread));
  }
  steps.push_back(
      b_.branch(b_.all(finished), b_.sequence({stop_threads(join), follow_[join.next[0]]}), go(id)));
  return b_.sequence(steps);
}

void Walker::make_follow() {
  follow_.resize(flow_.nodes.size());
  Ways waiting(flow_.nodes.size(), b_.skip());
  std::map<Index, RoutineId> loops;
  for (Index id = 0; id < flow_.nodes.size(); ++id) {
    const Node& node = flow_.nodes[id];
    b_.at(node.position);
    switch (node.kind) {
      case Node::Kind::choice: waiting[id] = follow_[id] = follow_choice(id); break;
      case Node::Kind::loop: waiting[id] = follow_[id] = b_.call(loops[id] = b_.routine("loop")); break;
      case Node::Kind::join: waiting[id] = follow_[id] = follow_join(id); break;
      case Node::Kind::leave: follow_[id] = b_.sequence({leave(node), follow_[node.next[0]]}); break;
      case Node::Kind::fork: follow_[id] = b_.sequence({start_threads(node), follow_[node.next[0]]}); break;
      default: follow_[id] = go(id);
    }
  }
  for (const auto& [id, routine] : loops) {
    const StmtId body = follow_choice(id);
    b_.model().routines[routine].body = body;
  }
  // A lifeline that follows may narrow no decision, so one pass is enough.
  std::vector<StmtId> all;
  all.reserve(diagram_.lifelines.size());
  for (Index lifeline = 0; lifeline < diagram_.lifelines.size(); ++lifeline)
    all.push_back(dispatch(lifeline, waiting, b_.skip()));
  catch_up_ = b_.sequence(all);
}

StmtId Walker::start() {
  std::vector<StmtId> steps;
  steps.reserve(diagram_.lifelines.size());
  for (Index lifeline = 0; lifeline < diagram_.lifelines.size(); ++lifeline)
    steps.push_back(follow_[flow_.threads[lifeline].start]);
  return b_.sequence(steps);
}

std::set<Index> Walker::nodes_before(Index lifeline, Index occurrence) const {
  constexpr std::size_t few = 32;
  const auto own = occurrence_nodes_.find({lifeline, occurrence});
  if (own == occurrence_nodes_.end()) return {};
  std::set<Index> found{own->second};
  for (std::vector<Index> open{own->second}; !open.empty();) {
    const Index node = open.back();
    open.pop_back();
    for (const Index earlier : silently_before_[node]) {
      if (found.insert(earlier).second) open.push_back(earlier);
    }
    if (found.size() > few) return {};
  }
  return found;
}

StmtId Walker::summon(Index lifeline, Index occurrence) {
  if (seek_.empty()) {
    wanted_ = add_counter(b_.model(), "wanted", 0, std::ssize(diagram_.occurrences), {}, Role::scratch);
    seek_ = walk([&](const Node& node) { return b_.assume(has_value(b_, wanted_, node.what)); });
  }
  const StmtId want = b_.assign(wanted_, b_.constant(occurrence));
  // Native code has a copy of the cases for each use, so they are few wherever they can be.
  if (const std::set<Index> near = nodes_before(lifeline, occurrence); !near.empty()) {
    std::map<std::int64_t, StmtId> cases;
    for (const Index node : near) cases[flow_.nodes[node].place] = seek_[node];
    return b_.sequence({want, b_.select(b_.load(places_[lifeline]), cases, b_.fail())});
  }
  const auto [seeker, added] = seekers_.try_emplace(lifeline);
  if (added) seeker->second = dispatch(lifeline, seek_, b_.fail());
  return b_.sequence({want, seeker->second});
}

StmtId Walker::effect(Index occurrence) { return b_.sequence(tokens_[occurrence]); }

StmtId Walker::perform(Index occurrence) {
  std::vector<StmtId> steps{effect(occurrence), stopwatches_.at(occurrence)};
  for (const Index lifeline : diagram_.occurrences[occurrence].lifelines)
    steps.push_back(summon(lifeline, occurrence));
  return b_.sequence(steps);
}

StmtId Walker::finish() {
  std::vector<StmtId> steps;
  steps.reserve(diagram_.lifelines.size());
  for (Index lifeline = 0; lifeline < diagram_.lifelines.size(); ++lifeline)
    steps.push_back(dispatch(lifeline, coast_, b_.fail()));
  return b_.sequence(steps);
}

ExprId Walker::all_finished() {
  std::vector<ExprId> finished;
  finished.reserve(diagram_.lifelines.size());
  for (Index lifeline = 0; lifeline < diagram_.lifelines.size(); ++lifeline)
    finished.push_back(is_finished(lifeline));
  return b_.all(finished);
}

void Walker::note_omissions() {
  const ExprId cramped = decisions_.is_cramped();
  if (b_.constant_value(cramped) == 0) return;
  constexpr const char* reason = "a lifeline got as many rounds ahead of another as -D LEAD=N allows";
  // Only a message that crosses the frame of a fragment makes a deadlock depend on the number of rounds.
  const bool crosses = std::ranges::any_of(diagram_.messages, [&](const Message& message) {
    return message.send != absent && message.receive != absent &&
           flow_.context_of[message.send] != flow_.context_of[message.receive];
  });
  crosses ? add_doubt(b_.model(), reason, cramped)
          : add_reservation(b_.model(), Reservation::held_back, reason, cramped);
}

}  // namespace trawl::sequence
