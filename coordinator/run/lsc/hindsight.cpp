#include "coordinator/run/lsc/hindsight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "common/errors.hpp"
#include "coordinator/import/lsc/cut_marks.hpp"
#include "coordinator/import/lsc/playground.hpp"
#include "coordinator/import/lsc/population.hpp"
#include "coordinator/import/lsc/reader.hpp"
#include "coordinator/run/lsc/script.hpp"
#include "worker/trace/spelling.hpp"

namespace trawl::lsc {
namespace {

constexpr std::size_t most_states = 200'000;
constexpr std::uint64_t most_visits = 20'000'000;

Expression literal(const Model& model, Value value, Sort sort, EnumId names = none<EnumId>) {
  Expression result = sort == Sort::boolean ? constant_expression(value.is_true(), sort)
                                            : Expression{.kind = Expression::Kind::fraction,
                                                         .sort = sort,
                                                         .digits = spelled(model, value, sort, none<EnumId>)};
  result.text = spelled(model, value, sort, names);
  return result;
}

/// The input of a step without unknowns, from the first instance of each zone.
class InputReader {
 public:
  InputReader(const Model& model, const Charts& charts, const Zones& zones)
      : model_(model), charts_(charts), zones_(zones) {
    for (std::size_t id = 0; id < charts.messages.size(); ++id)
      messages_[std::string(input_mark) + charts.text_of(charts.messages[id])] = id;
  }

  /// Takes the entries of a log in order.
  std::optional<Input> read(const LogEntry& entry) {
    if (entry.kind == LogEntry::Kind::fired) {
      const auto found = messages_.find(model_.transitions[TransitionId{entry.id}].label);
      if (found != messages_.end()) message_ = found->second;
    }
    if (entry.kind != LogEntry::Kind::event) return std::nullopt;
    const Event& event = model_.events[EventId{entry.id}];
    if (event.kind != EventKind::input) return std::nullopt;
    const Message& message = charts_.messages[message_];
    Input input{.message = message_, .position = message.position};
    std::size_t place = 0;
    for (; place < message.dimensions.size(); ++place) {
      const Instances zone = zones_.decode(spelled(model_, entry.values[place], Sort::integer, none<EnumId>));
      input.sets.push_back(Instances::only(zone.edges()[0]));
    }
    for (const Type& type : message.parameters) {
      input.arguments.push_back(
          literal(model_, entry.values[place], type.sort, enumeration_of(event, place)));
      ++place;
    }
    return input;
  }

 private:
  const Model& model_;
  const Charts& charts_;
  const Zones& zones_;
  std::map<std::string, std::size_t> messages_;
  std::size_t message_ = 0;
};

bool has_no_legal_path(const Sources& sources, const Charts& charts, const Inputs& inputs) {
  try {
    const Paths paths = play(sources, charts, inputs, {.wanted = 1, .kept = 0}).paths;
    return paths.count(Path::Ending::clean) + paths.count(Path::Ending::too_long) == 0 && !paths.cut;
  } catch (const InputError&) {
    return false;  // Another path has more live copies than play-out can hold.
  }
}

/// The subset construction, over the states of a playground without unknowns.
class Sequences {
 public:
  Sequences(const Charts& charts, const Playground& ground)
      : charts_(charts),
        ground_(ground),
        executor_(ground.model, Merge::equal),
        reader_(ground.model, charts, ground.zones) {}

  Hindsight search(const std::function<bool()>& must_stop) {
    for (const Outcome& start : executor_.run(0, executor_.evaluator().zero()).list) {
      if (!start.faulted) add_set({state_of(start.context)}, absent, "");
    }
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      for (const auto& [input, targets] : inputs_from(set)) {
        const Ways ways = follow(targets, must_stop);
        if (outgrown) return {};
        if (gave_up_) return {.doubt = "not all other sequences of inputs were tried"};
        if (ways.error) return {inputs_to(set) + input, ways.error};
        if (ways.open) {
          doubt_ = "some super-steps could not be followed to their end";
        } else if (ways.violates && !ways.legal) {
          return {inputs_to(set) + input};
        } else {
          add_set(ways.rests, set, input);
        }
      }
    }
    return {.doubt = doubt_};
  }

  /// The key of a site that the search found too small, which ends it.
  std::optional<std::uint32_t> outgrown;

 private:
  /// A state, or else a fault.
  struct Target {
    std::size_t state = absent;
    SiteId fault = none<SiteId>;
  };
  using Moves = std::map<std::string, std::vector<Target>>;
  struct State {
    const std::vector<Word>* node = nullptr;
    bool busy = false;
    bool legal = false;
    /// Some of its moves are missing.
    bool open = false;
    /// By input; those of a super-step have the empty text.
    std::optional<Moves> moves;
  };
  struct Set {
    const std::set<std::size_t>* states;
    std::size_t parent;
    std::string input;
  };
  /// How a super-step can end.
  struct Ways {
    std::set<std::size_t> rests;
    bool legal = false;
    bool violates = false;
    bool open = false;
    std::optional<Site> error;
  };

  std::size_t state_of(const Context& context) {
    Evaluator& evaluator = executor_.evaluator();
    const auto [entry, is_new] = numbers_.try_emplace(evaluator.pack(context), states_.size());
    const auto holds = [&](ExprId condition) { return evaluator.holds(condition, context).is_true(); };
    if (is_new)
      states_.push_back({&entry->first, holds(ground_.busy), holds(ground_.legal), holds(ground_.crowded)});
    return entry->second;
  }

  void add_set(const std::set<std::size_t>& states, std::size_t parent, const std::string& input) {
    const auto [entry, is_new] = known_sets_.insert(states);
    if (is_new) sets_.push_back({&*entry, parent, input});
  }

  std::string input_of(const Outcome& outcome) {
    for (const LogEntry& entry : outcome.log) {
      const std::optional<Input> input = reader_.read(entry);
      if (!input) continue;
      std::vector<std::string> arguments;
      arguments.reserve(input->arguments.size());
      for (const Expression& argument : input->arguments) arguments.push_back(argument.text);
      return message_text(charts_, input->message, input->sets, arguments);
    }
    return "";
  }

  const Moves& moves_of(std::size_t id) {
    State& state = states_[id];
    if (state.moves) return *state.moves;
    Moves& moves = state.moves.emplace();
    if (state.open) return moves;
    const Outcomes outcomes = executor_.run(1, executor_.evaluator().unpack(state.node->data()));
    state.open = outcomes.cut || outcomes.endless != none<RoutineId>;
    for (const Outcome& outcome : outcomes.list) {
      moves[state.busy ? "" : input_of(outcome)].push_back(
          outcome.faulted ? Target{.fault = fault_of(outcome)} : Target{state_of(outcome.context)});
    }
    return moves;
  }

  Moves inputs_from(std::size_t set) {
    Moves all;
    for (const std::size_t state : *sets_[set].states) {
      for (const auto& [input, targets] : moves_of(state))
        all[input].insert(all[input].end(), targets.begin(), targets.end());
    }
    return all;
  }

  Ways follow(std::vector<Target> ahead, const std::function<bool()>& must_stop) {
    Ways ways;
    for (std::set<std::size_t> seen; !ahead.empty() && !gave_up_;) {
      const auto [id, fault] = ahead.back();
      ahead.pop_back();
      gave_up_ =
          ++visits_ > most_visits || states_.size() > most_states || (visits_ % 256 == 0 && must_stop());
      if (id == absent) {
        note(ground_.model.sites[fault], ways);
      } else if (seen.insert(id).second) {
        const Moves& moves = moves_of(id);
        const State& state = states_[id];
        ways.open |= state.open;
        if (state.busy) {
          for (const auto& [input, targets] : moves)
            ahead.insert(ahead.end(), targets.begin(), targets.end());
        } else {
          ways.rests.insert(id);
          (state.legal ? ways.legal : ways.violates) = true;
        }
      }
    }
    return ways;
  }

  void note(const Site& site, Ways& ways) {
    if (site.kind == SiteKind::outgrown) {
      outgrown = site.key;
    } else if (site.kind == SiteKind::assertion) {
      ways.violates = true;
    } else {
      ways.error = site;
    }
  }

  /// Each is followed by a comma.
  [[nodiscard]] std::string inputs_to(std::size_t set) const {
    std::string text;
    for (; sets_[set].parent != absent; set = sets_[set].parent) text.insert(0, sets_[set].input + ", ");
    return text;
  }

  const Charts& charts_;
  const Playground& ground_;
  Executor executor_;
  InputReader reader_;
  std::map<std::vector<Word>, std::size_t> numbers_;
  std::deque<State> states_;
  std::set<std::set<std::size_t>> known_sets_;
  std::vector<Set> sets_;
  std::uint64_t visits_ = 0;
  bool gave_up_ = false;
  std::string doubt_;
};

}  // namespace

bool is_unavoidable(const Model& model, const Charts& charts, const Trace& trace) {
  const Zones zones(charts, samples_of(charts));
  InputReader reader(model, charts, zones);
  // Play-out may pick other times than those of the trace. So each input keeps its distance from the event
  // before it; or else it waits as long as it did since the input before, which misses the same deadlines.
  Inputs as_traced;
  Inputs later;
  Expression now = constant_expression(0, Sort::rational);
  Expression last_event = now;
  Expression last_input = now;
  const auto add = [&](Inputs& inputs, Input input, const Expression& since) {
    input.delay = {.kind = Expression::Kind::operation,
                   .sort = Sort::rational,
                   .op = Op::subtract,
                   .operands = {now, since}};
    inputs.list.push_back(std::move(input));
  };
  Executor(model).execute(trace, [&](std::size_t, const Context&, const Outcome& outcome) {
    for (const LogEntry& entry : outcome.log) {
      if (entry.kind == LogEntry::Kind::unknown && model.variables[VarId{entry.id}].name == "Time")
        last_event = std::exchange(now, literal(model, entry.values[0], Sort::rational));
      if (const std::optional<Input> input = reader.read(entry)) {
        add(as_traced, *input, last_event);
        add(later, *input, std::exchange(last_input, now));
      }
    }
  });
  return as_traced.list.size() < 2 || has_no_legal_path(model.sources, charts, as_traced) ||
         (charts.timed() && has_no_legal_path(model.sources, charts, later));
}

Hindsight try_every_sequence(const Sources& sources, const Charts& charts,
                             const std::function<bool()>& must_stop) {
  for (std::vector<std::uint32_t> outgrown;;) {
    const Playground ground = playground_of(sources, charts, outgrown);
    if (ground.symbolic) return {.doubt = "with unknowns or time, other sequences of inputs are not tried"};
    Sequences sequences(charts, ground);
    Hindsight found = sequences.search(must_stop);
    if (!sequences.outgrown) return found;
    outgrown.push_back(*sequences.outgrown);
  }
}

}  // namespace trawl::lsc
