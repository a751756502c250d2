// <raise>, <send> and <cancel>.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "coordinator/import/scxml/content.hpp"

namespace trawl::scxml {

using namespace statechart;
using Form = Expression::Kind;

namespace {

/// One element stands for at most this many with fixed attributes.
constexpr std::size_t most_cases = 256;

}  // namespace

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
std::optional<std::string> Content::fixed(pugi::xml_node element, const std::string& attribute,
                                          const Case& known) const {
  const std::string twin = attribute + "expr";
  if (!element.attribute(twin.c_str())) return element.attribute(attribute.c_str()).value();
  if (known.contains(twin) && known.at(twin)) return known.at(twin);
  const Expression computed = expression(element, twin.c_str());
  return computed.kind == Form::string ? std::optional(computed.text) : std::nullopt;
}

// A computed name is as good as known if its start rules out that the chart itself takes the event.
std::optional<std::string> Content::event_name(pugi::xml_node send, const Case& known) const {
  if (std::optional<std::string> name = fixed(send, "event", known)) return name;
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

/// The texts that `expression` is likely to give.
std::set<std::string> Content::texts_in(const Expression& expression) const {
  if (expression.kind == Form::string) return {expression.text};
  if (expression.kind == Form::conditional) {
    std::set<std::string> texts = texts_in(expression.operands[1]);
    texts.merge(texts_in(expression.operands[2]));
    return texts;
  }
  const auto assigned = texts_.find(path_of(expression));
  return assigned == texts_.end() ? std::set<std::string>{} : assigned->second;
}

/// Compares each computed attribute with the texts that it is likely to give. Any other value stays opaque.
Block Content::by_cases(pugi::xml_node element, Case known, std::size_t cases) {
  for (const char* attribute : {"eventexpr", "targetexpr", "typeexpr", "delayexpr", "sendidexpr"}) {
    if (!element.attribute(attribute) || !known.emplace(attribute, std::nullopt).second) continue;
    const Expression computed = expression(element, attribute);
    const std::set<std::string> texts = texts_in(computed);
    const bool is_plain = computed.kind == Form::string || id_locations_.contains(path_of(computed));
    if (is_plain || texts.empty() || cases * (texts.size() + 1) > most_cases) continue;
    cases *= texts.size() + 1;
    Action branch{Action::Kind::branch, xml_.at(element)};
    for (const std::string& text : texts) {
      known[attribute] = text;
      branch.expressions.push_back({.kind = Form::chain,
                                    .position = computed.position,
                                    .operands = {computed, text_expression(text, computed.position)},
                                    .names = {{"==", computed.position}}});
      branch.blocks.push_back(by_cases(element, known, cases));
    }
    known[attribute].reset();
    branch.blocks.push_back(by_cases(element, known, cases));
    return {std::move(branch)};
  }
  return tag(element) == "send" ? send(element, known) : Block{cancel(element, known)};
}

Block Content::send(pugi::xml_node element, const Case& known) {
  const std::optional<std::string> name = event_name(element, known);
  const std::optional<std::string> target = fixed(element, "target", known);
  const std::optional<std::string> type = fixed(element, "type", known);
  if (!name || !target || !type)
    return {opaque_action(xml_.at(element), "<send> with a computed event, target or type")};
  const bool is_foreign = !type->empty() && *type != "scxml" && !type->ends_with("#SCXMLEventProcessor");
  if (is_foreign && std::isalpha(static_cast<unsigned char>(type->front())) == 0)
    return failure(element, fmt::format("'{:.80}' is no type", *type));
  if (!is_foreign && !target->empty() && target->find_first_of("#:/") == std::string::npos)
    return failure(element, fmt::format("'{:.80}' is no target such as #_parent or #_scxml_NAME", *target));
  Action action{
      .kind = Action::Kind::send, .position = xml_.at(element), .name = name->empty() ? "(content)" : *name};
  if (is_foreign) {
    action.target = to_environment;
  } else if (target->empty() || *target == to_internal_queue) {
    action.target = target->empty() ? to_self : to_internal_queue;
  } else {
    action.target = target->substr(target->starts_with("#_scxml_") ? 8 : target->starts_with("#_") ? 2 : 0);
  }
  if (element.attribute("delayexpr")) {
    const std::optional<std::string> delay = fixed(element, "delay", known);
    action.delay =
        delay ? text_expression(*delay, xml_.at(element, "delayexpr")) : expression(element, "delayexpr");
  }
  if (const std::string delay = element.attribute("delay").value(); !delay.empty()) {
    action.delay = parse_duration(delay, xml_.at(element, "delay"));
    if (action.delay->kind == Form::name)
      model_.sources.fail(action.delay->position, "expected a delay such as 500ms or 1.5s");
  }
  action.id = element.attribute("idlocation") ? fmt::format("({})", element.attribute("idlocation").value())
                                              : element.attribute("id").value();
  add_values(element, action);
  Block actions{std::move(action)};
  if (element.attribute("idlocation"))
    actions.push_back({Action::Kind::assign, xml_.at(element), "", {expression(element, "idlocation")}});
  if (is_foreign && chart_.heeds_errors)
    actions.push_back(
        opaque_action(xml_.at(element), fmt::format("a <send> of the type {}, which can fail", *type)));
  return actions;
}

Action Content::cancel(pugi::xml_node element, const Case& known) const {
  if (!element.attribute("sendidexpr")) xml_.required(element, "sendid");
  std::optional<std::string> id = fixed(element, "sendid", known);
  if (const std::string location = tidied(element.attribute("sendidexpr").value());
      id_locations_.contains(location))
    id = '(' + location + ')';
  return id ? Action{Action::Kind::cancel, xml_.at(element), *id}
            : opaque_action(xml_.at(element), "<cancel> with a computed id");
}

}  // namespace trawl::scxml
