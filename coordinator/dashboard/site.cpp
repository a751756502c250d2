#include "coordinator/dashboard/site.hpp"

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/cli/options.hpp"
#include "coordinator/dashboard/assets.hpp"
#include "coordinator/export/chart.hpp"
#include "coordinator/export/json.hpp"
#include "coordinator/export/lsc/pictures.hpp"
#include "coordinator/export/words.hpp"

namespace trawl::dashboard {
namespace {

/// A longer trace is shown by its two ends.
constexpr std::size_t trace_margin = 25'000;
/// As `PAGE_STEPS` in trace.js.
constexpr std::size_t chart_steps = 100;

Answer file_of_page(const Query& query) {
  const std::string name =
      query.path == "/" ? "index.html" : query.path.substr(std::min<std::size_t>(query.path.size(), 1));
  const auto text = asset(name);
  if (!text) return Answer::refusal(404, "There is no such page.");
  if (!name.ends_with(".html"))
    return {std::string(*text), name.ends_with(".css") ? "text/css" : "text/javascript"};
  constexpr std::string_view placeholder = "$TOKEN";
  std::string page(*text);
  for (std::size_t at = 0; (at = page.find(placeholder, at)) != std::string::npos;)
    page.replace(at, placeholder.size(), query["token"]);
  return {page, "text/html"};
}

}  // namespace

Answer Site::answer(const Query& query) {
  if (query.post) return runner_ == nullptr ? Answer::refusal(404, "No campaign is open.") : act(query);
  if (query.path == "/api/campaign") return {runner_ == nullptr ? "null" : board_json(runner_->board())};
  if (runner_ != nullptr && query.path == "/api/trace") return trace(query);
  if (runner_ != nullptr && query.path == "/api/chart") return chart(query);
  if (runner_ != nullptr && query.path == "/api/cut") return cut(query);
  if (auto found = answer_on_runs(query, store_)) return std::move(*found);
  return file_of_page(query);
}

Answer Site::act(const Query& query) {
  using Order = campaign::Runner::Order;
  const std::map<std::string, Order> orders{
      {"/api/start", Order::start}, {"/api/stop", Order::stop}, {"/api/again", Order::again}};
  if (orders.contains(query.path)) {
    runner_->order(orders.at(query.path), query["name"]);
  } else if (query.path == "/api/property") {
    // The callback drops what is nested, so that no depth of it can exhaust the stack.
    const Json fields = Json::parse(
        query.body, [](int depth, Json::parse_event_t, Json&) { return depth <= 1; }, false);
    if (!fields.is_object() || !std::ranges::all_of(fields, &Json::is_string))
      throw InputError("expected a JSON object of strings");
    runner_->edit(query["name"], fields.get<campaign::Fields>());
  } else {
    return Answer::refusal(404, "There is no such action.");
  }
  return {"{}"};
}

const campaign::Retelling& Site::retelling(const std::string& name) {
  const campaign::Board board = runner_->board();
  const auto check = std::ranges::find(board.list->checks, name, &campaign::Check::name);
  const auto text =
      check == board.list->checks.end() ? std::nullopt : file_contents(board.trace_path(*check));
  if (!text) throw InputError("there is no counterexample for " + one_line(name));
  if (*text != told_from_ || !told_) {
    told_ = campaign::retell(board.trace_path(*check), trace_margin);
    told_from_ = *text;
  }
  return *told_;
}

Answer Site::trace(const Query& query) {
  const campaign::Retelling& told = retelling(query["name"]);
  Json files = Json::object();
  for (const SourceFile& file : told.model.sources.files()) files[as_utf8(file.path)] = as_utf8(file.text);
  Json numbers = Json::array();
  for (const Scene& scene : told.story.scenes) numbers.push_back(scene.step);
  return {"{\"files\": " + json_text(files, -1) + ", \"numbers\": " + json_text(numbers, -1) +
          ", \"story\": " + story_json(told.model, told.story, {.target = told.record.target}) + '}'};
}

Answer Site::chart(const Query& query) {
  const campaign::Retelling& told = retelling(query["name"]);
  const std::vector<Scene>& scenes = told.story.scenes;
  const std::size_t first = parse_count(query["from"], 0, scenes.size());
  const std::size_t last = std::min(first + chart_steps, scenes.size());
  const Story part{.scenes = {scenes.begin() + static_cast<std::ptrdiff_t>(first),
                              scenes.begin() + static_cast<std::ptrdiff_t>(last)},
                   .steps = told.story.steps,
                   .cycle_start = told.story.cycle_start};
  return {chart_svg(
              chart_of(told.model, part,
                       last == scenes.size() ? "violated: " + query["name"] : "continued on the next page")),
          "image/svg+xml"};
}

Answer Site::cut(const Query& query) {
  const campaign::Retelling& told = retelling(query["name"]);
  auto picture = lsc::cut_svg(told.model, told.story);
  if (!picture) return Answer::refusal(404, "This counterexample violates no chart.");
  return {std::move(*picture), "image/svg+xml"};
}

}  // namespace trawl::dashboard
