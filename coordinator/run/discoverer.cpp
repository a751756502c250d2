#include "coordinator/run/discoverer.hpp"

#include <fmt/core.h>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "coordinator/export/stories.hpp"
#include "worker/search/make_stepper.hpp"
#include "worker/trace/confirm.hpp"
#include "worker/trace/outline.hpp"
#include "worker/trace/shorten.hpp"

namespace trawl {
namespace {

Discovery discovery_of(const TargetName& name) { return {name.kind, name.message, name.place.text()}; }

/// Relative to the working folder if it lies below it.
std::string shown_path(const std::filesystem::path& path) {
  const std::string relative = path.lexically_proximate(std::filesystem::current_path());
  return relative.starts_with("..") ? path.string() : relative;
}

}  // namespace

Discovery Discoverer::note(const Subject& subject) const {
  const Model& model = search_.start.job.model;
  if (subject.kind == Subject::Kind::obligation) {
    const PredicateId when = search_.start.job.options.obligations[subject.id].when;
    return discovery_of(name_of(model, {.kind = Target::Kind::condition, .predicate = when}));
  }
  if (subject.kind != Subject::Kind::site) return {"cycle", "an accepting cycle"};
  return discovery_of(name_of(model, {Target::Kind::site, {SiteId{subject.id}}}));
}

NodePath Discoverer::short_path(const Subject& subject) {
  const Job& job = search_.start.job;
  const Results& results = search_.last.results;
  NodePath path = nodes_.path(subject, results.witnesses.at(subject));
  if (path.nodes.size() < 3 || (job.options.shortest && subject.kind == Subject::Kind::site)) return path;
  if (!stepper_)
    stepper_ = StepperFactory(job.model, job.options.merge, session_.resources.budget.native).make();

  // Replaying a step costs as much as many native expansions, so cutting one is worth as many.
  const bool native = session_.resources.budget.native && !node_format(job.model).symbolic();
  const std::uint64_t share = results.expanded / (2 * results.witnesses.size());
  const std::uint64_t budget = share + (native ? 6000 + 40 * path.nodes.size() : 200 + 4 * path.nodes.size());
  const bool one_of_several_deadlocks = search_.run.record().request.keep_going &&
                                        subject.kind == Subject::Kind::site &&
                                        SiteId{subject.id} == job.model.deadlock;
  return shorten(std::move(path), subject, job, *stepper_, budget, one_of_several_deadlocks);
}

const Model& Discoverer::unreduced() {
  Goal goal = search_.plan.goal;
  if (!goal.reduce) return search_.start.job.model;
  goal.reduce = false;
  if (!unreduced_) unreduced_ = prepare(search_.plan.model, goal);
  return *unreduced_;
}

std::optional<Discovery> Discoverer::confirm(const Subject& subject, std::vector<std::string>& doubts) {
  Trace guide = outline(short_path(subject), subject, search_.start.job);
  const Model& model = unreduced();
  const auto is_real = [&](SiteId site) {
    return site == endless_step || index_of(site) < model.sites.size();
  };
  std::optional<Trace> trace;
  if (std::ranges::all_of(guide.target.sites, is_real)) trace = confirm_outline(model, guide);
  if (!trace && is_abridged(search_.start.job.model)) {
    doubts.emplace_back("a finding of the abridged search does not replay");
    return std::nullopt;
  }
  // A shorter way to a symbolic finding may have no concrete run, where the one that was found has.
  if (!trace && node_format(model).symbolic()) {
    const Trace found =
        outline(nodes_.path(subject, search_.last.results.witnesses.at(subject)), subject, search_.start.job);
    if (found.moves.size() != guide.moves.size()) trace = confirm_outline(model, guide = found);
  }
  if (!trace) {
    const std::string what = target_text(name_of(model, guide.target));
    if (!node_format(model).symbolic()) throw Failure("internal error: a trace does not replay: " + what);
    doubts.push_back(guide.is_lasso() ? "an accepting cycle was not shown to repeat for ever"
                                      : "no inputs were found that confirm: " + what);
    return std::nullopt;
  }
  const RunRecord& run = search_.run.record();
  return keep_trace(
      model, *trace, {search_.import, run.sources, search_.property, run.request.fair, run.request.route},
      search_.run.folder(), fmt::format("trace-{}-{}.json", search_.number + 1, ++traces_), session_.narrate);
}

Discovery keep_trace(const Model& model, const Trace& trace, TraceOrigin origin, const RunFolder& folder,
                     const std::string& file, bool narrate) {
  const TraceRecord record = record_trace(model, trace, std::move(origin));
  folder.write(file, trace_json(record), Durability::cached);

  Discovery discovery = discovery_of(record.target);
  discovery.trace = shown_path(folder.path() / file);
  discovery.steps = trace.steps();
  if (narrate) discovery.narration = story_text(model, tell(model, trace, terminal_margin));
  return discovery;
}

}  // namespace trawl
