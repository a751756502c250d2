#include "worker/change/distinction.hpp"

#include <algorithm>
#include <set>

#include "worker/change/spell_step.hpp"
#include "worker/solver/inclusion.hpp"

namespace trawl {
namespace {

/// The follower numbers its unknowns from here, above the leader's.
constexpr std::uint32_t first_own_symbol = 1024;
/// The most contexts that the follower may be in at once, and the most cells in one layer of the search.
constexpr std::size_t most_followers = 256;
constexpr std::size_t most_cells = 1 << 24;

Value same_value(Terms& terms, Value a, Value b) {
  if (a == b || (a.is_constant() && b.is_constant())) return Value::boolean(a == b);
  const auto kind = [](Value value) { return value.sort() == Sort::rational ? Sort::integer : value.sort(); };
  if (a.is_small()) std::swap(a, b);
  if (b.is_small() ? kind(a) == Sort::text : kind(a) != kind(b)) return Value::boolean(false);
  return terms.equal(a, b, a.sort());
}

/// One version leads, breadth first. Each of its runs goes with all contexts that the other can be in after
/// a run that looks the same. Their paths hold only what the follower has assumed.
class Chase {
 public:
  Chase(const Model& leader, const Model& follower, const DiffLimits& limits)
      : leader_(leader, follower),
        follower_(follower, leader),
        limits_(limits),
        // Widened clocks tell apart only what the leader's own guards do.
        complete_(std::ranges::count(leader.variables, Role::clock, &Variable::role) == 0) {
    Context start = follower_.evaluator.zero();
    start.symbols = first_own_symbol;
    layer_.push_back({leader_.evaluator.zero(), {start}, none_before});
  }

  [[nodiscard]] bool over() const { return layer_.empty(); }
  [[nodiscard]] bool complete() const { return complete_ && over(); }

  /// Takes every run one step further.
  std::optional<Distinction> advance() {
    cells_ = 0;
    for (const Node& node : std::exchange(layer_, {})) {
      if (history_.size() > limits_.nodes || cells_ > most_cells || limits_.must_stop()) {
        complete_ = false;
        layer_.clear();
        break;
      }
      if (auto found = expand(node)) return found;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t none_before = SIZE_MAX;

  struct Node {
    Context lead;
    std::vector<Context> followers;
    std::size_t step;
  };
  struct PastStep {
    std::size_t before;
    std::vector<LogEntry> log;
  };
  struct Reply {
    Context context;
    Sight sight;
  };

  std::optional<Distinction> expand(const Node& node) {
    const bool starts = node.step == none_before;
    std::optional<std::vector<Reply>> replies;
    const Sight before = leader_.see(node.lead);
    Outcomes outcomes = leader_.evaluator.run(starts ? leader_.model.init : leader_.model.step, node.lead);
    complete_ &= !outcomes.cut;
    for (Outcome& outcome : outcomes.list) {
      if (leader_.outgrows(outcome) || outcome.context.symbols >= first_own_symbol) {
        complete_ = false;
        continue;
      }
      Sight sight = leader_.see(outcome);
      if (!starts && sight == before) {
        go_on(node, outcome, node.followers);
        continue;
      }
      if (!replies) replies = replies_to(node);
      if (!replies) {
        complete_ = false;
        break;
      }
      sight.values = leader_.carry(sight.values, follower_);
      if (auto found = match(node, outcome, sight, *replies)) return found;
    }
    return std::nullopt;
  }

  /// All that the follower can do after any number of unseen steps, staying put included. Empty past a limit.
  std::optional<std::vector<Reply>> replies_to(const Node& node) {
    const bool starts = node.step == none_before;
    const std::vector<Value> path = leader_.carry(node.lead.path, follower_);
    std::vector<Reply> replies;
    std::vector<Context> open = node.followers;
    std::set<std::vector<Word>> seen;
    for (std::size_t next = 0; next < open.size(); ++next) {
      Context context = open[next];
      if (!seen.insert(identity(context)).second) continue;
      if (seen.size() > most_followers) return std::nullopt;
      const Sight before = follower_.see(context);
      if (!starts) replies.push_back({context, before});
      context.path.insert(context.path.begin(), path.begin(), path.end());
      Outcomes outcomes =
          follower_.evaluator.run(starts ? follower_.model.init : follower_.model.step, context);
      if (outcomes.cut) return std::nullopt;
      for (Outcome& outcome : outcomes.list) {
        if (follower_.outgrows(outcome)) return std::nullopt;
        Sight sight = follower_.see(outcome);
        outcome.context.path.erase(outcome.context.path.begin(),
                                   outcome.context.path.begin() + std::ssize(path));
        if (!starts && sight == before) {
          open.push_back(std::move(outcome.context));
        } else {
          replies.push_back({std::move(outcome.context), std::move(sight)});
        }
      }
    }
    return replies;
  }

  std::optional<Distinction> match(const Node& node, Outcome& outcome, const Sight& sight,
                                   const std::vector<Reply>& replies) {
    Terms& terms = follower_.evaluator.terms();
    Solver& solver = follower_.evaluator.solver();
    const Context lead{.path = leader_.carry(outcome.context.path, follower_)};
    std::vector<Context> followers;
    Value unmatched = Value::boolean(true);
    for (const Reply& reply : replies) {
      const Value condition = agreement(sight, reply);
      if (condition.is_false()) continue;
      std::vector<Value> own;
      terms.collect_symbols({&condition, 1}, own);
      std::erase_if(own, [](Value symbol) { return symbol.number() < first_own_symbol; });
      if (!condition.is_true() && solver.satisfiable(lead.path, condition) == Answer::no) continue;
      unmatched =
          terms.both(unmatched, condition.is_true() ? Value::boolean(false) : never(terms, condition, own));
      if (!sight.faulted) followers.push_back(follow(reply.context, sight, condition));
    }
    if (!unmatched.is_false() &&
        (unmatched.is_true() || solver.satisfiable(lead.path, unmatched) != Answer::no)) {
      if (const auto valuation = follower_.evaluator.witness(lead, unmatched))
        return spell(node, outcome, *valuation);
      complete_ = false;
    }
    if (!followers.empty()) go_on(node, outcome, std::move(followers));
    return std::nullopt;
  }

  Value agreement(const Sight& sight, const Reply& reply) {
    Terms& terms = follower_.evaluator.terms();
    const Sight& other = reply.sight;
    if (sight.faulted != other.faulted || sight.states != other.states || sight.events != other.events)
      return Value::boolean(false);
    Value all = terms.conjunction(reply.context.path);
    for (std::size_t i = 0; i < sight.values.size() && !all.is_false(); ++i)
      all = terms.both(all, same_value(terms, sight.values[i], other.values[i]));
    return all;
  }

  Context follow(Context context, const Sight& sight, Value condition) const {
    for (std::size_t i = 0; i < follower_.shared_cells.size(); ++i)
      context.cells[follower_.shared_cells[i]] = sight.values[1 + i];
    context.path.clear();
    if (is(condition, TermKind::conjunction)) {
      context.path.assign(condition.term().parts().begin(), condition.term().parts().end());
    } else if (!condition.is_true()) {
      context.path.push_back(condition);
    }
    return context;
  }

  static std::vector<Word> identity(const Context& context) {
    std::vector<Word> words;
    for (const auto* values : {&context.cells, &context.path}) {
      for (const Value value : *values) words.push_back(value.bits());
    }
    return words;
  }

  /// Its cells but the shared ones, which are the leader's. Empty if one of them is unknown.
  [[nodiscard]] std::vector<Word> own_cells(const Context& context) const {
    Context own{.cells = context.cells};
    for (const std::uint32_t cell : follower_.shared_cells) own.cells[cell] = Value();
    return std::ranges::all_of(own.cells, &Value::is_constant) ? identity(own) : std::vector<Word>{};
  }

  void go_on(const Node& node, Outcome& outcome, std::vector<Context> followers) {
    std::set<std::vector<Word>> distinct;
    std::erase_if(followers,
                  [&](const Context& context) { return !distinct.insert(identity(context)).second; });
    distinct.clear();
    for (const Context& context : followers) distinct.insert(own_cells(context));
    // One of them always matches, so if they are all alike, what they assumed says nothing more.
    if (distinct.size() == 1 && !distinct.begin()->empty()) {
      followers.resize(1);
      followers[0].path.clear();
      followers[0].symbols = first_own_symbol;
    }
    const auto is_plain = [](const Context& context) { return context.path.empty(); };
    if (!distinct.begin()->empty() && std::ranges::all_of(followers, is_plain)) {
      std::vector<Word> key = leader_.evaluator.pack(outcome.context);
      for (const std::vector<Word>& cells : distinct)
        key.push_back(numbers_.try_emplace(cells, numbers_.size()).first->second);
      if (!seen_.insert(std::move(key)).second) return;
    }
    cells_ += (1 + followers.size()) * (outcome.context.cells.size() + outcome.context.path.size());
    history_.push_back({node.step, std::move(outcome.log)});
    layer_.push_back({std::move(outcome.context), std::move(followers), history_.size() - 1});
  }

  Distinction spell(const Node& node, const Outcome& last, const Valuation& valuation) {
    const auto fixed = [&](Value value) {
      return follower_.evaluator.under(valuation, leader_.carry({&value, 1}, follower_)[0]);
    };
    Distinction found{.steps = {spell_step(leader_.model, last.log, fixed)}};
    for (std::size_t at = node.step; at != none_before; at = history_[at].before)
      found.steps.push_back(spell_step(leader_.model, history_[at].log, fixed));
    std::ranges::reverse(found.steps);
    return found;
  }

  Onlooker leader_;
  Onlooker follower_;
  const DiffLimits& limits_;
  bool complete_;
  std::vector<Node> layer_;
  std::size_t cells_ = 0;
  std::vector<PastStep> history_;
  std::map<std::vector<Word>, Word> numbers_;
  std::set<std::vector<Word>> seen_;
};

}  // namespace

DistinctionSearch distinguish(const Model& old_model, const Model& new_model, const DiffLimits& limits) {
  Chase from_new(new_model, old_model, limits);
  Chase from_old(old_model, new_model, limits);
  for (std::uint64_t depth = 0; depth <= limits.depth && !(from_new.over() && from_old.over()); ++depth) {
    for (Chase* chase : {&from_new, &from_old}) {
      std::optional<Distinction> found = chase->advance();
      if (!found) continue;
      found->in_new = chase == &from_new;
      return {std::move(found)};
    }
  }
  return {.complete = from_new.complete() && from_old.complete()};
}

}  // namespace trawl
