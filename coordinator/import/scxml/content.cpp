#include "coordinator/import/scxml/content.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::scxml {

using namespace statechart;
using Form = Expression::Kind;

namespace {

/// What an object literal is turned into, so that its fields read as labelled arguments.
constexpr const char* object_maker = "$object";

Action opaque(Position position, std::string text) {
  return {Action::Kind::opaque, position, std::move(text)};
}

}  // namespace

Content::Content(const XmlFile& xml, Model& model, Chart& chart) : xml_(xml), model_(model), chart_(chart) {
  const std::string_view name = xml.root().name();
  prefix_ = name.substr(0, name.find(':') + 1);
  const std::string_view language = xml.root().attribute("datamodel").value();
  is_closed_ = language == "ecmascript";
  survey(xml.root());
}

void Content::survey(pugi::xml_node element) {
  const std::string_view name = tag(element);
  if (name == "data") declared_.insert(element.attribute("id").value());
  if (name == "foreach")
    declared_.insert({element.attribute("item").value(), element.attribute("index").value()});
  if (name == "send" && element.attribute("idlocation"))
    id_locations_.insert(element.attribute("idlocation").value());
  if (name == "script" || local_name(element.name()) == "var") is_closed_ = false;
  if (name == "transition") {
    for (const std::string& descriptor : words_of_list(element.attribute("event").value()))
      descriptors_.insert(descriptor);
  }
  for (const pugi::xml_node child : elements_in(element)) survey(child);
}

std::string_view Content::tag(pugi::xml_node element) const {
  const std::string_view name = element.name();
  const pugi::xml_attribute space = element.attribute("xmlns");
  const bool is_foreign = prefix_.empty() && space && !std::string_view(space.value()).ends_with("/scxml");
  return !is_foreign && name.substr(0, name.find(':') + 1) == prefix_ ? local_name(name) : "";
}

void Content::check_attributes(pugi::xml_node element, std::string_view known) const {
  const std::vector<std::string> names = words_of_list(known);
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const std::string_view name = attribute.name();
    if (name.find(':') != std::string_view::npos || name == "xmlns" || std::ranges::count(names, name) > 0)
      continue;
    model_.warnings.push_back(model_.sources.diagnostic(
        xml_.at(element), "warning",
        fmt::format("<{}> has no attribute '{}', so it is ignored", tag(element), name)));
  }
}

Expression Content::expression(pugi::xml_node element, const char* attribute) const {
  return parse_expression(xml_.required(element, attribute), xml_.at(element, attribute));
}

Expression Content::value(pugi::xml_node element) const {
  const Position position = xml_.at(element, "expr");
  if (element.attribute("src"))
    return name_expression(fmt::format("<{}>", element.attribute("src").value()), position);
  if (!elements_in(element).empty() && !element.attribute("expr")) return name_expression("<XML>", position);
  const std::string text =
      element.attribute("expr") ? element.attribute("expr").value() : element.text().get();
  if (tidied(text).empty()) return name_expression("undefined", position);
  if (!tidied(text).starts_with('{') || tag(element) != "data") return parse_expression(text, position);
  std::string call;
  for (const char c : text)
    call += c == '{' ? std::string(object_maker) + '(' : std::string(1, c == '}' ? ')' : c);
  const Expression object = parse_expression(call, position);
  return object.kind == Form::call ? object : name_expression(tidied(text), position);
}

void Content::declare(const std::string& name, const Expression& value, bool is_late, Block& initial) {
  const bool is_object = value.kind == Form::call && path_of(value.operands[0]) == object_maker &&
                         !value.names.empty() && std::ranges::count(value.names, "", &xlia::Name::text) == 0;
  if (is_object) {
    for (std::size_t i = 0; i < value.names.size(); ++i)
      declare(name + '.' + value.names[i].text, value.operands[i + 1], is_late, initial);
    return;
  }
  if (std::ranges::count(chart_.data, name, &Datum::name) == 0)
    chart_.data.push_back({name, value.position, {.optional = is_late}});
  initial.push_back(assignment(name_expression(name, value.position), value));
}

Block Content::data(pugi::xml_node datamodel, bool is_late) {
  Block initial;
  for (const pugi::xml_node element : elements_in(datamodel)) {
    if (tag(element).empty()) continue;
    if (tag(element) != "data")
      xml_.fail(element, fmt::format("<{}> cannot stand in <datamodel>", tag(element)));
    check_attributes(element, "id expr src");
    declare(xml_.required(element, "id"), value(element), is_late, initial);
  }
  return initial;
}

Block Content::script(pugi::xml_node element) const {
  if (element.attribute("src"))
    return {opaque(xml_.at(element), fmt::format("the script {}", element.attribute("src").value()))};
  std::string text;
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return parse_block(text, xml_.at(element.first_child() ? element.first_child() : element));
}

bool Content::is_undeclared(pugi::xml_node element) const {
  if (tag(element) != "assign" || !is_closed_) return false;
  const Expression location = expression(element, "location");
  return location.kind == Form::name && !declared_.contains(location.text);
}

// An error ends the block in which it occurs.
Block Content::block(pugi::xml_node parent) {
  Block block;
  for (const pugi::xml_node element : elements_in(parent)) {
    if (!is_undeclared(element) || tag(parent) == "foreach") {
      append(element, block);
      continue;
    }
    model_.warnings.push_back(
        model_.sources.diagnostic(xml_.at(element, "location"), "warning",
                                  "no <data> declares this, so the assignment raises error.execution"));
    block.push_back(raise("error.execution", xml_.at(element)));
    break;
  }
  return block;
}

void Content::append(pugi::xml_node element, Block& block) {
  const std::string_view name = tag(element);
  if (name == "assign") {
    if (is_undeclared(element)) model_.sources.fail(xml_.at(element, "location"), "no <data> declares this");
    check_attributes(element, "location expr");
    block.push_back(assignment(expression(element, "location"), value(element)));
  } else if (name == "raise") {
    block.push_back(raise(xml_.required(element, "event"), xml_.at(element)));
  } else if (name == "send") {
    block.push_back(send(element));
  } else if (name == "cancel") {
    block.push_back(cancel(element));
  } else if (name == "if") {
    block.push_back(conditional(element));
  } else if (name == "foreach") {
    block.push_back(loop(element));
  } else if (name == "script") {
    for (Action& action : script(element)) block.push_back(std::move(action));
  } else if (name.empty()) {
    append_foreign(element, block);
  } else if (name != "log") {
    xml_.fail(element, fmt::format("<{}> is no executable content", name));
  }
}

void Content::append_foreign(pugi::xml_node element, Block& block) {
  const std::string_view name = local_name(element.name());
  if (name == "editorinfo" || name == "metadata") return;
  // Apache Commons declares a variable so.
  if (name == "var" && element.attribute("name") && element.attribute("expr"))
    return declare(element.attribute("name").value(), expression(element, "expr"), true, block);
  block.push_back(opaque(xml_.at(element), fmt::format("<{}>", element.name())));
}

Action Content::conditional(pugi::xml_node element) {
  Action action{.kind = Action::Kind::branch,
                .position = xml_.at(element),
                .expressions = {expression(element, "cond")}};
  action.blocks.emplace_back();
  for (const pugi::xml_node child : elements_in(element)) {
    if (tag(child) != "elseif" && tag(child) != "else") {
      append(child, action.blocks.back());
      continue;
    }
    if (action.blocks.size() > action.expressions.size())
      xml_.fail(child, fmt::format("<{}> cannot follow <else>", tag(child)));
    if (tag(child) == "elseif") action.expressions.push_back(expression(child, "cond"));
    if (std::ranges::any_of(elements_in(child), [&](pugi::xml_node inner) { return !tag(inner).empty(); }))
      xml_.fail(child,
                fmt::format("<{0}> is empty in SCXML: write <{0}/> and its actions after it", tag(child)));
    action.blocks.emplace_back();
  }
  return action;
}

Action Content::loop(pugi::xml_node element) {
  Action action{Action::Kind::each,
                xml_.at(element),
                "",
                {expression(element, "array"), expression(element, "item")},
                {block(element)}};
  if (element.attribute("index")) action.expressions.push_back(expression(element, "index"));
  return action;
}

Action Content::raise(const std::string& name, Position position, pugi::xml_node holder) const {
  Action action{.kind = Action::Kind::send, .position = position, .name = name, .target = to_internal_queue};
  add_values(holder, action);
  return action;
}

void Content::add_values(pugi::xml_node holder, Action& send) const {
  const auto add = [&](std::string label, Expression expression) {
    send.labels.push_back(std::move(label));
    send.expressions.push_back(std::move(expression));
  };
  for (const std::string& name : words_of_list(holder.attribute("namelist").value()))
    add(name, parse_expression(name, xml_.at(holder, "namelist")));
  for (const pugi::xml_node child : elements_in(holder)) {
    if (tag(child) == "param")
      add(xml_.required(child, "name"), expression(child, child.attribute("location") ? "location" : "expr"));
    if (tag(child) != "content") continue;
    const Expression content = value(child);
    const bool is_text = !child.attribute("expr") && content.kind == Form::name;
    add("", is_text ? text_expression(content.text, content.position) : content);
  }
}

/// The value of an attribute, or of its twin that ends in "expr". Empty if that is no constant.
std::optional<std::string> Content::fixed(pugi::xml_node element, const std::string& attribute) const {
  const std::string twin = attribute + "expr";
  if (!element.attribute(twin.c_str())) return element.attribute(attribute.c_str()).value();
  const Expression computed = expression(element, twin.c_str());
  return computed.kind == Form::string ? std::optional(computed.text) : std::nullopt;
}

// A computed name is as good as known if its start rules out that the chart itself takes the event.
std::optional<std::string> Content::event_name(pugi::xml_node send) const {
  if (std::optional<std::string> name = fixed(send, "event")) return name;
  const Expression computed = expression(send, "eventexpr");
  if (computed.kind != Form::chain || computed.names[0].text != "+" ||
      computed.operands[0].kind != Form::string)
    return std::nullopt;
  const std::string& start = computed.operands[0].text;
  const auto may_match = [&](std::string descriptor) {
    if (descriptor.ends_with('*')) descriptor.pop_back();
    return descriptor.starts_with(start) || start.starts_with(descriptor);
  };
  return std::ranges::any_of(descriptors_, may_match) ? std::nullopt : std::optional(start + '*');
}

Action Content::send(pugi::xml_node element) const {
  check_attributes(element,
                   "event eventexpr target targetexpr type typeexpr id idlocation delay delayexpr namelist");
  const std::optional<std::string> name = event_name(element);
  const std::optional<std::string> target = fixed(element, "target");
  const std::optional<std::string> type = fixed(element, "type");
  if (!name || !target || !type)
    return opaque(xml_.at(element), "<send> with a computed event, target or type");
  Action action{
      .kind = Action::Kind::send, .position = xml_.at(element), .name = name->empty() ? "(content)" : *name};
  if (!type->empty() && *type != "scxml" && !type->ends_with("#SCXMLEventProcessor")) {
    action.target = to_environment;
  } else if (target->empty() || *target == to_internal_queue) {
    action.target = target->empty() ? to_self : to_internal_queue;
  } else {
    action.target = target->substr(target->starts_with("#_scxml_") ? 8 : target->starts_with("#_") ? 2 : 0);
  }
  if (element.attribute("delayexpr")) action.delay = expression(element, "delayexpr");
  if (const std::string delay = element.attribute("delay").value(); !delay.empty()) {
    action.delay = parse_duration(delay, xml_.at(element, "delay"));
    if (action.delay->kind == Form::name)
      model_.sources.fail(action.delay->position, "expected a delay such as 500ms or 1.5s");
  }
  action.id = element.attribute("idlocation") ? fmt::format("({})", element.attribute("idlocation").value())
                                              : element.attribute("id").value();
  add_values(element, action);
  return action;
}

Action Content::cancel(pugi::xml_node element) const {
  if (!element.attribute("sendidexpr")) xml_.required(element, "sendid");
  std::optional<std::string> id = fixed(element, "sendid");
  if (const std::string location = tidied(element.attribute("sendidexpr").value());
      id_locations_.contains(location))
    id = '(' + location + ')';
  return id ? Action{Action::Kind::cancel, xml_.at(element), *id}
            : opaque(xml_.at(element), "<cancel> with a computed id");
}

}  // namespace trawl::scxml
