#include "coordinator/campaign/tasks.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/stored_run.hpp"
#include "coordinator/run/trace_record.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl::campaign {
namespace {

const Discovery* violation_in(const RunReport& report) {
  for (const SearchReport& search : report.searches) {
    if (!search.violations.empty()) return &search.violations.front();
  }
  return nullptr;
}

/// Drops what a failed run can make again, and tells whether the rest can be read.
bool salvage(const std::string& store, const std::string& name) {
  try {
    const StoredRun run = StoredRun::open(store, name);
    for (const std::uint32_t number : run.folder().searches()) {
      const SearchFolder search = run.folder().search(number);
      const std::optional<Checkpoint> last = search.latest();
      if (!last && !search.has_job()) continue;
      const Job job = search.job();
      if (!last) continue;
      search.discard_graph();
      StoredNodes(search.path(), job, last->segments).for_each([](auto&&...) { return true; });
    }
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

class Performer {
 public:
  Performer(const Task& task, Board& board, Session session, const Stopwatch& clock)
      : task_(task),
        board_(board),
        session_(std::move(session)),
        clock_(clock),
        first_(*task.checks.front()) {
    session_.resources.budget.seconds = task.seconds;
  }

  void perform() {
    try {
      if (task_.kind == Task::Kind::retry) return retry();
      if (task_.kind == Task::Kind::shorten) return shorten();
      const RunReport report = task_.kind == Task::Kind::round ? round() : exhaust();
      if (!board_.list->stale()) enter(report);
    } catch (const std::runtime_error& error) {
      if (!board_.list->stale()) give_up(error.what());
    }
  }

 private:
  Standing& standing(const Check& check) { return board_.ledger.at(check.name); }

  void give_up(const std::string& cause) {
    for (const Check* check : task_.checks) {
      Standing& now = standing(*check);
      if (task_.kind == Task::Kind::shorten) {
        now.shortened = true;
      } else if (task_.checks.size() > 1) {
        now.alone = true;
        now.run.clear();
        continue;
      } else {
        now.failure = cause;
        // The cause may pass, as a full disk does, so only a damaged run is given up.
        if (!now.run.empty() && !salvage(session_.resources.store, now.run)) now.run.clear();
      }
      session_.watcher->tell(
          fmt::format("{}: {} failed: {}", one_line(check->name), task_.activity(), cause));
    }
  }

  /// Follows a trace on the check's own model, and keeps it if it breaks the check.
  bool adopt(const Check& check, const TraceRecord& record) {
    TraceOrigin origin{check.request.import, board_.list->variants[check.variant],
                       check.request.properties[0], check.request.fair};
    origin.import.outgrown = record.origin.import.outgrown;
    if (origin.import.part.empty()) origin.import.part = record.origin.import.part;
    Model imported = import_model(origin.import, origin.sources.sealed());
    origin.sources = RecordedSources::of(imported);
    const Model model = prepare_origin(std::move(imported), origin);
    const Followed followed = follow_record(model, record, true);
    if (!followed.arrived) return false;
    keep(check, record_trace(model, followed.trace, std::move(origin)));
    return true;
  }

  void keep(const Check& check, const TraceRecord& record) {
    replace_file(board_.trace_path(check), {trace_json(record)}, Durability::synced);
    const TargetName& target = record.target;
    Discovery& violation = standing(check).violation;
    violation = {target.kind, target.message, target.place.file.starts_with('<') ? "" : target.place.text(),
                 board_.trace_path(check).filename(), std::max<std::size_t>(record.moves.size(), 1) - 1};
    // The search's own name for the property would mean nothing to the user.
    if (target.kind == "invariant") violation.message = "the invariant is false";
    if (target.kind == "claim" && !check.request.import.formulas.empty())
      violation.message = "the formula is false";
  }

  void declare_violated(const Check& check) {
    Standing& now = standing(check);
    now.first_steps = now.violation.steps;
    now.seconds = clock_.seconds();
    if (task_.kind == Task::Kind::round) now.round = task_.round;
    now.settle(Verdict::violated);
  }

  void retry() {
    standing(first_).suspect = false;
    try {
      const TraceRecord record = read_trace(board_.trace_path(first_));
      // A state from which a protocol cannot stop is a verdict on the whole graph, which no replay can give.
      if (record.target.kind != "divergence" && adopt(first_, record)) declare_violated(first_);
    } catch (const InputError&) {
      // The old trace is gone or no longer fits, so the rounds take over.
    }
  }

  /// Invariants that share a search are checked as their conjunction.
  [[nodiscard]] Request shared_request() const {
    Request request = first_.request;
    if (task_.checks.size() == 1) return request;
    std::vector<std::string> parts;
    parts.reserve(task_.checks.size());
    for (const Check* check : task_.checks) parts.push_back('(' + check->statement + ')');
    request.import.invariants = {joined(parts, " && ")};
    return request;
  }

  /// Runs that nobody will resume go to a store of their own, which holds one at a time.
  RunReport scratch_run(const Request& request, bool brief) {
    Session session = session_;
    session.resources.store = board_.folder / "scratch";
    // Starting workers would take longer than the search.
    if (brief) session.resources.placement = {.threads = session.resources.placement.threads};
    remove_path(session.resources.store);
    return start_run(request, session);
  }

  RunReport round() {
    Request request = shared_request();
    request.first_round = request.last_round = task_.round;
    request.seed = std::stoull(first_.fingerprint.substr(0, 8), nullptr, 16) + task_.round;
    return scratch_run(request, task_.round <= 3);
  }

  RunReport exhaust() {
    const Standing& now = standing(first_);
    if (now.small && now.turns == 0 && now.round <= 3)
      session_.resources.placement = {.threads = session_.resources.placement.threads};
    resumed_ = !now.run.empty() && is_own_run(now.run);
    Session session = session_;
    session.created = [this](const RunFolder& run) { claim(run); };
    if (resumed_) return resume_run(now.run, session);
    Request request = shared_request();
    if (std::filesystem::exists(std::filesystem::path(session.resources.store) / now.former_run / "run.lock"))
      request.reuse_run = now.former_run;
    return start_run(request, session);
  }

  /// A run can be removed, and another can get its name.
  [[nodiscard]] bool is_own_run(const std::string& name) const {
    try {
      const RunFolder run = RunFolder::open(session_.resources.store, name);
      const std::string claimed = run.read("checks").value_or("");
      return !run.read("repeated") && std::ranges::all_of(task_.checks, [&](const Check* check) {
        return claimed.find(check->fingerprint) != std::string::npos;
      });
    } catch (const InputError&) {
      return false;
    }
  }

  /// At once, so that a campaign that is killed finds the run and its checkpoints.
  void claim(const RunFolder& run) {
    std::string claimed;
    for (const Check* check : task_.checks) {
      claimed += check->fingerprint + '\n';
      standing(*check).run = run.name();
    }
    run.write("checks", claimed);
    append_to_ledger(board_.folder / ledger_file, board_.standings_in(task_));
  }

  void enter(const RunReport& report) {
    const bool exhaustive = task_.kind == Task::Kind::exhaust;
    for (const Check* check : task_.checks) {
      standing(*check).search_seconds += report.seconds;
      standing(*check).exhaustive = exhaustive;
      standing(*check).run = exhaustive ? report.name : "";
    }
    if (const Discovery* violation = violation_in(report)) return blame(read_trace(violation->trace));
    for (const Check* check : task_.checks) note_progress(standing(*check), report);
  }

  /// The invariants that are false where a trace ends. One model answers for all, which is much quicker than
  /// `adopt`.
  [[nodiscard]] std::vector<const Check*> false_at_end(const TraceRecord& record) const {
    TraceOrigin origin = record.origin;
    for (const Check* check : task_.checks) origin.import.predicates.push_back("!(" + check->statement + ')');
    const Model model =
        prepare_origin(import_model(origin.import, board_.list->variants[first_.variant].sealed()), origin);
    Trace trace = follow_record(model, record, false).trace;
    if (trace.moves.size() < 2) return {};
    trace.moves.pop_back();  // The last move only reports the violation.
    std::vector<const Check*> found;
    for (std::uint32_t i = 0; i < task_.checks.size(); ++i) {
      trace.target = {.kind = Target::Kind::condition, .predicate = PredicateId{i}};
      if (follow(model, trace).arrived) found.push_back(task_.checks[i]);
    }
    return found;
  }

  /// The checks that a shared search's trace does not break go through the same round again.
  void blame(const TraceRecord& record) {
    const bool own =
        task_.checks.size() == 1 && record.origin.import.invariants == first_.request.import.invariants;
    if (own) {
      keep(first_, record);
      return declare_violated(first_);
    }
    for (const Check* check : task_.checks) standing(*check).run.clear();
    bool blamed = false;
    for (const Check* check : record.target.kind == "invariant" ? false_at_end(record) : task_.checks) {
      if (!adopt(*check, record)) continue;
      declare_violated(*check);
      blamed = true;
    }
    if (blamed || resumed_) return;
    for (const Check* check : task_.checks) standing(*check).alone = true;
  }

  void note_progress(Standing& now, const RunReport& report) {
    const SearchReport& search =
        *std::ranges::max_element(report.searches, {}, &SearchReport::counted_verdict);
    const Results& results = search.last.results;
    const bool cut_short = report.resumable() && session_.watcher->wants_stop();
    now.seconds = clock_.seconds();
    now.states = report.verdict() == Verdict::holds ? results.states : std::max(now.states, results.states);
    if (search.coverage && search.coverage->transitions.reached() >= now.fired) {
      now.fired = search.coverage->transitions.reached();
      now.transitions = search.coverage->transitions.total;
    }
    if (task_.kind == Task::Kind::round) {
      if (cut_short) return;
      now.round = task_.round;
      now.small = std::ranges::all_of(report.searches,
                                      [](const SearchReport& one) { return looks_small(one.last.results); });
      now.estimate = estimated_coverage(results).value_or(now.estimate);
    } else if (report.verdict() == Verdict::holds) {
      now.vacuous = search.vacuous;
      now.settle(Verdict::holds);
    } else {
      now.turns += !cut_short;
      now.inconclusive = !report.resumable();
      if (now.inconclusive) now.reason = joined(search.reasons, "; ");
    }
  }

  /// One exact search under a limit on depth, which doubles each time.
  void shorten() {
    Standing& now = standing(first_);
    Request request = first_.request;
    request.shortest = true;
    request.max_depth = std::min(
        {std::max<std::uint64_t>(2 * now.cleared_depth, 16), now.violation.steps + 1, max_depth_bound});
    const RunReport report = scratch_run(request, task_.seconds < 4);
    if (board_.list->stale()) return;
    now.shorten_seconds += report.seconds;
    const Discovery* found = violation_in(report);
    if (found != nullptr && found->steps < now.violation.steps) keep(first_, read_trace(found->trace));
    if (report.resumable()) return;
    now.cleared_depth = request.max_depth;
    // Of the cycles within a depth the search finds some, not the shortest.
    now.shortest = found != nullptr && found->kind != "cycle" && found->kind != "divergence" &&
                   now.violation.kind != "cycle" && report.searches.size() == 1;
    now.shortened =
        found != nullptr || request.max_depth > now.violation.steps || request.max_depth == max_depth_bound;
  }

  const Task& task_;
  Board& board_;
  Session session_;
  const Stopwatch& clock_;
  const Check& first_;
  bool resumed_ = false;
};

}  // namespace

void perform(const Task& task, Board& board, const Session& session, const Stopwatch& clock) {
  Session own = session;
  own.coverage = task.kind != Task::Kind::shorten;
  Performer(task, board, own, clock).perform();
  remove_path(board.folder / "scratch");
}

}  // namespace trawl::campaign
