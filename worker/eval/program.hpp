#pragma once

#include <cstdint>
#include <vector>

#include "common/term/cell_map.hpp"
#include "worker/eval/analysis.hpp"

namespace trawl {

enum class Opcode : std::uint8_t {
  leave,  ///< Ends a block.
  enter,
  choice,
  assume,
  assign,  ///< To the cell `id`.
  assign_element,
  fresh,
  elapse,
  check,
  fault,
  branch,
  select,
  or_else,
  prefer,
  probe,
  run,  ///< By the cell `id`.
  stop,
  fire,
  observe,
  gather,  ///< `together` or `meet`.
  wait,    ///< `offer` or `accept`.
};

/// One statement, with what it needs at hand.
struct Instruction {
  Opcode action = Opcode::leave;
  bool last = false;     ///< Of its block, so nothing needs to come back to it.
  bool looping = false;  ///< See `Analysis::may_loop`.
  bool commits = false;  ///< It is last and cannot fail, so the `or_else` around it is as good as decided.
  std::uint32_t id = 0;
  ExprId expr = none<ExprId>;
  std::uint32_t count = 0;
  /// The blocks of its `count` children or locations.
  const Instruction* const* targets = nullptr;
  const Stmt* stmt = nullptr;
};

/// A model's statements as blocks of instructions: the children of a sequence lie side by side.
class Program {
 public:
  Program(const Model& model, const CellMap& map, const Analysis& analysis, bool recording);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] const Instruction* block(StmtId id) const {
    return &code_[id == none<StmtId> ? 0 : starts_[index_of(id)]];
  }

 private:
  Instruction translate(const Model& model, const CellMap& map, const Analysis& analysis, StmtId id) const;

  std::vector<Instruction> code_;
  std::vector<std::uint32_t> starts_;
  std::vector<const Instruction*> targets_;
  std::vector<std::uint32_t> first_targets_;
};

}  // namespace trawl
