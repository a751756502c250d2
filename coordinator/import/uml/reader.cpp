#include "coordinator/import/uml/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/import/uml/machine.hpp"

namespace trawl::uml {
namespace {

using namespace statechart;
using xmi::name_of;
using xmi::type_of;

constexpr std::size_t max_instances = 1000;
constexpr std::size_t outermost = SIZE_MAX;

/// An object of a class with a state machine or with parts.
struct Instance {
  std::string name;
  Element classifier;
  Element machine;
  std::size_t owner = outermost;
  /// The attribute of the owner that holds it.
  Element part;
  std::optional<std::size_t> chart;
};

/// One side of a port, or with no port the instance itself.
struct Socket {
  std::size_t instance = 0;
  Element port;
  bool inside = false;
  bool operator<(const Socket& other) const {
    return std::tie(instance, port, inside) < std::tie(other.instance, other.port, other.inside);
  }
};

class SystemReader {
 public:
  SystemReader(xmi::Document& document, Model& model)
      : document_(document), model_(model), declarations_(document, system_) {}

  System read(const std::string& part) {
    for (const Element top : part.empty() ? default_tops() : std::vector{named(part)}) {
      const bool is_machine = type_of(top) == "StateMachine";
      const Element classifier = !is_machine ? top : is_class(top.parent()) ? top.parent() : Element();
      const bool is_only = classifier && machines_of(classifier).size() <= 1;
      instantiate({name_of(is_only ? classifier : top), classifier, is_machine ? top : Element()});
    }
    for (Instance& instance : instances_) {
      if (instance.machine) add_chart(instance);
    }
    if (system_.charts.empty()) model_.sources.fail({FileId{0}, 1, 1}, "there is no state machine to run");
    for (std::size_t index = 0; index < instances_.size(); ++index) add_connectors(index);
    for (std::size_t index = 0; index < instances_.size(); ++index) {
      if (instances_[index].chart) add_links(index);
    }
    return std::move(system_);
  }

 private:
  static bool is_class(Element element) {
    const std::string type = type_of(element);
    return type == "Class" || type == "Component" || type == "Actor" || type == "Node" || type == "Device";
  }

  [[nodiscard]] std::vector<Element> classes() const {
    std::vector<Element> all = document_.all("Class");
    all.insert(all.end(), document_.all("Component").begin(), document_.all("Component").end());
    return all;
  }

  bool is_submachine(Element machine) {
    if (!submachines_) {
      submachines_.emplace();
      for (const Element state : document_.all("State"))
        submachines_->insert(document_.follow(state, "submachine"));
    }
    return submachines_->contains(machine);
  }

  /// Its classifier behaviour, or else the state machines that it owns.
  std::vector<Element> machines_of(Element classifier) {
    for (const Element owner : declarations_.lineage(classifier)) {
      const Element chosen = document_.follow(owner, "classifierBehavior");
      if (type_of(chosen) == "StateMachine") return {chosen};
      std::vector<Element> owned = elements_in(owner);
      std::erase_if(
          owned, [&](Element member) { return type_of(member) != "StateMachine" || is_submachine(member); });
      if (!owned.empty()) return owned;
    }
    return {};
  }

  /// The attributes that hold objects: composite ones, and those that a connector ends at.
  std::vector<Element> parts_of(Element classifier) {
    std::set<Element> connected;
    for (const Element connector : connectors_of(classifier)) {
      for (const Element end : connector.children("end"))
        connected.insert({document_.follow(end, "partWithPort"), document_.follow(end, "role")});
    }
    std::vector<Element> parts = declarations_.attributes(classifier);
    std::erase_if(parts, [&](Element attribute) {
      const bool is_composite = std::string_view(attribute.attribute("aggregation").value()) == "composite";
      return type_of(attribute) == "Port" || !(is_composite || connected.contains(attribute)) ||
             !is_class(declarations_.type(attribute));
    });
    std::ranges::sort(parts, {}, name_of);
    return parts;
  }

  std::vector<Element> connectors_of(Element classifier) {
    std::vector<Element> found;
    for (const Element owner : declarations_.lineage(classifier)) {
      for (const Element connector : owner.children("ownedConnector")) found.push_back(connector);
    }
    return found;
  }

  /// The state machines that an object of the class runs in its parts, but for those of a class within
  /// itself.
  std::size_t weight(Element classifier) {
    const auto [entry, added] = weights_.try_emplace(classifier, 0);
    if (!added) return entry->second;
    std::size_t sum = 0;
    for (const Element part : parts_of(classifier))
      sum += weight(declarations_.type(part)) + (machines_of(declarations_.type(part)).empty() ? 0 : 1);
    return entry->second = std::min(sum, max_instances);
  }

  std::vector<Element> default_tops() {
    std::vector<Element> tops = classes();
    std::ranges::stable_sort(tops, {}, name_of);
    const auto largest = std::ranges::max_element(tops, {}, [&](Element each) { return weight(each); });
    if (largest != tops.end() && weight(*largest) > 0) return {*largest};
    tops = document_.all("StateMachine");
    std::erase_if(tops, [&](Element machine) {
      return is_submachine(machine) ||
             (is_class(machine.parent()) && std::ranges::count(machines_of(machine.parent()), machine) == 0);
    });
    std::ranges::stable_sort(tops, {}, name_of);
    return tops.empty() ? document_.all("StateMachine") : tops;
  }

  Element named(const std::string& name) {
    std::vector<Element> candidates = classes();
    std::erase_if(candidates, [&](Element each) { return weight(each) == 0 && machines_of(each).empty(); });
    candidates.insert(candidates.end(), document_.all("StateMachine").begin(),
                      document_.all("StateMachine").end());
    std::set<std::string> names;
    for (const Element candidate : candidates) {
      if (name_of(candidate) == name) return candidate;
      names.insert(name_of(candidate));
    }
    model_.sources.fail({}, fmt::format("no class or state machine is called '{}'; there are {}", name,
                                        fmt::join(names, ", ")));
  }

  void instantiate(Instance instance) {
    if (const std::vector<Element> machines =
            instance.machine ? std::vector<Element>{} : machines_of(instance.classifier);
        !machines.empty()) {
      if (machines.size() > 1)
        document_.fail(instance.classifier,
                       "this class has several state machines; make one its classifierBehavior");
      instance.machine = machines[0];
    }
    const Element classifier = instance.classifier;
    if (instances_.size() >= max_instances)
      document_.fail(classifier, fmt::format("more objects than the limit of {}", max_instances));
    for (std::size_t outer = instance.owner; outer != outermost; outer = instances_[outer].owner) {
      if (instances_[outer].classifier == classifier)
        document_.fail(instance.part, "this part makes its class contain itself");
    }
    const std::size_t owner = instances_.size();
    instances_.push_back(std::move(instance));
    for (const Element part : classifier ? parts_of(classifier) : std::vector<Element>{}) {
      const Element type = declarations_.type(part);
      if (weight(type) == 0 && machines_of(type).empty()) continue;
      const std::uint32_t count = copies(part);
      for (std::uint32_t i = 0; i < count; ++i)
        instantiate(
            {count == 1 ? name_of(part) : fmt::format("{}_{}", name_of(part), i), type, {}, owner, part});
    }
  }

  std::uint32_t copies(Element part) {
    if (const std::optional<std::uint32_t> most = declarations_.bound(part, "upperValue")) return *most;
    const std::uint32_t count = std::max(declarations_.bound(part, "lowerValue").value_or(1), 1U);
    model_.agenda.caveat =
        fmt::format("the part '{}' may have any number of objects, and has {} here", name_of(part), count);
    model_.warnings.push_back(
        fmt::format("{}: warning: {}", model_.sources.where(document_.at(part)), model_.agenda.caveat));
    return count;
  }

  /// Its own name if no other has it, else with that of its owner.
  [[nodiscard]] std::string chart_name(const Instance& instance) const {
    const bool is_shared =
        std::ranges::count(instances_, instance.name, &Instance::name) > 1 && instance.owner != outermost;
    return (is_shared ? chart_name(instances_[instance.owner]) + '_' : "") + instance.name;
  }

  void add_chart(Instance& instance) {
    Chart chart{tidied(chart_name(instance)),
                name_of(instance.classifier ? instance.classifier : instance.machine)};
    if (chart.name.empty()) chart.name = "chart";
    if (std::ranges::count(system_.charts, chart.name, &Chart::name) > 0)
      chart.name += fmt::format("_{}", system_.charts.size());
    if (instance.classifier) declarations_.add_members(instance.classifier, chart);
    declarations_.add_members(instance.machine, chart);
    read_machine(model_.sources, document_, declarations_, instance.machine, chart);
    instance.chart = system_.charts.size();
    system_.charts.push_back(std::move(chart));
  }

  /// None for a part without behaviour, which belongs to the environment.
  std::vector<Socket> sockets(std::size_t owner, Element end) {
    const Element role = document_.follow(end, "role");
    const Element port = type_of(role) == "Port" ? role : Element();
    const Element part = port ? document_.follow(end, "partWithPort") : role;
    if (port && !part) return {{owner, port, true}};
    std::vector<Socket> found;
    for (std::size_t index = owner; index < instances_.size(); ++index) {
      if (instances_[index].owner == owner && instances_[index].part == part) found.push_back({index, port});
    }
    return found;
  }

  void add_connectors(std::size_t owner) {
    if (!instances_[owner].classifier) return;
    for (const Element connector : connectors_of(instances_[owner].classifier)) {
      for (const Element end : connector.children("end")) {
        for (const Element other : connector.children("end")) {
          if (end == other) continue;
          const std::vector<Socket> far = sockets(owner, other);
          for (const Socket& near : sockets(owner, end)) {
            for (const Socket& socket : far) wires_.emplace(near, socket);
            if (far.empty()) wires_.emplace(near, std::nullopt);
          }
        }
      }
    }
  }

  /// A port that leads to no state machine of its own passes messages on, from one side to the other.
  void follow_wires(const Socket& from, std::set<Socket>& seen, std::set<Peer>& peers) {
    if (!seen.insert(from).second) return;
    if (!wires_.contains(from)) peers.insert({});
    for (auto [wire, end] = wires_.equal_range(from); wire != end; ++wire) {
      if (!wire->second) {
        peers.insert({});
        continue;
      }
      const Socket& to = *wire->second;
      const Socket across{to.instance, to.port, !to.inside};
      const std::optional<std::size_t> chart = instances_[to.instance].chart;
      if (chart && (to.port.attribute("isBehavior").as_bool() || !wires_.contains(across))) {
        peers.insert({chart, name_of(to.port)});
      } else {
        follow_wires(across, seen, peers);
      }
    }
  }

  void add_links(std::size_t index) {
    const Instance& instance = instances_[index];
    auto& links = system_.charts[*instance.chart].links;
    for (const Element attribute :
         instance.classifier ? declarations_.attributes(instance.classifier) : std::vector<Element>{}) {
      std::set<Peer> peers;
      std::set<Socket> seen;
      if (type_of(attribute) != "Port") {
        peers = acquaintances(index, attribute);
      } else {
        for (const bool inside : {false, true}) {
          if (wires_.contains({index, attribute, inside}))
            follow_wires({index, attribute, inside}, seen, peers);
        }
      }
      if (!peers.empty()) links[name_of(attribute)] = std::move(peers);
    }
  }

  /// Whom an attribute refers to: a part; else the one object of its type that is connected, or that there
  /// is.
  std::set<Peer> acquaintances(std::size_t index, Element attribute) {
    std::set<Peer> parts;
    std::set<Peer> connected;
    std::set<Peer> others;
    const Element type = declarations_.type(attribute);
    for (std::size_t other = 0; other < instances_.size() && type; ++other) {
      const Instance& candidate = instances_[other];
      if (other == index || !candidate.chart ||
          std::ranges::count(declarations_.lineage(candidate.classifier), type) == 0)
        continue;
      others.insert({candidate.chart});
      if (candidate.owner == index && candidate.part == attribute) parts.insert({candidate.chart});
      for (auto [wire, end] = wires_.equal_range({index}); wire != end; ++wire) {
        if (wire->second && wire->second->instance == other) connected.insert({candidate.chart});
      }
    }
    if (!parts.empty()) return parts;
    return connected.size() == 1 ? connected : others.size() == 1 ? others : std::set<Peer>{};
  }

  xmi::Document& document_;
  Model& model_;
  System system_;
  Declarations declarations_;
  std::optional<std::set<Element>> submachines_;
  std::map<Element, std::size_t> weights_;
  std::vector<Instance> instances_;
  /// A wire without a far end leads to the environment.
  std::multimap<Socket, std::optional<Socket>> wires_;
};

}  // namespace

System read_state_machines(xmi::Document& document, const std::string& part, Model& model) {
  System system = SystemReader(document, model).read(part);
  for (const Element machine : part.empty() ? document.all("StateMachine") : std::vector<Element>{}) {
    const auto shows = [&](const Chart& chart) {
      return chart.vertices[root].position == document.at(machine) ||
             std::ranges::count(chart.vertices, document.at(machine.child("region").child("subvertex")),
                                &Vertex::position) > 0;
    };
    if (std::ranges::any_of(system.charts, shows)) continue;
    model.warnings.push_back(fmt::format("{}: warning: no part runs the state machine '{}'; --part picks it",
                                         model.sources.where(document.at(machine)), name_of(machine)));
  }
  return system;
}

}  // namespace trawl::uml
