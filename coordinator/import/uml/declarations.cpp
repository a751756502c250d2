#include "coordinator/import/uml/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/source/limits.hpp"

namespace trawl::uml {

using namespace statechart;
using xmi::name_of;
using xmi::type_of;

namespace {

constexpr int max_structure_depth = 8;
constexpr std::size_t max_fields = 10'000;
constexpr std::uint32_t max_multiplicity = 10'000;

Position code_position(const xmi::Document& document, Element element) {
  for (const char* part : {"specification", "body"}) {
    if (element.child(part)) element = element.child(part);
  }
  return document.at(element);
}

}  // namespace

Declarations::Declarations(xmi::Document& document, System& system) : document_(document), system_(system) {
  number_literals(document.all("Enumeration"));
  for (const Element element : document.all("Signal")) signal(element);
}

// Code names a literal without its type. So if two types share a name, all names are numbered in one series.
void Declarations::number_literals(const std::vector<Element>& enumerations) {
  std::map<std::string, std::int64_t> numbers;
  for (const bool in_one_series : {false, true}) {
    bool clash = false;
    numbers.clear();
    for (const Element enumeration : enumerations) {
      std::map<std::int64_t, std::string>& own = literals_[enumeration] = {};
      for (const Element literal : enumeration.children("ownedLiteral")) {
        const auto next = static_cast<std::int64_t>(in_one_series ? numbers.size() : own.size());
        const std::int64_t number = numbers.try_emplace(name_of(literal), next).first->second;
        clash |= number != next;
        own[number] = name_of(literal);
      }
    }
    if (!clash) return;
  }
}

std::vector<Element> Declarations::lineage(Element classifier) {
  std::vector<Element> found{classifier};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const Element generalization : Element(found[next]).children("generalization")) {
      const Element general = document_.follow(generalization, "general");
      if (general && std::ranges::count(found, general) == 0) found.push_back(general);
      if (found.size() > max_structure_nesting + 1)
        document_.fail(classifier, fmt::format("more than {} ancestors", max_structure_nesting));
    }
  }
  return found;
}

std::vector<Element> Declarations::attributes(Element classifier) {
  std::vector<Element> found;
  const std::vector<Element> owners = lineage(classifier);
  for (auto owner = owners.rbegin(); owner != owners.rend(); ++owner) {
    for (const Element member : elements_in(*owner)) {
      if (type_of(member) != "Property" && type_of(member) != "Port") continue;
      std::erase_if(found, [&](Element inherited) {
        return !name_of(member).empty() && name_of(inherited) == name_of(member);
      });
      found.push_back(member);
    }
  }
  return found;
}

Element Declarations::type(Element typed) { return document_.follow(typed, "type"); }

std::optional<std::uint32_t> Declarations::bound(Element element, const char* which) {
  const std::string text = xmi::text_of(element.child(which));
  if (text.empty()) return 1;
  if (text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  if (std::stoul(text) > max_multiplicity)
    document_.fail(element, fmt::format("a multiplicity above the limit of {}", max_multiplicity));
  return std::stoul(text);
}

Type Declarations::simple_type(Element typed) {
  const Element declared = type(typed);
  if (!declared && !typed.child("type")) return {};
  Type result{.kind = primitive_kind(declared ? name_of(declared) : xmi::external_name(typed, "type"))};
  if (type_of(declared) == "Enumeration") {
    if (!literals_.contains(declared)) number_literals({declared});
    result = {Type::Kind::integer, literals_.at(declared)};
  }
  // A value type of SysML specialises a primitive one.
  for (const Element general :
       declared&& result.kind == Type::Kind::mixed ? lineage(declared) : std::vector<Element>{}) {
    for (const std::string& name :
         {name_of(general), xmi::external_name(general.child("generalization"), "general")})
      result.kind = std::min(result.kind, primitive_kind(name));
  }
  result.declared = true;
  return result;
}

void Declarations::add_data(Element typed, const std::string& name, int depth, std::vector<Datum>& data) {
  if (data.size() > max_fields)
    document_.fail(typed, fmt::format("more attributes and fields than the limit of {}", max_fields));
  const std::optional<std::uint32_t> count = bound(typed, "upperValue");
  const Element declared = type(typed);
  const std::vector<Element> fields =
      type_of(declared) == "DataType" ? attributes(declared) : std::vector<Element>{};
  if (!fields.empty() && count == 1U && depth < max_structure_depth) {
    for (const Element field : fields) add_data(field, name + '.' + name_of(field), depth + 1, data);
    return;
  }
  Datum datum{name, document_.at(typed), simple_type(typed), true};
  if (!count) datum.type = {.kind = Type::Kind::mixed, .declared = true};
  if (count > 1U) datum.type.length = *count;
  data.push_back(std::move(datum));
}

std::string Declarations::signal(Element element) {
  std::string name = name_of(element);
  if (system_.signals.contains(name)) return name;
  Signal result;
  for (const Element attribute : attributes(element))
    add_data(attribute, name_of(attribute), 0, result.parameters);
  for (const Element parameter : element.children("ownedParameter")) {
    const std::string_view direction = parameter.attribute("direction").value();
    if (direction != "return" && direction != "out")
      add_data(parameter, name_of(parameter), 0, result.parameters);
  }
  for (const Element general : lineage(element)) {
    if (general != element) result.generals.push_back(name_of(general));
  }
  system_.signals[name] = std::move(result);
  return name;
}

void Declarations::add_attribute(Element attribute, Chart& chart) {
  const std::string name = name_of(attribute);
  const std::size_t first = chart.data.size();
  add_data(attribute, name, 0, chart.data);
  const Element given = attribute.child("defaultValue");
  std::optional<Expression> value = expression(given);
  if (chart.data[first].type.kind == Type::Kind::text && type_of(given) == "LiteralString")
    value = text_expression(xmi::text_of(given), document_.at(given));
  if (!value) return;
  const Type& declared = chart.data[first].type;
  const bool is_scalar = chart.data.size() == first + 1 && declared.length == 0;
  if (attribute.attribute("isReadOnly").as_bool() && is_scalar && declared.kind != Type::Kind::rational) {
    chart.data.pop_back();
    chart.constants[name] = *value;
    return;
  }
  if (declared.length > 0 && value->kind != Expression::Kind::list)
    value = Expression{.kind = Expression::Kind::list,
                       .position = value->position,
                       .operands = std::vector(declared.length, *value)};
  for (std::size_t i = first; i < chart.data.size(); ++i) chart.data[i].arbitrary = false;
  chart.prologue.push_back(assignment(name_expression(name, document_.at(attribute)), *value));
}

void Declarations::add_members(Element classifier, Chart& chart) {
  for (const Element attribute : attributes(classifier)) {
    if (type_of(attribute) != "Port") {
      if (!name_of(attribute).empty()) add_attribute(attribute, chart);
      continue;
    }
    std::vector<Datum>& values = chart.ports[name_of(attribute)];
    add_data(attribute, name_of(attribute), 0, values);
    std::erase_if(values, [&](const Datum& datum) {
      return datum.name == name_of(attribute) &&
             (datum.type.kind == Type::Kind::unknown || datum.type.kind == Type::Kind::mixed);
    });
  }
  for (const Element owner : lineage(classifier)) {
    for (const Element operation : owner.children("ownedOperation")) {
      const auto takes_value = [](Element parameter) {
        return std::string_view(parameter.attribute("direction").value()) != "return";
      };
      const auto parameters = operation.children("ownedParameter");
      const Element method = document_.follow(operation, "method");
      if (method && std::none_of(parameters.begin(), parameters.end(), takes_value))
        chart.add_operation(name_of(operation), behaviour(method));
    }
  }
  for (const auto& [enumeration, literals] : literals_) {
    for (const auto& [number, literal] : literals) {
      const Expression value{.kind = Expression::Kind::integer,
                             .position = document_.at(enumeration),
                             .text = std::to_string(number)};
      chart.constants.emplace(literal, value);
      chart.constants.emplace(name_of(enumeration) + '.' + literal, value);
    }
  }
}

std::string Declarations::expression_text(Element specification) {
  if (specification.child("specification").child("operand"))
    specification = specification.child("specification");
  if (type_of(specification) == "InstanceValue") {
    const Element literal = document_.follow(specification, "instance");
    return literal ? name_of(literal.parent()) + '.' + name_of(literal) : "";
  }
  std::vector<std::string> operands;
  for (const Element operand : specification.children("operand"))
    operands.push_back('(' + expression_text(operand) + ')');
  const std::string text = xmi::text_of(specification);
  if (operands.size() < 2) return operands.empty() ? text : text + operands[0];
  return fmt::format("{}", fmt::join(operands, ' ' + text + ' '));
}

std::optional<Expression> Declarations::expression(Element specification) {
  std::string text = specification ? expression_text(specification) : "";
  if (tidied(text).empty()) return std::nullopt;
  Expression parsed = parse_expression(text, code_position(document_, specification));
  // A guard is often written with its brackets.
  if (type_of(specification) != "Constraint" || !tidied(text).starts_with('[') ||
      !tidied(text).ends_with(']'))
    return parsed;
  text = tidied(text);
  return parse_expression(text.substr(1, text.size() - 2), parsed.position);
}

Block Declarations::behaviour(Element element) {
  const std::string kind = type_of(element);
  if (kind == "Activity" && (element.child("node") || element.child("ownedNode"))) return activity(element);
  if (kind == "StateMachine" || kind == "Interaction")
    return {{Action::Kind::opaque, document_.at(element), kind + ' ' + name_of(element)}};
  // StarUML keeps the code in the name.
  const std::string body = xmi::property_of(element, "body");
  return parse_behaviour(tidied(body).empty() ? name_of(element) : body, code_position(document_, element));
}

// Only a plain sequence of actions is understood.
Block Declarations::activity(Element element) {
  Block opaque{{Action::Kind::opaque, document_.at(element), "activity " + name_of(element)}};
  std::map<Element, Element> successors;
  std::set<Element> followers;
  for (const Element edge : element.children("edge")) {
    if (type_of(edge) != "ControlFlow") continue;
    const Element target = document_.require(edge, "target");
    const std::string guard = xmi::text_of(edge.child("guard"));
    if (!successors.emplace(document_.require(edge, "source"), target).second ||
        !followers.insert(target).second || !(guard.empty() || guard == "true"))
      return opaque;
  }
  std::vector<Element> starts;
  std::size_t actions = 0;
  for (const Element node : elements_in(element)) {
    if (!std::string_view(node.name()).ends_with("ode") || type_of(node) == "ReadSelfAction") continue;
    ++actions;
    if (!followers.contains(node)) starts.push_back(node);
  }
  if (starts.size() != 1) return opaque;
  Block block;
  for (Element node = starts[0]; node; node = successors[node], --actions) {
    const std::string kind = type_of(node);
    if (kind == "OpaqueAction") {
      for (Action& action : behaviour(node)) block.push_back(std::move(action));
    } else if (kind == "SendSignalAction" && !node.child("argument")) {
      block.push_back({.kind = Action::Kind::send,
                       .position = document_.at(node),
                       .name = signal(document_.require(node, "signal")),
                       .target = name_of(document_.follow(node, "onPort"))});
    } else if (kind != "InitialNode" && !kind.ends_with("FinalNode")) {
      return opaque;
    }
  }
  return actions == 0 ? block : opaque;
}

}  // namespace trawl::uml
