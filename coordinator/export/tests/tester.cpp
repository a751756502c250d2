#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/export/chart.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/tests/formats.hpp"
#include "coordinator/export/tests/formulas.hpp"
#include "coordinator/export/tests/names.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/testing/generation/projector.hpp"

namespace trawl::testing {
namespace {

/// The leaves, as SPTG calls them: a forbidden output or silence, or one that only leaves the purpose.
constexpr const char* pass = "PASS";
constexpr const char* forbidden_output = "FAIL_out";
constexpr const char* forbidden_silence = "FAIL_dur";
constexpr const char* other_output = "INC_out";
constexpr const char* other_silence = "INC_dur";
constexpr const char* other_input = "INC_in";

/// Terms are printed with these two functions, which xLIA lacks.
constexpr const char* arithmetic_routines = R"(  @routine:
    routine mod(int a, int b) --> int { return (a % b + b) % b; }
    routine trunc(rational a) --> int { return ctor< int >(a); }
)";

struct Edge {
  std::size_t stage;
  /// `none` for silence.
  PortId port;
  Value guard;
  std::string target;
};

/// The model's mirror image along one path, as SPTG's test cases are. Its guards
/// come from sets of states, so the model need not be deterministic.
class Tester {
 public:
  Tester(const Suite& suite, const Test& test, const TesterOptions& options)
      : suite_(suite), options_(options), oracle_(suite), stages_(test.trace.events.size()) {
    Identifiers identifiers;
    for (const PortId id : ports().ids())
      names_.add(identifiers.make(sends(id) ? "to_" : "from_", ports()[id].name));
    const std::vector<Expectation> expectations = oracle_.expect(test, Oracle::Inputs::open);
    for (std::size_t stage = 0; stage < stages_; ++stage) add_edges(stage, expectations[stage]);
  }

  [[nodiscard]] std::string xlia() const {
    std::string states;
    for (std::size_t stage = 0; stage < stages_; ++stage) {
      states += fmt::format("    state{} {} {{\n", stage == 0 ? "< start >" : "", state_name(stage));
      for (const Edge& edge : edges_) {
        if (edge.stage == stage)
          states += fmt::format("      transition {} --> {} {{ {} }}\n", name_of(edge), edge.target,
                                joined(actions(edge), " "));
      }
      states += "    }\n";
    }
    if (stages_ == 0) states += "    state< initial > begin { transition --> PASS; }\n";
    for (const std::string& leaf : leaves_) {
      states += fmt::format("    state< {} > {};\n", leaf == pass ? "final" : "terminal", leaf);
    }
    const bool calculates =
        states.find("mod(") != std::string::npos || states.find("trunc(") != std::string::npos;
    return fmt::format(
        "@xlia< system , 1.0 >:\n\n// A tester of {}, {}.\ntimed system Testcase {{\n@machine:\n"
        "  statemachine Tester {{\n{}{}  @region:\n{}  }}\n}}\n",
        one_line(suite_.model.name), generated_mark, declarations(), calculates ? arithmetic_routines : "",
        states);
  }

  [[nodiscard]] std::string plantuml() const {
    std::string text = fmt::format("@startuml\n' {}\nhide empty description\n", generated_mark);
    for (const std::string& leaf : leaves_) {
      text += fmt::format("state {} #{}\n", leaf,
                          leaf == pass               ? "PaleGreen"
                          : leaf.starts_with("FAIL") ? "Salmon"
                                                     : "Khaki");
    }
    text += "[*] --> " + state_name(0) + '\n';
    for (const Edge& edge : edges_) {
      std::vector<std::string> lines = actions(edge);
      for (std::string& line : lines) line = plantuml_text(line);
      text += fmt::format("{} --> {} : {}\n", state_name(edge.stage), edge.target, joined(lines, "\\n"));
    }
    return text + "@enduml\n";
  }

  [[nodiscard]] std::string json() const {
    Json json{{"about", generated_mark},     {"model", suite_.model.name},  {"initial", state_name(0)},
              {"clock", options_.clock},     {"timeout", options_.timeout}, {"verdicts", leaves_},
              {"variables", Json::object()}, {"transitions", Json::array()}};
    for (const auto& [name, sort] : variables()) json["variables"][name] = smt_sort(sort);
    for (const Edge& edge : edges_) {
      const bool silent = edge.port == none<PortId>;
      const std::optional<std::string> smt = smt_formula(oracle_, edge.guard);
      json["transitions"].push_back({{"source", state_name(edge.stage)},
                                     {"target", edge.target},
                                     {"action", silent             ? "silence"
                                                : sends(edge.port) ? "stimulus"
                                                                   : "observation"},
                                     {"port", silent ? Json() : Json(ports()[edge.port].name)},
                                     {"values", arguments(edge)},
                                     {"delay", suite_.interface.timed ? Json(delay_name(edge)) : Json()},
                                     {"guard", xlia_formula(oracle_, edge.guard)},
                                     {"smt", smt ? Json(*smt) : Json()}});
    }
    return json_text(json);
  }

 private:
  [[nodiscard]] const Table<PortId, Port>& ports() const { return suite_.interface.ports; }
  [[nodiscard]] bool sends(PortId port) const {
    return ports()[port].direction == Direction::input && !options_.uncontrollable.contains(port);
  }
  [[nodiscard]] std::string state_name(std::size_t stage) const {
    return stage == stages_ ? pass : fmt::format("step{}", stage + 1);
  }
  [[nodiscard]] std::string delay_name(const Edge& edge) const {
    return oracle_.name_of(oracle_.delay(edge.stage));
  }

  [[nodiscard]] std::string name_of(const Edge& edge) const {
    return (edge.port == none<PortId> ? "silence" : names_[edge.port]) + '_' + edge.target;
  }

  void add_edges(std::size_t stage, const Expectation& expectation) {
    Terms& terms = oracle_.run().terms();
    Projector projector(oracle_.run().evaluator(), 0);
    const auto add = [&](PortId port, Value guard, const std::string& target) {
      guard = projector.simplified(guard, expectation.known);
      if (guard.is_false()) return;
      edges_.push_back({stage, port, guard, target});
      if (!target.starts_with("step")) leaves_.insert(target);
    };
    add(expectation.port, expectation.on_course, state_name(stage + 1));
    for (const PortId port : ports().ids()) {
      if (sends(port)) continue;
      const Value astray =
          port == expectation.port ? terms.negation(expectation.on_course) : Value::boolean(true);
      if (ports()[port].direction == Direction::input) {
        add(port, astray, other_input);
        continue;
      }
      const auto found = expectation.allowed.find(port);
      const Value allowed = !expectation.complete                ? Value::boolean(true)
                            : found == expectation.allowed.end() ? Value::boolean(false)
                                                                 : found->second;
      add(port, terms.both(allowed, astray), other_output);
      add(port, terms.negation(allowed), forbidden_output);
    }
    const Value silent = expectation.complete ? expectation.silent : Value::boolean(true);
    add(none<PortId>, silent, other_silence);
    add(none<PortId>, terms.negation(silent), forbidden_silence);
  }

  [[nodiscard]] std::vector<std::string> arguments(const Edge& edge) const {
    std::vector<std::string> names;
    if (edge.port == none<PortId>) return names;
    for (const Value symbol : oracle_.values(edge.stage, edge.port)) names.push_back(oracle_.name_of(symbol));
    return names;
  }

  [[nodiscard]] std::vector<std::string> actions(const Edge& edge) const {
    const bool silent = edge.port == none<PortId>;
    const bool stimulates = !silent && sends(edge.port);
    const std::vector<std::string> values = arguments(edge);
    const std::string exchange =
        fmt::format("{} {}{};", stimulates ? "output" : "input", silent ? "Quiescence" : names_[edge.port],
                    values.empty() ? "" : '(' + joined(values, ", ") + ')');
    std::vector<std::string> lines{
        fmt::format("tguard {} {} {};", options_.clock, silent ? ">=" : "<", options_.timeout)};
    if (suite_.interface.timed) lines.push_back(fmt::format("{} := {};", delay_name(edge), options_.clock));
    if (!stimulates) lines.push_back(exchange);
    if (!edge.guard.is_true()) lines.push_back("guard " + xlia_formula(oracle_, edge.guard) + ';');
    if (stimulates) lines.push_back(exchange);
    if (!leaves_.contains(edge.target)) lines.push_back(options_.clock + " := 0;");
    return lines;
  }

  [[nodiscard]] std::map<std::string, Sort> variables() const {
    std::map<std::string, Sort> sorts;
    for (const Edge& edge : edges_) {
      if (suite_.interface.timed) sorts[delay_name(edge)] = Sort::rational;
      if (edge.port == none<PortId>) continue;
      for (const Value symbol : oracle_.values(edge.stage, edge.port))
        sorts[oracle_.name_of(symbol)] = symbol.sort();
    }
    return sorts;
  }

  [[nodiscard]] std::string declarations() const {
    std::string text = "  @public:\n    port input Quiescence;\n";
    for (const PortId id : ports().ids()) {
      std::vector<std::string> sorts;
      for (const Field& field : ports()[id].fields) sorts.emplace_back(xlia_sort(field.sort));
      text += fmt::format("    port {} {}{};\n", sends(id) ? "output" : "input", names_[id],
                          sorts.empty() ? "" : '(' + joined(sorts, ", ") + ')');
    }
    text += fmt::format("  @private:\n    var urational {};\n    var clock urational {};\n", options_.timeout,
                        options_.clock);
    for (const auto& [name, sort] : variables())
      text += fmt::format("    var {} {};\n", xlia_sort(sort), name);
    return text;
  }

  const Suite& suite_;
  const TesterOptions& options_;
  Oracle oracle_;
  std::size_t stages_;
  Table<PortId, std::string> names_;
  std::vector<Edge> edges_;
  std::set<std::string> leaves_{pass};
};

}  // namespace

std::set<PortId> inputs_named(const Interface& interface, const std::string& name) {
  std::set<PortId> found;
  for (const PortId id : interface.ports.ids()) {
    const Port& port = interface.ports[id];
    const bool named = port.bare_name == name || ('.' + name).ends_with('.' + port.name);
    if (port.direction == Direction::input && named) found.insert(id);
  }
  if (found.empty()) throw InputError("trawl: error: the model has no input named '" + one_line(name) + "'");
  return found;
}

TesterTexts tester_texts(const Suite& suite, const Test& test, const TesterOptions& options) {
  const Tester tester(suite, test, options);
  return {tester.xlia(), tester.plantuml(), tester.json()};
}

}  // namespace trawl::testing
