#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/model/expression.hpp"
#include "common/source/sources.hpp"

namespace trawl::protocol {

/// An event as one party sees it: `!db.get^`.
struct Action {
  /// "interface.method".
  std::string method;
  bool response = false;
  bool emits = false;
  /// Tells apart the calls of a method whose arguments are written out. Zero everywhere else.
  std::uint32_t variant = 0;

  [[nodiscard]] Action inverse() const { return {method, response, !emits, variant}; }
  [[nodiscard]] std::string interface() const { return method.substr(0, method.find('.')); }
  /// "db.get^".
  [[nodiscard]] std::string event() const { return method + (response ? '$' : '^'); }
  [[nodiscard]] std::string text() const { return (emits ? '!' : '?') + event(); }
  auto operator<=>(const Action&) const = default;
};

using Actions = std::set<Action>;

bool intersect(const Actions& first, const Actions& second);
/// Whether some are emitted, or with `emits` false, accepted.
bool has_direction(const Actions& actions, bool emits);
Actions united(Actions first, const Actions& second);

/// A constant as the user wrote it: "true", "-15/2", or a text without its quotes.
struct Literal {
  Sort sort = Sort::integer;
  std::string spelling;
  Position position;

  bool operator==(const Literal& other) const { return sort == other.sort && spelling == other.spelling; }
};

struct Term;
using TermPtr = std::shared_ptr<const Term>;
using Terms = std::vector<TermPtr>;

/// A behaviour protocol. Terms never change, and may be shared.
struct Term {
  enum class Kind : std::uint8_t {
    null,
    event,
    call,  ///< The sequence of a request, a body that may be NULL, and the response.
    sequence,
    alternative,
    parallel,
    or_parallel,
    repeat,
  };
  Kind kind = Kind::null;
  Terms parts;
  Position position;
  /// Of an event.
  Action action;
  /// Of a request in regular assumptions.
  std::vector<Literal> arguments;

  bool nullable = true;
  Actions first;
  Actions alphabet;
  /// The events in its text, each shared part counted every time. Saturates.
  std::uint32_t size = 0;

  [[nodiscard]] bool is_sequence() const { return kind == Kind::sequence || kind == Kind::call; }
  [[nodiscard]] bool is_parallel() const { return kind == Kind::parallel || kind == Kind::or_parallel; }
  /// A call with no body.
  [[nodiscard]] bool is_plain_call() const { return kind == Kind::call && parts[1]->kind == Kind::null; }
};

inline constexpr int max_nesting = 200;
inline constexpr std::uint32_t max_events = 1'000'000;

TermPtr null_term(Position position = {});
TermPtr event_term(Action action, Position position, std::vector<Literal> arguments = {});
/// `request` is an event.
TermPtr call_term(const TermPtr& request, TermPtr body);
/// Flattens operands of the same kind, and drops NULL where it changes nothing.
TermPtr combine(Term::Kind kind, const Terms& parts, Position position);

/// Swaps `?` and `!`.
TermPtr inverted(const TermPtr& term);

/// Every event term, in the order of the text.
Terms events_of(const TermPtr& term);

/// In the syntax of `.bp` files, on one line.
std::string text_of(const Term& term);

}  // namespace trawl::protocol
