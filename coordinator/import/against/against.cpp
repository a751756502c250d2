#include "coordinator/import/against/against.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "common/errors.hpp"
#include "common/reduce/ranges.hpp"
#include "common/source/files.hpp"
#include "coordinator/import/against/monitors.hpp"
#include "coordinator/import/lsc/charts.hpp"
#include "coordinator/import/sequence/expand.hpp"
#include "coordinator/import/sequence/interactions.hpp"
#include "coordinator/import/sequence/lower.hpp"
#include "coordinator/import/sequence/plantuml.hpp"

namespace trawl::against {
namespace {

constexpr const char* premise = "'the main chart has begun'";
/// Each setting of `-D` is kept with the sources under this name, until a search installs its monitor.
constexpr const char* kept_define = "<-D for scenarios>";

using Defines = std::vector<std::string>;

std::string name_in(const std::string& define) { return define.substr(0, define.find('=')); }

bool mentions(const std::string& text, const std::string& word) {
  const auto joins = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!joins(at - 1) && !joins(at + word.size())) return true;
  }
  return false;
}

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

std::vector<Scenario> charts_in(const Sources& sources, FileId file, Defines defines) {
  const auto charts = std::make_shared<lsc::Charts>(lsc::parse_charts(sources, file));
  std::erase_if(defines,
                [&](const std::string& define) { return !charts->constants.contains(name_in(define)); });
  if (!defines.empty()) *charts = lsc::parse_charts(sources, file, defines);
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

/// Whether a run can have a message.
bool has_message(const sequence::Diagram& diagram, const sequence::Item& item) {
  if (item.occurrence != sequence::absent)
    return diagram.occurrences[item.occurrence].message != sequence::absent;
  return item.most > 0 && std::ranges::any_of(item.operands, [&](const sequence::Operand& operand) {
           return std::ranges::any_of(
               operand.items, [&](const sequence::Item& inner) { return has_message(diagram, inner); });
         });
}

std::vector<Scenario> diagrams_in(const std::vector<sequence::Diagram>& file, const Defines& defines,
                                  const Sources& sources) {
  std::vector<Scenario> scenarios;
  const auto add = [&](const char* prefix, sequence::Diagram diagram) {
    sequence::keep_first(diagram.gap, diagram.filter);
    sequence::keep_first(diagram.guess, diagram.filter);
    const auto watch = [diagram, defines](Builder& builder, Property& property) {
      property.condition = builder.negation(watch_diagram(builder, diagram, defines));
      sequence::add_remarks(diagram, builder.model());
    };
    scenarios.push_back({prefix + sequence::identifier(diagram.names[0]), diagram.body.position, watch});
  };
  if (file.empty()) return scenarios;
  for (const sequence::Index root : sequence::outermost(file)) {
    sequence::Diagram allowed = sequence::expand(file, {root}, sources);
    sequence::Diagram negated = sequence::expand(file, {root}, sources, true);
    if (negated.forbidden.empty() || has_message(allowed, allowed.body)) add("exists:", std::move(allowed));
    if (negated.forbidden.empty()) continue;
    // A run whose times are not known to fit is not known to be forbidden.
    if (negated.unread)
      sequence::keep_first(negated.guess, sequence::Remark{*negated.unread, "the time constraint"});
    add("neg:", std::move(negated));
  }
  return scenarios;
}

/// "lsc", "plantuml" or "uml"; empty for any other file.
std::string notation_of(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".lsc") return "lsc";
  for (const Language& language : languages()) {
    const bool draws = language.name == "plantuml" || language.name == "uml";
    if (draws && std::ranges::count(language.extensions, extension) > 0) return language.name;
  }
  return "";
}

std::vector<Scenario> scenarios_in(Sources& sources, FileId file) {
  const std::string notation = notation_of(sources[file].path);
  Defines defines;
  for (const SourceFile& kept : sources.files()) {
    if (kept.path == kept_define) defines.push_back(kept.text);
  }
  if (notation == "lsc") return charts_in(sources, file, defines);
  if (notation == "plantuml")
    return diagrams_in(sequence::read_plantuml(sources, file, defines), defines, sources);
  xmi::Document document(sources, file);
  return diagrams_in(sequence::read_interactions(document, sources), defines, sources);
}

void install(const Scenario& scenario, Model& model, Property& property) {
  Builder builder(model);
  if (model.init == none<StmtId>) model.init = builder.skip();
  builder.at(scenario.position);
  scenario.watch(builder, property);
}

}  // namespace

bool holds_scenarios(const std::string& path) { return !notation_of(path).empty(); }

Defines defines_of_model(const std::vector<std::string>& files, const Defines& defines, Sources sources) {
  std::set<FileId> scenarios;
  for (const std::string& path : files) scenarios.insert(sources.open(path).value_or(none<FileId>));
  Defines own = defines;
  std::erase_if(own, [&](const std::string& define) {
    const std::string name = name_in(define);
    bool in_scenario = name == "LEAD" && !files.empty();
    for (const FileId id : sources.files().ids()) {
      if (sources[id].path.starts_with('<') || !mentions(sources[id].text, name)) continue;
      if (!scenarios.contains(id)) return false;
      in_scenario = true;
    }
    return in_scenario;
  });
  return own;
}

void list_scenarios(const std::vector<std::string>& files, const Defines& defines, Model& model) {
  if (files.empty()) return;
  if (std::ranges::count(model.events, EventKind::print, &Event::kind) == model.events.size()) {
    throw InputError(fmt::format("{}: error: --against compares messages, and this model has none",
                                 model.sources.where({})));
  }
  for (const std::string& define : defines) model.sources.add(kept_define, define);
  for (const std::string& path : files) {
    const FileId file = open_file(model.sources, path);
    const std::vector<Scenario> scenarios = scenarios_in(model.sources, file);
    if (scenarios.empty())
      model.sources.fail({file, 1, 1}, "this file holds no chart and no sequence diagram");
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
