#pragma once

#include "common/model/bounds.hpp"
#include "common/node/layout.hpp"
#include "worker/native/registers.hpp"

namespace trawl::native {

/// Emits expressions and assignments that work on the packed node at `state`, in 64-bit registers.
class ExpressionCompiler {
 public:
  /// Faults jump to `unusual`, which restores the stack.
  ExpressionCompiler(const Model& model, const Layout& layout, x86::Assembler& code, const Label& unusual)
      : model_(model), layout_(layout), bounds_(model), code_(code), unusual_(unusual) {}

  /// Returns the register that holds the value.
  x86::Gpq value(ExprId id) { return evaluate(id, 0); }
  x86::Gpq value(VarId scalar);

  /// Jumps to `target` if the condition has the truth `sense`, and else falls through.
  void jump_if(ExprId condition, bool sense, const Label& target) { jump_if(condition, sense, target, 0); }

  void assign(VarId variable, ExprId index, ExprId value);

  /// Compares with a constant of any size.
  void compare(const x86::Gpq& left, std::int64_t right);

 private:
  /// The bits of one cell: `bits` of them, `shift` up from the bottom of `unit`. `shift` is in cl if
  /// negative.
  struct Cell {
    x86::Mem unit;
    int shift;
    Field field;
  };

  x86::Gpq evaluate(ExprId id, unsigned slot);
  x86::Gpq evaluate_second(ExprId id, unsigned slot);
  void jump_if(ExprId condition, bool sense, const Label& target, unsigned slot);
  x86::CondCode comparison(const Expr& expr, unsigned slot);
  void arithmetic(const Expr& expr, unsigned slot);
  void division(const Expr& expr, unsigned slot);
  void shift(const Expr& expr, unsigned slot);
  void keep_bits(const x86::Gpq& value, unsigned bits, bool is_signed);
  [[nodiscard]] std::optional<std::int32_t> immediate(ExprId id) const;
  Cell fixed_cell(VarId variable, std::uint32_t cell) const;
  Cell indexed_cell(VarId variable, ExprId index, const x86::Gpq& computed);
  std::optional<Cell> known_cell(VarId variable, ExprId index);
  void load(const Cell& cell, const x86::Gpq& target);
  void store(const Cell& cell, const x86::Gpq& value);
  void store(const Cell& cell, std::int32_t value);

  const Model& model_;
  const Layout& layout_;
  Bounds bounds_;
  x86::Assembler& code_;
  Label unusual_;
};

}  // namespace trawl::native
