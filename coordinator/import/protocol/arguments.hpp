#pragma once

#include "coordinator/import/protocol/ports.hpp"

namespace trawl::protocol {

/// The constants that `parameter` of `action` is drawn from: those of its value set, or all of a boolean or
/// an enumeration. Empty if it has no end of values and no set. Throws InputError if the set has none that
/// fit.
std::vector<Literal> arguments_for(const Sources& sources, const ValueSets& sets, const Action& action,
                                   const Parameter& parameter);

/// How many of `action` can be pending at once.
std::size_t most_pending(const Term& frame, const Action& action);

/// The messages of one action that the environment has emitted and the component has not yet taken. Their
/// values are fixed when they are emitted, so a component cannot pick those that suit it.
class Mailbox {
 public:
  /// `use` is one of the statements that take them, or null if there is none.
  Mailbox(Builder& builder, const Term& frame, Action action, const PortUse* use);

  /// Adds a message with the `written` arguments, or else with any from `sets`. Fails if there is no room.
  StmtId put(const std::vector<Literal>& written, const ValueSets& sets, MachineId sender);
  /// Removes any message, and stores its values where `use` would make unknowns.
  StmtId take(const PortUse& use);
  ExprId is_empty() { return build_->negation(build_->any(slots_in_use())); }
  ExprId is_full() { return build_->all(slots_in_use()); }

 private:
  struct Slot {
    VarId full;
    std::vector<VarId> values;
  };
  StmtId fill(const Slot& slot, std::size_t index, const std::vector<Literal>& arguments);
  std::vector<ExprId> slots_in_use();
  ExprId constant(const Literal& value, std::size_t index);
  ExprId in_terms_of(const Slot& slot, ExprId condition);

  Builder* build_;
  Action action_;
  const PortUse* use_;
  std::vector<Slot> slots_;
};

}  // namespace trawl::protocol
