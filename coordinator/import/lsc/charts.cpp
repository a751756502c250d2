#include "coordinator/import/lsc/charts.hpp"

#include <algorithm>

namespace trawl::lsc {

std::vector<const Expression*> Expression::parts(Kind wanted) const {
  std::vector<const Expression*> found;
  for (std::vector open{this}; !open.empty();) {
    const Expression* part = open.back();
    open.pop_back();
    if (part->kind == wanted) found.push_back(part);
    for (const Expression& operand : part->operands) open.push_back(&operand);
  }
  return found;
}

std::size_t Chart::next_on(std::size_t lifeline, std::size_t start) const {
  while (start < elements.size() && std::ranges::count(elements[start].lifelines, lifeline) == 0) ++start;
  return start;
}

std::vector<const Arrow*> Chart::arrows() const {
  std::vector<const Arrow*> all;
  for (const Element& element : elements) {
    if (element.kind == Element::Kind::message) all.push_back(&element.arrow);
  }
  for (const Prohibition& prohibition : prohibitions) all.push_back(&prohibition.arrow);
  return all;
}

std::vector<const Expression*> Chart::expressions() const {
  std::vector<const Expression*> all;
  for (const Element& element : elements) all.insert(all.end(), {&element.value, &element.target});
  for (const Arrow* arrow : arrows()) {
    for (const Expression& argument : arrow->arguments) all.push_back(&argument);
  }
  return all;
}

bool Chart::uses(Expression::Kind kind) const {
  return std::ranges::any_of(expressions(),
                             [&](const Expression* expression) { return !expression->parts(kind).empty(); });
}

bool Charts::timed() const {
  return std::ranges::any_of(charts, [](const Chart& chart) { return chart.uses(Expression::Kind::time); });
}

std::string Charts::text_of(const Message& message) const {
  return parties[message.sender].name + (message.synchronous ? " => " : " -> ") +
         parties[message.receiver].name + ": " + message.name;
}

}  // namespace trawl::lsc
