#include "coordinator/import/lsc/inputs.hpp"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "coordinator/import/lsc/reader.hpp"

namespace trawl::lsc {
namespace {

constexpr std::size_t max_inputs = 100'000;
constexpr std::size_t max_unknowns = 1000;

/// A sender or receiver, as far as it is written.
struct End {
  std::size_t party = absent;
  std::optional<Instances> instances;
};

class InputParser {
 public:
  InputParser(const Sources& sources, FileId file, const Charts& charts, Inputs& inputs)
      : in_(sources, file, charts), charts_(charts), inputs_(inputs) {}

  void parse() {
    while (!in_.at_end()) {
      if (in_.accept(",") || in_.accept(";")) continue;
      if (inputs_.list.size() == max_inputs)
        in_.fail(in_.position(), fmt::format("more than {} inputs", max_inputs));
      if (in_.accept("+")) {
        wait();
      } else {
        inputs_.list.push_back(input());
      }
    }
  }

 private:
  /// The unit of time counts as a millisecond, as in other languages.
  void wait() {
    const Position start = in_.position();
    Expression delay = in_.number();
    for (const auto& [unit, factor] : {std::pair{"ms", 1}, {"s", 1000}}) {
      if (in_.next_name() != unit || in_.position().line != start.line) continue;
      in_.accept(unit);
      delay = in_.operation("*", delay, constant_expression(factor));
      break;
    }
    if (inputs_.delay && inputs_.delay->parts(Expression::Kind::operation).size() > 100)
      in_.fail(start, "too many waits in a row");
    inputs_.delay = inputs_.delay ? in_.operation("+", *inputs_.delay, delay) : delay;
  }

  /// Takes `word` if a name follows it on its line.
  bool prefix(std::string_view word) {
    Reader ahead = in_;
    return ahead.accept_name(word) && !ahead.next_name().empty() &&
           ahead.position().line == in_.position().line && in_.accept(word);
  }

  [[nodiscard]] bool sees_arrow() const {
    Reader ahead = in_;
    ahead.name("an input");
    if (ahead.sees("[")) ahead.instances();
    return ahead.sees("->") || ahead.sees("-->") || ahead.sees("=>");
  }

  End end() {
    End end{in_.party()};
    if (!in_.sees("[")) return end;
    if (charts_.parties[end.party].instances.empty()) in_.fail(in_.position(), "an object has no instances");
    end.instances = in_.instances();
    return end;
  }

  Input input() {
    Input input{.delay = std::exchange(inputs_.delay, std::nullopt), .position = in_.position()};
    input.hot = prefix("hot") || !prefix("cold");
    input.phase = prefix("send") ? Phase::send : prefix("receive") ? Phase::receive : Phase::both;
    End from;
    End to;
    if (sees_arrow()) {
      from = end();
      if (in_.accept("-->"))
        input.hot = false;
      else if (!in_.accept("=>"))
        in_.expect("->");
      to = end();
      in_.expect(":");
    }
    input.message = message(from, to);
    const Message& what = charts_.messages[input.message];
    if (what.synchronous && input.phase != Phase::both)
      in_.fail(input.position, "a synchronous message is one event, and has no halves");
    if (in_.sees("[")) {
      if (what.dimensions.empty())
        in_.fail(in_.position(), "this message is between objects, which have no instances");
      (charts_.parties[what.sender].instances.empty() ? to : from).instances = in_.instances();
    }
    add_sets(input, from, to);
    add_arguments(input);
    return input;
  }

  std::size_t message(const End& from, const End& to) {
    const Position start = in_.position();
    const std::string name = in_.name("the name of a message");
    std::vector<std::size_t> found;
    std::set<std::string> inputs;
    for (std::size_t id = 0; id < charts_.messages.size(); ++id) {
      const Message& one = charts_.messages[id];
      const bool same_ends = from.party == absent || (one.sender == from.party && one.receiver == to.party);
      if (one.name == name && same_ends) found.push_back(id);
      if (one.input && inputs.size() < 40)
        inputs.insert(from.party == absent ? one.name : charts_.text_of(one));
    }
    const auto is_input = [&](std::size_t id) { return charts_.messages[id].input; };
    if (std::ranges::any_of(found, is_input)) std::erase_if(found, std::not_fn(is_input));
    if (found.empty())
      in_.fail(start, fmt::format("no chart has this message; the inputs are {}", fmt::join(inputs, ", ")));
    if (found.size() > 1) {
      in_.fail(start, fmt::format("several messages have this name; write it in full, as in {}",
                                  charts_.text_of(charts_.messages[found[0]])));
    }
    return found[0];
  }

  void add_sets(Input& input, const End& from, const End& to) {
    const Message& what = charts_.messages[input.message];
    std::vector<std::optional<Instances>> given;
    if (!charts_.parties[what.sender].instances.empty()) given.push_back(from.instances);
    if (!charts_.parties[what.receiver].instances.empty()) given.push_back(to.instances);
    if (given.size() > what.dimensions.size() && given[1]) {
      if (given[0] && given[0] != given[1])
        in_.fail(input.position,
                 "the charts give both ends of this message the same index, so their sets must be equal");
      given[0] = given[1];
    }
    for (std::size_t i = 0; i < what.dimensions.size(); ++i) {
      const Instances set = given[i].value_or(what.dimensions[i]);
      input.sets.push_back(set & what.dimensions[i]);
      if (input.sets.back().empty() || (set.size() && set != input.sets.back()))
        in_.fail(input.position,
                 fmt::format("[{}] does not lie within [{}]", set.text(), what.dimensions[i].text()));
    }
  }

  /// Arguments that are left out are unknown.
  void add_arguments(Input& input) {
    const std::vector<Type>& types = charts_.messages[input.message].parameters;
    if (in_.accept("(") && !in_.accept(")")) {
      do {
        if (input.arguments.size() == types.size())
          in_.fail(in_.position(), fmt::format("too many arguments: this message has {}", types.size()));
        input.arguments.push_back(argument(types[input.arguments.size()]));
      } while (in_.accept(","));
      in_.expect(")");
    }
    while (input.arguments.size() < types.size())
      input.arguments.push_back(unknown("_", types[input.arguments.size()]));
  }

  Expression argument(const Type& type) {
    const std::string word(in_.next_name());
    const Position start = in_.position();
    const bool is_unknown = in_.sees_lone_name() && !in_.meaning(word);
    if (is_unknown && type.enumeration != absent && std::islower(static_cast<unsigned char>(word[0])) != 0) {
      in_.fail(start, fmt::format("expected one of {}, or an unknown that starts with a capital",
                                  fmt::join(charts_.enumerations[type.enumeration], ", ")));
    }
    Expression value = is_unknown ? unknown(in_.name("a name"), type) : in_.expression();
    value.position = start;
    if (!value.parts(Expression::Kind::global).empty())
      in_.fail(start, "expected a constant or an unknown here");
    in_.require(value, type);
    return value;
  }

  Expression unknown(std::string name, const Type& type) {
    if (name == "_") name += std::to_string(inputs_.unknowns.size() + 1);
    if (place_of(inputs_.unknowns, name) == absent) inputs_.unknowns.push_back({name, type});
    if (inputs_.unknowns.size() > max_unknowns)
      in_.fail(in_.position(), fmt::format("more than {} unknowns", max_unknowns));
    const std::size_t id = place_of(inputs_.unknowns, name);
    return {.kind = Expression::Kind::local, .sort = inputs_.unknowns[id].type.sort, .id = id};
  }

  Reader in_;
  const Charts& charts_;
  Inputs& inputs_;
};

}  // namespace

std::string message_text(const Charts& charts, std::size_t message, const std::vector<Instances>& sets,
                         const std::vector<std::string>& arguments) {
  const Message& what = charts.messages[message];
  const auto end = [&](std::size_t id, bool sends) {
    const Party& party = charts.parties[id];
    if (party.instances.empty()) return party.name;
    return fmt::format("{}[{}]", party.name, (sends ? sets.front() : sets.back()).text());
  };
  const std::string text = fmt::format("{} {} {}: {}", end(what.sender, true), what.synchronous ? "=>" : "->",
                                       end(what.receiver, false), what.name);
  return arguments.empty() ? text : fmt::format("{}({})", text, fmt::join(arguments, ", "));
}

void parse_inputs(const Sources& sources, FileId file, const Charts& charts, Inputs& inputs) {
  InputParser(sources, file, charts, inputs).parse();
}

}  // namespace trawl::lsc
