#include <array>

#include "coordinator/export/words.hpp"
#include "coordinator/workflow/requests.hpp"
#include "coordinator/workflow/serialisers.hpp"

namespace trawl::workflow {
namespace {

using namespace testing;

/// `pattern` with `%1%` to `%4%` replaced.
std::string filled(const std::string& pattern, const std::array<std::string, 4>& arguments) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool is_place = at + 2 < pattern.size() && pattern[at] == '%' && pattern[at + 2] == '%' &&
                          pattern[at + 1] >= '1' && pattern[at + 1] <= '4';
    text += is_place ? arguments[pattern[at + 1] - '1'] : pattern.substr(at, 1);
    if (is_place) at += 2;
  }
  return text;
}

/// One kind of line: which names get one, and its pattern.
struct Lines {
  std::vector<std::string> names;
  std::string pattern;

  [[nodiscard]] bool shows(const std::string& path) const {
    return std::ranges::any_of(names, [&](const std::string& name) {
      return is_wildcard(name) || ('.' + path).ends_with('.' + dotted(name));
    });
  }
};

Lines lines_of(const Block& worker, const std::vector<std::string>& keys, const std::string& pattern) {
  Lines lines{{}, pattern};
  for (const Setting* entry : worker.block("trace").values()) {
    if (std::ranges::count(keys, entry->key) == 0) continue;
    entry->used = true;
    lines.names.push_back(entry->value);
  }
  for (const std::string& key : keys) lines.pattern = worker.block("format").text(key, lines.pattern);
  return lines;
}

std::string values_text(const TimedEvent& event) {
  return event.values.empty() ? "" : '(' + joined(event.values, ", ") + ')';
}

class BasicWriter {
 public:
  BasicWriter(const Block& worker, const Suite& suite)
      : suite_(suite),
        model_(suite.model),
        delays_(lines_of(worker, {"time", "delta"}, "\tdelta = %4%\n")),
        inputs_(lines_of(worker, {"com", "com#env", "input", "input#env"}, "\tinput  %2%->%3%%4%\n")),
        outputs_(lines_of(worker, {"com", "com#env", "output", "output#env"}, "\toutput %2%->%3%%4%\n")),
        transitions_(lines_of(worker, {"transition"}, "\tfired %2%->%3%\n")) {
    if (worker.block("trace").values().empty()) delays_.names = inputs_.names = outputs_.names = {"*"};
  }

  [[nodiscard]] std::string write(const Test& test) const {
    std::string text;
    auto event = test.trace.events.begin();
    for (const TestStep& step : test.steps) {
      for (const TransitionId id : step.fired) text += transition_line(model_.transitions[id]);
      for (std::size_t i = 0; i < step.events; ++i) text += event_lines(*event++);
    }
    return text;
  }

 private:
  [[nodiscard]] std::string transition_line(const Transition& transition) const {
    const std::string& machine = owner_name(model_, transition.machine, CoverageScope::instance);
    const std::string& state = transition.source == 0
                                   ? machine
                                   : model_.machines[transition.machine].locations[transition.source].name;
    const bool shown = transitions_.shows(machine + '.' + transition.label) ||
                       transitions_.shows(machine + '.' + state + '.' + transition.label);
    return transition.written && shown ? filled(transitions_.pattern, {machine, state, transition.label, ""})
                                       : "";
  }

  [[nodiscard]] std::string event_lines(const TimedEvent& event) const {
    const Port& port = suite_.interface.ports[event.port];
    const std::string& machine =
        owner_name(model_, model_.events[port.events[0]].machine, CoverageScope::instance);
    const Lines& lines = port.direction == Direction::input ? inputs_ : outputs_;
    std::string text;
    if (suite_.interface.timed && !delays_.names.empty()) {
      text = filled(delays_.pattern, {model_.name, model_.name, "delta", event.delay});
    }
    if (!lines.shows(machine + '.' + port.bare_name)) return text;
    return text + filled(lines.pattern, {machine, machine, port.bare_name, values_text(event)});
  }

  const Suite& suite_;
  const Model& model_;
  Lines delays_;
  Lines inputs_;
  Lines outputs_;
  Lines transitions_;
};

}  // namespace

std::string basic_traces(const Block& worker, const Suite& suite) {
  const Block format = worker.block("format");
  const BasicWriter writer(worker, suite);
  const bool drops_repeats = worker.block("property").truth("normalize", false);
  const std::string opening =
      format.text("testcase#header", "TRACE NUMBER %1%\n") + format.text("testcase#begin");
  const std::string closing = format.text("testcase#end", "\n");
  std::set<std::string> written;
  std::string text = format.text("header") + format.text("begin");
  std::size_t number = 0;
  for (const Test& test : suite.tests) {
    const std::string body = writer.write(test);
    if (drops_repeats && !written.insert(body).second) continue;
    const std::array<std::string, 4> arguments{std::to_string(++number)};
    text += filled(opening, arguments) + body + filled(closing, arguments);
  }
  return text + format.text("end");
}

RunTree tree_of_tests(const Suite& suite) {
  RunTree tree{.model = suite.model.name};
  std::map<std::pair<std::optional<std::size_t>, std::vector<std::string>>, std::size_t> children;
  for (const Test& test : suite.tests) {
    std::optional<std::size_t> parent;
    auto event = test.trace.events.begin();
    for (const TestStep& step : test.steps) {
      TreeNode node{.parent = parent, .depth = parent ? tree.nodes[*parent].depth + 1 : 0};
      for (const TransitionId id : step.fired) node.fired.push_back(suite.model.transitions[id].label);
      std::vector<std::string> label = node.fired;
      for (std::size_t i = 0; i < step.events; ++i, ++event) {
        const Port& port = suite.interface.ports[event->port];
        const bool inward = port.direction == Direction::input;
        label.push_back(port.name + (inward ? '?' : '!') + joined(event->values, ","));
        (inward ? node.inputs : node.outputs).push_back(label.back());
      }
      const auto [child, is_new] = children.try_emplace({parent, label}, tree.nodes.size());
      if (is_new) tree.nodes.push_back(std::move(node));
      parent = child->second;
    }
  }
  return tree;
}

}  // namespace trawl::workflow
