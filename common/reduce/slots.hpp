#pragma once

#include <cstdint>
#include <vector>

#include "common/model/bounds.hpp"
#include "common/model/model.hpp"

namespace trawl {

/// What analyses tell apart: a scalar, one cell of a small array, or the whole of a large one.
using Slot = std::uint32_t;

/// The slots that one access may touch.
struct Span {
  Slot first = 0;
  Slot last = 0;  ///< Exclusive.
  /// It is one cell, and surely that one.
  bool exact = false;

  struct Cursor {
    Slot at;
    Slot operator*() const { return at; }
    void operator++() { ++at; }
    bool operator==(const Cursor&) const = default;
  };
  [[nodiscard]] Cursor begin() const { return {first}; }
  [[nodiscard]] Cursor end() const { return {last}; }
  [[nodiscard]] bool overlaps(Span other) const { return first < other.last && other.first < last; }
};

/// Numbers the slots of a model, and finds those that a statement itself touches, without its children.
class Slots {
 public:
  static constexpr std::uint32_t largest_split_array = 128;

  explicit Slots(const Model& model);

  [[nodiscard]] std::uint32_t size() const { return firsts_.back(); }
  [[nodiscard]] VarId variable(Slot slot) const { return variables_[slot]; }
  [[nodiscard]] Role role(Slot slot) const { return model_->variables[variable(slot)].role; }
  [[nodiscard]] std::uint32_t cell(Slot slot) const { return slot - firsts_[index_of(variable(slot))]; }
  [[nodiscard]] bool is_one_cell(Slot slot) const {
    return model_->variables[variable(slot)].cells() <= largest_split_array;
  }

  [[nodiscard]] Span span(VarId variable, Range index = {}) const;
  [[nodiscard]] Slot control(MachineId machine) const {
    return span(model_->machines[machine].control).first;
  }

  /// `roots` and all their parts, each once. Its time does not depend on the size of the model.
  std::vector<ExprId> parts(const std::vector<ExprId>& roots);
  /// The slots of a `load`.
  Span loaded(const Expr& load) { return indexed(load.variable, load.operands[0]); }
  std::vector<Span> reads(const std::vector<ExprId>& roots);
  std::vector<Span> reads(const Stmt& stmt);
  /// `elapse` is left out.
  std::vector<Span> writes(const Stmt& stmt);
  bool may_fault(const Stmt& stmt);

  /// The machine whose location `variable` holds, or `none`.
  [[nodiscard]] MachineId machine_of(VarId variable) const { return machines_[index_of(variable)]; }
  /// The machine that `stmt` sends to a location, or `none`.
  [[nodiscard]] MachineId moved_by(const Stmt& stmt) const;
  /// That location.
  [[nodiscard]] std::uint32_t destination(const Stmt& stmt) const {
    return model_->exprs[stmt.exprs[0]].value;
  }
  /// The machine by whose location a `run` or `select` chooses, or `none`.
  [[nodiscard]] MachineId switched_on(const Stmt& stmt) const;

  enum class By : std::uint8_t { accesses, writes };
  /// For each slot, the machine whose location says most about it: the only one under whose locations the
  /// step accesses (or writes) it, or else its owner. It is a guess on which precision depends, but never
  /// soundness.
  std::vector<MachineId> homes(By by);

 private:
  Span indexed(VarId variable, ExprId index);
  std::vector<MachineId> enclosing_machines() const;

  const Model* model_;
  Bounds bounds_;
  std::vector<Slot> firsts_;
  std::vector<VarId> variables_;
  std::vector<MachineId> machines_;
  std::vector<bool> seen_;
};

/// The index of the cell that an `assign` or a `fresh` writes; `none` for a scalar.
ExprId written_index(const Stmt& stmt);

/// Whether the statement merges the changes of its children.
inline bool merges(const Stmt& stmt) {
  return stmt.kind == StmtKind::together || stmt.kind == StmtKind::meet;
}

}  // namespace trawl
