#include <gtest/gtest.h>

#include <random>

#include "common/errors.hpp"
#include "coordinator/import/protocol/composition.hpp"
#include "coordinator/import/protocol/follower.hpp"
#include "coordinator/import/protocol/parser.hpp"
#include "worker/eval/evaluator.hpp"

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;

/// A letter for each action.
using Word = std::string;
using Language = std::set<Word>;

char letter(const Action& action) {
  return static_cast<char>('0' + 4 * (action.method[2] - 'a') + 2 * action.response + action.emits);
}

// The reference: sets of traces up to a length, straight from the definitions of the operators.

void shuffle(const Word& prefix, std::string_view left, std::string_view right, Language& out) {
  if (left.empty() || right.empty()) {
    out.insert(prefix + Word(left) + Word(right));
    return;
  }
  shuffle(prefix + left[0], left.substr(1), right, out);
  shuffle(prefix + right[0], left, right.substr(1), out);
}

Language apply(Kind kind, const Language& first, const Language& second, std::size_t length) {
  Language out;
  if (kind == Kind::alternative || kind == Kind::or_parallel) {
    out = first;
    out.insert(second.begin(), second.end());
    if (kind == Kind::alternative) return out;
  }
  for (const Word& left : first) {
    for (const Word& right : second) {
      if (left.size() + right.size() > length) continue;
      if (kind == Kind::parallel || kind == Kind::or_parallel) shuffle("", left, right, out);
      out.insert(left + right);
    }
  }
  return out;
}

Language traces(const Term& term, std::size_t length) {
  if (term.parts.empty()) return {term.kind == Kind::null ? "" : Word(1, letter(term.action))};
  Language all = traces(*term.parts[0], length);
  for (std::size_t i = 1; i < term.parts.size(); ++i)
    all = apply(term.kind, all, traces(*term.parts[i], length), length);
  if (term.kind != Kind::repeat) return all;
  Language rounds{""};
  for (std::size_t i = 0; i < length; ++i) rounds.merge(apply(Kind::sequence, rounds, all, length));
  return rounds;
}

class Generator {
 public:
  /// `accepting` is how many in ten events begin with `?`.
  Generator(unsigned seed, unsigned methods, unsigned accepting)
      : random_(seed), methods_(methods), accepting_(accepting) {}

  std::string protocol(unsigned events) {
    const std::string star = below(5) == 0 ? "*" : "";
    if (events > 1) {
      const unsigned left = 1 + below(events - 1);
      const char* operators[] = {" ; ", " ; ", " + ", " | ", " || "};
      std::string text = '(' + protocol(left);
      text += operators[below(5)];
      return text + protocol(events - left) + ')' + star;
    }
    if (below(12) == 0) return "NULL";
    std::string text = below(10) < accepting_ ? "?i." : "!i.";
    text += static_cast<char>('a' + below(methods_));
    const unsigned form = below(8);
    return text + (form < 3 ? "^" : form < 4 ? "$" : form < 7 ? "" : '{' + protocol(1) + '}') + star;
  }

 private:
  unsigned below(unsigned bound) { return random_() % bound; }

  std::mt19937 random_;
  unsigned methods_;
  unsigned accepting_;
};

TermPtr parse(Sources& sources, const std::string& text) {
  return parse_protocol(sources, {sources.add("test.bp", text)});
}

struct Followed {
  Language complete;
  Language owing;
  bool deterministic = true;
};

/// What the evaluator makes of every word up to `length`.
Followed follow_all(Model& model, Follower& follower, std::size_t length) {
  std::map<char, StmtId> steps;
  for (const Action& action : follower.alphabet()) steps[letter(action)] = follower.advance(action);
  Builder build(model);
  std::vector<StmtId> all;
  all.reserve(steps.size());
  for (const auto& [name, step] : steps) all.push_back(step);
  model.init = build.skip();
  model.step = build.choice(all);
  model.predicates.add({"final", follower.is_final()});
  const ExprId owes = model.predicates[model.predicates.add({"owes", follower.owes_response()})].condition;
  Evaluator evaluator(model);
  Followed result;
  std::vector<std::pair<Word, Context>> open{{"", evaluator.zero()}};
  while (!open.empty()) {
    const auto [word, context] = std::move(open.back());
    open.pop_back();
    if (evaluator.holds(follower.is_final(), context).is_true()) result.complete.insert(word);
    if (evaluator.holds(owes, context).is_true()) result.owing.insert(word);
    if (word.size() == length) continue;
    for (const auto& [name, step] : steps) {
      const auto outcomes = evaluator.run(step, context).list;
      result.deterministic &= outcomes.size() <= 1;
      for (const Outcome& outcome : outcomes) open.emplace_back(word + name, outcome.context);
    }
  }
  return result;
}

Followed follow_protocol(const std::string& text, std::uint64_t flat_states, std::size_t length) {
  Model model;
  const TermPtr term = parse(model.sources, text);
  Builder build(model);
  Follower follower(build, "test", shape_of(model.sources, term, flat_states));
  return follow_all(model, follower, length);
}

TEST(RandomProtocols, HaveTheTracesOfTheirDefinition) {
  constexpr std::size_t length = 5;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const std::string text = Generator(seed, 2 + seed % 14, 5).protocol(2 + seed % 4);
    SCOPED_TRACE(text);
    Sources sources;
    const TermPtr term = parse(sources, text);
    const Language expected = traces(*term, length);
    const Followed cut = follow_protocol(text, 0, length);
    const Followed flat = follow_protocol(text, UINT64_MAX, length);
    ASSERT_EQ(cut.complete, expected);
    ASSERT_EQ(flat.complete, expected);
    ASSERT_TRUE(cut.deterministic);
    ASSERT_EQ(cut.owing, flat.owing);
    ASSERT_EQ(traces(*parse(sources, text_of(*term)), length), expected);
  }
}

using StatePair = std::pair<std::uint32_t, std::uint32_t>;

/// Every trace of `part` is one of `whole`, and along the way `part` accepts whatever `whole` does.
void expect_within(const Automaton& part, const Automaton& whole) {
  std::set<StatePair> seen{{0, 0}};
  for (std::vector<StatePair> open{{0, 0}}; !open.empty();) {
    const Automaton::State& own = part.states[open.back().first];
    const Automaton::State& other = whole.states[open.back().second];
    open.pop_back();
    ASSERT_TRUE(other.final || !own.final);
    for (const auto& [action, edge] : other.edges)
      ASSERT_TRUE(action.emits || own.edges.contains(action)) << action.text();
    for (const auto& [action, edge] : own.edges) {
      ASSERT_TRUE(other.edges.contains(action)) << action.text();
      const StatePair next{edge.target, other.edges.at(action).target};
      if (seen.insert(next).second) open.push_back(next);
    }
  }
}

Language guided_traces(const Sources& sources, const Shrunk& shrunk, std::uint64_t number,
                       std::size_t length) {
  Model model{.sources = sources};
  Builder build(model);
  Follower guide(build, "guide", shrunk, build.constant(static_cast<std::int64_t>(number)));
  return follow_all(model, guide, length).complete;
}

TEST(RandomProtocols, ShrinkToAlternativesWithinTheFullEnvironment) {
  int shrunk_to_several = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    const std::string text = Generator(seed, 2 + seed % 9, 8).protocol(2 + seed % 4);
    SCOPED_TRACE(text);
    Sources sources;
    TermPtr full;
    try {
      full = full_environment(sources, parse(sources, text));
    } catch (const InputError&) {
      continue;
    }
    const ShrunkPtr shrunk = shrink(full);
    shrunk_to_several += shrunk->count > 1;
    const Automaton whole = determinise(sources, full);
    for (std::uint64_t number = 0; number < shrunk->count; number += 1 + shrunk->count / 12) {
      // Read back from its text, as a user would get it.
      const TermPtr alternative = parse(sources, text_of(*shrunk->alternative(number)));
      SCOPED_TRACE(text_of(*alternative));
      expect_within(determinise(sources, alternative), whole);
      if ((seed + number) % 32 != 0) continue;
      ASSERT_EQ(guided_traces(sources, *shrunk, number, 5), traces(*alternative, 5));
    }
  }
  EXPECT_GT(shrunk_to_several, 750);
}

/// Whether some state leads to none of `stops`.
template <class State>
bool some_never_stop(const std::map<State, std::vector<State>>& successors, std::set<State> stops) {
  for (std::size_t known = 0; std::exchange(known, stops.size()) != stops.size();) {
    for (const auto& [state, next] : successors) {
      for (const State& target : next) {
        if (stops.contains(target)) stops.insert(state);
      }
    }
  }
  return stops.size() < successors.size();
}

std::set<SiteKind> errors_by_definition(const Automaton& first, const Automaton& second) {
  std::set<SiteKind> errors;
  std::map<StatePair, std::vector<StatePair>> successors{{{0, 0}, {}}};
  std::set<StatePair> stops;
  for (std::vector<StatePair> open{{0, 0}}; !open.empty();) {
    const StatePair state = open.back();
    open.pop_back();
    const Automaton::State* sides[] = {&first.states[state.first], &second.states[state.second]};
    bool emits = false;
    for (const int side : {0, 1}) {
      for (const auto& [action, edge] : sides[side]->edges) {
        if (!action.emits) continue;
        emits = true;
        const auto accepted = sides[1 - side]->edges.find(action.inverse());
        if (accepted == sides[1 - side]->edges.end()) {
          errors.insert(SiteKind::bad_activity);
          stops.insert(state);
          continue;
        }
        StatePair next{edge.target, accepted->second.target};
        if (side == 1) std::swap(next.first, next.second);
        successors[state].push_back(next);
        if (successors.try_emplace(next).second) open.push_back(next);
      }
    }
    const bool finished = sides[0]->final && sides[1]->final;
    if (finished || !emits) stops.insert(state);
    if (!finished && !emits) errors.insert(SiteKind::no_activity);
  }
  if (some_never_stop(successors, stops)) errors.insert(SiteKind::divergence);
  return errors;
}

std::set<SiteKind> errors_of(const Model& model) {
  using Node = std::vector<trawl::Word>;
  Evaluator evaluator(model);
  std::set<SiteKind> errors;
  std::vector<Node> open{evaluator.pack(evaluator.run(model.init, evaluator.zero()).list.at(0).context)};
  std::map<Node, std::vector<Node>> successors{{open[0], {}}};
  std::set<Node> stops;
  while (!open.empty()) {
    const Node node = std::move(open.back());
    open.pop_back();
    const Context context = evaluator.unpack(node.data());
    if (evaluator.holds(model.predicates[model.agenda.stopped].condition, context).is_true())
      stops.insert(node);
    for (const Outcome& outcome : evaluator.run(model.step, context).list) {
      for (const LogEntry& entry : outcome.log) {
        if (entry.kind == LogEntry::Kind::finding) errors.insert(model.sites[SiteId{entry.id}].kind);
      }
      const Node next = successors[node].emplace_back(evaluator.pack(outcome.context));
      if (successors.try_emplace(next).second) open.push_back(next);
    }
  }
  if (some_never_stop(successors, stops)) errors.insert(SiteKind::divergence);
  return errors;
}

TEST(RandomProtocols, ComposeWithTheErrorsOfTheDefinition) {
  std::map<std::set<SiteKind>, int> verdicts;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Generator generator(seed, 2 + seed % 5, 5);
    const std::string shared = generator.protocol(2 + seed % 3);
    // The partner mirrors the protocol, and now and then has a part more or another count of rounds.
    const std::string texts[] = {shared, shared + " ; " + generator.protocol(1),
                                 shared + " + " + generator.protocol(1),
                                 shared + " ; (!i.o^ ; !i.o^)* ; !i.o^"};
    const std::string own = seed % 4 == 3 ? shared + " ; (!i.o^ ; !i.o^)*" : shared;
    SCOPED_TRACE(own + "  with the inverse of  " + texts[seed % 4]);
    Model model;
    const TermPtr first = parse(model.sources, own);
    const TermPtr second = inverted(parse(model.sources, texts[seed % 4]));
    Composition composition = bound_by_names({{"first", first}, {"second", second}});
    composition.flat_states = 0;
    lower_composition(composition, model);
    const auto expected =
        errors_by_definition(determinise(model.sources, first), determinise(model.sources, second));
    ASSERT_EQ(errors_of(model), expected);
    ++verdicts[expected];
  }
  EXPECT_GT(verdicts[{}], 20);
  for (const SiteKind kind : {SiteKind::bad_activity, SiteKind::no_activity, SiteKind::divergence})
    EXPECT_GT(verdicts[{kind}], 5);
}

}  // namespace
}  // namespace trawl::protocol
