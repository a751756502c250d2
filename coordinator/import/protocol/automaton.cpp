#include "coordinator/import/protocol/automaton.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace trawl::protocol {
namespace {

using Kind = Term::Kind;
using Id = std::uint32_t;

/// Bounds the time and the memory spent on a term whose states are few but large.
constexpr std::uint64_t max_work = 30'000'000;

/// What is left of a protocol after some events: Antimirov's partial derivatives, each made once. The
/// operands of `|` are a sorted multiset, so n equal operands make a polynomial number of them.
class Residuals {
 public:
  struct Move {
    const Term* event;
    Id rest;
    auto operator<=>(const Move&) const = default;
  };

  Residuals(const Sources& sources, Position position) : sources_(sources), position_(position) {
    make(Kind::null, {});
  }

  Id of(const Term& term) {
    if (term.kind == Kind::event) return add({.kind = Kind::event, .event = &term});
    std::vector<Id> parts;
    std::map<std::string, Id> twins;
    for (const TermPtr& part : term.parts) {
      const Id own = of(*part);
      parts.push_back(term.is_parallel() && !has_variants(*part)
                          ? twins.try_emplace(text_of(*part), own).first->second
                          : own);
    }
    if (!term.is_sequence()) return make(term.kind, std::move(parts));
    Id rest = done;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) rest = make(Kind::sequence, {*part, rest});
    return rest;
  }

  [[nodiscard]] bool nullable(Id id) const { return nodes_[id].nullable; }

  const std::vector<Move>& moves(Id id) {
    if (!nodes_[id].moves) {
      std::vector<Move> found = derive(id);
      std::ranges::sort(found);
      found.erase(std::unique(found.begin(), found.end()), found.end());
      nodes_[id].moves = std::move(found);
    }
    spend(nodes_[id].moves->size());
    return *nodes_[id].moves;
  }

  [[noreturn]] void refuse() const {
    sources_.fail(position_,
                  fmt::format("the events so far do not tell where in this part the protocol is, and keeping "
                              "track takes more than the limit of {} states; give its operands different "
                              "methods, or factor out what its branches share",
                              max_automaton_states));
  }

 private:
  static constexpr Id done = 0;

  struct Node {
    Kind kind;
    std::vector<Id> parts;
    const Term* event = nullptr;
    bool nullable = false;
    std::optional<std::vector<Move>> moves;
  };

  static bool has_variants(const Term& term) {
    return std::ranges::any_of(term.alphabet, [](const Action& action) { return action.variant != 0; });
  }

  void spend(std::uint64_t work) {
    work_ += work;
    if (work_ > max_work) refuse();
  }

  Id add(Node node) {
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  Id make(Kind kind, std::vector<Id> parts) {
    spend(8 + parts.size() / 4);
    if (kind == Kind::sequence || kind == Kind::parallel) {
      std::erase(parts, done);
      if (parts.size() <= 1) return parts.empty() ? done : parts[0];
    }
    if (kind != Kind::sequence) std::ranges::sort(parts);
    const auto [entry, added] = known_.try_emplace({kind, parts}, nodes_.size());
    if (!added) return entry->second;
    const auto count = std::ranges::count_if(parts, [&](Id part) { return nullable(part); });
    const bool needs_one = kind == Kind::alternative || kind == Kind::or_parallel;
    const bool is_nullable = kind == Kind::repeat || (needs_one ? count > 0 : count == std::ssize(parts));
    return add({.kind = kind, .parts = std::move(parts), .nullable = is_nullable});
  }

  std::vector<Move> derive(Id id) {
    std::vector<Move> found;
    const auto add_moves = [&](Id from, Id then) {
      for (const Move& move : moves(from))
        found.push_back({move.event, make(Kind::sequence, {move.rest, then})});
    };
    const Node* node = &nodes_[id];
    switch (node->kind) {
      case Kind::event: return {{node->event, done}};
      case Kind::parallel:
      case Kind::or_parallel: return interleave(*node);
      case Kind::sequence:
        // A long sequence is a chain to the right, which is walked without recursion.
        for (; node->kind == Kind::sequence; node = &nodes_[id = node->parts[1]]) {
          add_moves(node->parts[0], node->parts[1]);
          if (!nullable(node->parts[0])) return found;
        }
        add_moves(id, done);
        return found;
      default:
        for (const Id part : node->parts) add_moves(part, node->kind == Kind::repeat ? id : done);
        return found;
    }
  }

  std::vector<Move> interleave(const Node& node) {
    std::vector<Id> others = node.parts;
    if (node.kind == Kind::or_parallel) {
      for (Id& other : others) other = nullable(other) ? other : make(Kind::alternative, {done, other});
    }
    std::vector<Move> found;
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (i > 0 && node.parts[i] == node.parts[i - 1]) continue;
      for (const Move& move : moves(node.parts[i])) {
        std::vector<Id> parts = others;
        parts[i] = move.rest;
        found.push_back({move.event, make(Kind::parallel, std::move(parts))});
      }
    }
    return found;
  }

  const Sources& sources_;
  Position position_;
  std::deque<Node> nodes_;
  std::map<std::pair<Kind, std::vector<Id>>, Id> known_;
  std::uint64_t work_ = 0;
};

Automaton subsets(Residuals& residuals, Id start) {
  Automaton automaton;
  std::map<std::set<Id>, std::uint32_t> numbers{{{start}, 0}};
  for (std::deque queue{&numbers.begin()->first}; !queue.empty(); queue.pop_front()) {
    Automaton::State& state = automaton.states.emplace_back();
    std::map<Action, std::set<Id>> targets;
    for (const Id member : *queue.front()) {
      state.final |= residuals.nullable(member);
      for (const auto& [event, rest] : residuals.moves(member)) {
        targets[event->action].insert(rest);
        Position& first = state.edges.try_emplace(event->action, 0, event->position).first->second.position;
        first = std::min(first, event->position);
      }
    }
    for (auto& [action, members] : targets) {
      const auto [entry, added] = numbers.try_emplace(std::move(members), numbers.size());
      if (added) queue.push_back(&entry->first);
      state.edges[action].target = entry->second;
    }
    if (numbers.size() > max_automaton_states) residuals.refuse();
  }
  return automaton;
}

/// Moore's refinement. Positions tell most states apart at once; where it is slow, nothing is merged.
Automaton merged(Automaton automaton) {
  constexpr std::size_t most_visits = 2'000'000;
  const std::size_t count = automaton.states.size();
  std::vector<std::uint32_t> classes(count);
  for (std::size_t visits = 0; visits < most_visits; visits += count) {
    Automaton quotient;
    std::map<std::vector<std::uint32_t>, std::uint32_t> numbers;
    std::vector<std::uint32_t> finer;
    for (Automaton::State state : automaton.states) {
      std::vector<std::uint32_t> signature{state.final};
      for (auto& [action, edge] : state.edges) {
        edge.target = classes[edge.target];
        signature.insert(signature.end(), {action.response, action.variant, edge.target, edge.position.line,
                                           edge.position.column});
      }
      const auto [entry, added] = numbers.try_emplace(std::move(signature), numbers.size());
      finer.push_back(entry->second);
      if (added) quotient.states.push_back(std::move(state));
    }
    if (finer == classes) return quotient;
    if (numbers.size() == count) break;
    classes = std::move(finer);
  }
  return automaton;
}

}  // namespace

Automaton determinise(const Sources& sources, const TermPtr& term) {
  Residuals residuals(sources, term->position);
  return merged(subsets(residuals, residuals.of(*term)));
}

}  // namespace trawl::protocol
