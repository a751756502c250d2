#pragma once

#include <functional>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "coordinator/import/xlia/code.hpp"

namespace trawl::xlia {

/// Adds the pivot's machines, locations and transitions for `units`, and checks where states may stand.
void lay_out_machines(Emitter& out, Units& units);

/// Lowers how machines are initialised, run, entered and left.
class Control {
 public:
  Control(Emitter& out, Units& units, Code& code, Combiner& combiner)
      : out_(&out), units_(&units), code_(&code), combiner_(&combiner) {}

  /// Sets the moves of every location, and gives the statement that runs the system once.
  StmtId run_system();
  StmtId initialise_system() { return enter(units_->system(), {}, Entry::initialising); }
  /// Also lowers what nothing reaches, for its errors.
  void check();

  /// Emits a `run` or `schedule`.
  void activate(const Statement& statement);

  ExprId active(const Unit& unit);
  ExprId finished(const Unit& unit);

 private:
  enum class Entry : std::uint8_t { initialising, entering, restoring };
  using Targets = std::vector<Unit*>;
  using Task = std::pair<const Unit*, std::string_view>;

  struct Lowered {
    StmtId stmt = none<StmtId>;
    /// The tasks around it that it asks to be repeated.
    std::set<Task> repeats;
  };
  /// A task that is being lowered.
  struct Open {
    /// How many `run` and `schedule` statements lie around it.
    std::uint32_t activations = 0;
  };

  // running.cpp
  StmtId once(Unit& unit, std::string_view what, const std::function<StmtId()>& lower);
  StmtId repeat(const Task& task, const Open& open);
  StmtId block(Unit& unit, std::string_view label);
  StmtId step(Unit& unit);
  StmtId after_irun(Unit& unit, StmtId rest);
  StmtId inner_step(Unit& unit);
  StmtId schedule(Unit& unit);
  StmtId ranks(Unit& unit, bool on_completion, StmtId inner);
  void check_recursion() const;

  // firing.cpp
  StmtId body(Edge& edge);
  StmtId fire(Edge& edge);
  StmtId travel(Unit& source, const Targets& targets, bool aborts, Position position);
  StmtId leave(Unit& unit, Unit* source, bool aborts);
  StmtId enter(Unit& unit, const Targets& targets, Entry entry);
  StmtId enter_state(Unit& unit, const Targets& targets, Entry entry);
  StmtId enter_children(Unit& unit, const Targets& targets, Entry entry);
  StmtId enter_by_default(Unit& unit, Entry entry);
  StmtId restore(Unit& unit, Entry entry, StmtId otherwise);
  StmtId cross(Unit& pseudo);
  StmtId terminate(Unit& terminal);
  StmtId complete(Unit& unit);
  StmtId complete_if_finished(Unit& unit);

  Emitter* out_;
  Units* units_;
  Code* code_;
  Combiner* combiner_;
  std::map<Task, Lowered> lowered_;
  std::map<Task, Open> open_;
  /// For each task, the flag that a path sets when it leads back to it.
  std::map<Task, VarId> again_;
  std::set<Task> repeats_;
  std::uint32_t activations_ = 0;
  /// Machines that are run from an unusual place, and so might come to run themselves.
  std::map<Position, const Unit*> run_early_;
};

}  // namespace trawl::xlia
