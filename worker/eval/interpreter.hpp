#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "worker/eval/crossings.hpp"
#include "worker/eval/expressions.hpp"
#include "worker/eval/loop_watch.hpp"
#include "worker/eval/meetings.hpp"
#include "worker/eval/program.hpp"

namespace trawl {

/// Is told of each outcome of a step, while the store holds it.
class OutcomeSink {
 public:
  /// `ending` is never `dropped`.
  virtual void outcome(PathEnd ending) = 0;

 protected:
  ~OutcomeSink() = default;
};

/// What kept a step from giving all its outcomes.
struct Losses {
  bool endless = false;
  bool cut = false;
  /// The loop that was endless or, in a concrete model, too long to follow, if it went through a call.
  RoutineId routine = none<RoutineId>;
};

/// Runs statements depth first on a store, in the manner of a Prolog machine: what is left to do is a chain
/// of frames, and what is left to try is a stack of choices. Both are on the heap.
class Interpreter {
 public:
  /// In a `concrete` model, cells take nothing but constants.
  Interpreter(const Model& model, const CellMap& map, const Analysis& analysis, Terms& terms, Store& store,
              Expressions& expressions, bool concrete);

  /// Leaves the cells and the path as they were.
  Losses run(StmtId statement, OutcomeSink& sink);

  /// For Meetings: follows every path from `at`, and then through `returns`.
  void explore(const Instruction* at, Meetings::Returns returns);
  void note_cut(std::string_view reason);

  [[nodiscard]] const Program& program() const { return program_; }
  /// Set for each region that any path has run, even one that failed. The caller may clear it.
  std::array<bool, max_regions> regions_run{};

 private:
  /// Where a path goes on. Null: it has failed or ended, and the latest choice is next.
  using Next = const Instruction*;

  struct Frame {
    enum class Kind : std::uint8_t {
      root,
      resume,
      or_else,  // These four mark the end of a first child, and know its choice.
      prefer,
      prefer_exactly,
      probe,
      spent,  // An `or_else` or `prefer` whose second child is ruled out.
    };
    Kind kind;
    std::uint32_t parent;
    std::uint32_t choice;
    Next resume;
    std::uint64_t serial;  // Tells apart the frames that reuse one slot. A mark has that of its parent.
  };
  struct Choice {
    enum class Kind : std::uint8_t {
      barrier,
      alternative,  // Child `next` of `at`, and those after it.
      key,          // Likewise for a `select` on `value`.
      way,          // Likewise for `ways`.
      otherwise,    // `at`, under `value`.
      fallback,     // The same if `value` can hold. The first child's unknowns start at `next`.
      probe_failed,
      probe_passed,
    };
    explicit Choice(Kind what) : kind(what) {}

    Kind kind;
    std::uint32_t next;
    Next at;
    Value value;
    const Meetings::Ids* ways;
    Mark mark;
    std::uint32_t frame;
    std::uint32_t frames_end;  // The frames below this are still needed.
    std::uint32_t calls;
  };

  // Control.
  Next execute(const Instruction& at);
  Next backtrack();
  Choice& push_choice(Choice::Kind kind, Next at, std::uint32_t next = 0, Value value = {});
  void push_frame(Frame::Kind kind, Next resume = nullptr);
  void descend(const Instruction& at) {
    if (!at.last) push_frame(Frame::Kind::resume, &at + 1);
  }
  Next enter(const Instruction& at, Next target);
  bool may_go_round(const Instruction& at, Next target);
  bool is_trap(RoutineId routine);
  LoopWatch::Verdict watch(const LoopWatch::Call& call);
  Next leave();
  Next past_guards(Next at);
  Next take_alternative(const Instruction& at, std::uint32_t first);
  Next try_first(const Instruction& at);
  Next branch(const Instruction& at);
  Next select(const Instruction& at);
  Next take_key(const Instruction& at, std::uint32_t index, Value value);
  Next gather(const Instruction& at);
  Next take_way(const Instruction& at, const Meetings::Ids& ways, std::uint32_t index);
  Next wait(const Instruction& at);
  bool find_returns();

  // Outcomes.
  bool conclude(PathEnd ending);
  bool finds_room_to_record();
  void note_outcome(Frame& mark);
  std::uint32_t live_parent(std::uint32_t frame);
  void commit();
  void drop_spent_choices();
  bool give_up(std::string_view reason);

  // Effects. Each returns whether the path goes on.
  bool evaluate(ExprId id, Value& value) {
    value = expressions_.quickly(id);
    return value != Expressions::undecided || evaluate_fully(id, value);
  }
  bool evaluate_fully(ExprId id, Value& value);
  bool survive(Fault fault);
  bool write(std::uint32_t cell, Value value);
  bool write_element(const Stmt& stmt, ExprId index_expr, Value value);
  bool elapse(const Instruction& at);
  void observe(const Stmt& stmt);

  const Model& model_;
  std::map<RoutineId, bool> traps_;
  const CellMap& map_;
  Terms& terms_;
  Store& store_;
  Expressions& expressions_;
  Program program_;
  Meetings meetings_;
  LoopWatch loops_;
  Crossings crossings_;
  bool concrete_;
  std::vector<std::uint32_t> clocks_;

  std::vector<Frame> frames_;
  std::vector<Choice> choices_;
  std::uint32_t frame_ = 0;
  std::uint32_t calls_ = 0;
  std::uint32_t probes_ = 0;
  std::uint64_t serials_ = 0;
  std::uint64_t outcomes_left_ = 0;  // Until the paths of this step are merged where they cross.
  std::size_t first_way_choice_ = 0;
  std::size_t term_bytes_ = 0;  // When the step began.
  std::size_t recorded_bytes_ = 0;
  OutcomeSink* sink_ = nullptr;
  Losses losses_;
  std::vector<Next> returns_;
  std::vector<Value> values_;
};

}  // namespace trawl
