#include "coordinator/run/lsc/script.hpp"

#include <algorithm>

namespace trawl::lsc {
namespace {

class ScriptWriter {
 public:
  ScriptWriter(Model& model, const Charts& charts, const Inputs& inputs, const Setup& setup)
      : b_(model), charts_(charts), inputs_(inputs), play_(b_, charts, completed(setup), halved()) {}

  Script write(bool open_ended) {
    Model& model = b_.model();
    const VarId taken = model.variables.add(
        {.name = "inputs taken", .range = {0, std::ssize(inputs_.list)}, .role = Role::internal});
    std::map<std::int64_t, StmtId> inputs;
    for (const Input& input : inputs_.list) {
      const std::int64_t place = std::ssize(inputs);
      inputs[place] = b_.sequence({give(input), b_.assign(taken, b_.constant(place + 1))});
    }
    const ExprId busy = play_.watch().can_play();
    const ExprId ends = b_.all({b_.boolean(!open_ended), b_.negation(busy),
                                b_.binary(Op::equal, b_.load(taken), b_.constant(std::ssize(inputs)))});
    model.init = play_.watch().init();
    model.step = b_.sequence({b_.branch(busy, play_.step(), b_.select(b_.load(taken), inputs, b_.fail())),
                              b_.branch(ends, play_.demand_rest(), b_.skip())});
    std::map<VarId, std::string> names;
    for (const auto& [id, variable] : unknowns_) names[variable] = inputs_.unknowns[id].name;
    return {
        std::move(model), play_.watch().zones(), play_.meanings(), names, play_.watch().stage().now, busy};
  }

 private:
  Setup completed(Setup setup) {
    setup.concrete = inputs_.unknowns.empty() && !charts_.timed();
    setup.picks_times = true;
    setup.violate = [this](Position position, const std::string& message) {
      b_.at(position);
      return b_.fault(b_.site(SiteKind::assertion, message));
    };
    for (const Input& input : inputs_.list)
      setup.sets.insert(setup.sets.end(), input.sets.begin(), input.sets.end());
    return setup;
  }

  [[nodiscard]] std::set<std::size_t> halved() const {
    std::set<std::size_t> messages;
    for (const Input& input : inputs_.list) {
      if (input.phase != Phase::both) messages.insert(input.message);
    }
    return messages;
  }

  StmtId give(const Input& input) {
    const Stage& stage = play_.watch().stage();
    std::vector<StmtId> steps{stage.tick()};
    if (input.delay && stage.now != none<VarId>)
      steps[0] = b_.assign(stage.now, b_.binary(Op::add, b_.load(stage.now), stage.value(*input.delay)));
    std::vector<ExprId> sets;
    sets.reserve(input.sets.size());
    for (const Instances& set : input.sets) sets.push_back(stage.zones.set(b_, set));
    std::vector<ExprId> arguments;
    for (const Expression& argument : input.arguments) {
      if (argument.kind == Expression::Kind::local && !unknowns_.contains(argument.id)) {
        const Local& unknown = inputs_.unknowns[argument.id];
        unknowns_[argument.id] = b_.model().variables.add(
            {.name = unknown.name, .sort = unknown.type.sort, .role = Role::internal});
        steps.push_back(b_.fresh(unknowns_[argument.id]));
      }
      const Type& type = charts_.messages[input.message].parameters[arguments.size()];
      arguments.push_back(
          lower(b_, argument, [&](const Expression& leaf) { return b_.load(unknowns_[leaf.id]); }));
      b_.at(argument.position);
      const StmtId misfit =
          b_.fault(b_.site(SiteKind::runtime, "no value of this unknown lies in the range"));
      if (type.range.bounded())
        steps.push_back(b_.or_else(b_.assume(stage.within(arguments.back(), type)), misfit));
    }
    steps.insert(steps.end(), {play_.watch().load(input.message, sets, arguments),
                               play_.input(input.message, input.phase, input.hot, input.position)});
    return b_.sequence(steps);
  }

  Builder b_;
  const Charts& charts_;
  const Inputs& inputs_;
  PlayOut play_;
  std::map<std::size_t, VarId> unknowns_;
};

Played walk(const Sources& sources, const Charts& charts, const Inputs& inputs, const PathLimits& limits,
            bool open_ended, Setup setup) {
  for (;;) {
    Model model{.name = "charts", .language = "lsc", .sources = sources};
    Script script = ScriptWriter(model, charts, inputs, setup).write(open_ended);
    Paths paths = walk_paths(script.model, script.busy, limits);
    if (!paths.outgrown) return {std::move(script), std::move(paths)};
    setup.outgrown.push_back(*paths.outgrown);
  }
}

}  // namespace

Played play(const Sources& sources, const Charts& charts, const Inputs& inputs, const PathLimits& limits,
            bool open_ended) {
  Played together = walk(sources, charts, inputs, limits, open_ended, {});
  const bool indexed =
      std::ranges::any_of(charts.charts, [](const Chart& chart) { return !chart.indices.empty(); });
  if (!indexed || together.paths.count(Path::Ending::clean) > 0 || together.paths.cut) return together;
  // The instances of a copy make their choices together, but some may need another order than the rest.
  Played apart = walk(sources, charts, inputs, limits, open_ended, {.separate = true});
  if (apart.paths.count(Path::Ending::clean) > 0) return apart;
  together.paths.cut = apart.paths.cut;
  return together;
}

}  // namespace trawl::lsc
