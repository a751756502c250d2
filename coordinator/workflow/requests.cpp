#include "coordinator/workflow/requests.hpp"

#include <map>

namespace trawl::workflow {
namespace {

void read_limits(const Block& limit, Request& request) {
  request.max_steps = std::min(limit.count("step", 1, unlimited).value_or(unlimited),
                               limit.count("eval", 1, unlimited).value_or(unlimited));
  request.max_nodes = limit.count("node", 1, unlimited).value_or(unlimited);
  request.max_depth = height_of(limit);
  request.max_width = limit.count("width", 1, INT32_MAX).value_or(unlimited);
}

void read_queue(const Block& queue, Request& request) {
  const std::map<std::string, std::string> orders{{"breadth#first#search", "bfs"},
                                                  {"bfs", "bfs"},
                                                  {"depth#first#search", "dfs"},
                                                  {"dfs", "dfs"},
                                                  {"random#first#search", "random"},
                                                  {"rfs", "random"},
                                                  {"xfs", "random"}};
  std::string strategy = folded(queue.text("strategy", "bfs"));
  // The weights come from the workers' heuristics, and trawl's workers have searches of their own.
  if (strategy.starts_with("weight#")) strategy.erase(0, strategy.find('#') + 1);
  if (!orders.contains(strategy)) {
    queue.fail("strategy", "expected BREADTH_FIRST_SEARCH, DEPTH_FIRST_SEARCH or RANDOM_FIRST_SEARCH");
  }
  request.order = orders.at(strategy);
}

void read_redundancy(const Block& redundancy, Request& request) {
  const std::map<std::string, std::string> merges{{"inclusion", "subsume"}, {"inc", "subsume"},
                                                  {"<=", "subsume"},        {"equality", "equal"},
                                                  {"eq", "equal"},          {"==", "equal"},
                                                  {"aeq", "equal"},         {"seq", "equal"},
                                                  {"teq", "equal"},         {"trivially#equality", "equal"},
                                                  {"alpha#equiv", "equal"}, {"syntaxic#equality", "equal"}};
  const Setting* comparer =
      redundancy.find(redundancy.find("comparer") != nullptr ? "comparer" : "predicate");
  const bool detects_loops = redundancy.truth("loop#detection#trivial", true);
  request.merge = detects_loops ? "equal" : "none";
  if (detects_loops) request.merge_scope = "ancestors";
  if (comparer == nullptr || !merges.contains(folded(comparer->value))) return;
  comparer->used = true;
  request.merge = merges.at(folded(comparer->value));
  const std::string scope = folded(redundancy.text("path#scope", "all"));
  if (scope != "all" && scope != "current") redundancy.fail("path#scope", "expected ALL or CURRENT");
  request.merge_scope = scope == "all" ? "all" : "ancestors";
  redundancy.agree("data#scope", "all");
  read_solver(redundancy);
}

void read_jumps(const Block& settings, JumpOptions& jump) {
  jump.height = settings.count("jump#height", 1, 10'000).value_or(jump.height);
  for (const char* key : {"jump#trials#limit", "jump#limit"}) {
    jump.trials = settings.count(key, 1, INT32_MAX).value_or(jump.trials);
  }
  const auto width =
      std::max(settings.count("hit#count", 1, 10'000), settings.count("jump#count", 1, 10'000));
  jump.width = width.value_or(jump.width);
  settings.agree("hit#consecutive", "false");
  settings.agree("hit#folding", "true");
}

}  // namespace

std::string dotted(std::string name) {
  if (const std::size_t scheme = name.find("::"); scheme != std::string::npos) {
    // The system's own name follows the scheme.
    const std::size_t dot = name.find('.', scheme);
    name.erase(0, dot == std::string::npos ? scheme + 2 : dot + 1);
  }
  for (std::size_t arrow = name.find("->"); arrow != std::string::npos; arrow = name.find("->"))
    name.replace(arrow, 2, ".");
  return name;
}

bool is_wildcard(const std::string& value) { return value == "[*]" || value == "*" || value == "env"; }

std::uint64_t height_of(const Block& limit) {
  return limit.count("height", 0, max_depth_bound).value_or(unlimited);
}

void read_supervisor(const Block& supervisor, Request& request) {
  read_limits(supervisor.block("limit"), request);
  read_queue(supervisor.block("queue"), request);
  read_redundancy(supervisor.block("redundancy"), request);
}

void read_purpose(const Block& worker, Request& request) {
  const std::map<std::string, std::string> suffixes{{"transition", ""}, {"state", ""},   {"com", ""},
                                                    {"port", ""},       {"signal", ""},  {"input", "?"},
                                                    {"input#env", "?"}, {"output", "!"}, {"output#env", "!"}};
  const Block trace = worker.block("trace");
  for (const Setting* entry : trace.values()) {
    entry->used = true;
    if (entry->key == "formula" || entry->key == "condition") {
      request.route.waypoints.push_back(entry->value);
    } else if (suffixes.contains(entry->key) && !is_wildcard(entry->value)) {
      request.route.waypoints.push_back(dotted(entry->value) + suffixes.at(entry->key));
    } else {
      trace.fail(entry->key, "a purpose names single transitions, states, messages and formulas");
    }
  }
  if (request.route.waypoints.empty()) worker.fail("this worker needs a 'trace' with at least one entry");
  const Block properties = worker.block("property");
  const std::string scheduler = properties.text("scheduler", "|;|");
  if (scheduler != "|;|" && scheduler != "|i|") properties.fail("scheduler", "expected '|;|' or '|i|'");
  request.route.any_order = scheduler == "|i|";
  read_jumps(properties, request.jump);
  read_jumps(worker.block("heuristic"), request.jump);
  read_solver(properties);
  for (const char* key : {"stop", "slice", "heuristic"}) properties.agree(key, "true");
  properties.agree("scope", "globally");
}

void read_transition_coverage(const Block& worker, Request& request) {
  const Block properties = worker.block("property");
  request.until_covered = properties.truth("stop", true);
  request.coverage_scope = "model";
  const Setting* scope = properties.find("scope");
  if (scope != nullptr && (folded(scope->value) == "model" || folded(scope->value) == "instance")) {
    request.coverage_scope = folded(properties.text("scope"));
  }
}

void read_solver(const Block& properties) { properties.agree("solver", "z3"); }

void read_general_settings(const Block& workflow) {
  workflow.block("workspace").agree("launch", ".");
  const Block manifest = workflow.block("director").block("manifest");
  manifest.agree("autoconf", "true");
  manifest.agree("autostart", "true");
  const Block symbex = workflow.block("symbex");
  symbex.agree("check#pathcondition#satisfiability", "true");
  symbex.agree("strongly#check#pathcondition#satisfiability", "false");
  symbex.agree("separation#of#pc#disjunction", "false");
  symbex.agree("constraint#solver", "z3");
}

}  // namespace trawl::workflow
