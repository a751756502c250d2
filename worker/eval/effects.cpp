// What the interpreter's statements do to the store.
#include "worker/eval/interpreter.hpp"

namespace trawl {

void Interpreter::note_cut(std::string_view reason) {
  losses_.cut = true;
  store_.leave_open(reason);
}

bool Interpreter::give_up(std::string_view reason) {
  note_cut(reason);
  conclude(PathEnd::dropped);
  return false;
}

bool Interpreter::evaluate_fully(ExprId id, Value& value) {
  const Evaluated result = expressions_.fully(id);
  value = result.value;
  for (const Fault& fault : result.faults) {
    if (!survive(fault)) return false;
  }
  return true;
}

// Ends the path for the values that fault, and goes on with the others.
bool Interpreter::survive(Fault fault) {
  if (fault.site == oversized_value) return give_up("a value grew too large");
  const Answer possible = store_.feasible(fault.condition);
  if (possible == Answer::no) return true;
  const Mark before = store_.mark();
  store_.add(fault.condition);
  store_.report(fault.site);
  losses_.cut |= possible == Answer::unknown;
  const bool goes_on = conclude(possible == Answer::yes ? PathEnd::faulted : PathEnd::dropped);
  store_.undo(before);
  return goes_on && store_.assume(terms_.negation(fault.condition));
}

bool Interpreter::write(std::uint32_t cell, Value value) {
  if (Expressions::is_oversized(value)) return give_up("a value grew too large");
  if (concrete_ && !value.is_constant()) return give_up("the solver gave up");
  store_.write(cell, value);
  return true;
}

// For `assign` and `fresh`.
bool Interpreter::write_element(const Stmt& stmt, ExprId index_expr, Value value) {
  const Variable& variable = model_.variables[VarId{stmt.id}];
  const std::uint32_t first = map_.first[VarId{stmt.id}];
  const std::uint32_t count = variable.cells();
  Value index;
  if (index_expr != none<ExprId> && !evaluate(index_expr, index)) return false;
  if (index.is_small() && static_cast<std::uint64_t>(index.as_small()) < count) {
    if (stmt.kind == StmtKind::assign) return write(first + index.as_small(), value);
    store_.write(first + index.as_small(), value, LogEntry::Kind::unknown);
    return true;
  }
  if (stmt.site != none<SiteId> && !survive({stmt.site, expressions_.outside(index, count)})) return false;
  for (std::uint32_t cell = 0; cell < count; ++cell) {
    const Value chosen = terms_.compare(TermKind::equal, index, Value::small(cell));
    if (!write(first + cell, terms_.conditional(chosen, value, store_.cells[first + cell], variable.sort))) {
      return false;
    }
  }
  return true;
}

bool Interpreter::elapse(const Instruction& at) {
  Value delay;
  if (!evaluate(at.expr, delay)) return false;
  for (const std::uint32_t cell : clocks_) {
    if (!write(cell, terms_.add(store_.cells[cell], delay))) return false;
  }
  return true;
}

void Interpreter::observe(const Stmt& stmt) {
  if (!store_.records()) return;
  store_.log.push_back({LogEntry::Kind::event, stmt.id, 0, Value()});
  for (std::uint32_t i = 0; i < stmt.exprs.size(); ++i) {
    const Value value = expressions_.fully(stmt.exprs[i]).value;
    store_.log.push_back({LogEntry::Kind::event, stmt.id, i + 1, value});
  }
}

}  // namespace trawl
