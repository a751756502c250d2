#pragma once

#include <map>
#include <optional>
#include <string>

#include "coordinator/import/import.hpp"
#include "coordinator/import/xlia/control.hpp"
#include "coordinator/import/xlia/network.hpp"

namespace trawl::xlia {

/// Lowers the formulas, invariants and predicates of the options. That comes before the behaviour, which
/// has to set a flag for each action that they name.
class Properties {
 public:
  Properties(Emitter& out, Units& units, Code& code, Network& network, Control& control)
      : out_(&out), units_(&units), code_(&code), network_(&network), control_(&control) {}

  void add(const ImportOptions& options);

  /// Clears the flags of actions; every step starts with it.
  StmtId forget_actions();

 private:
  Expression parse(const std::string& origin, const std::string& text);
  ExprId condition(const Expression& expression);
  FormulaId formula(const Expression& expression);
  [[nodiscard]] std::string text_of(const Expression& first, const Expression& last) const;
  std::optional<ExprId> observation(const Expression& call);
  ExprId action(const std::string& kind, const Expression& path);

  Emitter* out_;
  Units* units_;
  Code* code_;
  Network* network_;
  Control* control_;
  std::map<std::string, VarId> flags_;
};

}  // namespace trawl::xlia
