#include "coordinator/import/lsc/watch.hpp"

namespace trawl::lsc {

Watch::Watch(Builder& builder, const Charts& charts, Setup setup)
    : stage_(builder, charts, std::move(setup)), readers_(charts.messages.size()) {
  for (std::size_t chart = 0; chart < charts.charts.size(); ++chart) {
    copies_.emplace_back(stage_, chart);
    for (const Arrow* arrow : charts.charts[chart].arrows()) readers_[arrow->message].insert(chart);
  }
}

StmtId Watch::init() {
  std::vector<StmtId> writes;
  writes.reserve(stage_.globals.size());
  for (std::size_t id = 0; id < stage_.globals.size(); ++id) {
    if (stage_.setup.globals.contains(id)) continue;
    writes.push_back(stage_.b.assign(stage_.globals[id], stage_.value(stage_.charts.variables[id].initial)));
  }
  return stage_.b.sequence(writes);
}

StmtId Watch::load(std::size_t message, const std::vector<ExprId>& sets,
                   const std::vector<ExprId>& arguments) {
  const Stage::Registers& registers = stage_.registers[message];
  std::vector<StmtId> writes;
  writes.reserve(sets.size() + arguments.size());
  for (std::size_t i = 0; i < sets.size(); ++i) writes.push_back(stage_.b.assign(registers.sets[i], sets[i]));
  for (std::size_t i = 0; i < arguments.size(); ++i)
    writes.push_back(stage_.b.assign(registers.arguments[i], arguments[i]));
  return stage_.b.sequence(writes);
}

StmtId Watch::perform(std::size_t message, Phase phase) {
  const auto [entry, is_new] = performed_.try_emplace({message, phase});
  if (!is_new) return entry->second;
  Builder& b = stage_.b;
  // All react before any settles, since an assignment may change what an argument means.
  std::vector<StmtId> reactions;
  std::vector<StmtId> settlements;
  for (const std::size_t chart : readers_[message]) {
    reactions.push_back(copies_[chart].react(message, phase));
    if (!b.is_skip(reactions.back())) settlements.push_back(copies_[chart].settle());
  }
  const RoutineId routine = b.routine("perform " + stage_.charts.messages[message].name);
  b.model().routines[routine].body = b.sequence({b.sequence(reactions), b.sequence(settlements)});
  return entry->second = b.call(routine);
}

StmtId Watch::play(const Copies::Performer& performer) {
  return stage_.b.choice(of_all([&](Copies& copies) { return copies.play(performer); }));
}

StmtId Watch::demand_rest() { return stage_.b.sequence(of_all(&Copies::demand_rest)); }

ExprId Watch::can_play() { return stage_.b.any(of_all(&Copies::can_play)); }

ExprId Watch::alive() { return stage_.b.any(of_all(&Copies::alive)); }

ExprId Watch::hot() { return stage_.b.any(of_all(&Copies::some_hot)); }

}  // namespace trawl::lsc
