#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/model/expression.hpp"
#include "common/model/range.hpp"
#include "common/model/statement.hpp"
#include "common/source/sources.hpp"

namespace trawl {

enum class Role : std::uint8_t {
  data,      ///< The author's; shown in traces.
  control,   ///< The location of a machine.
  clock,     ///< Advanced by `elapse`.
  queue,     ///< Holds the length or the messages of queues.
  internal,  ///< Bookkeeping of an importer or a pass; part of the state, not shown.
  scratch,   ///< Not part of the state: zero at the start of every step.
};

/// A scalar or an array. Records and queues are laid out as several variables. Every cell starts as 0,
/// false or the empty text, and `Model::init` does the rest.
struct Variable {
  /// As shown to users. Each `[]` in it takes one index, by `dimensions`: "node[].next[]".
  std::string name;
  Sort sort = Sort::integer;
  /// A promise, not a check: it holds 0, and no integer outside it is ever assigned.
  Range range;
  /// Outermost first; cells are numbered in that order. Empty for a scalar.
  std::vector<std::uint32_t> dimensions;
  Role role = Role::data;
  MachineId owner = none<MachineId>;
  EnumId enumeration = none<EnumId>;
  Position position;

  [[nodiscard]] std::uint32_t cells() const {
    std::uint32_t count = 1;
    for (const std::uint32_t extent : dimensions) count *= extent;
    return count;
  }
};

/// Names under which integers are shown.
struct Enumeration {
  std::map<std::int64_t, std::string> names;
};

struct Location {
  std::string name;
  Position position;
  /// What the machine can do from here, with the assignment to its control variable.
  StmtId moves = none<StmtId>;
  /// A state that the author drew and a run can rest in; these count for state coverage.
  bool drawn = false;
};

/// A process or a state machine. Location 0 is "not running". The control variable is only ever assigned
/// constants, and holds an index into `locations`.
struct Machine {
  std::string name;
  /// What it is an instance of; coverage per model merges the machines that share this.
  std::string type;
  VarId control = none<VarId>;
  std::vector<Location> locations;
  /// A claim: never scheduled, and run only by the product with its property.
  bool observer = false;
  Position position;
};

/// A transition or statement of the source, once for each machine that has it.
struct Transition {
  MachineId machine = none<MachineId>;
  std::uint32_t source = 0;
  std::uint32_t target = 0;
  /// Its name or its text, as shown to users.
  std::string label;
  Position position;
  /// False for steps that the author did not write, which coverage leaves out.
  bool written = true;
};

enum class SiteKind : std::uint8_t {
  assertion,
  runtime,
  deadlock,
  claim,         ///< A claim ended or failed an assertion.
  trace,         ///< A monitor of the safety property; temporal properties ignore it.
  invariant,     ///< Belongs to the property named in `message`.
  outgrown,      ///< Not an error: the importer must make more room for `key`, and the search starts again.
  bad_activity,  ///< An event that its partner cannot accept. These three belong to the safety property.
  no_activity,   ///< Nobody can move, and somebody has not finished.
  divergence,    ///< The system can go on, and can never stop.
};

/// A place where something can go wrong. Instances of one statement share a site.
struct Site {
  SiteKind kind = SiteKind::runtime;
  Position position;
  std::string message;
  std::uint32_t key = 0;
};

enum class EventKind : std::uint8_t {
  input,    ///< From the environment, on the port `name`.
  output,   ///< To the environment.
  send,     ///< To another machine. The first value is the number of the queue or link.
  receive,  ///< From another machine, likewise.
  print,    ///< `name` is a format in the manner of printf; `%e` shows a value by its enumeration.
};

struct Event {
  EventKind kind = EventKind::print;
  std::string name;
  MachineId machine = none<MachineId>;
  /// How each value is shown. It may be shorter than the values, and entries may be `none`.
  std::vector<EnumId> enumerations;
};

/// A rendezvous point for `offer` and `accept`.
struct Link {
  enum class Kind : std::uint8_t {
    pair,       ///< One sender and one receiver.
    all_ready,  ///< One sender and a path of every child that waits to receive, at least one.
    all,        ///< One sender and `receivers` different children.
  };
  std::string name;
  Kind kind = Kind::pair;
  std::uint32_t receivers = 1;
};

struct Routine {
  std::string name;
  StmtId body = none<StmtId>;
  /// Where a loop through this routine is written, for the report that it never ends.
  Position position;
};

/// Linear temporal logic over boolean expressions.
struct Formula {
  enum class Kind : std::uint8_t {
    atom,
    negation,
    conjunction,
    disjunction,
    implication,
    equivalence,
    next,
    always,
    eventually,
    until,
    weak_until,
    release,
  };
  Kind kind = Kind::atom;
  ExprId atom = none<ExprId>;
  FormulaId left = none<FormulaId>;
  FormulaId right = none<FormulaId>;
  /// The subformula as written, for messages.
  std::string text;
};

/// A property that the model or the command line states. Safety needs no entry.
struct Property {
  enum class Kind : std::uint8_t {
    formula,     ///< `formula` holds on every run.
    claim,       ///< The observer `claim` reports no site and has no run where `condition` recurs.
    acceptance,  ///< No run on which `Model::accepting` recurs.
    progress,    ///< `Model::progress` recurs on every endless run.
    invariant,   ///< `condition` holds in every state.
  };
  /// As `--property` takes it: "ltl:NAME", "never", "accept", "progress", "invariant:N".
  std::string name;
  Kind kind = Kind::formula;
  FormulaId formula = none<FormulaId>;
  MachineId claim = none<MachineId>;
  ExprId condition = none<ExprId>;
  Position position;
};

/// A condition on single nodes that the search can test.
struct Predicate {
  std::string text;
  ExprId condition = none<ExprId>;
};

/// What a model asks of the searches that check it. Only the coordinator reads this, so it is not encoded.
struct Agenda {
  struct Part {
    std::string name;
    /// It looks for the violations of the next part, which need not run if it finds one.
    bool quick = false;
  };
  /// If there are any, `check` imports and searches each in place of this model: see `ImportOptions::part`.
  std::vector<Part> parts;

  /// If not empty, why a search that finds nothing proves nothing.
  std::string caveat;

  /// Safety reports `divergence` at a node that satisfies `running` and leads to none that is `stopped`.
  SiteId divergence = none<SiteId>;
  PredicateId running = none<PredicateId>;
  PredicateId stopped = none<PredicateId>;

  /// The first steps choose one of this many independent alternatives. `begun` holds in the nodes at which
  /// one starts, and from there on `digits` spell its number in binary, lowest first.
  std::uint64_t alternatives = 0;
  PredicateId begun = none<PredicateId>;
  std::vector<PredicateId> digits;

  /// Each gets a trace, like a condition of `--observe`.
  std::vector<PredicateId> sought;
};

/// The pivot: what every importer produces, and all that workers know.
struct Model {
  std::string name;
  std::string language;
  Sources sources;

  Table<VarId, Variable> variables;
  Table<EnumId, Enumeration> enumerations;
  Table<ExprId, Expr> exprs;
  Table<StmtId, Stmt> stmts;
  Table<RoutineId, Routine> routines;
  Table<MachineId, Machine> machines;
  Table<TransitionId, Transition> transitions;
  Table<SiteId, Site> sites;
  Table<EventId, Event> events;
  Table<LinkId, Link> links;
  Table<FormulaId, Formula> formulas;
  Table<PredicateId, Predicate> predicates;
  std::vector<std::string> literals;
  std::vector<Property> properties;

  /// Its outcomes, from the context in which every cell is zero, are the nodes at depth 0.
  StmtId init = none<StmtId>;
  /// Its outcomes are the children of a node.
  StmtId step = none<StmtId>;

  /// Set when `step` is a choice of `run` over all machines but observers, or else `when_stuck` if there is
  /// one: see `Builder::interleave`. Reductions of the order of steps need this.
  bool interleaved = false;
  StmtId when_stuck = none<StmtId>;

  /// Where `step` has no outcome and `valid_end` is false, `deadlock` is reported, unless it is `none`.
  SiteId deadlock = none<SiteId>;
  ExprId valid_end = none<ExprId>;

  /// Marks that the author put on locations; `none` if there are no such marks.
  ExprId accepting = none<ExprId>;
  ExprId progress = none<ExprId>;

  /// Set by a product with a temporal property: a cycle through a node that satisfies it is a violation.
  PredicateId recurrence = none<PredicateId>;

  /// Counts of what the author drew, for `trawl info`: "states", "transitions" and so on.
  std::map<std::string, std::uint64_t> summary;
  /// Diagnostics that do not stop the import, ready to print.
  std::vector<std::string> warnings;

  Agenda agenda;
};

}  // namespace trawl
