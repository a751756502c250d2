#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/shared_options.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/testing/model_doubts.hpp"
#include "coordinator/testing/projection.hpp"
#include "coordinator/testing/timed_trace.hpp"
#include "worker/conformance/behaviours.hpp"

namespace trawl {
namespace {

using conformance::Behaviour;

struct Component {
  std::string name;
  testing::Interface interface;
  conformance::Behaviours behaviours;

  [[nodiscard]] const testing::Port& port(const Behaviour::Message& message) const {
    return interface.ports[interface.port_of[message.event]];
  }
};

std::string text_of(const Component& component, std::uint32_t depth) {
  const std::vector<Behaviour>& list = component.behaviours.list;
  std::string text = fmt::format("{}: {} of up to {}\n", one_line(component.name),
                                 counted(list.size(), "behaviour"), counted(depth, "event"));
  if (!component.behaviours.doubt.empty())
    text += "  there may be more: " + component.behaviours.doubt + "\n";
  for (std::size_t i = 0; i < list.size(); ++i) {
    std::string number = fmt::format("{}.", i + 1);
    text += '\n';
    for (const Behaviour::Message& message : list[i].messages) {
      const std::string delay = message.delay.empty() ? "" : "after " + message.delay + ": ";
      text += fmt::format("{:>5} {}{}\n", std::exchange(number, ""), delay,
                          log_line(component.port(message), message.values));
    }
    if (!list[i].conditions.empty()) text += "      where " + joined(list[i].conditions, " && ") + "\n";
  }
  return text;
}

Json json_of(const Component& component) {
  Json behaviours = Json::array();
  for (const Behaviour& behaviour : component.behaviours.list) {
    Json events = Json::array();
    for (const Behaviour::Message& message : behaviour.messages) {
      const testing::Port& port = component.port(message);
      events.push_back(
          {{"direction", name_of(port.direction)}, {"port", port.name}, {"values", message.values}});
      if (!message.delay.empty()) events.back()["delta"] = message.delay;
    }
    behaviours.push_back({{"events", std::move(events)}, {"conditions", behaviour.conditions}});
  }
  return {{"name", component.name},
          {"complete", component.behaviours.doubt.empty()},
          {"doubt", component.behaviours.doubt},
          {"behaviours", std::move(behaviours)}};
}

class Project final : public Command {
 public:
  void declare(Options& options) override {
    options.group("Model");
    options.text({"MODEL", "", "The model's file; its extension picks the language"}, import_.path,
                 Options::Times::required);
    options.texts({"MACHINE", "", "The machines of the component (default: each machine in turn)"},
                  machines_);
    options.texts({"--component", "MACHINE", "The same, as for verdict and testgen"}, machines_);
    declare_reading(options, import_);
    declare_ports(options, import_);
    options.group("Search");
    options.count({"--depth", "N", "Follow each behaviour for N events (default: 4)"}, bounds_.messages, 1,
                  1000);
    options.count({"--max-states", "N", "Keep at most N states for a component (default: 50000)"},
                  bounds_.states, 1, 100'000'000);
    options.add({"--time", "DURATION", "Search no longer than this for a component"},
                Options::Times::optional,
                [this](const std::string& text) { bounds_.seconds = parse_duration(text); });
    options.group("Output");
    declare_json(options, json_);
  }

  ExitStatus run() override {
    const Model model = import_model(import_);
    for (const std::string& warning : model.warnings) fmt::print(stderr, "{}\n", warning);
    std::vector<std::string> texts;
    Json components = Json::array();
    bool complete = true;
    for (const std::vector<std::string>& machines : wanted(model)) {
      const Component component = project(model, machines);
      complete &= component.behaviours.doubt.empty();
      texts.push_back(text_of(component, bounds_.messages));
      components.push_back(json_of(component));
    }
    const Json all{
        {"model", import_.path}, {"depth", bounds_.messages}, {"components", std::move(components)}};
    fmt::print("{}", json_ ? json_text(all) : joined(texts, "\n"));
    return complete ? ExitStatus::done : ExitStatus::unknown;
  }

 private:
  [[nodiscard]] std::vector<std::vector<std::string>> wanted(const Model& model) const {
    if (!machines_.empty()) return {machines_};
    std::vector<std::vector<std::string>> each;
    for (const std::string& name : testing::components_of(model)) each.push_back({name});
    if (each.empty()) throw InputError(import_.path + ": error: no machine sends or receives anything");
    return each;
  }

  [[nodiscard]] Component project(Model model, const std::vector<std::string>& machines) const {
    testing::project_onto(model, machines);
    Component component{joined(machines, ", "), testing::interface_of(model)};
    Table<EventId, EventId> stand_ins;
    for (const testing::PortId port : component.interface.port_of)
      stand_ins.add(port == none<testing::PortId> ? none<EventId>
                                                  : component.interface.ports[port].events[0]);
    if (!component.interface.ports.empty())
      component.behaviours =
          conformance::behaviours_of(testing::with_doubts(std::move(model)), stand_ins, bounds_);
    return component;
  }

  ImportOptions import_;
  std::vector<std::string> machines_;
  conformance::BehaviourBounds bounds_{.messages = 4, .states = 50'000, .seconds = 0};
  bool json_ = false;
};

}  // namespace

NamedCommand project_command() {
  return {"project", "Show a component's behaviours as the whole system uses it",
          std::make_unique<Project>()};
}

}  // namespace trawl
