// Threads, locks and atomic operations.
//
// A mutex is 1 while it is held. A read-write lock is 1 under a writer, or twice the number of readers. A
// condition variable has a bit for each waiting thread. A barrier holds its count, its arrivals and its
// round.
#include <algorithm>
#include <cerrno>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {
namespace {

constexpr std::int64_t barrier_arrival = 64;
constexpr std::int64_t barrier_round = barrier_arrival * barrier_arrival;

}  // namespace

Translator::Builtin Translator::synchronisation_named(const std::string& name) {
  static const std::vector<std::pair<std::vector<std::string_view>, Builtin>> table{
      {{"pthread_mutex_init", "pthread_mutex_unlock", "pthread_cond_init", "pthread_cond_broadcast",
        "pthread_rwlock_init", "pthread_spin_init", "pthread_spin_unlock"},
       &Translator::reset},
      {{"pthread_mutex_lock", "pthread_mutex_trylock", "pthread_spin_lock", "pthread_spin_trylock",
        "pthread_rwlock_wrlock", "pthread_rwlock_trywrlock", "pthread_mutex_timedlock",
        "pthread_rwlock_timedwrlock"},
       &Translator::lock},
      {{"pthread_rwlock_rdlock", "pthread_rwlock_tryrdlock", "pthread_rwlock_timedrdlock"},
       &Translator::read_lock},
      {{"pthread_rwlock_unlock"}, &Translator::read_unlock},
      {{"pthread_cond_wait", "pthread_cond_timedwait"}, &Translator::wait},
      {{"pthread_cond_signal"}, &Translator::signal},
      {{"sem_init", "sem_wait", "sem_trywait", "sem_post"}, &Translator::semaphore},
      {{"pthread_barrier_init", "pthread_barrier_wait"}, &Translator::barrier},
      {{"__trawl_exchange", "__trawl_compare_swap", "__trawl_fetch"}, &Translator::read_modify_write},
      {{"pthread_create"}, &Translator::start_thread},
      {{"pthread_join"}, &Translator::join_thread},
      {{"pthread_exit"}, &Translator::exit_thread},
      {{"pthread_self"}, &Translator::own_thread},
      {{"pthread_equal"}, &Translator::same_thread}};
  for (const auto& [names, builtin] : table) {
    if (std::ranges::count(names, name) > 0) return builtin;
  }
  return nullptr;
}

Place Translator::handle(const Call& call, std::size_t index) {
  ExpressionId id = argument(call, index);
  while (program_[id].kind == Expression::Kind::cast && program_[id].value == 0 &&
         program_.type_of(program_[id].operands[0]).kind == Type::Kind::pointer) {
    id = program_[id].operands[0];
  }
  Place target = pointee(id);
  // A program may declare the library's types itself, and a first word serves as well as any.
  if (program_[target.type].kind == Type::Kind::record && program_[target.type].size > 0) {
    const Leaf first = memory_.leaves_of(target.type, {}).at(0);
    target.scalar = first.scalar;
    target.offset += first.offset;
  } else if (!program_[target.type].is_scalar()) {
    refuse(program_[id].position, "this argument of '" + program_[call.function].name + '\'');
  }
  return target;
}

// Reads the place and runs `effect` on the old value, in one step that may block.
ExprId Translator::exchange(const Place& place, const std::function<StmtId(ExprId)>& effect) {
  out_.touch();
  const Evaluation loaded = memory_.load(place);
  out_.emit(loaded.effects);
  const ExprId old = kept(loaded.value, place.scalar);
  out_.emit(effect(old));
  return old;
}

StmtId Translator::store_if(ExprId condition, const Place& place, ExprId value) {
  return build_.branch(condition, memory_.store(place, wrapped(build_, value, place.scalar)), build_.skip());
}

// Gives whether it had to give up, which only one that `tries` does.
ExprId Translator::acquire(const Place& place, bool tries, const std::function<ExprId(ExprId)>& can,
                           const std::function<ExprId(ExprId)>& next) {
  const ExprId before = exchange(place, [&](ExprId old) {
    return build_.sequence({tries ? build_.skip() : build_.assume(can(old)),
                            store_if(tries ? can(old) : build_.boolean(true), place, next(old))});
  });
  out_.edge().waits = !tries;
  return tries ? build_.negation(can(before)) : build_.boolean(false);
}

ExprId Translator::reset(const Call& call) {
  write(handle(call, 0), build_.constant(0));
  return none<ExprId>;
}

// To wait for a while is to try later.
bool Translator::only_tries(const Call& call) const {
  const std::string& name = program_[call.function].name;
  return name.find("_try") != std::string::npos || name.find("_timed") != std::string::npos;
}

ExprId Translator::refusal(const Call& call, ExprId busy) {
  const bool timed = program_[call.function].name.find("_timed") != std::string::npos;
  return build_.conditional(busy, build_.constant(timed ? ETIMEDOUT : EBUSY), build_.constant(0));
}

ExprId Translator::lock(const Call& call) {
  const ExprId busy = acquire(
      handle(call, 0), only_tries(call), [&](ExprId old) { return build_.negation(old); },
      [&](ExprId) { return build_.constant(1); });
  return refusal(call, busy);
}

ExprId Translator::read_lock(const Call& call) {
  const ExprId busy = acquire(
      handle(call, 0), only_tries(call), [&](ExprId old) { return compared("!=", old, build_.constant(1)); },
      [&](ExprId old) { return build_.binary(Op::add, old, build_.constant(2)); });
  return refusal(call, busy);
}

ExprId Translator::read_unlock(const Call& call) {
  acquire(
      handle(call, 0), false, [&](ExprId) { return build_.boolean(true); },
      [&](ExprId old) {
        const ExprId fewer = build_.binary(Op::subtract, old, build_.constant(2));
        return build_.conditional(compared(">", fewer, build_.constant(0)), fewer, build_.constant(0));
      });
  return none<ExprId>;
}

// A wait may end with no signal. Whether this one does is chosen at its start, so that a thread that has
// missed its signal is still seen to be stuck.
ExprId Translator::wait(const Call& call) {
  const Place waiters = handle(call, 0);
  const Place mutex = handle(call, 1);
  const ExprId own = build_.binary(Op::shift_left, build_.constant(1),
                                   build_.wrap(contexts_[current().context].self, 6, false));
  const bool timed = only_tries(call);
  ExprId locked = build_.constant(1);
  exchange(waiters, [&](ExprId old) {
    const StmtId enlist = store_if(build_.boolean(true), waiters, build_.binary(Op::bit_or, old, own));
    return timed ? enlist : build_.choice({enlist, build_.skip()});
  });
  if (survey_.has_mutex_kinds()) {
    const Evaluation before = memory_.load(mutex);
    out_.emit(before.effects);
    locked = kept(before.value, mutex.scalar);
  }
  out_.emit(memory_.store(mutex, unlocked(locked)));
  exchange(waiters, [&](ExprId old) {
    const ExprId listed = build_.binary(Op::bit_and, old, own);
    return timed ? store_if(listed, waiters, build_.binary(Op::bit_xor, old, own))
                 : build_.assume(build_.negation(listed));
  });
  // Once its time is up it takes no more signals, though it may still wait for the mutex.
  if (timed) out_.touch();
  out_.edge().waits = true;
  const Evaluation held = memory_.load(mutex);
  out_.emit(build_.sequence({held.effects, build_.assume(compared("==", held.value, unlocked(locked))),
                             memory_.store(mutex, locked)}));
  if (!timed || !call.wanted) return none<ExprId>;
  const Scalar flag{Scalar::Kind::boolean, 8, false};
  const VarId late = temporary(flag);
  out_.emit(unknown(build_, late, none<ExprId>, flag));
  return refusal(call, build_.load(late));
}

ExprId Translator::signal(const Call& call) {
  const Place waiters = handle(call, 0);
  exchange(waiters, [&](ExprId old) {
    StmtId wake = build_.fail();
    const VarId rest = temporary(waiters.scalar);
    // Each waiting thread in turn, up to the last.
    for (int thread = waiters.scalar.bits() - 1 - waiters.scalar.is_signed; thread > 0; --thread) {
      const ExprId bit = build_.constant(std::int64_t{1} << thread);
      const StmtId this_one = build_.sequence({build_.assume(build_.binary(Op::bit_and, old, bit)),
                                               build_.assign(rest, build_.binary(Op::bit_xor, old, bit))});
      wake = build_.branch(compared(">=", old, bit), build_.choice({this_one, wake}), build_.fail());
    }
    return build_.branch(old, build_.sequence({wake, memory_.store(waiters, build_.load(rest))}),
                         build_.skip());
  });
  return none<ExprId>;
}

ExprId Translator::semaphore(const Call& call) {
  const std::string& name = program_[call.function].name;
  const Place count = handle(call, 0);
  if (name == "sem_init") {
    write(count, value_as(argument(call, 2), count.scalar));
    return none<ExprId>;
  }
  const bool posts = name == "sem_post";
  const ExprId failed = acquire(
      count, name == "sem_trywait",
      [&](ExprId old) { return posts ? build_.boolean(true) : compared(">", old, build_.constant(0)); },
      [&](ExprId old) { return build_.binary(Op::add, old, build_.constant(posts ? 1 : -1)); });
  return build_.conditional(failed, build_.constant(-1), build_.constant(0));
}

ExprId Translator::barrier(const Call& call) {
  const Place state = handle(call, 0);
  if (program_[call.function].name.ends_with("init")) {
    const ExprId count = value_as(argument(call, 2), state.scalar);
    // No program has this many threads, so a larger count blocks them all alike.
    const ExprId most = build_.constant(barrier_arrival - 1);
    write(state, build_.conditional(compared("<", count, most), count, most));
    return none<ExprId>;
  }
  const auto apply = [&](Op op, ExprId left, std::int64_t right) {
    return build_.binary(op, left, build_.constant(right));
  };
  const auto is_last = [&](ExprId old) {
    const ExprId arrived = apply(Op::divide, apply(Op::remainder, old, barrier_round), barrier_arrival);
    return compared("==", apply(Op::add, arrived, 1), apply(Op::remainder, old, barrier_arrival));
  };
  const ExprId before = exchange(state, [&](ExprId old) {
    const ExprId next_round =
        apply(Op::bit_xor, apply(Op::bit_and, old, barrier_round + barrier_arrival - 1), barrier_round);
    return store_if(build_.boolean(true), state,
                    build_.conditional(is_last(old), next_round, apply(Op::add, old, barrier_arrival)));
  });
  exchange(state, [&](ExprId now) {
    return build_.assume(
        compared("!=", apply(Op::divide, now, barrier_round), apply(Op::divide, before, barrier_round)));
  });
  out_.edge().waits = true;
  return build_.conditional(is_last(before), build_.constant(-1), build_.constant(0));
}

ExprId Translator::read_modify_write(const Call& call) {
  const std::string& name = program_[call.function].name;
  const Place target = handle(call, 0);
  const bool fetches = name == "__trawl_fetch";
  // The operand without its widening, which would take the model beyond 64 bits.
  const auto operand = [&](std::size_t index) {
    const ExpressionId id = argument(call, index);
    const bool widened = program_[id].kind == Expression::Kind::cast;
    return widened ? program_[id].operands[0] : id;
  };
  const Scalar type = fetches ? scalar(operand(1)) : target.scalar;
  const ExprId first = kept(value_as(operand(1), type), type);
  const ExprId second = name == "__trawl_compare_swap" ? value_as(operand(2), type) : none<ExprId>;
  const ExprId old = exchange(target, [&](ExprId found) {
    if (second != none<ExprId>)
      return build_.branch(compared("==", found, first), memory_.store(target, second), build_.skip());
    if (!fetches) return memory_.store(target, first);
    const std::string op(1, static_cast<char>(program_[program_.uncast(argument(call, 2))].value));
    return memory_.store(target, updated(found, target, op, first, type));
  });
  return converted(old, target.scalar, scalar(call.id));
}

ExprId Translator::start_thread(const Call& call) {
  const Position position = program_[call.id].position;
  if (!threads_) refuse(position, "pthread_create where Promela starts the processes");
  const Place name = handle(call, 0);
  const FunctionId named = program_.named_function(argument(call, 2));
  const ExprId code = kept(value(argument(call, 2)), Scalar::pointer());
  const ExprId datum = value_as(argument(call, 3), Scalar::pointer());
  std::map<std::int64_t, StmtId> cases;
  for (const FunctionId id : named == none<FunctionId> ? survey_.callbacks() : std::vector{named}) {
    if (id != named && (program_[id].body == none<StatementId> || program_[id].parameters.size() > 1))
      continue;
    auto start = std::ranges::find(threads_->starts, id, &ThreadCalls::Start::function);
    if (start == threads_->starts.end())
      start = threads_->starts.insert(start, {id, build_.routine("start"), position});
    cases[address::functions + index_of(id)] = build_.call(start->routine);
  }
  out_.touch();
  out_.emit(build_.assign(threads_->datum, datum));
  out_.emit(
      build_.select(code, cases, error(SiteKind::runtime, "a thread is started at an invalid pointer")));
  out_.emit(memory_.store(name, build_.load(threads_->thread)));
  return none<ExprId>;
}

ExprId Translator::join_thread(const Call& call) {
  if (!threads_) refuse(program_[call.id].position, "pthread_join where Promela starts the processes");
  const ExprId thread = kept(value(argument(call, 0)), scalar(argument(call, 0)));
  const ExpressionId result = argument(call, 1);
  const bool wants_result = program_[program_.uncast(result)].kind != Expression::Kind::number;
  const bool is_named = program_[result].kind == Expression::Kind::address;
  const Place target = !wants_result ? Place{}
                       : is_named    ? pointee(result)
                                     : Place{.scalar = Scalar::pointer(), .pointer = value(result)};
  if (threads_->join == none<RoutineId>) threads_->join = build_.routine("join");
  out_.touch();
  const ExprId valid =
      build_.all({compared(">", thread, build_.constant(0)), compared("<", thread, build_.constant(64))});
  out_.emit(build_.assign(threads_->thread, build_.conditional(valid, thread, build_.constant(0))));
  out_.emit(build_.call(threads_->join));
  out_.edge().waits = true;
  require(build_.load(threads_->thread), SiteKind::runtime, "pthread_join of no thread");
  if (wants_result) {
    const ExprId given = is_named ? build_.boolean(true) : target.pointer;
    out_.emit(build_.branch(
        given,
        memory_.store(target, converted(build_.load(threads_->datum), Scalar::pointer(), target.scalar)),
        build_.skip()));
  }
  return none<ExprId>;
}

ExprId Translator::exit_thread(const Call& call) {
  const ExprId result = value_as(argument(call, 0), Scalar::pointer());
  out_.emit(build_.assign(result_of(current().context), result));
  if (!thread_end_) thread_end_ = out_.node();
  out_.jump(*thread_end_, false);
  return none<ExprId>;
}

ExprId Translator::own_thread(const Call& /*call*/) { return contexts_[current().context].self; }

ExprId Translator::same_thread(const Call& call) {
  const ExprId first = kept(value(argument(call, 0)), scalar(argument(call, 0)));
  return compared("==", first, value(argument(call, 1)));
}

}  // namespace trawl::c
