// Calls. Each function has one frame for each thread and depth of recursion, so there is no stack.
#include <algorithm>

#include "coordinator/import/c/translator.hpp"

namespace trawl::c {
namespace {

constexpr Limits::Key recursion_key{Limits::Kind::recursion};
constexpr std::uint64_t first_depth = 4;
constexpr std::uint64_t max_depth = 256;
constexpr std::int64_t max_callers = 1 << 20;

bool names_an_input(const std::string& name) {
  return name.starts_with("__VERIFIER_nondet_") || name.starts_with("nondet_");
}

}  // namespace

bool Translator::is_input(ExpressionId id) const {
  const Expression& it = program_[program_.uncast(id)];
  if (it.kind == Expression::Kind::unary && it.text == "!") return is_input(it.operands[0]);
  if (it.kind != Expression::Kind::call || it.operands.size() > 1) return false;
  const FunctionId function = program_.named_function(it.operands[0]);
  return function != none<FunctionId> && program_[function].body == none<StatementId> &&
         names_an_input(program_[function].name);
}

void Translator::nest(int change) {
  if (!settings_.concurrent && !settings_.observed) return;
  if (change > 0) {
    out_.finish(true);
    out_.touch();
  }
  out_.edge().nesting = change;
  out_.finish(true);
}

RegionId Translator::result_region(FrameId frame) {
  Frame& it = frames_[frame];
  if (it.result != none<RegionId>) return it.result;
  const Function& function = program_[it.function];
  it.result = memory_.add({.name = it.prefix + "result",
                           .position = function.position,
                           .role = Role::internal,
                           .owner = contexts_[it.context].owner},
                          function.result);
  if (program_[function.result].is_scalar()) {
    locals_[memory_[it.result].leaves[0].variable] = Scalar::of(program_[function.result]);
  }
  return it.result;
}

std::size_t Translator::instance_for(FrameId frame) {
  Frame& it = frames_[frame];
  if (!survey_.is_copied(it.function)) {
    const auto [entry, added] = shared_instances_.try_emplace(frame, instances_.size());
    if (!added) return entry->second;
    if (it.caller == none<VarId>) {
      it.caller = build_.model().variables.add({.name = it.prefix + "caller",
                                                .range = {0, max_callers},
                                                .role = Role::internal,
                                                .owner = contexts_[it.context].owner});
    }
  }
  instances_.push_back({frame, out_.node(), out_.node()});
  return instances_.size() - 1;
}

std::vector<Translator::Argument> Translator::arguments_of(const Call& call) {
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const ExpressionId id = call.arguments[i];
    const bool may_change = std::ranges::any_of(
        call.arguments.subspan(i + 1), [&](ExpressionId later) { return program_[later].has_effects; });
    Argument& argument = arguments.emplace_back();
    if (program_.type_of(id).kind != Type::Kind::record) {
      argument.place.scalar = scalar(id);
      argument.value = may_change ? kept(value(id), argument.place.scalar) : value(id);
    } else if (may_change) {
      argument.place = scratch_place(id, program_[id].type);
      assign(argument.place, id);
    } else {
      argument.place = place(id);
    }
  }
  return arguments;
}

void Translator::invoke(const Call& call, const std::vector<Argument>& arguments, VarId result) {
  const Function& function = program_[call.function];
  const Position position = program_[call.id].position;
  const std::uint32_t depth = survey_.recurses(current().function, call.function) ? current().depth + 1 : 0;
  if (const std::uint64_t most = limits_.size(recursion_key, first_depth, max_depth); depth >= most) {
    out_.emit(limits_.exceed(recursion_key, most, max_depth, "nested calls in the recursion", position));
    return out_.jump(Flow::ended, false);
  }
  const FrameId callee = frame(current().context, call.function, depth);
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const ObjectId parameter = function.parameters[i];
    // A replacement may read a parameter that the C does not.
    if (!survey_.is_used(parameter) && (!settings_.replace || i >= arguments.size())) continue;
    if (i >= arguments.size()) refuse(position, "a call of '" + function.name + "' with too few arguments");
    Place target = whole(region(callee, parameter), program_[parameter].type);
    if (program_[target.type].is_scalar() != (arguments[i].value != none<ExprId>)) {
      refuse(position, "a call of '" + function.name + "' with an argument of the wrong type");
    }
    if (arguments[i].value == none<ExprId>) {
      copy(target, arguments[i].place);
    } else {
      write(target, converted(arguments[i].value, arguments[i].place.scalar, target.scalar));
    }
  }
  const bool atomic =
      function.name.starts_with("__VERIFIER_atomic_") || settings_.atomic.contains(function.name);
  const std::uint32_t back = out_.node();
  Instance& instance = instances_[instance_for(callee)];
  if (!survey_.is_copied(call.function)) {
    out_.emit(build_.assign(frames_[callee].caller, build_.constant(std::ssize(instance.returns))));
  }
  instance.returns.push_back(back);
  if (atomic) nest(1);
  out_.jump(instance.entry, false);
  out_.resume(back);
  if (atomic) nest(-1);
  if (!call.wanted) return;
  if (program_[function.result].kind == Type::Kind::nothing)
    refuse(position, "the result of '" + function.name + "', which has none");
  const Place returned = whole(result_region(callee), function.result);
  if (result == none<VarId>) return copy(scratch_place(call.id, program_[call.id].type), returned);
  out_.emit(
      assignment(build_, result, none<ExprId>, converted(read(returned), returned.scalar, scalar(call.id))));
}

ExprId Translator::call_pointer(const Call& call) {
  const Expression& it = program_[call.id];
  const ExprId pointer = kept(value(it.operands[0]), Scalar::pointer());
  const std::vector<Argument> arguments = arguments_of(call);
  const VarId result =
      call.wanted && program_[it.type].kind != Type::Kind::record ? temporary(scalar(call.id)) : none<VarId>;
  const std::uint32_t from = out_.junction();
  const std::uint32_t join = out_.node();
  std::vector<ExprId> matches;
  const auto take_way = [&](ExprId guard) {
    const std::uint32_t start = out_.node();
    out_.add_way(from, start, guard, true);
    out_.resume(start);
  };
  for (const FunctionId id : survey_.callbacks()) {
    const Function& function = program_[id];
    const auto fits = [&](std::size_t i) {
      return program_[program_[function.parameters[i]].type].is_scalar() ==
             (arguments[i].value != none<ExprId>);
    };
    bool possible = function.body != none<StatementId> && function.parameters.size() == arguments.size() &&
                    (!call.wanted || program_[function.result].kind == program_[it.type].kind);
    for (std::size_t i = 0; possible && i < arguments.size(); ++i) possible = fits(i);
    if (!possible) continue;
    matches.push_back(compared("==", pointer, build_.constant(address::functions + index_of(id))));
    take_way(matches.back());
    invoke({call.id, id, call.arguments, call.wanted}, arguments, result);
    out_.jump(join);
  }
  take_way(build_.negation(build_.any(matches)));
  const ExprId is_function = build_.all({compared(">=", pointer, build_.constant(address::functions)),
                                         compared("<", pointer, build_.constant(address::window))});
  require(pointer, SiteKind::runtime, "call through a null pointer");
  require(is_function, SiteKind::runtime, "call through an invalid pointer");
  out_.emit(
      limits_.give_up("a call through a pointer to a function with no body or of another type", it.position));
  out_.jump(Flow::ended, false);
  out_.resume(join);
  return result == none<VarId> ? none<ExprId> : build_.load(result);
}

ExprId Translator::unknown_result(const Call& call) {
  if (!call.wanted) return none<ExprId>;
  const std::string& name = program_[call.function].name;
  if (!program_.type_of(call.id).is_integer())
    refuse(program_[call.id].position, "the result of '" + name + "', which is no integer");
  const bool is_flag = name == "__VERIFIER_nondet_bool" || name == "__VERIFIER_nondet__Bool";
  const Scalar type = is_flag ? Scalar{Scalar::Kind::boolean, 8, false} : scalar(call.id);
  // Each input has its own variable, so that passes can tell what becomes of it.
  const auto [input, added] = current().inputs.try_emplace(call.id);
  if (added) {
    input->second =
        memory_.add_temporary(current().prefix + name + "()", type, contexts_[current().context].owner);
  }
  const VarId result = input->second;
  out_.emit(unknown(build_, result, none<ExprId>, type));
  return build_.load(result);
}

std::optional<ExprId> Translator::call_external(const Call& call) {
  if (!settings_.external) return std::nullopt;
  // The arguments are lowered aside, since the host may decline.
  Emitter::Cursor before = out_.suspend();
  const std::uint32_t start = out_.cursor().node;
  std::vector<ExprId> values;
  for (const ExpressionId id : call.arguments) {
    const Type& type = program_.type_of(id);
    const bool known = program_[program_.uncast(id)].kind != Expression::Kind::object ||
                       program_[program_[program_.uncast(id)].object].defined;
    values.push_back(type.is_scalar() && known ? kept(build_.convert(value(id), Sort::integer), scalar(id))
                                               : build_.constant(0));
  }
  const std::optional<Evaluation> answer =
      settings_.external(call.function, values, contexts_[current().context].owner);
  Emitter::Cursor after = out_.restore(std::move(before));
  if (!answer) return std::nullopt;
  out_.jump(start);
  out_.restore(std::move(after));
  out_.touch();
  out_.edge().waits = true;
  if (answer->effects != none<StmtId>) out_.emit(answer->effects);
  if (answer->value == none<ExprId> || !call.wanted) return unknown_result(call);
  return kept(wrapped(build_, answer->value, scalar(call.id)), scalar(call.id));
}

ExprId Translator::call_undefined(const Call& call) {
  const Function& function = program_[call.function];
  const Position position = program_[call.id].position;
  if (!names_an_input(function.name)) {
    const auto is_number = [&](ExpressionId id) { return program_.type_of(id).is_integer(); };
    if (settings_.unmodelled || function.from_library || function.name.starts_with("__") ||
        !std::ranges::all_of(call.arguments, is_number)) {
      refuse(position, "a call of '" + function.name + "', which no file defines");
    }
    if (warned_.insert(call.function).second) {
      Model& model = build_.model();
      model.warnings.push_back(model.sources.diagnostic(
          position, "warning",
          "no file defines '" + function.name +
              "'; the search goes on as if it changed nothing and returned any value"));
    }
  }
  for (const ExpressionId id : call.arguments) discard(id);
  if (!names_an_input(function.name))
    out_.emit(limits_.doubt("'" + function.name + "' is called, and no file defines it"));
  if (function.never_returns) out_.jump(Flow::ended, false);
  return unknown_result(call);
}

ExprId Translator::call(ExpressionId id, bool wanted, TypeId use) {
  const Expression& it = program_[id];
  const Call made{id, program_.named_function(it.operands[0]), std::span(it.operands).subspan(1), wanted,
                  use};
  if (made.function == none<FunctionId>) return call_pointer(made);
  const Function& function = program_[made.function];
  const bool has_body = function.body != none<StatementId>;
  if (const auto answer = has_body ? std::nullopt : call_external(made)) return *answer;
  Builtin builtin = survey_.has_mutex_kinds() && !has_body ? mutex_kind_named(function.name) : nullptr;
  if (builtin == nullptr) builtin = builtin_named(function.name, has_body);
  if (builtin != nullptr) {
    const ExprId result = (this->*builtin)(made);
    return result == none<ExprId> ? build_.constant(0) : result;
  }
  if (!has_body) return call_undefined(made);
  if (function.from_library && copies_whole(made)) return none<ExprId>;
  const std::vector<Argument> arguments = arguments_of(made);
  const VarId result =
      wanted && program_[it.type].kind != Type::Kind::record ? temporary(scalar(id)) : none<VarId>;
  invoke(made, arguments, result);
  return result == none<VarId> ? none<ExprId> : build_.load(result);
}

}  // namespace trawl::c
