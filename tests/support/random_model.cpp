#include "tests/support/random_model.hpp"

#include <random>

#include "common/model/builder.hpp"

namespace trawl::testing {
namespace {

class Generator {
 public:
  Generator(Model& model, std::uint64_t seed) : model_(model), build_(model), random_(seed) {}

  void generate() {
    for (int i = 0, count = 3 + below(5); i < count; ++i) add_variable(i);
    for (int i = 0, count = 1 + below(3); i < count; ++i) {
      build_.machine("m" + std::to_string(i), "m", 3 + below(5));
    }
    std::vector<StmtId> starts;
    for (const MachineId machine : model_.machines.ids()) {
      add_moves(machine);
      starts.push_back(build_.go(machine, 1));
    }
    model_.init = build_.sequence(starts);
    build_.interleave(below(3) == 0 ? statement(1) : none<StmtId>);
    model_.deadlock = build_.site(SiteKind::deadlock, "deadlock");
    model_.valid_end = condition(1);
    model_.predicates.add({"p", condition(1)});
    model_.predicates.add({"q", condition(1)});
  }

 private:
  struct Typed {
    VarId id;
    int bits;
    bool is_signed;
  };

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }

  void add_variable(int number) {
    constexpr std::array widths{1, 1, 2, 2, 3, 4, 5, 8, 8, 11, 16, 32, 37};
    const int bits = widths[below(widths.size())];
    const bool is_signed = bits > 1 && below(3) == 0;
    Variable variable{.name = "v" + std::to_string(number), .range = Range::of_bits(bits, is_signed)};
    if (below(3) == 0) variable.dimensions = {below(8) == 0 ? 40U : 1U + below(5)};
    if (number > 0 && below(6) == 0) variable.role = Role::scratch;
    variables_.push_back({model_.variables.add(variable), bits, is_signed});
  }

  ExprId index(VarId variable, int depth) {
    if (model_.variables[variable].dimensions.empty()) return none<ExprId>;
    const std::int64_t cells = model_.variables[variable].cells();
    if (depth <= 0 || below(3) == 0) return build_.constant(below(cells));
    const ExprId any = build_.wrap(integer(depth - 1), 6, false);
    return below(20) == 0 ? any : build_.binary(Op::remainder, any, build_.constant(cells));
  }

  ExprId integer(int depth) {
    const VarId variable = variables_[below(variables_.size())].id;
    if (depth <= 0)
      return below(3) == 0 ? build_.constant(below(9) - 2) : build_.load(variable, index(variable, 0));
    constexpr std::array plain{Op::add, Op::add, Op::subtract, Op::bit_and, Op::bit_or, Op::bit_xor};
    const ExprId left = integer(depth - 1 - below(2));
    const ExprId right = integer(depth - 1);
    switch (below(12)) {
      case 0: return build_.load(variable, index(variable, depth));
      case 1: return build_.unary(Op::negate, left);
      case 2: return build_.conditional(condition(depth - 1), left, right);
      case 3: return build_.convert(condition(depth - 1), Sort::integer);
      case 4: return build_.binary(Op::multiply, build_.wrap(left, 16, true), build_.wrap(right, 9, true));
      case 5: {
        const ExprId divisor = below(8) == 0 ? right : build_.constant(1 + below(8));
        return build_.binary(below(2) == 0 ? Op::divide : Op::remainder, left, divisor);
      }
      case 6:
        return build_.binary(below(2) == 0 ? Op::shift_left : Op::shift_right, build_.wrap(left, 32, true),
                             build_.wrap(right, 3, below(10) == 0));
      default: return build_.binary(plain[below(plain.size())], left, right);
    }
  }

  ExprId condition(int depth) {
    constexpr std::array comparisons{Op::equal, Op::not_equal, Op::not_equal, Op::less, Op::less_equal};
    if (depth > 0 && below(3) == 0) {
      const ExprId left = condition(depth - 1);
      const ExprId both =
          build_.binary(below(2) == 0 ? Op::logical_and : Op::logical_or, left, condition(depth - 1));
      return below(3) == 0 ? build_.negation(both) : both;
    }
    const ExprId left = integer(depth);
    return build_.binary(comparisons[below(comparisons.size())], left, integer(depth - 1));
  }

  StmtId assignment() {
    const auto [variable, bits, is_signed] = variables_[below(variables_.size())];
    // Now and then deep enough to run out of registers.
    const ExprId value = build_.wrap(integer(below(30) == 0 ? 8 : below(3)), bits, is_signed);
    return build_.assign(variable, index(variable, 2), value);
  }

  StmtId fire() { return build_.fire(model_.transitions.add({.machine = MachineId{0}})); }

  /// A loop that ends, since it counts a scratch variable up.
  StmtId loop(StmtId body) {
    const VarId rounds = model_.variables.add({.name = "rounds", .range = {0, 3}, .role = Role::scratch});
    const RoutineId routine = build_.routine("loop");
    const ExprId count = build_.load(rounds);
    const StmtId step =
        build_.assign(rounds, build_.wrap(build_.binary(Op::add, count, build_.constant(1)), 2, false));
    const StmtId again = build_.or_else(build_.sequence({body, step, build_.call(routine)}), build_.skip());
    model_.routines[routine].body =
        build_.branch(build_.binary(Op::less, count, build_.constant(2)), again, build_.skip());
    return build_.call(routine);
  }

  StmtId simple_statement() {
    build_.at({.line = ++line_});
    switch (below(16)) {
      case 0:
      case 1:
      case 2: return build_.assume(condition(1));
      case 3:
      case 4: return fire();
      case 5:
        return below(3) == 0 ? build_.check(condition(1), build_.site(SiteKind::assertion, "check")) : fire();
      case 6: return below(6) == 0 ? build_.add({.kind = StmtKind::stop}) : build_.skip();
      default: return assignment();
    }
  }

  StmtId statement(int depth) {
    if (depth <= 0) return simple_statement();
    const StmtId a = statement(depth - 1);
    const StmtId b = statement(depth - 1 - below(2));
    switch (below(12)) {
      case 0:
      case 1: return build_.choice({a, b});
      case 2: return build_.or_else(a, b);
      case 3: return build_.prefer(a, b);
      case 4: return build_.probe(statement(depth - 1), a, b);
      case 5: return build_.branch(condition(1), a, b);
      case 6: {
        std::map<std::int64_t, StmtId> cases;
        for (int i = 0, count = 1 + below(7), spread = below(4) == 0 ? 100 : 1; i < count; ++i) {
          cases[below(8) * spread - 1] = i % 2 == 0 ? a : simple_statement();
        }
        return build_.select(integer(0), cases, below(2) == 0 ? b : build_.fail());
      }
      case 7: return depth == 1 ? loop(a) : a;
      default: return build_.sequence({a, b});
    }
  }

  void add_moves(MachineId machine) {
    const std::size_t locations = model_.machines[machine].locations.size();
    for (std::size_t from = 1; from < locations; ++from) {
      std::vector<StmtId> moves;
      for (int i = 0, count = 1 + below(3); i < count; ++i) {
        moves.push_back(
            build_.sequence({statement(below(4)), fire(), build_.go(machine, 1 + below(locations - 1))}));
      }
      model_.machines[machine].locations[from].moves = build_.choice(moves);
    }
  }

  Model& model_;
  Builder build_;
  std::mt19937_64 random_;
  std::vector<Typed> variables_;
  std::uint32_t line_ = 0;
};

}  // namespace

Model random_model(std::uint64_t seed) {
  Model model;
  Generator(model, seed).generate();
  return model;
}

}  // namespace trawl::testing
