#include "coordinator/import/sequence/lower.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/reduce/commuting.hpp"
#include "coordinator/import/possibility.hpp"
#include "coordinator/import/reservations.hpp"
#include "coordinator/import/sequence/conditions.hpp"
#include "coordinator/import/sequence/expand.hpp"
#include "coordinator/import/sequence/order.hpp"
#include "coordinator/import/sequence/queues.hpp"
#include "coordinator/import/sequence/walker.hpp"

namespace trawl::sequence {
namespace {

std::vector<VarId> add_machines(Builder& builder, const Diagram& diagram, const Flow& flow) {
  std::vector<VarId> controls;
  std::set<std::string> names;
  for (Index id = 0; id < diagram.lifelines.size(); ++id) {
    const Lifeline& lifeline = diagram.lifelines[id];
    std::string name = identifier(lifeline.name);
    while (name.empty() || !names.insert(name).second) name += '_';
    builder.at(lifeline.position);
    const MachineId machine = builder.machine(name, name, flow.threads[id].nodes.size() + 1);
    controls.push_back(builder.model().machines[machine].control);
  }
  return controls;
}

/// Lifeline `i` is machine `i`.
class Lowering {
 public:
  Lowering(const Diagram& diagram, const Flow& flow, Model& model)
      : diagram_(diagram),
        flow_(flow),
        model_(model),
        b_(model),
        walker_(b_, diagram, flow, add_machines(b_, diagram, flow)),
        queues_(b_, diagram, flow),
        conditions_(b_, diagram, walker_),
        links_(model.enumerations.add({})) {}

  void lower(const ImportOptions& options) {
    conditions_.add(options);
    place_threads();
    add_locations(walker_.ways_on([&](const Node& node) { return arrive(node); }));
    model_.init = walker_.start();
    b_.interleave();
    model_.valid_end = walker_.all_finished();
    if (walker_.stopwatches().met().empty()) {
      b_.at(diagram_.body.position);
      model_.deadlock = b_.site(SiteKind::deadlock, "a lifeline waits for a message that never comes");
      promise_commuting(b_, waiting_to_receive());
    } else {
      add_time();
    }
    walker_.note_omissions();
  }

 private:
  struct TimedEnd {
    VarId which = none<VarId>;
    std::map<std::int64_t, StmtId> cases;
  };

  /// While the operands of `par` run, their lifeline stands at the outermost join.
  void place_threads() {
    joins_.assign(flow_.threads.size(), 0);
    for (std::size_t id = flow_.nodes.size(); id-- > 0;) {
      for (const Index thread : flow_.nodes[id].threads) joins_[thread] = location(flow_.nodes[id]);
    }
  }
  [[nodiscard]] std::uint32_t location(const Node& node) const {
    return joins_[node.thread] == 0 ? node.place : joins_[node.thread];
  }

  void add_locations(const std::vector<StmtId>& ways) {
    const StmtId finish = walker_.finish();
    // Of the lifelines that have not finished, the first takes the step that ends the run.
    ExprId earlier_finished = b_.boolean(true);
    for (Index lifeline = 0; lifeline < diagram_.lifelines.size(); ++lifeline) {
      for (const Index id : flow_.threads[lifeline].nodes) {
        const Node& node = flow_.nodes[id];
        StmtId moves = ways[id];
        if (node.kind != Node::Kind::occurrence && node.kind != Node::Kind::end)
          moves = b_.sequence({moves, walker_.catch_up()});
        if (node.kind != Node::Kind::end && walker_.may_finish_from(id)) {
          const TransitionId ends = model_.transitions.add(
              {MachineId{lifeline}, node.place, 1, "the diagram ends", node.position, false});
          moves = b_.choice({moves, b_.sequence({b_.assume(earlier_finished), b_.fire(ends), finish})});
        }
        const bool rests = node.kind != Node::Kind::leave && node.kind != Node::Kind::fork;
        const std::string name =
            node.kind == Node::Kind::end ? "end" : fmt::format("line{}", node.position.line);
        model_.machines[MachineId{lifeline}].locations[node.place] = {name, node.position,
                                                                      rests ? moves : b_.fail()};
      }
      earlier_finished = b_.all({earlier_finished, walker_.is_finished(lifeline)});
    }
  }

  /// Nobody can take that message away or move its receiver. The reductions cannot see this, since the
  /// receiver goes on to read decisions; and without it, each `opt` that a sender is ahead doubles the
  /// states.
  [[nodiscard]] std::map<MachineId, std::set<std::uint32_t>> waiting_to_receive() const {
    std::map<MachineId, std::set<std::uint32_t>> locations;
    for (const Node& node : flow_.nodes) {
      if (node.kind != Node::Kind::occurrence || node.thread >= diagram_.lifelines.size()) continue;
      const Index id = diagram_.occurrences[node.what].message;
      if (id == absent || flow_.joint[id]) continue;
      const Message& message = diagram_.messages[id];
      if (message.receive == node.what && message.send != absent)
        locations[MachineId{node.thread}].insert(node.place);
    }
    return locations;
  }

  StmtId fire(const Node& node, std::string label, bool written) {
    const MachineId machine{flow_.threads[node.thread].lifeline};
    return b_.fire(model_.transitions.add({machine, location(node), location(flow_.nodes[node.next[0]]),
                                           std::move(label), node.position, written}));
  }

  // Clocks are left to the end of the step. In the machines' moves they would make the search work out their
  // bounds for each location, which takes long here and gains nothing.
  StmtId happen(Index occurrence) {
    const Index message = diagram_.occurrences[occurrence].message;
    std::vector<StmtId> steps{walker_.effect(occurrence), queues_.at(occurrence)};
    if (message != absent) steps.push_back(conditions_.note(occurrence));
    if (const StmtId timed = walker_.stopwatches().at(occurrence); !b_.is_skip(timed)) {
      TimedEnd& end =
          timed_ends_[message != absent && diagram_.messages[message].receive == occurrence ? 1 : 0];
      if (end.cases.empty())
        end.which =
            add_counter(model_, "timed event", 0, std::ssize(diagram_.occurrences), {}, Role::scratch);
      end.cases[occurrence + 1] = timed;
      steps.push_back(b_.assign(end.which, b_.constant(occurrence + 1)));
    }
    return b_.sequence(steps);
  }

  StmtId tend_clocks() {
    std::vector<StmtId> steps;
    for (const TimedEnd& end : timed_ends_) {
      if (!end.cases.empty()) steps.push_back(b_.select(b_.load(end.which), end.cases, b_.skip()));
    }
    steps.push_back(walker_.stopwatches().rest());
    return b_.sequence(steps);
  }

  StmtId arrive(const Node& node) {
    const Occurrence& occurrence = diagram_.occurrences[node.what];
    const Index lifeline = flow_.threads[node.thread].lifeline;
    if (occurrence.message == absent) return pass_mark(node, occurrence, lifeline);
    const Message& message = diagram_.messages[occurrence.message];
    const bool sends = node.what == message.send;
    const Index other_end = sends ? message.receive : message.send;
    const Index partner = diagram_.lifeline_of(other_end);
    const bool joint = flow_.joint[occurrence.message];
    const bool actor = diagram_.lifelines[lifeline].actor;
    if (joint && actor) return b_.fail();

    std::string label = fmt::format("{} {}", sends ? "send" : "receive", message.label);
    if (partner != absent) label += (sends ? " to " : " from ") + model_.machines[MachineId{partner}].name;
    std::vector<StmtId> steps{fire(node, std::move(label), true), happen(node.what)};
    if (joint) {
      const StmtId with_actor = b_.sequence({walker_.summon(partner, other_end), happen(other_end)});
      steps.insert(sends ? steps.end() : steps.end() - 1, with_actor);
      steps.push_back(walker_.catch_up());
    }
    const bool partner_acts = partner != absent && diagram_.lifelines[partner].actor;
    const bool internal = partner == absent ? message.lost : partner_acts == actor;
    // What an actor exchanges with the system is observed at the system's end.
    if (internal || !actor || partner == absent) steps.push_back(observe(message, lifeline, sends, internal));
    return b_.sequence(steps);
  }

  StmtId pass_mark(const Node& node, const Occurrence& mark, Index lifeline) {
    if (lifeline != mark.lifelines[0]) return b_.fail();
    const bool barrier = mark.lifelines.size() > 1;
    std::vector<StmtId> steps{
        fire(node, barrier ? "the lifelines meet" : "a timed or ordered moment", false)};
    for (const Index other : mark.lifelines) {
      if (other != lifeline) steps.push_back(walker_.summon(other, node.what));
    }
    steps.push_back(happen(node.what));
    steps.push_back(barrier ? walker_.catch_up() : b_.skip());
    return b_.sequence(steps);
  }

  /// Each kind of message between two lifelines has a link of its own, since one may be drawn to overtake
  /// another.
  ExprId link_of(const Message& message) {
    const auto name_at = [&](Index end) {
      return end == absent ? "" : model_.machines[MachineId{diagram_.lifeline_of(end)}].name;
    };
    const std::string name =
        fmt::format("{}->{}:{}", name_at(message.send), name_at(message.receive), message.name);
    const auto [entry, added] = link_numbers_.try_emplace(name, link_numbers_.size());
    if (added) model_.enumerations[links_].names[entry->second] = name;
    return b_.constant(entry->second);
  }

  StmtId observe(const Message& message, Index lifeline, bool sends, bool internal) {
    Event event{sends ? EventKind::output : EventKind::input, message.name, MachineId{lifeline}};
    std::vector<ExprId> values;
    if (internal) {
      event.kind = sends ? EventKind::send : EventKind::receive;
      event.enumerations = {links_};
      values = {link_of(message)};
    }
    if (std::ranges::all_of(message.arguments,
                            [](const auto& text) { return literal_value(text).has_value(); })) {
      for (const std::string& text : message.arguments) {
        const std::int64_t value = *literal_value(text);
        values.push_back(text == "true" || text == "false" ? b_.boolean(value != 0) : b_.constant(value));
      }
    }
    std::vector<Sort> sorts(values.size());
    std::ranges::transform(values, sorts.begin(), [&](ExprId value) { return b_.sort(value); });
    const auto [entry, added] = events_.try_emplace({event.kind, event.name, lifeline, sorts});
    if (added) entry->second = model_.events.add(std::move(event));
    return b_.observe(entry->second, std::move(values));
  }

  // A run that lets time pass badly gets stuck, and is simply no run of the diagram. So deadlocks mean
  // nothing here, and each constraint is asked for a run that ends.
  void add_time() {
    const VarId delay =
        model_.variables.add({.name = "$delay", .sort = Sort::rational, .role = Role::scratch});
    model_.step =
        b_.sequence({b_.fresh(delay), b_.assume(b_.binary(Op::less_equal, b_.constant(0), b_.load(delay))),
                     b_.add({.kind = StmtKind::elapse, .exprs = {b_.load(delay)}}),
                     b_.assume(walker_.stopwatches().in_time()), model_.step, tend_clocks()});
    model_.interleaved = false;
    for (std::size_t number = 1; const auto& [position, met] : walker_.stopwatches().met()) {
      add_possibility(b_, fmt::format("timing:{}", number++),
                      b_.all({model_.valid_end, has_value(b_, met, 1)}), position);
    }
  }

  const Diagram& diagram_;
  const Flow& flow_;
  Model& model_;
  Builder b_;
  Walker walker_;
  Queues queues_;
  Conditions conditions_;
  EnumId links_;
  std::vector<std::uint32_t> joins_;
  /// A step has at most one send or mark, and then at most one receive.
  std::array<TimedEnd, 2> timed_ends_;
  std::map<std::string, std::int64_t> link_numbers_;
  std::map<std::tuple<EventKind, std::string, Index, std::vector<Sort>>, EventId> events_;
};

std::vector<Index> chosen_roots(const std::vector<Diagram>& file, const std::string& part,
                                const Sources& sources) {
  if (part.empty()) return outermost(file);
  if (const Index named = diagram_named(file, part); named != absent) return {named};
  std::vector<std::string> names(file.size());
  std::ranges::transform(file, names.begin(), [](const Diagram& diagram) { return diagram.names[0]; });
  sources.fail(file[0].body.position,
               fmt::format("no diagram is called '{}'; there are {}", part, fmt::join(names, ", ")));
}

}  // namespace

void add_remarks(const Diagram& diagram, Model& model) {
  model.warnings.insert(model.warnings.end(), diagram.warnings.begin(), diagram.warnings.end());
  if (diagram.unread)
    model.agenda.caveat =
        fmt::format("the time constraint at {} was left out", model.sources.where(*diagram.unread));
  const auto reserve = [&](Reservation kind, const std::optional<Remark>& remark) {
    if (!remark) return;
    add_reservation(model, kind,
                    fmt::format("{} at {} was left out", remark->what, model.sources.where(remark->position)),
                    Builder(model).boolean(true));
  };
  reserve(Reservation::gap, diagram.gap);
  reserve(Reservation::guess, diagram.guess);
}

void lower(const std::vector<Diagram>& file, const ImportOptions& options, Model& model) {
  if (!options.more_paths.empty())
    model.sources.fail(file[0].body.position,
                       "a diagram is not composed with a second file, as " + options.more_paths[0]);
  const Diagram diagram = expand(file, chosen_roots(file, options.part, model.sources), model.sources);
  const Flow flow(diagram, lead_of(options.defines, default_lead, model.sources), model.sources);
  Lowering(diagram, flow, model).lower(options);
  add_remarks(diagram, model);
  std::ranges::move(timing_conflicts(diagram, flow, model.sources), std::back_inserter(model.warnings));
}

}  // namespace trawl::sequence
