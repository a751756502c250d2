#include <numeric>
#include <set>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "coordinator/testing/generation/concretiser.hpp"
#include "coordinator/testing/generation/quarry.hpp"
#include "partition/ownership.hpp"
#include "worker/search/goal_walk.hpp"
#include "worker/search/make_stepper.hpp"

namespace trawl::testing {
namespace {

/// The work of looking for the next goal from the end of a test: see `GoalWalk::work`.
constexpr std::uint64_t nearby_work = 200'000;
/// And that of looking for all goals from the start.
constexpr std::uint64_t survey_work = 500'000;
/// A wrong target or assignment shows only later, so a test goes on for this many outputs after its last
/// goal.
constexpr int closing_outputs = 2;
constexpr std::size_t longest_way_to_output = 12;
/// If no output is that near, a deep walk seeks one.
constexpr std::size_t longest_way_to_far_output = 100;
/// Styles of `GoalWalk`.
constexpr std::uint32_t breadth_first = 0;
constexpr std::uint32_t deep = 2;

using Nodes = std::span<const Word>;

/// Starts each test with the longest lead that is left, and goes on to the nearest goal while there is one.
class Composer {
 public:
  Composer(const Quarry& quarry, const SuiteRequest& request)
      : quarry_(quarry),
        request_(request),
        format_(node_format(quarry.job.model)),
        stepper_(StepperFactory(quarry.job.model, quarry.job.options.merge).make()),
        executor_(quarry.job.model, quarry.job.options.merge),
        concretiser_(quarry.marked, request.search.seed),
        met_(quarry.goals.size()) {
    for (std::size_t goal = 0; goal < quarry.goals.size(); ++goal) {
      for (const TransitionId id : quarry.goals[goal].transitions) goals_of_[id].push_back(goal);
      groups_.push_back(quarry.goals[goal].transitions);
      if (quarry.goals[goal].kind == "purpose") purposes_.push_back(goal);
    }
  }

  Leads nearby_leads() {
    Leads leads(groups_.size());
    for (GoalWalk walk(quarry_.job, format_, *stepper_, groups_, breadth_first, 0);
         !walk.finished() && walk.work() < survey_work;) {
      for (GoalWalk::Hit& hit : walk.advance()) leads[hit.goal] = std::move(hit.nodes);
    }
    return leads;
  }

  std::vector<Test> compose(const Leads& leads, std::size_t most_steps) {
    std::vector<std::size_t> order(leads.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t goal) { return !leads[goal]; });
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t goal) { return leads[goal]->size(); });
    for (const std::size_t goal : order) {
      if (!met_[goal] && steps_ < most_steps) add_test(goal, *leads[goal]);
    }
    drop_needless_tests();
    return std::move(tests_);
  }

 private:
  void add_test(std::size_t goal, Nodes lead) {
    const std::vector<bool> met_before = met_;
    moves_.clear();
    end_.clear();
    follow(lead, quarry_.goals[goal].transitions);
    const std::size_t essential = moves_.size();
    // A purpose is the user's own scenario, which is to end where it says.
    if (quarry_.goals[goal].kind != "purpose") extend();
    std::optional<Test> test = concretiser_.test_along(moves_);
    if (!test && moves_.size() > essential)
      test = concretiser_.test_along(std::span(moves_).first(essential));
    met_ = met_before;
    steps_ += moves_.size();
    if (!test) return;
    std::set<std::size_t> goals;
    for (const TestStep& step : test->steps) goals.merge(goals_met_by(step.fired));
    for (const std::size_t each : goals) met_[each] = true;
    test->goals.assign(goals.begin(), goals.end());
    tests_.push_back(std::move(*test));
  }

  void extend() {
    while (moves_.size() <= request_.max_length) {
      std::vector<bool> unwanted = met_;
      for (const std::size_t goal : purposes_) unwanted[goal] = true;
      if (!go_to_nearest(groups_, unwanted, request_.max_length)) break;
    }
    if (quarry_.output == none<TransitionId>) return;
    for (int i = 0; i < closing_outputs; ++i) {
      if (go_to_nearest({{quarry_.output}}, {false}, longest_way_to_output)) continue;
      if (i == 0) go_to_nearest({{quarry_.output}}, {false}, longest_way_to_far_output, deep);
      break;
    }
  }

  bool go_to_nearest(const TransitionGroups& goals, const std::vector<bool>& unwanted, std::size_t most_steps,
                     std::uint32_t style = breadth_first) {
    GoalWalk walk(quarry_.job, format_, *stepper_, goals, style, 0, end_);
    walk.ignore(unwanted);
    while (!walk.finished() && walk.work() < nearby_work) {
      const std::vector<GoalWalk::Hit> hits = walk.advance();
      if (hits.empty()) continue;
      const GoalWalk::Hit& hit = hits[(request_.search.seed + moves_.size()) % hits.size()];
      if (hit.nodes.size() > most_steps) return false;
      follow(Nodes(hit.nodes).subspan(1), goals[hit.goal]);
      return true;
    }
    return false;
  }

  /// Goes through `nodes`, and then takes a step that fires one of `last`.
  void follow(Nodes nodes, const std::vector<TransitionId>& last) {
    for (const Word node : nodes) {
      take([&](const Outcome& outcome) {
        return hash_words(executor_.evaluator().pack(outcome.context)) == node;
      });
    }
    take([&](const Outcome& outcome) {
      const std::vector<TransitionId> fired = executor_.fired(outcome);
      return std::ranges::find_first_of(fired, last) != fired.end();
    });
  }

  /// Of the outcomes that fit, takes the one that meets the most new goals.
  void take(const std::function<bool(const Outcome&)>& fits) {
    Evaluator& evaluator = executor_.evaluator();
    evaluator.terms().reset();
    const Context context = moves_.empty() ? evaluator.zero() : evaluator.unpack(end_.data());
    const std::vector<Outcome> outcomes = executor_.run(moves_.size(), context).list;
    std::optional<std::size_t> best;
    std::ptrdiff_t best_gain = -1;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const auto gain = std::ranges::count_if(goals_met_by(executor_.fired(outcomes[i])),
                                              [&](std::size_t goal) { return !met_[goal]; });
      if (outcomes[i].faulted || gain <= best_gain || !fits(outcomes[i])) continue;
      best = i;
      best_gain = gain;
    }
    if (!best) throw Failure("internal error: the evaluator cannot take a step of a path to a goal");
    moves_.push_back(executor_.move_to(outcomes, *best));
    end_ = evaluator.pack(outcomes[*best].context);
    for (const std::size_t goal : goals_met_by(moves_.back().fired)) met_[goal] = true;
  }

  [[nodiscard]] std::set<std::size_t> goals_met_by(const std::vector<TransitionId>& fired) const {
    std::set<std::size_t> goals;
    for (const TransitionId id : fired) {
      const auto found = goals_of_.find(id);
      if (found != goals_of_.end()) goals.insert(found->second.begin(), found->second.end());
    }
    return goals;
  }

  void drop_needless_tests() {
    std::vector<std::size_t> meetings(met_.size());
    for (const Test& test : tests_) {
      for (const std::size_t goal : test.goals) ++meetings[goal];
    }
    std::erase_if(tests_, [&](const Test& test) {
      if (std::ranges::any_of(test.goals, [&](std::size_t goal) { return meetings[goal] == 1; }))
        return false;
      for (const std::size_t goal : test.goals) --meetings[goal];
      return true;
    });
  }

  const Quarry& quarry_;
  const SuiteRequest& request_;
  NodeFormat format_;
  std::unique_ptr<Stepper> stepper_;
  Executor executor_;
  Concretiser concretiser_;
  std::map<TransitionId, std::vector<std::size_t>> goals_of_;
  TransitionGroups groups_;
  std::vector<std::size_t> purposes_;
  std::vector<bool> met_;
  std::vector<Test> tests_;
  std::size_t steps_ = 0;
  /// The test under way, and the node at its end.
  std::vector<Move> moves_;
  std::vector<Word> end_;
};

}  // namespace

std::vector<Test> compose_tests(const Quarry& quarry, const Leads& leads, const SuiteRequest& request) {
  return Composer(quarry, request).compose(leads, SIZE_MAX);
}

std::vector<Test> compose_nearby_tests(const Quarry& quarry, std::size_t most_steps,
                                       const SuiteRequest& request) {
  Composer composer(quarry, request);
  return composer.compose(composer.nearby_leads(), most_steps);
}

}  // namespace trawl::testing
