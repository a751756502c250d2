#include "coordinator/run/query.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "common/analysis/likeness.hpp"
#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/import/reservations.hpp"
#include "coordinator/run/discoverer.hpp"
#include "coordinator/run/stored_search.hpp"
#include "worker/eval/evaluator.hpp"
#include "worker/search/plan.hpp"
#include "worker/trace/confirm.hpp"
#include "worker/trace/outline.hpp"

namespace trawl {
namespace {

/// How many matching nodes are tried for a trace. Only values that were cleared or widened make one fail.
constexpr std::size_t most_candidates = 8;

/// One question about one stored search.
///
/// The model is imported again with the question. Its condition is then carried over to the model that was
/// searched, in whose layout the nodes are. A match counts as an example only once it has replayed.
class Inquiry {
 public:
  Inquiry(const StoredRun& run, const StoredSearch& search, const Question& question)
      : run_(run), search_(search), reply_{question}, stored_(search.job.model) {
    const Request& request = run.record().request;
    origin_ = {import_options(request), run.record().sources, "", request.fair};
    origin_.import.outgrown = run.room(0, true);
    const auto asked = PredicateId(origin_.import.predicates.size());
    origin_.import.predicates.push_back(question.condition);
    if (breaks()) origin_.import.predicates.push_back("!(" + question.condition + ")");
    sought_ = PredicateId(origin_.import.predicates.size() - 1);
    Model model = import_model(origin_.import, origin_.sources.sealed());
    origin_.property = chosen_properties(model, request)[0];
    plan_ = plan_search(std::move(model), request, origin_.property);
    plan_.goal.abridge = is_abridged(search.job.model);
    carry_over(plan_.model.predicates[asked].condition);
  }

  Reply answer(bool narrate) {
    doubt_coverage();
    StoredNodes nodes(search_.folder, search_.job, search_.last.segments);
    scan(nodes);
    if (!candidates_.empty()) find_example(nodes, narrate);
    if (faithful_) reply_.states = matches_;
    return std::move(reply_);
  }

 private:
  [[nodiscard]] bool breaks() const { return reply_.question.kind == Question::Kind::invariant; }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(fmt::format("error: run {} {}. Explore again with --observe {}", run_.folder().name(),
                                 cause, shell_word(origin_.import.predicates.back())));
  }

  void distrust_values(std::string reason, std::string remedy) {
    faithful_ = false;
    reply_.doubts.push_back(std::move(reason));
    reply_.remedy = std::move(remedy);
  }

  void carry_over(ExprId condition) {
    const Model& model = plan_.model;
    bool reads_clock = false;
    for (const VarId id : state_read_by(model, condition)) {
      if (counterpart(model, id, stored_) == none<VarId>) {
        refuse("did not store " + one_line(model.variables[id].name));
      }
      reads_clock |= model.variables[id].role == Role::clock;
    }
    condition_ = transplant(model, condition, stored_);
    if (node_format(stored_).fixed_words != node_format(search_.job.model).fixed_words) {
      refuse("has concrete states, and this condition needs the solver");
    }
    // Importers and reductions spare what conditions read. If the model comes out the same with this one,
    // they did it no harm.
    if (behaviour_hash(prepare(model, plan_.goal)) != behaviour_hash(search_.job.model)) {
      distrust_values(
          "the run left out values or states that the condition can see",
          plan_.goal.reduce ? "--reduce none" : "--observe " + shell_word(origin_.import.predicates.back()));
    }
    if (reads_clock && search_.job.options.merge != Merge::none) {
      distrust_values("the run widened the values of clocks",
                      "--observe " + shell_word(origin_.import.predicates.back()));
    }
  }

  void doubt_coverage() {
    std::vector<std::string>& doubts = reply_.doubts;
    if (search_.last.ending != Ending::exhausted) doubts.emplace_back("the run stopped before its end");
    for (const std::string& cut : cuts_of(search_.last.results)) doubts.push_back("the run was cut: " + cut);
    stored_.agenda.caveat = plan_.model.agenda.caveat;
    for (std::string& omission : omissions_of(stored_, search_.last.results))
      doubts.push_back(std::move(omission));
    if (weigh_reservations(stored_, "", true)) {
      doubts.emplace_back("the run did not watch for what the model leaves out");
      if (faithful_) reply_.remedy = "--reach " + shell_word(origin_.import.predicates.back());
    }
    if (plan_.goal.kind == Goal::Kind::property &&
        plan_.model.properties[plan_.goal.property].kind != Property::Kind::invariant) {
      doubts.push_back(fmt::format("the run kept only what matters to {}", origin_.property));
    }
  }

  Answer matches(Evaluator& evaluator, const Word* node) const {
    evaluator.terms().reset();
    const Context context = evaluator.unpack(node);
    const Value holds = evaluator.holds(condition_, context);
    const Value sought = breaks() ? evaluator.terms().negation(holds) : holds;
    if (sought.is_constant()) return sought.is_false() ? Answer::no : Answer::yes;
    return evaluator.solver().satisfiable(context.path, sought);
  }

  void scan(StoredNodes& nodes) {
    const Job& job = search_.job;
    Evaluator evaluator(stored_, job.options.merge);
    const bool repeats = job.options.needs_depths() && has_owners(job);
    std::unordered_set<std::string> counted_nodes;
    std::uint64_t undecided = 0;
    nodes.for_each([&](NodeId id, NodeId, std::span<const Word> node) {
      const Answer answer = matches(evaluator, node.data());
      undecided += answer == Answer::unknown;
      if (answer != Answer::yes) return true;
      matches_ += !repeats ||
                  counted_nodes.emplace(reinterpret_cast<const char*>(node.data()), node.size_bytes()).second;
      // Those that were stored first have the shortest paths.
      candidates_.emplace(index_in_segment(id), id);
      if (candidates_.size() > most_candidates) candidates_.erase(std::prev(candidates_.end()));
      return true;
    });
    if (undecided > 0) reply_.doubts.push_back("the solver gave up on " + counted(undecided, "state"));
  }

  void find_example(StoredNodes& nodes, bool narrate) {
    Goal goal = plan_.goal;
    goal.reduce = false;
    const Model model = prepare(plan_.model, goal);
    const Subject subject{Subject::Kind::predicate, index_of(sought_)};
    for (const auto& [rank, id] : candidates_) {
      const auto trace = confirm_outline(model, outline(nodes.path(subject, {id}), subject, search_.job));
      if (!trace) continue;
      reply_.example = keep_trace(model, *trace, origin_, run_.folder(), unused_file(), narrate);
      return;
    }
    if (faithful_) distrust_values("no trace confirms the states that match", "");
  }

  [[nodiscard]] std::string unused_file() const {
    for (std::uint32_t number = 1;; ++number) {
      std::string file = fmt::format("query-{}.json", number);
      if (!std::filesystem::exists(run_.folder().path() / file)) return file;
    }
  }

  const StoredRun& run_;
  const StoredSearch& search_;
  Reply reply_;
  TraceOrigin origin_;
  Plan plan_;
  PredicateId sought_ = none<PredicateId>;  // In the plan's model.
  Model stored_;
  ExprId condition_ = none<ExprId>;  // In `stored_`.
  bool faithful_ = true;
  std::uint64_t matches_ = 0;
  std::multimap<std::uint64_t, NodeId> candidates_;
};

}  // namespace

QueryReport query_run(const StoredRun& run, const std::vector<Question>& questions, bool narrate) {
  const StoredSearch search(run);
  QueryReport report{run.folder().name(), search.last.results.states};
  for (const Question& question : questions) {
    report.replies.push_back(Inquiry(run, search, question).answer(narrate));
  }
  return report;
}

}  // namespace trawl
