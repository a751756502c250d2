#include "coordinator/run/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/temporal/premises.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/against/against.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/reservations.hpp"
#include "coordinator/run/coverage.hpp"
#include "coordinator/run/reuse.hpp"

namespace trawl {
namespace {

/// The filters that take conditions, in the order in which those become predicates.
std::vector<std::pair<std::string, std::vector<std::string>>> conditions_by_filter(const Request& request) {
  return {{"observe", request.observe},
          {"reach", request.reach.empty() ? std::vector<std::string>{} : std::vector{request.reach}},
          {"avoid", request.avoid},
          {"prefer", request.prefer}};
}

void add_filters(const Request& request, Plan& plan) {
  std::uint32_t next = 0;
  for (const auto& [name, conditions] : conditions_by_filter(request)) {
    FilterSpec filter{name, {}};
    for (std::size_t i = 0; i < conditions.size(); ++i, ++next) {
      filter.arguments.push_back(next);
      if (name == "observe" || name == "reach") plan.observed.push_back(PredicateId{next});
    }
    if (name == "observe") {
      for (const PredicateId premise : plan.premises) filter.arguments.push_back(index_of(premise));
    }
    if (!filter.arguments.empty()) plan.options.filters.push_back(std::move(filter));
  }
  for (const std::string& name : request.filters) plan.options.filters.push_back({name});
  if (request.max_width != unlimited) {
    plan.options.filters.push_back({"width", {static_cast<std::int64_t>(request.max_width)}});
  }
}

void follow_agenda(const Agenda& agenda, const Request& request, Plan& plan) {
  if (agenda.divergence != none<SiteId> && plan.goal.kind == Goal::Kind::safety) {
    plan.options.obligations.push_back({agenda.running, agenda.stopped});
  }
  if (!agenda.sought.empty()) {
    FilterSpec& filter = plan.options.filters.emplace_back(FilterSpec{"observe"});
    for (const PredicateId predicate : agenda.sought) filter.arguments.push_back(index_of(predicate));
    plan.observed.insert(plan.observed.begin(), agenda.sought.begin(), agenda.sought.end());
  }
  if (agenda.alternatives == 0) return;
  FilterSpec& filter =
      plan.options.filters.emplace_back(FilterSpec{"alternatives", {index_of(agenda.begun)}});
  for (const PredicateId digit : agenda.digits) filter.arguments.push_back(index_of(digit));
  // Breadth-first search would begin every alternative before it finished one.
  if (request.order.empty() && !request.shortest) plan.options.order = "dfs";
}

SearchOptions search_options(const Model& model, const Request& request) {
  SearchOptions options;
  if (request.merge == "none") options.merge = Merge::none;
  if (request.merge == "equal") options.merge = Merge::equal;
  options.ancestors_only = request.merge_scope == "ancestors";
  options.order = !request.order.empty() ? request.order : request.prefer.empty() ? "bfs" : "weighted";
  options.seed = request.seed;
  options.max_depth = request.max_depth;
  options.max_steps = request.max_steps;
  options.max_nodes = request.max_nodes;
  options.shortest = request.shortest;
  options.stop_at_violation = request.checks() && !request.keep_going;
  // A probe would stray beyond the part of the graph that the user marked out.
  const bool confined = request.max_depth != unlimited || request.max_width != unlimited ||
                        !request.avoid.empty() || !request.filters.empty();
  options.probe = options.stop_at_violation && !request.shortest && !confined;
  if (request.until_covered) options.until_covered = transition_groups(model, coverage_scope(model, request));
  return options;
}

}  // namespace

ImportOptions import_options(const Request& request) {
  ImportOptions options = request.import;
  for (const auto& [name, conditions] : conditions_by_filter(request)) {
    options.predicates.insert(options.predicates.end(), conditions.begin(), conditions.end());
  }
  options.predicates.insert(options.predicates.end(), request.route.conditions.begin(),
                            request.route.conditions.end());
  return options;
}

std::vector<std::string> chosen_properties(const Model& model, const Request& request) {
  std::vector<std::string> names;
  for (const std::string& name : request.properties) {
    goal_named(model, name, request.fair);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  std::vector<std::string> scenarios;
  for (const Property& property : model.properties) {
    if (against::is_scenario(property)) scenarios.push_back(property.name);
  }
  if (request.checks() && std::ranges::find_first_of(names, scenarios) == names.end())
    names.insert(names.end(), scenarios.begin(), scenarios.end());
  if (!request.checks()) {
    if (names.size() > 1) throw InputError("trawl: error: explore takes one --property at most");
    if (names.empty() && !(request.import.formulas.empty() && request.import.invariants.empty())) {
      throw InputError("trawl: error: explore ignores --ltl and --invariant unless --property names one");
    }
    names.resize(1);
  } else if (names.empty()) {
    names.emplace_back("safety");
    for (const Property& property : model.properties) names.push_back(property.name);
  } else {
    // What is written out on the command line is surely meant to be checked.
    for (const Property& property : model.properties) {
      const FileId file = property.position.file;
      const bool from_option = file != none<FileId> && model.sources[file].path.starts_with("<--");
      if (from_option && std::ranges::count(names, property.name) == 0) names.push_back(property.name);
    }
  }
  return names;
}

Goal goal_named(const Model& model, const std::string& name, bool fair) {
  Goal goal{.kind = Goal::Kind::property, .fair = fair, .reduce = false};
  std::vector<std::string> known{"safety", "assertions"};
  for (const Property& property : model.properties) {
    if (property.name == name) return goal;
    known.push_back(property.name);
    ++goal.property;
  }
  goal.property = 0;
  const std::vector<std::string> analyses = analysis_names();
  known.insert(known.end(), analyses.begin(), analyses.end());
  if (name.empty()) {
    goal.kind = Goal::Kind::nothing;
  } else if (name == "safety") {
    goal.kind = Goal::Kind::safety;
  } else if (name == "assertions" || std::ranges::count(analyses, name) > 0) {
    goal.kind = Goal::Kind::assertions;
  } else {
    const bool needs_labels = model.language == "promela" && (name == "accept" || name == "progress");
    const std::string cause = needs_labels ? fmt::format(", since no label starts with '{}'", name) : "";
    throw InputError(fmt::format("{}: error: no property '{}'{}; there are {}", model.sources.where({}),
                                 one_line(name), cause, joined(known, ", ")));
  }
  return goal;
}

Plan plan_search(Model model, const Request& request, const std::string& property) {
  const Analyses analyses = add_analyses(model, property, request.route);
  Plan plan{.goal = goal_named(model, property, request.fair), .options = search_options(model, request)};
  plan.analyses = analyses;
  plan.options.obligations = analyses.obligations;
  plan.options.jump = request.jump;
  plan.options.jump.milestones = analyses.milestones;
  plan.goal.reduce = request.reduce == "all";
  plan.goal.keep_depths =
      request.shortest || request.max_depth != unlimited || request.max_width != unlimited;
  if (request.checks() && plan.goal.kind == Goal::Kind::property) {
    const Property stated = model.properties[plan.goal.property];
    plan.premises = against::premises_of(model);
    if (stated.kind == Property::Kind::formula) {
      for (Predicate& premise : premises(model, stated.formula)) {
        plan.premises.push_back(model.predicates.add(std::move(premise)));
      }
    }
  }
  if (!request.changed_since.empty()) model.agenda.caveat = one_path_caveat(request);
  weigh_reservations(model, property, !request.reach.empty());
  add_filters(request, plan);
  follow_agenda(model.agenda, request, plan);
  for (const auto& [doubt, reason] : doubts_of(model))
    plan.options.filters.push_back({"observe", {index_of(doubt)}});
  plan.model = std::move(model);
  return plan;
}

}  // namespace trawl
