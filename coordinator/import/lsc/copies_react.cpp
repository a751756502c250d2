#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/lsc/copies.hpp"

namespace trawl::lsc {

StmtId Copies::react(std::size_t message, Phase phase) {
  std::vector<std::size_t> elements;
  std::vector<std::size_t> starters;
  std::vector<const Arrow*> arrows;
  for (std::size_t id = 0; id < chart_.elements.size(); ++id) {
    const Element& element = chart_.elements[id];
    if (element.kind != Element::Kind::message || element.arrow.message != message || element.phase != phase)
      continue;
    elements.push_back(id);
    arrows.push_back(&element.arrow);
    if (element.predecessors.empty()) starters.push_back(id);
  }
  StmtId reaction = break_order(elements);
  for (std::size_t id = 0; id < chart_.prohibitions.size() && phase != Phase::receive; ++id) {
    if (chart_.prohibitions[id].arrow.message != message) continue;
    arrows.push_back(&chart_.prohibitions[id].arrow);
    reaction = forbid(id, reaction);
  }
  if (arrows.empty()) return b_.skip();

  // A new copy is made at the top of the chart, and goes again unless the event moves it.
  if (!starters.empty()) {
    std::vector<ExprId> at_top;
    at_top.reserve(locations_.size());
    for (std::size_t line = 0; line < locations_.size(); ++line)
      at_top.push_back(stands(line, Op::equal, chart_.next_on(line, 0)));
    reaction = b_.branch(b_.all(at_top), slots_.remove(), reaction);
  }
  for (auto id = elements.rbegin(); id != elements.rend(); ++id)
    reaction = b_.branch(b_.all({enabled(*id), matches(*id)}), advance(*id), reaction);
  return b_.sequence({spawn(starters), split_for(arrows), slots_.each(reaction)});
}

StmtId Copies::spawn(const std::vector<std::size_t>& starters) {
  if (starters.empty()) return b_.skip();
  std::vector<ExprId> sets;
  sets.reserve(sets_.size());
  for (const Index& index : chart_.indices) sets.push_back(stage_.zones.set(b_, index.domain));
  std::vector<ExprId> needs;
  if (!stage_.setup.watched.empty()) needs.push_back(stage_.setup.watched[number_]);
  // The rest of the domain would be split off only to be dropped.
  if (starters.size() == 1) {
    const Arrow& arrow = chart_.elements[starters[0]].arrow;
    for (std::size_t dimension = 0; dimension < arrow.instances.size(); ++dimension) {
      const std::size_t index = arrow.instances[dimension].index;
      if (index == absent) continue;
      sets[index] =
          b_.binary(Op::bit_and, sets[index], b_.load(stage_.registers[arrow.message].sets[dimension]));
      needs.push_back(sets[index]);
    }
  }
  std::vector<StmtId> steps{slots_.add(), move(chart_.blocks[0].lifelines, 0)};
  for (std::size_t index = 0; index < sets.size(); ++index)
    steps.push_back(slots_.put(sets_[index], sets[index]));
  steps.push_back(spread());
  return b_.branch(b_.all(needs), b_.sequence(steps), b_.skip());
}

/// Splits copies into single zones where they may not stand for more.
StmtId Copies::spread() {
  if (spread_ != none<StmtId>) return spread_;
  const std::size_t key = stage_.charts.charts.size() + number_;
  std::vector<StmtId> sweeps;
  for (std::size_t id = 0; id < sets_.size(); ++id) {
    const Index& index = chart_.indices[id];
    if (!index.single && !stage_.setup.separate) continue;
    Instances wide;
    for (const Instances& zone : stage_.zones.within(index.domain)) {
      if (index.single && zone.size() != 1) wide = wide | zone;
    }
    if (!wide.empty() && stage_.times_outgrown(key) > 0) {
      b_.model().sources.fail(*index.single,
                              fmt::format("this needs a copy for each value of '{}', and there are "
                                          "more than {}",
                                          index.name, Zones::max_singles));
    }
    const ExprId set = slots_.get(sets_[id]);
    const ExprId too_wide =
        wide.empty() ? b_.boolean(false) : Zones::meet(b_, set, stage_.zones.set(b_, wide));
    sweeps.push_back(slots_.sweep([&](const Slots::Turns& turns) {
      return b_.branch(too_wide, stage_.outgrow(key),
                       slots_.split(sets_[id], Zones::first_of(b_, set), turns, turns.next));
    }));
  }
  return spread_ = b_.sequence(sweeps);
}

/// Afterwards the event concerns all the instances of a copy, or none.
StmtId Copies::split_for(const std::vector<const Arrow*>& arrows) {
  std::set<std::pair<std::size_t, VarId>> cuts;
  for (const Arrow* arrow : arrows) {
    for (std::size_t dimension = 0; dimension < arrow->instances.size(); ++dimension) {
      const std::size_t index = arrow->instances[dimension].index;
      if (index != absent) cuts.emplace(index, stage_.registers[arrow->message].sets[dimension]);
    }
  }
  if (cuts.empty() || stage_.setup.separate) return b_.skip();
  return slots_.sweep([&](const Slots::Turns& turns) {
    StmtId body = turns.next;
    for (const auto& [index, set] : cuts) body = slots_.split(sets_[index], b_.load(set), turns, body);
    return body;
  });
}

ExprId Copies::same_instances(const Arrow& arrow) {
  std::vector<ExprId> needs;
  for (std::size_t dimension = 0; dimension < arrow.instances.size(); ++dimension) {
    const auto [index, number] = arrow.instances[dimension];
    const ExprId own =
        index == absent ? stage_.zones.set(b_, Instances::only(number)) : slots_.get(sets_[index]);
    needs.push_back(Zones::meet(b_, own, b_.load(stage_.registers[arrow.message].sets[dimension])));
  }
  return b_.all(needs);
}

/// What is not bound yet agrees with any value.
ExprId Copies::same_argument(const Arrow& arrow, std::size_t place) {
  const std::vector<VarId>& given = stage_.registers[arrow.message].arguments;
  const Expression& argument = arrow.arguments[place];
  if (argument.kind == Expression::Kind::anything) return b_.boolean(true);
  std::vector<ExprId> bound;
  for (const Expression* local : argument.parts(Expression::Kind::local))
    bound.push_back(slots_.get(bound_[local->id]));
  ExprId if_unbound = b_.boolean(true);
  for (std::size_t earlier = 0; earlier < place && argument.kind == Expression::Kind::local; ++earlier) {
    if (arrow.arguments[earlier].kind == argument.kind && arrow.arguments[earlier].id == argument.id)
      if_unbound = b_.binary(Op::equal, b_.load(given[earlier]), b_.load(given[place]));
  }
  return b_.conditional(b_.all(bound), b_.binary(Op::equal, value(argument), b_.load(given[place])),
                        if_unbound);
}

ExprId Copies::matches(const Arrow& arrow) {
  std::vector<ExprId> needs{same_instances(arrow)};
  for (std::size_t place = 0; place < arrow.arguments.size(); ++place)
    needs.push_back(same_argument(arrow, place));
  return b_.all(needs);
}

ExprId Copies::matches(std::size_t element) {
  const Arrow& arrow = chart_.elements[element].arrow;
  std::vector<ExprId> needs{same_instances(arrow)};
  for (std::size_t place = 0; place < arrow.arguments.size(); ++place) {
    needs.push_back(same_argument(arrow, place));
    const auto carried = carried_.find({element, place});
    if (carried == carried_.end()) continue;
    const ExprId given = b_.load(stage_.registers[arrow.message].arguments[place]);
    needs.back() = b_.conditional(under_way(element),
                                  b_.binary(Op::equal, slots_.get(carried->second), given), needs.back());
  }
  return b_.all(needs);
}

StmtId Copies::advance(std::size_t element) {
  const Element& event = chart_.elements[element];
  std::vector<StmtId> steps;
  for (std::size_t place = 0; place < event.arrow.arguments.size(); ++place) {
    const Expression& argument = event.arrow.arguments[place];
    const ExprId given = b_.load(stage_.registers[event.arrow.message].arguments[place]);
    if (argument.kind == Expression::Kind::local && !event.bound.contains(argument.id))
      steps.push_back(bind(argument.id, given));
    const bool sends = event.phase == Phase::send;
    if (const auto carried = carried_.find({sends ? event.partner : element, place});
        carried != carried_.end())
      steps.push_back(slots_.put(carried->second, sends ? given : b_.constant(0)));
  }
  steps.push_back(move(event.lifelines, event.next));
  return b_.sequence(steps);
}

StmtId Copies::break_order(const std::vector<std::size_t>& elements) {
  if (elements.empty()) return b_.skip();
  std::vector<ExprId> matched;
  StmtId violation = b_.skip();
  for (auto id = elements.rbegin(); id != elements.rend(); ++id) {
    const Element& element = chart_.elements[*id];
    matched.push_back(matches(*id));
    if (!chart_.universal) continue;
    violation = b_.branch(
        matched.back(), violate(*id, element.position, event_text(element) + " is out of order"), violation);
  }
  return b_.branch(hot(), violation, b_.branch(b_.any(matched), slots_.remove(), b_.skip()));
}

StmtId Copies::forbid(std::size_t prohibition, StmtId otherwise) {
  const Prohibition& rule = chart_.prohibitions[prohibition];
  const Block& block = chart_.blocks[rule.block];
  // The lifelines of a block enter it together and leave it together, so one tells for all.
  const std::size_t line = block.lifelines[0];
  const ExprId inside =
      b_.all({b_.negation(stands(line, Op::less, block.first)), stands(line, Op::less_equal, block.last)});
  const StmtId effect =
      rule.hot ? violate(chart_.elements.size() + prohibition, rule.position, rule.text + " is forbidden")
               : leave(rule.block);
  return b_.branch(b_.all({inside, matches(rule.arrow)}), effect, otherwise);
}

}  // namespace trawl::lsc
