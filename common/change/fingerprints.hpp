#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "common/change/commuting.hpp"

namespace trawl {

using Fingerprint = std::uint64_t;

Fingerprint joined_print(Fingerprint first, Fingerprint second);
Fingerprint print_of(std::string_view text);

/// Hashes of a model's code that hold names in place of row numbers, and no order where order has no meaning.
class Fingerprints {
 public:
  /// What stands for a location that the author did not name.
  enum class Places : std::uint8_t {
    ignored,     ///< Nothing, so that an edit changes no print but those of the code that holds it.
    told_apart,  ///< What follows from it, so that equal prints of whole models mean equal models.
  };

  Fingerprints(const Model& model, Places places);

  [[nodiscard]] Fingerprint of(ExprId id) const { return id == none<ExprId> ? 0 : exprs_[index_of(id)]; }
  /// Zero for a statement that does nothing that counts.
  [[nodiscard]] Fingerprint of(StmtId id) const { return id == none<StmtId> ? 1 : stmts_[index_of(id)]; }
  [[nodiscard]] Fingerprint of(const Property& property) const;
  [[nodiscard]] Fingerprint of_sequence(std::vector<StmtId> items) const;
  /// Of its steps and its properties.
  [[nodiscard]] Fingerprint of_model() const;

 private:
  using Place = std::pair<VarId, std::int64_t>;

  void find_place_variables();
  void compute();
  void refine();
  void separate_places();
  [[nodiscard]] bool holds_places(VarId id) const { return id != none<VarId> && holds_places_[index_of(id)]; }
  [[nodiscard]] VarId place_variable(ExprId id) const;
  [[nodiscard]] Fingerprint of_value(VarId variable, std::int64_t value) const;
  [[nodiscard]] Fingerprint of_operator(ExprId id);
  [[nodiscard]] Fingerprint of_equality(const Expr& expr) const;
  [[nodiscard]] Fingerprint of_statement(const Stmt& stmt) const;
  [[nodiscard]] Fingerprint of_subject(const Stmt& stmt) const;
  [[nodiscard]] Fingerprint of_moves(MachineId machine) const;

  const Model& model_;
  Commuting commuting_;
  Places mode_;
  /// Locations, and bookkeeping such as history that is only set to constants and tested for them.
  std::vector<bool> holds_places_;
  std::map<Place, Fingerprint> named_;
  std::map<Place, Fingerprint> unnamed_;
  std::vector<Fingerprint> variables_;
  std::vector<Fingerprint> routines_;
  std::vector<Fingerprint> exprs_;
  /// By expression: for a chain of `&&`, `||` or `+` that cannot fault, the sum over its members.
  std::vector<Fingerprint> members_;
  std::vector<bool> may_fault_;
  std::vector<Fingerprint> stmts_;
  std::vector<Fingerprint> formulas_;
};

}  // namespace trawl
