#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/model/builder.hpp"
#include "coordinator/import/c/flow.hpp"

namespace trawl::c {

/// A simple statement or a whole condition; the other id is `none`. Simple statements are expressions,
/// declarations with a value, `return` with a value, and what is unmodelled.
struct Subject {
  FunctionId function = none<FunctionId>;
  StatementId statement = none<StatementId>;
  ExpressionId condition = none<ExpressionId>;
};

/// What stands for a subject. A replaced `return` still returns, and a replaced declaration has no value.
struct Replacement {
  enum class Kind : std::uint8_t {
    keep,
    hide,  ///< A statement does nothing, and a condition is a free choice.
    always,
    never,
    either,   ///< Likewise, but an integer that a statement assigns or returns becomes an unknown.
    foreign,  ///< Edges with no guard and no effect, which carry `foreign` for the host to fill in.
  };
  Kind kind = Kind::keep;
  std::uint32_t foreign = 0;
};

struct Evaluation {
  StmtId effects = none<StmtId>;
  /// To be read right after `effects`; `none` if there is no value.
  ExprId value = none<ExprId>;
};

struct Settings {
  /// `ImportOptions::outgrown`. The keys of this importer are from 2^30 up.
  std::vector<std::uint32_t> outgrown;
  /// Asked before a subject is lowered, once for each copy of its code.
  std::function<Replacement(const Subject&)> replace;
  /// If set, a subject that cannot be modelled is reported here and hidden, instead of being an error.
  std::function<void(const Subject&, Position, const std::string& cause)> unmodelled;
  /// Asked first about each call of a function that has no body. Its effects are a step of their own, and
  /// may block. An argument that is no integer or pointer is 0. With no value, the result is an unknown.
  std::function<std::optional<Evaluation>(FunctionId, const std::vector<ExprId>& arguments, MachineId)>
      external;
  /// Functions whose calls are indivisible.
  std::set<std::string> atomic;
  /// Threads that run from the start, in place of `main`. Integer parameters are unknowns.
  std::vector<FunctionId> roots;
  /// Other threads may run, even if the program starts none.
  bool concurrent = false;
  /// A property reads globals and labels between steps.
  bool observed = false;
  /// `&a[i]` must name an element, as Modex demands. C also allows the address just past the last.
  bool strict_subscripts = false;
};

class Translator;

/// Lowers C into a model that its user owns. Throws InputError.
class Lowering {
 public:
  /// `program` and `builder` must outlive it.
  Lowering(const Program& program, Settings settings, Builder& builder);
  ~Lowering();

  /// Lowers a whole program: its threads become machines, and the model gets `init`, `step` and `valid_end`.
  /// Properties are made in `observe`, by the next three methods.
  void whole_program(const std::function<void()>& observe = {});
  /// Tells whether some thread stands at the label, in any function if that is `none`. `none` if no
  /// thread has such a label.
  ExprId at_label(FunctionId function, const std::string& label);
  /// Whether an assumption has discarded the run.
  ExprId discarded();
  /// Whether it did so inside an atomic section, whose half-done work no property may see.
  ExprId torn();
  /// An expression over globals that needs no statement, for a property.
  ExprId observation(ExpressionId id);

  // For a host that has machines of its own.

  /// `name` goes before the names of its variables. `self` is its `pthread_self()`, from 1 to 61.
  ContextId context(std::string name, ExprId self, MachineId owner = none<MachineId>);
  /// The frame in which `flow`, `atomically` and `evaluate` run `function`.
  FrameId frame(ContextId context, FunctionId function);
  /// The host sets its parameters. Its shape does not depend on the context.
  Flow flow(ContextId context, FunctionId function);
  /// A statement of `function`, such as its body, as one indivisible statement.
  StmtId atomically(ContextId context, FunctionId function, StatementId statement);
  Evaluation evaluate(ContextId context, FunctionId function, ExpressionId id);
  /// The variables that hold `object`, by their paths in it: "", "[]", ".a[].b". A global needs no frame.
  /// The host may narrow their ranges before anything reads them, and C's stores then wrap to those.
  std::map<std::string, VarId> variables(FrameId frame, ObjectId object);
  /// Call it last. It returns the statement that gives globals their values. `halt` must bring the host to a
  /// valid end at once; it runs where a limit cuts a run short, which adds a doubt to the model's predicates.
  StmtId finish(StmtId halt);

 private:
  std::unique_ptr<Translator> translator_;
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace trawl::c
