#include "coordinator/import/sequence/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace trawl::sequence {
namespace {

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }

/// Empty if a bracket closes too early, as in "f(a) or g(b)".
std::optional<std::vector<std::string>> split_arguments(std::string_view list) {
  std::vector<std::string> arguments;
  if (trimmed(list).empty()) return arguments;
  int depth = 0;
  std::size_t begin = 0;
  for (std::size_t i = 0; i <= list.size(); ++i) {
    if (i == list.size() || (list[i] == ',' && depth == 0)) {
      arguments.emplace_back(trimmed(list.substr(begin, i - begin)));
      begin = i + 1;
    } else if (list[i] == '(' || list[i] == ')') {
      depth += list[i] == '(' ? 1 : -1;
      if (depth < 0) return std::nullopt;
    }
  }
  return arguments;
}

/// Makes several operands into one that chooses among them.
void choose_within(Item& fragment) {
  if (fragment.operands.size() == 1) return;
  Item choice{
      .kind = Item::Kind::alt, .position = fragment.position, .operands = std::move(fragment.operands)};
  fragment.operands.assign(1, {});
  fragment.operands[0].items.push_back(std::move(choice));
}

}  // namespace

Index Diagram::add(Occurrence occurrence) {
  occurrences.push_back(std::move(occurrence));
  return occurrences.size() - 1;
}

void Diagram::note_unread(const Sources& sources, Position position, std::string_view cause) {
  warnings.push_back(
      sources.diagnostic(position, "warning", fmt::format("this time constraint is left out: {}", cause)));
  if (!unread) unread = position;
}

void Diagram::note_unknown(const Sources& sources, const Remark& remark, std::string_view warning) {
  warnings.push_back(sources.diagnostic(remark.position, "warning", warning));
  keep_first(gap, remark);
  keep_first(guess, remark);
}

Message message_labelled(std::string label, Position position) {
  Message message{.name = identifier(label), .position = position};
  const std::size_t open = label.find('(');
  if (open != std::string::npos && open > 0 && label.ends_with(')')) {
    if (auto arguments = split_arguments(std::string_view(label).substr(open + 1, label.size() - open - 2))) {
      message.name = identifier(std::string_view(label).substr(0, open));
      message.arguments = std::move(*arguments);
    }
  }
  if (message.name.empty()) message.name = "message";
  message.label = label.empty() ? message.name : std::move(label);
  return message;
}

std::string identifier(std::string_view text) {
  std::string name;
  bool gap = false;
  for (const char c : text) {
    if (!is_name_character(c)) {
      gap = !name.empty();
      continue;
    }
    if (gap || (name.empty() && std::isdigit(static_cast<unsigned char>(c)) != 0)) name += '_';
    gap = false;
    name += c;
  }
  return name;
}

std::optional<std::int64_t> literal_value(const std::string& argument) {
  if (argument == "true" || argument == "false") return argument == "true";
  std::int64_t value = 0;
  const char* end = argument.data() + argument.size();
  const auto [stop, error] = std::from_chars(argument.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

void add_covered(const Diagram& diagram, const Item& item, std::set<Index>& lifelines) {
  if (item.kind == Item::Kind::occurrence) {
    const std::vector<Index>& own = diagram.occurrences[item.occurrence].lifelines;
    lifelines.insert(own.begin(), own.end());
  }
  for (const Operand& operand : item.operands) {
    for (const Item& inner : operand.items) add_covered(diagram, inner, lifelines);
  }
}

void apply_operator(Item& fragment, const std::string& name, Diagram& diagram, const Sources& sources) {
  if (fragment.operands.size() > max_operands)
    sources.fail(fragment.position, fmt::format("a fragment may have {} operands at most", max_operands));
  if (fragment.operands.empty()) fragment.operands.emplace_back();
  fragment.kind = Item::Kind::seq;
  if (name == "alt" || name == "opt") {
    fragment.kind = Item::Kind::alt;
    if (fragment.operands.size() == 1) fragment.operands.emplace_back();
  } else if (name == "loop" || name == "break") {
    fragment.kind = name == "loop" ? Item::Kind::loop : Item::Kind::breaking;
    choose_within(fragment);
    if (fragment.least > fragment.most)
      sources.fail(fragment.position, "this loop's least number of rounds is above its greatest");
    if (fragment.least > max_rounds || (fragment.most > max_rounds && fragment.most != unbounded))
      sources.fail(fragment.position, fmt::format("a loop may count {} rounds at most", max_rounds));
  } else if (name == "par" || name == "strict") {
    fragment.kind = name == "par" ? Item::Kind::par : Item::Kind::strict;
  } else if (name == "neg" || name == "critical") {
    fragment.kind = name == "neg" ? Item::Kind::neg : Item::Kind::critical;
    choose_within(fragment);
  } else if (name == "ignore" || name == "consider") {
    keep_first(diagram.filter, Remark{fragment.position, fmt::format("the '{}'", name)});
  } else if (name != "seq" && name != "assert") {
    sources.fail(fragment.position, fmt::format("unknown interaction operator '{}'", name));
  }
}

}  // namespace trawl::sequence
