// The functions that the lowering knows, but for those on threads.
#include <algorithm>
#include <utility>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {
namespace {

constexpr Scalar size_type{.width = 64, .is_signed = false};

/// A letter for each argument that a format takes. `s` is a string of which at least one character is read.
std::string conversions(const std::string& format) {
  std::string letters;
  for (std::size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    const std::size_t start = at + 1;
    at = format.find_first_not_of("0123456789+-# .*'hlLqjzt", start);
    if (at == std::string::npos) break;
    const std::string_view options = std::string_view(format).substr(start, at - start);
    letters.append(std::ranges::count(options, '*'), 'd');
    const bool may_be_empty = format[at] == 's' && options.find('.') != std::string_view::npos;
    if (format[at] != '%' && format[at] != 'm') letters += may_be_empty ? 'p' : format[at];
  }
  return letters;
}

}  // namespace

Translator::Builtin Translator::builtin_named(const std::string& name, bool has_body) {
  if (name == "reach_error" || name == "__VERIFIER_error") return &Translator::reach_error;
  if (name == "__VERIFIER_atomic_begin" || name == "__VERIFIER_atomic_end")
    return &Translator::atomic_bracket;
  if (has_body) return nullptr;
  static const std::vector<std::pair<std::vector<std::string_view>, Builtin>> table{
      {{"__assert_fail", "__builtin_unreachable", "__builtin_trap"}, &Translator::reach_error},
      {{"assert", "__VERIFIER_assert"}, &Translator::assertion},
      {{"__VERIFIER_assume", "assume_abort_if_not", "__CPROVER_assume", "assume"}, &Translator::assumption},
      {{"exit", "_exit", "_Exit", "abort"}, &Translator::end_program},
      {{"printf", "fprintf", "puts", "fputs", "putchar", "fputc", "putc", "perror"}, &Translator::output},
      {{"fflush",
        "sleep",
        "usleep",
        "nanosleep",
        "sched_yield",
        "pthread_yield",
        "srand",
        "srandom",
        "setbuf",
        "setvbuf",
        "pthread_condattr_setclock",
        "pthread_detach",
        "pthread_attr_init",
        "pthread_attr_destroy",
        "pthread_attr_setdetachstate",
        "pthread_attr_setstacksize",
        "pthread_attr_setscope",
        "pthread_mutexattr_init",
        "pthread_mutexattr_destroy",
        "pthread_condattr_init",
        "pthread_condattr_destroy",
        "pthread_mutex_destroy",
        "pthread_cond_destroy",
        "pthread_rwlock_destroy",
        "pthread_spin_destroy",
        "pthread_barrier_destroy",
        "sem_destroy"},
       &Translator::no_effect},
      {{"__builtin_expect"}, &Translator::first_argument},
      {{"malloc", "calloc", "alloca", "__builtin_alloca"}, &Translator::allocate},
      {{"__trawl_clear"}, &Translator::clear},
      {{"free"}, &Translator::free_block},
      {{"__trawl_block_size"}, &Translator::block_size}};
  for (const auto& [names, builtin] : table) {
    if (std::ranges::count(names, name) > 0) return builtin;
  }
  return synchronisation_named(name);
}

ExpressionId Translator::argument(const Call& call, std::size_t index) const {
  if (index >= call.arguments.size()) {
    refuse(program_[call.id].position,
           "a call of '" + program_[call.function].name + "' with too few arguments");
  }
  return call.arguments[index];
}

ExprId Translator::reach_error(const Call& call) {
  out_.emit(error(SiteKind::assertion, program_[call.function].name + "() is called"));
  out_.jump(Flow::ended, false);
  return none<ExprId>;
}

ExprId Translator::assertion(const Call& call) {
  const ExprId holds = value(argument(call, 0));
  require(holds, SiteKind::assertion, out_.description().label);
  return none<ExprId>;
}

ExprId Translator::assumption(const Call& call) {
  const std::uint32_t next = out_.node();
  const std::uint32_t wrong = out_.node();
  out_.fork(value(argument(call, 0)), next, wrong, false);
  out_.resume(wrong);
  if (settings_.observed) out_.touch();
  out_.jump(Flow::discarded);
  out_.resume(next);
  return none<ExprId>;
}

ExprId Translator::end_program(const Call& call) {
  no_effect(call);
  if (settings_.observed) out_.touch();
  out_.jump(program_[call.function].name == "abort" ? Flow::discarded : Flow::ended, false);
  return none<ExprId>;
}

ExprId Translator::atomic_bracket(const Call& call) {
  nest(program_[call.function].name.ends_with("begin") ? 1 : -1);
  return none<ExprId>;
}

ExprId Translator::no_effect(const Call& call) {
  for (const ExpressionId id : call.arguments) {
    const Expression& bare = program_[program_.uncast(id)];
    const bool is_loaded =
        program_[bare.type].kind == Type::Kind::pointer && bare.kind != Expression::Kind::address;
    if (bare.has_effects || program_[bare.type].is_integer() || is_loaded) discard(id);
  }
  return none<ExprId>;
}

void Translator::read_string(ExpressionId id) {
  if (program_[program_.uncast(id)].kind == Expression::Kind::string) return;
  read({.scalar = {.width = 8}, .pointer = value_as(id, Scalar::pointer())});
}

ExprId Translator::output(const Call& call) {
  const std::string& name = program_[call.function].name;
  std::string uses = name.ends_with("puts") ? "s" : "";
  if (name.ends_with("printf")) {
    uses = name == "fprintf" ? "-s" : "s";
    const Expression& format = program_[program_.uncast(argument(call, uses.size() - 1))];
    if (format.kind == Expression::Kind::string) uses += conversions(format.text);
  }
  if (uses.find('n') != std::string::npos) refuse(program_[call.id].position, "the conversion %n");
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (i < uses.size() && uses[i] == 's' && !settings_.unmodelled) {
      read_string(call.arguments[i]);
    } else {
      no_effect({call.id, call.function, call.arguments.subspan(i, 1), false});
    }
  }
  return unknown_result(call);
}

ExprId Translator::first_argument(const Call& call) { return value_as(argument(call, 0), scalar(call.id)); }

ExprId Translator::allocate(const Call& call) {
  const bool zeroes = program_[call.function].name == "calloc";
  ExprId bytes = value_as(argument(call, 0), size_type);
  if (zeroes) {
    bytes = kept(bytes, size_type);
    bytes = build_.binary(Op::multiply, bytes, value_as(argument(call, 1), size_type));
  }
  touch({}, false);
  const TypeId element = call.use == none<TypeId> ? none<TypeId> : program_[call.use].target;
  const Evaluation block =
      memory_.allocate({call.id, element, bytes, zeroes ? Memory::Fill::zero : Memory::Fill::unknown});
  out_.emit(block.effects);
  const ExprId pointer = kept(block.value, Scalar::pointer());
  if (program_[call.function].name.ends_with("alloca") && current().function != none<FunctionId> &&
      program_[current().function].name != "main") {
    note_stack_block(call, pointer);
  }
  return converted(pointer, Scalar::pointer(), scalar(call.id));
}

void Translator::note_stack_block(const Call& call, ExprId block) {
  const auto [held, added] = current().stack_blocks.try_emplace(call.id);
  if (added) {
    held->second = memory_.add_temporary(current().prefix + "alloca()", Scalar::pointer(),
                                         contexts_[current().context].owner);
  }
  out_.emit(build_.branch(
      build_.load(held->second),
      limits_.doubt("'alloca' is called in a loop, and only its last block is seen to end"), build_.skip()));
  out_.emit(build_.assign(held->second, block));
}

void Translator::release_stack_blocks() {
  for (const auto& [call, held] : current().stack_blocks) {
    touch({}, true);
    out_.emit(memory_.release_block(build_.load(held)));
    out_.emit(build_.assign(held, build_.constant(0)));
  }
}

ExprId Translator::free_block(const Call& call) {
  const ExprId pointer = value_as(argument(call, 0), Scalar::pointer());
  touch({}, true);
  out_.emit(memory_.release_block(pointer));
  return none<ExprId>;
}

ExprId Translator::clear(const Call& call) {
  const ExprId pointer = value(argument(call, 0));
  const ExprId bytes = value(argument(call, 1));
  // Another thread could see the zeroes.
  if (!settings_.concurrent && !settings_.observed) out_.emit(memory_.clear(pointer, bytes));
  return none<ExprId>;
}

ExprId Translator::block_size(const Call& call) {
  const Evaluation size = memory_.block_size(value(argument(call, 0)));
  out_.emit(size.effects);
  return kept(size.value, size_type);
}

// `memset` to zero and `memcpy` of whole objects go by values. The library's loops would go by bytes.
bool Translator::copies_whole(const Call& call) {
  const std::string& name = program_[call.function].name;
  if ((name != "memset" && name != "memcpy") || call.wanted || call.arguments.size() != 3) return false;
  const Expression& size = program_[program_.uncast(call.arguments[2])];
  const auto whole_object = [&](ExpressionId id) {
    const Type& type = program_.type_of(program_.uncast(id));
    if (type.target == none<TypeId> || size.kind != Expression::Kind::number) return none<TypeId>;
    const TypeId object = type.kind == Type::Kind::array ? program_[program_.uncast(id)].type : type.target;
    return std::cmp_equal(program_[object].size, size.value) ? object : none<TypeId>;
  };
  const auto place_of = [&](ExpressionId id) {
    id = program_.uncast(id);
    return program_.type_of(id).kind == Type::Kind::array ? place(id) : pointee(id);
  };
  const TypeId type = whole_object(call.arguments[0]);
  const Expression& second = program_[program_.uncast(call.arguments[1])];
  const bool zeroes = second.kind == Expression::Kind::number && second.value == 0;
  if (type == none<TypeId> || (name == "memset" ? !zeroes : whole_object(call.arguments[1]) != type))
    return false;
  const Place target = place_of(call.arguments[0]);
  copy(target, name == "memset" ? scratch_place(call.id, type) : place_of(call.arguments[1]));
  return true;
}

}  // namespace trawl::c
