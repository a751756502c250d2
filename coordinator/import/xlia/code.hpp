#pragma once

#include <functional>
#include <optional>
#include <set>

#include "coordinator/import/xlia/combiner.hpp"
#include "coordinator/import/xlia/storage.hpp"
#include "coordinator/import/xlia/units.hpp"

namespace trawl::xlia {

/// Lowers declarations, expressions and statements. A declaration is resolved when it is first needed.
class Code {
 public:
  /// What other parts of the importer lower.
  struct Delegates {
    /// `input` and `output`.
    std::function<void(const Statement&)> communicate;
    /// `run` and `schedule`.
    std::function<void(const Statement&)> activate;
    /// The calls that only properties may hold; empty for any other. It is set while they are lowered.
    std::function<std::optional<ExprId>(const Expression&)> observe;
  };
  Delegates delegates;

  /// The integer variables that are given rationals. Those known before they are declared hold them exactly.
  std::set<const Declaration*> widened;

  Code(Emitter& out, Storage& storage, Units& units, Combiner& combiner, const SystemSyntax& system);

  /// What `lower` emits, with names looked up from `unit`.
  StmtId within(Unit& unit, const std::function<void()>& lower);
  [[nodiscard]] Unit& actor() const { return *frame_.actor; }
  [[nodiscard]] Scope& scope() const { return *frame_.scope; }

  // lower_declarations.cpp
  Symbol& resolve(Symbol& symbol);
  /// A collection with the kind and bound of `syntax`, which still lacks its element.
  Type collection(const TypeSyntax& syntax, std::uint64_t first_capacity);
  std::int64_t integer_constant(const Expression& expression);
  /// Gives the variables resolved so far their first values.
  StmtId initial_values() { return out_->sequence(initial_); }
  /// Lets a new delay pass on every clock; skip in an untimed system.
  StmtId pass_time();

  // lower_expressions.cpp
  /// `wanted` only tells which enumeration a literal belongs to.
  Value value(const Expression& expression, const Type* wanted = nullptr);
  ExprId condition(const Expression& expression);

  // lower_statements.cpp
  void statement(const Statement& statement);
  /// The statements of a block, not yet combined.
  std::vector<StmtId> operands(const std::vector<Statement>& statements);
  /// Whether nothing checks or watches writes to it.
  static bool is_plain(const Place& place);
  void write(const Place& place, const Value& value);
  /// Refuses what cannot be written.
  Place writable(const Value& value, Position position) const;
  /// The flag that `exit` sets, or `none`.
  [[nodiscard]] VarId exited() const { return exited_; }

  // lower_calls.cpp
  /// The argument of `call` for each parameter, by label or position; null where there is none.
  std::vector<const Expression*> arguments(const Expression& call,
                                           const std::vector<Declaration>& parameters) const;
  /// An expression that is written in another scope.
  Value value_in(Scope& scope, const Expression& expression, const Type* wanted);
  /// Adds `variable`, or a parameter of a port, to `widened` if it needs that to hold `given`.
  void widen_for(const Declaration& variable, const Type& declared, const Value& given);

 private:
  struct Frame {
    Scope* scope = nullptr;
    /// The unit whose transition or block this is.
    Unit* actor = nullptr;
    /// Of the routine or procedure; null outside any.
    const std::vector<Symbol*>* results = nullptr;
    bool in_loop = false;
    /// How many statements so far leave the loop, and the routine.
    std::uint32_t loop_jumps = 0;
    std::uint32_t returns = 0;
  };
  void in_frame(Frame frame, const std::function<void()>& lower);
  void in_scope(Scope& scope, const std::function<void()>& lower) {
    in_frame({.scope = &scope, .actor = frame_.actor}, lower);
  }

  // lower_declarations.cpp
  void define(Symbol& symbol);
  void define_variable(Symbol& symbol);
  void initialise(const Place& place);
  const Type* variable_type(const Declaration& declaration);
  const Type* type(const TypeSyntax& syntax, const std::string& name = {});
  Type primitive_type(const TypeSyntax& syntax);
  Type enumeration(const TypeSyntax& syntax);
  Type interval(const TypeSyntax& syntax);
  Type structure(const std::vector<Declaration>& members);
  Value time_value(const Expression& name);

  // lower_expressions.cpp
  Value compute(const Expression& expression, const Type* wanted);
  Value named(const Expression& name, const Type* wanted);
  std::optional<Value> literal(const Expression& name, Scope& scope, const Type* wanted);
  Value symbol_value(Symbol& symbol, Position position);
  Value member(const Expression& expression);
  Value indexed(const Expression& expression);
  Value list(const Expression& expression, const Type* wanted);
  Value conditional(const Expression& expression, const Type* wanted);
  Value quantified(const Expression& expression);
  ExprId checked(const Value& value, Sort sort, Position position) const;

  // lower_operators.cpp
  Value unary(const Expression& expression);
  Value chain(const Expression& expression);
  ExprId logical(const Expression& expression);
  ExprId comparisons(const Expression& expression);
  ExprId compare(const Name& op, const Value& left, const Value& right);
  Value arithmetic(const Name& op, const Value& left, const Value& right);

  // lower_calls.cpp
  Value call_value(const Expression& call);
  std::optional<Value> built_in(const Expression& call);
  Value container(const Expression& expression);
  void call_statement(const Statement& statement);
  std::vector<Value> expand(Symbol& routine, const Expression& call);
  void bind(Symbol& parameter, Value argument, bool by_name);
  std::vector<Value> routine_body(const Declaration& routine, Scope& scope);

  // lower_statements.cpp
  void assignment(const Statement& statement);
  void collection_statement(const Statement& statement);
  void modify(const Place& place, const std::function<void(const Place&)>& change);
  void on_write(Symbol& variable, const Place& next);
  StmtId cases(const Statement& statement);
  void loop(const Statement& statement);
  void each(const Statement& statement);
  StmtId loop_round(const Statement& body, const std::function<void()>& go_on);
  void jump(const Statement& statement);
  VarId jump_variable();

  Emitter* out_;
  Storage* storage_;
  Units* units_;
  Combiner* combiner_;
  const SystemSyntax* system_;
  Frame frame_;
  std::vector<StmtId> initial_;
  Place delay_;
  Place time_;
  VarId jump_ = none<VarId>;
  VarId exited_ = none<VarId>;
};

}  // namespace trawl::xlia
