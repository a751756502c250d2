// Reduced against unreduced searches of random programs. TRAWL_SEEDS sets how many, for a longer run.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "common/reduce/prepare.hpp"
#include "tests/support/explored_tree.hpp"
#include "tests/support/random_model.hpp"
#include "tests/support/random_promela.hpp"
#include "tests/support/whole_graph.hpp"
#include "worker/search/stepper.hpp"

namespace trawl::testing {
namespace {

constexpr std::size_t max_states = 4000;

std::uint64_t seeds(std::uint64_t usual) {
  const char* wanted = std::getenv("TRAWL_SEEDS");
  return wanted == nullptr ? usual : std::stoull(wanted);
}

/// Processes that are mostly independent, where reductions have much to do: they work on their own data, talk
/// through channels that they are given, loop and can fault. The globals are those that `random_formula`
/// speaks of.
class LooseProgram {
 public:
  explicit LooseProgram(std::uint64_t seed) : random_(seed) {}

  std::string text() {
    std::string all = "byte a, b, row[2], own[3]; bool flag;\n";
    all += pick({"chan q[3] = [1] of { byte };\n", "chan q[3] = [2] of { byte };\n"});
    meets_ = random_() % 4 == 0;
    if (meets_) all += "chan r = [0] of { byte };\n";
    std::string runs;
    for (const std::string number : {"0", "1", "2"}) {
      if (number == "2" && random_() % 2 == 0) break;
      own_ = "own[" + number + "]";
      all += "proctype p" + number + "(chan from, to) { byte x, i" + pick({"", "", " = 1"}) + ", v[2];\n";
      all += block(0, 2) + "\n}\n";
      runs += "run p" + number + "(" + channel() + ", ";
      runs += channel() + "); ";
    }
    all += "init { " + pick({"", "a = 1; ", "select(a : 0 .. 1); ", "q[0]!0; ", "q[1]!1; "});
    return all + (random_() % 3 == 0 ? runs : "atomic { " + runs + "}") + " }\n";
  }

  /// A never claim, which mostly counts steps.
  std::string claim() {
    const std::uint64_t labels = 1 + random_() % 3;
    const std::vector<std::string> names{pick({"S", "S", "acceptS"}), pick({"T", "acceptT"}), "acceptU"};
    std::string all = "never {\n";
    for (std::uint64_t label = 0; label < labels; ++label) {
      all += names[label] + ": if";
      for (std::uint64_t options = 1 + random_() % 3; options > 0; --options) {
        const std::string guard =
            pick({"true", "true", "a == 0", "a != 0", "flag", "!flag && b == 0", "row[0] == 1"});
        const std::string more = pick({"true", "true", "b == 1", "!flag", "assert(a < 2)", "assert(!flag)"});
        all += " :: ";
        all += random_() % 2 == 0 ? guard : fmt::format("{}{{ {}; {} }}", pick({"", "atomic "}), guard, more);
        all += "; goto " + (random_() % 12 == 0 ? "over" : names[random_() % labels]);
      }
      all += pick({"", "", " :: else -> goto " + names[label]}) + " fi;\n";
    }
    return all + "over: b == 1\n}\n";
  }

 private:
  std::string pick(const std::vector<std::string>& words) { return words[random_() % words.size()]; }
  std::string channel() { return pick({"q[0]", "q[1]", "q[2]", "q[0]", "q[1]", "q[a % 2]"}); }

  std::string simple() {
    switch (random_() % 8) {
      case 0:
        return pick(
            {"a = x", "x = a", "b = 1 - b % 2", "a == 0", "flag = !flag", "row[x % 2] = 1", "b != x"});
      case 1:
        return pick(
            {"assert(x != 2)", "assert(a + x < 2)", "v[x] = 1", "x = 1 / i", "x = v[i % 2]", "x < 2"});
      case 2:
      case 3: return pick({"to!x", "to!1", "to!2", "to!i", meets_ ? "r!x" : "to!0"});
      case 4:
      case 5: return pick({"from?x", "from?x", "from?_", "from?1", meets_ ? "r?x" : "from?i"});
      case 6:
        return pick(
            {"x = len(from) % 2", "timeout", "to = from", "nempty(from)", own_ + " = x", "x = " + own_});
      default: return pick({"x = (x + 1) % 3", "x = 0", "i = x", "x = i", "v[i % 2] = x"});
    }
  }

  std::string block(int depth, int more) {
    std::string all = statement(depth);
    for (int count = static_cast<int>(random_() % (more + 1)); count > 0; --count)
      all += "; " + statement(depth);
    return all;
  }

  std::string statement(int depth) {
    if (depth == 2 || random_() % (depth == 0 ? 2 : 5) != 0) return simple();
    const std::string first = simple();
    const std::string second = block(depth + 1, 1);
    const std::string label = pick({"end", "progress", "L", "accept"}) + std::to_string(++labels_);
    switch (random_() % 7) {
      case 0: return "if :: " + first + " :: x = x; " + second + " fi";
      case 1: return "if :: " + first + " :: else -> " + second + " fi";
      case 2: return "atomic { " + first + "; " + simple() + " }";
      case 3: return "i = 0; do :: i < 2 -> " + second + "; i++ :: else -> break od";
      case 4: return "do :: " + first + "; " + second + " :: x == 1 -> break od";
      default: return "x = x; " + label + ": do :: " + first + "; " + second + " od";
    }
  }

  std::mt19937_64 random_;
  std::string own_;
  bool meets_ = false;
  int labels_ = 0;
};

struct Totals {
  std::size_t compared = 0;
  std::size_t violated = 0;
  std::size_t full_states = 0;
  std::size_t reduced_states = 0;
  std::size_t abridged_proofs = 0;
};

/// An abridged search may find too much, but only for a never claim, and never too little.
void compare_abridged(const Model& model, Goal goal, bool violated, Totals& totals) {
  goal.abridge = true;
  const Model abridged = prepare(model, goal);
  if (!is_abridged(abridged)) return;
  const WholeGraph graph = whole_graph(abridged, 4 * max_states);
  if (!graph.complete) return;
  if (violated || model.properties[goal.property].kind != Property::Kind::claim) {
    EXPECT_EQ(graph.violated(), violated) << "abridged";
  }
  totals.abridged_proofs += !graph.violated();
}

/// Returns what the unreduced search finds.
WholeGraph compare(const Model& model, Goal goal, Totals& totals) {
  SCOPED_TRACE(goal.kind == Goal::Kind::property
                   ? model.properties[goal.property].name + (goal.fair ? " fair" : "")
                   : "safety");
  goal.reduce = false;
  const Model unreduced = prepare(model, goal);
  WholeGraph full = whole_graph(unreduced, max_states);
  if (!full.complete) return full;
  goal.reduce = true;
  const Model prepared = prepare(model, goal);
  const WholeGraph reduced = whole_graph(prepared, max_states);
  EXPECT_EQ(prepared.variables.size(), unreduced.variables.size());
  EXPECT_EQ(prepared.transitions.size(), unreduced.transitions.size());
  EXPECT_EQ(prepared.sites.size(), unreduced.sites.size());
  EXPECT_EQ(reduced.violated(), full.violated());
  // A claim that ends cuts its path, so what lies behind may depend on the timing of invisible steps.
  const auto is_claim = [&](SiteId id) {
    return id != endless_step && unreduced.sites[id].kind == SiteKind::claim;
  };
  if (std::ranges::none_of(full.sites, is_claim)) {
    EXPECT_EQ(reduced.sites, full.sites);
    EXPECT_EQ(reduced.recurs, full.recurs);
    EXPECT_EQ(reduced.fired, full.fired);
    EXPECT_EQ(reduced.satisfied, full.satisfied);
  }
  if (goal.kind == Goal::Kind::property && !goal.fair) compare_abridged(model, goal, full.violated(), totals);
  ++totals.compared;
  totals.violated += full.violated();
  totals.full_states += full.states;
  totals.reduced_states += reduced.states;
  return full;
}

void compare_all(const Model& model, Totals& totals) {
  const WholeGraph safety = compare(model, {}, totals);
  if (!safety.complete) return;
  const WholeGraph imported = whole_graph(model, max_states);
  EXPECT_EQ(safety.states, imported.states) << "narrower ranges changed the graph";
  EXPECT_EQ(safety.sites, imported.sites);
  EXPECT_EQ(safety.paths, imported.paths);
  const WholeGraph same_depths = whole_graph(prepare(model, {.keep_depths = true}), max_states);
  EXPECT_TRUE(!same_depths.complete || same_depths.paths == imported.paths)
      << "clearing dead cells changed the tree";
  for (std::uint32_t i = 0; i < model.properties.size() && !::testing::Test::HasFailure(); ++i) {
    const WholeGraph any = compare(model, {Goal::Kind::property, i, false}, totals);
    if (!any.complete || !any.recurs) continue;
    const WholeGraph fair = compare(model, {Goal::Kind::property, i, true}, totals);
    EXPECT_TRUE(!fair.complete || fair.sites == any.sites);
  }
}

template <class Make>
void compare_programs(std::uint64_t count, Make make) {
  Totals totals;
  for (std::uint64_t seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
    ImportOptions options{.path = "random.pml", .formulas = {random_formula(seed, seed % 8 == 0)}};
    if (seed % 4 == 1) options.invariants = {"a + row[0] < 2"};
    if (seed % 4 == 2) options.predicates = {"b == 1 && flag"};
    const std::string text = make(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ", " + options.formulas[0] + "\n" + text);
    compare_all(import_text(text, options), totals);
  }
  EXPECT_GT(totals.compared, count);
  EXPECT_GT(totals.violated, 0);
  EXPECT_LT(totals.violated, totals.compared);
  EXPECT_LT(totals.reduced_states, totals.full_states);
  ::testing::Test::RecordProperty("compared", std::to_string(totals.compared));
}

TEST(Reductions, KeepTheVerdictsOfRandomPrograms) { compare_programs(seeds(40), random_promela); }

TEST(Reductions, KeepTheVerdictsOfLooselyCoupledPrograms) {
  compare_programs(seeds(100), [](std::uint64_t seed) { return LooseProgram(seed).text(); });
}

TEST(Reductions, ProveOnlyTheNeverClaimsThatHold) {
  Totals totals;
  for (std::uint64_t seed = 0; seed < seeds(150) && !HasFailure(); ++seed) {
    LooseProgram program(seed);
    std::string text = program.text();
    text += program.claim();
    SCOPED_TRACE(text);
    compare(import_text(text, {.path = "random.pml"}), {Goal::Kind::property, 0}, totals);
  }
  EXPECT_GT(totals.abridged_proofs, 10);
  EXPECT_GT(totals.violated, 10);
}

TEST(Reductions, KeepTheVerdictsOfRandomPivotModels) {
  Totals totals;
  for (std::uint64_t seed = 0; seed < seeds(20) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    compare_all(random_model(seed), totals);
  }
  EXPECT_GT(totals.compared, 0);
}

}  // namespace
}  // namespace trawl::testing
