#include "common/temporal/automaton.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <random>
#include <set>
#include <sstream>

#include "common/model/arithmetic.hpp"
#include "common/temporal/premises.hpp"

namespace trawl {
namespace {

using Kind = Formula::Kind;
constexpr int random_atoms = 3;

/// An endless run: `letters`, then again and again from `loop`. Bit `i` of a letter is the truth of `p<i>`.
struct Lasso {
  std::vector<unsigned> letters;
  std::size_t loop = 0;

  [[nodiscard]] std::size_t after(std::size_t at) const { return at + 1 < letters.size() ? at + 1 : loop; }
};

/// Formulas in the prefix notation of lbt, with `W` added.
struct Formulas {
  Model model;
  Builder builder{model};

  FormulaId parse(const std::string& text) {
    std::istringstream words(text);
    return parse(words);
  }

  FormulaId parse(std::istream& words) {
    static const std::map<std::string, Kind> operators{
        {"!", Kind::negation},    {"&", Kind::conjunction}, {"|", Kind::disjunction},
        {"i", Kind::implication}, {"e", Kind::equivalence}, {"X", Kind::next},
        {"G", Kind::always},      {"F", Kind::eventually},  {"U", Kind::until},
        {"W", Kind::weak_until},  {"V", Kind::release}};
    std::string word;
    words >> word;
    Formula formula{.text = word};
    if (!operators.contains(word)) {
      formula.atom = word[0] == 'p' ? atom(std::stoi(word.substr(1))) : builder.boolean(word == "t");
      return model.formulas.add(formula);
    }
    formula.kind = operators.at(word);
    formula.left = parse(words);
    const std::string left = model.formulas[formula.left].text;
    formula.text += " " + left;
    if (std::string("!XGF").find(word) == std::string::npos) {
      formula.right = parse(words);
      formula.text += " " + model.formulas[formula.right].text;
    }
    return model.formulas.add(formula);
  }

  ExprId atom(std::uint32_t number) {
    while (model.variables.size() <= number) model.variables.add({.sort = Sort::boolean, .range = {0, 1}});
    return builder.load(VarId{number});
  }

  [[nodiscard]] bool value(ExprId id, unsigned letter) const {
    const Expr& expr = model.exprs[id];
    if (expr.op == Op::constant) return expr.value != 0;
    if (expr.op == Op::load) return (letter >> index_of(expr.variable) & 1) != 0;
    const bool a = value(expr.operands[0], letter);
    const bool b = expr.operands[1] != none<ExprId> && value(expr.operands[1], letter);
    if (expr.op == Op::logical_and) return a && b;
    return expr.op == Op::logical_or ? a || b : apply(expr.op, a, b).value() != 0;
  }

  /// The truth of the formula at each place of the lasso, by the fixed points that define the operators.
  [[nodiscard]] std::vector<bool> truth(FormulaId id, const Lasso& lasso) const {
    const Formula& formula = model.formulas[id];
    const std::size_t size = lasso.letters.size();
    const auto part = [&](FormulaId at) {
      return at == none<FormulaId> ? std::vector<bool>(size) : truth(at, lasso);
    };
    const std::vector<bool> a = part(formula.left);
    const std::vector<bool> b = part(formula.right);
    const bool greatest = formula.kind == Kind::always || formula.kind >= Kind::weak_until;
    std::vector<bool> result(size, greatest);
    for (std::size_t round = 0; round < 2 * size; ++round) {
      const std::size_t at = size - 1 - round % size;
      const bool later = result[lasso.after(at)];
      switch (formula.kind) {
        case Kind::atom: result[at] = value(formula.atom, lasso.letters[at]); break;
        case Kind::negation: result[at] = !a[at]; break;
        case Kind::conjunction: result[at] = a[at] && b[at]; break;
        case Kind::disjunction: result[at] = a[at] || b[at]; break;
        case Kind::implication: result[at] = !a[at] || b[at]; break;
        case Kind::equivalence: result[at] = a[at] == b[at]; break;
        case Kind::next: result[at] = a[lasso.after(at)]; break;
        case Kind::always: result[at] = a[at] && later; break;
        case Kind::eventually: result[at] = a[at] || later; break;
        case Kind::until:
        case Kind::weak_until: result[at] = b[at] || (a[at] && later); break;
        case Kind::release: result[at] = b[at] && (a[at] || later); break;
      }
    }
    return result;
  }
};

/// A generalised Büchi automaton with acceptance on states.
struct Acceptor {
  struct Edge {
    std::uint32_t target;
    std::function<bool(unsigned)> allows;
  };
  std::map<std::uint32_t, std::vector<Edge>> edges;
  std::vector<std::uint32_t> starts;
  std::map<int, std::vector<std::uint32_t>> sets;
  std::size_t set_count = 1;
  std::uint32_t size = 0;

  [[nodiscard]] bool accepts(const Lasso& lasso) const {
    if (sets.size() < set_count) return false;
    Graph graph(size * lasso.letters.size());
    for (std::size_t at = 0; at < lasso.letters.size(); ++at) {
      for (const auto& [source, leaving] : edges) {
        for (const Edge& edge : leaving) {
          if (edge.allows(lasso.letters[at]))
            graph[at * size + source].push_back(lasso.after(at) * size + edge.target);
        }
      }
    }
    const Components components(graph);
    const std::vector<bool> reached = reachable(graph, starts);
    std::map<std::uint32_t, std::set<int>> met;
    for (std::uint32_t pair = 0; pair < graph.size(); ++pair) {
      if (!reached[pair] || !components.on_cycle(pair)) continue;
      std::set<int>& seen = met[components.of[pair]];
      for (const auto& [set, states] : sets) {
        if (std::ranges::count(states, pair % size) > 0) seen.insert(set);
      }
      if (seen.size() == set_count) return true;
    }
    return false;
  }
};

Acceptor acceptor_of(const Formulas& formulas, const Automaton& automaton) {
  const auto sink = static_cast<std::uint32_t>(automaton.states.size());
  Acceptor acceptor{.starts = {0}, .sets = {{0, {sink}}}, .size = sink + 1};
  acceptor.edges[sink] = {{sink, [](unsigned) { return true; }}};
  for (std::uint32_t state = 0; state < sink; ++state) {
    if (automaton.states[state].accepting) acceptor.sets[0].push_back(state);
    for (const Automaton::Edge& edge : automaton.states[state].edges) {
      acceptor.edges[state].push_back({std::min(edge.target, sink), [&](unsigned letter) {
                                         return std::ranges::all_of(edge.guard, [&](std::uint32_t literal) {
                                           const ExprId atom = automaton.atoms[literal / 2].condition;
                                           return formulas.value(atom, letter) == (literal % 2 == 0);
                                         });
                                       }});
    }
  }
  return acceptor;
}

/// What lbt makes of `text`. Empty if it cannot be run.
std::optional<Acceptor> lbt_acceptor(Formulas& formulas, const std::string& text) {
  FILE* pipe = popen(("echo '" + text + "' | lbt 2>/dev/null").c_str(), "r");
  std::stringstream output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output.put(static_cast<char>(c));
  if (pclose(pipe) != 0) return std::nullopt;
  Acceptor acceptor;
  std::size_t states = 0;
  output >> states >> acceptor.set_count;
  for (std::uint32_t state = 0, initial = 0; states-- > 0 && output >> state >> initial;) {
    acceptor.size = std::max(acceptor.size, state + 1);
    if (initial != 0) acceptor.starts.push_back(state);
    for (int set = 0; output >> set && set >= 0;) acceptor.sets[set].push_back(state);
    for (int target = 0; output >> target && target >= 0;) {
      const FormulaId guard = formulas.parse(output);
      acceptor.edges[state].push_back(
          {static_cast<std::uint32_t>(target), [&formulas, guard](unsigned letter) {
             return formulas.truth(guard, {{letter}}).front() == true;
           }});
    }
  }
  return acceptor;
}

std::string random_formula(std::mt19937& random, int size, const std::string& operators) {
  if (size <= 1)
    return random() % 12 == 0 ? (random() % 2 == 0 ? "t" : "f")
                              : "p" + std::to_string(random() % random_atoms);
  const std::string word{operators[random() % operators.size()], ' '};
  if (std::string("!XGF").find(word[0]) != std::string::npos)
    return word + random_formula(random, size - 1, operators);
  const int left = 1 + static_cast<int>(random() % (size - 1));
  const std::string first = random_formula(random, left, operators);
  return word + first + " " + random_formula(random, size - left, operators);
}

Lasso random_lasso(std::mt19937& random) {
  Lasso lasso{std::vector<unsigned>(1 + random() % 5)};
  for (unsigned& letter : lasso.letters) letter = random() % (1 << random_atoms);
  lasso.loop = random() % lasso.letters.size();
  return lasso;
}

TEST(Automaton, AcceptsTheLassosOnWhichTheFormulaIsFalse) {
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    Formulas formulas;
    const std::string text = random_formula(random, 2 + round % 9, "!&|ieXGFGFUWV");
    const FormulaId formula = formulas.parse(text);
    const Automaton automaton = refuting_automaton(formulas.builder, formula).value();
    const Acceptor acceptor = acceptor_of(formulas, automaton);
    for (int sample = 0; sample < 8; ++sample) {
      const Lasso lasso = random_lasso(random);
      ASSERT_NE(acceptor.accepts(lasso), formulas.truth(formula, lasso).front()) << text;
    }
  }
}

TEST(Automaton, AgreesWithLbtAndIsSmaller) {
  std::mt19937 random(2);
  std::size_t own_states = 0;
  std::size_t lbt_states = 0;
  for (int round = 0; round < 60; ++round) {
    Formulas formulas;
    const std::string text = random_formula(random, 2 + round % 6, "!&|ieXGFUV");
    const Automaton automaton = refuting_automaton(formulas.builder, formulas.parse(text)).value();
    const Acceptor own = acceptor_of(formulas, automaton);
    const std::optional<Acceptor> other = lbt_acceptor(formulas, "! " + text);
    if (!other && round == 0) GTEST_SKIP() << "lbt is not installed";
    ASSERT_TRUE(other) << text;
    own_states += own.size;
    lbt_states += other->size;
    for (int sample = 0; sample < 10; ++sample) {
      const Lasso lasso = random_lasso(random);
      ASSERT_EQ(own.accepts(lasso), other->accepts(lasso)) << text;
    }
  }
  EXPECT_LT(own_states, lbt_states);
}

TEST(Automaton, IsSmallAndNeedsCyclesOnlyForLiveness) {
  const std::vector<std::tuple<std::string, std::size_t, bool>> cases{
      {"G p0", 1, false},
      {"G | p0 & p1 ! p2", 1, false},
      {"W p0 p1", 1, false},
      {"G i p0 X p1", 2, false},
      {"G i p0 W p1 p2", 2, false},
      {"| G p0 F ! p0", 1, false},
      {"F p0", 1, true},
      {"G F p0", 2, true},
      {"F G p0", 2, true},
      {"G i p0 F p1", 2, true},
      {"i & G F p0 G F p1 G F p2", 4, true},
  };
  for (const auto& [text, most_states, needs_cycles] : cases) {
    Formulas formulas;
    const Automaton automaton = refuting_automaton(formulas.builder, formulas.parse(text)).value();
    EXPECT_LE(automaton.states.size(), most_states) << text;
    EXPECT_EQ(std::ranges::any_of(automaton.states, &Automaton::State::accepting), needs_cycles) << text;
    EXPECT_EQ(automaton.counts_steps, text.find('X') != std::string::npos) << text;
  }
}

TEST(Automaton, RefusesAnExponentialFormula) {
  std::string text = "G p0";
  for (int atom = 1; atom < 40; ++atom) text.insert(0, "| G p" + std::to_string(atom) + " ");
  Formulas formulas;
  EXPECT_FALSE(refuting_automaton(formulas.builder, formulas.parse(text)));
}

TEST(Premises, AreTheStateConditionsLeftOfImplications) {
  Formulas formulas;
  std::vector<std::string> texts;
  for (const Predicate& premise :
       premises(formulas.model, formulas.parse("& G i & p0 p1 F p2 i F p0 G i p2 p1"))) {
    texts.push_back(premise.text);
    EXPECT_TRUE(formulas.value(premise.condition, 0b111));
    EXPECT_FALSE(formulas.value(premise.condition, 0b001));
  }
  EXPECT_EQ(texts, (std::vector<std::string>{"& p0 p1", "p2"}));
}

}  // namespace
}  // namespace trawl
