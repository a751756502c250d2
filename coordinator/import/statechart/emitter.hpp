#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/model/builder.hpp"
#include "coordinator/import/import.hpp"
#include "coordinator/import/operator_depths.hpp"
#include "coordinator/import/statechart/chart.hpp"

namespace trawl::statechart {

/// What a chart takes in one step. Either part may be empty.
struct Message {
  std::string signal;
  std::string port;

  [[nodiscard]] std::string text() const {
    return port + (port.empty() || signal.empty() ? "" : ".") + signal;
  }
  auto operator<=>(const Message&) const = default;
};

/// What one part of the lowering needs to know and another finds out. It only grows, and a system is lowered
/// again until it no longer does.
struct Facts {
  struct OfChart {
    /// Of the variables, and of the parameters of messages.
    std::map<std::string, Type> types;
    /// The names among those that something reads.
    std::set<std::string> read;
    /// The parameters that are used as conditions.
    std::set<std::string> tested;
    /// What the charts send it, with the parameters that each message has values for.
    std::map<Message, std::set<std::string>> sent;
    /// Those of them that go through its internal queue, and through its event queue.
    std::set<Message> raised;
    std::set<Message> queued;
    bool operator==(const OfChart&) const = default;
  };
  std::vector<OfChart> charts;
  /// Some path runs code whose effect is not known.
  bool tainted = false;
  bool operator==(const Facts&) const = default;
};

/// A builder that also keeps track of where the model stops short of the charts.
class Emitter : public Builder {
 public:
  Emitter(Model& model, const System& system, const ImportOptions& options, Facts& facts)
      : Builder(model), system(system), options(options), facts(facts) {}

  const System& system;
  const ImportOptions& options;
  Facts& facts;

  /// `name`, after that of the chart if there are several.
  [[nodiscard]] std::string qualified(std::size_t chart, const std::string& name) const;
  VarId flag(std::string name, Role role);
  VarId counter(std::string name, std::int64_t most, Role role);
  VarId temporary(Sort sort);
  StmtId set(VarId variable, std::int64_t value) { return assign(variable, constant(value)); }
  StmtId increase(VarId variable, std::int64_t amount);
  ExprId is(VarId variable, std::int64_t value) { return binary(Op::equal, load(variable), constant(value)); }
  StmtId when(ExprId condition, StmtId then) {
    return is_skip(then) ? then : branch(condition, then, skip());
  }

  struct Part {
    /// False once `body` has run.
    ExprId pending;
    StmtId body;
  };
  /// Runs the pending parts in every order that can make a difference.
  StmtId in_any_order(const std::vector<Part>& parts);

  /// How many messages or timers `name` has room for. It starts at `least`, and grows up to `most`.
  [[nodiscard]] std::uint32_t room(const std::string& name, std::uint32_t least, std::uint32_t most) const;
  /// What happens when that is not enough.
  StmtId overflow(const std::string& name, std::uint32_t room, std::uint32_t most);

  /// Notes the action `name`, such as "fired(t1)", for the properties that `watch` it.
  StmtId note(const std::string& name);
  VarId watch(const std::string& name);
  StmtId forget_notes();

  void warn(Position position, const std::string& cause);
  /// Notes for the report what a verdict rests on. A `{}` in `text` takes all the subjects that it is given.
  void presume(const std::string& text, const std::string& subject = "");
  [[noreturn]] void refuse(Position position, const std::string& cause) const;

  /// True from the first code whose effect is not known. Nothing after that counts as a violation, and a
  /// search that gets there does not prove anything.
  ExprId unsure();
  StmtId taint(Position position);
  /// Ends the run, if it is unsure.
  StmtId give_up_if_unsure();
  /// Counts a round of a loop, which need not end if it waits for code whose effect is not known.
  StmtId round();
  ExprId given_up();
  /// Adds the doubts.
  void conclude();
  void check_depth(ExprId expr, Position position) { operator_depths_.check(model(), expr, position); }

 private:
  OperatorDepths operator_depths_;
  StmtId become_unsure();
  StmtId give_up();

  VarId unsure_ = none<VarId>;
  VarId given_up_ = none<VarId>;
  VarId rounds_ = none<VarId>;
  std::map<std::string, VarId> notes_;
  std::map<std::string, VarId> overflows_;
  std::set<Position> tainting_;
  std::map<std::string, std::set<std::string>> assumptions_;
  std::set<std::pair<Position, std::string>> warnings_;
};

/// The same for equal texts in every model: from 1 to 2^30.
std::uint32_t stable_code(const std::string& text);

}  // namespace trawl::statechart
