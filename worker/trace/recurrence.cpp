#include "worker/trace/recurrence.hpp"

#include <algorithm>

#include "common/node/layout.hpp"

namespace trawl {
namespace {

/// Looks for a set of valuations that holds the loop's start and that the loop maps into itself.
///
/// The cells that change from round to round become unknowns, and the loop runs once on those. Cells that
/// nothing reads then leave no condition at all. Otherwise a few sets are tried: each cell keeps to the side
/// that it moved to; the loop's own guards hold; both.
class RecurrentSet {
 public:
  RecurrentSet(Executor& executor, const Context& start, const Context& end, std::span<const Move> loop)
      : executor_(executor), terms_(executor.terms()), start_(start), end_(end), loop_(loop) {}

  bool exists() {
    constexpr int max_widenings = 8;
    widen(end_);
    for (int round = 0; round < max_widenings; ++round) {
      if (!generalise() || !run_loop()) return false;
      if (!widen(context_)) return is_closed();
    }
    return false;
  }

 private:
  [[nodiscard]] const Variable& variable_of(std::uint32_t cell) const {
    return executor_.model().variables[executor_.evaluator().cells().variable[cell]];
  }
  [[nodiscard]] Value symbol(std::uint32_t number) const {
    return Value::symbol(number, variable_of(varying_[number]).sort);
  }

  /// Adds the cells in which `context` differs from the start. False if there are no new ones.
  bool widen(const Context& context) {
    std::vector<bool> varies(start_.cells.size());
    for (const std::uint32_t cell : varying_) varies[cell] = true;
    const std::size_t before = varying_.size();
    for (std::uint32_t cell = 0; cell < start_.cells.size(); ++cell) {
      if (!varies[cell] && context.cells[cell] != start_.cells[cell]) varying_.push_back(cell);
    }
    return varying_.size() > before;
  }

  bool generalise() {
    context_ = start_;
    valuation_.clear();
    for (const std::uint32_t cell : varying_) {
      const Variable& variable = variable_of(cell);
      if (variable.role == Role::control) return false;
      valuation_[context_.symbols] = start_.cells[cell];
      const Value unknown = context_.cells[cell] = symbol(context_.symbols++);
      if (variable.sort != Sort::integer) continue;
      const auto bound = [&](TermKind kind, std::int64_t limit) {
        context_.path.push_back(terms_.compare(kind, unknown, terms_.integer(limit)));
      };
      if (variable.range.low != INT64_MIN) bound(TermKind::greater_equal, variable.range.low);
      if (variable.range.high != INT64_MAX) bound(TermKind::less_equal, variable.range.high);
    }
    ranges_ = context_.path;
    return true;
  }

  bool run_loop() {
    accepted_ = Value::boolean(false);
    return std::ranges::all_of(loop_, [&](const Move& move) {
      accepted_ = terms_.either(accepted_, accepting(executor_, context_));
      return take(move);
    });
  }

  /// Takes the outcome that the trace's own values take.
  bool take(const Move& move) {
    std::uint32_t passed = 0;
    for (Outcome& outcome : executor_.run(1, context_).list) {
      if (executor_.fired(outcome) != move.fired) continue;
      Valuation extended = valuation_;
      if (!executor_.bind(outcome, move.inputs, extended, context_.path.size())) continue;
      if (passed++ != move.choice) continue;
      valuation_ = std::move(extended);
      context_ = std::move(outcome.context);
      forget_deep_values();
      return !outcome.faulted;
    }
    return false;
  }

  /// A counter that wraps grows a term at every step of a long loop. Any value at all may stand for it.
  void forget_deep_values() {
    constexpr std::uint32_t max_depth = 32;
    for (std::uint32_t cell = 0; cell < context_.cells.size(); ++cell) {
      Value& value = context_.cells[cell];
      if (!value.is_term() || value.term().depth <= max_depth) continue;
      valuation_[context_.symbols] = executor_.evaluator().under(valuation_, value);
      value = Value::symbol(context_.symbols++, variable_of(cell).sort);
      forgot_ = true;
    }
  }

  bool is_closed() {
    const std::span guards = std::span(context_.path).subspan(ranges_.size());
    const Value enabled = terms_.both(terms_.conjunction(guards), accepted_);
    // The stand-ins are not inputs, so no guard may count on their values.
    if (enabled.is_true() || forgot_) return enabled.is_true();
    Value guarded = Value::boolean(true);
    for (const Value guard : guards) {
      if (symbols_end(guard) <= varying_.size()) guarded = terms_.both(guarded, guard);
    }
    const Value sides = sides_moved_to();
    const Value sets[] = {Value::boolean(true), sides, guarded, terms_.both(sides, guarded)};
    return std::ranges::any_of(sets, [&](Value set) { return maps_into_itself(set, enabled); });
  }

  Value sides_moved_to() {
    std::vector<Value> bounds;
    for (std::uint32_t number = 0; number < varying_.size(); ++number) {
      const Sort sort = variable_of(varying_[number]).sort;
      const Value before = start_.cells[varying_[number]];
      const Value after = end_.cells[varying_[number]];
      if (sort != Sort::integer && sort != Sort::rational) continue;
      const TermKind side =
          compare_numbers(after, before) >= 0 ? TermKind::greater_equal : TermKind::less_equal;
      bounds.push_back(terms_.compare(side, symbol(number), before));
    }
    return terms_.conjunction(bounds);
  }

  /// Whether from each valuation in `set` some inputs lead round the loop and back into `set`.
  bool maps_into_itself(Value set, Value enabled) {
    const Value again =
        terms_.substitute(set, [&](Value old) { return context_.cells[varying_[old.number()]]; });
    const Value returns[] = {terms_.both(enabled, again)};
    return executor_.evaluator().solver().avoidable(ranges_, set, returns, varying_.size()) == Answer::no;
  }

  Executor& executor_;
  Terms& terms_;
  const Context& start_;
  const Context& end_;
  std::span<const Move> loop_;

  std::vector<std::uint32_t> varying_;  // The cell of each symbol, by its number.
  std::vector<Value> ranges_;
  Context context_;
  Valuation valuation_;
  Value accepted_;
  bool forgot_ = false;
};

}  // namespace

bool repeats_for_ever(Executor& executor, const Context& start, const Context& end,
                      std::span<const Move> loop) {
  if (loop.empty() || start.cells == end.cells) return !loop.empty();
  if (node_format(executor.model()).symbolic()) return RecurrentSet(executor, start, end, loop).exists();

  // The evaluator takes no unknowns in a concrete model. One unbounded cell, after all others, lifts that.
  Model opened = executor.model();
  opened.variables.add({.name = "unbounded", .role = Role::scratch});
  Executor symbolic(opened);
  const auto extended = [](Context context) { return context.cells.emplace_back(), context; };
  return RecurrentSet(symbolic, extended(start), extended(end), loop).exists();
}

Value accepting(Executor& executor, const Context& context) {
  const Model& model = executor.model();
  if (model.recurrence == none<PredicateId>) return Value::boolean(false);
  return executor.evaluator().holds(model.predicates[model.recurrence].condition, context);
}

}  // namespace trawl
