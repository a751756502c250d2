#include "worker/conformance/behaviours.hpp"

#include <algorithm>

#include "common/model/builder.hpp"
#include "worker/conformance/state_set.hpp"
#include "worker/conformance/wording.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl::conformance {
namespace {

using Events = std::vector<EventId>;

/// Adds cells for the delays and the values of the messages so far. They are part of the state, so what ties
/// them to the model's data is kept, and all else is projected away.
VarId add_history(Model& model, std::uint32_t messages) {
  std::size_t widest = 0;
  for (const Stmt& stmt : model.stmts) {
    if (stmt.kind != StmtKind::observe) continue;
    const EventKind kind = model.events[EventId{stmt.id}].kind;
    if (kind == EventKind::input || kind == EventKind::output) widest = std::max(widest, stmt.exprs.size());
  }
  const VarId history =
      model.variables.add({.name = "(history)[]",
                           .sort = Sort::rational,
                           .dimensions = {static_cast<std::uint32_t>(messages * (widest + 1))},
                           .role = Role::internal});
  // The unknown tells the evaluator that these cells can be symbolic.
  Builder build(model);
  const ExprId zero = build.constant(0);
  model.init = build.sequence({build.fresh(history, zero), build.assign(history, zero, zero), model.init});
  return history;
}

class Unfolding {
 public:
  Unfolding(const WatchedModel& watched, VarId history, const Table<EventId, EventId>& stand_ins,
            BehaviourBounds bounds)
      : runner_(watched),
        first_cell_(runner_.cells().first[history]),
        stand_ins_(stand_ins),
        bounds_(bounds) {}

  Behaviours run() {
    runner_.deadline = deadline_in(bounds_.seconds);
    try {
      unfold();
    } catch (const OutOfTime&) {
      runner_.doubts.note("the time ran out");
    }
    runner_.end_log();
    // From here on no value is forgotten.
    for (auto& [events, node] : nodes_) collect_rows(events, node);
    Behaviours found{.doubt = runner_.doubts.cause};
    for (const auto& [events, node] : nodes_) {
      for (const Row& row : node.rows) {
        if (!events.empty() && adds_to(row, node.longer)) found.list.push_back(in_words(events, row));
      }
    }
    return found;
  }

 private:
  /// A set of histories.
  struct Row {
    std::vector<Value> values;
    std::vector<Value> path;
  };
  /// All that follows one sequence of events.
  struct Node {
    std::uint32_t cells = 0;
    StateSet states;
    std::vector<Row> rows;
    std::vector<Row> longer;
  };
  struct Shorter {
    bool operator()(const Events& a, const Events& b) const {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    }
  };
  using Entry = std::pair<const Events, Node>;

  void unfold() {
    expand(*nodes_.try_emplace({}).first, nullptr);
    for (Entry& entry : nodes_) {
      const StateSet& states = entry.second.states;
      for (std::uint32_t i = 0; i < states.size() && entry.first.size() < bounds_.messages; ++i) {
        if (!states.is_covered(i)) expand(entry, states[i]);
      }
    }
  }

  void expand(const Entry& from, const Word* state) {
    std::vector<Node*> targets;
    WordBuffer made;
    runner_.expand(state, [&] {
      if (runner_.is_needless()) return;
      const std::vector<StepEvents::Seen> seen = runner_.events().in_order();
      Context* next = runner_.settle(Value::boolean(true), seen.empty() ? Value() : seen.back().time);
      if (next == nullptr) return;
      targets.push_back(&record(from, seen, *next));
      runner_.pack(*next, true, made);
    });
    const Word* at = made.begin();
    for (Node* target : targets) {
      // One sequence with endless hidden steps must leave room for the others.
      const std::uint32_t before = target->states.size();
      if (states_ < bounds_.states && before <= bounds_.states / 10) {
        target->states.add(at, runner_);
        states_ += target->states.size() - before;
      } else {
        runner_.doubts.note("the limit on states was reached");
      }
      at += StateSet::length(at);
    }
  }

  Node& record(const Entry& from, const std::vector<StepEvents::Seen>& seen, Context& next) {
    Events events = from.first;
    std::uint32_t cells = from.second.cells;
    Value before;
    for (const StepEvents::Seen& event : seen) {
      if (events.size() == bounds_.messages) break;
      events.push_back(stand_ins_[event.event]);
      widths_[events.back()] = event.values;
      next.cells[first_cell_ + cells++] =
          runner_.terms().subtract(event.time, std::exchange(before, event.time));
      for (const Value value : runner_.events().values(event)) next.cells[first_cell_ + cells++] = value;
    }
    Node& node = nodes_[events];
    node.cells = cells;
    return node;
  }

  void collect_rows(Events events, Node& node) {
    Context context{.cells = std::vector<Value>(runner_.cells().size())};
    for (std::uint32_t i = 0; i < node.states.size() && !events.empty(); ++i) {
      if (node.states.is_covered(i)) continue;
      runner_.unpack(node.states[i], context);
      const auto first = context.cells.begin() + first_cell_;
      Row row{{first, first + node.cells}, context.path};
      runner_.plain_solver().project(row.values, row.path, Merge::equal);
      if (!adds_to(row, node.rows)) continue;
      std::erase_if(node.rows, [&](const Row& other) { return !adds_to(other, {&row, 1}); });
      node.rows.push_back(std::move(row));
    }
    while (!events.empty()) {
      events.pop_back();
      const auto shorter = nodes_.find(events);
      if (shorter == nodes_.end()) continue;
      std::ranges::copy(node.rows, std::back_inserter(shorter->second.longer));
      return;
    }
  }

  /// Whether `row` may have a history that starts none of the `others`.
  bool adds_to(const Row& row, std::span<const Row> others) {
    Terms& terms = runner_.terms();
    const std::uint32_t unused = first_unused(row.values, row.path);
    const auto moved = [unused](Value symbol) {
      return Value::symbol(symbol.number() + unused, symbol.sort());
    };
    std::vector<Value> conditions;
    for (Row other : others) {
      terms.substitute(other.values, moved);
      terms.substitute(other.path, moved);
      for (std::size_t i = 0; i < row.values.size(); ++i) {
        const Value own = row.values[i];
        other.path.push_back(
            terms.equal(own, other.values[i], (own.is_small() ? other.values[i] : own).sort()));
      }
      conditions.push_back(terms.conjunction(other.path));
    }
    return others.empty() ||
           runner_.solver().avoidable(row.path, Value::boolean(true), conditions, unused) != Answer::no;
  }

  Behaviour in_words(const Events& events, const Row& row) {
    std::vector<Slot> slots;
    for (std::size_t i = 0; i < events.size(); ++i) {
      slots.push_back({.name = "d" + std::to_string(i + 1), .is_delay = true});
      for (std::size_t value = 0; value < widths_[events[i]]; ++value)
        slots.push_back(
            value_slot(runner_.watched().model, events[i], value, "v" + std::to_string(slots.size() - i)));
    }
    Wording words = put_in_words(runner_, slots, row.values, row.path);
    Behaviour behaviour{.conditions = std::move(words.conditions)};
    auto word = words.values.begin();
    for (const EventId event : events) {
      const auto end = word + 1 + widths_[event];
      behaviour.messages.push_back({event, runner_.timed() ? *word : "", {word + 1, end}});
      word = end;
    }
    return behaviour;
  }

  StepRunner runner_;
  std::uint32_t first_cell_;
  const Table<EventId, EventId>& stand_ins_;
  BehaviourBounds bounds_;
  std::map<Events, Node, Shorter> nodes_;
  std::map<EventId, std::uint32_t> widths_;
  std::uint64_t states_ = 0;
};

}  // namespace

Behaviours behaviours_of(Model model, const Table<EventId, EventId>& stand_ins, BehaviourBounds bounds) {
  const VarId history = add_history(model, bounds.messages);
  const WatchedModel watched(std::move(model), {}, history);
  return Unfolding(watched, history, stand_ins, bounds).run();
}

}  // namespace trawl::conformance
