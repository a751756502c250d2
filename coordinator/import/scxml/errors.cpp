// The errors that executable content is certain to raise.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "coordinator/import/scxml/content.hpp"

namespace trawl::scxml {

using namespace statechart;
using Form = Expression::Kind;

namespace {

bool is_reserved(const std::string& word) {
  static const std::set<std::string_view> words{"break",  "case",  "catch", "continue", "default",
                                                "do",     "else",  "for",   "if",       "return",
                                                "switch", "throw", "try",   "var",      "while"};
  return words.contains(word);
}

/// Whether `text` is certainly no expression of ECMAScript. A slash may start a comment or a pattern, and a
/// backquote a template, which can hold anything.
bool is_malformed(const std::string& text) {
  std::string awaited;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      i += c == '\\' ? 1 : 0;
      if (c == quote) quote = 0;
    } else if (c == '/' || c == '`') {
      return false;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (const std::size_t kind = std::string_view("([{").find(c); kind != std::string_view::npos) {
      awaited += ")]}"[kind];
    } else if (c == ')' || c == ']' || c == '}') {
      if (!awaited.ends_with(c)) return true;
      awaited.pop_back();
    }
  }
  return quote != 0 || !awaited.empty() || is_reserved(tidied(text));
}

}  // namespace

bool Content::is_undeclared(const std::string& location) const {
  Expression owner = parse_expression(location, {});
  while (owner.kind == Form::member || owner.kind == Form::index) owner = Expression(owner.operands[0]);
  const bool is_word = std::ranges::all_of(
      owner.text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$'; });
  return is_closed_ && owner.kind == Form::name && is_word && owner.text != "this" &&
         !declared_.contains(owner.text);
}

std::string Content::flaw_of(pugi::xml_node element) const {
  if (!is_ecmascript_) return "";
  const std::string_view name = tag(element);
  const std::string text = element.attribute("expr").value();
  if (!name.empty() && is_malformed(text)) return fmt::format("'{:.80}' is no expression", tidied(text));
  if (name == "foreach") {
    for (const char* attribute : {"item", "index"}) {
      const std::string variable = element.attribute(attribute).value();
      if (is_reserved(variable) || variable.find_first_of("'\"") != std::string::npos)
        return fmt::format("{:.80} is no name for a variable", variable);
    }
  }
  std::vector<std::string> locations = words_of_list(element.attribute("namelist").value());
  if (!name.empty() && element.attribute("location"))
    locations.push_back(tidied(element.attribute("location").value()));
  for (const std::string& location : locations) {
    // The system's variables can be read.
    if ((name == "assign" || !location.starts_with('_')) && is_undeclared(location))
      return fmt::format("no <data> declares '{:.80}'", location);
  }
  if (name != "send" && name != "donedata") return "";
  for (const pugi::xml_node child : elements_in(element)) {
    if (std::string flaw = flaw_of(child); !flaw.empty()) return flaw;
  }
  return "";
}

Action Content::error(pugi::xml_node element, const std::string& cause) const {
  model_.warnings.push_back(model_.sources.diagnostic(
      xml_.at(element), "warning", fmt::format("{}, so <{}> raises error.execution", cause, tag(element))));
  return raise("error.execution", xml_.at(element));
}

Block Content::failure(pugi::xml_node element, const std::string& cause) {
  ++failures_;
  return {error(element, cause), {Action::Kind::abandon, xml_.at(element)}};
}

// An error ends the block in which it occurs.
Block Content::block(pugi::xml_node parent) {
  const std::size_t before = failures_;
  Block actions = sequence(parent);
  if (failures_ == before) return actions;
  return {{Action::Kind::attempt, xml_.at(parent), "", {}, {std::move(actions)}}};
}

Block Content::completion(const std::string& name, Position position, pugi::xml_node donedata) const {
  const std::string flaw = donedata ? flaw_of(donedata) : "";
  if (flaw.empty()) return {raise(name, position, donedata)};
  return {error(donedata, flaw), raise(name, position)};
}

}  // namespace trawl::scxml
