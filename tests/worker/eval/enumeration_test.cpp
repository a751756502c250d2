#include <gtest/gtest.h>

#include <random>
#include <set>

#include "common/node/layout.hpp"
#include "tests/worker/eval/sketch.hpp"

namespace trawl {
namespace {

constexpr std::int64_t domain = 3;
constexpr int steps = 3;

/// One seed gives two models that differ only in how they read inputs: as unknowns, or by trying each value.
class RandomModel : public Sketch {
 public:
  RandomModel(unsigned seed, bool symbolic) : random_(seed), symbolic_(symbolic) {
    model.init = input(scalars_[0]);
    model.step = b.choice({statement(2, true), statement(2, true)});
    model.deadlock = site("deadlock");
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  VarId scalar() { return scalars_[below(2)]; }

  StmtId input(VarId id) { return symbolic_ ? b.fresh(id) : b.choice({set(id, 0), set(id, 1), set(id, 2)}); }

  ExprId value() {
    const int kind = below(8);
    if (kind < 2) return b.constant(below(domain));
    const ExprId first = b.load(scalar());
    if (kind == 2) return b.load(array_, first);
    if (kind == 3) return b.binary(Op::subtract, b.constant(domain - 1), first);
    if (kind == 4)
      return b.conditional(b.binary(Op::less, first, b.constant(2)), b.binary(Op::add, first, b.constant(1)),
                           b.constant(0));
    return first;
  }

  ExprId condition() {
    const std::array parts{b.load(scalar()), value()};
    const ExprId atom = b.binary(std::array{Op::equal, Op::not_equal, Op::less, Op::less_equal}[below(4)],
                                 parts[0], parts[1]);
    if (below(4) > 0) return atom;
    const Op op = below(2) == 0 ? Op::logical_and : Op::logical_or;
    return b.binary(op, atom, condition());
  }

  // The unknowns of a first child stay free in `prefer`, which trying each value does not imitate.
  StmtId statement(int depth, bool inputs) {
    const VarId target = scalar();
    const ExprId operand = value();
    const ExprId test = condition();
    const int kind = below(depth == 0 ? 6 : 8);
    if (depth == 0) {
      if (kind == 0) return b.assume(test);
      if (kind == 1) return b.check(test, site("check " + std::to_string(model.sites.size())));
      if (kind == 2) return b.assign(array_, b.load(target), operand);
      return kind == 3 && inputs ? input(target) : b.assign(target, operand);
    }
    const StmtId first = statement(depth - 1, inputs && kind != 0);
    const StmtId second = statement(depth - 1, inputs);
    switch (kind) {
      case 0: return b.prefer(seq({b.assume(test), first}), second);
      case 1: return b.branch(test, first, second);
      case 2: return b.select(operand, {{1, first}}, second);
      case 3: return b.choice({first, second});
      case 4: return together(0, {first, second});
      case 5: {
        const LinkId channel = link();
        return meet(0,
                    {seq({first, offer(channel, b.load(target))}), seq({accept(channel, scalar()), second})});
      }
      default: return seq({first, second});
    }
  }

  std::mt19937 random_;
  bool symbolic_;
  std::array<VarId, 2> scalars_{variable("x", {0, domain - 1}), variable("y", {0, domain - 1})};
  VarId array_ = array("a", 2, {0, domain - 1});
};

struct Reached {
  std::set<std::vector<std::int64_t>> valuations;
  std::set<SiteId> sites;
};

void enumerate(Evaluator& evaluator, Context context, std::vector<std::int64_t> row, Reached& reached) {
  if (row.size() == context.cells.size()) {
    reached.valuations.insert(row);
    return;
  }
  const Value cell = context.cells[row.size()];
  row.push_back(0);
  for (; row.back() < domain; ++row.back()) {
    const Value same = evaluator.terms().equal(cell, Value::small(row.back()), Sort::integer);
    if (same.is_false() || evaluator.solver().satisfiable(context.path, same) != Answer::yes) continue;
    Context narrower = context;
    const auto parts = is(same, TermKind::conjunction) ? same.term().parts() : std::span(&same, 1);
    if (!same.is_true()) narrower.path.insert(narrower.path.end(), parts.begin(), parts.end());
    enumerate(evaluator, narrower, row, reached);
  }
}

Reached explore(const Model& model, Merge merge) {
  const NodeFormat format = node_format(model);
  const auto stepper = make_evaluating_stepper(model, merge);
  Reached reached;
  std::vector<std::vector<Word>> known;
  Expansion expansion;
  stepper->initial(0, expansion);
  for (int depth = 0; depth <= steps; ++depth) {
    const std::size_t first_new = known.size();
    for (const auto& node : nodes_of(model, expansion)) {
      const auto covers = [&](const std::vector<Word>& cover) {
        return std::ranges::equal(format.key(cover.data()), format.key(node.data())) &&
               stepper->covers(cover.data(), node.data());
      };
      if (std::ranges::none_of(known, covers)) known.push_back(node);
    }
    expansion.clear();
    for (std::size_t i = first_new; i < known.size() && depth < steps; ++i) {
      stepper->expand(std::array{Parent{known[i].data(), 0}}, expansion);
    }
    for (const Finding& finding : expansion.findings) reached.sites.insert(finding.site);
  }
  Evaluator evaluator(model, merge);
  for (const auto& node : known) enumerate(evaluator, evaluator.unpack(node.data()), {}, reached);
  return reached;
}

TEST(Enumeration, SymbolicSearchReachesTheSameValuationsAndSites) {
  std::size_t valuations = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const Reached expected = explore(RandomModel(seed, false).model, Merge::equal);
    const Reached found =
        explore(RandomModel(seed, true).model, seed % 3 == 0 ? Merge::none : Merge::subsume);
    EXPECT_EQ(found.valuations, expected.valuations) << "seed " << seed;
    EXPECT_EQ(found.sites, expected.sites) << "seed " << seed;
    valuations += expected.valuations.size();
  }
  EXPECT_GT(valuations, 1000U);
}

}  // namespace
}  // namespace trawl
