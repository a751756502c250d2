#pragma once

#include <map>
#include <vector>

#include "coordinator/import/c/syntax.hpp"

namespace trawl::c {

/// What the lowering must know of a whole program before it starts.
class Survey {
 public:
  /// Functions that are called in atomic sections are copied more freely if `has_atomic_functions`.
  Survey(const Program& program, bool has_atomic_functions);

  [[nodiscard]] bool is_used(ObjectId id) const { return used_[index_of(id)]; }
  /// A pointer to it may exist.
  [[nodiscard]] bool is_addressed(ObjectId id) const { return addressed_[index_of(id)]; }
  /// The functions that a pointer may point to, other than those only named as the start of a thread.
  [[nodiscard]] const std::vector<FunctionId>& callbacks() const { return callbacks_; }
  /// The calls of `pthread_create` that name it.
  [[nodiscard]] std::uint32_t starts(FunctionId id) const { return functions_[index_of(id)].starts; }
  /// Each call gets a copy of its code. Other functions note where they must return to.
  [[nodiscard]] bool is_copied(FunctionId id) const { return functions_[index_of(id)].copied; }
  /// It has a `goto` or a `switch`, which may jump past a declaration.
  [[nodiscard]] bool jumps(FunctionId id) const { return functions_[index_of(id)].jumps; }
  /// Whether the call from `caller` to `callee` is part of a recursion.
  [[nodiscard]] bool recurses(FunctionId caller, FunctionId callee) const;

  /// The variables and literals whose lives end with this block, or by this `goto`, `break` or `continue`.
  [[nodiscard]] std::vector<ObjectId> ended_by(StatementId id) const;

  /// Some mutex may be recursive or check for errors.
  [[nodiscard]] bool has_mutex_kinds() const { return mutex_kinds_; }
  [[nodiscard]] bool starts_threads() const { return starts_threads_; }
  /// Storage may end its life while the program goes on.
  [[nodiscard]] bool releases() const { return releases_; }

 private:
  struct Facts {
    std::vector<FunctionId> callees;
    bool calls_pointers = false;
    bool jumps = false;
    bool copied = false;
    std::uint32_t starts = 0;
    std::uint32_t callers = 0;
    std::uint32_t component = 0;
    std::uint64_t size = 0;
    /// The blocks and the loops or switches around what is being visited, and around each label and `goto`.
    std::vector<StatementId> around;
    std::map<std::string, std::vector<StatementId>> labels;
    std::vector<StatementId> gotos;
  };

  void visit(StatementId id, Facts& facts);
  void visit(ExpressionId id, Facts& facts);
  void note_scope(StatementId id, Facts& facts);
  void note_object(ObjectId id, const Facts& facts);
  void settle_gotos(Facts& facts);
  void visit_call(const Expression& call, Facts& facts);
  void mark_addressed(ExpressionId lvalue);
  void choose_copies(std::uint64_t small);

  const Program& program_;
  std::vector<bool> used_;
  std::vector<bool> addressed_;
  std::vector<Facts> functions_;
  std::vector<FunctionId> callbacks_;
  std::map<StatementId, std::vector<ObjectId>> declared_;
  std::map<StatementId, std::vector<StatementId>> left_;
  bool mutex_kinds_ = false;
  bool starts_threads_ = false;
  bool releases_ = false;
  bool atomic_sections_ = false;
};

}  // namespace trawl::c
