#pragma once

#include <deque>
#include <span>

#include "common/model/builder.hpp"
#include "coordinator/import/promela/population.hpp"

namespace trawl::promela {

class Guest;

/// The `long` of a C function, which a port may carry, has no bounds.
inline Range range_of(Scalar type) {
  return type.bits > 32 ? Range{} : Range::of_bits(type.bits, type.is_signed);
}

/// Writes a Program as a pivot model. It is one class because Promela's parts refer to each other: an
/// expression can ask whether a process is enabled, and a send runs another process's receive.
class Lowering {
 public:
  /// `guest` is null for a model without C.
  Lowering(const Program& program, const std::vector<std::uint32_t>& outgrown, Model& model, Guest* guest);

  void run();

 private:
  struct Instance;

  /// The channels that one leaf creates, in the globals or in one instance. They share their arrays.
  struct Queue {
    LeafId origin;
    const ChannelType* type;
    Instance* owner;
    std::uint32_t first;  ///< The number of the first of them.
    std::uint32_t count;
    VarId length = none<VarId>;
    std::vector<VarId> fields;
    /// By the index of a channel, what removes its message at `slot_variable`.
    std::map<ExprId, StmtId> removals;
  };

  /// What a channel expression can name.
  struct Channel {
    struct Target {
      Queue* queue;
      ExprId applies;
      ExprId cell;
    };
    ExprId number = none<ExprId>;
    std::vector<Target> targets;
  };

  /// `body` where `guard` holds. `body` may fail only if `may_fail`.
  struct Move {
    ExprId guard;
    StmtId body;
    bool may_fail = false;
  };

  /// A message on its way through a rendezvous.
  struct Offer {
    ExprId number;
    const ChannelType* type;
    ChannelFlow::Origins origins;
    std::vector<ExprId> values;
  };

  /// A process in one slot, a claim or a trace. The globals are an instance too, of no process.
  struct Instance {
    Slot slot;
    const Automaton* automaton = nullptr;
    std::string name;
    MachineId machine = none<MachineId>;
    VarId control = none<VarId>;
    VarId priority = none<VarId>;
    /// Variables that keep one known value need no room in the state.
    Values constants;
    std::map<LeafId, VarId> variables;
    std::vector<Queue*> queues;
    Table<StepId, TransitionId> transitions;
    /// Claims use that of the globals.
    ResidentId resident{};
    /// The C that must run before the values of the statement being lowered are read, if it can wait for
    /// that.
    std::optional<std::vector<StmtId>> prelude;

    std::map<StepId, Move> moves;
    std::map<std::uint32_t, StmtId> turns;
    std::map<ExpressionId, Channel> channels;
    StmtId start = none<StmtId>;
    StmtId unrivalled = none<StmtId>;
    ExprId can_move = none<ExprId>;
    bool asked_if_it_can_move = false;
  };

  // lower_storage.cpp: machines and variables.
  void declare_all();
  void check_size() const;
  void declare_enumerations();
  void declare_machine(Instance& self);
  void declare_transitions(Instance& self);
  void declare_variables(Instance& self, const std::vector<Constant>& arguments);
  void declare_queue(Instance& self, LeafId id);
  [[nodiscard]] const std::vector<LeafId>& leaves(const Instance& self) const;
  [[nodiscard]] EnumId enumeration(Scalar type) const;
  VarId scratch(const std::string& name, Range range);
  StmtId initialise(Instance& self);
  StmtId initialise(Instance& self, LeafId id, VarId variable);
  StmtId clear(Instance& self);
  StmtId fill(VarId variable, const std::function<ExprId(ExprId cell)>& value);
  StmtId loop(const std::string& name, ExprId condition, StmtId body);
  StmtId increase(VarId variable, ExprId cell, std::int64_t amount);

  // lower_expressions.cpp
  ExprId value(Instance& self, ExpressionId id);
  std::vector<ExprId> values(Instance& self, const std::vector<ExpressionId>& ids);
  ExprId arithmetic(Instance& self, const Expression& expression);
  ExprId connective(Instance& self, const Expression& expression);
  ExprId cell(Instance& self, const Expression& variable, bool checked);
  ExprId read(Instance& holder, Instance& self, const Expression& variable);
  StmtId store(Instance& self, ExpressionId target, ExprId stored);
  StmtId store(Instance& holder, Instance& self, const Expression& variable, ExprId stored);
  ExprId of_process(Instance& self, const Expression& question);
  ExprId about(Instance& subject, Instance& self, const Expression& question);
  ExprId is_running(const Instance& instance);
  ExprId is_where(const Instance& instance, const std::function<ExprId(const Point&)>& condition);
  ExprId is_marked(const Instance& instance, bool Marks::*mark);
  ExprId any_marked(bool Marks::*mark);
  ExprId process_count();
  ExprId truncate(ExprId value, Scalar type) { return build_.wrap(value, type.bits, type.is_signed); }
  ExprId equal(ExprId left, std::int64_t right) {
    return build_.binary(Op::equal, left, build_.constant(right));
  }
  ExprId plus(ExprId left, std::int64_t right) {
    return build_.binary(Op::add, left, build_.constant(right));
  }
  ExprId between(ExprId value, std::int64_t first, std::int64_t count);
  ExprId faulty(const std::string& message);
  StmtId fault(const std::string& message);
  StmtId evaluated(ExprId value);

  // lower_channels.cpp: what channel expressions name, and what can be asked of channels.
  const Channel& channel(Instance& self, ExpressionId id);
  ExprId for_targets(const Channel& channel, const std::function<ExprId(const Channel::Target&)>& each);
  ExprId channel_question(Instance& self, const Expression& question);
  ExprId length(const Channel::Target& target);
  ExprId has_room(const Channel::Target& target);
  ExprId slot_index(const Channel::Target& target, ExprId slot);
  std::vector<ExprId> message(const Channel::Target& target, ExprId slot);
  ExprId matches(Instance& self, std::span<const ExpressionId> patterns, const std::vector<ExprId>& message);
  ExprId has_message(Instance& self, const Channel::Target& target, std::span<const ExpressionId> patterns,
                     bool anywhere);
  Move communication(Instance& self, StepId step);
  StmtId wrong_field_count(const Statement& statement, const ChannelType& type);
  StmtId announce(Instance& self, const Statement& statement, const Offer& offer);
  std::vector<ExprId> kept(const std::vector<ExprId>& message, std::vector<StmtId>& steps);

  // lower_ports.cpp: channels to the environment.
  LeafId port_of(ExpressionId channel, bool transfers);
  Move port_transfer(Instance& self, StepId step, LeafId port);

  // lower_queues.cpp: buffered channels.
  StmtId queue_operation(Instance& self, StepId step, const Channel::Target& target, ExprId number);
  StmtId append(Instance& self, const Statement& send, const Channel::Target& target, ExprId number);
  StmtId make_room_in_order(const Channel::Target& target, const std::vector<ExprId>& sent);
  StmtId take(Instance& self, const Statement& receive, const Channel::Target& target, ExprId number);
  StmtId remove_head(const Channel::Target& target);
  StmtId remove_at_slot(const Channel::Target& target);
  StmtId put(const Channel::Target& target, ExprId slot, const std::vector<ExprId>& fields);
  StmtId change_length(const Channel::Target& target, std::int64_t amount);
  VarId cell_variable(const Queue& queue);
  VarId slot_variable(const Queue& queue);

  // lower_rendezvous.cpp
  void find_waiting_points();
  Offer offer(Instance& self, const Statement& send, const ChannelType& type);
  StmtId handshake(Instance& self, StepId step, const ChannelType& type);
  StmtId shared_handshake(const std::vector<Instance*>& receivers, Offer offered, StmtId sent);
  StmtId reception(Instance& receiver, const Offer& offered, StmtId sent);
  Move receive(Instance& receiver, StepId step, const Offer& offered, StmtId sent);
  ExprId accepts(Instance& receiver, StepId step, const Offer& offered);
  ExprId has_partner(Instance& self, const Offer& offered);

  // lower_moves.cpp: from steps to what a location can do.
  void lower_machine(Instance& self);
  StmtId resting_moves(Instance& self, const Point& point);
  Move options(const Instance& self, const Point& point, const std::function<Move(StepId)>& move_of);
  Move checked_options(Instance& self, const Point& point, const std::function<Move(StepId)>& move_of);
  Move permitted(Instance& self, Move move);
  StmtId after(Instance& self, StepId id);
  StmtId leaving(Instance& self, const Step& step, bool hands_over);
  StmtId turn(Instance& self, std::uint32_t index);
  StmtId turn_body(Instance& self, std::uint32_t index);
  Move either(std::vector<Move> moves);
  Move first_of(Move first, Move second);
  [[nodiscard]] bool is_never(Move move) const;
  [[nodiscard]] bool may_block(Move move) const;
  Move never() { return {build_.boolean(false), build_.fail()}; }
  Move always(StmtId body) { return {build_.boolean(true), body}; }
  StmtId statement_of(Move move) { return build_.sequence({build_.assume(move.guard), move.body}); }

  // lower_statements.cpp
  Move move(Instance& self, StepId step);
  Move new_move(Instance& self, StepId step);
  StmtId effect(Instance& self, const Statement& statement);
  StmtId print(Instance& self, const Statement& statement);
  ExprId can_run(Instance& self, StepId step);
  ExprId can_move(Instance& self);
  ExprId provided(Instance& self);
  [[nodiscard]] const Statement* statement_at(const Instance& self, StepId step) const;
  [[nodiscard]] bool is_claim(const Instance& self) const;
  [[nodiscard]] bool is_silent(const Instance& self, StepId step) const;

  // embedded/lower_embedded.cpp
  [[nodiscard]] bool has_embedded(const Statement& statement) const;
  Move embedded_move(Instance& self, StepId step);
  ExprId embedded_can_run(Instance& self, const Statement& statement);
  ExprId embedded_value(Instance& self, const Expression& expression);
  std::vector<ExprId> lazy_values(Instance& self, const Expression& expression);

  // lower_processes.cpp: birth, death, priorities and the whole system.
  StmtId initial_state();
  StmtId when_stuck();
  StmtId start(Instance& self);
  StmtId run_process(Instance& self, const Statement& statement);
  StmtId birth(Instance& self, const Statement& statement, Slot slot);
  Move death(Instance& self, StepId step);
  StmtId set_priority(Instance& self, const Statement& statement);
  StmtId unrivalled(Instance& self);
  static bool senses_timeout(const Expression& part);

  // lower_properties.cpp
  void lower_properties();
  void lower_marks();
  FormulaId formula(ExpressionId id);
  StmtId monitor(Instance& trace, Statement::Kind kind, const Offer& offer);
  void summarise();

  const Program& program_;
  Model& model_;
  Guest* guest_;
  Builder build_;
  ChannelFlow flow_;
  Table<ProcessId, Automaton> automata_;
  Population population_;
  bool watches_locations_;
  /// A message may read what the sender's move or the receiver's locals change.
  bool volatile_messages_ = false;

  Instance globals_;
  std::map<Slot, Instance> processes_;
  std::deque<Instance> claims_;
  std::deque<Instance> traces_;
  std::deque<Queue> queues_;
  std::map<LeafId, std::vector<Queue*>> queues_by_origin_;
  std::set<LeafId> scratch_leaves_;

  VarId process_count_ = none<VarId>;
  VarId last_ = none<VarId>;
  VarId timeout_ = none<VarId>;
  EnumId truth_names_ = none<EnumId>;
  EnumId channel_names_ = none<EnumId>;
  std::vector<EnumId> mtype_names_;
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, VarId> scratch_;
  std::map<std::tuple<MachineId, Statement::Kind, ChannelFlow::Origins>, EventId> events_;
  std::map<std::tuple<Slot, ExprId, ChannelFlow::Origins, std::vector<ExprId>>, StmtId> receptions_;
  /// For each proctype, the points where it may wait for a rendezvous.
  Table<ProcessId, std::vector<std::uint32_t>> waiting_points_;
  std::set<ProcessId> timed_;  ///< Those whose moves can depend on `timeout`.

  /// Routines whose bodies are still to be written, which keeps long atomic sequences off the stack.
  struct PendingTurn {
    Instance* instance;
    std::uint32_t point;
    RoutineId routine;
  };
  std::deque<PendingTurn> pending_turns_;
  int turn_depth_ = 0;
};

}  // namespace trawl::promela
