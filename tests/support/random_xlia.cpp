#include "tests/support/random_xlia.hpp"

#include <fmt/core.h>

#include <functional>
#include <random>
#include <vector>

namespace trawl::testing {
namespace {

using Valuation = RandomXlia::Valuation;
using Valuations = std::vector<Valuation>;

constexpr int machines = 2;
constexpr int top = RandomXlia::values - 1;

/// A piece of the model: its text, and its meaning on concrete values.
template <class Result>
struct Piece {
  std::string text;
  std::function<Result(const Valuation&)> on;
};
using Action = Piece<Valuations>;

std::string name_of(int variable) { return {static_cast<char>('x' + variable - machines)}; }

Action then(const Action& first, const Action& second) {
  return {first.text + " " + second.text, [=](const Valuation& start) {
            Valuations all;
            for (const Valuation& middle : first.on(start)) {
              for (const Valuation& end : second.on(middle)) all.push_back(end);
            }
            return all;
          }};
}

class Generator {
 public:
  explicit Generator(std::uint32_t seed) : random_(seed) {}

  RandomXlia model() {
    std::string text =
        "@xlia< system , 1.0 >:\nsystem< and > Random {\n@property:\n"
        "  var int x = 0;\n  var int y = 0;\n  var int z = 0;\n  port input read(int);\n@machine:\n";
    for (int machine = 0; machine < machines; ++machine) {
      text += fmt::format("  statemachine M{} {{\n  @region:\n", machine);
      for (int source = 0; source < RandomXlia::states; ++source) text += state(machine, source);
      text += "  }\n";
    }
    return {text + "}\n", enumerate()};
  }

 private:
  struct Rule {
    int machine;
    int source;
    int target;
    Action action;
  };

  int below(int count) { return static_cast<int>(random_() % count); }
  int variable() { return machines + below(3); }

  Piece<int> number() {
    const int a = variable();
    const int b = variable();
    const int k = below(RandomXlia::values);
    switch (below(5)) {
      case 0: return {std::to_string(k), [=](const Valuation&) { return k; }};
      case 1: return {name_of(a), [=](const Valuation& v) { return v[a]; }};
      case 2: return {name_of(a) + " + " + name_of(b), [=](const Valuation& v) { return v[a] + v[b]; }};
      case 3: return {fmt::format("{} - {}", k, name_of(a)), [=](const Valuation& v) { return k - v[a]; }};
      default:
        return {fmt::format("2 * {} - 1", name_of(a)), [=](const Valuation& v) { return 2 * v[a] - 1; }};
    }
  }

  Piece<bool> condition() {
    const auto a = number();
    const auto b = number();
    switch (below(5)) {
      case 0: return {a.text + " < " + b.text, [=](const Valuation& v) { return a.on(v) < b.on(v); }};
      case 1: return {a.text + " >= " + b.text, [=](const Valuation& v) { return a.on(v) >= b.on(v); }};
      case 2: return {a.text + " == " + b.text, [=](const Valuation& v) { return a.on(v) == b.on(v); }};
      case 3: return {a.text + " != " + b.text, [=](const Valuation& v) { return a.on(v) != b.on(v); }};
      default: break;
    }
    const auto other = condition();
    return {a.text + " > " + b.text + " || " + other.text,
            [=](const Valuation& v) { return a.on(v) > b.on(v) || other.on(v); }};
  }

  static Action guard(const Piece<bool>& test) {
    return {"guard " + test.text + ";",
            [=](const Valuation& v) { return test.on(v) ? Valuations{v} : Valuations{}; }};
  }

  Action write() {
    const int target = variable();
    const std::string name = name_of(target);
    const auto value = number();
    const bool reads = below(3) == 0;
    return {(reads ? fmt::format("input read({});", name) : fmt::format("{} = {};", name, value.text)) +
                fmt::format(" guard 0 <= {} <= {};", name, top),
            [=](const Valuation& start) {
              Valuations all;
              for (int next = 0; next <= top; ++next) {
                if (reads || next == value.on(start)) all.emplace_back(start)[target] = next;
              }
              return all;
            }};
  }

  Action action() {
    if (below(4) > 0) return write();
    const auto test = condition();
    const Action yes = write();
    const Action no = write();
    return {fmt::format("if {} {{ {} }} else {{ {} }}", test.text, yes.text, no.text),
            [=](const Valuation& v) { return test.on(v) ? yes.on(v) : no.on(v); }};
  }

  /// A guarded transition, and either a second one or an `else`.
  std::string state(int machine, int source) {
    const auto transition = [&](const char* kind, const Action& body, const std::string& shown) {
      rules_.push_back({machine, source, below(RandomXlia::states), body});
      return fmt::format("      transition{} --> s{} {{ {} }}\n", kind, rules_.back().target, shown);
    };
    std::string text = fmt::format("    state{} s{} {{\n", source == 0 ? "< start >" : "", source);
    const auto test = condition();
    const Action first = action();
    const Action second = action();
    if (below(3) == 0) {
      const Piece<bool> opposite{"", [=](const Valuation& v) { return !test.on(v); }};
      text += transition("", guard(test), guard(test).text);
      text += transition("< else >", then(guard(opposite), second), second.text);
    } else {
      text += transition("", then(first, guard(test)), then(first, guard(test)).text);
      text += transition("", second, second.text);
    }
    return text + "    }\n";
  }

  [[nodiscard]] std::set<Valuation> enumerate() const {
    std::set<Valuation> seen{Valuation{}};
    for (Valuations open(1); !open.empty();) {
      const Valuation start = open.back();
      open.pop_back();
      for (const Rule& rule : rules_) {
        if (start[rule.machine] != rule.source) continue;
        for (Valuation end : rule.action.on(start)) {
          end[rule.machine] = rule.target;
          if (seen.insert(end).second) open.push_back(end);
        }
      }
    }
    return seen;
  }

  std::mt19937 random_;
  std::vector<Rule> rules_;
};

}  // namespace

std::string RandomXlia::predicate(const Valuation& v) {
  return fmt::format("M0@s{} && M1@s{} && x == {} && y == {} && z == {}", v[0], v[1], v[2], v[3], v[4]);
}

RandomXlia random_xlia(std::uint32_t seed) { return Generator(seed).model(); }

}  // namespace trawl::testing
