#include "coordinator/export/tests/formats.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "common/source/files.hpp"
#include "coordinator/export/chart.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/output_file.hpp"
#include "coordinator/export/tests/names.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/trace_record.hpp"
#include "storage/files.hpp"

namespace trawl::testing {
namespace {

using State = GoalResult::State;

constexpr std::size_t most_listed_goals = 40;

const char* name_of(State state) {
  return state == State::covered ? "covered" : state == State::open ? "open" : "unreachable";
}

/// Numbers and booleans as JSON has them, and as strings what it would round.
Json value_json(const std::string& spelling) {
  const Json value = Json::parse(spelling, nullptr, false);
  return value.is_string() || value.is_boolean() || value.is_number_integer() ? value : Json(spelling);
}

Json goal_json(const Suite& suite, const TestGoal& goal) {
  const SourcePlace place = SourcePlace::of(suite.model, goal.position);
  return {{"kind", goal.kind}, {"goal", goal.text}, {"file", place.file}, {"line", place.line}};
}

Json event_json(const Suite& suite, const TimedEvent& event) {
  const Port& port = suite.interface.ports[event.port];
  Json entry{{"direction", testing::name_of(port.direction)}, {"port", port.name}, {"values", Json::array()}};
  if (suite.interface.timed) entry["delta"] = value_json(event.delay);
  for (const std::string& value : event.values) entry["values"].push_back(value_json(value));
  return entry;
}

std::string test_json_lines(const Suite& suite, std::size_t test) {
  const auto line = [](const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  };
  std::string text = line({{"delta", 0}, {"comment", joined(remarks_on(suite, test), "; ")}});
  for (const TimedEvent& event : suite.tests[test].trace.events) text += line(event_json(suite, event));
  return text;
}

std::string test_json(const Suite& suite, std::size_t index) {
  const Test& test = suite.tests[index];
  Json json{{"about", generated_mark}, {"name", test_name(index)},     {"model", suite.model.name},
            {"seed", suite.seed},      {"assumes", test.assumptions},  {"timed", suite.interface.timed},
            {"goals", Json::array()},  {"transitions", Json::array()}, {"events", Json::array()}};
  for (const std::size_t goal : test.goals) json["goals"].push_back(goal_json(suite, suite.goals[goal].goal));
  for (const TestStep& step : test.steps) {
    for (const TransitionId id : step.fired) {
      const Transition& transition = suite.model.transitions[id];
      if (!transition.written) continue;
      json["transitions"].push_back(owner_name(suite.model, transition.machine, CoverageScope::instance) +
                                    '.' + transition.label);
    }
  }
  for (const TimedEvent& event : test.trace.events) json["events"].push_back(event_json(suite, event));
  return json_text(json);
}

std::string missed_text(const Suite& suite, State state, const std::string& heading) {
  if (suite.count(state) == 0) return "";
  std::string text = heading + ":\n";
  std::size_t listed = 0;
  for (const GoalResult& result : suite.goals) {
    if (result.state != state || listed++ >= most_listed_goals) continue;
    const std::string place = SourcePlace::of(suite.model, result.goal.position).text();
    text += fmt::format("  {}{} {}{}\n", place.empty() ? "" : place + ": ", result.goal.kind,
                        one_line(result.goal.text), result.reason.empty() ? "" : " (" + result.reason + ')');
  }
  if (listed > most_listed_goals)
    text += fmt::format("  and {} more; --json lists all\n", listed - most_listed_goals);
  return text;
}

}  // namespace

std::vector<std::string> remarks_on(const Suite& suite, std::size_t test) {
  std::vector<std::string> remarks{fmt::format("{} of {}, {} with seed {}", test_name(test),
                                               one_line(suite.model.name), generated_mark, suite.seed)};
  for (const std::size_t place : suite.tests[test].goals) {
    const TestGoal& goal = suite.goals[place].goal;
    remarks.push_back("covers " + goal.kind + ' ' + one_line(goal.text));
  }
  for (const std::string& assumption : suite.tests[test].assumptions) {
    remarks.push_back("assumes at the start " + one_line(assumption));
  }
  return remarks;
}

std::string test_plantuml(const Suite& suite, std::size_t test) {
  Chart chart{.lifelines = {"Tester", one_line(suite.model.name)}, .caption = remarks_on(suite, test)[0]};
  for (const TimedEvent& event : suite.tests[test].trace.events) {
    if (event.delay != "0")
      chart.rows.push_back({.kind = Chart::Row::Kind::gap, .text = "delta = " + event.delay});
    const Port& port = suite.interface.ports[event.port];
    const bool stimulates = port.direction == Direction::input;
    const std::string values = event.values.empty() ? "" : '(' + joined(event.values, ", ") + ')';
    chart.rows.push_back({.kind = Chart::Row::Kind::message,
                          .text = one_line(port.name + values, SIZE_MAX),
                          .lifeline = stimulates,
                          .sender = !stimulates,
                          .sent = chart.rows.size()});
  }
  return chart_plantuml(chart);
}

std::vector<SuiteFile> suite_files(const Suite& suite, const std::string& format) {
  if (format == "ttcn3") return ttcn_files(suite);
  std::vector<SuiteFile> files;
  for (std::size_t i = 0; i < suite.tests.size(); ++i) {
    if (format == "json") {
      files.push_back({test_name(i) + ".json", test_json(suite, i)});
    } else if (format == "jsonl") {
      files.push_back({test_name(i) + ".jsonl", test_json_lines(suite, i)});
    } else if (format == "plantuml") {
      files.push_back({test_name(i) + ".puml", test_plantuml(suite, i)});
    } else {
      files.push_back(
          {test_name(i) + ".log", to_log(suite.interface, suite.tests[i].trace, remarks_on(suite, i))});
    }
  }
  return files;
}

std::vector<std::string> write_files(const std::string& folder, const std::vector<SuiteFile>& files) {
  std::vector<std::string> paths;
  for (const SuiteFile& file : files) {
    const std::filesystem::path path = shortened(std::filesystem::path(folder) / file.name);
    if (path.has_parent_path()) make_folder(path.parent_path());
    write_output(path, file.text);
    paths.push_back(path);
  }
  return paths;
}

std::string suite_text(const Suite& suite, const std::string& folder) {
  std::size_t events = 0;
  for (const Test& test : suite.tests) events += test.trace.events.size();
  const Tally& fired = suite.coverage.transitions;
  return fmt::format(
             "{} with {}{}\nGoals: {} of {} covered, {} unreachable, {} open\nTransitions: {} of {} fired\n",
             counted(suite.tests.size(), "test"), counted(events, "event"),
             folder.empty() ? "" : ", in " + folder, grouped(suite.count(State::covered)),
             grouped(suite.goals.size()), grouped(suite.count(State::unreachable)),
             grouped(suite.count(State::open)), grouped(fired.reached()), grouped(fired.total)) +
         missed_text(suite, State::unreachable, "Proved unreachable") +
         missed_text(suite, State::open, "Still open");
}

std::string suite_json(const Suite& suite, const std::vector<std::string>& tests,
                       const std::vector<std::string>& files) {
  Json goals{{"total", suite.goals.size()},
             {"covered", suite.count(State::covered)},
             {"unreachable", Json::array()},
             {"open", Json::array()}};
  for (const GoalResult& result : suite.goals) {
    if (result.state == State::covered) continue;
    Json entry = goal_json(suite, result.goal);
    if (result.state == State::open) entry["reason"] = result.reason;
    goals[name_of(result.state)].push_back(std::move(entry));
  }
  const Tally& fired = suite.coverage.transitions;
  return json_text({{"command", "testgen"},
                    {"model", suite.model.name},
                    {"seed", suite.seed},
                    {"tests", tests},
                    {"files", files},
                    {"goals", goals},
                    {"interrupted", suite.interrupted},
                    {"coverage", {{"fired", fired.reached()}, {"total", fired.total}}}});
}

}  // namespace trawl::testing
