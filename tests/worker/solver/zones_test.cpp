#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "common/model/builder.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/solver/coarse_zones.hpp"

namespace trawl {
namespace {

constexpr std::uint32_t places = 3;

StmtId timed_step(Builder& build, VarId delay, StmtId moves) {
  return build.sequence({build.fresh(delay),
                         build.assume(build.binary(Op::less_equal, build.constant(0), build.load(delay))),
                         build.add({.kind = StmtKind::elapse, .exprs = {build.load(delay)}}), moves});
}

/// Two machines whose guards compare single clocks with constants, under connectives, priorities and a flag.
class RandomTimedModel {
 public:
  explicit RandomTimedModel(unsigned seed) : random_(seed), discrete_(seed % 4 == 3) {
    const Sort time = discrete_ ? Sort::integer : Sort::rational;
    for (const char* name : {"x", "y", "z"}) {
      clocks_.push_back(model.variables.add({.name = name, .sort = time, .role = Role::clock}));
    }
    delay_ = model.variables.add({.name = "delay", .sort = time, .role = Role::scratch});
    flag_ = model.variables.add({.name = "flag", .sort = Sort::boolean, .range = {0, 1}});
    const std::array machines{machine(), machine()};
    model.init = build_.sequence({build_.go(machines[0], 1), build_.go(machines[1], 1)});
    model.step =
        timed_step(build_, delay_, build_.choice({build_.run(machines[0]), build_.run(machines[1])}));
    if (seed % 3 == 0) {
      model.deadlock = build_.site(SiteKind::deadlock, "deadlock");
      model.valid_end = build_.boolean(false);
    }
    if (seed % 5 == 0)
      model.predicates.add({"", build_.all({build_.is_at(machines[0], 2), comparison(false)})});
  }

  Model model;

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }

  MachineId machine() {
    const MachineId id = build_.machine("m", "m", places + 1);
    for (std::uint32_t place = 1; place <= places; ++place) {
      const StmtId first = move(id, place % places + 1);
      const StmtId second = move(id, 1 + random_() % places);
      model.machines[id].locations[place].moves =
          one_in(5) ? build_.prefer(first, second) : build_.choice({first, second});
    }
    return id;
  }

  ExprId comparison(bool may_read_delay = true) {
    const ExprId clock =
        build_.load(may_read_delay && one_in(10) ? delay_ : clocks_[random_() % clocks_.size()]);
    const ExprId constant =
        !discrete_ && one_in(6) ? build_.number("3/2", Sort::rational) : build_.constant(random_() % 4);
    const Op op = one_in(6) ? (one_in(2) ? Op::equal : Op::not_equal) : one_in(2) ? Op::less : Op::less_equal;
    return one_in(2) ? build_.binary(op, clock, constant) : build_.binary(op, constant, clock);
  }

  ExprId guard() {
    const ExprId first = comparison();
    if (one_in(3)) return first;
    const ExprId second = one_in(8) ? build_.load(flag_) : comparison();
    return one_in(6) ? build_.negation(build_.all({first, second})) : build_.all({first, second});
  }

  StmtId move(MachineId machine, std::uint32_t target) {
    std::vector<StmtId> parts{build_.assume(guard())};
    const auto site = [&] { return build_.site(SiteKind::assertion, "late", model.sites.size()); };
    if (one_in(3)) parts.push_back(build_.check(comparison(), site()));
    if (one_in(12)) parts.push_back(one_in(2) ? build_.fresh(flag_) : build_.assign(flag_, comparison()));
    for (const VarId clock : clocks_) {
      if (one_in(3)) parts.push_back(build_.assign(clock, build_.constant(one_in(8) ? 1 : 0)));
    }
    parts.push_back(build_.fire(model.transitions.add({.machine = machine, .target = target})));
    parts.push_back(build_.go(machine, target));
    return build_.sequence(parts);
  }

  Builder build_{model};
  std::mt19937 random_;
  bool discrete_;
  std::vector<VarId> clocks_;
  VarId delay_;
  VarId flag_;
};

struct Exploration {
  /// The least depth at which each transition fired, each site was reported and each predicate held.
  std::map<std::string, int> first_seen;
  std::size_t nodes = 0;
  bool finished = false;
  Counters counters;
};

Exploration explore(const Model& model, Merge merge, int depth_limit) {
  const std::unique_ptr<Stepper> stepper = make_evaluating_stepper(model, merge);
  const NodeFormat format;
  std::map<std::vector<Word>, std::vector<std::vector<Word>>> known;
  const auto is_new = [&](const std::vector<Word>& node) {
    auto& alike = known[{format.key(node.data()).begin(), format.key(node.data()).end()}];
    const auto covers = [&](const std::vector<Word>& old) {
      return old == node || (merge == Merge::subsume && stepper->covers(old.data(), node.data()));
    };
    if (std::ranges::any_of(alike, covers)) return false;
    alike.push_back(node);
    return true;
  };
  Exploration result;
  Expansion level;
  stepper->initial(0, level);
  for (int depth = 0; depth < depth_limit && !level.children.empty(); ++depth) {
    const auto note = [&](const char* what, std::size_t id) {
      result.first_seen.emplace(what + std::to_string(id), depth);
    };
    Expansion next;
    for (const Word* at = level.children.begin(); at != level.children.end(); at += 1 + format.size(at + 1)) {
      const std::span<const Word> node = format.words(at + 1);
      if (merge != Merge::none && !is_new({node.begin(), node.end()})) continue;
      ++result.nodes;
      for (const PredicateId id : model.predicates.ids()) {
        if (stepper->satisfies(id, node.data())) note("predicate ", index_of(id));
      }
      stepper->expand(std::array{Parent{node.data(), 0}}, next);
    }
    for (const Finding& finding : next.findings) note("site ", index_of(finding.site));
    for (std::size_t id = 0; id < model.transitions.size(); ++id) {
      if (stepper->fired()[id] != 0) note("transition ", id);
    }
    level = std::move(next);
  }
  result.finished = level.children.empty();
  stepper->count(result.counters);
  return result;
}

TEST(Zones, EndAndShowWhatTheExactTreeShows) {
  constexpr int depth = 5;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const RandomTimedModel timed(seed);
    Exploration graph = explore(timed.model, Merge::subsume, 1000);
    EXPECT_TRUE(graph.finished);
    EXPECT_EQ(graph.counters["solver.unknown"], 0U);
    std::erase_if(graph.first_seen, [](const auto& entry) { return entry.second >= depth; });
    ASSERT_EQ(graph.first_seen, explore(timed.model, Merge::none, depth).first_seen);
  }
}

TEST(Zones, CoarseOnesHideNoDeadlock) {
  int deadlocks = 0;
  for (unsigned seed = 0; seed < 40; seed += 3) {
    SCOPED_TRACE(seed);
    RandomTimedModel timed(seed);
    auto fine = explore(timed.model, Merge::subsume, 1000).first_seen;
    try_coarse_zones(timed.model, Merge::subsume, {});
    auto coarse = explore(timed.model, Merge::subsume, 1000).first_seen;
    const std::string deadlock = "site " + std::to_string(index_of(timed.model.deadlock));
    deadlocks += fine.contains(deadlock) ? 1 : 0;
    EXPECT_GE(coarse.erase(deadlock), fine.erase(deadlock));
    EXPECT_EQ(coarse, fine);
  }
  EXPECT_GT(deadlocks, 3);
}

/// Fischer's protocol. A process sets `turn` within 2 of seeing it free, and enters more than `wait` later.
Model fischer(int processes, int wait) {
  Model model;
  Builder build(model);
  const VarId turn = model.variables.add({.name = "turn"});
  const VarId inside = model.variables.add({.name = "inside"});
  const VarId delay = model.variables.add({.name = "delay", .sort = Sort::rational, .role = Role::scratch});
  const SiteId exclusion = build.site(SiteKind::assertion, "two inside");
  const auto is = [&](VarId variable, int value) {
    return build.binary(Op::equal, build.load(variable), build.constant(value));
  };
  const auto set = [&](VarId variable, int value) { return build.assign(variable, build.constant(value)); };
  std::vector<StmtId> starts;
  std::vector<StmtId> runs;
  for (int id = 1; id <= processes; ++id) {
    const MachineId self = build.machine("process", "process", 5);
    const VarId x = model.variables.add({.name = "x", .sort = Sort::rational, .role = Role::clock});
    const StmtId request = build.sequence({build.assume(is(turn, 0)), set(x, 0), build.go(self, 2)});
    const StmtId in_time = build.assume(build.binary(Op::less_equal, build.load(x), build.constant(2)));
    const StmtId waited = build.assume(build.binary(Op::less, build.constant(wait), build.load(x)));
    const StmtId enter =
        build.sequence({waited, build.assume(is(turn, id)), build.check(is(inside, 0), exclusion),
                        set(inside, 1), build.go(self, 4)});
    const std::array moves{request, build.sequence({in_time, set(turn, id), set(x, 0), build.go(self, 3)}),
                           build.choice({request, enter}),
                           build.sequence({set(turn, 0), set(inside, 0), build.go(self, 1)})};
    for (std::size_t i = 0; i < moves.size(); ++i) model.machines[self].locations[i + 1].moves = moves[i];
    starts.push_back(build.go(self, 1));
    runs.push_back(build.run(self));
  }
  model.init = build.sequence(starts);
  model.step = timed_step(build, delay, build.choice(runs));
  model.deadlock = build.site(SiteKind::deadlock, "deadlock");
  try_coarse_zones(model, Merge::subsume, {});
  return model;
}

TEST(Zones, ProveFischersProtocolWithoutZ3) {
  const Exploration right = explore(fischer(5, 2), Merge::subsume, 1000);
  EXPECT_TRUE(right.finished);
  EXPECT_TRUE(right.first_seen.empty());
  EXPECT_LT(right.nodes, 3000U);
  EXPECT_EQ(right.counters.at("solver.z3_questions"), 0U);
  EXPECT_TRUE(explore(fischer(2, 1), Merge::subsume, 1000).first_seen.contains("site 0"));
}

}  // namespace
}  // namespace trawl
