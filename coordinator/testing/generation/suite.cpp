#include "coordinator/testing/generation/suite.hpp"

#include <set>

#include "common/node/layout.hpp"
#include "coordinator/import/doubts.hpp"
#include "coordinator/run/analyses.hpp"
#include "coordinator/run/judge.hpp"
#include "coordinator/run/stopwatch.hpp"
#include "coordinator/testing/generation/quarry.hpp"
#include "worker/search/goal_seeker.hpp"
#include "worker/search/plan.hpp"

namespace trawl::testing {
namespace {

/// The first round has one walk with this much work: see `GoalWalk::work`.
constexpr std::int64_t first_work = 1'000'000;
constexpr std::int64_t walks_of_second_round = 4;
constexpr double first_proof_seconds = 2;

/// Holds the folders of the searches, which nobody can resume, for as long as they run.
class ScratchRun {
 public:
  explicit ScratchRun(const std::string& store) : folder_(RunFolder::create(store, "testgen")) {}
  ScratchRun(const ScratchRun&) = delete;
  ScratchRun& operator=(const ScratchRun&) = delete;
  ~ScratchRun() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_.path(), ignored);
  }

  SearchFolder next_search() { return folder_.search(searches_++); }

 private:
  RunFolder folder_;
  std::uint32_t searches_ = 0;
};

/// Alternates two searches on all workers. Walks find the paths, the same ones on any number of lanes. An
/// exhaustive search, whose course depends on the schedule, only ever proves goals to be out of reach.
class Generator {
 public:
  Generator(SuiteRequest request, const Resources& resources, Watcher& watcher)
      : request_(std::move(request)),
        resources_(resources),
        watcher_(watcher),
        sources_(import_request(request_.search).sources),
        quarry_(request_, sources_, {}),
        scratch_(resources.store) {}

  Suite generate() {
    for (const std::string& warning : quarry_.plain.warnings) watcher_.tell(warning);
    leads_.resize(quarry_.goals.size());
    for (std::uint32_t round = 0; round < request_.effort && !open_goals().empty() && !interrupted_;) {
      const bool more_to_find = walk(round);
      if (std::exchange(outgrown_, false)) {
        round = 0;
        continue;
      }
      if (!open_goals().empty() && !interrupted_) prove(more_to_find ? round : round + 2);
      if (!more_to_find) break;
      ++round;
    }
    return suite();
  }

 private:
  [[nodiscard]] std::vector<std::size_t> open_goals() const {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < leads_.size(); ++i) {
      if (!leads_[i] && !dropped_.contains(quarry_.goals[i].name())) open.push_back(i);
    }
    return open;
  }

  Checkpoint search(Job job, double most_seconds) {
    const SearchFolder folder = scratch_.next_search();
    folder.create(job);
    Start start{.folder = folder.path(), .job = std::move(job), .budget = resources_.budget};
    const bool timed = resources_.budget.seconds > 0;
    const double left = std::max(resources_.budget.seconds - stopwatch_.seconds(), 1e-3);
    start.budget.seconds = !timed ? most_seconds : most_seconds > 0 ? std::min(left, most_seconds) : left;
    Checkpoint last = run_search(start, resources_.placement, watcher_);
    interrupted_ = watcher_.wants_stop() || (timed && stopwatch_.seconds() >= resources_.budget.seconds);
    return last;
  }

  /// Data rules out many pairs and boundaries, so later rounds do a quarter of the work if only those are
  /// left. Proofs do not count here, since they depend on time.
  [[nodiscard]] int thrift(std::uint32_t round) const {
    for (std::size_t i = 0; i < leads_.size(); ++i) {
      const std::string& kind = quarry_.goals[i].kind;
      if (!leads_[i] && kind != "pair" && kind != "boundary") return 0;
    }
    return round == 0 ? 0 : 2;
  }

  /// Returns whether a walk with more work could find more.
  bool walk(std::uint32_t round) {
    const std::vector<std::size_t> open = open_goals();
    Job job = quarry_.job;
    for (const std::size_t goal : open) job.options.until_covered.push_back(quarry_.goals[goal].transitions);
    if (quarry_.goals[open.back()].kind != "purpose") job.options.jump.milestones.clear();
    const std::int64_t walks = round == 0 ? 1 : walks_of_second_round << (round - 1);
    job.options.filters = {
        {seeker_name,
         {walks, first_work << round >> thrift(round), !request_.search.route.waypoints.empty()}}};
    Results results = search(std::move(job), 0).results;

    const std::size_t room_before = room_.size();
    for (const auto& [name, count] : results.counters) {
      if (name.starts_with(outgrown_counter))
        room_.push_back(std::stoul(name.substr(outgrown_counter.size())));
    }
    if (room_.size() > room_before && !interrupted_) {
      quarry_ = Quarry(request_, sources_, room_);
      leads_.assign(quarry_.goals.size(), {});
      return outgrown_ = true;
    }
    for (auto& [subject, witness] : results.witnesses) {
      if (witness.tail.size() <= request_.max_depth) leads_[open[subject.id]] = std::move(witness.tail);
    }
    return results.counters[finished_walks_counter] == 0;
  }

  void prove(std::uint32_t round) {
    std::set<TestGoal::Name> open;
    for (const std::size_t goal : open_goals()) open.insert(quarry_.goals[goal].name());
    const double deadline = stopwatch_.seconds() + first_proof_seconds * (1 << round);
    for (std::vector<std::uint32_t> room = room_; !interrupted_ && stopwatch_.seconds() < deadline;) {
      const Quarry quarry = room == room_ ? quarry_ : Quarry(request_, sources_, room);
      const Checkpoint last = search(proof_job(quarry, open, round), deadline - stopwatch_.seconds() + 1e-3);
      const std::vector<std::uint32_t> keys = outgrown_keys(quarry.job.model, last.results);
      if (keys.empty()) {
        conclude(quarry, last);
        // Else walks might yet outgrow their room and start again, and must do so whether or not a proof had
        // the time to end.
        if (room == room_ && doubt_.empty()) drop_unreachable(open);
        return;
      }
      room.insert(room.end(), keys.begin(), keys.end());
    }
  }

  void drop_unreachable(const std::set<TestGoal::Name>& goals) {
    std::ranges::set_intersection(goals, unreachable_, std::inserter(dropped_, dropped_.end()));
  }

  static Job proof_job(const Quarry& quarry, const std::set<TestGoal::Name>& open, std::uint32_t round) {
    Job job{quarry.job.model, {}};
    job.options.max_nodes = std::uint64_t{node_format(job.model).symbolic() ? 4000U : 500'000U} << 2 * round;
    for (const TestGoal& goal : quarry.goals) {
      if (open.contains(goal.name())) job.options.until_covered.push_back(goal.transitions);
    }
    for (const auto& [doubt, reason] : doubts_of(job.model)) {
      job.options.filters.push_back({"observe", {index_of(doubt)}});
    }
    return job;
  }

  void conclude(const Quarry& quarry, const Checkpoint& last) {
    const Results& results = last.results;
    doubt_ = last.ending == Ending::exhausted ? quarry.plain.agenda.caveat : "the search reached its limit";
    for (const std::string& cut : cuts_of(results)) doubt_ = cut;
    for (const auto& [doubt, reason] : doubts_of(quarry.plain)) {
      if (results.witnesses.contains({Subject::Kind::predicate, index_of(doubt)})) doubt_ = reason;
    }
    const auto fired = [&](TransitionId id) {
      return index_of(id) < results.fired.size() && results.fired[index_of(id)] != 0;
    };
    for (const TestGoal& goal : quarry.goals) {
      if (std::ranges::any_of(goal.transitions, fired)) {
        reached_.insert(goal.name());
      } else if (doubt_.empty()) {
        unreachable_.insert(goal.name());
      }
    }
  }

  [[nodiscard]] GoalResult result_of_missed(std::size_t place) const {
    const TestGoal& goal = quarry_.goals[place];
    if (leads_[place]) return {goal, GoalResult::State::open, "no values were found for the path to it"};
    if (unreachable_.contains(goal.name())) return {goal, GoalResult::State::unreachable, ""};
    if (interrupted_) return {goal, GoalResult::State::open, "the search was stopped"};
    if (!reached_.contains(goal.name())) return {goal, GoalResult::State::open, doubt_};
    return {goal, GoalResult::State::open,
            "a search reached it, but too far out or only in a run-time error"};
  }

  [[nodiscard]] std::vector<Test> tests() const {
    std::vector<Test> tests = compose_tests(quarry_, leads_, request_);
    const bool sharpens = !request_.minimal && !interrupted_ && request_.search.route.waypoints.empty() &&
                          std::ranges::count(request_.goals, "transitions") > 0;
    const auto has_events = [](const Test& test) { return !test.trace.events.empty(); };
    if (!sharpens || std::ranges::none_of(tests, has_events)) return tests;
    return sharpened(std::move(tests), quarry_, Quarry(request_, sources_, room_, Quarry::Goals::wider),
                     request_);
  }

  Suite suite() {
    Suite suite{.interface = interface_of(quarry_.plain),
                .unseen = quarry_.unseen,
                .tests = tests(),
                .seed = request_.search.seed,
                .interrupted = interrupted_};
    for (std::size_t i = 0; i < quarry_.goals.size(); ++i) suite.goals.push_back(result_of_missed(i));
    std::vector<std::uint8_t> fired(quarry_.plain.transitions.size());
    for (Test& test : suite.tests) {
      for (const std::size_t goal : test.goals)
        suite.goals[goal] = {quarry_.goals[goal], GoalResult::State::covered};
      for (TestStep& step : test.steps) {
        std::erase_if(step.fired, [&](TransitionId id) { return index_of(id) >= fired.size(); });
        for (const TransitionId id : step.fired) fired[index_of(id)] = 1;
      }
    }
    suite.coverage =
        transition_coverage(quarry_.plain, coverage_scope(quarry_.plain, request_.search), fired);
    suite.model = std::move(quarry_.plain);
    return suite;
  }

  const Stopwatch stopwatch_;
  SuiteRequest request_;
  const Resources& resources_;
  Watcher& watcher_;
  Sources sources_;
  Quarry quarry_;
  ScratchRun scratch_;
  std::vector<std::uint32_t> room_;
  Leads leads_;
  std::set<TestGoal::Name> reached_;
  std::set<TestGoal::Name> unreachable_;
  /// Those of them that no walk seeks any more.
  std::set<TestGoal::Name> dropped_;
  /// Why the last exhaustive search proves nothing; empty if it does.
  std::string doubt_ = "the search reached its limit";
  bool outgrown_ = false;
  bool interrupted_ = false;
};

}  // namespace

const Test* Suite::test_of_purpose() const {
  const Test* shortest = nullptr;
  for (const Test& test : tests) {
    const bool serves = !test.goals.empty() && goals[test.goals.back()].goal.kind == "purpose";
    if (serves && (shortest == nullptr || test.steps.size() < shortest->steps.size())) shortest = &test;
  }
  return shortest;
}

Suite generate_suite(SuiteRequest request, const Resources& resources, Watcher& watcher) {
  if (request.goals.empty() && request.search.route.waypoints.empty() && request.changed_since.empty()) {
    request.goals = {"transitions"};
  }
  return Generator(std::move(request), resources, watcher).generate();
}

}  // namespace trawl::testing
