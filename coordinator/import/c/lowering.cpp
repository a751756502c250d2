#include "coordinator/import/c/lowering.hpp"

#include <algorithm>

#include "coordinator/import/c/steps.hpp"
#include "coordinator/import/c/translator.hpp"

namespace trawl::c {
namespace {

/// A condition variable has a bit for each.
constexpr std::uint64_t max_threads = 61;
constexpr std::uint64_t max_copies = 32;

bool waits_in_a_section(const Flow& flow) {
  return std::ranges::any_of(flow.nodes, [](const Flow::Node& node) {
    return std::ranges::any_of(node.edges, [&](const Flow::Edge& edge) {
      return (node.atomic || edge.nesting > 0) && (edge.waits || edge.foreign);
    });
  });
}

bool starts_a_section(const Flow::Node& node) {
  return !node.atomic && !node.edges.empty() && node.edges[0].nesting > 0;
}

void end_sections_with(Flow& flow, Builder& builder, StmtId ending) {
  for (Flow::Node& node : flow.nodes) {
    for (Flow::Edge& edge : node.edges) {
      if (edge.ends_in_section) edge.effect = builder.sequence({edge.effect, ending});
    }
  }
}

}  // namespace

/// The machines of a whole program. A thread that ends the program only stops itself: what the others then
/// do, they could have done just before. A property can tell the two apart, so under one they all stop.
struct Lowering::Threads {
  struct Thread {
    FunctionId function;
    ContextId context;
    MachineId machine;
    bool from_start;
    Flow flow;
    std::vector<std::uint32_t> locations;
  };

  explicit Threads(Translator& owner)
      : translator(owner), program(owner.program()), build(owner.builder()), model(build.model()) {}

  void add(FunctionId function, Translator::Root root, bool numbered) {
    const Function& it = program[function];
    const auto earlier = std::ranges::count(all, function, &Thread::function);
    const std::string name = numbered || earlier > 0 ? it.name + '#' + std::to_string(earlier + 1) : it.name;
    build.at(it.position);
    const MachineId machine = build.machine(name, it.name, INT8_MAX);
    const ContextId context = translator.context(name, build.constant(std::ssize(all) + 1), machine);
    all.push_back({function, context, machine, root != Translator::Root::thread,
                   translator.flow(context, function, root)});
  }

  [[nodiscard]] std::uint64_t copies_of(FunctionId function) const {
    // A few more one at a time, since a spare thread shows as code that is not covered.
    const std::uint64_t times = translator.limits().times({Limits::Kind::threads, index_of(function)});
    const std::uint64_t more = times <= 4 ? times : std::uint64_t{1} << std::min<std::uint64_t>(times - 2, 8);
    return std::min(std::max(translator.survey().starts(function), 1U) + more, max_copies);
  }

  void add_all() {
    const std::vector<FunctionId>& roots = translator.settings().roots;
    const FunctionId main = program.function_named("main");
    if (roots.empty() && (main == none<FunctionId> || program[main].body == none<StatementId>)) {
      model.sources.fail({}, "the program has no function 'main'");
    }
    if (roots.size() > max_threads) model.sources.fail({}, "more than 61 threads run from the start");
    const ThreadCalls& calls = translator.thread_calls();
    if (roots.empty()) add(main, Translator::Root::main, false);
    for (const FunctionId root : roots)
      add(root, Translator::Root::free_thread, std::ranges::count(roots, root) > 1);
    for (std::size_t next = 0; next < calls.starts.size();) {
      const FunctionId function = calls.starts[next++].function;
      const std::uint64_t copies = std::min(copies_of(function), max_threads - all.size());
      for (std::uint64_t i = 0; i < copies; ++i) add(function, Translator::Root::thread, copies > 1);
    }
  }

  void build_machines() {
    for (Thread& thread : all) {
      // A section that would end the program waits instead, which partial order can reduce. Where it may also
      // wait for a lock, that would look like a deadlock.
      const bool waits = waits_in_a_section(thread.flow);
      end_sections_with(thread.flow, build, waits ? halt() : build.fail());
      if (waits) mark_torn_sections(thread.flow);
      const Steps steps(thread.flow, translator.settings().observed);
      Machine& machine = model.machines[thread.machine];
      machine.locations.resize(steps.locations(), {.moves = build.fail()});
      model.variables[machine.control].range = {0, steps.locations() - 1};
      for (std::uint32_t node = 0; node < thread.flow.nodes.size(); ++node)
        thread.locations.push_back(steps.location(node));
      steps.build(build, thread.machine, translator.settings().observed ? halt() : build.skip());
    }
  }

  void mark_torn_sections(Flow& flow) {
    for (Flow::Node& node : flow.nodes) {
      for (Flow::Edge& edge : node.edges) {
        if (!edge.ends_in_section || edge.to != Flow::discarded) continue;
        if (torn == none<VarId>)
          torn = model.variables.add(
              {.name = "torn", .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
        edge.effect = build.sequence({edge.effect, build.assign(torn, build.boolean(true))});
      }
    }
  }

  ExprId is_at(const Thread& thread, std::uint32_t end) {
    return build.is_at(thread.machine, Steps::location_of_end(end));
  }
  StmtId start(const Thread& thread) { return build.go(thread.machine, Steps::location_of_end(Flow::entry)); }

  StmtId halt() {
    std::vector<StmtId> stops;
    stops.reserve(all.size());
    for (const Thread& thread : all) stops.push_back(build.go(thread.machine, 0));
    return build.sequence(stops);
  }

  StmtId start_one(const ThreadCalls::Start& wanted) {
    const ThreadCalls& calls = translator.thread_calls();
    const Function& function = program[wanted.function];
    const auto is_spare = [&](const Thread& thread) {
      return thread.function == wanted.function && !thread.from_start;
    };
    const std::uint64_t copies = std::ranges::count_if(all, is_spare);
    translator.memory().at(wanted.position);
    StmtId body = translator.limits().exceed({Limits::Kind::threads, index_of(wanted.function)}, copies,
                                             all.size() == max_threads ? copies : max_copies,
                                             "threads that run " + function.name, wanted.position);
    for (std::int64_t id = std::ssize(all); id > 0; --id) {
      const Thread& thread = all[id - 1];
      if (!is_spare(thread)) continue;
      std::vector<StmtId> parts{build.assign(calls.thread, build.constant(id)), start(thread)};
      if (!function.parameters.empty() && translator.survey().is_used(function.parameters[0])) {
        const ObjectId parameter = function.parameters[0];
        const Place place =
            translator.whole(translator.region(translator.frame(thread.context, thread.function), parameter),
                             program[parameter].type);
        parts.push_back(
            translator.memory().store(place, wrapped(build, build.load(calls.datum), place.scalar)));
      }
      body = build.branch(build.is_at(thread.machine, 0), build.sequence(parts), body);
    }
    return body;
  }

  StmtId join_one() {
    const ThreadCalls& calls = translator.thread_calls();
    // A machine is used again after a join, unless it would keep the values of the thread before.
    const bool reuses = std::ranges::count(program.objects, Object::Storage::thread, &Object::storage) == 0;
    const StmtId invalid = build.assign(calls.thread, build.constant(0));
    std::map<std::int64_t, StmtId> cases;
    for (std::int64_t id = 0; const Thread& thread : all) {
      const VarId result = translator.result_of(thread.context);
      const StmtId collect = build.sequence(
          {build.assume(is_at(thread, Flow::exit)), build.assign(calls.datum, build.load(result)),
           build.assign(result, build.constant(0)), reuses ? build.go(thread.machine, 0) : build.skip()});
      cases[++id] = build.branch(build.is_at(thread.machine, 0), invalid, collect);
    }
    return build.select(build.load(calls.thread), cases, invalid);
  }

  void build_calls() {
    const ThreadCalls& calls = translator.thread_calls();
    const auto define = [&](RoutineId routine, StmtId body) { model.routines[routine].body = body; };
    for (const ThreadCalls::Start& wanted : calls.starts) define(wanted.routine, start_one(wanted));
    if (calls.join != none<RoutineId>) define(calls.join, join_one());
  }

  void build_ends() {
    std::vector<ExprId> ended;
    std::vector<ExprId> idle;
    for (const Thread& thread : all) {
      ended.push_back(build.any({is_at(thread, Flow::ended), is_at(thread, Flow::discarded)}));
      idle.push_back(build.any({build.is_at(thread.machine, 0), is_at(thread, Flow::exit)}));
      if (waits_in_a_section(thread.flow)) continue;
      for (std::uint32_t node = 0; node < thread.flow.nodes.size(); ++node) {
        if (starts_a_section(thread.flow.nodes[node]))
          ended.push_back(build.is_at(thread.machine, thread.locations[node]));
      }
    }
    model.valid_end = build.any({build.any(ended), build.all(idle)});
    build.at({});
    model.deadlock = build.site(SiteKind::deadlock, "no thread can move, and the program has not ended");
  }

  Translator& translator;
  const Program& program;
  Builder& build;
  Model& model;
  std::vector<Thread> all;
  VarId torn = none<VarId>;
};

Lowering::Lowering(const Program& program, Settings settings, Builder& builder)
    : translator_(std::make_unique<Translator>(program, std::move(settings), builder)),
      threads_(std::make_unique<Threads>(*translator_)) {}

Lowering::~Lowering() = default;

void Lowering::whole_program(const std::function<void()>& observe) {
  Threads& threads = *threads_;
  threads.add_all();
  threads.build_machines();
  threads.build_calls();
  threads.build_ends();
  if (observe) observe();
  std::vector<StmtId> start{finish(threads.halt())};
  for (const Threads::Thread& thread : threads.all) {
    if (thread.from_start) start.push_back(threads.start(thread));
  }
  threads.model.init = threads.build.sequence(start);
  threads.build.interleave();
  if (threads.all.size() > 1) threads.model.summary["threads"] = threads.all.size();
}

ExprId Lowering::at_label(FunctionId function, const std::string& label) {
  std::vector<ExprId> places;
  for (const Threads::Thread& thread : threads_->all) {
    for (std::uint32_t id = 0; id < thread.flow.nodes.size(); ++id) {
      const Flow::Node& node = thread.flow.nodes[id];
      if (node.label != label || thread.locations[id] == 0) continue;
      if (function != none<FunctionId> && node.function != function) continue;
      places.push_back(threads_->build.is_at(thread.machine, thread.locations[id]));
    }
  }
  return places.empty() ? none<ExprId> : threads_->build.any(places);
}

ExprId Lowering::discarded() {
  std::vector<ExprId> places;
  for (const Threads::Thread& thread : threads_->all) {
    const auto discards = [](const Flow::Node& node) {
      return std::ranges::count(node.edges, Flow::discarded, &Flow::Edge::to) > 0;
    };
    if (std::ranges::any_of(thread.flow.nodes, discards))
      places.push_back(threads_->is_at(thread, Flow::discarded));
  }
  return threads_->build.any(places);
}

ExprId Lowering::torn() {
  Builder& build = threads_->build;
  return threads_->torn == none<VarId> ? build.boolean(false) : build.load(threads_->torn);
}

ExprId Lowering::observation(ExpressionId id) { return translator_->observation(id); }

ContextId Lowering::context(std::string name, ExprId self, MachineId owner) {
  return translator_->context(std::move(name), self, owner);
}

FrameId Lowering::frame(ContextId context, FunctionId function) {
  return translator_->frame(context, function);
}

Flow Lowering::flow(ContextId context, FunctionId function) {
  Flow hosted = translator_->flow(context, function, Translator::Root::hosted);
  end_sections_with(hosted, threads_->build, threads_->build.fail());
  return hosted;
}

StmtId Lowering::atomically(ContextId context, FunctionId function, StatementId statement) {
  return indivisible(translator_->fragment(frame(context, function), [&] { translator_->run(statement); }),
                     threads_->build);
}

Evaluation Lowering::evaluate(ContextId context, FunctionId function, ExpressionId id) {
  ExprId value = none<ExprId>;
  const Flow steps =
      translator_->fragment(frame(context, function), [&] { value = translator_->lasting_value(id); });
  return {indivisible(steps, threads_->build), value};
}

std::map<std::string, VarId> Lowering::variables(FrameId frame, ObjectId object) {
  std::map<std::string, VarId> found;
  try {
    for (const Leaf& leaf : translator_->memory()[translator_->region(frame, object)].leaves)
      found[leaf.path] = leaf.variable;
  } catch (const Unmodelled& what) {
    translator_->fail(what);
  }
  return found;
}

StmtId Lowering::finish(StmtId halt) { return translator_->finish(halt); }

}  // namespace trawl::c
