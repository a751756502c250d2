#include "coordinator/import/lsc/flights.hpp"

#include <algorithm>

namespace trawl::lsc {
namespace {

constexpr std::uint32_t most_unbounded = 1000;

bool can_break_off(const Chart& chart) {
  const auto cuts_in = [&](const Element& element) {
    const bool partial = element.lifelines.size() < chart.blocks[element.block].lifelines.size();
    return element.kind == Element::Kind::condition && !element.hot && partial;
  };
  const auto is_apart = [&](const Element& element) {
    const bool is_half = element.phase == Phase::receive;
    return is_half && (!element.hot || element.position != chart.elements[element.partner].position);
  };
  const auto main = chart.elements.begin() + static_cast<std::ptrdiff_t>(chart.main);
  return std::any_of(main, chart.elements.end(), cuts_in) ||
         std::any_of(main, chart.elements.end(),
                     [&](const Element& one) { return one.arrow.hot && is_apart(one); }) ||
         std::ranges::any_of(chart.prohibitions,
                             [](const Prohibition& rule) { return !rule.hot && rule.block > 0; });
}

}  // namespace

bool Flights::can_be_abandoned(const Charts& charts, std::size_t message) {
  if (charts.messages[message].input) return false;
  return std::ranges::any_of(charts.charts, [&](const Chart& chart) {
    for (std::size_t id = chart.main; id < chart.elements.size() && chart.universal; ++id) {
      const Element& element = chart.elements[id];
      if (element.phase == Phase::send && element.arrow.message == message && element.arrow.hot)
        return can_break_off(chart);
    }
    return false;
  });
}

Flights::Flights(const Stage& stage, std::size_t message)
    : b_(stage.b),
      registers_(stage.registers[message]),
      slots_(stage.slots(stage.charts.messages[message].name, 2 * stage.charts.charts.size() + message,
                         std::min(4 * stage.setup.most_copies, most_unbounded),
                         stage.charts.messages[message].position)),
      hot_(slots_.field("is hot", Sort::boolean)) {
  while (sets_.size() < registers_.sets.size()) {
    sets_.push_back(slots_.field("zone", Sort::integer, stage.zones.range()));
    rests_.push_back(b_.model().variables.add(
        {.name = "zones left", .range = stage.zones.range(), .role = Role::scratch}));
  }
  for (const Type& type : stage.charts.messages[message].parameters)
    arguments_.push_back(slots_.field("argument", type.sort));
}

StmtId Flights::for_each_zone(StmtId body) {
  for (std::size_t dimension = 0; dimension < rests_.size(); ++dimension) {
    const ExprId rest = b_.load(rests_[dimension]);
    const RoutineId loop = b_.routine("zones of a message");
    const StmtId onward =
        b_.assign(rests_[dimension], b_.binary(Op::bit_xor, rest, Zones::first_of(b_, rest)));
    b_.model().routines[loop].body = b_.branch(rest, b_.sequence({body, onward, b_.call(loop)}), b_.skip());
    body = b_.sequence({b_.assign(rests_[dimension], b_.load(registers_.sets[dimension])), b_.call(loop)});
  }
  std::vector<VarId> keys = sets_;
  keys.push_back(hot_);
  return b_.sequence({body, slots_.sort(keys)});
}

StmtId Flights::send(bool hot) {
  std::vector<StmtId> steps{slots_.add(), slots_.put(hot_, b_.boolean(hot))};
  for (std::size_t i = 0; i < sets_.size(); ++i)
    steps.push_back(slots_.put(sets_[i], Zones::first_of(b_, b_.load(rests_[i]))));
  for (std::size_t i = 0; i < arguments_.size(); ++i)
    steps.push_back(slots_.put(arguments_[i], b_.load(registers_.arguments[i])));
  return for_each_zone(b_.sequence(steps));
}

StmtId Flights::receive(StmtId missing) {
  std::vector<ExprId> same;
  same.reserve(sets_.size() + arguments_.size());
  for (std::size_t i = 0; i < sets_.size(); ++i)
    same.push_back(b_.binary(Op::equal, slots_.get(sets_[i]), Zones::first_of(b_, b_.load(rests_[i]))));
  for (std::size_t i = 0; i < arguments_.size(); ++i)
    same.push_back(b_.binary(Op::equal, slots_.get(arguments_[i]), b_.load(registers_.arguments[i])));
  const VarId found = b_.model().variables.add(
      {.name = "found", .sort = Sort::boolean, .range = {0, 1}, .role = Role::scratch});
  const auto take = [&](ExprId wanted, StmtId otherwise) {
    const StmtId search = slots_.sweep([&](const Slots::Turns& turns) {
      return b_.branch(b_.all({wanted, b_.all(same)}),
                       b_.sequence({slots_.remove(), b_.assign(found, b_.boolean(true))}), turns.next);
    });
    return b_.sequence(
        {b_.assign(found, b_.boolean(false)), search, b_.branch(b_.load(found), b_.skip(), otherwise)});
  };
  return for_each_zone(take(slots_.get(hot_), take(b_.boolean(true), missing)));
}

}  // namespace trawl::lsc
