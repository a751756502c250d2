#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "coordinator/import/import.hpp"
#include "coordinator/import/xlia/control.hpp"
#include "coordinator/import/xlia/network.hpp"

namespace trawl::xlia {

/// Adds the formulas, invariants and predicates of the options, which are in xLIA's syntax. `condition`
/// lowers each part that has no temporal operator.
void add_option_properties(const ImportOptions& options, Model& model,
                           const std::function<ExprId(const Expression&)>& condition);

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
  ExprId condition(const Expression& expression);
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
