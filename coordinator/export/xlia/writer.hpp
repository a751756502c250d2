#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "common/model/bounds.hpp"
#include "coordinator/export/xlia/outline.hpp"

namespace trawl::xlia {

/// Writes a model as one system whose variables are all its own. Text is made without indentation, a
/// statement to a line; a declaration is made when its name is first used.
class Writer {
 public:
  explicit Writer(const Model& model);

  std::string system();

 private:
  static constexpr std::uint32_t no_cycle = UINT32_MAX;

  // write_system.cpp
  std::string machine(const Drawing& drawing);
  std::string transition(const Way& way, const std::string& target);
  std::string finishing();
  std::string unique(std::string_view wanted);
  const std::string& variable(VarId id);
  std::string helper(std::string_view wanted, std::string_view type);
  [[noreturn]] void lacks(std::string_view construct, Position position = {}) const;
  void spend(std::size_t amount);

  // write_expressions.cpp
  std::string expression(ExprId id);
  std::string operand(ExprId id);
  std::string literal(const Expr& expr);
  std::string wrapped(const Expr& expr);
  std::string quantified(const Expr& expr);
  std::string cell(VarId id, ExprId index);
  std::string arguments(const std::vector<ExprId>& values);

  // write_statements.cpp
  /// `cycle` is the component of statements that the text will stand in.
  std::string part(StmtId id, std::uint32_t cycle = no_cycle);
  std::string statement(StmtId id);
  std::string sequence(const std::vector<StmtId>& parts, std::uint32_t cycle);
  [[nodiscard]] std::size_t input_length(const std::vector<StmtId>& parts, std::size_t first) const;
  std::string block(std::string_view op, StmtId id);
  std::string cases(const std::string& value, const std::map<std::int64_t, StmtId>& bodies,
                    const std::string& otherwise, std::uint32_t cycle);
  std::string invocation(StmtId id);
  std::string invoked(const Stmt& stmt, std::uint32_t cycle);
  std::string unless(const std::string& attempt);
  std::string probe(const Stmt& stmt, std::uint32_t cycle);
  std::string called_routines();
  const std::string& stopped();

  // write_effects.cpp
  std::string effect(const Stmt& stmt);
  std::string range_guard(const Stmt& fresh);
  std::string elapse(const Stmt& stmt);
  std::string fault(const Stmt& stmt);
  std::string event(const Stmt& observe);
  std::string port(const Stmt& observe);
  std::string rendezvous(const Stmt& stmt);

  /// Statements that call one another in tail position become a loop over a variable that says which is next.
  struct Loop {
    std::string next;
    std::string routine;
    std::vector<StmtId> entries;
    std::string body;
  };
  Loop& loop_of(std::uint32_t cycle);

  const Model* model_;
  Outline outline_;
  Bounds bounds_;
  /// Statements whose routines are called but not yet written.
  std::deque<StmtId> pending_;
  std::set<std::string> names_;
  std::map<VarId, std::string> variables_;
  std::map<VarId, std::string> bound_;
  std::set<VarId> dropped_;
  std::map<MachineId, std::string> drawn_;
  std::map<std::tuple<std::string, EventKind, std::string>, std::string> ports_;
  std::map<LinkId, std::string> links_;
  std::map<StmtId, std::string> shared_;
  std::map<std::pair<StmtKind, std::uint32_t>, std::string> invoked_;
  std::map<std::uint32_t, Loop> loops_;
  std::string stopped_;
  std::string declarations_;
  std::string connectors_;
  std::uint32_t depth_ = 0;
  std::size_t spent_ = 0;
};

const char* type_name(Sort sort);
/// In parentheses, unless there are none.
std::string listed(const std::vector<std::string>& items);
/// The condition that `value` is in `range`, which has a bound.
std::string within(const std::string& value, Range range);

}  // namespace trawl::xlia
