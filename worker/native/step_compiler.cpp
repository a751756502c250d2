#include "worker/native/step_compiler.hpp"

namespace trawl::native {
namespace {

constexpr std::array<x86::Gpq, 6> preserved{state, label, out, frame, fuel, fired};
// Calls in one step before the evaluator takes over and decides whether it loops for ever.
constexpr std::int32_t calls_per_step = 4'000'000;

}  // namespace

StepCompiler::StepCompiler(const Model& model, const Layout& layout, x86::Assembler& code,
                           std::uint32_t most_rests)
    : model_(model),
      layout_(layout),
      code_(code),
      exit_(code.newLabel()),
      unusual_(code.newLabel()),
      need_room_(code.newLabel()),
      fail_(code.newLabel()),
      rests_(model, most_rests),
      expressions_(model, layout, code, unusual_) {
  code_.bind(unusual_);
  leave(NativeStatus::unusual);
  code_.bind(need_room_);
  leave(NativeStatus::need_room);
  code_.bind(exit_);
  code_.mov(x86::rsp, in_frame(offsetof(NativeFrame, caller_stack)));
  code_.mov(in_frame(offsetof(NativeFrame, out)), out);
  for (auto saved = preserved.rbegin(); saved != preserved.rend(); ++saved) code_.pop(*saved);
  code_.bind(fail_);
  code_.ret();
}

void StepCompiler::leave(NativeStatus status) {
  code_.mov(x86::eax, static_cast<std::uint32_t>(status));
  code_.jmp(exit_);
}

Label StepCompiler::enter() {
  const Label entry = code_.newLabel();
  code_.align(asmjit::AlignMode::kCode, 16);
  code_.bind(entry);
  for (const x86::Gpq& saved : preserved) code_.push(saved);
  code_.mov(frame, x86::rdi);
  code_.mov(in_frame(offsetof(NativeFrame, caller_stack)), x86::rsp);
  code_.mov(x86::rsp, in_frame(offsetof(NativeFrame, stack_top)));
  code_.mov(state, in_frame(offsetof(NativeFrame, parent)));
  code_.mov(out, in_frame(offsetof(NativeFrame, out)));
  if (layout_.scratch_words > 0) {
    const std::uint32_t words = layout_.node_words + layout_.scratch_words;
    code_.sub(x86::rsp, words * 8);
    copy_words(x86::rsp, 0, layout_.node_words);
    for (std::uint32_t i = layout_.node_words; i < words; ++i) {
      code_.mov(x86::qword_ptr(x86::rsp, static_cast<std::int32_t>(i * 8)), 0);
    }
    code_.mov(state, x86::rsp);
  }
  return entry;
}

Label StepCompiler::condition_function(ExprId condition) {
  const Label entry = enter();
  code_.mov(x86::rax, expressions_.value(condition));
  code_.jmp(exit_);
  return entry;
}

Label StepCompiler::step_function() {
  const Label entry = enter();
  code_.mov(label, in_frame(offsetof(NativeFrame, label)));
  code_.mov(fired, in_frame(offsetof(NativeFrame, fired)));
  code_.mov(fuel, calls_per_step);
  code_.call(later({rests_.before(model_.step, Continuations::end_of_step), Place::shared}));
  leave(NativeStatus::no);
  while (!pending_.empty()) {
    const Point point = pending_.back();
    pending_.pop_back();
    if (!code_at(point).emitted) emit_from(point);
  }
  return entry;
}

StepCompiler::Code& StepCompiler::code_at(Point point) {
  if (points_.size() <= index_of(point.rest)) points_.resize(2 * index_of(point.rest) + 2);
  Code& code = points_[index_of(point.rest)][static_cast<int>(point.place)];
  if (!code.label.isValid()) code.label = code_.newLabel();
  return code;
}

bool StepCompiler::fails(RestId rest) const {
  const StmtId first = rests_[rest].first;
  return first != none<StmtId> && model_.stmts[first].kind == StmtKind::choice &&
         model_.stmts[first].children.empty();
}

Label StepCompiler::later(Point point) {
  if (fails(point.rest)) return fail_;
  pending_.push_back(point);
  return code_at(point).label;
}

void StepCompiler::emit_from(Point point) {
  for (Next next = point; next;) {
    Code& code = code_at(*next);
    const bool ends = rests_[next->rest].first == none<StmtId>;
    if (code.emitted && !(ends && next->place == Place::child)) {
      code_.jmp(code.label);
      return;
    }
    if (!std::exchange(code.emitted, true)) code_.bind(code.label);
    if (ends) return emit_end(*next);
    next = emit_statement(*next);
  }
}

void StepCompiler::copy_words(const x86::Gpq& to, std::int32_t offset, std::uint32_t count) {
  constexpr std::int32_t unrolled_bytes = 128;
  const auto bytes = static_cast<std::int32_t>(count * 8);
  std::int32_t done = 0;
  if (bytes > unrolled_bytes) {
    done = bytes / 64 * 64;
    const Label again = code_.newLabel();
    code_.mov(x86::rax, -done);
    code_.bind(again);
    for (std::int32_t at = done; at < done + 64; at += 16) {
      code_.movups(x86::xmm0, x86::ptr(state, x86::rax, 0, at));
      code_.movups(x86::ptr(to, x86::rax, 0, offset + at), x86::xmm0);
    }
    code_.add(x86::rax, 64);
    code_.jnz(again);
  }
  for (; done + 16 <= bytes; done += 16) {
    code_.movups(x86::xmm0, x86::ptr(state, done));
    code_.movups(x86::ptr(to, offset + done), x86::xmm0);
  }
  if (done < bytes) {
    code_.mov(x86::rax, x86::ptr(state, done));
    code_.mov(x86::ptr(to, offset + done), x86::rax);
  }
}

void StepCompiler::check_stack() {
  code_.cmp(x86::rsp, in_frame(offsetof(NativeFrame, stack_limit)));
  code_.jb(unusual_);
}

void StepCompiler::make_child(Place place) {
  if (place == Place::child) return;
  copy_words(out, 8, layout_.node_words + layout_.scratch_words);
  code_.lea(state, x86::ptr(out, 8));
}

// Moves the child in the making to the stack, since each alternative will make a child of its own there.
void StepCompiler::make_shared(RestId rest) {
  const std::uint32_t words = layout_.node_words + layout_.scratch_words;
  code_.sub(x86::rsp, words * 8);
  check_stack();
  copy_words(x86::rsp, 0, words);
  code_.mov(state, x86::rsp);
  code_.call(later({rest, Place::shared}));
  code_.add(x86::rsp, words * 8);
  code_.ret();
}

void StepCompiler::emit_end(Point point) {
  if (point.rest == Continuations::end_of_probe) {
    code_.mov(in_frame(offsetof(NativeFrame, probe_succeeded)), 1);
    code_.mov(x86::rsp, in_frame(offsetof(NativeFrame, probe_stack)));
    code_.ret();
    return;
  }
  make_child(point.place);
  code_.mov(x86::ptr(out), label);
  code_.add(out, 8 + layout_.node_words * 8);
  code_.cmp(out, in_frame(offsetof(NativeFrame, out_limit)));
  code_.ja(need_room_);
  code_.ret();
}

// Tests the guards that open `rest` in line, which spares a call when one refuses, and returns what follows.
RestId StepCompiler::emit_guards(RestId rest, const Label& refused) {
  for (; rests_[rest].first != none<StmtId>; rest = rests_[rest].next) {
    const Stmt& stmt = model_.stmts[rests_[rest].first];
    if (stmt.kind == StmtKind::select && stmt.keys.size() == 1 &&
        fails(rests_.before(stmt.children[1], rests_[rest].next))) {
      expressions_.compare(expressions_.value(stmt.exprs[0]), stmt.keys[0]);
      code_.jne(refused);
      return emit_guards(rests_.before(stmt.children[0], rests_[rest].next), refused);
    }
    if (stmt.kind != StmtKind::assume) break;
    expressions_.jump_if(stmt.exprs[0], false, refused);
  }
  return rest;
}

StepCompiler::Next StepCompiler::emit_choice(const Stmt& stmt, RestId next) {
  code_.push(state);
  for (const StmtId child : std::span(stmt.children).first(stmt.children.size() - 1)) {
    const Label refused = code_.newLabel();
    code_.call(later({emit_guards(rests_.before(child, next), refused), Place::shared}));
    code_.mov(state, x86::ptr(x86::rsp));
    code_.bind(refused);
  }
  code_.add(x86::rsp, 8);
  return Point{rests_.before(stmt.children.back(), next), Place::shared};
}

StepCompiler::Next StepCompiler::emit_probe(StmtId attempt, RestId then, RestId otherwise) {
  const x86::Mem probe_stack = in_frame(offsetof(NativeFrame, probe_stack));
  const x86::Mem succeeded = in_frame(offsetof(NativeFrame, probe_succeeded));
  code_.push(state);
  code_.push(probe_stack);
  check_stack();
  code_.lea(x86::rax, x86::ptr(x86::rsp, -8));  // Where the call leaves its return address.
  code_.mov(probe_stack, x86::rax);
  code_.call(later({rests_.before(attempt, Continuations::end_of_probe), Place::shared}));
  code_.pop(probe_stack);
  code_.pop(state);
  code_.mov(x86::rax, succeeded);
  code_.mov(succeeded, 0);
  code_.test(x86::rax, x86::rax);
  code_.jnz(later({then, Place::shared}));
  return Point{otherwise, Place::shared};
}

StepCompiler::Next StepCompiler::emit_or_else(Point point, const Stmt& stmt) {
  const RestId next = rests_[point.rest].next;
  const RestId first = rests_.before(stmt.children[0], next);
  const RestId second = rests_.before(stmt.children[1], next);
  if (rests_[next].total) {
    // Only the first child can refuse now, and it has had an outcome exactly if a child was made.
    const RestId guarded = emit_guards(first, later({second, point.place}));
    if (rests_[guarded].total) return Point{guarded, point.place};
    if (point.place == Place::shared) {
      code_.push(state);
      code_.push(out);
      code_.call(later({guarded, Place::shared}));
      code_.pop(x86::rax);
      code_.pop(state);
      code_.cmp(x86::rax, out);
      code_.jne(fail_);
      return Point{second, Place::shared};
    }
  }
  if (point.place == Place::shared) return emit_probe(stmt.children[0], first, second);
  make_shared(point.rest);
  return std::nullopt;
}

StepCompiler::Next StepCompiler::emit_fire(std::uint32_t transition, Point next) {
  const x86::Mem mark = x86::byte_ptr(fired, static_cast<std::int32_t>(transition));
  if (rests_[next.rest].total) {
    code_.mov(mark, 1);
    return next;
  }
  code_.push(out);
  code_.call(later(next));
  code_.pop(x86::rax);
  code_.cmp(x86::rax, out);
  code_.je(fail_);
  code_.mov(mark, 1);
  code_.ret();
  return std::nullopt;
}

void StepCompiler::emit_dispatch(const x86::Gpq& value, std::span<const Cases::value_type> cases,
                                 const Label& otherwise) {
  constexpr std::size_t longest_chain = 3;
  if (cases.size() <= longest_chain) {
    for (const auto& [key, target] : cases) {
      expressions_.compare(value, key);
      code_.je(target);
    }
    code_.jmp(otherwise);
    return;
  }
  const Range keys{cases.front().first, cases.back().first};
  if (!Range{INT32_MIN / 2, INT32_MAX / 2}.contains(keys) || keys.high - keys.low > 8 * std::ssize(cases)) {
    const Label upper = code_.newLabel();
    expressions_.compare(value, cases[cases.size() / 2].first);
    code_.jge(upper);
    emit_dispatch(value, cases.first(cases.size() / 2), otherwise);
    code_.bind(upper);
    return emit_dispatch(value, cases.subspan(cases.size() / 2), otherwise);
  }
  const Label table = code_.newLabel();
  code_.sub(value, keys.low);
  code_.cmp(value, keys.high - keys.low);
  code_.ja(otherwise);
  code_.lea(x86::rax, x86::ptr(table));
  code_.jmp(x86::ptr(x86::rax, value, 3));
  code_.align(asmjit::AlignMode::kData, 8);
  code_.bind(table);
  auto entry = cases.begin();
  for (std::int64_t key = keys.low; key <= keys.high; ++key) {
    code_.embedLabel(entry->first == key ? (entry++)->second : otherwise);
  }
}

void StepCompiler::emit_selection(const Stmt& stmt, RestId next, Place place) {
  Cases cases;
  const auto add = [&](std::int64_t key, StmtId body) {
    cases.emplace_back(key, later({rests_.before(body, next), place}));
  };
  if (stmt.kind == StmtKind::select) {
    for (std::size_t i = 0; i < stmt.keys.size(); ++i) add(stmt.keys[i], stmt.children[i]);
    const Label otherwise = later({rests_.before(stmt.children.back(), next), place});
    return emit_dispatch(expressions_.value(stmt.exprs[0]), cases, otherwise);
  }
  const Machine& machine = model_.machines[MachineId{stmt.id}];
  for (std::size_t i = 0; i < machine.locations.size(); ++i) {
    add(static_cast<std::int64_t>(i), machine.locations[i].moves);
    if (cases.back().second == fail_) cases.pop_back();
  }
  emit_dispatch(expressions_.value(machine.control), cases, fail_);
}

StepCompiler::Next StepCompiler::emit_branching(Point point, const Stmt& stmt) {
  const RestId next = rests_[point.rest].next;
  if (stmt.children.empty()) {
    code_.ret();
  } else if (point.place == Place::child) {
    make_shared(point.rest);
  } else if (stmt.kind == StmtKind::choice) {
    return emit_choice(stmt, next);
  } else {
    const RestId then = rests_.before(stmt.children[1], next);
    return emit_probe(stmt.children[0], then, rests_.before(stmt.children[2], next));
  }
  return std::nullopt;
}

StepCompiler::Next StepCompiler::emit_statement(Point point) {
  const Stmt& stmt = model_.stmts[rests_[point.rest].first];
  const Point next{rests_[point.rest].next, point.place};
  switch (stmt.kind) {
    case StmtKind::assume: expressions_.jump_if(stmt.exprs[0], false, fail_); return next;
    case StmtKind::check: expressions_.jump_if(stmt.exprs[0], false, unusual_); return next;
    case StmtKind::fault: code_.jmp(unusual_); return std::nullopt;
    case StmtKind::assign:
      make_child(point.place);
      expressions_.assign(VarId{stmt.id}, stmt.exprs.size() > 1 ? stmt.exprs[1] : none<ExprId>,
                          stmt.exprs[0]);
      return Point{next.rest, Place::child};
    case StmtKind::branch:
      expressions_.jump_if(stmt.exprs[0], false,
                           later({rests_.before(stmt.children[1], next.rest), point.place}));
      return Point{rests_.before(stmt.children[0], next.rest), point.place};
    case StmtKind::select:
    case StmtKind::run: emit_selection(stmt, next.rest, point.place); return std::nullopt;
    case StmtKind::choice:
    case StmtKind::probe: return emit_branching(point, stmt);
    case StmtKind::or_else:
    case StmtKind::prefer: return emit_or_else(point, stmt);
    case StmtKind::fire: return emit_fire(stmt.id, next);
    case StmtKind::call:
      code_.dec(fuel);
      code_.jz(unusual_);
      check_stack();
      return Point{rests_.before(model_.routines[RoutineId{stmt.id}].body, next.rest), point.place};
    default: throw NotNative{};
  }
}

}  // namespace trawl::native
