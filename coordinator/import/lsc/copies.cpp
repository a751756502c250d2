#include "coordinator/import/lsc/copies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/lsc/cut_marks.hpp"

namespace trawl::lsc {
namespace {

using Kind = Expression::Kind;

std::uint32_t most_copies(const Stage& stage, const Chart& chart) {
  constexpr std::size_t ceiling = 1000;
  std::size_t most = stage.setup.most_copies;
  for (const Index& index : chart.indices) {
    if (stage.setup.separate) most = std::min(most * stage.zones.within(index.domain).size(), ceiling);
  }
  return static_cast<std::uint32_t>(most);
}

VarId flag(Builder& builder, const std::string& name) {
  return builder.model().variables.add(
      {.name = name, .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
}

}  // namespace

std::string event_text(const Element& element) { return half_word(element.phase) + element.text; }

Copies::Copies(const Stage& stage, std::size_t chart)
    : stage_(stage),
      b_(stage.b),
      number_(chart),
      chart_(stage.charts.charts[chart]),
      slots_(stage.slots(chart_.name, chart, most_copies(stage, chart_), chart_.position)),
      can_play_(flag(b_, chart_.name + " can play")),
      some_hot_(flag(b_, chart_.name + " is hot")),
      happened_(flag(b_, chart_.name + " happened")) {
  for (const Lifeline& line : chart_.lifelines)
    locations_.push_back(slots_.field("at " + line.name, Sort::integer, {0, std::ssize(chart_.elements)}));
  for (const Index& index : chart_.indices)
    sets_.push_back(slots_.field(index.name, Sort::integer, stage.zones.range()));
  for (const Local& local : chart_.locals) {
    values_.push_back(slots_.field(local.name, local.type.sort));
    bound_.push_back(slots_.field(local.name + " is bound", Sort::boolean));
  }
  for (std::size_t id = 0; id < chart_.elements.size(); ++id) {
    if (chart_.elements[id].phase != Phase::receive) continue;
    const Arrow& arrow = chart_.elements[id].arrow;
    for (std::size_t place = 0; place < arrow.arguments.size(); ++place) {
      if (!varies(arrow.arguments[place])) continue;
      carried_[{id, place}] = slots_.field(fmt::format("argument {} of event {}", place, id),
                                           stage.charts.messages[arrow.message].parameters[place].sort);
    }
  }
}

bool Copies::varies(const Expression& argument) const {
  const auto is_assigned = [&](const Expression* local) {
    return std::ranges::any_of(chart_.elements, [&](const Element& element) {
      return element.target.kind == Kind::local && element.target.id == local->id;
    });
  };
  return argument.kind == Kind::anything || !argument.parts(Kind::global).empty() ||
         !argument.parts(Kind::time).empty() || std::ranges::any_of(argument.parts(Kind::local), is_assigned);
}

ExprId Copies::value(const Expression& expression) {
  return lower(b_, expression, [&](const Expression& leaf) {
    switch (leaf.kind) {
      case Kind::local: return slots_.get(values_[leaf.id]);
      case Kind::index:
        return stage_.zones.number_in(b_, slots_.get(sets_[leaf.id]), chart_.indices[leaf.id].domain);
      case Kind::member:
        return Zones::meet(b_, slots_.get(sets_[leaf.id]), stage_.zones.set(b_, leaf.instances));
      default: return stage_.value(leaf);
    }
  });
}

ExprId Copies::stands(std::size_t lifeline, Op op, std::size_t element) {
  return b_.binary(op, slots_.get(locations_[lifeline]), b_.constant(static_cast<std::int64_t>(element)));
}

ExprId Copies::enabled(std::size_t element) {
  std::vector<ExprId> needs;
  for (const std::size_t line : chart_.elements[element].lifelines)
    needs.push_back(stands(line, Op::equal, element));
  if (chart_.elements[element].phase == Phase::receive) needs.push_back(under_way(element));
  return b_.all(needs);
}

ExprId Copies::under_way(std::size_t receive) {
  const Element& element = chart_.elements[receive];
  return b_.all({b_.negation(stands(element.arrow.from, Op::less_equal, element.partner)),
                 stands(element.arrow.to, Op::less_equal, receive)});
}

ExprId Copies::demands(std::size_t element) {
  const Element& event = chart_.elements[element];
  if (!event.hot) return b_.boolean(false);
  if (event.kind != Element::Kind::message) return enabled(element);
  // A lifeline at a hot location must move on, whether or not its event is enabled.
  if (event.phase != Phase::receive) return stands(event.arrow.from, Op::equal, element);
  const bool written_apart = event.position != chart_.elements[event.partner].position;
  return b_.any(
      {under_way(element), written_apart ? stands(event.arrow.to, Op::equal, element) : b_.boolean(false)});
}

ExprId Copies::hot() {
  if (hot_ != none<ExprId>) return hot_;
  std::vector<ExprId> demanded;
  demanded.reserve(chart_.elements.size());
  for (std::size_t id = 0; id < chart_.elements.size(); ++id) demanded.push_back(demands(id));
  return hot_ = b_.any(demanded);
}

StmtId Copies::move(const std::vector<std::size_t>& lifelines, std::size_t target) {
  std::vector<StmtId> moves;
  moves.reserve(lifelines.size());
  for (const std::size_t line : lifelines)
    moves.push_back(
        slots_.put(locations_[line], b_.constant(static_cast<std::int64_t>(chart_.next_on(line, target)))));
  return b_.sequence(moves);
}

StmtId Copies::leave(std::size_t block) {
  const Block& left = chart_.blocks[block];
  return left.test == absent ? slots_.remove() : move(left.lifelines, left.after);
}

StmtId Copies::bind(std::size_t local, ExprId value) {
  return b_.sequence({slots_.put(values_[local], value), slots_.put(bound_[local], b_.boolean(true))});
}

StmtId Copies::violate(std::size_t culprit, Position position, const std::string& message) {
  const auto mark = [&](std::size_t element, std::string label, Position place) {
    return b_.fire(
        b_.model().transitions.add({none<MachineId>, static_cast<std::uint32_t>(number_),
                                    static_cast<std::uint32_t>(element), std::move(label), place, false}));
  };
  if (show_cut_ == none<StmtId>) {
    std::vector<StmtId> marks;
    for (std::size_t id = 0; id < chart_.elements.size(); ++id) {
      const Element& element = chart_.elements[id];
      const std::string label =
          fmt::format("{}{}: {} {}", cut_mark, chart_.name, element.hot ? "hot" : "cold",
                      element.text.empty() ? "end of a block" : event_text(element));
      marks.push_back(b_.branch(enabled(id), mark(id, label, element.position), b_.skip()));
    }
    const RoutineId routine = b_.routine("show the cut of " + chart_.name);
    b_.model().routines[routine].body = b_.sequence(marks);
    show_cut_ = b_.call(routine);
  }
  const std::string whole = chart_.name + ": " + message;
  return b_.sequence({show_cut_, mark(culprit, std::string(cause_mark) + whole, position),
                      stage_.setup.violate(position, whole)});
}

StmtId Copies::fire(const Element& element, const std::string& text, bool written) {
  if (element.text.empty() || !chart_.universal || stage_.setup.machines.empty()) return b_.skip();
  const MachineId machine = stage_.setup.machines[chart_.lifelines[element.lifelines[0]].party];
  return b_.fire(
      b_.model().transitions.add({machine, 0, 0, chart_.name + ": " + text, element.position, written}));
}

StmtId Copies::demand_rest() {
  StmtId verdict = b_.skip();
  for (std::size_t id = chart_.elements.size(); id-- > 0;) {
    const Element& element = chart_.elements[id];
    if (!element.hot) continue;
    verdict = b_.branch(demands(id), violate(id, element.position, event_text(element) + " never happens"),
                        verdict);
  }
  return b_.branch(some_hot(), slots_.each(verdict), b_.skip());
}

}  // namespace trawl::lsc
