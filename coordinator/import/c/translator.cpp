// Contexts, frames and whole flows.
#include "coordinator/import/c/translator.hpp"

#include <algorithm>
#include <utility>

#include "coordinator/import/c/steps.hpp"

namespace trawl::c {
namespace {

constexpr std::size_t longest_label = 160;
constexpr std::size_t max_nodes = 4'000'000;

/// The source between two positions on one line, with single spaces; empty if they hold nothing.
std::string written(const Sources& sources, Position from, Position to) {
  if (from.file == none<FileId> || from.file != to.file || to <= from) return "";
  std::string text;
  for (Position at = from; at.line <= to.line && text.size() <= longest_label;
       at = {at.file, at.line + 1, 1}) {
    std::string_view line = sources.line(at);
    if (at.line == to.line) line = line.substr(0, to.column - 1);
    if (at.column > line.size()) continue;
    for (const char character : std::string(line.substr(at.column - 1)) + ' ') {
      const bool blank = character == ' ' || character == '\t';
      if (!blank || (!text.empty() && text.back() != ' ')) text += blank ? ' ' : character;
    }
  }
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace

Translator::Translator(const Program& program, Settings settings, Builder& builder)
    : program_(program),
      settings_(std::move(settings)),
      build_(builder),
      survey_(program, !settings_.atomic.empty()),
      limits_(builder, settings_.outgrown),
      memory_(program, builder, limits_),
      out_(builder) {
  settings_.concurrent |= survey_.starts_threads() || settings_.roots.size() > 1;
}

ContextId Translator::context(std::string name, ExprId self, MachineId owner) {
  return contexts_.add({std::move(name), self, owner});
}

FrameId Translator::frame(ContextId context, FunctionId function, std::uint32_t depth) {
  const auto [entry, added] =
      contexts_[context].frames.try_emplace({function, depth}, FrameId{frames_.size()});
  if (!added) return entry->second;
  std::string prefix = contexts_[context].name;
  if (function != none<FunctionId>) {
    const std::string& name = program_[function].name;
    if (prefix == "main" && !settings_.concurrent) prefix.clear();
    if (prefix != name && !prefix.starts_with(name + '#')) prefix += (prefix.empty() ? "" : ".") + name;
  }
  if (depth > 0) prefix += '\'' + std::to_string(depth);
  return frames_.add({context, function, depth, prefix + '.'});
}

RegionId Translator::region(FrameId frame, ObjectId id) {
  const Object& object = program_[id];
  const Type& type = program_[object.type];
  const bool automatic = object.storage == Object::Storage::automatic;
  const ContextId owner =
      object.storage == Object::Storage::global ? none<ContextId> : frames_[frame].context;
  if (automatic && frames_[frame].objects.contains(id)) return frames_[frame].objects[id];
  if (globals_.contains({id, owner})) return globals_[{id, owner}];

  if (type.size == 0 && type.kind != Type::Kind::record) {
    const bool varies = type.kind == Type::Kind::unmodelled;
    refuse(object.position,
           (varies ? "the variable-length array '" : "the array of unknown size '") + object.name + '\'');
  }
  Region made{.name = object.name, .position = object.position};
  made.shared = survey_.is_addressed(id) || owner == none<ContextId>;
  made.watched = automatic && (made.shared || !type.is_scalar());
  if (object.is_literal && !automatic) made.role = Role::internal;
  made.is_string_literal = object.is_literal && program_[object.initial].kind == Expression::Kind::string &&
                           program_[object.initial].object == id;
  if (owner != none<ContextId>) {
    made.name.insert(0, automatic ? frames_[frame].prefix : contexts_[owner].name + '.');
    made.owner = contexts_[owner].owner;
  } else if (object.function != none<FunctionId> && !object.is_literal) {
    made.name.insert(0, program_[object.function].name + '.');
  }
  const RegionId added = memory_.add(std::move(made), object.type);
  if (!automatic) {
    unstarted_.emplace_back(id, owner);
    return globals_[{id, owner}] = added;
  }
  if (!memory_[added].watched) locals_[memory_[added].leaves[0].variable] = Scalar::of(type);
  return frames_[frame].objects[id] = added;
}

VarId Translator::result_of(ContextId context) {
  Context& it = contexts_[context];
  if (it.result == none<VarId>)
    it.result = memory_.add_temporary(it.name + ".result", Scalar::pointer(), it.owner);
  return it.result;
}

ThreadCalls& Translator::thread_calls() {
  if (!threads_) {
    auto& variables = build_.model().variables;
    threads_ = ThreadCalls{
        .thread = variables.add({.name = "thread", .range = {0, 63}, .role = Role::scratch}),
        .datum = variables.add({.name = "datum", .range = Scalar::pointer().range(), .role = Role::scratch})};
  }
  return *threads_;
}

VarId Translator::temporary(Scalar scalar) {
  std::vector<VarId>& pool = current().temporaries[scalar];
  const std::size_t number = now_.temporaries_used[scalar]++;
  if (number == pool.size()) {
    const std::string name = current().prefix + "value" + std::to_string(build_.model().variables.size());
    pool.push_back(memory_.add_temporary(name, scalar, contexts_[current().context].owner));
    locals_[pool.back()] = scalar;
  }
  return pool[number];
}

ExprId Translator::kept(ExprId value, Scalar scalar, bool even_a_constant) {
  if (build_.constant_value(value) && !even_a_constant) return value;
  const VarId copy = temporary(scalar);
  out_.emit(assignment(build_, copy, none<ExprId>, value));
  return build_.load(copy);
}

void Translator::refuse(Position position, std::string what) const {
  throw Unmodelled{position.file == none<FileId> ? out_.description().position : position, std::move(what)};
}

void Translator::fail(const Unmodelled& what) const {
  build_.model().sources.fail(what.position, "trawl cannot model " + what.cause);
}

void Translator::describe(Position position, Position end, const std::function<std::string()>& normal) {
  std::string label = written(build_.model().sources, position, end);
  if (label.empty()) label = normal();
  if (label.size() > longest_label) {
    std::size_t size = longest_label;
    while (size > 0 && (label[size] & 0xC0) == 0x80) --size;  // Not within a character.
    label = label.substr(0, size) + "...";
  }
  out_.describe(std::move(label), position, now_.frame);
  memory_.at(position);
}

StmtId Translator::error(SiteKind kind, std::string message) {
  return build_.fault(build_.site(kind, std::move(message)));
}

void Translator::require(ExprId condition, SiteKind kind, std::string message) {
  condition = build_.convert(condition, Sort::boolean);
  if (build_.constant_value(condition) == 1) return;
  out_.emit(build_.branch(condition, build_.skip(), error(kind, std::move(message))));
}

void Translator::lower_body(const Instance& instance, bool releases) {
  now_ = {.frame = instance.frame, .exit = out_.node()};
  const FunctionId id = current().function;
  const Function& function = program_[id];
  const auto describe_function = [&] {
    describe(function.position, {}, [&] { return function.name + "()"; });
  };
  describe_function();
  out_.resume(instance.entry);
  if (program_[function.result].is_scalar()) forget(result_region(instance.frame), false);
  for (const ObjectId local : function.locals) {
    const bool has_storage = program_[program_[local].type].kind != Type::Kind::unmodelled;
    if (!has_storage || !survey_.jumps(id) || !survey_.is_used(local)) continue;
    attempt({id}, [&] { forget(region(now_.frame, local), survey_.is_addressed(local)); });
  }
  out_.finish(true);
  run_block(function.body);
  out_.enter(now_.exit);
  describe_function();
  if (releases) {
    release(function.parameters);
    release(function.locals);
    release_stack_blocks();
  }
  out_.jump(instance.exit);
  if (out_.flow().nodes.size() > max_nodes) fail({function.position, "a program of this size"});
}

void Translator::lower_instances() {
  for (std::size_t next = 0; next < instances_.size(); ++next) lower_body(Instance(instances_[next]), true);
  for (const Instance& instance : instances_) {
    const Frame& frame = frames_[instance.frame];
    out_.describe("return", program_[frame.function].position, instance.frame);
    for (std::int64_t site = 0; const std::uint32_t node : instance.returns) {
      const ExprId guard = instance.returns.size() == 1
                               ? none<ExprId>
                               : build_.binary(Op::equal, build_.load(frame.caller), build_.constant(site++));
      out_.add_way(instance.exit, node, guard, true);
    }
  }
  instances_.clear();
  shared_instances_.clear();
}

void Translator::end_thread(ContextId context) {
  out_.resume(*std::exchange(thread_end_, std::nullopt));
  for (const auto& [key, frame] : contexts_[context].frames) {
    if (key.first == none<FunctionId>) continue;
    now_ = {.frame = frame};
    release(program_[key.first].parameters);
    release(program_[key.first].locals);
    release_stack_blocks();
  }
  release_thread_locals(now_.frame);
  out_.jump(Flow::exit);
}

Flow Translator::fragment(FrameId frame, const std::function<void()>& write) {
  try {
    now_ = {.frame = frame};
    write();
    out_.jump(Flow::exit);
    lower_instances();
    if (thread_end_) end_thread(frames_[frame].context);
  } catch (const Unmodelled& what) {
    fail(what);
  }
  Flow result = unfolded(out_.take(), build_, limits_.give_up("atomic sections nested more than 6 deep", {}));
  settle_locals(result, build_, locals_, threads_ && survey_.releases());
  return result;
}

void Translator::start_parameters(FunctionId function, Root root) {
  if (root != Root::main && root != Root::free_thread) return;
  for (const ObjectId id : program_[function].parameters) {
    if (!survey_.is_used(id)) continue;
    const bool is_integer = program_[program_[id].type].is_integer();
    if (root == Root::main && !is_integer) command_line_.insert(id);
    const RegionId held = region(now_.frame, id);
    if (!is_integer) continue;
    const Place count = whole(held, program_[id].type);
    out_.emit(unknown(build_, memory_[held].leaves[0].variable, none<ExprId>, count.scalar));
    if (root == Root::main)
      out_.emit(build_.assume(build_.binary(Op::less, build_.constant(0), read(count))));
  }
}

Flow Translator::flow(ContextId context, FunctionId function, Root root) {
  const FrameId own = frame(context, function);
  return fragment(own, [&] {
    const Function& it = program_[function];
    if (it.body == none<StatementId>)
      refuse(it.position, "a thread that runs '" + it.name + "', which has no body");
    describe(it.position, {}, [&] { return it.name + "()"; });
    start_parameters(function, root);
    const Instance instance{own, out_.node(), out_.node()};
    out_.jump(instance.entry);
    // The end of main ends the program, which other threads may put off.
    lower_body(instance, root != Root::main);
    out_.resume(instance.exit);
    if (root == Root::thread) release_thread_locals(own);
    const Type& returned = program_[it.result];
    if (root == Root::thread && returned.is_scalar() &&
        Scalar::pointer().holds_all_of(Scalar::of(returned))) {
      out_.emit(build_.assign(result_of(context), read(whole(result_region(own), it.result))));
    }
    if (root != Root::main) return;
    if (settings_.observed) out_.touch();
    out_.jump(Flow::ended);
  });
}

ExprId Translator::lasting_value(ExpressionId id) {
  describe(program_[id].position, program_[id].end, [&] { return normal_form(program_, id); });
  if (!program_.type_of(id).is_scalar()) {
    discard(id);
    return none<ExprId>;
  }
  const bool was_alone = std::exchange(alone_, true);
  const ExprId result = value(id);
  alone_ = was_alone;
  if (out_.cursor().node == Flow::entry && out_.cursor().effects.empty()) return result;
  // Not a local, since the flow does not show that it is read.
  const VarId held =
      memory_.add_temporary(current().prefix + "value", scalar(id), contexts_[current().context].owner);
  out_.emit(assignment(build_, held, none<ExprId>, result));
  return build_.load(held);
}

ExprId Translator::observation(ExpressionId id) {
  if (program_[id].has_effects) fail({program_[id].position, "a call or an assignment in a property"});
  ExprId result = none<ExprId>;
  alone_ = observing_ = true;
  fragment(frame(ContextId{0}, none<FunctionId>), [&] {
    describe(program_[id].position, {}, [] { return ""; });
    result = value(id);
    if (out_.cursor().node != Flow::entry || !out_.cursor().effects.empty()) {
      refuse(program_[id].position, "an access through a pointer in a property");
    }
  });
  alone_ = observing_ = false;
  return build_.convert(result, Sort::boolean);
}

void Translator::start_global(ObjectId id, RegionId region) {
  const Object& object = program_[id];
  describe(object.position, {}, [&] { return object.name; });
  if (object.initial != none<ExpressionId>) {
    attempt({.condition = object.initial}, [&] { initialise(id, region); });
  } else if (!object.defined) {
    out_.emit(memory_.fill(region, Memory::Fill::unknown));
  }
}

StmtId Translator::finish(StmtId halt) {
  alone_ = true;
  const ContextId nobody = context("start", build_.constant(0), none<MachineId>);
  std::vector<StmtId> parts;
  for (; !unstarted_.empty(); unstarted_.pop_front()) {
    const auto key = unstarted_.front();
    const FrameId outside = frame(key.second == none<ContextId> ? nobody : key.second, none<FunctionId>);
    parts.push_back(
        indivisible(fragment(outside, [&] { start_global(key.first, globals_.at(key)); }), build_));
  }
  memory_.finish();
  limits_.finish(halt);
  return build_.sequence(parts);
}

}  // namespace trawl::c
