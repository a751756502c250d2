#include "coordinator/import/lsc/importer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/lsc/consistency.hpp"
#include "coordinator/import/lsc/play_out.hpp"
#include "coordinator/import/lsc/playground.hpp"
#include "coordinator/import/lsc/population.hpp"
#include "coordinator/import/lsc/when_checking.hpp"
#include "coordinator/import/possibility.hpp"

namespace trawl::lsc {
namespace {

/// An argument with more values than this is an unknown.
constexpr std::int64_t most_values = 16;
constexpr std::uint32_t most_copies = 12;
/// Copies that differ in unknowns multiply the work far more.
constexpr std::uint32_t most_symbolic_copies = 4;

std::optional<Range> values_of(const Type& type) {
  if (type.sort == Sort::boolean) return Range{0, 1};
  return type.range.bounded() && type.range.high - type.range.low < most_values ? std::optional(type.range)
                                                                                : std::nullopt;
}

bool has_unknowns(const Charts& charts) {
  return charts.timed() || std::ranges::any_of(charts.messages, [](const Message& message) {
           return message.input && !std::ranges::all_of(message.parameters, [](const Type& type) {
                    return values_of(type).has_value();
                  });
         });
}

class ChartImporter {
 public:
  /// If it `judges`, a violation counts only where play-out cannot avoid it within the super-step.
  ChartImporter(const ImportOptions& options, const Charts& charts, Model& model, bool judges)
      : judges_(judges),
        options_(options),
        charts_(charts),
        model_(model),
        b_(model),
        symbolic_(has_unknowns(charts)),
        independent_(instances_are_independent(charts)),
        consistency_(b_, charts, options.outgrown, keys_of(charts), symbolic_),
        crowded_(add_variable("crowded", Sort::boolean, {0, 1})),
        sought_(add_variable("sought", Sort::integer, {0, std::ssize(charts.charts)})),
        first_state_(model.variables.size()),
        play_(b_, charts, setup()),
        zone_(add_variable("zone", Sort::integer, play_.watch().zones().range())) {}

  void import() {
    add_option_texts();
    Consistency::Play play{play_.watch().can_play(), play_.step(), play_.demand_rest(), {}, {},
                           b_.load(crowded_)};
    for (std::size_t message = 0; message < charts_.messages.size(); ++message) {
      if (charts_.messages[message].input) play.inputs[message] = any_input(message);
    }
    if (play.inputs.empty()) {
      model_.sources.fail(charts_.charts[0].position,
                          "no message is an input, so nothing can happen: declare a sender as 'external'");
    }
    for (std::uint32_t id = first_state_; id < model_.variables.size(); ++id) {
      const Role role = model_.variables[VarId{id}].role;
      if (role == Role::data || role == Role::internal) play.state.push_back(VarId{id});
    }
    model_.step = consistency_.step(play);
    model_.init = b_.sequence({play_.watch().init(), consistency_.init()});
    add_properties();
    if (!independent_ && !covers_each_instance())
      model_.agenda.caveat = "instances affect each other, and only two of each group were followed";
    add_doubt(model_, "a chart has more live copies than a search follows", b_.load(crowded_));
  }

  Playground playground() {
    std::vector<StmtId> inputs;
    for (std::size_t message = 0; message < charts_.messages.size(); ++message) {
      if (charts_.messages[message].input) inputs.push_back(any_input(message));
    }
    const ExprId busy = play_.watch().can_play();
    const ExprId rests = legal();
    const ExprId crowded = b_.load(crowded_);
    model_.init = play_.watch().init();
    model_.step = b_.branch(busy, play_.step(), b_.choice(inputs));
    return {std::move(model_), play_.watch().zones(), symbolic_, busy, rests, crowded};
  }

 private:
  ExprId legal() {
    Watch& watch = play_.watch();
    return b_.negation(b_.any({watch.can_play(), watch.hot(), play_.owes(), b_.load(crowded_)}));
  }

  StmtId violate(Position position, const std::string& message) {
    b_.at(position);
    return judges_ ? consistency_.violate(position, message)
                   : b_.fault(b_.site(SiteKind::assertion, message));
  }

  VarId add_variable(const std::string& name, Sort sort, Range range) {
    return model_.variables.add({.name = name, .sort = sort, .range = range, .role = Role::internal});
  }
  ExprId number_of(std::size_t chart) { return b_.constant(static_cast<std::int64_t>(chart) + 1); }

  Setup setup() {
    Setup setup{
        .violate = [this](Position place, const std::string& text) { return violate(place, text); },
        .outgrown = options_.outgrown,
        .sets = samples_of(charts_),
        .separate = !independent_,
        .most_copies = symbolic_ ? most_symbolic_copies : most_copies,
        .crowded = b_.sequence({b_.assign(crowded_, b_.boolean(true)), b_.add({.kind = StmtKind::stop})}),
        .concrete = !symbolic_};
    for (std::size_t chart = 0; chart < charts_.charts.size(); ++chart) {
      setup.watched.push_back(charts_.charts[chart].universal
                                  ? b_.boolean(true)
                                  : b_.binary(Op::equal, b_.load(sought_), number_of(chart)));
    }
    return setup;
  }

  bool covers_each_instance() {
    return std::ranges::all_of(charts_.charts, [&](const Chart& chart) {
      return std::ranges::all_of(chart.indices, [&](const Index& index) {
        return index.domain.size() == std::ssize(play_.watch().zones().within(index.domain));
      });
    });
  }

  /// Independent instances have a run each, in which a whole zone stands for one of them.
  StmtId any_zone(const Instances& domain, VarId target) {
    const Zones& zones = play_.watch().zones();
    std::vector<StmtId> picks;
    for (const Instances& zone : zones.within(domain)) {
      const ExprId set = zones.set(b_, zone);
      if (independent_) {
        const ExprId free = b_.any({b_.negation(b_.load(zone_)), b_.binary(Op::equal, b_.load(zone_), set)});
        picks.push_back(b_.sequence({b_.assume(free), b_.assign(zone_, set), b_.assign(target, set)}));
      } else if (zone.size() == 1) {
        picks.push_back(b_.assign(target, set));
      }
    }
    return b_.choice(picks);
  }

  StmtId any_value(const Type& type, VarId target) {
    const auto values = values_of(type);
    if (!values)
      return b_.sequence({b_.fresh(target), b_.assume(play_.watch().stage().within(b_.load(target), type))});
    std::vector<StmtId> picks;
    for (std::int64_t value = values->low; value <= values->high; ++value)
      picks.push_back(b_.assign(target, b_.constant(value)));
    return b_.choice(picks);
  }

  StmtId any_input(std::size_t message) {
    const Message& input = charts_.messages[message];
    const Stage& stage = play_.watch().stage();
    std::vector<StmtId> steps;
    steps.reserve(input.dimensions.size() + input.parameters.size() + 2);
    for (std::size_t i = 0; i < input.dimensions.size(); ++i)
      steps.push_back(any_zone(input.dimensions[i], stage.registers[message].sets[i]));
    for (std::size_t i = 0; i < input.parameters.size(); ++i)
      steps.push_back(any_value(input.parameters[i], stage.registers[message].arguments[i]));
    steps.insert(steps.end(), {stage.tick(), play_.input(message, Phase::both, true, input.position)});
    return b_.sequence(steps);
  }

  void add_properties() {
    Watch& watch = play_.watch();
    model_.progress = b_.negation(watch.can_play());
    const std::ptrdiff_t from_options = std::ssize(options_.invariants);
    model_.properties.push_back({.name = "termination", .kind = Property::Kind::progress});
    for (std::size_t id = 0; id < charts_.charts.size(); ++id) {
      const Chart& chart = charts_.charts[id];
      if (chart.universal) continue;
      const std::string name = "exists:" + chart.name;
      add_possibility(b_, name, b_.all({watch.happened(id), legal()}), chart.position);
      model_.init = b_.sequence({model_.init, when_checking(b_, name, b_.assign(sought_, number_of(id)))});
    }
    std::ranges::rotate(model_.properties, model_.properties.begin() + from_options);
  }

  void add_option_texts() {
    if (!options_.formulas.empty())
      throw InputError("trawl: error: --ltl does not apply to charts; state the requirement as a chart");
    const auto condition = [&](FileId file) {
      return play_.watch().stage().value(parse_condition(model_.sources, file, charts_));
    };
    for (std::size_t i = 0; i < options_.invariants.size(); ++i) {
      const FileId file = model_.sources.add("<--invariant>", options_.invariants[i]);
      model_.properties.push_back({.name = fmt::format("invariant:{}", i + 1),
                                   .kind = Property::Kind::invariant,
                                   .condition = condition(file),
                                   .position = {file, 1, 1}});
    }
    for (const std::string& text : options_.predicates)
      model_.predicates.add({text, condition(model_.sources.add("<condition>", text))});
  }

  bool judges_;
  const ImportOptions& options_;
  const Charts& charts_;
  Model& model_;
  Builder b_;
  bool symbolic_;
  bool independent_;
  Consistency consistency_;
  VarId crowded_;
  /// One more than the existential chart that is watched, or 0.
  VarId sought_;
  std::uint32_t first_state_;
  PlayOut play_;
  VarId zone_;
};

}  // namespace

Playground playground_of(const Sources& sources, const Charts& charts, std::vector<std::uint32_t> outgrown) {
  Model model{.name = "charts", .language = "lsc", .sources = sources};
  const ImportOptions options{.outgrown = std::move(outgrown)};
  return ChartImporter(options, charts, model, false).playground();
}

void import_charts(const ImportOptions& options, FileId main, Model& model) {
  const Charts charts = parse_charts(model.sources, main, options.defines);
  ChartImporter(options, charts, model, true).import();
  model.summary = {{"charts", charts.charts.size()},
                   {"lifelines", charts.parties.size()},
                   {"messages", charts.messages.size()}};
}

}  // namespace trawl::lsc
