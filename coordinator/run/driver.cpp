#include "coordinator/run/driver.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "coordinator/export/reports.hpp"
#include "coordinator/run/inventory.hpp"
#include "coordinator/run/judge.hpp"
#include "coordinator/run/reuse.hpp"
#include "coordinator/run/stopwatch.hpp"
#include "coordinator/run/tactics.hpp"
#include "coordinator/run/timeline.hpp"
#include "worker/search/sample.hpp"

namespace trawl {
namespace {

/// A quick round ends after this many states, so that it stays quick however many alternatives it has.
constexpr std::uint64_t quick_nodes = 1'000'000;
constexpr std::uint64_t quick_symbolic_nodes = 20'000;

/// Takes a stored run through its searches, one property after the other.
class Driver {
 public:
  /// `model` was imported with the request's own options.
  Driver(const StoredRun& run, Model model, const Session& session, const Stopwatch& stopwatch)
      : run_(run),
        request_(run.record().request),
        session_(session),
        stopwatch_(stopwatch),
        import_(import_options(request_)),
        model_(std::move(model)) {}

  RunReport drive(bool resumed) {
    RunReport report{.request = request_, .store = session_.resources.store, .name = run_.folder().name()};
    const std::vector<Agenda::Part> parts =
        request_.checks() ? model_.agenda.parts : std::vector<Agenda::Part>{};
    const std::vector<std::string> properties = chosen_properties(model_, request_);
    search_count_ = properties.size() * std::max<std::size_t>(parts.size(), 1);
    do {
      report.searches.clear();
      quick_ = false;
      if (parts.empty()) report.searches = decide_each(properties);
      for (const std::string& property : properties) {
        for (const Agenda::Part& part : parts) decide_part(part, property, report.searches);
      }
      ++passes_;
    } while (request_.prunes() && report.resumable() && !must_stop());
    if (!report.resumable()) run_.finish(request_.checks() ? name_of(report.verdict()) : "");
    if (resumed) report.resumed_from = stored_before_;
    report.seconds = stopwatch_.seconds();
    // Measuring a store of many runs would be felt in a run that is over at once.
    if (report.seconds > 1 || RunFolder::list(report.store).size() <= 20) {
      const std::string notice = size_notice(report.store, store_bytes(report.store));
      if (!notice.empty()) session_.watcher->tell(notice);
    }
    return report;
  }

 private:
  /// What the command line spells out goes first: the search for `safety` may have no end.
  std::vector<SearchReport> decide_each(const std::vector<std::string>& properties) {
    std::vector<SearchReport> searches(properties.size());
    for (const bool early : {true, false}) {
      for (std::uint32_t number = 0; number < properties.size(); ++number) {
        const std::string& name = properties[number];
        const bool asked = name.starts_with("invariant:") || name.starts_with("ltl:option");
        if (early != (asked && number > 0 && !request_.prunes())) continue;
        // Otherwise it would inherit, on resuming, the room of a search that ran after it.
        if (early && !run_.folder().search(number).has_job()) run_.set_room(number, run_.room(number, true));
        searches[number] = decide(number, name);
        violations_ += passes_ == 0 && searches[number].verdict == Verdict::violated ? 1 : 0;
      }
    }
    return searches;
  }

  void decide_part(const Agenda::Part& part, const std::string& property,
                   std::vector<SearchReport>& searches) {
    const bool settled = quick_ && searches.back().verdict == Verdict::violated && !request_.keep_going;
    quick_ = part.quick;
    if (settled) return;
    part_ = part.name;
    SearchReport& search = searches.emplace_back(decide(searches.size(), property));
    search.property = title(property);
    search.quick = part.quick;
  }

  [[nodiscard]] std::string title(const std::string& property) const {
    return part_.empty() ? property : property == "safety" ? part_ : part_ + ' ' + property;
  }

  [[nodiscard]] Plan plan_for(const std::string& property) const {
    Plan plan = plan_search(model_, request_, property);
    if (!quick_) return plan;
    const std::uint64_t most = node_format(model_).symbolic() ? quick_symbolic_nodes : quick_nodes;
    plan.options.max_nodes = std::min(plan.options.max_nodes, most);
    return plan;
  }

  SearchReport decide(std::uint32_t number, const std::string& property) {
    const SearchFolder folder = run_.folder().search(number);
    // A checkpoint without its job is damage, which `stored_start` reports; starting afresh would delete it.
    bool afresh = !folder.has_job() && !folder.latest();
    if (afresh && begun_ && must_stop()) return {.property = property, .reasons = {"not begun"}};
    begun_ = true;
    session_.watcher->begin(
        (violations_ > 0 ? fmt::format("{} violated (Ctrl-C shows it); ", violations_) : "") +
        title(property));
    Tactics tactics(request_);
    Reuse reuse;
    for (std::vector<std::uint32_t> room = run_.room(number, part_.empty());; afresh = true) {
      make_room(room);
      if (afresh) foresee_room(number, room);
      Plan plan = plan_for(property);
      // The statements of a never claim count for coverage.
      plan.goal.abridge = tactics.abridges(plan) && !session_.coverage;
      Start start = afresh ? fresh_start(folder, tactics.job_for(plan, room)) : stored_start(folder);
      if (afresh && request_.reuse) reuse = take_over(request_, run_.folder(), number, start);
      const Checkpoint last = search(start, number, tactics.seconds_for(plan, start.job));
      const std::vector<std::uint32_t> keys = outgrown_keys(start.job.model, last.results);
      if (tactics.discards(plan, start.job, last, !keys.empty(), must_stop())) continue;
      if (!keys.empty()) {
        room.insert(room.end(), keys.begin(), keys.end());
        run_.set_room(number, room);
        continue;
      }
      SearchReport report = judge({run_, number, property, import_, plan, start, last}, session_);
      if (request_.reuse) report.reuse = with_counts(reuse, start.job.options, last.results);
      if (!tactics.tries_again(plan, start.job, report)) return report;
    }
  }

  [[nodiscard]] Start fresh_start(const SearchFolder& folder, Job job) const {
    if (!request_.changed_since.empty()) follow_changes(job.options, request_, import_, model_);
    folder.create(job);
    return {.folder = folder.path(), .job = std::move(job)};
  }

  Start stored_start(const SearchFolder& folder) {
    Start start{.folder = folder.path(), .job = folder.job(), .from = folder.latest()};
    start.job.model.agenda = model_.agenda;
    if (!start.from) {
      session_.watcher->tell("note: this search has no checkpoint, and starts again");
    } else if (!folder.has_newest_checkpoint()) {
      session_.watcher->tell(
          "note: the newest checkpoint is damaged or missing; going on from the one before");
    }
    if (start.from && passes_ == 0) stored_before_ += start.from->results.states;
    return start;
  }

  Checkpoint search(Start& start, std::uint32_t number, double most_seconds) {
    if (start.from && !start.from->resumable()) return *start.from;
    constexpr double a_moment = 1e-3;  // Zero would mean no limit.
    start.budget = session_.resources.budget;
    if (start.budget.seconds > 0) start.budget.seconds = std::max(seconds_left(), a_moment);
    if (request_.prunes() && search_count_ > 1) start.budget.seconds = turn_seconds(number);
    if (most_seconds > 0 && (start.budget.seconds == 0 || start.budget.seconds > most_seconds)) {
      start.budget.seconds = most_seconds;
    }
    Timeline timeline(start, *session_.watcher);
    return run_search(start, session_.resources.placement, timeline);
  }

  /// Pruned searches take turns, since the first might never end.
  [[nodiscard]] double turn_seconds(std::uint32_t number) const {
    const double turn = std::ldexp(30, passes_);
    if (session_.resources.budget.seconds == 0) return turn;
    return std::clamp(seconds_left() / static_cast<double>(search_count_ - number), 0.1, turn);
  }

  void foresee_room(std::uint32_t number, std::vector<std::uint32_t>& room) {
    const std::size_t before = room.size();
    while (!must_stop()) {
      const std::vector<std::uint32_t> keys = sample_outgrowth(model_, session_.resources.budget.native);
      if (keys.empty()) break;
      room.insert(room.end(), keys.begin(), keys.end());
      make_room(room);
    }
    if (room.size() > before) run_.set_room(number, room);
  }

  void make_room(const std::vector<std::uint32_t>& room) {
    if (room == import_.outgrown && part_ == import_.part) return;
    import_.part = part_;
    import_.outgrown = room;
    model_ = import_model(import_, run_.record().sources.sealed());
  }

  [[nodiscard]] double seconds_left() const {
    return session_.resources.budget.seconds - stopwatch_.seconds();
  }
  [[nodiscard]] bool must_stop() const {
    return session_.watcher->wants_stop() || (session_.resources.budget.seconds > 0 && seconds_left() <= 0);
  }

  const StoredRun& run_;
  const Request& request_;
  const Session& session_;
  const Stopwatch& stopwatch_;
  ImportOptions import_;
  Model model_;
  /// The part that is being decided, and whether it is a quick round.
  std::string part_ = import_.part;
  bool quick_ = false;
  bool begun_ = false;
  int violations_ = 0;
  std::uint64_t stored_before_ = 0;
  std::size_t search_count_ = 0;
  int passes_ = 0;
};

}  // namespace

RunReport start_run(Request request, const Session& session) {
  const Stopwatch stopwatch;
  settle_edit_options(request, session.resources.store);
  Model model = import_request(request);
  for (const std::string& warning : model.warnings) session.watcher->tell(warning);
  chosen_properties(model, request);  // A mistyped name leaves no run behind.
  const StoredRun run =
      StoredRun::create(session.resources.store, model.name, {request, RecordedSources::of(model)});
  if (session.created) session.created(run.folder());
  return Driver(run, std::move(model), session, stopwatch).drive(false);
}

RunReport resume_run(const std::string& name, const Session& session) {
  const Stopwatch stopwatch;
  const StoredRun run = StoredRun::open(session.resources.store, name);
  const auto& [request, sources] = run.record();
  const auto comparison = sources.compare_with_disk();
  for (const std::string& path : comparison.changed) {
    session.watcher->tell(fmt::format("note: {} has changed; the run goes on with the recorded text", path));
  }
  for (const std::string& path : comparison.gone) {
    session.watcher->tell(fmt::format("note: {} is gone; the run goes on with the recorded text", path));
  }
  return Driver(run, import_model(import_options(request), sources.sealed()), session, stopwatch).drive(true);
}

}  // namespace trawl
