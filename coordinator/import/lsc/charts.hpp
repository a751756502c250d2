#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/model/expression.hpp"
#include "common/model/range.hpp"
#include "common/source/sources.hpp"
#include "coordinator/import/lsc/instances.hpp"

namespace trawl::lsc {

// Live Sequence Charts with all names resolved. Parts refer to each other by their places in the vectors.

inline constexpr std::size_t absent = SIZE_MAX;

struct Type {
  Sort sort = Sort::integer;
  Range range;
  /// In `Charts::enumerations`.
  std::size_t enumeration = absent;
};

struct Expression {
  enum class Kind : std::uint8_t {
    constant,   ///< `value`.
    fraction,   ///< `digits`, such as "15/10".
    local,      ///< `Chart::locals[id]`.
    global,     ///< `Charts::variables[id]`.
    index,      ///< The number that `Chart::indices[id]` stands for.
    member,     ///< Whether that number is in `instances`.
    time,       ///< `Time`.
    anything,   ///< `_`, as an argument.
    operation,  ///< `op` on one or two `operands`.
  };
  Kind kind = Kind::constant;
  Sort sort = Sort::integer;
  std::int64_t value = 0;
  std::string digits;
  std::size_t id = 0;
  Instances instances;
  Op op = Op::constant;
  std::vector<Expression> operands;
  std::string text;
  Position position;

  /// Itself and all below it that are of this kind.
  [[nodiscard]] std::vector<const Expression*> parts(Kind wanted) const;
};

/// An object, or a class of numbered instances.
struct Party {
  std::string name;
  /// Empty for an object.
  Instances instances;
  /// What it sends is input.
  bool external = false;
  Position position;
};

/// All arrows with the same parties and name.
struct Message {
  std::string name;
  std::size_t sender = 0;
  std::size_t receiver = 0;
  std::vector<Type> parameters;
  bool synchronous = false;
  /// The environment sends it, and play-out never does.
  bool input = false;
  /// The numbers that each of its instance sets may hold: one set for each end that is a class, or one for
  /// both if all charts give them the same index.
  std::vector<Instances> dimensions;
  Position position;
};

enum class Phase : std::uint8_t { send, receive, both };

/// What stands before a message's text.
inline std::string half_word(Phase phase) {
  return phase == Phase::send ? "send " : phase == Phase::receive ? "receive " : "";
}

/// Which instance a lifeline is: `Chart::indices[index]`, or else `number`.
struct Instance {
  std::size_t index = absent;
  std::int64_t number = 0;
  bool operator==(const Instance&) const = default;
};

struct Lifeline {
  std::size_t party = 0;
  Instance instance;
  /// "phone[i]".
  std::string name;
};

/// A message as a chart writes it.
struct Arrow {
  std::size_t message = 0;
  std::size_t from = 0;  ///< Lifelines.
  std::size_t to = 0;
  /// One for each of `Message::dimensions`.
  std::vector<Instance> instances;
  std::vector<Expression> arguments;
  /// It must be received once it is sent.
  bool hot = true;
  /// "store(N)".
  std::string label;
};

/// An event, or a point at which lifelines meet. A cut puts each lifeline before one of these. It is enabled
/// when all its lifelines stand before it, and if it is a receive, the sender is past `partner`.
struct Element {
  enum class Kind : std::uint8_t {
    message,     ///< `phase` of `arrow`.
    condition,   ///< `value`. If it is cold and false, its block is left.
    assignment,  ///< `target` takes `value`.
    test,        ///< Opens a subchart if `value` holds; else its lifelines go on from `otherwise`.
    join,        ///< Closes a block. That of the prechart activates the copy; that of the main chart ends it.
  };
  Kind kind = Kind::message;
  bool hot = false;
  std::vector<std::size_t> lifelines;
  std::size_t block = 0;
  /// Each of its lifelines goes on to its first element from here on.
  std::size_t next = 0;
  std::size_t otherwise = 0;

  Phase phase = Phase::both;
  Arrow arrow;
  /// The receive of a send, and the send of a receive.
  std::size_t partner = absent;
  Expression value;
  Expression target;

  /// The elements just before it, as drawn.
  std::vector<std::size_t> predecessors;
  /// The locals that surely have a value when it is enabled.
  std::set<std::size_t> bound;
  /// Empty if the author did not write it.
  std::string text;
  Position position;
};

/// The prechart, the main chart, or a subchart.
struct Block {
  enum class Kind : std::uint8_t { prechart, main, then, otherwise, loop };
  Kind kind = Kind::main;
  std::size_t parent = absent;
  std::vector<std::size_t> lifelines;
  /// Its elements, of which the last is its join.
  std::size_t first = 0;
  std::size_t last = 0;
  /// Of a subchart: the test that leads into it, and where its lifelines go on when they leave it.
  std::size_t test = absent;
  std::size_t after = 0;
};

/// A message that must not be sent while a copy is in `block`, unless the copy waits for it.
struct Prohibition {
  Arrow arrow;
  bool hot = true;
  std::size_t block = 0;
  std::string text;
  Position position;
};

struct Local {
  std::string name;
  Type type;
};

/// The `i` of `phone[i]`. A chart holds for each of its values.
struct Index {
  std::string name;
  Instances domain;
  /// Set, to the place of the reason, if a copy cannot stand for several of its values at once.
  std::optional<Position> single;
};

struct Chart {
  std::string name;
  bool universal = true;
  std::vector<Lifeline> lifelines;
  std::vector<Index> indices;
  std::vector<Local> locals;
  /// As written, so that they ascend down each lifeline.
  std::vector<Element> elements;
  /// The elements again, each after its predecessors.
  std::vector<std::size_t> order;
  /// The first is the prechart, if there is one.
  std::vector<Block> blocks;
  std::vector<Prohibition> prohibitions;
  /// The first element of the main chart.
  std::size_t main = 0;
  Position position;

  /// The first element of `lifeline` from `start` on.
  [[nodiscard]] std::size_t next_on(std::size_t lifeline, std::size_t start) const;
  /// Whether the element is in the main chart of a universal chart.
  [[nodiscard]] bool demands(std::size_t element) const { return universal && element >= main; }
  /// Those of its elements and arrows, and of its prohibitions.
  [[nodiscard]] std::vector<const Expression*> expressions() const;
  [[nodiscard]] std::vector<const Arrow*> arrows() const;
  [[nodiscard]] bool uses(Expression::Kind kind) const;
};

/// A variable that all charts share.
struct Global {
  std::string name;
  Type type;
  Expression initial;
  Position position;
};

struct Charts {
  std::vector<Party> parties;
  std::vector<Message> messages;
  std::vector<Global> variables;
  /// The names of 0, 1 and so on.
  std::vector<std::vector<std::string>> enumerations;
  std::map<std::string, Expression> constants;
  std::vector<Chart> charts;

  [[nodiscard]] bool timed() const;
  /// "car -> handler: departReq".
  [[nodiscard]] std::string text_of(const Message& message) const;
};

/// `defines` are NAME=VALUE, and replace the values of constants. Throws InputError.
Charts parse_charts(const Sources& sources, FileId file, const std::vector<std::string>& defines = {});

/// A whole file as a condition on the variables of `charts`. Throws InputError.
Expression parse_condition(const Sources& sources, FileId file, const Charts& charts);

}  // namespace trawl::lsc
