// A tableau in the manner of Couvreur: a state is a set of obligations, and an edge notes which `until`s it
// puts off. A run is accepted if it puts off none of them for ever.

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "common/temporal/automaton.hpp"
#include "common/temporal/normal_form.hpp"

namespace trawl {
namespace {

using Id = NormalForm::Id;
using Kind = NormalForm::Kind;

/// Bounds the time to a refusal: about a second.
constexpr std::uint64_t max_work = 100'000'000;
struct TooLarge {};

template <class Item>
std::vector<Item> united(const std::vector<Item>& a, const std::vector<Item>& b) {
  std::vector<Item> result;
  std::ranges::set_union(a, b, std::back_inserter(result));
  return result;
}

/// One way to meet some obligations. All three lists ascend.
struct Way {
  std::vector<std::uint32_t> guard;
  std::vector<Id> next;
  std::vector<Id> put_off;

  [[nodiscard]] std::size_t size() const { return guard.size() + next.size() + put_off.size(); }

  [[nodiscard]] bool asks_no_more_than(const Way& other) const {
    return std::ranges::includes(other.guard, guard) && std::ranges::includes(other.next, next) &&
           std::ranges::includes(other.put_off, put_off);
  }
};
using Ways = std::vector<Way>;

class Tableau {
 public:
  Tableau(const NormalForm& formulas, Id root) : formulas_(&formulas) {
    state_of({root});
    for (std::uint32_t state = 0; state < obligations_.size(); ++state) expand(state);
  }

  /// Each state is paired with a count of the `until`s of its component that were met since it last accepted.
  std::vector<Automaton::State> degeneralised() {
    const Components components(targets_);
    const std::vector<std::vector<Id>> pending = pending_by_component(components);
    std::vector<std::pair<std::uint32_t, std::size_t>> pairs{{0, 0}};
    std::map<std::pair<std::uint32_t, std::size_t>, std::uint32_t> numbers{{pairs[0], 0}};
    std::vector<Automaton::State> states;
    while (states.size() < pairs.size()) {
      const auto [source, level] = pairs[states.size()];
      const std::vector<Id>& untils = pending[components.of[source]];
      Automaton::State& state = states.emplace_back(Automaton::State{.accepting = level == untils.size()});
      for (std::size_t i = 0; i < ways_[source].size(); ++i) {
        const Way& way = ways_[source][i];
        const std::uint32_t target = targets_[source][i];
        std::size_t met = state.accepting ? 0 : level;
        while (met < untils.size() && !std::ranges::binary_search(way.put_off, untils[met])) ++met;
        if (components.of[target] != components.of[source]) met = 0;
        const auto [entry, added] = numbers.try_emplace({target, met}, pairs.size());
        if (added) pairs.push_back(entry->first);
        state.edges.push_back(
            {obligations_[target].empty() ? Automaton::accept_all : entry->second, way.guard});
      }
      spend(state.edges.size() * state.edges.size());
      if (pairs.size() > max_automaton_states) throw TooLarge{};
    }
    return states;
  }

 private:
  void spend(std::uint64_t work) {
    work_ += work;
    if (work_ > max_work) throw TooLarge{};
  }

  [[nodiscard]] std::vector<std::vector<Id>> pending_by_component(const Components& components) const {
    std::vector<std::vector<Id>> pending(components.cyclic.size());
    for (std::uint32_t source = 0; source < targets_.size(); ++source) {
      const std::uint32_t component = components.of[source];
      for (std::size_t i = 0; i < targets_[source].size(); ++i) {
        if (components.of[targets_[source][i]] != component) continue;
        pending[component] = united(pending[component], ways_[source][i].put_off);
      }
    }
    return pending;
  }

  void split(Id id, std::set<Id>& conjuncts) const {
    const NormalForm::Node& node = (*formulas_)[id];
    if (node.kind == Kind::conjunction) {
      split(node.left, conjuncts);
      split(node.right, conjuncts);
    } else if (node != NormalForm::Node{Kind::constant, 1}) {
      conjuncts.insert(id);
    }
  }

  std::uint32_t state_of(const std::vector<Id>& next) {
    std::set<Id> wanted;
    for (const Id id : next) split(id, wanted);
    // A `release` asks for its right side anyway, so `[]<>p` needs no second state that also holds `<>p`.
    std::set<Id> implied;
    for (const Id id : wanted) {
      if ((*formulas_)[id].kind == Kind::release) split((*formulas_)[id].right, implied);
    }
    std::vector<Id> kept;
    std::ranges::set_difference(wanted, implied, std::back_inserter(kept));
    spend(20 * wanted.size());
    const auto [entry, added] = numbers_.try_emplace(kept, obligations_.size());
    if (added) obligations_.push_back(std::move(kept));
    if (obligations_.size() > max_automaton_states) throw TooLarge{};
    return entry->second;
  }

  void expand(std::uint32_t state) {
    Ways ways{Way{}};
    for (const Id id : obligations_[state]) ways = both(ways, ways_of(id));
    targets_.emplace_back();
    for (const Way& way : ways) targets_.back().push_back(state_of(way.next));
    ways_.push_back(std::move(ways));
  }

  void insert(Ways& ways, Way way) {
    spend(20);
    // A comparison may read both ways to their ends, which counts once they are long.
    for (const Way& other : ways) spend(2 + (way.size() + other.size()) / 32 * 8);
    if (std::ranges::any_of(ways, [&](const Way& other) { return other.asks_no_more_than(way); })) return;
    std::erase_if(ways, [&](const Way& other) { return way.asks_no_more_than(other); });
    ways.push_back(std::move(way));
  }

  Ways either(Ways first, const Ways& second) {
    for (const Way& way : second) insert(first, way);
    return first;
  }

  Ways both(const Ways& first, const Ways& second) {
    const auto opposite = [](std::uint32_t a, std::uint32_t b) { return (a ^ 1) == b; };
    Ways result;
    for (const Way& a : first) {
      spend(4 * second.size());
      for (const Way& b : second) {
        std::vector<std::uint32_t> guard = united(a.guard, b.guard);
        if (std::ranges::adjacent_find(guard, opposite) != guard.end()) continue;
        insert(result, {std::move(guard), united(a.next, b.next), united(a.put_off, b.put_off)});
      }
    }
    return result;
  }

  const Ways& ways_of(Id id) {
    if (const auto known = expansions_.find(id); known != expansions_.end()) return known->second;
    const NormalForm::Node& node = (*formulas_)[id];
    Ways ways;
    if (node.kind == Kind::constant) {
      ways.resize(node.value);
    } else if (node.kind == Kind::literal) {
      ways = {Way{.guard = {node.value}}};
    } else if (node.kind == Kind::next) {
      ways = {Way{.next = {node.left}}};
    } else {
      const Ways& left = ways_of(node.left);
      const Ways& right = ways_of(node.right);
      if (node.kind == Kind::conjunction) ways = both(left, right);
      if (node.kind == Kind::disjunction) ways = either(left, right);
      if (node.kind == Kind::until) ways = either(right, both(left, {Way{.next = {id}, .put_off = {id}}}));
      if (node.kind == Kind::release) ways = both(right, either(left, {Way{.next = {id}}}));
    }
    return expansions_[id] = std::move(ways);
  }

  const NormalForm* formulas_;
  std::map<Id, Ways> expansions_;
  std::map<std::vector<Id>, std::uint32_t> numbers_;
  std::vector<std::vector<Id>> obligations_;
  std::vector<Ways> ways_;
  Graph targets_;  ///< Of each way of each state.
  std::uint64_t work_ = 0;
};

}  // namespace

std::optional<Automaton> refuting_automaton(Builder& builder, FormulaId formula) {
  NormalForm formulas(builder);
  const Id root = formulas.convert(formula, true);
  Automaton automaton{.atoms = formulas.atoms(), .counts_steps = formulas.counts_steps()};
  try {
    automaton.states = Tableau(formulas, root).degeneralised();
  } catch (const TooLarge&) {
    return std::nullopt;
  }
  simplify(automaton);
  return automaton;
}

}  // namespace trawl
