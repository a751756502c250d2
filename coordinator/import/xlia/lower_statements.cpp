#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/code.hpp"
#include "coordinator/import/xlia/faults.hpp"

namespace trawl::xlia {
namespace {

using Kind = Statement::Kind;

/// The values of the jump variable. While it is not 0, statements are passed over.
constexpr std::int64_t continuing = 1;
constexpr std::int64_t breaking = 2;
constexpr std::int64_t returning = 3;

/// The fault that an export wrote as the guard at `position`, or `none`.
StmtId exported_fault(Emitter& out, Position position) {
  std::string_view text = out.model().sources.line(position);
  text.remove_prefix(std::min<std::size_t>(position.column - 1, text.size()));
  const bool asserts = text.starts_with(failed_assertion);
  if (!asserts && !text.starts_with(runtime_error)) return none<StmtId>;
  text.remove_prefix((asserts ? failed_assertion : runtime_error).size());
  return out.fault(out.site(asserts ? SiteKind::assertion : SiteKind::runtime, std::string(text)));
}

}  // namespace

void Code::statement(const Statement& statement) {
  const Nesting nesting = out_->nest(statement.position);
  out_->locate(statement.position);
  switch (statement.kind) {
    case Kind::block:
      return out_->emit(combiner_->combine(statement.text, operands(statement.body), statement.position));
    case Kind::assign: return assignment(statement);
    case Kind::push:
    case Kind::pop:
    case Kind::top: return collection_statement(statement);
    case Kind::guard: {
      const StmtId fault = exported_fault(*out_, statement.position);
      return out_->emit(fault != none<StmtId> ? fault : out_->assume(condition(statement.expressions[0])));
    }
    case Kind::event:
      return out_->emit(out_->assume(out_->unary(Op::surely, condition(statement.expressions[0]))));
    case Kind::input:
    case Kind::output: return delegates.communicate(statement);
    case Kind::call: return call_statement(statement);
    case Kind::run:
    case Kind::schedule: return delegates.activate(statement);
    case Kind::branch: return out_->emit(cases(statement));
    case Kind::loop: return loop(statement);
    case Kind::each: return each(statement);
    case Kind::jump: return jump(statement);
  }
}

std::vector<StmtId> Code::operands(const std::vector<Statement>& statements) {
  const std::uint32_t jumps = frame_.loop_jumps + frame_.returns;
  std::vector<StmtId> lowered;
  for (const Statement& operand : statements) {
    const bool may_have_jumped = frame_.loop_jumps + frame_.returns > jumps;
    const StmtId stmt = out_->capture([&] { statement(operand); });
    lowered.push_back(may_have_jumped ? out_->branch(out_->equals(out_->load(jump_), 0), stmt, out_->skip())
                                      : stmt);
  }
  return lowered;
}

Place Code::writable(const Value& value, Position position) const {
  if (!value.place) out_->refuse(position, "this is not a variable, and cannot be written");
  const Symbol* root = value.place->root;
  if (root != nullptr && root->declaration->kind == Declaration::Kind::constant) {
    out_->refuse(position,
                 fmt::format("'{}' is a constant, and cannot be written", root->declaration->name.text));
  }
  return *value.place;
}

bool Code::is_plain(const Place& place) {
  const Symbol* root = place.root;
  return root == nullptr || (!root->declaration->unsafe && (!root->declaration->body || root->expanding));
}

void Code::write(const Place& place, const Value& value) {
  if (place.root != nullptr) widen_for(*place.root->declaration, *place.root->value.type, value);
  modify(place, [&](const Place& target) { storage_->store(target, value); });
}

// A watched variable is changed in a copy, so that its checks see both the old value and the new.
void Code::modify(const Place& place, const std::function<void(const Place&)>& change) {
  if (is_plain(place)) return change(place);
  Symbol& variable = *place.root;
  const Place whole = *variable.value.place;
  const Place next = storage_->temporary(whole.type);
  if (!whole.type->is_scalar()) storage_->store(next, variable.value);
  const VarId first{index_of(next.first) + index_of(place.first) - index_of(whole.first)};
  const Place part{.type = place.type, .first = first, .index = place.index};
  change(part);
  if (variable.declaration->unsafe) out_->emit(out_->assume(storage_->in_range(storage_->read(part))));
  if (variable.declaration->body && !variable.expanding) on_write(variable, next);
  storage_->store(whole, storage_->read(next));
}

void Code::on_write(Symbol& variable, const Place& next) {
  Scope inner{.outer = variable.scope};
  for (const Declaration& parameter : variable.declaration->parameters) {
    bind(inner.declare(parameter, out_->model().sources), storage_->read(next), true);
  }
  variable.expanding = true;
  in_scope(inner, [&] { statement(*variable.declaration->body); });
  variable.expanding = false;
}

void Code::assignment(const Statement& statement) {
  const Expression& written = statement.expressions[0];
  const Value old = value(written);
  const Place target = writable(old, written.position);
  Value next = value(statement.expressions[1], target.type);
  if (!statement.text.empty()) next = arithmetic({statement.text, statement.position}, old, next);
  write(target, next);
}

void Code::collection_statement(const Statement& statement) {
  const std::vector<Expression>& parts = statement.expressions;
  const Value whole = value(parts[0]);
  if (!whole.is_collection()) {
    out_->refuse(parts[0].position, fmt::format("expected a collection, found {}", whole.type_name()));
  }
  const Place queue = statement.kind == Kind::top ? *whole.place : writable(whole, parts[0].position);
  for (std::size_t i = 1; i < std::max<std::size_t>(parts.size(), 2); ++i) {
    if (statement.kind == Kind::push) {
      const Value item = value(parts[i], queue.type->element);
      modify(queue, [&](const Place& target) { storage_->push(target, item); });
      continue;
    }
    const ExprId index = storage_->next_index(queue);
    const Value taken = storage_->read(storage_->item(queue, index));
    if (i < parts.size() && statement.kind == Kind::top)
      write(writable(value(parts[i]), parts[i].position), taken);
    if (statement.kind == Kind::top) continue;
    // The item is set aside, since writing it may change which collection is meant.
    const Place item = storage_->temporary(queue.type->element);
    if (i < parts.size()) storage_->store(item, taken);
    modify(queue, [&](const Place& target) { storage_->remove(target, index); });
    if (i < parts.size()) write(writable(value(parts[i]), parts[i].position), storage_->read(item));
  }
}

StmtId Code::cases(const Statement& statement) {
  struct Case {
    StmtId before;
    ExprId test;
    StmtId body;
  };
  std::vector<Case> found;
  for (std::size_t i = 0; i < statement.body.size(); ++i) {
    Case next{.before = out_->skip(), .test = out_->boolean(true)};
    if (i < statement.expressions.size()) {
      next.before = out_->capture([&] { next.test = condition(statement.expressions[i]); });
    }
    next.body = out_->capture([&] { this->statement(statement.body[i]); });
    found.push_back(next);
  }
  StmtId result = out_->skip();
  for (; !found.empty(); found.pop_back()) {
    result =
        out_->sequence({found.back().before, out_->branch(found.back().test, found.back().body, result)});
  }
  return result;
}

VarId Code::jump_variable() {
  if (jump_ == none<VarId>) jump_ = out_->scratch("jump", Sort::integer, {0, returning});
  return jump_;
}

// The body of a loop, then what `go_on` emits unless the body has left the loop.
StmtId Code::loop_round(const Statement& body, const std::function<void()>& go_on) {
  const Frame outer = frame_;
  frame_.in_loop = true;
  const StmtId once = out_->capture([&] { statement(body); });
  const bool may_jump = frame_.loop_jumps + frame_.returns > outer.loop_jumps + outer.returns;
  frame_.in_loop = outer.in_loop;
  frame_.loop_jumps = outer.loop_jumps;
  const StmtId again = out_->capture(go_on);
  if (!may_jump) return out_->sequence({once, again});
  const StmtId landed = out_->assign(jump_, out_->constant(0));
  const StmtId after = out_->select(
      out_->load(jump_), {{0, again}, {continuing, out_->sequence({landed, again})}, {breaking, landed}},
      out_->skip());
  return out_->sequence({once, after});
}

void Code::loop(const Statement& statement) {
  const RoutineId routine = out_->routine("loop");
  const auto while_true = [&](StmtId then) {
    const ExprId test = condition(statement.expressions[0]);
    out_->emit(out_->branch(test, then, out_->skip()));
  };
  const bool tests_last = statement.text == "do";
  StmtId body = loop_round(statement.body[0], [&] {
    if (statement.body.size() > 1) this->statement(statement.body[1]);
    tests_last ? while_true(out_->call(routine)) : out_->emit(out_->call(routine));
  });
  if (!tests_last) body = out_->capture([&] { while_true(body); });
  out_->model().routines[routine].body = body;
  out_->emit(out_->call(routine));
}

void Code::each(const Statement& statement) {
  const Expression& written = statement.expressions[0];
  const Place variable = writable(value(written), written.position);
  Value items = value(statement.expressions[1]);
  const ExprId count = storage_->size(items);
  if (!items.place) {
    if (items.items.empty()) return;
    const Place copy =
        storage_->temporary(storage_->add({.kind = Type::Kind::array,
                                           .name = "the list",
                                           .element = variable.type,
                                           .capacity = static_cast<std::uint32_t>(items.items.size())}));
    storage_->store(copy, items);
    items = storage_->read(copy);
  }
  const RoutineId routine = out_->routine("loop");
  const VarId counter = out_->scratch("item", Sort::integer, {0, items.type->capacity});
  const ExprId at = out_->load(counter);
  const StmtId take =
      out_->capture([&] { write(variable, storage_->read(storage_->item(*items.place, at))); });
  const StmtId round = loop_round(statement.body[0], [&] {
    out_->emit(out_->assign(counter, out_->plus(at, 1)));
    out_->emit(out_->call(routine));
  });
  out_->model().routines[routine].body =
      out_->branch(out_->binary(Op::less, at, count), out_->sequence({take, round}), out_->skip());
  out_->emit(out_->assign(counter, out_->constant(0)));
  out_->emit(out_->call(routine));
}

void Code::jump(const Statement& statement) {
  if (statement.text == "exit") {
    for (const Expression& reason : statement.expressions) value(reason);
    if (exited_ == none<VarId>) {
      exited_ = storage_->allocate(storage_->plain(Sort::boolean), "$exited", Role::internal).first;
    }
    out_->emit(out_->set(exited_, true));
    return out_->emit(out_->add({.kind = StmtKind::stop}));
  }
  if (statement.text != "return") {
    if (!frame_.in_loop)
      out_->refuse(statement.position, fmt::format("'{}' is outside any loop", statement.text));
    ++frame_.loop_jumps;
    return out_->emit(
        out_->assign(jump_variable(), out_->constant(statement.text == "break" ? breaking : continuing)));
  }
  if (frame_.results == nullptr)
    out_->refuse(statement.position, "'return' is outside any routine or procedure");
  const std::vector<Symbol*>& results = *frame_.results;
  if (statement.expressions.size() > results.size()) {
    out_->refuse(statement.position, fmt::format("this routine is declared with {} results", results.size()));
  }
  for (std::size_t i = 0; i < statement.expressions.size(); ++i) {
    const Place result = writable(results[i]->value, statement.position);
    write(result, value(statement.expressions[i], result.type));
  }
  ++frame_.returns;
  out_->emit(out_->assign(jump_variable(), out_->constant(returning)));
}

}  // namespace trawl::xlia
