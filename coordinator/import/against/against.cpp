#include "coordinator/import/against/against.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>

#include "common/errors.hpp"
#include "common/reduce/ranges.hpp"
#include "coordinator/import/against/monitors.hpp"
#include "coordinator/import/lsc/charts.hpp"

#include "coordinator/import/sequence/expand.hpp"
#include "coordinator/import/sequence/interactions.hpp"
#include "coordinator/import/sequence/lower.hpp"
#include "coordinator/import/sequence/plantuml.hpp"

namespace trawl::against {
namespace {

constexpr const char* premise = "'the main chart has begun'";

struct Scenario {
  std::string property;
  Position position;
  /// Adds the monitor, and completes the property.
  std::function<void(Builder&, Property&)> watch;
};

void watch_universal(Builder& builder, const ChartState& state, Property& property) {
  Model& model = builder.model();
  const FormulaId cold =
      model.formulas.add({.atom = builder.negation(state.condition), .text = "the cut is cold"});
  const FormulaId cools = model.formulas.add({.kind = Formula::Kind::eventually, .left = cold});
  property.kind = Property::Kind::formula;
  property.formula = model.formulas.add({.kind = Formula::Kind::always, .left = cools});
  model.predicates.add({premise, state.activated});
}

std::vector<Scenario> charts_in(const Sources& sources, FileId file) {
  const auto charts = std::make_shared<lsc::Charts>(lsc::parse_charts(sources, file));
  std::vector<Scenario> scenarios;
  for (std::size_t number = 0; number < charts->charts.size(); ++number) {
    const lsc::Chart& chart = charts->charts[number];
    const auto watch = [charts, number](Builder& builder, Property& property) {
      const ChartState state = watch_chart(builder, *charts, number);
      if (charts->charts[number].universal) return watch_universal(builder, state, property);
      property.condition = builder.negation(state.condition);
    };
    scenarios.push_back({(chart.universal ? "chart:" : "exists:") + chart.name, chart.position, watch});
  }
  return scenarios;
}

std::vector<Scenario> diagrams_in(const std::vector<sequence::Diagram>& file, const Sources& sources) {
  std::vector<Scenario> scenarios;
  if (file.empty()) return scenarios;
  for (const sequence::Index root : sequence::outermost(file)) {
    const auto watch = [diagram = sequence::expand(file, {root}, sources)](Builder& builder,
                                                                           Property& property) {
      property.condition = builder.negation(watch_diagram(builder, diagram));
      sequence::add_remarks(diagram, builder.model());
    };
    scenarios.push_back(
        {"exists:" + sequence::identifier(file[root].names[0]), file[root].body.position, watch});
  }
  return scenarios;
}

/// "lsc", "plantuml" or "uml"; empty for any other file.
std::string notation_of(const std::string& path) {
  const std::string extension = sequence::lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".lsc") return "lsc";
  for (const Language& language : languages()) {
    const bool draws = language.name == "plantuml" || language.name == "uml";
    if (draws && std::ranges::count(language.extensions, extension) > 0) return language.name;
  }
  return "";
}

std::vector<Scenario> scenarios_in(Sources& sources, FileId file) {
  const std::string notation = notation_of(sources[file].path);
  if (notation == "lsc") return charts_in(sources, file);
  if (notation == "plantuml") return diagrams_in(sequence::read_plantuml(sources, file, {}), sources);
  xmi::Document document(sources, file);
  return diagrams_in(sequence::read_interactions(document, sources), sources);
}

void install(const Scenario& scenario, Model& model, Property& property) {
  Builder builder(model);
  if (model.init == none<StmtId>) model.init = builder.skip();
  builder.at(scenario.position);
  scenario.watch(builder, property);
}

}  // namespace

bool holds_scenarios(const std::string& path) { return !notation_of(path).empty(); }

void list_scenarios(const std::vector<std::string>& files, Model& model) {
  for (const std::string& path : files) {
    const std::optional<FileId> file = model.sources.open(path);
    if (!file) throw InputError(fmt::format("{}: error: no such file", path));
    const std::vector<Scenario> scenarios = scenarios_in(model.sources, *file);
    if (scenarios.empty())
      model.sources.fail({*file, 1, 1}, "this file holds no chart and no sequence diagram");
    for (const Scenario& scenario : scenarios) {
      Property property{
          .name = scenario.property, .kind = Property::Kind::invariant, .position = scenario.position};
      model.properties.push_back(property);
      // A trial, so that what does not fit is said before any search.
      Model trial = model;
      install(scenario, trial, property);
      for (const std::string& warning : trial.warnings) {
        if (std::ranges::count(model.warnings, warning) == 0) model.warnings.push_back(warning);
      }
    }
  }
}

bool is_scenario(const Property& property) {
  return property.kind == Property::Kind::invariant && property.condition == none<ExprId>;
}

void watch_scenario(Model& model, const std::string& property) {
  const auto listed = std::ranges::find(model.properties, property, &Property::name);
  if (listed == model.properties.end() || !is_scenario(*listed)) return;
  const std::vector<Scenario> scenarios = scenarios_in(model.sources, listed->position.file);
  narrow_ranges(model);
  install(*std::ranges::find(scenarios, property, &Scenario::property), model, *listed);
}

std::vector<PredicateId> premises_of(const Model& model) {
  std::vector<PredicateId> premises;
  for (const PredicateId id : model.predicates.ids()) {
    if (model.predicates[id].text == premise) premises.push_back(id);
  }
  return premises;
}

}  // namespace trawl::against
