#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

// Random charts, and their concrete play-out by code that shares nothing with the product.

namespace trawl::testing::lsc_reference {

inline constexpr int instances = 3;

struct MessageKind {
  const char* name;
  /// Of the lifelines u[i], a[i], b[i], c and d.
  int from;
  int to;
  bool has_argument = false;
  bool synchronous = false;

  [[nodiscard]] bool input() const { return from == 0; }
  [[nodiscard]] bool indexed() const { return from < 3 || to < 3; }
};
/// The last is the only one that no index marks.
inline const std::vector<MessageKind> kinds{{"go", 0, 1},      {"set", 0, 2, true},      {"p", 1, 2},
                                            {"q", 2, 1, true}, {"r", 1, 3, false, true}, {"s", 3, 2},
                                            {"t", 3, 4}};

enum Half { send, receive, whole };

struct Event {
  int kind = 0;
  Half half = whole;
  /// 0 if the message has none.
  int instance = 0;
  int argument = 0;
  auto operator<=>(const Event&) const = default;
};

/// `N < bound`, or `i <= bound`.
struct Test {
  bool on_index = false;
  int bound = 0;
  bool negated = false;
};

struct Item {
  /// A condition or a barrier if it is negative.
  int kind = -1;
  Half half = whole;
  /// -1 is the variable N.
  int argument = 0;
  bool hot = false;
  std::optional<Test> condition;
  /// It is passed over unless this holds.
  std::optional<Test> guard;
};

struct Chart {
  std::vector<Item> items;
  std::size_t main = 0;
  std::optional<Item> forbidden;
};

struct Specification {
  std::vector<Chart> charts;
  /// Without the declaration of the messages.
  std::string text;
  bool tests_index = false;
};

/// With `shared`, instances meet in a message that has no index.
Specification random_specification(unsigned seed, bool shared);

struct Run {
  std::vector<Event> events;
  bool legal = false;
  auto operator<=>(const Run&) const = default;
};

/// Empty if there are too many, or one is too long.
std::optional<std::set<Run>> all_runs(const Specification& specification, const std::vector<Event>& inputs);

/// Whether each input has a legal way on after any legal run. Empty if there are too many states.
std::optional<bool> is_consistent(const Specification& specification, const std::vector<Event>& inputs);

}  // namespace trawl::testing::lsc_reference
