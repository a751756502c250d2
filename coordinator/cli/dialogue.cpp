#include "coordinator/cli/dialogue.hpp"

#include <fmt/core.h>

#include <iostream>
#include <iterator>
#include <sstream>

#include "common/errors.hpp"
#include "coordinator/cli/options.hpp"
#include "coordinator/export/stories.hpp"
#include "coordinator/export/words.hpp"
#include "worker/trace/simulator.hpp"

namespace trawl {
namespace {

constexpr const char* help =
    "N takes option N, and N V1 V2 gives its inputs; Enter picks at random; u undoes; s shows the state; q "
    "quits\n";

std::string option_text(Simulator& simulator, const Outcome& outcome) {
  const Model& model = simulator.executor().model();
  std::vector<std::string> parts;
  for (const TransitionId id : simulator.executor().fired(outcome)) {
    const Action action{id};
    parts.push_back(fmt::format("{} line {}: {}", machine_name(model, action),
                                model.transitions[id].position.line, label_text(model, action)));
  }
  const std::size_t inputs = unknowns_of(outcome).size();
  return fmt::format("{}{}", parts.empty() ? "(no transition)" : one_line(joined(parts, "; ")),
                     inputs == 0 ? "" : fmt::format("  [{}]", counted(inputs, "input")));
}

std::string options_text(Simulator& simulator) {
  std::string text;
  std::size_t number = 0;
  for (const Outcome& outcome : simulator.options()) {
    text += fmt::format("  {}) {}\n", ++number, option_text(simulator, outcome));
  }
  if (number > 0) return text;
  const Model& model = simulator.executor().model();
  return fmt::format("{}; u undoes, q quits\n", simulator.halted()
                                                    ? target_text(name_of(model, simulator.trace().target))
                                                    : "nothing can move");
}

/// `words` are the option's number and some of its inputs. Throws InputError.
std::optional<Simulator::Step> chosen_step(Simulator& simulator, const std::vector<std::string>& words) {
  if (words.empty() || simulator.options().empty()) return simulator.random_step();
  const std::size_t index = parse_count(words[0], 1, simulator.options().size()) - 1;
  const std::vector<Value> unknowns = unknowns_of(simulator.options()[index]);
  if (words.size() > unknowns.size() + 1)
    throw InputError("that option has " + counted(unknowns.size(), "input"));
  Terms& terms = simulator.executor().terms();
  Value condition = Value::boolean(true);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const Sort sort = unknowns[i - 1].sort();
    const auto value = simulator.executor().constant(words[i], sort);
    if (!value) throw InputError(fmt::format("'{}' is no value of input {}", words[i], i));
    condition = terms.both(condition, terms.equal(unknowns[i - 1], *value, sort));
  }
  return simulator.with_random_inputs(index, condition);
}

std::string take(Simulator& simulator, Simulator::Step step) {
  const std::size_t number = simulator.trace().moves.size();
  const Story story{{describe(simulator.executor(), number, simulator.context(), step.outcome)}, number};
  simulator.take(std::move(step));
  return scenes_text(simulator.executor().model(), story);
}

/// Returns the answer.
std::string obey(Simulator& simulator, const std::string& command) {
  Executor& executor = simulator.executor();
  std::istringstream line(command);
  const std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  const std::string first = words.empty() ? "" : words[0];
  if (first == "u" || first == "undo") {
    simulator.undo();
    return fmt::format("back before step {}\n", simulator.trace().moves.size());
  }
  if (first == "s" || first == "state") {
    return state_text(executor.model(), {.values = nonzero_values(executor, simulator.context()),
                                         .machines = running_machines(executor, simulator.context())});
  }
  try {
    auto step = chosen_step(simulator, words);
    return step ? take(simulator, std::move(*step)) : "no such step can be taken\n";
  } catch (const InputError& error) {
    return fmt::format("{}\n{}", one_line(error.what()), help);
  }
}

}  // namespace

void Dialogue::hold(Simulator& simulator, std::FILE* out) {
  std::string answer = help;
  if (simulator.trace().moves.empty() && simulator.options().size() == 1 &&
      unknowns_of(simulator.options()[0]).empty()) {
    answer += obey(simulator, "1");
  }
  for (const std::string& command : commands_) answer = obey(simulator, command);
  for (std::string command;;) {
    fmt::print(out, "{}{}> ", answer, options_text(simulator));
    std::fflush(out);
    if (!std::getline(std::cin, command) || command == "q" || command == "quit") return fmt::print(out, "\n");
    commands_.push_back(command);
    answer = obey(simulator, command);
  }
}

}  // namespace trawl
