#include <fmt/core.h>

#include <algorithm>

#include "common/analysis/steps.hpp"
#include "common/model/rewrite.hpp"
#include "coordinator/import/against/monitors.hpp"
#include "coordinator/import/against/tap.hpp"
#include "coordinator/import/reservations.hpp"
#include "coordinator/import/sequence/walker.hpp"

namespace trawl::against {
namespace {

using sequence::absent;
using sequence::Diagram;
using sequence::Index;
using sequence::Message;

/// The model's own queues keep its machines together, so this is seldom reached.
constexpr std::uint32_t monitor_lead = 8;

std::vector<VarId> add_places(Model& model, const Diagram& diagram, const sequence::Flow& flow) {
  std::vector<VarId> places;
  places.reserve(diagram.lifelines.size());
  for (Index lifeline = 0; lifeline < diagram.lifelines.size(); ++lifeline)
    places.push_back(
        sequence::add_counter(model, "lifeline", 0, std::ssize(flow.threads[lifeline].nodes), {}));
  return places;
}

/// What a lifeline does within itself, or sends in vain, is no message of a model, and orders nothing.
bool is_private(const Diagram& diagram, const Message& message) {
  return message.lost || diagram.lifeline_of(message.send) == diagram.lifeline_of(message.receive);
}

void drop_private(const Diagram& diagram, const std::set<Index>& kept, sequence::Item& item) {
  for (sequence::Operand& operand : item.operands) {
    std::erase_if(operand.items, [&](const sequence::Item& inner) {
      if (inner.occurrence == absent || kept.contains(inner.occurrence)) return false;
      const Index message = diagram.occurrences[inner.occurrence].message;
      return message != absent && is_private(diagram, diagram.messages[message]);
    });
    for (sequence::Item& inner : operand.items) drop_private(diagram, kept, inner);
  }
}

class DiagramWatch {
 public:
  DiagramWatch(Builder& builder, const Diagram& diagram, std::uint32_t lead)
      : b_(builder),
        model_(builder.model()),
        diagram_(diagram),
        flow_(diagram, lead, model_.sources),
        matched_(add_mark(model_, "matched", Role::internal)),
        first_own_(model_.variables.size()),
        walker_(builder, diagram, flow_, add_places(model_, diagram, flow_)) {}

  ExprId watch() {
    cast();
    check_timings();
    check_forbidden(diagram_.body);
    reset_ = b_.sequence({clear_own(), walker_.start()});
    marks_ = pass_marks();
    const StmtId matches = b_.sequence({marks_, ending(), reset_, b_.assign(matched_, b_.boolean(true))});
    conclude_ = b_.sequence({walker_.catch_up(), b_.choice({matches, b_.skip()})});
    Tap tap(b_, list_messages());
    check_lifelines(tap);
    tap.install([&](const std::vector<Sighting>& sightings) { return react(sightings); });
    model_.init = b_.sequence({walker_.start(), model_.init});
    walker_.note_omissions();
    return b_.load(matched_);
  }

 private:
  StmtId ending() {
    if (diagram_.forbidden.empty()) return walker_.finish();
    std::vector<StmtId> ways;
    for (const Index mark : diagram_.forbidden) {
      if (flow_.rank_of[mark] != absent) ways.push_back(walker_.perform(mark));
    }
    return b_.choice(ways);
  }

  /// Gives whether the model could show an event of `item`. A `neg` without one would forbid every run.
  bool check_forbidden(const sequence::Item& item) {
    bool any = item.occurrence != absent && !is_unseen(item.occurrence);
    for (const sequence::Operand& operand : item.operands) {
      bool shown = false;
      for (const sequence::Item& inner : operand.items) {
        if (!shown && diagram_.forbidden.contains(inner.occurrence))
          model_.sources.fail(inner.position, "this 'neg' holds no message that the model could show");
        shown |= check_forbidden(inner);
      }
      any |= shown;
    }
    return any;
  }

  void check_timings() const {
    for (const sequence::Timing& timing : diagram_.timings) {
      require_time(model_, timing.position);
      for (const Index end : {timing.span.from, timing.span.to}) {
        if (end != absent && is_unseen(end))
          model_.sources.fail(timing.position,
                              "a model shows only its messages, so --against cannot time anything else");
      }
    }
  }

  /// A lifeline that several machines could play is bound to the first that does.
  void cast() {
    for (const sequence::Lifeline& lifeline : diagram_.lifelines) {
      Part part = part_named(model_, lifeline.name);
      if (part.is_environment()) part = part_named(model_, lifeline.type);
      const auto instances = static_cast<std::int64_t>(part.instances());
      players_.push_back(instances > 1 ? sequence::add_counter(model_, "player", 0, instances, {})
                                       : none<VarId>);
      parts_.push_back(std::move(part));
    }
  }

  [[nodiscard]] Part part_at(Index end) const {
    return end == absent ? Part{} : parts_[diagram_.lifeline_of(end)];
  }

  [[nodiscard]] bool is_unseen(const Message& message) const {
    const bool outside = part_at(message.send).is_environment() && part_at(message.receive).is_environment();
    return outside || is_private(diagram_, message);
  }
  [[nodiscard]] bool is_unseen(Index occurrence) const {
    const Index message = diagram_.occurrences[occurrence].message;
    return message == absent || is_unseen(diagram_.messages[message]);
  }

  std::vector<Drawn> list_messages() {
    std::vector<Drawn> drawn;
    std::map<std::tuple<std::string, Part, Part>, std::size_t> numbers;
    for (const Message& message : diagram_.messages) {
      if (is_unseen(message)) continue;
      const auto [entry, added] =
          numbers.try_emplace({message.name, part_at(message.send), part_at(message.receive)}, drawn.size());
      if (added)
        drawn.push_back({message.name, part_at(message.send), part_at(message.receive), message.position});
      drawn[entry->second].arguments = std::max(drawn[entry->second].arguments, message.arguments.size());
      messages_.resize(drawn.size());
      messages_[entry->second].push_back(&message);
    }
    return drawn;
  }

  /// A name that is mistyped would pass for the environment.
  void check_lifelines(const Tap& tap) const {
    std::set<Index> active;
    std::set<Index> seen;
    for (const Message& message : diagram_.messages)
      active.insert({diagram_.lifeline_of(message.send), diagram_.lifeline_of(message.receive)});
    for (std::size_t drawn = 0; drawn < messages_.size(); ++drawn) {
      for (const Message* message : messages_[drawn]) {
        if (tap.sees(drawn))
          seen.insert({diagram_.lifeline_of(message->send), diagram_.lifeline_of(message->receive)});
      }
    }
    for (Index id = 0; id < parts_.size(); ++id) {
      const sequence::Lifeline& lifeline = diagram_.lifelines[id];
      if (parts_[id].is_environment() && !lifeline.actor && active.contains(id) && !seen.contains(id))
        refuse_lifeline(model_, lifeline.name, lifeline.position);
    }
  }

  StmtId clear_own() {
    std::vector<StmtId> steps;
    for (std::uint32_t id = first_own_; id < model_.variables.size(); ++id) {
      if (VarId{id} == walker_.stopwatches().since_start()) continue;
      for (std::uint32_t cell = 0; cell < model_.variables[VarId{id}].cells(); ++cell)
        steps.push_back(clear(b_, VarId{id}, cell));
    }
    return b_.sequence(steps);
  }

  /// Any of the occurrences that no event shows, from the top, and again for each round that a loop must
  /// make.
  StmtId pass_marks() {
    std::map<Index, Index> unseen;
    for (Index id = 0; id < diagram_.occurrences.size(); ++id) {
      if (flow_.rank_of[id] != absent && is_unseen(id) && !diagram_.forbidden.contains(id))
        unseen[flow_.rank_of[id]] = id;
    }
    std::vector<StmtId> steps;
    bool loops = false;
    bool regions = false;
    for (const auto& [rank, id] : unseen) {
      steps.push_back(b_.choice({b_.sequence({walker_.perform(id), walker_.catch_up()}), b_.skip()}));
      loops |= flow_.contexts[flow_.context_of[id]].loop != absent;
      regions |= diagram_.occurrences[id].region != absent;
    }
    const StmtId once = b_.sequence(steps);
    // In `par`, a critical region may open when one that is drawn below it has closed.
    if (!loops) return regions ? b_.sequence({once, once}) : once;
    constexpr std::uint64_t most_rounds = 4;
    const std::uint64_t rounds = std::ranges::max(flow_.choices, {}, &sequence::Choice::least).least;
    if (rounds > most_rounds)
      add_reservation(model_, Reservation::held_back, "a long loop holds events that the model does not show",
                      b_.boolean(true));
    return b_.sequence(std::vector(std::clamp<std::uint64_t>(rounds, 1, most_rounds) + 1, once));
  }

  /// An argument that is neither a literal nor the name of a value stands for any.
  ExprId has_arguments(const Message& message, const Sighting& sighting) {
    std::vector<ExprId> equal;
    for (std::size_t i = 0; i < message.arguments.size(); ++i) {
      const std::string& text = message.arguments[i];
      std::optional<std::int64_t> value = sequence::literal_value(text);
      if (i >= sighting.values.size()) {
        if (value)
          model_.sources.fail(
              message.position,
              fmt::format("in the model, '{}' shows no value for the argument {}", message.name, text));
      } else if (b_.sort(sighting.values[i]) == Sort::text) {
        if (text.size() > 1 && text.starts_with('"') && text.ends_with('"'))
          equal.push_back(b_.binary(Op::equal, sighting.values[i], b_.text(text.substr(1, text.size() - 2))));
      } else {
        if (!value) value = value_named(model_, sighting.enumerations[i], text);
        if (value) equal.push_back(b_.binary(Op::equal, sighting.values[i], b_.constant(*value)));
      }
    }
    return b_.all(equal);
  }

  /// Adds what lets `instance` play the lifeline at `end`, and what binds it.
  void play(Index end, std::size_t instance, std::vector<ExprId>& conditions, std::vector<StmtId>& steps) {
    const Index lifeline = diagram_.lifeline_of(end);
    if (lifeline == absent || players_[lifeline] == none<VarId>) return;
    const auto number = static_cast<std::int64_t>(instance) + 1;
    const VarId player = players_[lifeline];
    conditions.push_back(
        b_.any({sequence::has_value(b_, player, 0), sequence::has_value(b_, player, number)}));
    for (Index other = 0; other < parts_.size(); ++other) {
      if (other != lifeline && parts_[other] == parts_[lifeline])
        conditions.push_back(b_.negation(sequence::has_value(b_, players_[other], number)));
    }
    steps.push_back(b_.assign(player, b_.constant(number)));
  }

  // An event that the diagram draws must be its next. Starting afresh is always one outcome: it ends a copy
  // that cannot go on, and is the guess that the match begins later.
  StmtId react(const std::vector<Sighting>& sightings) {
    std::vector<ExprId> drawn;
    std::vector<StmtId> ways;
    for (const Sighting& sighting : sightings) {
      for (const Message* message : messages_[sighting.drawn]) {
        std::vector<ExprId> conditions{sighting.condition, has_arguments(*message, sighting)};
        std::vector<StmtId> steps;
        play(message->send, sighting.sender, conditions, steps);
        play(message->receive, sighting.receiver, conditions, steps);
        if (sighting.sends && message->send != absent) steps.push_back(walker_.perform(message->send));
        if (sighting.receives && message->receive != absent)
          steps.push_back(walker_.perform(message->receive));
        drawn.push_back(b_.all(conditions));
        ways.push_back(b_.sequence({b_.assume(drawn.back()), b_.sequence(steps)}));
      }
    }
    return b_.branch(b_.any(drawn), b_.choice({b_.sequence({marks_, b_.choice(ways), conclude_}), reset_}),
                     b_.skip());
  }

  Builder& b_;
  Model& model_;
  const Diagram& diagram_;
  sequence::Flow flow_;
  VarId matched_;
  /// The variables from here on belong to the copy.
  std::uint32_t first_own_;
  sequence::Walker walker_;
  std::vector<Part> parts_;
  std::vector<VarId> players_;
  /// For each kind of message that the tap knows.
  std::vector<std::vector<const Message*>> messages_;
  StmtId reset_ = none<StmtId>;
  StmtId marks_ = none<StmtId>;
  StmtId conclude_ = none<StmtId>;
};

}  // namespace

ExprId watch_diagram(Builder& builder, const Diagram& diagram, const std::vector<std::string>& defines) {
  std::set<Index> ordered;
  for (const auto& [before, after] : diagram.orderings) ordered.insert({before, after});
  Diagram shown = diagram;
  drop_private(diagram, ordered, shown.body);
  return DiagramWatch(builder, shown, sequence::lead_of(defines, monitor_lead, builder.model().sources))
      .watch();
}

}  // namespace trawl::against
