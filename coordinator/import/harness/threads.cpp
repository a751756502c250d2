// POSIX threads where Promela owns the processes: a pool of processes, each of which waits for a function.
#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/doubts.hpp"
#include "coordinator/import/harness/host.hpp"

namespace trawl::harness {
namespace {

/// Between the `outgrown` keys of Promela and those of C.
constexpr std::uint32_t thread_key = 1U << 29;
constexpr std::size_t most_threads = 16;

constexpr std::string_view library = R"c(
typedef unsigned long pthread_t;
pthread_t pthread_self(void);
void trawl_no_room(void), trawl_await_end(void), trawl_leave(void);
#define UNUSED 0
#define RUNNING 1
#define ENDED 2
#define FREED (REUSES ? UNUSED : 3)
unsigned char trawl_stage[THREADS + 1];
_Bool trawl_detached[THREADS + 1];
static void *(*trawl_start[THREADS + 1])(void *);
static void *trawl_value[THREADS + 1];

void trawl_thread(void) {
  int self = pthread_self();
  trawl_value[self] = trawl_start[self](trawl_value[self]);
}
int trawl_create(pthread_t *thread, void *(*start)(void *), void *argument) {
  for (int id = 1; id <= THREADS; id++) {
    if (trawl_stage[id] != UNUSED) continue;
    *thread = id;
    trawl_start[id] = start;
    trawl_value[id] = argument;
    trawl_detached[id] = 0;
    trawl_stage[id] = RUNNING;
    return 1;
  }
  return 0;
}
int pthread_create(pthread_t *thread, const void *attributes, void *(*start)(void *), void *argument) {
  if (trawl_create(thread, start, argument)) return 0;
  trawl_no_room();
  __VERIFIER_assume(0);
}
int pthread_join(pthread_t thread, void **result) {
  int id = thread;
  trawl_await_end();
  if (result) *result = trawl_value[id];
  trawl_stage[id] = FREED;
  return 0;
}
int pthread_detach(pthread_t thread) {
  trawl_detached[thread] = 1;
  if (trawl_stage[thread] == ENDED) trawl_stage[thread] = FREED;
  return 0;
}
void pthread_exit(void *value) {
  int self = pthread_self();
  if (self <= THREADS) trawl_value[self] = value;
  trawl_leave();
}
)c";

/// What happens where a thread finds no process: the model grows, or at the limit the run is cut short.
StmtId no_room(Builder& build, std::size_t threads, bool at_limit) {
  if (!at_limit) return build.fault(build.site(SiteKind::outgrown, "room for another thread", thread_key));
  const VarId cut = build.model().variables.add(
      {.name = "no room", .sort = Sort::boolean, .range = {0, 1}, .role = Role::internal});
  add_doubt(build.model(),
            fmt::format("runs with more than {} threads that are not joined were cut short", threads),
            build.load(cut));
  return build.assign(cut, build.boolean(true));
}

}  // namespace

void Host::add_threads() {
  // `-xeN` and `-eN` say how many copies of a function may run at once.
  std::size_t copies = 1;
  for (const Extraction& each : harness_.extractions) {
    if (each.kind == Extraction::Kind::callable) copies = std::max<std::size_t>(copies, each.copies);
  }
  const std::size_t limit = copies > 1 ? std::min(creations_ * copies, most_threads) : most_threads;
  const std::size_t threads = std::min(creations_ + std::ranges::count(options_.outgrown, thread_key), limit);

  // A process that is used again would keep the thread-local values of the thread before.
  const bool reuses =
      std::ranges::count(program().objects, c::Object::Storage::thread, &c::Object::storage) == 0;
  const FileId file = promela::add_generated(
      model_.sources, "threads",
      fmt::format("#define THREADS {}\n#define REUSES {:d}{}", threads, reuses, library));
  hosting_.support.insert(file);
  hosting_.units.push_back({file});
  has_new_c_ = true;
  abstraction_.define("trawl_await_end", "trawl_stage[id] == 2");
  abstraction_.define("trawl_leave", "skip", true);
  const c::Function start{.name = "trawl_thread", .position = {hosting_.units[0].file, 1, 1}};
  for (std::size_t id = 1; id <= threads; ++id) {
    add_process("active proctype", hosting_.threads.emplace_back(fmt::format("thread_{}", id)), "",
                fmt::format("end: do :: trawl_stage[{0}] == 1 -> c_body(trawl_thread); "
                            "trawl_stage[{0}] = (trawl_detached[{0}] -> {1} : 2) od",
                            id, reuses ? 0 : 3),
                start);
  }

  hosting_.configure = [=, tables = hosting_.configure](const c::Program& parsed, Builder& builder,
                                                        c::Settings& settings) {
    tables(parsed, builder, settings);
    settings.atomic.insert({"trawl_create", "pthread_detach"});
    const c::FunctionId full = parsed.function_named("trawl_no_room");
    const StmtId effect = no_room(builder, threads, threads == limit);
    settings.external = [=](c::FunctionId function, const std::vector<ExprId>& /*arguments*/,
                            MachineId /*machine*/) {
      return function == full ? std::optional(c::Evaluation{effect}) : std::nullopt;
    };
  };
}

}  // namespace trawl::harness
