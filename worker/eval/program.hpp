#pragma once

#include <cstdint>
#include <span>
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

/// The step's code is cut into regions, so that a search can note which parts of it each node ran.
inline constexpr std::size_t max_regions = 1024;
/// It holds no code, and stands for the test whether a node is a deadlock.
inline constexpr std::uint16_t deadlock_region = 0;

/// One statement, with what it needs at hand.
struct Instruction {
  Opcode action = Opcode::leave;
  bool last : 1 = false;     ///< Of its block, so nothing needs to come back to it.
  bool looping : 1 = false;  ///< See `Analysis::may_loop`.
  /// It is last and cannot fail, so the `or_else` around it is as good as decided.
  bool commits : 1 = false;
  std::uint16_t region = 0;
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

  /// The instructions from `first` to the end of its block, with the `leave`.
  [[nodiscard]] std::span<const Instruction> rest_of_block(const Instruction* first) const;
  /// How many words hold one bit for each region.
  [[nodiscard]] std::uint32_t region_words() const { return region_words_; }

 private:
  void cut_into_regions(StmtId step);
  Instruction translate(const Model& model, const CellMap& map, const Analysis& analysis, StmtId id) const;

  std::vector<Instruction> code_;
  std::vector<std::uint32_t> starts_;
  std::vector<const Instruction*> targets_;
  std::vector<std::uint32_t> first_targets_;
  std::uint32_t region_words_ = 1;
};

}  // namespace trawl
