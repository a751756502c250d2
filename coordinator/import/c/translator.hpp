#pragma once

#include <deque>
#include <span>

#include "coordinator/import/c/emitter.hpp"
#include "coordinator/import/c/finish_flow.hpp"
#include "coordinator/import/c/memory.hpp"
#include "coordinator/import/c/survey.hpp"

namespace trawl::c {

/// What `pthread_create` and `pthread_join` call. Whoever makes the machines writes the routines.
struct ThreadCalls {
  struct Start {
    FunctionId function;
    RoutineId routine;
    Position position;
  };
  std::vector<Start> starts;
  RoutineId join = none<RoutineId>;
  /// Scratch: the number of a thread, or 0 after a join of none; its argument or result.
  VarId thread = none<VarId>;
  VarId datum = none<VarId>;
};

/// Turns functions into flows. Evaluating an expression emits its effects, and gives a value that has none.
class Translator {
 public:
  /// Which of the flow's ends a return from its function leads to, and who sets its parameters.
  enum class Root : std::uint8_t { main, thread, free_thread, hosted };

  Translator(const Program& program, Settings settings, Builder& builder);

  ContextId context(std::string name, ExprId self, MachineId owner);
  FrameId frame(ContextId context, FunctionId function, std::uint32_t depth = 0);
  Flow flow(ContextId context, FunctionId function, Root root);
  /// The flow of whatever `write` emits in the frame.
  Flow fragment(FrameId frame, const std::function<void()>& write);
  void run(StatementId id) { statement(id); }
  /// A value that lasts beyond the fragment; `none` for a `void` expression.
  ExprId lasting_value(ExpressionId id);
  ExprId observation(ExpressionId id);
  RegionId region(FrameId frame, ObjectId id);
  Place whole(RegionId region, TypeId type) const;
  /// What the thread returns.
  VarId result_of(ContextId context);
  /// Gives globals their values. Nothing may be lowered after it.
  StmtId finish(StmtId halt);
  /// Reports what has no model as an error of the input.
  [[noreturn]] void fail(const Unmodelled& what) const;

  const Program& program() const { return program_; }
  const Settings& settings() const { return settings_; }
  const Survey& survey() const { return survey_; }
  Builder& builder() { return build_; }
  Limits& limits() { return limits_; }
  Memory& memory() { return memory_; }
  /// Threads can be started only once this has been called.
  ThreadCalls& thread_calls();

 private:
  struct Context {
    std::string name;
    ExprId self;
    MachineId owner;
    std::map<std::pair<FunctionId, std::uint32_t>, FrameId> frames;
    VarId result = none<VarId>;
  };
  struct Frame {
    ContextId context;
    FunctionId function;
    std::uint32_t depth;
    std::string prefix;
    std::map<ObjectId, RegionId> objects;
    /// For aggregates that an expression yields.
    std::map<ExpressionId, RegionId> values;
    std::map<Scalar, std::vector<VarId>> temporaries;
    std::map<ExpressionId, VarId> inputs;
    /// What each call of `alloca` gave, or null.
    std::map<ExpressionId, VarId> stack_blocks;
    RegionId result = none<RegionId>;
    VarId caller = none<VarId>;
  };
  /// A copy of a function's code.
  struct Instance {
    FrameId frame;
    std::uint32_t entry;
    std::uint32_t exit;
    std::vector<std::uint32_t> returns;
  };
  struct Case {
    StatementId label;
    std::uint32_t node;
  };
  /// The state of lowering one instance.
  struct Activation {
    FrameId frame = none<FrameId>;
    std::uint32_t exit = Flow::exit;
    std::map<std::string, std::uint32_t> labels;
    std::vector<std::uint32_t> breaks;
    std::vector<std::uint32_t> continues;
    std::vector<std::vector<Case>> selections;
    std::map<Scalar, std::size_t> temporaries_used;
  };
  struct Call {
    ExpressionId id;
    FunctionId function;
    std::span<const ExpressionId> arguments;
    /// Whether anything reads its result.
    bool wanted;
    /// What the result is converted to; `none` if it is not.
    TypeId use = none<TypeId>;
  };
  /// A scalar, or else the place of an aggregate.
  struct Argument {
    ExprId value = none<ExprId>;
    Place place;
  };
  using Builtin = ExprId (Translator::*)(const Call&);

  // translator.cpp
  Frame& current() { return frames_[now_.frame]; }
  void lower_instances();
  void lower_body(const Instance& instance, bool releases);
  void end_thread(ContextId context);
  void start_parameters(FunctionId function, Root root);
  void start_global(ObjectId id, RegionId region);
  VarId temporary(Scalar scalar);
  ExprId kept(ExprId value, Scalar scalar, bool even_a_constant = false);
  [[noreturn]] void refuse(Position position, std::string what) const;
  void describe(Position position, Position end, const std::function<std::string()>& normal);
  StmtId error(SiteKind kind, std::string message);
  void require(ExprId condition, SiteKind kind, std::string message);

  // translate_places.cpp
  Place place(ExpressionId id, bool checked = true);
  Place pointee(ExpressionId pointer);
  Place element(const Expression& it, bool checked);
  Place part(Place outer, const Field& field) const;
  Place aggregate_value(ExpressionId id);
  Place scratch_place(ExpressionId id, TypeId type);
  [[nodiscard]] bool is_shared(const Place& place) const;
  void touch(const Place& place, bool writes);
  ExprId read(const Place& place);
  void write(const Place& place, ExprId value);
  void copy(const Place& to, const Place& from);
  void assign(const Place& to, ExpressionId from);
  void initialise(ObjectId id, RegionId region);
  void forget(RegionId region, bool addressed);
  void release(std::span<const ObjectId> objects);
  void release_thread_locals(FrameId frame);
  void watch_for_bit_field_race();

  // translate_expressions.cpp
  Scalar scalar(ExpressionId id) const;
  ExprId value(ExpressionId id);
  ExprId value_as(ExpressionId id, Scalar type);
  void discard(ExpressionId id);
  ExprId converted(ExprId value, Scalar from, Scalar to);
  ExprId number(std::int64_t bits, Scalar type);
  ExprId cast(const Expression& it, ExpressionId id);
  ExprId unary(const Expression& it, Scalar type);
  ExprId binary(const Expression& it, ExpressionId id);
  ExprId compared(const std::string& op, ExprId left, ExprId right);
  ExprId arithmetic(const std::string& op, ExprId left, ExprId right, Scalar type);
  ExprId moved(ExprId pointer, TypeId type, ExprId steps, bool backwards);
  ExprId updated(ExprId old, const Place& place, const std::string& op, ExprId operand, Scalar type);
  ExprId update(const Expression& it, bool wanted);
  ExprId chosen(ExprId condition, Scalar type, const std::function<ExprId()>& yes,
                const std::function<ExprId()>& no);
  void either(ExpressionId condition, const std::function<void(std::size_t)>& arm);
  void run_block(StatementId block);

  // translate_statements.cpp
  void statement(StatementId id);
  void block(StatementId id);
  bool attempt(const Subject& subject, const std::function<void()>& lower);
  void simple(StatementId id, const std::function<void()>& lower);
  void assign_unknown(const Statement& it);
  void condition(ExpressionId id, std::uint32_t yes, std::uint32_t no);
  void declaration(StatementId id);
  void branch(const Statement& it);
  void loop(const Statement& it);
  void selection(const Statement& it);
  void label(const Statement& it);
  void leave(StatementId id);
  void jump_out(StatementId id, const std::vector<std::uint32_t>& targets);
  std::uint32_t label_node(const std::string& name);

  // translate_calls.cpp
  ExprId call(ExpressionId id, bool wanted, TypeId use = none<TypeId>);
  ExprId call_pointer(const Call& call);
  std::vector<Argument> arguments_of(const Call& call);
  void invoke(const Call& call, const std::vector<Argument>& arguments, VarId result);
  std::size_t instance_for(FrameId frame);
  RegionId result_region(FrameId frame);
  ExprId call_undefined(const Call& call);
  std::optional<ExprId> call_external(const Call& call);
  ExprId unknown_result(const Call& call);
  void nest(int change);
  [[nodiscard]] bool is_input(ExpressionId id) const;

  // builtins.cpp
  static Builtin builtin_named(const std::string& name, bool has_body);
  ExpressionId argument(const Call& call, std::size_t index) const;
  ExprId reach_error(const Call& call);
  ExprId assertion(const Call& call);
  ExprId assumption(const Call& call);
  ExprId end_program(const Call& call);
  ExprId atomic_bracket(const Call& call);
  ExprId output(const Call& call);
  void read_string(ExpressionId id);
  ExprId no_effect(const Call& call);
  ExprId first_argument(const Call& call);
  ExprId allocate(const Call& call);
  void note_stack_block(const Call& call, ExprId block);
  void release_stack_blocks();
  ExprId free_block(const Call& call);
  ExprId clear(const Call& call);
  ExprId block_size(const Call& call);
  bool copies_whole(const Call& call);

  // synchronisation.cpp
  static Builtin synchronisation_named(const std::string& name);
  Place handle(const Call& call, std::size_t index);
  ExprId exchange(const Place& place, const std::function<StmtId(ExprId)>& effect);
  StmtId store_if(ExprId condition, const Place& place, ExprId value);
  ExprId acquire(const Place& place, bool tries, const std::function<ExprId(ExprId)>& can,
                 const std::function<ExprId(ExprId)>& next);
  ExprId reset(const Call& call);
  ExprId lock(const Call& call);
  [[nodiscard]] bool only_tries(const Call& call) const;
  ExprId refusal(const Call& call, ExprId busy);
  ExprId read_lock(const Call& call);
  ExprId read_unlock(const Call& call);
  ExprId wait(const Call& call);
  ExprId signal(const Call& call);
  ExprId semaphore(const Call& call);
  ExprId barrier(const Call& call);
  ExprId read_modify_write(const Call& call);
  ExprId start_thread(const Call& call);
  ExprId join_thread(const Call& call);
  ExprId exit_thread(const Call& call);
  ExprId own_thread(const Call& call);
  ExprId same_thread(const Call& call);

  // mutex_kinds.cpp
  static Builtin mutex_kind_named(const std::string& name);
  ExprId set_mutex_kind(const Call& call);
  ExprId start_mutex(const Call& call);
  ExprId lock_by_kind(const Call& call);
  ExprId unlock_by_kind(const Call& call);
  ExprId unlocked(ExprId mutex);
  ExprId is_own(ExprId mutex);

  const Program& program_;
  Settings settings_;
  Builder& build_;
  Survey survey_;
  Limits limits_;
  Memory memory_;
  Emitter out_;

  Table<ContextId, Context> contexts_;
  Table<FrameId, Frame> frames_;
  /// With the context, for those of which each thread has its own.
  std::map<std::pair<ObjectId, ContextId>, RegionId> globals_;
  std::deque<std::pair<ObjectId, ContextId>> unstarted_;
  std::optional<ThreadCalls> threads_;
  Locals locals_;
  std::set<FunctionId> warned_;
  /// `argv` and `envp`.
  std::set<ObjectId> command_line_;

  std::vector<Instance> instances_;
  std::map<FrameId, std::size_t> shared_instances_;
  Activation now_;
  /// Where `pthread_exit` leads in this flow.
  std::optional<std::uint32_t> thread_end_;
  VarId writing_bit_field_ = none<VarId>;
  /// Nothing else runs, so no access is a step of its own.
  bool alone_ = false;
  /// A property is being lowered, which can hold no statements.
  bool observing_ = false;
};

}  // namespace trawl::c
