#include "coordinator/import/scxml/content.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace trawl::scxml {

using namespace statechart;
using Form = Expression::Kind;

namespace {

/// What an object literal is turned into, so that its fields read as labelled arguments.
constexpr const char* object_maker = "$object";

}  // namespace

Content::Content(const XmlFile& xml, Model& model, Chart& chart) : xml_(xml), model_(model), chart_(chart) {
  const std::string_view name = xml.root().name();
  prefix_ = name.substr(0, name.find(':') + 1);
  const std::string_view language = xml.root().attribute("datamodel").value();
  is_closed_ = is_ecmascript_ = language == "ecmascript";
  survey(xml.root());
  chart.heeds_errors = std::ranges::any_of(descriptors_, [](const std::string& descriptor) {
    return descriptor == "error" || descriptor == "error." || descriptor == "error.*" ||
           descriptor.starts_with("error.execution");
  });
}

void Content::survey(pugi::xml_node element) {
  const std::string_view name = tag(element);
  if (name == "data") declared_.insert(element.attribute("id").value());
  if (name == "data" || name == "assign") {
    const std::string variable = tidied(element.attribute(name == "data" ? "id" : "location").value());
    const std::string text = element.attribute("expr").value();
    if (text.find_first_of("'\"") != std::string::npos)
      texts_[variable].merge(texts_in(parse_expression(text, {})));
  }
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
    const std::string flaw = flaw_of(element);
    if (!flaw.empty()) initial.push_back(error(element, flaw));
    declare(xml_.required(element, "id"),
            flaw.empty() ? value(element) : name_expression("undefined", xml_.at(element)), is_late, initial);
  }
  return initial;
}

Block Content::script(pugi::xml_node element) const {
  if (element.attribute("src"))
    return {opaque_action(xml_.at(element), fmt::format("the script {}", element.attribute("src").value()))};
  std::string text;
  for (const pugi::xml_node piece : element.children()) text += piece.value();
  return parse_block(text, xml_.at(element.first_child() ? element.first_child() : element));
}

Block Content::sequence(pugi::xml_node parent) {
  Block actions;
  for (const pugi::xml_node element : elements_in(parent)) append(element, actions);
  return actions;
}

void Content::append(pugi::xml_node element, Block& block) {
  const std::string_view name = tag(element);
  if (const std::string flaw = flaw_of(element); !flaw.empty()) {
    extend(block, failure(element, flaw));
  } else if (name == "assign") {
    check_attributes(element, "location expr");
    block.push_back(assignment(expression(element, "location"), value(element)));
  } else if (name == "raise") {
    block.push_back(raise(xml_.required(element, "event"), xml_.at(element)));
  } else if (name == "send" || name == "cancel") {
    if (name == "send")
      check_attributes(
          element, "event eventexpr target targetexpr type typeexpr id idlocation delay delayexpr namelist");
    extend(block, by_cases(element, {}, 1));
  } else if (name == "if") {
    block.push_back(conditional(element));
  } else if (name == "foreach") {
    block.push_back(loop(element));
  } else if (name == "script") {
    extend(block, script(element));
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
  block.push_back(opaque_action(xml_.at(element), fmt::format("<{}>", element.name())));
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
                {sequence(element)}};
  if (element.attribute("index")) action.expressions.push_back(expression(element, "index"));
  return action;
}

}  // namespace trawl::scxml
