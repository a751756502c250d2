#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/model/model.hpp"

namespace trawl::promela {

enum class LeafId : std::uint32_t {};
enum class ExpressionId : std::uint32_t {};
enum class StatementId : std::uint32_t {};
enum class ProcessId : std::uint32_t {};
enum class LabelId : std::uint32_t {};
/// A piece of embedded C, and the C of one process or of the globals: see `Guest`.
enum class ForeignId : std::uint32_t {};
enum class ResidentId : std::uint32_t {};

inline constexpr std::uint32_t max_processes = 255;
inline constexpr std::uint32_t max_channels = 255;
/// The most values that a state may hold.
inline constexpr std::uint32_t max_cells = 1 << 20;

struct Scalar {
  enum class Kind : std::uint8_t { number, boolean, mtype, channel };
  Kind kind = Kind::number;
  int bits = 8;
  bool is_signed = false;
  /// For an mtype, its row of `Program::mtypes`.
  std::uint32_t mtype = 0;

  bool operator==(const Scalar&) const = default;
};

struct ChannelType {
  std::uint32_t capacity = 0;
  std::vector<Scalar> fields;
  /// Its one field was declared with one bit, and takes a byte.
  bool widened = false;

  bool operator==(const ChannelType&) const = default;
};

/// A variable of a basic type, or one field of a record variable, with all the arrays around it.
struct Leaf {
  std::string name;  ///< With a `[]` for each dimension.
  Scalar type;
  std::vector<std::uint32_t> dimensions;
  /// The types of the records around it, outermost first.
  std::vector<std::string> records;
  /// Cell `i` starts as `initial[i % period]`, or as the last of these.
  std::vector<ExpressionId> initial;
  std::uint32_t period = 1;
  /// Each cell starts as a new channel, numbered on from `first_channel` among those of its owner.
  std::optional<ChannelType> channel;
  std::uint32_t first_channel = 0;
  ProcessId owner = none<ProcessId>;
  bool hidden = false;
  /// Embedded C names it too, and has its variable.
  bool foreign = false;
  /// The processes with a statement that assigns it.
  std::set<ProcessId> writers;
  Position position;

  [[nodiscard]] std::uint32_t cells() const;
  /// It names the channels that it was declared with, for good.
  [[nodiscard]] bool is_fixed_channel() const { return channel && writers.empty(); }
};

struct Expression {
  enum class Kind : std::uint8_t {
    constant,
    variable,  ///< `leaf`, with an operand for each dimension.
    binary,    ///< `op`. Unary operators are written with these.
    all,
    any,
    conditional,
    length,
    full,
    poll,     ///< A channel, then a pattern for each field.
    match,    ///< In a pattern: the field must equal the operand.
    discard,  ///< `_`.
    timeout,
    pid,
    process_count,
    last,
    no_progress,
    enabled,
    location_number,
    priority,
    at_label,  ///< `process` is at `label`. The operand, if any, is its pid.
    remote,    ///< A variable of `process`, then perhaps its pid.
    formula,   ///< `connective`.
    foreign,   ///< `c_expr`.
    record,    ///< Only while parsing: record type `value`, from `leaf` on, with its indices.
    run,       ///< Only while parsing: proctype `text` with priority `value`.
  };
  Kind kind = Kind::constant;
  Op op = Op::constant;
  Formula::Kind connective = Formula::Kind::atom;
  bool anywhere = false;  ///< A poll with `??`.
  std::int32_t value = 0;
  /// For a constant that is an mtype name, its row of `Program::mtypes`.
  std::uint32_t mtype = 0;
  LeafId leaf = none<LeafId>;
  ProcessId process = none<ProcessId>;
  LabelId label = none<LabelId>;
  ForeignId foreign = none<ForeignId>;
  std::vector<ExpressionId> operands;
  Position position;
  std::uint32_t depth = 0;
  /// For the parts of a formula, how they were written.
  std::string text;
};

using Sequence = std::vector<StatementId>;

/// Inlines, `for`, `select` and late declarations are already written out in these.
struct Statement {
  enum class Kind : std::uint8_t {
    condition,     ///< `subject`.
    otherwise,     ///< `else`.
    assign,        ///< `subject` takes `arguments[0]`.
    run,           ///< Starts `process`; `subject`, if any, takes its pid.
    send,          ///< On channel `subject`.
    receive,       ///< Likewise; the arguments are patterns.
    assertion,     ///< `subject`.
    print,         ///< The format is `name`.
    set_priority,  ///< The arguments are a pid and a priority.
    foreign,       ///< A step of C, which may take `arguments`.
    jump,          ///< `goto label`.
    leave,         ///< `break`.
    selection,     ///< Each part is an option.
    loop,
    block,  ///< One part.
    atomic,
    d_step,
    unless,  ///< The body and the escape.
  };
  Kind kind = Kind::condition;
  ExpressionId subject = none<ExpressionId>;
  std::vector<ExpressionId> arguments;
  std::vector<Sequence> parts;
  bool by_content = false;  ///< `!!` or `??`.
  bool copies = false;      ///< `?<...>`.
  std::int32_t priority = 1;
  ProcessId process = none<ProcessId>;
  LabelId label = none<LabelId>;
  std::string name;
  ForeignId foreign = none<ForeignId>;

  std::vector<LabelId> labels;  ///< Those in front of it.
  ProcessId owner = none<ProcessId>;
  std::string text;
  Position position;
  bool written = true;
};

struct Label {
  std::string name;
  Position position;
  bool referenced = false;  ///< By `@`.
};

struct Process {
  enum class Kind : std::uint8_t { proctype, claim, trace, notrace };
  Kind kind = Kind::proctype;
  std::string name;
  bool deterministic = false;
  std::int32_t priority = 1;
  ExpressionId provided = none<ExpressionId>;
  /// A variable for each value that `run` passes.
  std::vector<ExpressionId> parameters;
  std::vector<LeafId> leaves;
  std::uint32_t channels = 0;
  Sequence body;
  Position position;
  Position end;
};

struct NamedExpression {
  std::string name;
  ExpressionId expression;
  bool from_option = false;
};

/// A Promela model with its names resolved.
struct Program {
  Table<LeafId, Leaf> leaves;
  Table<ExpressionId, Expression> expressions;
  Table<StatementId, Statement> statements;
  Table<LabelId, Label> labels;
  Table<ProcessId, Process> processes;

  std::vector<LeafId> globals;
  std::uint32_t global_channels = 0;
  /// The channels of `ImportOptions::ports`.
  std::set<LeafId> ports;
  /// The names of each kind of mtype, from value 1 on. The unnamed kind is first.
  std::vector<std::vector<std::string>> mtypes{{}};
  /// The processes of the initial state, by pid.
  std::vector<ProcessId> active;
  bool has_priorities = false;

  /// Named as their properties are; predicates by their text.
  std::vector<NamedExpression> formulas;
  std::vector<NamedExpression> invariants;
  std::vector<NamedExpression> predicates;

  const Leaf& operator[](LeafId id) const { return leaves[id]; }
  const Expression& operator[](ExpressionId id) const { return expressions[id]; }
  const Statement& operator[](StatementId id) const { return statements[id]; }
  const Process& operator[](ProcessId id) const { return processes[id]; }

  using Test = std::function<bool(const Expression&)>;
  /// Whether `test` holds of the expression, which may be `none`, or of a part of it.
  [[nodiscard]] bool contains(ExpressionId id, const Test& test) const;
  /// Likewise of what the statement reads, its parts aside.
  [[nodiscard]] bool reads(const Statement& statement, const Test& test) const;
  /// Likewise of the statements of a process and its `provided` clause.
  [[nodiscard]] bool reads(ProcessId process, const Test& test) const;
  /// The variables that the statement assigns, in order.
  [[nodiscard]] std::vector<ExpressionId> targets(const Statement& statement) const;
  [[nodiscard]] bool uses(Expression::Kind kind) const;
};

/// The value that a variable of this type keeps of `value`.
std::int32_t truncated(std::int64_t value, Scalar type);

using Constant = std::optional<std::int32_t>;

/// The value of an expression, if it follows from what `known` says of the parts that are not arithmetic.
Constant evaluate(const Program& program, ExpressionId id,
                  const std::function<Constant(const Expression&)>& known);

}  // namespace trawl::promela
