#include "coordinator/testing/generation/quarry.hpp"

namespace trawl::testing {
namespace {

/// The sharper tests stop at this many times the steps of the plain ones, or at the floor.
constexpr std::size_t most_growth = 4;
constexpr std::size_t floor_of_steps = 150;

}  // namespace

std::vector<Test> sharpened(std::vector<Test> tests, const Quarry& asked, const Quarry& wider,
                            const SuiteRequest& request) {
  std::size_t steps = 0;
  for (const Test& test : tests) steps += test.steps.size();
  std::vector<Test> sharper =
      compose_nearby_tests(wider, std::max(most_growth * steps, floor_of_steps), request);

  std::map<TestGoal::Name, std::size_t> places;
  for (const TestGoal& goal : asked.goals) places.emplace(goal.name(), places.size());
  std::vector<bool> met(asked.goals.size());
  for (Test& test : sharper) {
    for (const std::size_t goal : std::exchange(test.goals, {})) {
      const auto place = places.find(wider.goals[goal].name());
      if (place == places.end()) continue;
      test.goals.push_back(place->second);
      met[place->second] = true;
    }
  }
  for (Test& test : tests) {
    if (std::ranges::all_of(test.goals, [&](std::size_t goal) { return met[goal]; })) continue;
    for (const std::size_t goal : test.goals) met[goal] = true;
    sharper.push_back(std::move(test));
  }
  return sharper;
}

}  // namespace trawl::testing
