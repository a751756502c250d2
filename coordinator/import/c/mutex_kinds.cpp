// Mutexes in a program that has recursive or error-checking ones. Each holds its kind, its owner and its
// depth.
#include <cerrno>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {
namespace {

// The kinds have the C library's numbers.
constexpr std::int64_t recursive = 1;
constexpr std::int64_t checking = 2;
constexpr int kind_bits = 2;
constexpr int owner_bits = 6;
constexpr std::int64_t one_owner = 1 << kind_bits;
constexpr std::int64_t one_level = one_owner << owner_bits;

}  // namespace

Translator::Builtin Translator::mutex_kind_named(const std::string& name) {
  static const std::map<std::string, Builtin> table{
      {"pthread_mutexattr_init", &Translator::reset},
      {"pthread_mutexattr_settype", &Translator::set_mutex_kind},
      {"pthread_mutex_init", &Translator::start_mutex},
      {"pthread_mutex_lock", &Translator::lock_by_kind},
      {"pthread_mutex_trylock", &Translator::lock_by_kind},
      {"pthread_mutex_timedlock", &Translator::lock_by_kind},
      {"pthread_mutex_unlock", &Translator::unlock_by_kind}};
  return table.contains(name) ? table.at(name) : nullptr;
}

ExprId Translator::unlocked(ExprId mutex) {
  return survey_.has_mutex_kinds() ? build_.wrap(mutex, kind_bits, false) : build_.constant(0);
}

ExprId Translator::is_own(ExprId mutex) {
  const ExprId owner = build_.binary(Op::shift_right, mutex, build_.constant(kind_bits));
  return compared("==", build_.wrap(owner, owner_bits, false), contexts_[current().context].self);
}

ExprId Translator::set_mutex_kind(const Call& call) {
  const Place attributes = handle(call, 0);
  write(attributes, unlocked(value(argument(call, 1))));
  return none<ExprId>;
}

ExprId Translator::start_mutex(const Call& call) {
  const Place mutex = handle(call, 0);
  const Expression::Kind form = program_[program_.uncast(argument(call, 1))].kind;
  if (form == Expression::Kind::number) {
    write(mutex, build_.constant(0));
    return none<ExprId>;
  }
  const Place attributes = handle(call, 1);
  const ExprId given = attributes.pointer == none<ExprId> ? build_.boolean(true) : attributes.pointer;
  write(mutex,
        unlocked(chosen(
            given, attributes.scalar, [&] { return read(attributes); }, [&] { return build_.constant(0); })));
  return none<ExprId>;
}

ExprId Translator::lock_by_kind(const Call& call) {
  const Place mutex = handle(call, 0);
  const auto holds_as = [&](ExprId old, std::int64_t kind) {
    return build_.all({is_own(old), compared("==", unlocked(old), build_.constant(kind))});
  };
  const auto is_free = [&](ExprId old) { return compared("<", old, build_.constant(one_owner)); };
  const auto can = [&](ExprId old) { return build_.any({is_free(old), holds_as(old, recursive)}); };
  const ExprId owner =
      build_.binary(Op::multiply, contexts_[current().context].self, build_.constant(one_owner));
  const ExprId before = exchange(mutex, [&](ExprId old) {
    const ExprId next =
        build_.binary(Op::add, old, build_.conditional(is_free(old), owner, build_.constant(one_level)));
    const ExprId returns = build_.any({build_.boolean(only_tries(call)), can(old), holds_as(old, checking)});
    return build_.sequence({build_.assume(returns), store_if(can(old), mutex, next)});
  });
  out_.edge().waits = true;
  const ExprId busy = refusal(call, build_.negation(can(before)));
  if (program_[call.function].name.ends_with("trylock")) return busy;
  return build_.conditional(holds_as(before, checking), build_.constant(EDEADLK), busy);
}

ExprId Translator::unlock_by_kind(const Call& call) {
  const Place mutex = handle(call, 0);
  const auto may = [&](ExprId old) {
    return build_.any({is_own(old), build_.all({compared("!=", unlocked(old), build_.constant(recursive)),
                                                compared("!=", unlocked(old), build_.constant(checking))})});
  };
  const ExprId before = exchange(mutex, [&](ExprId old) {
    const ExprId level = build_.constant(one_level);
    return store_if(may(old), mutex,
                    build_.conditional(compared("<", old, level), unlocked(old),
                                       build_.binary(Op::subtract, old, level)));
  });
  return build_.conditional(may(before), build_.constant(0), build_.constant(EPERM));
}

}  // namespace trawl::c
