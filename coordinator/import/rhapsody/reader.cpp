#include "coordinator/import/rhapsody/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "common/source/files.hpp"
#include "coordinator/import/rhapsody/archive.hpp"

namespace trawl::rhapsody {
namespace {

using namespace statechart;
using Kind = Vertex::Kind;

Type type_of(const Object& typed) {
  const std::string& name = typed.object("_typeOf").text("_name");
  const std::string& multiplicity = typed.text("_multiplicity");
  const Type::Kind kind =
      primitive_kind(name.empty() ? tidied(typed.object("myTypeOf").text("_declaration")) : name);
  return {.kind = multiplicity.empty() || multiplicity == "1" ? kind : Type::Kind::mixed, .declared = true};
}

std::string capitalised(std::string name) {
  if (!name.empty()) name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
  return name;
}

/// Reads a class with a statechart.
class ClassReader {
 public:
  ClassReader(const Sources& sources, const Object& definition) : sources_(sources), class_(definition) {}

  Chart read() {
    chart_.name = chart_.type = class_.text("_name");
    add_members();
    const std::vector<Object>& charts = class_.list("StateCharts");
    const auto chosen = std::ranges::find(charts, class_.object("_itsStateChart").text("_id"),
                                          [](const Object& each) { return each.text("_id"); });
    const Object& definition = chosen == charts.end() ? charts[0] : *chosen;
    refuse_if_set(definition, "_inheritsFromHandle", "an inherited statechart");
    for (const char* list : {"States", "Connectors"}) {
      for (const Object& vertex : definition.list(list))
        children_[vertex.text("_parent")].emplace(vertex.text("_name") + '\n' + vertex.text("_id"), &vertex);
    }
    if (children_[""].size() != 1)
      sources_.fail(definition.position, "a statechart needs exactly one root state");
    add_vertex(*children_[""].begin()->second, none<VertexId>);
    for (const Object& transition : definition.list("Transitions")) add_edge(transition);
    chart_.name_apart();
    chart_.complete(false);
    return std::move(chart_);
  }

 private:
  void refuse_if_set(const Object& object, const char* field, const char* what) const {
    if (!object.object(field).text("_id").empty())
      sources_.fail(object.position, fmt::format("{} is not supported", what));
  }

  void add_members() {
    for (const Object& attribute : class_.list("Attrs")) {
      const std::string& name = attribute.text("_name");
      const std::vector<Object>& initial = attribute.list("ValueSpecifications");
      const bool is_given = !initial.empty() && !tidied(initial[0].text("_value")).empty();
      chart_.data.push_back({name, attribute.position, type_of(attribute), !is_given});
      const Expression variable = name_expression(name, attribute.position);
      chart_.constants["get" + capitalised(name) + "()"] = variable;
      setters_["set" + capitalised(name)] = variable;
      if (is_given)
        chart_.prologue.push_back(
            assignment(variable, parse_expression(initial[0].text("_value"), initial[0].position)));
    }
    for (const Object& operation : class_.list("Operations")) {
      const std::string& name = operation.text("_name");
      chart_.constants.erase(name + "()");
      setters_.erase(name);
    }
    for (const Object& operation : class_.list("Operations")) {
      Block body = code(operation.object("_itsBody"), "_bodyData");
      if (operation.type == "IConstructor") {
        for (Action& action : body) chart_.prologue.push_back(std::move(action));
      } else if (operation.type == "IPrimitiveOperation" && operation.list("Args").empty() && !body.empty()) {
        chart_.add_operation(operation.text("_name"), std::move(body));
      }
    }
  }

  /// Rhapsody generates a setter for each attribute.
  void use_setters(Block& block) const {
    for (Action& action : block) {
      for (Block& inner : action.blocks) use_setters(inner);
      const bool is_own =
          action.kind == Action::Kind::call && (action.target.empty() || action.target == "this");
      if (is_own && action.expressions.size() == 1 && setters_.contains(action.name))
        action = assignment(name_expression(setters_.at(action.name).text, action.position),
                            action.expressions[0]);
    }
  }

  [[nodiscard]] Block code(const Object& holder, const char* field = "_body") const {
    Block block = parse_behaviour(holder.text(field), holder.field(field).position);
    use_setters(block);
    return block;
  }

  [[nodiscard]] Kind kind_of(const Object& object) const {
    static const std::map<std::string_view, Kind> kinds{{"", Kind::state},
                                                        {"Or", Kind::state},
                                                        {"And", Kind::parallel},
                                                        {"LocalTermination", Kind::final},
                                                        {"Condition", Kind::choice},
                                                        {"Junction", Kind::junction},
                                                        {"Fork", Kind::fork},
                                                        {"Join", Kind::join},
                                                        {"History", Kind::deep_history},
                                                        {"Termination", Kind::terminate}};
    const std::string& name = object.text(object.type == "IState" ? "_stateType" : "_connectorType");
    if (!kinds.contains(name) || (name.empty() && object.type != "IState"))
      sources_.fail(object.position,
                    fmt::format("a {} of the kind '{}' is not supported", object.type, name));
    return kinds.at(name);
  }

  void add_vertex(const Object& object, VertexId parent) {
    refuse_if_set(object, "_nestedStateChart", "a sub-statechart");
    const bool is_region = parent == none<VertexId> || chart_.vertices[parent].kind == Kind::parallel;
    Vertex vertex{kind_of(object),
                  parent == none<VertexId> ? chart_.name : object.text("_name"),
                  object.position,
                  !is_region || (parent != none<VertexId> && !children_.contains(object.text("_id"))),
                  code(object.object("_entryAction")),
                  code(object.object("_exitAction"))};
    if (parent == none<VertexId>) vertex.kind = Kind::state;
    const VertexId id = chart_.add(sources_, std::move(vertex), parent);
    if (!vertices_.emplace(object.text("_id"), id).second)
      sources_.fail(object.position, "another state has this id too");
    if (!children_.contains(object.text("_id"))) return;
    for (const auto& [name, child] : children_.at(object.text("_id"))) add_vertex(*child, id);
    // A state that is alone in its parent needs no default transition.
    const std::vector<VertexId> substates = chart_.substates(id);
    if (chart_.vertices[id].kind == Kind::state && substates.size() == 1 &&
        object.text("_defaultTrans").empty())
      chart_.add_default(sources_, id, substates);
  }

  [[nodiscard]] VertexId vertex(const Object& transition, const char* field) const {
    const auto found = vertices_.find(transition.text(field));
    if (found == vertices_.end())
      sources_.fail(
          transition.position,
          fmt::format("the {} of this transition is no state or connector of its statechart", field));
    return found->second;
  }

  void add_edge(const Object& transition) {
    const Object& label = transition.object("_itsLabel");
    Edge edge{.position = transition.position, .effect = code(label.object("_itsAction"))};
    const bool is_default = !transition.text("_ofState").empty();
    edge.source = is_default ? chart_.add(sources_, {Kind::initial, "", transition.position},
                                          vertex(transition, "_ofState"))
                             : vertex(transition, "_itsSource");
    if (transition.text("_staticReaction") != "1" || is_default)
      edge.targets = {vertex(transition, "_itsTarget")};
    const Object& trigger = label.object("_itsTrigger");
    if (trigger.type == "ITimeout") {
      edge.triggers.push_back({.kind = Trigger::Kind::after,
                               .expression = parse_duration(trigger.text("_time"), trigger.position)});
    } else if (const std::string name = tidied(trigger.text("_body")); !name.empty()) {
      edge.triggers.push_back({Trigger::Kind::signal, tidied(name.substr(0, name.find('(')))});
    }
    const Object::Field& guard = label.object("_itsGuard").field("_body");
    edge.is_else = tidied(guard.text) == "else";
    if (!edge.is_else && !tidied(guard.text).empty())
      edge.guard = parse_expression(guard.text, guard.position);
    chart_.edges.add(std::move(edge));
  }

  const Sources& sources_;
  const Object& class_;
  Chart chart_;
  std::map<std::string, Expression> setters_;
  /// By the id of the parent, and by name.
  std::map<std::string, std::multimap<std::string, const Object*>> children_;
  std::map<std::string, VertexId> vertices_;
};

/// Finds the classes and events of a project, whose packages and classes may have files of their own.
class Project {
 public:
  explicit Project(Model& model) : model_(model) {}

  void load(FileId file) {
    if (loaded_.insert(file).second) visit(archives_.emplace_back(read_archive(model_.sources, file)));
  }

  System system(const std::string& part, FileId main) {
    System system{Semantics::rhapsody};
    for (const Object* event : events_) system.signals[event->text("_name")] = signal(*event);
    std::map<std::string, std::size_t> chart_of_class;
    std::vector<std::string> names;
    for (const auto& [name, definition] : classes_) {
      names.push_back(name);
      if (!part.empty() && name != part) continue;
      chart_of_class[definition->text("_id")] = system.charts.size();
      system.charts.push_back(ClassReader(model_.sources, *definition).read());
    }
    if (names.empty()) model_.sources.fail({main, 1, 1}, "no class has a statechart");
    if (system.charts.empty())
      model_.sources.fail({}, fmt::format("no class with a statechart is called '{}'; there are {}", part,
                                          fmt::join(names, ", ")));
    for (const auto& [name, definition] : classes_) {
      if (!chart_of_class.contains(definition->text("_id"))) continue;
      for (const Object& association : definition->list("Associations")) {
        const auto other = chart_of_class.find(association.object("_otherClass").text("_id"));
        if (other == chart_of_class.end()) continue;
        system.charts[chart_of_class.at(definition->text("_id"))].links[association.text("_name")].insert(
            {other->second});
      }
    }
    return system;
  }

 private:
  [[nodiscard]] Signal signal(const Object& event) const {
    Signal result;
    const Object* next = &event;
    for (std::size_t step = 0; next != nullptr && step < events_.size(); ++step) {
      if (next != &event) result.generals.push_back(next->text("_name"));
      std::vector<Datum> own;
      for (const Object& argument : next->list("Args"))
        own.push_back({argument.text("_name"), argument.position, type_of(argument)});
      result.parameters.insert(result.parameters.begin(), own.begin(), own.end());
      const std::vector<Object>& bases = next->list("Inheritances");
      const auto general = std::ranges::find_if(events_, [&](const Object* other) {
        return !bases.empty() && other->text("_id") == bases[0].object("_dependsOn").text("_id");
      });
      next = general == events_.end() ? nullptr : *general;
    }
    return result;
  }

  void visit(const Object& object) {
    if (!object.text("fileName").empty() && (object.type == "ISubsystem" || object.type == "IClass"))
      return load_unit(object);
    if (object.type == "IEvent") events_.push_back(&object);
    const std::vector<Object>& charts = object.list("StateCharts");
    if (object.type == "IClass" && !charts.empty() && charts[0].type == "IStateChart")
      classes_.emplace(object.text("_name"), &object);
    for (const Object::Field& field : object.fields) {
      for (const Object& inner : field.objects) visit(inner);
    }
  }

  void load_unit(const Object& stub) {
    const std::filesystem::path owner = model_.sources[stub.position.file].path;
    const std::string name = stub.text("fileName") + (stub.type == "IClass" ? ".cls" : ".sbs");
    const std::filesystem::path folder = extension_of(owner) == ".rpy" ? owner.stem().string() + "_rpy" : "";
    for (const std::filesystem::path& path : {folder / name, folder / stub.text("fileName") / name}) {
      if (const auto file = model_.sources.open(path_beside(model_.sources, stub.position, path)))
        return load(*file);
    }
    model_.warnings.push_back(fmt::format(
        "{}: warning: {} is missing, so its classes are left to the environment",
        model_.sources.where(stub.position), path_beside(model_.sources, stub.position, folder / name)));
  }

  Model& model_;
  std::set<FileId> loaded_;
  std::deque<Object> archives_;
  std::vector<const Object*> events_;
  std::multimap<std::string, const Object*> classes_;
};

}  // namespace

System read_rhapsody(const ImportOptions& options, FileId main, Model& model) {
  Project project(model);
  project.load(main);
  for (const std::string& path : options.more_paths) project.load(open_file(model.sources, path));
  return project.system(options.part, main);
}

}  // namespace trawl::rhapsody
