// Control flow.
#include <algorithm>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {

namespace {

using Kind = Statement::Kind;

bool is_empty(const Program& program, StatementId id) {
  return program[id].kind == Kind::block && std::ranges::all_of(program[id].children, [&](StatementId child) {
           return is_empty(program, child);
         });
}

}  // namespace

bool Translator::attempt(const Subject& subject, const std::function<void()>& lower) {
  out_.finish(true);
  const std::uint32_t start = out_.cursor().node;
  const auto used = now_.temporaries_used;
  const bool was_alone = alone_;
  bool lowered = true;
  try {
    lower();
  } catch (const Unmodelled& what) {
    const bool has_text = subject.statement != none<StatementId> || subject.condition != none<ExpressionId>;
    if (!settings_.unmodelled) fail(what);
    if (has_text) settings_.unmodelled(subject, what.position, what.cause);
    out_.flow().nodes[start].edges.clear();
    out_.resume(start);
    alone_ = was_alone;
    lowered = false;
  }
  now_.temporaries_used = used;
  return lowered;
}

void Translator::simple(StatementId id, const std::function<void()>& lower) {
  const Statement& it = program_[id];
  const Subject subject{current().function, id};
  out_.finish(true);
  describe(it.position, it.end, [&] { return normal_form(program_, id); });
  const Replacement replacement = settings_.replace ? settings_.replace(subject) : Replacement{};
  if (replacement.kind == Replacement::Kind::foreign) {
    out_.touch();
    out_.edge().foreign = replacement.foreign;
  } else if (replacement.kind == Replacement::Kind::either) {
    attempt(subject, [&] { assign_unknown(it); });
  } else if (replacement.kind != Replacement::Kind::keep || !attempt(subject, lower)) {
    return;
  }
  // After a call that does nothing more with the result, there is nothing to show.
  out_.finish(out_.cursor().effects.empty() && !out_.edge().shared);
}

void Translator::assign_unknown(const Statement& it) {
  if (it.expression == none<ExpressionId>) return;
  const Expression& done = program_[it.expression];
  const TypeId type = it.kind == Kind::declaration ? program_[it.object].type
                      : it.kind == Kind::leave     ? program_[current().function].result
                                                   : done.type;
  if (!program_[type].is_integer() || (it.kind == Kind::expression && done.kind != Expression::Kind::assign))
    return;
  const Place target = it.kind == Kind::declaration ? whole(region(now_.frame, it.object), type)
                       : it.kind == Kind::leave     ? whole(result_region(now_.frame), type)
                                                    : place(done.operands[0]);
  const VarId chosen = temporary(target.scalar);
  out_.emit(unknown(build_, chosen, none<ExprId>, target.scalar));
  write(target, build_.load(chosen));
}

void Translator::condition(ExpressionId id, std::uint32_t yes, std::uint32_t no) {
  const Subject subject{.function = current().function, .condition = id};
  out_.finish(true);
  describe(program_[id].position, program_[id].end, [&] { return normal_form(program_, id); });
  const Replacement replacement = settings_.replace ? settings_.replace(subject) : Replacement{};
  switch (replacement.kind) {
    case Replacement::Kind::always: return out_.jump(yes, false);
    case Replacement::Kind::never: return out_.jump(no);
    case Replacement::Kind::keep:
      // A test of a new input is a choice, and needs no unknown.
      if (!is_input(id) && attempt(subject, [&] { out_.fork(value(id), yes, no, false); })) return;
      break;
    default: break;
  }
  const std::uint32_t from = out_.cursor().node;
  out_.fork(none<ExprId>, yes, no, false);
  if (replacement.kind != Replacement::Kind::foreign) return;
  for (Flow::Edge& edge : out_.flow().nodes[from].edges) {
    edge.foreign = replacement.foreign;
    edge.shared = true;
  }
}

void Translator::declaration(StatementId id) {
  const Statement& it = program_[id];
  const auto leave_unset = [&] {
    if (!survey_.is_used(it.object)) return;
    describe(it.position, it.end, [&] { return normal_form(program_, id); });
    attempt({current().function}, [&] {
      const RegionId held = region(now_.frame, it.object);
      forget(held, survey_.is_addressed(it.object));
      out_.finish(!memory_[held].watched);
    });
  };
  if (it.expression == none<ExpressionId>) return leave_unset();
  const Replacement::Kind kind =
      settings_.replace ? settings_.replace({current().function, id}).kind : Replacement::Kind::keep;
  // A host's statement may or may not give it a value.
  if (kind == Replacement::Kind::foreign) leave_unset();
  bool has_value = kind == Replacement::Kind::foreign ||
                   (kind == Replacement::Kind::either && program_[program_[it.object].type].is_integer());
  simple(id, [&] {
    initialise(it.object, region(now_.frame, it.object));
    has_value = true;
  });
  if (!has_value) leave_unset();
}

void Translator::block(StatementId id) {
  for (const StatementId child : program_[id].children) statement(child);
  release(survey_.ended_by(id));
  out_.finish(true);
}

void Translator::branch(const Statement& it) {
  // Generated code is full of tests that lead nowhere, and each would split the unknowns.
  if (!settings_.replace && is_empty(program_, it.children[0]) && is_empty(program_, it.children[1])) {
    const Expression& test = program_[it.expression];
    describe(test.position, test.end, [&] { return normal_form(program_, it.expression); });
    attempt({.function = current().function, .condition = it.expression}, [&] { discard(it.expression); });
    return out_.finish(true);
  }
  const std::array starts{out_.node(), out_.node()};
  const std::uint32_t join = out_.node();
  condition(it.expression, starts[0], starts[1]);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    out_.resume(starts[i]);
    statement(it.children[i]);
    out_.jump(join);
  }
  out_.resume(join);
}

void Translator::loop(const Statement& it) {
  const std::uint32_t test = out_.node();
  const std::uint32_t body = out_.node();
  const std::uint32_t step = out_.node();
  const std::uint32_t after = out_.node();
  describe(it.position, {}, [] { return "loop"; });
  out_.jump(it.kind == Kind::do_loop ? body : test);
  out_.resume(test);
  if (it.expression == none<ExpressionId>) {
    out_.jump(body);
  } else {
    condition(it.expression, body, after);
  }
  now_.breaks.push_back(after);
  now_.continues.push_back(step);
  out_.resume(body);
  statement(it.children[0]);
  now_.breaks.pop_back();
  now_.continues.pop_back();
  out_.enter(step);
  statement(it.children[1]);
  out_.jump(test);
  out_.resume(after);
}

void Translator::selection(const Statement& it) {
  const Expression& subject = program_[it.expression];
  out_.finish(true);
  describe(subject.position, subject.end, [&] { return normal_form(program_, it.expression); });
  const std::string head = "switch (" + out_.description().label + ") ";
  ExprId tested = none<ExprId>;
  attempt({.function = current().function, .condition = it.expression},
          [&] { tested = value(it.expression); });
  const std::uint32_t from = out_.junction();
  const std::uint32_t after = out_.node();
  now_.breaks.push_back(after);
  now_.selections.emplace_back();
  statement(it.children[0]);
  out_.enter(after);

  std::vector<ExprId> matches;
  Case otherwise{none<StatementId>, after};
  for (const Case& way : now_.selections.back()) {
    const Statement& label = program_[way.label];
    if (label.kind == Kind::default_label) {
      otherwise = way;
      continue;
    }
    if (tested != none<ExprId>) {
      const ExprId low = number(label.low, scalar(it.expression));
      const ExprId high = number(label.high, scalar(it.expression));
      matches.push_back(low == high
                            ? compared("==", tested, low)
                            : build_.all({compared(">=", tested, low), compared("<=", tested, high)}));
    }
    const auto& names = program_.type_of(program_.uncast(it.expression)).enumerators;
    const std::string name =
        "case " + (names.contains(label.low) ? names.at(label.low) : std::to_string(label.low));
    out_.describe(head + name, label.position, now_.frame);
    out_.add_way(from, way.node, matches.empty() ? none<ExprId> : matches.back(), false);
  }
  out_.describe(head + "default",
                otherwise.label == none<StatementId> ? it.position : program_[otherwise.label].position,
                now_.frame);
  out_.add_way(from, otherwise.node, matches.empty() ? none<ExprId> : build_.negation(build_.any(matches)),
               false);
  now_.selections.pop_back();
  now_.breaks.pop_back();
}

std::uint32_t Translator::label_node(const std::string& name) {
  const auto [entry, added] = now_.labels.try_emplace(name);
  if (added) entry->second = out_.node();
  return entry->second;
}

void Translator::label(const Statement& it) {
  const std::uint32_t node = label_node(it.text);
  out_.flow().nodes[node].label = it.text;
  out_.flow().nodes[node].function = current().function;
  out_.enter(node);
  describe(it.position, {}, [&] { return it.text + ':'; });
  // So that the next label has a node of its own.
  out_.enter(out_.node());
}

void Translator::leave(StatementId id) {
  const Statement& it = program_[id];
  if (it.expression != none<ExpressionId>) {
    simple(id, [&] {
      const FunctionId function = current().function;
      const TypeId type = program_[function].result;
      if (program_[type].kind == Type::Kind::nothing) return discard(it.expression);
      assign(whole(result_region(now_.frame), type), it.expression);
    });
  }
  describe(it.position, it.end, [] { return "return"; });
  out_.jump(now_.exit);
}

void Translator::jump_out(StatementId id, const std::vector<std::uint32_t>& targets) {
  if (targets.empty()) refuse({}, "a jump out of this statement");
  release(survey_.ended_by(id));
  out_.jump(targets.back());
}

void Translator::statement(StatementId id) {
  const Statement& it = program_[id];
  switch (it.kind) {
    case Kind::block: return block(id);
    case Kind::expression: return simple(id, [&] { discard(it.expression); });
    case Kind::declaration: return declaration(id);
    case Kind::branch: return branch(it);
    case Kind::loop:
    case Kind::do_loop: return loop(it);
    case Kind::selection: return selection(it);
    case Kind::case_label:
    case Kind::default_label:
      now_.selections.back().push_back({id, out_.node()});
      out_.enter(now_.selections.back().back().node);
      return statement(it.children[0]);
    case Kind::label: label(it); return statement(it.children[0]);
    case Kind::jump: return jump_out(id, {label_node(it.text)});
    case Kind::break_out: return jump_out(id, now_.breaks);
    case Kind::go_round: return jump_out(id, now_.continues);
    case Kind::leave: return leave(id);
    case Kind::unmodelled: return simple(id, [&] { refuse(it.position, it.text); });
  }
}

}  // namespace trawl::c
