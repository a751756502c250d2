#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/parser.hpp"

namespace trawl::xlia {
namespace {

using NamedKind = std::pair<std::string_view, StateKind>;

constexpr NamedKind state_kinds[] = {{"start", StateKind::start},
                                     {"final", StateKind::final},
                                     {"terminal", StateKind::terminal},
                                     {"initial", StateKind::initial},
                                     {"choice", StateKind::choice},
                                     {"junction", StateKind::choice},
                                     {"fork", StateKind::fork},
                                     {"join", StateKind::join},
                                     {"history", StateKind::shallow_history},
                                     {"shistory", StateKind::shallow_history},
                                     {"dhistory", StateKind::deep_history}};

constexpr std::string_view named_region = "@region()";

}  // namespace

void Parser::header() {
  if (!accept({"@xlia", "@xfsp", "@FormalML", "@formalml", "@xfml", "@fml", "@diversity"})) {
    expected("the header '@xlia< system , 1.0 >:'");
  }
  expect("<");
  if (sees("package")) refuse("a package");
  name("'system'");
  if (accept("=")) name("a name");
  while (accept(",")) {
    accept_key("version");
    next();
  }
  close_angle();
  expect(":");
  if (sees(Token::Kind::label)) refuse(fmt::format("'{}' after the header", peek().text));
}

bool Parser::machine_prefix(MachineSyntax& machine) {
  if (sees({"input_enabled", "dynamic", "unsafe"}))
    refuse(fmt::format("a machine that is '{}'", peek().text));
  machine.is_model |= sees("model");
  if (sees({"timed", "timed#dense", "timed#discrete"}) && result_.timing == Timing::untimed) {
    result_.timing = sees("timed#discrete") ? Timing::discrete : Timing::dense;
  }
  return accept({"model", "prototype", "lifeline", "timed", "timed#dense", "timed#discrete", "public",
                 "protected", "private"});
}

MachineSyntax Parser::machine(MachineSyntax machine) {
  const Nesting nesting = nest();
  const Token& keyword = next();
  if (keyword.text == "instance") {
    instance(machine);
    return machine;
  }
  machine.is_state = keyword.text == "state";
  machine.exclusive = machine.is_state || keyword.text == "statemachine";
  if (accept("<")) {
    accept_key("moc");
    do {
      machine_kind(machine);
    } while (accept("&"));
    if (sees(",")) refuse("a number of instances");
    close_angle();
  }
  if (sees("[")) refuse("a group of states");
  machine.name = machine.is_state && machine.kind != StateKind::plain && !sees(Token::Kind::word)
                     ? Name{fmt::format("#{}", keyword.position.line), keyword.position}
                     : name(fmt::format("the name of the {}", keyword.text));
  skip_description();
  if (sees("(")) machine.declarations = parameters(true);
  if (!machine.is_state || !accept(";")) machine_body(machine);
  return machine;
}

void Parser::machine_kind(MachineSyntax& machine) {
  if (sees({"and", "or"})) {
    machine.exclusive = next().text == "or";
    return;
  }
  if (accept({"simple", "urgent"})) return;
  const auto* found = std::ranges::find(state_kinds, std::string_view(peek().text), &NamedKind::first);
  if (found == std::end(state_kinds)) refuse(fmt::format("a machine or state of kind '{:.60}'", peek().text));
  machine.kind = found->second;
  next();
}

void Parser::instance(MachineSyntax& machine) {
  accept({"machine", "statemachine"});
  expect("<");
  accept_key("model");
  Expression model = path("the name of a model");
  if (sees(",")) refuse("a number of instances");
  close_angle();
  machine.name = name("the name of the instance");
  skip_description();
  machine.instance = call(std::move(model));
  if (sees("{") && !sees("}", 1)) refuse("an instance with a body");
  expect(accept("{") ? "}" : ";");
}

void Parser::machine_body(MachineSyntax& machine) {
  const Token& opening = peek();
  expect("{");
  std::string section;
  while (!closes(opening)) {
    if (sees(Token::Kind::label)) {
      labelled(machine, section);
    } else {
      member(machine, section);
    }
  }
}

void Parser::labelled(MachineSyntax& machine, std::string& section) {
  const Token& label = peek();
  if (sees("@region") && sees("(", 1)) {
    at_ += 2;
    accept_key("name");
    machine.children.push_back({.name = name("the name of the region"), .exclusive = true});
    skip_description();
    expect(")");
    expect(":");
    machine.exclusive = false;
    section = named_region;
  } else if (sees(":", 1)) {
    if (!sees({"@header",   "@parameter",   "@param",     "@input",     "@output",       "@inout",
               "@property", "@declaration", "@public",    "@protected", "@private",      "@local",
               "@macro",    "@routine",     "@procedure", "@machine",   "@composite",    "@executable",
               "@model",    "@prototype",   "@instance",  "@behavior",  "@statemachine", "@region",
               "@state",    "@transition",  "@moe",       "@moc",       "@com",          "@interaction"})) {
      refuse(fmt::format("the section '{}:'", label.text));
    }
    machine.exclusive |= sees({"@region", "@state"});
    section = label.text;
    at_ += 2;
  } else if (accept({"@init", "@enable", "@disable", "@abort", "@irun", "@run", "@schedule", "@concurrency",
                     "@final"})) {
    if (!machine.blocks.try_emplace(label.text, block()).second) {
      sources_->fail(label.position, fmt::format("'{}' already has {}", machine.name.text, label.text));
    }
  } else {
    refuse(fmt::format("the block '{}'", label.text));
  }
}

void Parser::member(MachineSyntax& machine, const std::string& section) {
  if (accept(";")) return;
  if (const std::size_t known = machine.declarations.size(); declaration(machine.declarations)) {
    for (std::size_t i = known; i < machine.declarations.size(); ++i) {
      machine.declarations[i].is_parameter = section.starts_with("@param") || section == "@input";
    }
    return;
  }
  if (sees({"connect", "connector", "route"})) return machine.connectors.push_back(connector());
  MachineSyntax child{.is_model = section == "@model"};
  while (machine_prefix(child)) {
  }
  if (sees({"transient", "transition"})) return machine.transitions.push_back(transition());
  if (!sees({"machine", "statemachine", "state", "instance"})) {
    expected("a declaration, machine, state, transition or connector");
  }
  child = this->machine(std::move(child));
  (section == named_region ? machine.children.back() : machine).children.push_back(std::move(child));
}

TransitionSyntax Parser::transition() {
  TransitionSyntax result{.name = {.position = peek().position}};
  result.transient = accept("transient");
  expect("transition");
  if (accept("<")) {
    do {
      transition_attribute(result);
    } while (accept({",", "&"}));
    close_angle();
  }
  if (sees(Token::Kind::word)) result.name.text = next().text;
  skip_description();
  const bool body_first = sees("{");
  if (body_first) result.body = block();
  if (!body_first && !sees("-->")) expected("'-->' or '{'");
  if (!accept("-->")) return result;
  result.target = path("the name of a state");
  if (!body_first && sees("{")) {
    result.body = block();
  } else {
    expect(";");
  }
  return result;
}

void Parser::transition_attribute(TransitionSyntax& transition) {
  accept_key("moc");
  if (accept_key("prior") || sees(Token::Kind::integer)) {
    transition.priority = primary();
  } else if (accept("else")) {
    transition.is_else = true;
  } else if (accept("abort")) {
    transition.kind = TransitionSyntax::Kind::abort;
  } else if (accept("final")) {
    transition.kind = TransitionSyntax::Kind::final;
  } else if (!accept("simple")) {
    refuse(fmt::format("a transition of kind '{:.60}'", peek().text));
  }
}

}  // namespace trawl::xlia
