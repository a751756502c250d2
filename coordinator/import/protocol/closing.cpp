#include "coordinator/import/protocol/closing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model/rewrite.hpp"
#include "common/model/walk.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/import/protocol/arguments.hpp"
#include "coordinator/import/protocol/guide.hpp"

namespace trawl::protocol {
namespace {

/// Flags each transition and each arm of a branch for the one step in which it is taken.
void seek_paths(Builder& build) {
  Model& model = build.model();
  std::vector<VarId> flags;
  const auto flagged = [&](StmtId stmt) {
    const VarId flag = flags.emplace_back(add_flag(model, "taken"));
    return build.sequence({build.assign(flag, build.boolean(true)), stmt});
  };
  rewrite(build, {.statement = [&](StmtId id, const Stmt& stmt) {
            if (stmt.kind == StmtKind::fire && model.transitions[TransitionId{stmt.id}].written)
              return flagged(id);
            if (stmt.kind != StmtKind::branch) return none<StmtId>;
            const StmtId then = flagged(stmt.children[0]);
            return build.branch(stmt.exprs[0], then, flagged(stmt.children[1]));
          }});
  std::vector<StmtId> clearing;
  for (const VarId flag : flags) {
    clearing.push_back(build.assign(flag, build.boolean(false)));
    model.agenda.sought.push_back(
        model.predicates.add({fmt::format("path {}", clearing.size()), build.load(flag)}));
  }
  clearing.push_back(model.step);
  model.step = build.sequence(clearing);
}

/// A run that the implementation cuts short has halted.
VarId halting_flag(Model& model) {
  for (const VarId id : model.variables.ids()) {
    if (model.variables[id].name == cut_flag) return id;
  }
  return add_flag(model, "halted");
}

bool has_unknowns(const Model& model, const std::vector<StmtId>& roots) {
  return std::ranges::any_of(reachable_statements(model, roots),
                             [&](StmtId id) { return model.stmts[id].kind == StmtKind::fresh; });
}

bool is_temporal(const Model& model, FormulaId id) {
  if (id == none<FormulaId>) return false;
  const Formula& formula = model.formulas[id];
  return formula.kind >= Formula::Kind::next || is_temporal(model, formula.left) ||
         is_temporal(model, formula.right);
}

/// Of a formula that is not temporal.
ExprId condition_of(Builder& build, FormulaId id) {
  const Formula& formula = build.model().formulas[id];
  if (formula.kind == Formula::Kind::atom) return formula.atom;
  const ExprId left = condition_of(build, formula.left);
  if (formula.kind == Formula::Kind::negation) return build.negation(left);
  const ExprId right = condition_of(build, formula.right);
  if (formula.kind == Formula::Kind::conjunction) return build.all({left, right});
  if (formula.kind == Formula::Kind::disjunction) return build.any({left, right});
  if (formula.kind == Formula::Kind::implication) return build.any({build.negation(left), right});
  return build.conditional(left, right, build.negation(right));
}

/// For each action, how deep the innermost repetition lies of which it can begin a round.
void note_rounds(const Term& term, int depth, std::map<Action, int>& depths) {
  if (term.kind == Term::Kind::repeat) {
    ++depth;
    for (const Action& action : term.first) depths[action] = std::max(depths[action], depth);
  }
  for (const TermPtr& part : term.parts) note_rounds(*part, depth, depths);
}

/// One follower of the frame is both the full environment and the judge of what the component emits.
///
/// The environment never asks whether the component is ready: it emits, and the message is pending until the
/// component takes it. So each operand of `|` is a thread of its own, and a method that is never served is
/// missed. To find that, the environment may also stop calling and wait; the model's deadlock is such a wait.
class Closer {
 public:
  Closer(Model& model, const Component& component, const Round& round)
      : model_(model), component_(component), build_(model), values_(component.values), kind_(round.kind) {
    const TermPtr environment = full_environment(model.sources, component.frame);
    if (round.kind == Round::Kind::paths) {
      std::erase_if(values_, [](const auto& entry) { return entry.first.second != Type::text; });
      seek_paths(build_);
    }
    uses_ = find_ports(model, component);
    frame_.emplace(build_, "frame", shape_of(model.sources, component.frame));
    if (round.kind == Round::Kind::assumed) guide_.emplace(build_, component);
    if (round.kind != Round::Kind::shrunk) return;
    const ShrunkPtr shrunk = shrink(environment);
    if (round.alternative >= shrunk->count) {
      model.sources.fail(component.position, fmt::format("the alternatives of '{}' are numbered from 0 to {}",
                                                         component.path, shrunk->count - 1));
    }
    guide_.emplace(build_, *shrunk, round.alternative);
  }

  void close() {
    declare_mailboxes();
    connect_ports();
    warn();
    const StmtId calls = environment(false);
    const StmtId moves = build_.choice({model_.step, environment(true)});
    const bool exact = !has_unknowns(model_, {model_.init, calls, moves});
    model_.init = build_.sequence({frame_->start(), model_.init});
    model_.step = step(calls, moves, exact || guide_);
    if (kind_ == Round::Kind::full) {
      model_.step = build_.choice({model_.step, overflow()});
      if (!exact) wind_down(moves);
    }
    model_.interleaved = false;
    model_.when_stuck = none<StmtId>;
    model_.properties.clear();
    model_.valid_end = build_.negation(build_.load(waiting_));
    build_.at(component_.frame->position);
    model_.deadlock = build_.site(
        SiteKind::no_activity,
        fmt::format("no activity: {} cannot move, and its environment waits for it", component_.name));
    if (guide_) {
      guide_->choose_first();
      model_.agenda.caveat = "a part of the environment, which can find errors but proves nothing";
    } else if (exact) {
      require_stopping(
          build_, build_.any({build_.load(halted_), build_.load(waiting_), finished()}),
          component_.frame->position,
          fmt::format("divergence: {} can go on, but can never finish its frame", component_.name));
    }
  }

 private:
  void declare_mailboxes() {
    for (const Action& action : component_.frame->alphabet) {
      if (action.emits) continue;
      const auto use =
          std::ranges::find_if(uses_, [&](const PortUse& each) { return each.action == action; });
      mailboxes_.try_emplace(action, build_, *component_.frame, action, use == uses_.end() ? nullptr : &*use);
    }
  }

  StmtId set(VarId flag, bool value) { return build_.assign(flag, build_.boolean(value)); }
  StmtId guided(const Action& action) { return guide_ ? guide_->follow(action) : build_.skip(); }

  void connect_ports() {
    std::map<StmtId, StmtId> images;
    for (const PortUse& use : uses_) {
      if (use.emits) {
        images[use.statement] = build_.sequence({use.statement, emission(use)});
      } else if (use.action) {
        connect_input(use, images);
      } else {
        images[use.statement] = build_.fail();
        for (const StmtId unknown : use.unknowns) images[unknown] = build_.fail();
      }
    }
    rewrite(build_, {.statement = [&](StmtId id, const Stmt&) {
              return images.contains(id) ? images[id] : none<StmtId>;
            }});
  }

  StmtId emission(const PortUse& use) {
    build_.at(use.position);
    const SiteId site =
        build_.site(SiteKind::bad_activity,
                    use.action ? fmt::format("bad activity: {} emits {}, which its frame does not allow now",
                                             component_.name, use.action->event())
                               : fmt::format("bad activity: {} emits on {}, which is no port of its frame",
                                             component_.name, use.port));
    const StmtId refusal = build_.sequence({build_.check(build_.load(halted_), site), set(halted_, true)});
    return use.action
               ? build_.or_else(build_.sequence({frame_->advance(*use.action), guided(*use.action)}), refusal)
               : refusal;
  }

  // The whole message is taken where its first value was made.
  void connect_input(const PortUse& use, std::map<StmtId, StmtId>& images) {
    const StmtId take = mailboxes_.at(*use.action).take(use);
    if (use.unknowns.empty()) images[use.statement] = build_.sequence({take, use.statement});
    for (const StmtId unknown : use.unknowns)
      images[unknown] = unknown == use.unknowns[0] ? take : build_.skip();
  }

  /// What the environment can emit: its requests, or its responses.
  StmtId environment(bool responses) {
    std::vector<StmtId> moves;
    for (auto& [action, mailbox] : mailboxes_) {
      if (action.response != responses) continue;
      Action variant = action;
      for (const auto& arguments :
           guide_ ? guide_->written_arguments(action) : std::vector<std::vector<Literal>>(1)) {
        const StmtId advance = frame_->advance(action);
        const StmtId noted = guided(variant);
        moves.push_back(
            build_.sequence({advance, noted, mailbox.put(arguments, values_, frame_->machine())}));
        if (!responses) calls_.emplace_back(action, moves.back());
        ++variant.variant;
      }
    }
    return build_.choice(moves);
  }

  ExprId is_active() { return build_.negation(build_.any({build_.load(halted_), build_.load(waiting_)})); }

  /// The frame allows a request for which there is no room, so the search misses what would follow it.
  StmtId overflow() {
    const VarId overflowed = add_flag(model_, "overflowed");
    add_doubt(model_, "one-way requests can pile up, and only as many as the frame writes were left pending",
              build_.load(overflowed));
    std::vector<StmtId> requests;
    for (auto& [action, mailbox] : mailboxes_) {
      if (!action.response)
        requests.push_back(build_.sequence({build_.assume(mailbox.is_full()), frame_->advance(action)}));
    }
    return build_.sequence(
        {build_.assume(is_active()), build_.choice(requests), set(overflowed, true), set(halted_, true)});
  }

  /// That some values lead from a symbolic state to an end does not show that all do. So from any state the
  /// environment may make only the calls that it needs to finish. If every such run is short, whatever the
  /// values, then none diverges: it finishes, or it is stuck and the environment could wait.
  void wind_down(StmtId moves) {
    constexpr std::int64_t spare_steps = 200;
    const std::int64_t most = spare_steps + 4 * std::int64_t{component_.frame->size};
    const VarId counter =
        model_.variables.add({.name = "winding down", .range = {0, most}, .role = Role::internal});
    const ExprId steps = build_.load(counter);
    const ExprId in_time = build_.binary(Op::less, steps, build_.constant(most));
    add_doubt(model_,
              fmt::format("divergence is undecided: the component has unknowns and may go on for {} steps "
                          "without finishing; give it value sets",
                          most),
              build_.negation(in_time));
    std::map<Action, int> depths;
    note_rounds(*component_.frame, 0, depths);
    std::ranges::stable_sort(calls_, {}, [&](const auto& call) { return depths[call.first]; });
    std::vector<StmtId> calls;
    calls.reserve(calls_.size());
    for (const auto& [action, call] : calls_) calls.push_back(call);
    const StmtId needed_call =
        build_.sequence({build_.assume(build_.negation(need_not_call())), first_of(build_, calls)});
    const StmtId winding =
        build_.sequence({build_.assume(build_.all({is_active(), in_time, build_.negation(finished())})),
                         build_.assign(counter, build_.binary(Op::add, steps, build_.constant(1))),
                         build_.choice({moves, needed_call})});
    const StmtId not_begun = build_.assume(build_.binary(Op::equal, steps, build_.constant(0)));
    model_.step = build_.choice({build_.sequence({not_begun, model_.step}), winding});
  }

  ExprId need_not_call() { return build_.any({frame_->owes_response(), frame_->is_final()}); }

  ExprId finished() {
    std::vector<ExprId> conditions{frame_->is_final()};
    for (auto& [action, mailbox] : mailboxes_) conditions.push_back(mailbox.is_empty());
    return build_.all(conditions);
  }

  StmtId broken_invariants() {
    std::vector<StmtId> reports;
    std::size_t invariants = 0;
    for (const Property& property : model_.properties) {
      if (!is_checked(model_, property)) continue;
      const bool is_formula = property.kind == Property::Kind::formula;
      const Literal written = is_formula ? Literal{Sort::text, property.name, property.position}
                                         : component_.invariants.at(invariants++);
      build_.at(written.position);
      const ExprId condition =
          is_formula ? condition_of(build_, model_.formulas[property.formula].left) : property.condition;
      const SiteId site = build_.site(SiteKind::assertion, "broken invariant " + written.spelling);
      reports.push_back(build_.sequence({build_.assume(build_.negation(condition)),
                                         build_.check(build_.boolean(false), site), set(waiting_, false),
                                         set(halted_, true)}));
    }
    return build_.choice(reports);
  }

  /// With `only_when_stuck`, the environment starts to wait only where nothing else moves for any values.
  StmtId step(StmtId calls, StmtId other_moves, bool only_when_stuck) {
    const StmtId calling = build_.assume(build_.negation(build_.load(waiting_)));
    const StmtId moves = build_.sequence({set(waiting_, false), other_moves});
    const TransitionId waits = model_.transitions.add(
        {frame_->machine(), 1, 1, "(the environment waits)", component_.frame->position, false});
    const StmtId wait = build_.sequence(
        {calling, build_.assume(build_.negation(finished())),
         build_.branch(need_not_call(), build_.skip(), build_.probe(calls, build_.fail(), build_.skip())),
         build_.fire(waits), set(waiting_, true)});
    const StmtId on_course = guide_ ? build_.assume(build_.negation(guide_->strayed())) : build_.skip();
    const StmtId others = only_when_stuck ? build_.or_else(moves, wait) : build_.choice({moves, wait});
    return build_.sequence({build_.assume(build_.negation(build_.load(halted_))), on_course,
                            build_.choice({broken_invariants(), build_.sequence({calling, calls}), others}),
                            on_course});
  }

  void warn() {
    const auto warn_at = [&](Position position, const std::string& text) {
      model_.warnings.push_back(fmt::format("{}: warning: {}", model_.sources.where(position), text));
    };
    Actions used;
    std::set<std::string> foreign;
    for (const PortUse& use : uses_) {
      if (use.action) used.insert(*use.action);
      if (use.action || use.emits || !foreign.insert(use.port).second) continue;
      warn_at(use.position,
              fmt::format("the frame has nothing for the input {}, so it never arrives", use.port));
    }
    for (const TermPtr& event : events_of(component_.frame)) {
      if (!used.insert(event->action).second) continue;
      warn_at(event->position,
              fmt::format("{} has no {} on the port {}", component_.implementation,
                          event->action.emits ? "output" : "input", port_name(event->action)));
    }
    for (const Property& property : model_.properties) {
      if (is_checked(model_, property)) continue;
      warn_at(property.position, fmt::format("the property {} is not checked in a component", property.name));
    }
  }

  Model& model_;
  const Component& component_;
  Builder build_;
  ValueSets values_;
  Round::Kind kind_;
  VarId halted_ = halting_flag(model_);
  VarId waiting_ = add_flag(model_, "waiting");
  std::vector<PortUse> uses_;
  std::optional<Follower> frame_;
  std::optional<Guide> guide_;
  std::map<Action, Mailbox> mailboxes_;
  /// How the environment emits each request.
  std::vector<std::pair<Action, StmtId>> calls_;
};

}  // namespace

bool is_checked(const Model& implementation, const Property& property) {
  if (property.kind != Property::Kind::formula) return property.kind == Property::Kind::invariant;
  const Formula& formula = implementation.formulas[property.formula];
  return formula.kind == Formula::Kind::always && !is_temporal(implementation, formula.left);
}

void close(Model& model, const Component& component, const Round& round) {
  Closer(model, component, round).close();
}

}  // namespace trawl::protocol
