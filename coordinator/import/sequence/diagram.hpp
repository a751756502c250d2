#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/source/sources.hpp"
#include "common/source/text.hpp"

namespace trawl::sequence {

/// A place in one of the lists of a diagram.
using Index = std::uint32_t;
inline constexpr Index absent = UINT32_MAX;
inline constexpr std::uint64_t unbounded = UINT64_MAX;

inline constexpr std::uint32_t max_operands = 60;
inline constexpr std::uint32_t max_lifelines = 1000;
inline constexpr std::uint32_t max_items = 100'000;
inline constexpr std::uint64_t max_rounds = 1'000'000'000;

struct Lifeline {
  std::string name;
  /// Its class, or the longer name under which it is drawn.
  std::string type;
  /// It stands for the environment.
  bool actor = false;
  Position position;
};

struct Message {
  std::string name;
  std::vector<std::string> arguments;
  /// As it is drawn.
  std::string label;
  Position position;
  /// Occurrences. An end that is absent lies in the environment.
  Index send = absent;
  Index receive = absent;
  /// It never arrives, not even in the environment.
  bool lost = false;
  /// The gate of the diagram's frame at its absent end.
  std::string gate;
};

/// A moment on a lifeline. One that is no end of a message is a mark, and a mark on several lifelines is a
/// barrier.
struct Occurrence {
  std::vector<Index> lifelines;
  Index message = absent;
  Position position;
  /// The innermost critical region that its lifelines are in before it and after it, by the mark that opens
  /// it.
  Index region = absent;
  Index next_region = absent;
};

struct Item;

struct Operand {
  std::vector<Item> items;
};

struct Item {
  enum class Kind : std::uint8_t { occurrence, seq, strict, alt, par, loop, breaking, ref, critical, neg };
  Kind kind = Kind::occurrence;
  Position position;
  Index occurrence = absent;
  std::vector<Operand> operands;
  /// The rounds of a loop.
  std::uint64_t least = 0;
  std::uint64_t most = unbounded;
  /// Of a `ref`: the diagram's name, and the message at each gate.
  std::string target;
  std::map<std::string, Index> gates;
  /// Marks without lifelines, if a constraint needs them, for the start and the end of the whole fragment.
  Index first = absent;
  Index last = absent;
};

struct Limit {
  std::int64_t nanoseconds = 0;
  bool strict = false;
};

/// From one occurrence to another. Without `from` it starts with the run.
struct Span {
  Index from = absent;
  Index to = absent;
};

/// Limits on the time at `span.to` less that at `span.from`. If the two are the same occurrence, it is the
/// time from one round to the next.
struct Timing {
  Span span;
  std::optional<Limit> low;
  std::optional<Limit> high;
  Position position;
};

/// Something that a diagram says and trawl cannot follow.
struct Remark {
  Position position;
  /// "the guard".
  std::string what;
};

struct Diagram {
  /// All that a `ref` may call it. The first is the one that is shown.
  std::vector<std::string> names;
  std::vector<Lifeline> lifelines;
  std::vector<Message> messages;
  std::vector<Occurrence> occurrences;
  Item body{.kind = Item::Kind::seq};
  std::vector<Timing> timings;
  std::vector<Span> orderings;
  /// Ready to print.
  std::vector<std::string> warnings;
  /// Where a time constraint stands that could not be read.
  std::optional<Position> unread;
  /// The first place at which events, or runs, may be missing; and the first that may rule runs out.
  std::optional<Remark> gap;
  std::optional<Remark> guess;
  /// The first `ignore` or `consider`, which only matter to a match.
  std::optional<Remark> filter;
  /// Where a `neg` is to be entered: the marks that end them.
  std::set<Index> forbidden;
  /// How many arrows were written.
  std::uint64_t arrows = 0;

  Index add(Occurrence occurrence);
  /// The lifeline of an end of a message; `absent` for the environment.
  [[nodiscard]] Index lifeline_of(Index occurrence) const {
    return occurrence == absent ? absent : occurrences[occurrence].lifelines[0];
  }
  void note_unread(const Sources& sources, Position position, std::string_view cause);
  /// Something stands here that may hold any events and constraints.
  void note_unknown(const Sources& sources, const Remark& remark, std::string_view warning);
};

inline void keep_first(std::optional<Remark>& kept, const std::optional<Remark>& another) {
  if (!kept) kept = another;
}

/// Splits `label` into a name and arguments if it reads like a call.
Message message_labelled(std::string label, Position position);

/// `text` with one `_` for each run of characters that a name cannot hold.
std::string identifier(std::string_view text);

/// The value of an argument that is an integer, `true` or `false`.
std::optional<std::int64_t> literal_value(const std::string& argument);

/// Adds the lifelines on which something happens in `item`.
void add_covered(const Diagram& diagram, const Item& item, std::set<Index>& lifelines);

/// Gives `fragment`, whose operands are read, the meaning of a UML interaction operator such as "opt".
void apply_operator(Item& fragment, const std::string& name, Diagram& diagram, const Sources& sources);

}  // namespace trawl::sequence
