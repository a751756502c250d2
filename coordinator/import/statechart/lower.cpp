#include "coordinator/import/statechart/lower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "common/errors.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/statechart/actor.hpp"
#include "coordinator/import/statechart/conditions.hpp"
#include "coordinator/import/statechart/marks.hpp"

namespace trawl::statechart {
namespace {

constexpr const char* completion_property = "completion";
constexpr int max_rounds = 200;
/// More charts than this start in the order of their names only.
constexpr std::size_t most_racing_starts = 5;

/// One round of the lowering.
class Lowering {
 public:
  Lowering(Model& model, const System& system, const ImportOptions& options, Facts& facts)
      : out_(model, system, options, facts), data_(out_), timers_(out_), post_(out_, data_, timers_) {
    for (std::size_t chart = 0; chart < system.charts.size(); ++chart) places_.emplace_back(out_, chart);
    for (Places& places : places_) places.complete();
    conditions_.emplace(out_, data_, places_);
    for (std::size_t chart = 0; chart < system.charts.size(); ++chart)
      actors_.emplace_back(out_, data_, timers_, post_, places_[chart], chart).prepare();
    post_.take = [this](std::size_t chart, const Message& message) { return actors_[chart].take(message); };
    add_start();
    add_step();
    conclude();
  }

  [[nodiscard]] std::vector<Whereabouts> accept() const {
    conditions_->check();
    std::vector<Whereabouts> all(places_.size());
    for (std::size_t chart = 0; chart < all.size(); ++chart) {
      for (const EdgeId edge : out_.system.charts[chart].edges.ids())
        all[chart].transitions.push_back(places_[chart].transition(edge));
      for (const VertexId vertex : out_.system.charts[chart].vertices.ids())
        all[chart].places.emplace_back(places_[chart].place(vertex).machine,
                                       places_[chart].place(vertex).location);
    }
    return all;
  }

 private:
  StmtId watch_changes() {
    std::vector<StmtId> steps;
    steps.reserve(actors_.size());
    for (Actor& actor : actors_) steps.push_back(actor.watch_changes());
    return out_.sequence(steps);
  }

  void add_start() {
    std::vector<StmtId> steps;
    steps.reserve(2 * actors_.size());
    for (Actor& actor : actors_) steps.push_back(actor.initial_values());
    std::vector<Emitter::Part> racing;
    if (actors_.size() > 1 && out_.model().language == "rhapsody") out_.presume("each class has one object");
    if (actors_.size() > most_racing_starts) out_.presume("the charts start one after another, in one order");
    for (Actor& actor : actors_) {
      if (actors_.size() == 1 || actors_.size() > most_racing_starts) {
        steps.push_back(actor.start());
      } else {
        const VarId started = out_.flag("(started)", Role::scratch);
        racing.push_back(
            {out_.negation(out_.load(started)), out_.sequence({out_.set(started, 1), actor.start()})});
      }
    }
    out_.model().init =
        out_.sequence({out_.sequence(steps), out_.in_any_order(racing), watch_changes(), timers_.renumber()});
  }

  [[nodiscard]] std::int64_t backlog() const {
    if (!out_.options.script.empty()) return 1;
    return out_.options.backlog != 0 ? static_cast<std::int64_t>(out_.options.backlog)
           : actors_.size() > 1      ? 2
                                     : 1;
  }

  // Steps take no time, so time passes only at rest. A timer that is due comes before the environment.
  void add_step() {
    std::vector<StmtId> ways;
    std::vector<StmtId> inputs;
    std::vector<ExprId> busy;
    ExprId waiting = out_.constant(0);
    for (std::size_t chart = 0; chart < actors_.size(); ++chart) {
      ways.push_back(actors_[chart].own_step());
      busy.push_back(actors_[chart].busy());
      const StmtId ready = backlog() > 1 ? out_.assume(out_.negation(busy.back())) : out_.skip();
      inputs.push_back(out_.sequence({ready, actors_[chart].input_step(backlog())}));
      waiting = out_.binary(Op::add, waiting, post_.event_queue(chart).length());
    }
    at_rest_ = out_.all({out_.negation(out_.any(busy)), out_.binary(Op::equal, waiting, out_.constant(0))});
    const ExprId open = backlog() > 1 ? out_.binary(Op::less, waiting, out_.constant(backlog())) : at_rest_;
    if (out_.constant_value(waiting) != 0) {
      out_.presume(
          "the environment waits while the number of queued messages is {} or more; --backlog raises that",
          std::to_string(backlog()));
    }
    const StmtId expiries = timers_.expiries(busy);
    ExprId welcome = timers_.none_due();
    if (const ExprId crowded = out_.binary(Op::less_equal, out_.constant(backlog()), timers_.surplus());
        out_.options.script.empty() && out_.constant_value(crowded) != 0) {
      welcome = out_.all({out_.negation(crowded), welcome});
      add_doubt(
          out_.model(),
          "the environment was held back while delayed sends piled up; <cancel> them, or raise --backlog",
          crowded);
    }
    if (backlog() > 1 && out_.constant_value(at_rest_) != 1)
      prompted_ = out_.flag("(prompted)", Role::internal);
    const auto prompted = [&](bool value) {
      return prompted_ == none<VarId> ? out_.skip() : out_.set(prompted_, value);
    };
    const StmtId time = timers_.pass_time(backlog() > 1 ? at_rest_ : out_.boolean(true));
    const StmtId prompt = out_.choice({expiries, out_.sequence({out_.assume(welcome), out_.choice(inputs)})});
    ways.push_back(out_.sequence({out_.assume(open), time, prompt, prompted(true)}));
    // Only the environment is held back. Of timers that are due together, one need not wait for what another
    // sent.
    if (out_.options.script.empty() && out_.constant_value(waiting) != 0) {
      ways.push_back(
          out_.sequence({out_.assume(out_.negation(open)), out_.assume(out_.negation(timers_.none_due())),
                         expiries, prompted(true)}));
    }
    // Only a node that is not at rest needs to say how it came about.
    out_.model().step =
        out_.sequence({out_.forget_notes(), prompted(false), out_.choice(ways), watch_changes(),
                       timers_.renumber(), out_.when(at_rest_, prompted(false))});
  }

  /// The charts cannot keep themselves busy for ever.
  void add_completion_property(ExprId rests, Position position) {
    if (prompted_ != none<VarId>) rests = out_.any({rests, out_.load(prompted_)});
    auto& formulas = out_.model().formulas;
    const FormulaId atom = formulas.add({.atom = rests, .text = "at rest"});
    const FormulaId later =
        formulas.add({.kind = Formula::Kind::eventually, .left = atom, .text = "<> at rest"});
    const FormulaId always =
        formulas.add({.kind = Formula::Kind::always, .left = later, .text = "[] <> at rest"});
    out_.model().properties.push_back({.name = completion_property, .formula = always, .position = position});
  }

  void conclude() {
    Model& model = out_.model();
    const Position position = out_.system.charts[0].vertices[root].position;
    bool checks_overlap = false;
    std::vector<ExprId> finished;
    for (std::size_t chart = 0; chart < actors_.size(); ++chart) {
      checks_overlap |= actors_[chart].conclude();
      finished.push_back(places_[chart].finished());
    }
    timers_.conclude();
    if (checks_overlap) {
      model.properties.push_back({.name = determinism_property,
                                  .kind = Property::Kind::invariant,
                                  .condition = out_.boolean(true),
                                  .position = position});
    }
    const ExprId excused = out_.any({out_.unsure(), out_.given_up()});
    model.step = out_.sequence({out_.assume(out_.negation(out_.given_up())), model.step});
    model.valid_end = out_.any({out_.all(finished), excused});
    out_.at(position);
    // A script offers only its own events, so to be stuck under one means nothing.
    if (out_.options.script.empty())
      model.deadlock =
          out_.site(SiteKind::deadlock, "no event can fire a transition, and no final state is reached");
    if (out_.constant_value(at_rest_) != 1) add_completion_property(out_.any({at_rest_, excused}), position);
    out_.conclude();
  }

  Emitter out_;
  Data data_;
  Timers timers_;
  Post post_;
  std::deque<Places> places_;
  std::optional<Conditions> conditions_;
  std::deque<Actor> actors_;
  ExprId at_rest_ = none<ExprId>;
  /// The last step came from the environment or a timer, which can come before the charts are at rest.
  VarId prompted_ = none<VarId>;
};

/// `NAME=VALUE` replaces the initial value of a constant or a variable, in each chart that has one.
void define(System& system, const std::string& definition, Sources& sources) {
  const Position position{sources.add("<-D>", definition), 1, 1};
  const std::size_t equals = definition.find('=');
  const Expression value =
      parse_expression(equals == std::string::npos ? "true" : definition.substr(equals + 1), position);
  bool found = false;
  for (Chart& chart : system.charts) {
    std::string name = definition.substr(0, equals);
    if (name.starts_with(chart.name + '.')) name.erase(0, chart.name.size() + 1);
    const auto datum = std::ranges::find(chart.data, name, &Datum::name);
    found |= datum != chart.data.end() || chart.constants.contains(name);
    if (chart.constants.contains(name)) chart.constants[name] = value;
    if (datum == chart.data.end()) continue;
    datum->arbitrary = datum->type.optional = false;
    const auto given = std::ranges::find_if(chart.prologue, [&](const Action& action) {
      return action.kind == Action::Kind::assign && path_of(action.expressions[0]) == name;
    });
    const Action replacement = assignment(name_expression(name, position), value);
    if (given == chart.prologue.end()) {
      chart.prologue.insert(chart.prologue.begin(), replacement);
    } else {
      *given = replacement;
    }
  }
  if (!found) sources.fail(position, "no chart has such a constant or variable");
}

void count_drawn(const System& system, Model& model) {
  model.summary = {{charts_key, system.charts.size()}, {"states", 0}, {"transitions", 0}};
  for (const Chart& chart : system.charts) {
    model.summary["states"] += std::ranges::count(chart.vertices, true, &Vertex::drawn);
    model.summary["transitions"] += std::ranges::count(chart.edges, true, &Edge::written);
  }
}

void check_inputs(const ImportOptions& options, const Model& model) {
  for (const std::string& name : options.inputs) {
    const auto is_meant = [&](const Event& event) {
      return event.kind == EventKind::input &&
             ('.' + event.name + '.').find('.' + name + '.') != std::string::npos;
    };
    if (std::ranges::none_of(model.events, is_meant))
      throw InputError(
          fmt::format("{}: error: --external {}: no transition takes this event", options.path, name));
  }
}

}  // namespace

std::vector<Whereabouts> lower(System& system, const ImportOptions& options, Model& model) {
  if (!options.semantics.empty())
    system.semantics = options.semantics == "uml" ? Semantics::uml : Semantics::rhapsody;
  for (const std::string& definition : options.defines) define(system, definition, model.sources);
  count_drawn(system, model);
  Facts facts;
  Data::declare(system, facts);
  for (int round = 0; round < max_rounds; ++round) {
    const Facts before = facts;
    Model trial = model;
    const Lowering lowering(trial, system, options, facts);
    if (facts == before) Data::assume_types(facts);
    if (facts != before) continue;
    std::vector<Whereabouts> whereabouts = lowering.accept();
    check_inputs(options, trial);
    model = std::move(trial);
    return whereabouts;
  }
  model.sources.fail(
      system.charts[0].vertices[root].position,
      fmt::format("the types of the variables depend on one another more than {} deep", max_rounds));
}

}  // namespace trawl::statechart
