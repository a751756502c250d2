#pragma once

#include <cstdint>
#include <vector>

#include "worker/eval/store.hpp"

namespace trawl {

/// Evaluation reports `site` where `condition` holds and that of no earlier fault does.
struct Fault {
  SiteId site;
  Value condition;
};

/// The site of a value that has grown too deep or too long to handle. It is no row of `Model::sites`.
inline constexpr SiteId oversized_value{UINT32_MAX - 2};

struct Evaluated {
  /// It has a meaning only where there is no fault.
  Value value;
  std::vector<Fault> faults;
};

/// Evaluates the expressions of a model on the cells of a store.
class Expressions {
 public:
  static constexpr Value undecided = Value::from_bits(1);

  Expressions(const Model& model, const CellMap& map, Terms& terms, Store& store);

  /// The common case. `undecided` if the expression may fault, is huge, or has a quantifier or a symbolic
  /// index.
  Value quickly(ExprId id) {
    const Node& node = nodes_[index_of(id)];
    if (node.form == Form::cell) return store_.cells[node.first];
    return node.form == Form::constant ? node.constant : compute(node);
  }

  /// Any expression, in constant native stack. It never splits the path.
  Evaluated fully(ExprId id);

  /// The formula under which `condition` is true and does not fault.
  Value holds(ExprId condition);

  /// The formula under which `index` is not below `count`, or is negative.
  Value outside(Value index, std::uint32_t count);

  /// Walks over terms recurse, and numbers can double in length with each product.
  static bool is_oversized(Value value) {
    return value.is_term() && (value.term().depth > 2000 || value.term().size > 65536);
  }

 private:
  friend class FullEvaluation;

  enum class Form : std::uint8_t {
    constant,
    cell,
    literal,
    element,
    equal,
    not_equal,
    less,
    less_equal,
    logical_not,
    logical_and,
    logical_or,
    conditional,
    strict,
    hard,  // Left to `fully`.
  };
  struct Node {
    Form form = Form::hard;
    Op op = Op::constant;
    Sort sort = Sort::integer;  // Of the operands, but for a conditional.
    std::array<ExprId, 3> operands;
    std::uint32_t first = 0;  // The cells of a variable.
    std::uint32_t count = 0;
    Value constant;  // Also the bits of a wrap.
  };

  Node compile(const Expr& expr, const CellMap& map);
  Value compute(const Node& node);
  Value lazy(const Node& node, Value first);
  Value strict(const Node& node, Value a, Value b);
  Value second_operand(const Node& node) {
    return node.operands[1] == none<ExprId> ? node.constant : quickly(node.operands[1]);
  }
  /// The formula under which the operator faults on its second operand.
  Value refuses(Op op, Value operand);
  Value import(Value literal);

  const Model& model_;
  Terms& terms_;
  Store& store_;
  Terms literals_;  // Never reset.
  std::vector<Node> nodes_;
};

}  // namespace trawl
