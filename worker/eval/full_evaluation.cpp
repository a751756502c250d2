#include <algorithm>
#include <unordered_map>
#include <utility>

#include "worker/eval/expressions.hpp"

namespace trawl {

/// Evaluates one expression bottom up, each part to its value and the conditions of its faults.
class FullEvaluation {
 public:
  explicit FullEvaluation(Expressions& owner)
      : owner_(owner), model_(owner.model_), terms_(owner.terms_), cells_(owner.store_.cells) {}

  Evaluated run(ExprId root) {
    start(root);
    while (!tasks_.empty()) {
      Task& task = tasks_.back();
      const Expr& expr = model_.exprs[task.id];
      const std::size_t done = results_.size() - task.first_result;
      if (done == expr.operands.size() || expr.operands[done] == none<ExprId>) {
        finish();
      } else if (guard(expr, done, task.first_result).is_false()) {
        results_.emplace_back();
      } else {
        start(expr.operands[done]);
      }
    }
    return std::move(results_.back());
  }

 private:
  static constexpr std::size_t max_faults = 1024;
  static constexpr Value yes = Value::boolean(true);

  struct Task {
    ExprId id;
    std::size_t first_result;
    Value shadowed;  // What the variable of a quantifier held before.
  };

  static bool binds(const Expr& expr) { return expr.op == Op::exists || expr.op == Op::forall; }
  [[nodiscard]] const Expressions::Node& node(ExprId id) const { return owner_.nodes_[index_of(id)]; }

  void start(ExprId id) {
    if (const auto found = known_.find(id); found != known_.end()) return results_.push_back(found->second);
    if (const Value value = owner_.quickly(id); value != Expressions::undecided) {
      return results_.push_back({value, {}});
    }
    tasks_.push_back({id, results_.size(), Value()});
    const Expr& expr = model_.exprs[id];
    if (!binds(expr)) return;
    const Value variable = Value::bound(index_of(expr.variable), model_.variables[expr.variable].sort);
    tasks_.back().shadowed = std::exchange(cells_[node(id).first], variable);
    known_.clear();
    ++binders_;
  }

  /// Where operand `position` is evaluated at all.
  Value guard(const Expr& expr, std::size_t position, std::size_t first_result) {
    const bool lazy = expr.op == Op::logical_and || expr.op == Op::logical_or || expr.op == Op::conditional;
    if (!lazy || position == 0) return yes;
    const Value first = results_[first_result].value;
    return expr.op == Op::logical_or || position == 2 ? terms_.negation(first) : first;
  }

  void finish() {
    const Task task = tasks_.back();
    tasks_.pop_back();
    const Expr& expr = model_.exprs[task.id];
    Evaluated result;
    std::array<Value, 3> operands{Value(), node(task.id).constant, Value()};
    for (std::size_t i = 0; task.first_result + i < results_.size(); ++i) {
      const Evaluated& operand = results_[task.first_result + i];
      operands[i] = operand.value;
      for (const Fault& fault : operand.faults) {
        add_fault(result, fault.site, terms_.both(guard(expr, i, task.first_result), fault.condition));
      }
    }
    result.value = binds(expr) ? unbind(task, operands[0], result) : apply(task.id, operands, result);
    const bool oversized =
        Expressions::is_oversized(result.value) || result.faults.size() > max_faults ||
        std::ranges::any_of(result.faults, [](const Fault& fault) {
          return fault.site == oversized_value || Expressions::is_oversized(fault.condition);
        });
    if (oversized) result = {Value(), {{oversized_value, yes}}};
    results_.resize(task.first_result);
    results_.push_back(known_[task.id] = std::move(result));
  }

  void add_fault(Evaluated& result, SiteId site, Value condition) {
    auto& faults = result.faults;
    const auto covers = [&](const Fault& fault) {
      return fault.condition == yes || fault.condition == condition;
    };
    // With no site, the ranges of the variables rule the fault out.
    if (site == none<SiteId> || condition.is_false() || std::ranges::any_of(faults, covers)) return;
    if (faults.empty() || faults.back().site != site) return faults.push_back({site, condition});
    faults.back().condition = terms_.either(faults.back().condition, condition);
  }

  Value apply(ExprId id, const std::array<Value, 3>& operands, Evaluated& result) {
    const Expr& expr = model_.exprs[id];
    const auto [a, b, c] = operands;
    switch (expr.op) {
      case Op::load:
        add_fault(result, expr.site, owner_.outside(a, node(id).count));
        return element(id, a, 0, node(id).count);
      case Op::logical_and: return terms_.both(a, b);
      case Op::logical_or: return terms_.either(a, b);
      case Op::conditional: return terms_.conditional(a, b, c, expr.sort);
      default:
        add_fault(result, expr.site, owner_.refuses(expr.op, b));
        return terms_.apply(expr.op, node(id).sort, a, b);
    }
  }

  /// A balanced tree of conditionals, so that the term stays shallow.
  Value element(ExprId load, Value index, std::uint32_t begin, std::uint32_t end) {
    if (end - begin <= 1) return begin == end ? Value() : cells_[node(load).first + begin];
    const std::uint32_t middle = begin + (end - begin) / 2;
    const Value below = terms_.compare(TermKind::less, index, Value::small(middle));
    const Value low = below.is_false() ? Value() : element(load, index, begin, middle);
    const Value high = below.is_true() ? Value() : element(load, index, middle, end);
    return terms_.conditional(below, low, high, model_.exprs[load].sort);
  }

  Value unbind(const Task& task, Value body, Evaluated& result) {
    const Expr& expr = model_.exprs[task.id];
    const Value variable = std::exchange(cells_[node(task.id).first], task.shadowed);
    known_.clear();
    --binders_;
    const Value within = in_range(variable, model_.variables[expr.variable].range);
    for (Fault& fault : result.faults) {
      fault.condition = close(TermKind::exists, variable, terms_.both(within, fault.condition));
    }
    std::erase_if(result.faults, [](const Fault& fault) { return fault.condition.is_false(); });
    if (expr.op == Op::exists) return close(TermKind::exists, variable, terms_.both(within, body));
    return close(TermKind::forall, variable, terms_.either(terms_.negation(within), body));
  }

  Value in_range(Value variable, Range range) {
    Value result = yes;
    if (variable.sort() != Sort::integer) return result;
    if (range.low != INT64_MIN)
      result = terms_.compare(TermKind::greater_equal, variable, terms_.integer(range.low));
    if (range.high == INT64_MAX) return result;
    return terms_.both(result, terms_.compare(TermKind::less_equal, variable, terms_.integer(range.high)));
  }

  /// A formula with no unknown is decided at once, so that concrete contexts stay concrete.
  Value close(TermKind kind, Value variable, Value body) {
    const Value formula = terms_.quantified(kind, variable, body);
    if (binders_ > 0 || symbols_end(formula) != 0) return formula;
    const Answer answer = owner_.store_.feasible(formula);
    return answer == Answer::unknown ? formula : Value::boolean(answer == Answer::yes);
  }

  Expressions& owner_;
  const Model& model_;
  Terms& terms_;
  std::vector<Value>& cells_;
  std::vector<Task> tasks_;
  std::vector<Evaluated> results_;
  std::unordered_map<ExprId, Evaluated> known_;
  std::uint32_t binders_ = 0;
};

Evaluated Expressions::fully(ExprId id) { return FullEvaluation(*this).run(id); }

}  // namespace trawl
