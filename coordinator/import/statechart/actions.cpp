#include "coordinator/import/statechart/actions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace trawl::statechart {
namespace {

using Form = Expression::Kind;

constexpr std::size_t max_open_blocks = 500;

/// Such calls change nothing that a chart can read.
bool only_logs(const Action& call) {
  static const std::set<std::string_view> functions{"log", "print", "printf", "println", "puts", "trace"};
  static const std::set<std::string_view> loggers{"console", "System.out", "System.err"};
  return call.target.empty() ? functions.contains(call.name) : loggers.contains(call.target);
}

bool may_abandon(const Action& action) {
  const auto within = [](const Block& block) { return std::ranges::any_of(block, may_abandon); };
  return action.kind == Action::Kind::abandon ||
         (action.kind != Action::Kind::attempt && std::ranges::any_of(action.blocks, within));
}

std::string call_text(const Action& action) {
  return action.target + (action.target.empty() ? "" : ".") + action.name +
         (action.expressions.empty() ? "()" : "(...)");
}

}  // namespace

StmtId Actions::block(const Block& block) {
  if (block.empty()) return out_.skip();
  if (const auto known = blocks_.find(&block); known != blocks_.end()) return known->second;
  if (open_.size() > max_open_blocks || !open_.insert(&block).second)
    return opaque(block[0].position, "a recursive call");
  std::vector<StmtId> steps;
  steps.reserve(block.size());
  bool uncertain = false;
  for (const Action& each : block) {
    steps.push_back(uncertain ? unless_abandoned(action(each)) : action(each));
    uncertain = uncertain || may_abandon(each);
  }
  open_.erase(&block);
  return blocks_[&block] = out_.sequence(steps);
}

VarId Actions::abandoned() {
  if (abandoned_ == none<VarId>) abandoned_ = out_.flag("(abandoned)", Role::scratch);
  return abandoned_;
}

StmtId Actions::unless_abandoned(StmtId rest) {
  return out_.when(out_.negation(out_.load(abandoned())), rest);
}

StmtId Actions::action(const Action& action) {
  out_.at(action.position);
  switch (action.kind) {
    case Action::Kind::assign: return assign(action);
    case Action::Kind::branch: return branch(action);
    case Action::Kind::loop: return loop(action);
    case Action::Kind::each: return each(action);
    case Action::Kind::send: return send(action);
    case Action::Kind::cancel: return timers_.cancel(chart_, action.name);
    case Action::Kind::receive: return receive(action);
    case Action::Kind::call: return call(action);
    case Action::Kind::assume: {
      const Guard guard = expressions_.guard(action.expressions[0], false);
      return out_.sequence({guard.prelude, out_.assume(guard.condition)});
    }
    case Action::Kind::attempt: return out_.sequence({block(action.blocks[0]), out_.set(abandoned(), 0)});
    case Action::Kind::abandon: return out_.set(abandoned(), 1);
    case Action::Kind::result: return opaque(action.position, "return");
    default: return opaque(action.position, action.name);
  }
}

// Code can change data and send messages. The environment sends every message that no chart does.
bool Actions::opaque_code_matters() const {
  const Facts::OfChart& facts = out_.facts.charts[chart_];
  return out_.system.charts.size() > 1 || !facts.sent.empty() || out_.system.charts[chart_].heeds_errors ||
         std::ranges::any_of(facts.read,
                             [](const std::string& name) { return !name.starts_with("_event."); });
}

StmtId Actions::opaque(Position position, const std::string& text) {
  const bool matters = opaque_code_matters();
  out_.warn(position, fmt::format("the action '{:.80}' is opaque; {}", text,
                                  matters ? "what follows it is not decided"
                                          : "the chart reads nothing that it could change"));
  return matters ? out_.taint(position) : out_.skip();
}

// In `this.x = x`, the parameter hides the attribute.
Expression Actions::source_of(const Action& assignment) const {
  const Expression& source = assignment.expressions[1];
  const std::string parameter = parameter_datum(source.text);
  const std::optional<Slot> slot = data_.find(chart_, path_of(assignment.expressions[0]));
  const bool hides = !out_.system.is_scxml && source.kind == Form::name &&
                     slot == Slot{chart_, source.text} && out_.facts.charts[chart_].types.contains(parameter);
  return hides ? name_expression(parameter, source.position) : source;
}

StmtId Actions::assign(const Action& action) {
  const Expression& target = action.expressions[0];
  if (action.expressions.size() == 1) return store(target, std::nullopt, action.position);
  const Expression source = source_of(action);
  const std::optional<Slot> slot = data_.find(chart_, path_of(target));
  const std::vector<Expression> values = expressions_.items(source);
  const bool is_aggregate = source.kind == Form::list || values.size() > 1 || values[0].kind != source.kind;
  if (slot && is_aggregate && data_.type(*slot).kind == Type::Kind::unknown && data_.type(*slot).length == 0)
    data_.widen(*slot, {.length = static_cast<std::uint32_t>(values.size())});
  const std::vector<Expression> targets = expressions_.items(target);
  std::vector<StmtId> reads;
  std::vector<StmtId> writes;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (slot) expressions_.suggest(source, data_.type(*slot).kind);
    std::optional<Value> value =
        values.size() == targets.size() ? expressions_.value(values[i]) : std::nullopt;
    if (!value) {
      out_.warn(action.position, fmt::format("the value '{:.80}' is opaque, so {} is not known after this",
                                             spelled(source), spelled(target)));
      if (expressions_.may_act(source)) reads.push_back(out_.taint(action.position));
    } else if (out_.bounds().may_fault(value->expr)) {
      reads.push_back(out_.give_up_if_unsure());
    }
    if (value && targets.size() > 1 && !out_.constant_value(value->expr)) {
      const VarId held = out_.temporary(out_.sort(value->expr));
      reads.push_back(out_.assign(held, value->expr));
      value->expr = out_.load(held);
    }
    writes.push_back(store(targets[i], value, action.position));
  }
  return out_.sequence({out_.sequence(reads), out_.sequence(writes)});
}

StmtId Actions::store(const Expression& target, const std::optional<Value>& value, Position position) {
  const bool is_item = target.kind == Form::index;
  const std::string path = path_of(is_item ? target.operands[0] : target);
  std::optional<Slot> slot = data_.find(chart_, path);
  if (!slot && target.kind == Form::name) {
    if (out_.system.charts[chart_].constants.contains(path))
      out_.refuse(position, fmt::format("'{}' is a constant", path));
    data_.widen(slot.emplace(Slot{chart_, path}), {});
  }
  const std::optional<Value> index = is_item ? expressions_.value(target.operands[1]) : std::nullopt;
  if (!slot || (is_item && (!index || index->kind != Type::Kind::integer)))
    return opaque(position, spelled(target) + " = ...");
  if (!is_item) return data_.store(*slot, none<ExprId>, value, position);
  const StmtId stored = data_.store(*slot, index->expr, value, position);
  return out_.constant_value(index->expr) ? stored : out_.sequence({out_.give_up_if_unsure(), stored});
}

StmtId Actions::branch(const Action& action) {
  std::vector<std::pair<Guard, StmtId>> cases;
  for (std::size_t i = 0; i < action.expressions.size(); ++i) {
    const Guard guard = expressions_.guard(action.expressions[i], false);
    cases.emplace_back(guard, block(action.blocks[i]));
  }
  StmtId rest = action.blocks.size() > cases.size() ? block(action.blocks.back()) : out_.skip();
  for (std::size_t i = cases.size(); i-- > 0;)
    rest =
        out_.sequence({cases[i].first.prelude, out_.branch(cases[i].first.condition, cases[i].second, rest)});
  return rest;
}

StmtId Actions::loop(const Action& action) {
  const RoutineId again = out_.routine("a loop");
  const std::optional<ExprId> condition = expressions_.truth(action.expressions[0]);
  const StmtId body = block(action.blocks[0]);
  if (!condition) return opaque(action.position, "while (" + spelled(action.expressions[0]) + ")");
  const StmtId round = out_.when(*condition, out_.sequence({out_.round(), body, out_.call(again)}));
  out_.model().routines[again].body = round;
  return out_.call(again);
}

StmtId Actions::each(const Action& action) {
  const std::vector<Expression> items = expressions_.items(action.expressions[0]);
  const StmtId body = block(action.blocks[0]);
  if (action.expressions[0].kind != Form::list && items[0].kind != Form::index)
    return opaque(action.position, "foreach over " + spelled(action.expressions[0]));
  const bool uncertain = may_abandon(action);
  std::vector<StmtId> copies;
  std::vector<StmtId> rounds;
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::optional<Value> item = expressions_.value(items[i]);
    if (item) {
      const VarId copy = out_.temporary(out_.sort(item->expr));
      copies.push_back(out_.assign(copy, item->expr));
      item->expr = out_.load(copy);
    }
    std::vector<StmtId> steps{store(action.expressions[1], item, action.position)};
    const Value index{out_.constant(static_cast<std::int64_t>(i)), Type::Kind::integer, out_.boolean(true)};
    if (action.expressions.size() > 2) steps.push_back(store(action.expressions[2], index, action.position));
    steps.push_back(body);
    rounds.push_back(uncertain ? unless_abandoned(out_.sequence(steps)) : out_.sequence(steps));
  }
  return out_.sequence({out_.sequence(copies), out_.sequence(rounds)});
}

std::optional<ExprId> Actions::delay(const Expression& expression) {
  std::optional<Value> value = expressions_.value(expression);
  if (const std::optional<std::string> text = value ? data_.constant_text(*value) : std::nullopt)
    value = expressions_.value(parse_duration(*text, expression.position));
  if (value && (value->kind == Type::Kind::integer || value->kind == Type::Kind::rational))
    return value->expr;
  out_.warn(expression.position,
            fmt::format("the delay '{:.80}' is opaque, so it is a free choice", spelled(expression)));
  return std::nullopt;
}

StmtId Actions::send(Action action) {
  // `output port(Signal(1))` sends a signal through the port.
  if (action.target.empty() && action.expressions.size() == 1 &&
      out_.system.charts[chart_].ports.contains(action.name)) {
    const Expression inner = action.expressions[0];
    const std::string signal = path_of(inner.kind == Form::call ? inner.operands[0] : inner);
    if (out_.system.signals.contains(signal)) {
      action.target = std::exchange(action.name, signal);
      action.expressions.assign(inner.operands.begin() + (inner.operands.empty() ? 0 : 1),
                                inner.operands.end());
      action.labels.clear();
    }
  }
  std::vector<std::optional<Value>> values;
  std::vector<std::string> labels;
  action.labels.resize(action.expressions.size());
  for (std::size_t i = 0; i < action.expressions.size(); ++i) {
    const Expression& argument = action.expressions[i];
    for (const Expression& item :
         action.labels[i].empty() ? expressions_.items(argument) : std::vector{argument}) {
      values.push_back(expressions_.value(item));
      labels.push_back(action.labels[i]);
    }
  }
  action.labels = std::move(labels);
  const auto declared = out_.system.signals.find(action.name);
  if (declared != out_.system.signals.end() && declared->second.parameters.size() != values.size()) {
    out_.warn(action.position, fmt::format("{} takes {} values, and is given {}", action.name,
                                           declared->second.parameters.size(), values.size()));
  }
  const std::optional<StmtId> sent =
      post_.send(chart_, action, values, action.delay ? delay(*action.delay) : std::nullopt);
  return sent ? *sent : opaque(action.position, fmt::format("send {} to {}", action.name, action.target));
}

StmtId Actions::receive(const Action& action) {
  if (action.target != to_environment && !post_.is_open(chart_, action.name))
    return opaque(action.position, "input " + action.name);
  const std::vector<Datum>& declared = post_.parameters(chart_, {"", action.name});
  std::vector<StmtId> steps;
  std::vector<StmtId> writes;
  std::vector<ExprId> values;
  std::vector<EnumId> enumerations;
  for (const Expression& target : expressions_.items({.kind = Form::list, .operands = action.expressions})) {
    if (target.kind == Form::list) continue;
    const std::optional<Slot> slot = data_.find(chart_, path_of(target));
    Type type = values.size() < declared.size() ? declared[values.size()].type
                : slot                          ? data_.type(*slot)
                                                : Type{};
    if (type.kind == Type::Kind::unknown || type.kind == Type::Kind::mixed) type.kind = Type::Kind::integer;
    const VarId given = out_.temporary(sort_of(type.kind));
    steps.push_back(data_.refresh(given, type));
    values.push_back(out_.load(given));
    enumerations.push_back(data_.enumeration(type));
    writes.push_back(store(target, Value{values.back(), type.kind, out_.boolean(true)}, action.position));
  }
  steps.push_back(post_.exchange(EventKind::input, chart_, action.name, values, enumerations));
  return out_.sequence({out_.sequence(steps), out_.sequence(writes)});
}

StmtId Actions::call(const Action& action) {
  const Chart& chart = out_.system.charts[chart_];
  const bool is_own = action.target.empty() || action.target == "this" || action.target == to_self;
  if (action.name == "assert" && (is_own || action.target == "console") && !action.expressions.empty())
    return assertion(action.expressions[0]);
  if (is_own && action.expressions.empty() && chart.procedures.contains(action.name))
    return block(chart.procedures.at(action.name));
  if (out_.system.signals.contains(action.name) || (is_own && chart.ports.contains(action.name)))
    return send(action);
  return only_logs(action) ? out_.skip() : opaque(action.position, call_text(action));
}

StmtId Actions::assertion(const Expression& condition) {
  const std::string text = "assert(" + spelled(condition) + ")";
  const std::optional<ExprId> holds = expressions_.truth(condition);
  if (!holds) {
    out_.warn(condition.position, fmt::format("{:.80} is opaque, so it is not decided", text));
    return out_.taint(condition.position);
  }
  out_.at(condition.position);
  return out_.check(out_.any({out_.unsure(), *holds}), out_.site(SiteKind::assertion, text));
}

}  // namespace trawl::statechart
