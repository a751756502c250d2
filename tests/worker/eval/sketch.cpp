#include "tests/worker/eval/sketch.hpp"

#include <gtest/gtest.h>

#include "common/node/layout.hpp"

namespace trawl {
namespace {

std::string describe(const Model& model, const CellMap& map, const Outcome& outcome) {
  std::string text;
  for (std::uint32_t cell = 0; cell < map.size(); ++cell) {
    const Variable& variable = model.variables[map.variable[cell]];
    if (outcome.context.cells[cell] == Value()) continue;
    text += " " + variable.name;
    if (variable.cells() > 1) text += std::to_string(cell - map.first[map.variable[cell]]);
    text += "=" + to_string(outcome.context.cells[cell], variable.sort);
  }
  for (const Value formula : outcome.context.path) text += " [" + to_string(formula, Sort::boolean) + "]";
  for (const LogEntry& entry : outcome.log) {
    if (entry.kind == LogEntry::Kind::fired) text += " >" + model.transitions[TransitionId{entry.id}].label;
    if (entry.kind == LogEntry::Kind::finding) text += " !" + model.sites[SiteId{entry.id}].message;
  }
  if (outcome.faulted) text += " faulted";
  return text.empty() ? text : text.substr(1);
}

}  // namespace

std::vector<std::vector<Word>> nodes_of(const Model& model, const Expansion& expansion) {
  const NodeFormat format = node_format(model);
  std::vector<std::vector<Word>> nodes;
  for (const Word* at = expansion.children.begin(); at != expansion.children.end();
       at += nodes.back().size()) {
    const auto words = format.words(++at);
    nodes.emplace_back(words.begin(), words.end());
  }
  return nodes;
}

Lines Sketch::outcomes(StmtId statement) {
  model.init = b.skip();
  model.step = statement;
  Evaluator evaluator(model);
  const Outcomes result = evaluator.run(statement, evaluator.zero());
  Lines lines;
  std::vector<std::vector<Word>> children;
  std::vector<SiteId> sites;
  std::vector<std::uint8_t> fired(model.transitions.size());
  for (const Outcome& outcome : result.list) {
    lines.push_back(describe(model, evaluator.cells(), outcome));
    if (!outcome.faulted) children.push_back(evaluator.pack(outcome.context));
    for (const LogEntry& entry : outcome.log) {
      if (entry.kind == LogEntry::Kind::fired) fired[entry.id] = 1;
      if (entry.kind == LogEntry::Kind::finding) sites.push_back(SiteId{entry.id});
    }
  }
  if (result.endless != none<RoutineId>) {
    lines.push_back("endless " + model.routines[result.endless].name);
    sites.push_back(endless_step);
  }
  if (result.cut) lines.emplace_back("cut");

  const auto stepper = make_evaluating_stepper(model, Merge::none);
  const std::vector<Word> root = evaluator.pack(evaluator.zero());
  Expansion expansion;
  stepper->expand(std::array{Parent{root.data(), 7}}, expansion);
  EXPECT_EQ(nodes_of(model, expansion), children);
  EXPECT_EQ(expansion.child_count, children.size());
  EXPECT_TRUE(std::ranges::equal(expansion.findings, sites, {}, &Finding::site));
  EXPECT_TRUE(std::ranges::equal(stepper->fired(), fired));
  return lines;
}

std::pair<Counters, std::vector<SiteId>> Sketch::search(StmtId statement) {
  model.init = statement;
  model.step = b.skip();
  const auto stepper = make_evaluating_stepper(model, Merge::none);
  Expansion expansion;
  stepper->initial(0, expansion);
  std::pair<Counters, std::vector<SiteId>> result;
  stepper->count(result.first);
  std::erase_if(result.first, [](const auto& counter) { return !counter.first.starts_with("open."); });
  for (const Finding& finding : expansion.findings) result.second.push_back(finding.site);
  return result;
}

}  // namespace trawl
