#include "tests/coordinator/import/lsc/reference.hpp"

#include <algorithm>
#include <random>

namespace trawl::testing::lsc_reference {
namespace {

class Generator {
 public:
  Generator(unsigned seed, bool shared) : random_(seed), kinds_(std::ssize(kinds) - (shared ? 0 : 1)) {}

  Specification make() {
    made_.text = "external class u[1..3]\nclass a[1..3], b[1..3]\nobject c, d\n";
    for (int count = 2 + below(2), number = 0; number < count; ++number) chart(number);
    return made_;
  }

 private:
  int below(std::ptrdiff_t limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::vector<Item>& items() { return made_.charts.back().items; }

  static std::string text_of(const Item& item) {
    const std::vector<std::string> lines{"u[i]", "a[i]", "b[i]", "c", "d"};
    const MessageKind& kind = kinds[item.kind];
    const std::string argument = item.argument < 0 ? "(N)" : '(' + std::to_string(item.argument) + ')';
    return lines[kind.from] + (kind.synchronous ? " => " : " -> ") + lines[kind.to] + ": " + kind.name +
           (kind.has_argument ? argument : "") + '\n';
  }

  Item pattern(int kind, bool may_bind) {
    const bool variable = (bound_ || may_bind) && below(4) > 0;
    return {.kind = kind, .argument = !kinds[kind].has_argument ? 0 : variable ? -1 : below(2)};
  }

  void message(int kind, bool in_main, std::optional<Test> guard = {}) {
    Item item = pattern(kind, !in_main);
    bound_ |= item.argument < 0;
    item.hot = in_main && !kinds[kind].input() && below(4) > 0;
    item.guard = guard;
    made_.text += (item.hot ? "" : "cold ") + text_of(item);
    item.half = kinds[kind].synchronous ? whole : send;
    items().push_back(item);
    item.half = receive;
    item.hot = in_main;
    if (!kinds[kind].synchronous) items().push_back(item);
  }

  Test test() {
    const Test test{!bound_ || below(3) == 0, 1 + below(2)};
    made_.tests_index |= test.on_index;
    made_.text += (test.on_index ? "i <= " : "N < ") + std::to_string(test.bound);
    return test;
  }

  void statement() {
    const int what = below(10);
    if (what < 2) {
      const bool hot = below(4) == 0;
      made_.text += hot ? "condition " : "cold condition ";
      items().push_back({.hot = hot, .condition = test()});
      made_.text += '\n';
    } else if (what < 4) {
      made_.text += "if ";
      Test guard = test();
      for (const char* opening : {" {\n", "} else {\n"}) {
        made_.text += opening;
        items().emplace_back();
        message(2 + below(kinds_ - 2), true, guard);
        guard.negated = true;
      }
      made_.text += "}\n";
      items().emplace_back();
    } else {
      message(what == 4 && below(2) == 0 ? 0 : 2 + below(kinds_ - 2), true);
    }
  }

  void chart(int number) {
    Chart& chart = made_.charts.emplace_back();
    bound_ = false;
    made_.text += "universal C" + std::to_string(number) + " {\nprechart {\n";
    message(number < 2 ? number : below(std::ssize(kinds) - 1), false);
    if (below(4) == 0) {
      made_.text += "condition true\n";
      items().emplace_back();
      message(below(kinds_), false);
    }
    items().emplace_back();
    chart.main = items().size();
    made_.text += "}\nmain {\n";
    for (int count = 1 + below(3); count > 0; --count) statement();
    if (below(4) == 0) {
      chart.forbidden = pattern(2 + below(kinds_ - 2), false);
      chart.forbidden->hot = below(2) == 0;
      made_.text += (chart.forbidden->hot ? "forbid " : "cold forbid ") + text_of(*chart.forbidden);
    }
    made_.text += "}\n}\n";
  }

  std::mt19937 random_;
  std::ptrdiff_t kinds_;
  Specification made_;
  bool bound_ = false;
};

struct Copy {
  std::size_t chart = 0;
  int instance = 0;
  int variable = -1;
  std::set<std::size_t> done;
  auto operator<=>(const Copy&) const = default;
};

struct State {
  std::multiset<Copy> copies;
  std::multiset<Event> in_flight;
  auto operator<=>(const State&) const = default;
};

unsigned lifelines_of(const Item& item) {
  if (item.kind < 0) return ~0U;
  return (item.half == receive ? 0 : 1U << kinds[item.kind].from) |
         (item.half == send ? 0 : 1U << kinds[item.kind].to);
}

bool holds(const Test& test, const Copy& copy) {
  return (test.on_index ? copy.instance <= test.bound : copy.variable < test.bound) != test.negated;
}

bool unifies(const Item& item, const Copy& copy, const Event& event) {
  const int argument = item.argument < 0 ? copy.variable : item.argument;
  return item.kind == event.kind && (event.instance == 0 || event.instance == copy.instance) &&
         (argument < 0 || argument == event.argument);
}

class Player {
 public:
  explicit Player(const Specification& specification) : charts_(specification.charts) {}

  /// Empty after a violation.
  [[nodiscard]] std::optional<State> take(const State& state, Event event) const {
    if (!kinds[event.kind].input()) return perform(state, event);
    event.half = send;
    const auto sent = perform(state, event);
    event.half = receive;
    return sent ? perform(*sent, event) : sent;
  }

  [[nodiscard]] std::set<Event> choices(const State& state) const {
    std::set<Event> events;
    for (const Copy& copy : state.copies) {
      for (std::size_t id = charts_[copy.chart].main; id < items(copy).size(); ++id) {
        const Item& item = items(copy)[id];
        if (!enabled(copy, id) || kinds[item.kind].input()) continue;
        events.insert({item.kind, item.half, kinds[item.kind].indexed() ? copy.instance : 0,
                       item.argument < 0 ? copy.variable : item.argument});
      }
    }
    return events;
  }

  [[nodiscard]] bool may_rest(const State& state) const {
    return state.in_flight.empty() &&
           std::ranges::none_of(state.copies, [&](const Copy& copy) { return hot(copy); });
  }

 private:
  enum class Fate { lives, ends, violated };

  [[nodiscard]] const std::vector<Item>& items(const Copy& copy) const { return charts_[copy.chart].items; }

  [[nodiscard]] bool enabled(const Copy& copy, std::size_t id) const {
    const Item& item = items(copy)[id];
    for (std::size_t earlier = 0; earlier < id; ++earlier) {
      const bool ordered = (lifelines_of(items(copy)[earlier]) & lifelines_of(item)) != 0 ||
                           (item.half == receive && earlier + 1 == id);
      if (ordered && !copy.done.contains(earlier)) return false;
    }
    return !copy.done.contains(id);
  }

  [[nodiscard]] bool sender_stands_at(const Copy& copy, std::size_t id) const {
    const unsigned sender = 1U << kinds[items(copy)[id].kind].from;
    for (std::size_t earlier = 0; earlier < id; ++earlier) {
      if ((lifelines_of(items(copy)[earlier]) & sender) != 0 && !copy.done.contains(earlier)) return false;
    }
    return !copy.done.contains(id);
  }

  [[nodiscard]] bool hot(const Copy& copy) const {
    for (std::size_t id = 0; id < items(copy).size(); ++id) {
      const Item& item = items(copy)[id];
      const bool owed = item.half == receive && copy.done.contains(id - 1) && !copy.done.contains(id);
      if (item.hot && (owed || (item.kind >= 0 && item.half != receive && sender_stands_at(copy, id))))
        return true;
    }
    return false;
  }

  Fate settle(Copy& copy) const {
    for (std::size_t id = 0; id < items(copy).size(); ++id) {
      const Item& item = items(copy)[id];
      if (!enabled(copy, id)) continue;
      if (item.condition && !holds(*item.condition, copy)) return item.hot ? Fate::violated : Fate::ends;
      if (item.kind < 0 || (item.guard && !holds(*item.guard, copy))) copy.done.insert(id);
    }
    return copy.done.size() == items(copy).size() ? Fate::ends : Fate::lives;
  }

  Fate react(Copy& copy, const Event& event) const {
    bool mentioned = false;
    for (std::size_t id = 0; id < items(copy).size(); ++id) {
      const Item& item = items(copy)[id];
      if (item.half != event.half || !unifies(item, copy, event)) continue;
      mentioned = true;
      if (!enabled(copy, id)) continue;
      if (item.argument < 0) copy.variable = event.argument;
      copy.done.insert(id);
      return settle(copy);
    }
    const Chart& chart = charts_[copy.chart];
    if (chart.forbidden && copy.done.contains(chart.main - 1) && event.half != receive &&
        unifies(*chart.forbidden, copy, event)) {
      return chart.forbidden->hot ? Fate::violated : Fate::ends;
    }
    if (mentioned) return hot(copy) ? Fate::violated : Fate::ends;
    return copy.done.empty() ? Fate::ends : Fate::lives;
  }

  [[nodiscard]] std::optional<State> perform(State state, const Event& event) const {
    for (std::size_t chart = 0; chart < charts_.size(); ++chart) {
      for (int instance = 1; instance <= instances; ++instance) state.copies.insert({chart, instance});
    }
    State next{{}, std::move(state.in_flight)};
    const Event message{event.kind, whole, event.instance, event.argument};
    if (event.half == send) next.in_flight.insert(message);
    if (event.half == receive) next.in_flight.erase(next.in_flight.find(message));
    for (Copy copy : state.copies) {
      const Fate fate = react(copy, event);
      if (fate == Fate::violated) return std::nullopt;
      if (fate == Fate::lives) next.copies.insert(copy);
    }
    return next;
  }

  const std::vector<Chart>& charts_;
};

}  // namespace

Specification random_specification(unsigned seed, bool shared) { return Generator(seed, shared).make(); }

std::optional<std::set<Run>> all_runs(const Specification& specification, const std::vector<Event>& inputs) {
  struct Point {
    std::optional<State> state;
    std::vector<Event> events;
    std::size_t taken = 0;
  };
  const Player player(specification);
  std::set<Run> runs;
  for (std::vector<Point> open{{State{}}}; !open.empty();) {
    Point point = std::move(open.back());
    open.pop_back();
    std::set<Event> events = point.state ? player.choices(*point.state) : std::set<Event>{};
    if (point.state && events.empty() && point.taken < inputs.size()) events = {inputs[point.taken++]};
    if (events.empty()) runs.insert({point.events, point.state && player.may_rest(*point.state)});
    if (runs.size() > 150 || point.events.size() > 40) return std::nullopt;
    for (const Event& event : events) {
      open.push_back({player.take(*point.state, event), point.events, point.taken});
      open.back().events.push_back(event);
    }
  }
  return runs;
}

std::optional<bool> is_consistent(const Specification& specification, const std::vector<Event>& inputs) {
  const Player player(specification);
  std::set<State> rests{{}};
  std::size_t work = 0;
  for (std::vector<State> open{{}}; !open.empty();) {
    const State rest = std::move(open.back());
    open.pop_back();
    for (const Event& input : inputs) {
      bool has_way = false;
      std::set<State> seen;
      for (std::vector<std::optional<State>> ahead{player.take(rest, input)}; !ahead.empty();) {
        const std::optional<State> state = std::move(ahead.back());
        ahead.pop_back();
        if (++work > 300) return std::nullopt;
        if (!state || !seen.insert(*state).second) continue;
        const std::set<Event> events = player.choices(*state);
        for (const Event& event : events) ahead.push_back(player.take(*state, event));
        if (!events.empty() || !player.may_rest(*state)) continue;
        has_way = true;
        if (rests.insert(*state).second) open.push_back(*state);
      }
      if (!has_way) return false;
    }
  }
  return true;
}

}  // namespace trawl::testing::lsc_reference
