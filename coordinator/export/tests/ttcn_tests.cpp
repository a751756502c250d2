#include <fmt/core.h>

#include "coordinator/export/tests/formulas.hpp"
#include "coordinator/export/tests/names.hpp"
#include "coordinator/export/tests/ttcn.hpp"
#include "coordinator/export/words.hpp"
#include "worker/solver/formulas.hpp"

namespace trawl::testing {
namespace {

/// Writes one test case: an `alt` for each event, and one that listens briefly after the last.
class CaseWriter {
 public:
  CaseWriter(const Suite& suite, const TtcnNames& names, Oracle& oracle, std::size_t index)
      : suite_(suite),
        names_(names),
        oracle_(oracle),
        index_(index),
        events_(suite.tests[index].trace.events),
        stages_(oracle.expect(suite.tests[index], Oracle::Inputs::planned)) {}

  std::string write() {
    std::string body;
    for (; stage_ < events_.size(); ++stage_) {
      const TimedEvent& event = events_[stage_];
      const Port& port = suite_.interface.ports[event.port];
      body += fmt::format("\n  // {}: {}{}\n", stage_ + 1, timed() ? "delta = " + event.delay + ", " : "",
                          comment(log_line(port, event.values)));
      body += port.direction == Direction::input ? stimulus() : observation();
    }
    body += fmt::format("\n  set_alarm(0.0, 2.0 * TOLERANCE);\n  alt {{\n{}    [] alarm.timeout {{}}\n  }}\n",
                        strays("pass"));
    std::string text = "\n";
    for (const std::string& remark : remarks_on(suite_, index_)) text += "// " + comment(remark) + '\n';
    text += fmt::format("{}testcase {}() runs on Tester system System {{\n", templates_, test_name(index_));
    for (const auto& [name, type] : variables_) text += fmt::format("  var {} {};\n", type, name);
    return text + "  begin_test();\n" + body + "  end_test(pass, \"the system followed the test\");\n}\n";
  }

 private:
  static std::string comment(const std::string& text) {
    std::string line = one_line(text);
    std::ranges::replace_if(
        line, [](unsigned char byte) { return byte > '~' || byte == '\\'; }, '?');
    return line;
  }

  [[nodiscard]] bool timed() const { return suite_.interface.timed; }
  [[nodiscard]] const Expectation& here() const { return stages_[stage_]; }
  [[nodiscard]] std::string planned_delay() const {
    return ttcn_constant(oracle_.run().terms().number(events_[stage_].delay), Sort::rational);
  }
  [[nodiscard]] std::string permitted(Value formula) const {
    return here().complete ? ttcn_formula(oracle_, formula) : "true";
  }
  [[nodiscard]] std::string what(const std::string& text) const {
    return ttcn_text(fmt::format("event {}: {}", stage_ + 1, text));
  }

  std::string delay() {
    std::string name = fmt::format("d{}", stage_ + 1);
    variables_[name] = "float";
    return name;
  }

  [[nodiscard]] std::string literal(Value constant, const Field& field) const {
    const auto named = constant.is_small() ? field.names.find(constant.as_small()) : field.names.end();
    return named == field.names.end() ? ttcn_constant(constant, field.sort)
                                      : names_.constants.at({named->second, named->first});
  }

  std::string add_template(const std::vector<std::string>& fields) {
    std::string name = fmt::format("{}_event{}", test_name(index_), stage_ + 1);
    templates_ += fmt::format("template {} {} := {{ {} }};\n", names_.messages[here().port], name,
                              joined(fields, ", "));
    return name;
  }

  /// A branch that takes a message and notes its delay and values.
  std::string branch(PortId port, const std::string& pattern, const std::string& then) {
    const std::string message = "got_" + names_.messages[port];
    variables_[message] = names_.messages[port];
    std::string notes = delay() + " := waited();";
    const std::vector<Value> symbols = oracle_.values(stage_, port);
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      variables_[oracle_.name_of(symbols[i])] = ttcn_type(symbols[i].sort());
      notes += fmt::format(" {} := {}.v{};", oracle_.name_of(symbols[i]), message, i + 1);
    }
    return fmt::format("    [] sut.receive({}) -> value {} {{\n      {}\n      {}\n    }}\n", pattern,
                       message, notes, then);
  }

  /// The earlier stages from which an output may still be on its way: inputs can follow each other at once.
  [[nodiscard]] std::vector<std::size_t> crossings(PortId port) const {
    std::vector<std::size_t> crossed;
    for (std::size_t stage = stage_; stage-- > 0;) {
      if (suite_.interface.ports[events_[stage].port].direction != Direction::input) break;
      if (stages_[stage].allowed.contains(port)) crossed.push_back(stage);
      if (!timed() || events_[stage].delay != "0") break;
    }
    return crossed;
  }

  std::string judgement(PortId port, const char* if_allowed) {
    const auto found = here().allowed.find(port);
    std::string allowed = permitted(found == here().allowed.end() ? Value::boolean(false) : found->second);
    for (const std::size_t stage : crossings(port)) {
      Value earlier = stages_[stage].allowed.at(port);
      const std::vector<Value> then = oracle_.values(stage, port);
      const std::vector<Value> now = oracle_.values(stage_, port);
      for (std::size_t i = 0; i < now.size(); ++i)
        earlier = replace_symbol(oracle_.run().terms(), earlier, then[i], now[i]);
      allowed =
          fmt::format("({}) or ({} <= slack() and ({}))", allowed, delay(), ttcn_formula(oracle_, earlier));
    }
    return fmt::format("judge({}, {}, {} & log2str(got_{}));", allowed, if_allowed,
                       what(log_line(suite_.interface.ports[port], {}) + ' '), names_.messages[port]);
  }

  std::string strays(const char* if_allowed) {
    std::string text;
    for (const PortId port : suite_.interface.ports.ids()) {
      if (!here().allowed.contains(port) && crossings(port).empty()) continue;
      text += branch(port, names_.messages[port] + ":?", judgement(port, if_allowed));
    }
    return text + fmt::format("    [] sut.receive {{ judge({}, {}, {}); }}\n",
                              permitted(Value::boolean(false)), if_allowed, what("another output"));
  }

  std::string stimulus() {
    const std::vector<Field>& fields = suite_.interface.ports[here().port].fields;
    std::vector<std::string> values;
    values.reserve(fields.size());
    for (const Field& field : fields) {
      values.push_back(literal(oracle_.constant(events_[stage_].values[values.size()], field), field));
    }
    // Where no time passes in the model, nothing is lost by listening first.
    std::string text =
        fmt::format("  set_alarm({}, {});\n  alt {{\n{}    [] alarm.timeout {{}}\n  }}\n  {} := waited();\n",
                    planned_delay(), timed() ? "0.0" : "TOLERANCE", strays("inconc"), delay());
    if (!here().on_course.is_true()) {
      text += fmt::format("  if (not ({})) {{ end_test(inconc, {}); }}\n",
                          ttcn_formula(oracle_, here().on_course), what("the input no longer fits"));
    }
    return text + fmt::format("  sut.send({});\n  advance({});\n", add_template(values), delay());
  }

  /// The one value that the course allows a field, or the wildcard.
  [[nodiscard]] std::string expected_value(Value symbol, const Field& field) const {
    std::vector<Value> conjuncts;
    append_conjuncts(here().on_course, conjuncts);
    for (const Value formula : conjuncts) {
      const std::optional<Value> value = definition_in(oracle_.run().terms(), formula, symbol);
      if (value && value->is_constant() && !is(*value, TermKind::ratio)) return literal(*value, field);
    }
    return "?";
  }

  std::string observation() {
    const PortId port = here().port;
    std::vector<std::string> values;
    for (const Value symbol : oracle_.values(stage_, port)) {
      values.push_back(expected_value(symbol, suite_.interface.ports[port].fields[values.size()]));
    }
    const std::string check = fmt::format("if (not ({})) {{ {} }}", ttcn_formula(oracle_, here().on_course),
                                          judgement(port, "inconc"));
    const std::string silent = permitted(here().silent);
    // The deadline depends on all that came before, so it is found by asking again and again.
    const std::string again = fmt::format(
        "      if (({}) and {} < {} + PATIENCE / SECONDS_PER_UNIT) {{ set_alarm({}, TOLERANCE); repeat; }}\n",
        silent, delay(), planned_delay(), delay());
    return fmt::format(
        "  set_alarm({}, {});\n  alt {{\n{}{}    [] alarm.timeout {{\n      {} := waited();\n{}      "
        "judge({}, inconc, {});\n"
        "    }}\n  }}\n  advance({});\n",
        planned_delay(), timed() ? "TOLERANCE" : "PATIENCE", branch(port, add_template(values), check),
        strays("inconc"), delay(), timed() ? again : "", silent, what("silence"), delay());
  }

  const Suite& suite_;
  const TtcnNames& names_;
  Oracle& oracle_;
  std::size_t index_;
  const std::vector<TimedEvent>& events_;
  std::vector<Expectation> stages_;
  std::size_t stage_ = 0;
  std::string templates_;
  std::map<std::string, std::string> variables_;
};

}  // namespace

std::string ttcn_tests_module(const Suite& suite, const TtcnNames& names) {
  Oracle oracle(suite);
  std::string text = fmt::format(
      "// Test cases {}. dN is the delay before event N. Its values are iN_1, rN_2 and so on, by their "
      "types.\n"
      "module {} {{\n\nimport from {} all;\n",
      generated_mark, names.tests_module, names.types_module);
  std::string control;
  for (std::size_t i = 0; i < suite.tests.size(); ++i) {
    text += CaseWriter(suite, names, oracle, i).write();
    control += fmt::format("  execute({}());\n", test_name(i));
  }
  return text + "\ncontrol {\n" + control + "}\n\n}\n";
}

}  // namespace trawl::testing
