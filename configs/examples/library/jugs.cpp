// Builds a model of two water jugs, adds a filter, and searches: `jugs FOLDER [WORKERS]`.
// Build it with `cmake -S THIS_FOLDER -B build -DCMAKE_PREFIX_PATH=TRAWLS_PREFIX && cmake --build build`.

#include <cstdlib>
#include <iostream>
#include <trawl.hpp>

using namespace trawl;

namespace {

/// Jugs of 3 and 5 litres, which can be filled, emptied, or poured into each other.
Model jugs() {
  Model model;
  Builder build(model);
  const VarId small = model.variables.add({.name = "small", .range = {0, 3}});
  const VarId large = model.variables.add({.name = "large", .range = {0, 5}});
  std::vector<StmtId> moves;
  for (const auto& [jug, other] : {std::pair{small, large}, std::pair{large, small}}) {
    const ExprId full = build.constant(model.variables[jug].range.high);
    const ExprId total = build.binary(Op::add, build.load(jug), build.load(other));
    const StmtId pour_all =
        build.sequence({build.assign(jug, total), build.assign(other, build.constant(0))});
    const StmtId pour_some = build.sequence(
        {build.assign(other, build.binary(Op::subtract, total, full)), build.assign(jug, full)});
    moves.push_back(build.assign(jug, full));
    moves.push_back(build.assign(jug, build.constant(0)));
    moves.push_back(build.branch(build.binary(Op::less, full, total), pour_some, pour_all));
  }
  model.init = build.skip();
  model.step = build.choice(moves);
  model.predicates.add({"four litres", build.binary(Op::equal, build.load(large), build.constant(4))});
  return model;
}

/// Counts the states that satisfy the model's first predicate.
class Tally final : public Filter {
 public:
  explicit Tally(FilterContext& context) : context_(context) {}

  void admitted(std::span<const Word> records, bool /*again*/) override {
    for (const Word* record : Records(context_.format, records)) {
      const Word* node = record + context_.format.header_words;
      context_.results.counters["four litres"] += context_.stepper.satisfies(PredicateId{0}, node);
    }
  }

 private:
  FilterContext& context_;
};

int run(int argc, char** argv) try {
  if (argc < 2) {
    std::cerr << "usage: jugs FOLDER [WORKERS]\n";
    return 2;
  }
  const Placement placement{.workers = argc > 2 ? static_cast<std::uint32_t>(std::atoi(argv[2])) : 0};
  Results results = search({jugs(), {.filters = {{"tally"}}}}, argv[1], placement).results;
  std::cout << results.states << " states, " << results.counters["four litres"] << " with four litres\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "jugs: " << error.what() << '\n';
  return 4;
}

}  // namespace

// MPI workers run this too, so they know the filter.
int main(int argc, char** argv) {
  filter_makers()["tally"] = [](FilterContext& context, const std::vector<std::int64_t>& /*arguments*/) {
    return std::make_unique<Tally>(context);
  };
  return with_workers(argc, argv, run);
}
