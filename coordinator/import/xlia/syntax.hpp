#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/source/sources.hpp"

namespace trawl::xlia {

struct Name {
  std::string text;
  Position position;
};

struct TypeSyntax;
using TypePointer = std::shared_ptr<const TypeSyntax>;

/// Also a dotted path to a machine, port or type.
struct Expression {
  enum class Kind : std::uint8_t {
    integer,
    rational,
    string,
    name,
    member,       ///< `operands[0].text`.
    index,        ///< `operands[0][operands[1]]`.
    call,         ///< `operands[0](operands[1], ...)`; `names` has each argument's label, or an empty one.
    unary,        ///< The operator is `text`.
    chain,        ///< Operators of one precedence: `names` has those between the operands.
    conditional,  ///< `operands[0] ? operands[1] : operands[2]`.
    list,
    quantifier,  ///< `text` is the keyword; it binds `names[0]` of `type`.
    conversion,  ///< To `type`.
  };
  Kind kind = Kind::name;
  Position position;
  std::string text;
  std::vector<Expression> operands;
  std::vector<Name> names;
  TypePointer type;
  /// Offsets in the file.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Statement {
  enum class Kind : std::uint8_t {
    block,   ///< `text` is the operator, if there is one.
    assign,  ///< `expressions[0] = expressions[1]`; `text` is the operator of a compound assignment.
    push,    ///< Onto `expressions[0]`, each of the others.
    pop,     ///< From `expressions[0]`, into each of the others.
    top,     ///< Like pop, and it removes nothing.
    guard,
    event,
    input,  ///< `expressions[0]` is a call of the port. `text` is "env" if that partner is named.
    output,
    call,      ///< `expressions[0]` is the call; the others take its results.
    run,       ///< The machine `expressions[0]`, or the enclosing one.
    schedule,  ///< Likewise.
    branch,    ///< One of `body` for each condition, and perhaps one more for `else`.
    loop,      ///< While `expressions[0]`: `body[0]`, then `body[1]`. `text` is "do" if it tests last.
    each,      ///< `for (expressions[0] : expressions[1]) body[0]`.
    jump,      ///< `text` is break, continue, return or exit.
  };
  Kind kind = Kind::block;
  Position position;
  std::string text;
  std::vector<Expression> expressions;
  std::vector<Statement> body;
};

enum class Direction : std::uint8_t { both, input, output };

struct Declaration {
  enum class Kind : std::uint8_t {
    variable,
    constant,
    macro,
    port,
    signal,
    buffer,
    type,
    routine,
    procedure
  };
  Kind kind = Kind::variable;
  Name name;
  TypePointer type;
  std::optional<Expression> value;
  /// Of a port, routine or procedure, or of a variable's `@on_write`.
  std::vector<Declaration> parameters;
  std::vector<Declaration> results;
  std::vector<Declaration> locals;
  std::optional<Statement> body;
  Direction direction = Direction::both;
  bool unsafe = false;
  /// No part of a context: zero at the start of every step.
  bool transient = false;
  /// An instance may give it a value by position.
  bool is_parameter = false;
};

struct TypeSyntax {
  enum class Kind : std::uint8_t {
    primitive,    ///< `text`, with perhaps a number of bits in `bounds`.
    named,        ///< `bounds[0]` is the path.
    clock,        ///< Of `element`.
    array,        ///< `bounds[0]` of `element`.
    collection,   ///< `text` says which; at most `bounds[0]`, if present. That of a buffer has no `element`.
    interval,     ///< Of `element`, between `bounds`; `text` is the two brackets.
    enumeration,  ///< Of `members`, which may have values.
    structure,
  };
  Kind kind = Kind::primitive;
  Position position;
  std::string text;
  TypePointer element;
  std::vector<Expression> bounds;
  std::vector<Declaration> members;
  /// Tells the collections of a file apart, from one import to the next.
  std::uint32_t key = 0;
};

struct TransitionSyntax {
  enum class Kind : std::uint8_t { ordinary, abort, final };
  Name name;
  Kind kind = Kind::ordinary;
  bool is_else = false;
  bool transient = false;
  std::optional<Expression> priority;
  std::optional<Expression> target;
  Statement body;
};

/// What stands in the angle brackets of a connector or of one of its ends.
struct Protocol {
  std::string name;  ///< env, rdv, multirdv, or empty.
  std::string cast;  ///< unicast, multicast, or empty.
  /// A collection type makes a buffer; a named type refers to one.
  TypePointer buffer;
};

struct EndSyntax {
  Position position;
  Direction direction = Direction::both;
  Protocol protocol;
  std::optional<Expression> machine;
  /// Empty for `*`.
  std::optional<Expression> port;
};

struct ConnectorSyntax {
  Name name;
  bool is_route = false;
  Protocol protocol;
  std::vector<EndSyntax> ends;
};

enum class StateKind : std::uint8_t {
  plain,
  start,
  final,
  terminal,
  initial,
  choice,
  fork,
  join,
  shallow_history,
  deep_history,
};

/// A system, machine, state machine, state, region or instance.
struct MachineSyntax {
  Name name;
  StateKind kind = StateKind::plain;
  bool is_state = false;
  bool is_model = false;
  /// Its children are active one at a time.
  bool exclusive = false;
  /// Of an instance: a call of its model.
  std::optional<Expression> instance;
  std::vector<Declaration> declarations;
  std::vector<MachineSyntax> children;
  std::vector<TransitionSyntax> transitions;
  std::vector<ConnectorSyntax> connectors;
  /// By label: "@init" and so on.
  std::map<std::string, Statement> blocks;
};

enum class Timing : std::uint8_t { untimed, dense, discrete };

struct SystemSyntax {
  MachineSyntax system;
  Timing timing = Timing::untimed;
  std::size_t longest_list = 0;
};

}  // namespace trawl::xlia
