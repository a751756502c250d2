#include "coordinator/import/promela/narrow_ranges.hpp"

#include <algorithm>
#include <bit>

#include "common/model/bounds.hpp"

namespace trawl::promela {
namespace {

/// A variable that has grown this often is a counter; it then grows by whole bytes.
constexpr int most_small_growths = 4;
/// After this many rounds, the variables keep their declared ranges.
constexpr int most_rounds = 64;

Range rounded(Range needed, Range declared, int growths) {
  needed = {std::max(needed.low, declared.low), std::min(needed.high, declared.high)};
  const bool is_signed = needed.low < 0;
  unsigned bits =
      std::bit_width(static_cast<std::uint64_t>(std::max(needed.high, -needed.low - 1))) + is_signed;
  if (growths >= most_small_growths) bits = std::max(std::bit_ceil(bits), 8U);
  const Range whole = Range::of_bits(static_cast<int>(bits), is_signed);
  return {std::max(whole.low, declared.low), std::min(whole.high, declared.high)};
}

}  // namespace

void narrow_ranges(Model& model) {
  Table<VarId, Range> declared;
  Table<VarId, int> growths;
  for (Variable& variable : model.variables) {
    declared.add(variable.range);
    growths.add(0);
    if (variable.role != Role::control) variable.range = {0, 0};
  }
  std::vector<std::pair<VarId, ExprId>> assignments;
  for (const Stmt& stmt : model.stmts) {
    if (stmt.kind == StmtKind::fresh) model.variables[VarId{stmt.id}].range = declared[VarId{stmt.id}];
    if (stmt.kind == StmtKind::assign) assignments.emplace_back(VarId{stmt.id}, stmt.exprs[0]);
  }

  for (int round = 0; round < most_rounds; ++round) {
    Table<VarId, Range> needed;
    for (const Variable& variable : model.variables) needed.add(variable.range);
    Bounds bounds(model);
    for (const auto& [variable, value] : assignments)
      needed[variable] = needed[variable].join(bounds.range(value));

    bool grew = false;
    for (const VarId id : model.variables.ids()) {
      Range& range = model.variables[id].range;
      if (needed[id] == range) continue;
      const Range wider = rounded(needed[id], declared[id], growths[id]++);
      grew |= wider != range;
      range = wider;
    }
    if (!grew) return;
  }
  for (const VarId id : model.variables.ids()) model.variables[id].range = declared[id];
}

}  // namespace trawl::promela
