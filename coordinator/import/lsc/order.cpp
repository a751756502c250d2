#include <fmt/core.h>

#include <iterator>
#include <utility>

#include "coordinator/import/lsc/parser.hpp"

namespace trawl::lsc {
namespace {

using Kind = Element::Kind;
using Locals = std::set<std::size_t>;

void find_predecessors(Chart& chart) {
  std::vector<std::size_t> latest(chart.lifelines.size(), absent);
  for (std::size_t id = 0; id < chart.elements.size(); ++id) {
    Element& element = chart.elements[id];
    std::set<std::size_t> before;
    for (const std::size_t line : element.lifelines) before.insert(std::exchange(latest[line], id));
    if (element.phase == Phase::receive) before.insert(element.partner);
    before.erase(absent);
    element.predecessors.assign(before.begin(), before.end());
  }
}

[[noreturn]] void refuse_cycle(const Sources& sources, const Chart& chart, const std::vector<bool>& placed) {
  // Going back through what could not be placed ends up on a cycle, and each cycle has a receive.
  std::size_t at = std::ranges::find(placed, false) - placed.begin();
  for (std::size_t steps = 0;
       steps < placed.size() || chart.elements[at].phase != Phase::receive || chart.elements[at].partner < at;
       ++steps) {
    at = *std::ranges::find_if(chart.elements[at].predecessors, [&](std::size_t id) { return !placed[id]; });
  }
  const Element& receive = chart.elements[at];
  sources.fail(receive.position,
               fmt::format("the order of {} is cyclic: this receive must come before its send on line {}",
                           chart.name, chart.elements[receive.partner].position.line));
}

void sort_elements(const Sources& sources, Chart& chart) {
  std::vector<bool> placed(chart.elements.size());
  for (std::size_t first = 0; first < placed.size();) {
    const auto ready = [&](std::size_t id) {
      return !placed[id] && std::ranges::all_of(chart.elements[id].predecessors,
                                                [&](std::size_t one) { return placed[one]; });
    };
    std::size_t id = first;
    while (id < placed.size() && !ready(id)) ++id;
    if (id == placed.size()) refuse_cycle(sources, chart, placed);
    placed[id] = true;
    chart.order.push_back(id);
    while (first < placed.size() && placed[first]) ++first;
  }
}

/// Only a message that has nothing before it starts a copy, so any other must come after one.
void require_first_messages(const Sources& sources, const Chart& chart) {
  std::vector<bool> after_message(chart.elements.size());
  for (const std::size_t id : chart.order) {
    const Element& element = chart.elements[id];
    const bool follows =
        std::ranges::any_of(element.predecessors, [&](std::size_t one) { return after_message[one]; });
    after_message[id] = follows || element.kind == Kind::message;
    if (element.kind == Kind::message && !follows && !element.predecessors.empty())
      sources.fail(chart.elements[element.predecessors[0]].position, "a chart must begin with a message");
  }
  if (!after_message[chart.blocks[0].last])
    sources.fail(chart.elements[0].position, "a chart must begin with a message");
}

bool may_be_left_early(const Chart& chart, std::size_t block) {
  return std::ranges::any_of(chart.elements,
                             [&](const Element& element) {
                               return element.block == block && element.kind == Kind::condition &&
                                      !element.hot;
                             }) ||
         std::ranges::any_of(chart.prohibitions,
                             [&](const Prohibition& one) { return one.block == block && !one.hot; });
}

/// What is bound for the elements that are drawn after `id`. `after` holds that for all before it.
Locals bound_after(const Chart& chart, std::size_t id, const std::vector<Locals>& after) {
  const Element& element = chart.elements[id];
  const Block& block = chart.blocks[element.block];
  if (element.kind == Kind::join && block.test != absent) {
    Locals bound = after[block.test];
    if (block.kind != Block::Kind::otherwise) return bound;
    const Element& other = chart.elements[block.first - 1];
    if (may_be_left_early(chart, element.block) || may_be_left_early(chart, other.block)) return bound;
    std::ranges::set_intersection(element.bound, other.bound, std::inserter(bound, bound.end()));
    return bound;
  }
  Locals bound = element.bound;
  if (element.target.kind == Expression::Kind::local) bound.insert(element.target.id);
  for (const Expression& argument : element.arrow.arguments) {
    if (argument.kind == Expression::Kind::local) bound.insert(argument.id);
  }
  return bound;
}

}  // namespace

void require_bound(const Sources& sources, const Element& element, const Expression& value) {
  for (const Expression* local : value.parts(Expression::Kind::local)) {
    if (element.bound.contains(local->id)) continue;
    sources.fail(local->position,
                 fmt::format("the variable '{}' is unbound: no event that must come before gives it a value",
                             local->text));
  }
}

void put_in_order(const Sources& sources, Chart& chart) {
  find_predecessors(chart);
  sort_elements(sources, chart);
  require_first_messages(sources, chart);

  std::vector<Locals> after(chart.elements.size());
  for (const std::size_t id : chart.order) {
    Element& element = chart.elements[id];
    for (const std::size_t before : element.predecessors)
      element.bound.insert(after[before].begin(), after[before].end());
    require_bound(sources, element, element.value);
    for (const Expression& argument : element.arrow.arguments) {
      if (argument.kind != Expression::Kind::local) require_bound(sources, element, argument);
    }
    after[id] = bound_after(chart, id, after);
  }
}

}  // namespace trawl::lsc
