#include "coordinator/import/protocol/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model/rewrite.hpp"

namespace trawl::protocol {
namespace {

/// How many of an action a protocol can have pending: in calls that are open at once, and as lone events.
struct Room {
  std::size_t in_calls = 0;
  std::size_t alone = 0;
};

Room room_for(const Term& term, const Action& action) {
  if (!term.alphabet.contains(action)) return {};
  if (term.kind == Term::Kind::event) return {0, 1};
  if (term.kind == Term::Kind::call) {
    Room room = room_for(*term.parts[1], action);
    room.in_calls += term.parts[0]->action == action || term.parts[2]->action == action;
    return room;
  }
  Room room;
  for (const TermPtr& part : term.parts) {
    const Room own = room_for(*part, action);
    room.in_calls = term.is_parallel() ? room.in_calls + own.in_calls : std::max(room.in_calls, own.in_calls);
    room.alone =
        term.kind == Term::Kind::alternative ? std::max(room.alone, own.alone) : room.alone + own.alone;
  }
  return room;
}

}  // namespace

std::size_t most_pending(const Term& frame, const Action& action) {
  const Room room = room_for(frame, action);
  return room.in_calls + room.alone;
}

std::vector<Literal> arguments_for(const Sources& sources, const ValueSets& sets, const Action& action,
                                   const Parameter& parameter) {
  std::vector<Literal> values;
  if (const ValueSet* set = values_for(sets, action, parameter.type)) {
    // A set of `enum` may mix several enumerations.
    std::ranges::copy_if(set->values, std::back_inserter(values), [&](const Literal& value) {
      return parameter.names.empty() || std::ranges::count(parameter.names, value.spelling) > 0;
    });
    if (values.empty())
      sources.fail(set->position, fmt::format("none of these is a constant that {} takes", action.method));
  } else if (parameter.type == Type::boolean) {
    values = {{Sort::boolean, "false"}, {Sort::boolean, "true"}};
  } else {
    for (const std::string& name : parameter.names) values.push_back({Sort::text, name});
  }
  return values;
}

Mailbox::Mailbox(Builder& builder, const Term& frame, Action action, const PortUse* use)
    : build_(&builder), action_(std::move(action)), use_(use) {
  Model& model = builder.model();
  for (std::size_t left = most_pending(frame, action_); left > 0; --left) {
    const std::string name = "pending " + action_.event();
    Slot& slot = slots_.emplace_back(Slot{add_flag(model, name)});
    for (const StmtId unknown : use == nullptr ? std::vector<StmtId>{} : use->unknowns) {
      const Variable target = model.variables[VarId{model.stmts[unknown].id}];
      slot.values.push_back(model.variables.add(
          {.name = name, .sort = target.sort, .range = target.range, .role = Role::internal}));
    }
  }
}

ExprId Mailbox::constant(const Literal& value, std::size_t index) {
  const Model& model = build_->model();
  const Type type = use_->parameters[index].type;
  ExprId result = none<ExprId>;
  if (type == Type::enumeration && value.sort == Sort::text) {
    const Event& event = model.events[EventId{model.stmts[use_->statement].id}];
    for (const auto& [number, name] : model.enumerations[event.enumerations[index]].names) {
      if (name == value.spelling) result = build_->constant(number);
    }
  } else if (has_type(value, type)) {
    result = type == Type::boolean ? build_->boolean(value.spelling == "true")
             : type == Type::text  ? build_->text(value.spelling)
                                   : build_->number(value.spelling, value.sort);
  }
  const Range range = model.variables[slots_[0].values[index]].range;
  if (result == none<ExprId> || (type == Type::integer && !range.contains(build_->bounds().range(result)))) {
    model.sources.fail(value.position,
                       fmt::format("this does not fit value {} of the port {}, which is received at {}",
                                   index + 1, use_->port, model.sources.where(use_->position)));
  }
  return result;
}

StmtId Mailbox::fill(const Slot& slot, std::size_t index, const std::vector<Literal>& arguments) {
  if (arguments.empty()) return build_->fresh(slot.values[index]);
  std::vector<StmtId> choices;
  choices.reserve(arguments.size());
  for (const Literal& value : arguments)
    choices.push_back(build_->assign(slot.values[index], constant(value, index)));
  return build_->choice(choices);
}

// `condition` with the slot's variables for the values that the use receives.
ExprId Mailbox::in_terms_of(const Slot& slot, ExprId condition) {
  const Model& model = build_->model();
  const std::vector<ExprId>& received = model.stmts[use_->statement].exprs;
  if (const auto found = std::ranges::find(received, condition); found != received.end()) {
    return build_->load(slot.values[found - received.begin()]);
  }
  Expr expr = model.exprs[condition];
  if (expr.operands[0] == none<ExprId>) return condition;
  for (ExprId& operand : expr.operands) {
    if (operand != none<ExprId>) operand = in_terms_of(slot, operand);
  }
  return build_->rebuild(expr);
}

StmtId Mailbox::put(const std::vector<Literal>& written, const ValueSets& sets, MachineId sender) {
  Model& model = build_->model();
  if (use_ != nullptr && !written.empty() && written.size() != use_->parameters.size()) {
    model.sources.fail(written[0].position, fmt::format("the port {} takes {} values, not {}", use_->port,
                                                        use_->parameters.size(), written.size()));
  }
  EventId shown = none<EventId>;
  if (!slots_[0].values.empty()) {
    shown = model.events.add({EventKind::output, use_->port, sender,
                              model.events[EventId{model.stmts[use_->statement].id}].enumerations});
  }
  StmtId later = build_->fail();
  for (auto slot = slots_.rbegin(); slot != slots_.rend(); ++slot) {
    std::vector<StmtId> steps{build_->assign(slot->full, build_->boolean(true))};
    std::vector<ExprId> values;
    for (std::size_t i = 0; i < slot->values.size(); ++i) {
      steps.push_back(fill(*slot, i,
                           written.empty() ? arguments_for(model.sources, sets, action_, use_->parameters[i])
                                           : std::vector{written[i]}));
      values.push_back(build_->load(slot->values[i]));
    }
    if (shown != none<EventId>) {
      for (const ExprId bound : use_->bounds) steps.push_back(build_->assume(in_terms_of(*slot, bound)));
      steps.push_back(build_->observe(shown, std::move(values)));
    }
    later = build_->branch(build_->negation(build_->load(slot->full)), build_->sequence(steps), later);
  }
  return later;
}

StmtId Mailbox::take(const PortUse& use) {
  const Model& model = build_->model();
  const auto fits = [&](StmtId unknown, VarId value) {
    const Variable& target = model.variables[VarId{model.stmts[unknown].id}];
    return target.sort == model.variables[value].sort && target.range.contains(model.variables[value].range);
  };
  if (!std::ranges::equal(use.unknowns, slots_[0].values, fits)) {
    model.sources.fail(use.position, fmt::format("the port {} has other types at {}", use.port,
                                                 model.sources.where(use_->position)));
  }
  std::vector<StmtId> takes;
  for (const Slot& slot : slots_) {
    std::vector<StmtId> steps{build_->assume(build_->load(slot.full)), clear(*build_, slot.full, 0)};
    for (std::size_t i = 0; i < slot.values.size(); ++i) {
      const Stmt fresh = model.stmts[use.unknowns[i]];
      steps.push_back(build_->assign(VarId{fresh.id}, fresh.exprs.empty() ? none<ExprId> : fresh.exprs[0],
                                     build_->load(slot.values[i])));
      steps.push_back(clear(*build_, slot.values[i], 0));
    }
    takes.push_back(build_->sequence(steps));
  }
  return build_->choice(takes);
}

std::vector<ExprId> Mailbox::slots_in_use() {
  std::vector<ExprId> full;
  full.reserve(slots_.size());
  for (const Slot& slot : slots_) full.push_back(build_->load(slot.full));
  return full;
}

}  // namespace trawl::protocol
