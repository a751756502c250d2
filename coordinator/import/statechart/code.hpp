#pragma once

#include <optional>
#include <string>
#include <vector>

#include "coordinator/import/xlia/syntax.hpp"

namespace trawl::statechart {

/// Text that is no expression is kept as a name, which nothing declares.
using Expression = xlia::Expression;

struct Action;
using Block = std::vector<Action>;

/// Where a send goes, besides to a port or a peer of that name.
inline constexpr const char* to_internal_queue = "#_internal";
inline constexpr const char* to_self = "self";
inline constexpr const char* to_environment = "env";

struct Action {
  enum class Kind : std::uint8_t {
    assign,   ///< `expressions[0] = expressions[1]`; without that, a value that is not known.
    branch,   ///< One block for each condition, and perhaps one more for `else`.
    loop,     ///< `blocks[0]` while `expressions[0]`.
    each,     ///< `blocks[0]` with each item of `expressions[0]` in `[1]`, and its index in `[2]` if present.
    send,     ///< The signal or port `name`, with `expressions` as arguments.
    cancel,   ///< The delayed sends whose `id` is `name`.
    receive,  ///< Values from the environment on the port `name`, into `expressions`.
    call,     ///< `target.name(expressions)`: an assertion, a send or a procedure, if it is understood.
    attempt,  ///< `blocks[0]`, up to the first `abandon` within it.
    abandon,
    assume,
    result,  ///< `return expressions[0]`.
    opaque,  ///< `name` is its text.
  };
  Kind kind = Kind::opaque;
  Position position;
  std::string name;
  std::vector<Expression> expressions;
  std::vector<Block> blocks;
  /// Of a send: the parameter of each argument, or an empty text where its place tells.
  std::vector<std::string> labels;
  std::string target;
  /// In milliseconds.
  std::optional<Expression> delay;
  std::string id;
};

/// These read xLIA, and the statements and expressions that C, Java, ECMAScript and JEXL share.
Expression parse_expression(const std::string& text, Position position);
Block parse_block(const std::string& text, Position position);
/// Like `parse_block`, and a bare name is a call.
Block parse_behaviour(const std::string& text, Position position);
/// A number with a unit, such as "1.5s", or else an expression; in milliseconds.
Expression parse_duration(const std::string& text, Position position);

Expression name_expression(std::string name, Position position);
Expression text_expression(std::string text, Position position);
Action assignment(Expression target, Expression value);
Action opaque_action(Position position, std::string text);
void extend(Block& block, Block more);

/// "a.b.c", or empty if the expression is no dotted name.
std::string path_of(const Expression& expression);
/// Its text in one spelling, whatever the author's spacing.
std::string spelled(const Expression& expression);
/// Without white space at its ends, and with single blanks inside.
std::string tidied(const std::string& text);

}  // namespace trawl::statechart
