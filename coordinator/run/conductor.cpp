#include "coordinator/run/conductor.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/search/counters.hpp"
#include "storage/search_folder.hpp"
#include "worker/search/plan.hpp"
#include "worker/search/swarm.hpp"

namespace trawl {
namespace {

constexpr double longest_wave_gap = 0.05;

std::uint64_t microseconds(double seconds) { return static_cast<std::uint64_t>(seconds * 1e6); }

const char* activity(const Poll& orders) {
  if (orders.paused) return "saving";
  switch (orders.phase) {
    case Phase::load: return "loading";
    case Phase::search: return "searching";
    case Phase::link: return "linking the graph";
    case Phase::reach:
    case Phase::judge: return "checking what can be reached";
    default: return "finding cycles";
  }
}

/// Adds what the lanes cannot know to be open, and withdraws what a cut graph cannot show.
void qualify(const Job& job, Results& results) {
  constexpr const char* depth_limit = "open.the depth limit";
  results.counters.erase(depth_limit);
  if (job.options.max_depth < results.per_depth.size() && results.per_depth[job.options.max_depth] > 0) {
    results.counters[depth_limit] = results.per_depth[job.options.max_depth];
  }
  if (job.options.obligations.empty()) return;
  if (results.counters.contains("open.steps that leave the stored graph")) {
    std::erase_if(results.witnesses,
                  [](const auto& entry) { return entry.first.kind == Subject::Kind::obligation; });
  }
  // An edge of a symbolic graph may exist for only some of a node's values.
  if (count_of(results.counters, "solver.guards") > 0) {
    results.counters["open.guards on unknowns, which may strand some values"] = 1;
  }
  if (!has_owners(job)) results.counters["open.a tree, in which this analysis cannot be made"] = 1;
}

}  // namespace

std::string database_name(const Start& start, std::uint32_t worker) {
  return "nodes-" + std::to_string(start.from ? start.from->number : 0) + "-" + std::to_string(worker);
}

Conductor::Conductor(const Start& start, Transport& transport, std::function<void(const Checkpoint&)> commit)
    : start_(start),
      options_(start.job.options),
      transport_(transport),
      commit_(std::move(commit)),
      base_(start.from.value_or(Checkpoint{})),
      answers_(transport.topology().lanes()),
      awaited_(answers_.size()) {
  // A search for the shortest counterexample may have been stopped with one in hand.
  for (const auto& [subject, witness] : base_.results.witnesses) {
    if (options_.stop_at_violation && subject.is_violation())
      orders_.best_rank = std::min(orders_.best_rank, witness.rank);
  }
  // Vertices are numbered within their lanes, so other lanes must start the analysis afresh.
  if (base_.graph_lanes == answers_.size() && exists(SearchFolder(start.folder).graph_folder())) {
    obligations_done_ = base_.obligations_done;
    begin(Phase::link, 1);
  } else {
    begin(start.from ? Phase::load : Phase::search);
  }
}

double Conductor::work(double now) {
  now_ = now;
  while (const auto message = transport_.receive(transport_.topology().coordinator())) {
    deliver(message->words());
    if (open_ == 0 && !trails_) conclude_wave();
    if (trails_ && trails_->done()) commit();
    if (result_) return now;
  }
  if (open_ == 0 && !trails_ && now >= wave_due_) send_wave();
  return open_ == 0 && !trails_ ? wave_due_ : now + longest_wave_gap;
}

void Conductor::on_status(Address from, Status&& status) {
  if (!status.error.empty()) throw Failure(status.error);
  answers_[from] = std::move(status);
  awaited_[from] = false;
  --open_;
}

void Conductor::send_wave() {
  const Topology& topology = transport_.topology();
  for (Address lane = 0; lane < topology.lanes(); ++lane)
    transport_.send(lane, encode(topology.coordinator(), orders_));
  open_ = topology.lanes();
  awaited_.assign(open_, true);
  wave_sent_ = now_;
}

void Conductor::dismiss() {
  orders_.phase = Phase::exit;
  send_wave();
}

std::uint64_t Conductor::total(std::uint64_t Status::*field) const {
  std::uint64_t sum = 0;
  for (const Status& status : answers_) sum += status.*field;
  return sum;
}

void Conductor::conclude_wave() {
  for (const Status& status : answers_) orders_.best_rank = std::min(orders_.best_rank, status.best_rank);
  const bool quiet = quiescence_.quiet_after(answers_);
  // Polling takes about a fiftieth of the time that the orders have stood, so a phase ends that much late.
  const double gap = std::clamp((now_ - orders_given_) / 50, 0.0001, longest_wave_gap);
  wave_due_ = quiescence_.suspected() ? now_ : now_ + gap;

  // A checkpoint that has to read spilled nodes can be slow; it may take no more than a tenth of the time.
  const bool may_be_slow = analysing() || total(&Status::unsettled) > 0;
  const double interval = std::max(start_.budget.checkpoint_seconds, may_be_slow ? 10 * checkpoint_cost_ : 0);
  const std::optional<Ending> ending = reason_to_end();
  if (orders_.save) {
    gather();
  } else if (orders_.paused) {
    orders_.save = quiet;
    orders_.save_graph = analysing() && ending_ <= Ending::interrupted;
  } else if (ending && orders_.phase == Phase::load) {
    base_.ending = Ending::interrupted;
    finish(base_);
  } else if (ending) {
    pause(*ending);
  } else if (quiet) {
    next_phase();
  } else if (orders_.phase != Phase::load && !quiescence_.suspected() && now_ - committed_ >= interval) {
    pause(Ending::running);
  }
}

bool Conductor::covered() const {
  const auto fired = [&](TransitionId id) {
    const auto in = [&](const std::vector<std::uint8_t>& marks) {
      return !marks.empty() && marks[index_of(id)] != 0;
    };
    return in(base_.results.fired) || std::ranges::any_of(answers_, in, &Status::fired);
  };
  return !options_.until_covered.empty() &&
         std::ranges::all_of(options_.until_covered,
                             [&](const auto& group) { return std::ranges::any_of(group, fired); });
}

std::optional<Ending> Conductor::reason_to_end() const {
  if (std::ranges::any_of(answers_, &Status::outgrown)) return Ending::outgrown;
  if (orders_.phase != Phase::load && ((orders_.best_rank != unlimited && !options_.shortest) || covered())) {
    return Ending::found;
  }
  if (interrupted_ || (start_.budget.seconds > 0 && now_ >= start_.budget.seconds))
    return Ending::interrupted;
  return std::nullopt;
}

void Conductor::begin(Phase phase, std::uint32_t argument) {
  ++orders_.epoch;
  orders_.phase = phase;
  orders_.argument = argument;
  quiescence_.forget();
  wave_due_ = orders_given_ = now_;
}

void Conductor::pause(Ending ending) {
  ending_ = ending;
  orders_.paused = true;
  quiescence_.forget();
  wave_due_ = orders_given_ = now_;
}

void Conductor::next_phase() {
  switch (orders_.phase) {
    case Phase::load:
      base_.results.counters["loading.microseconds"] += microseconds(committed_ = now_);
      return begin(Phase::search);
    case Phase::search: return after_search();
    case Phase::link: return analyse_from(obligations_done_);
    case Phase::reach: return begin(Phase::judge, orders_.argument);
    case Phase::judge: return analyse_from(orders_.argument + 1);
    case Phase::spread: return begin(Phase::prune);
    case Phase::prune: {
      const std::uint64_t before = std::exchange(alive_, total(&Status::alive));
      if (alive_ == 0) return pause(Ending::exhausted);
      return begin(alive_ != before ? Phase::spread : Phase::trace);
    }
    case Phase::trace: {
      const auto lane = std::ranges::find_if(answers_, [](const Status& status) { return status.alive > 0; });
      return begin(Phase::walk, lane - answers_.begin());
    }
    default: return pause(Ending::exhausted);
  }
}

void Conductor::after_search() {
  if (total(&Status::unsettled) > 0) return begin(Phase::search);
  if (orders_.best_rank != unlimited) return pause(Ending::found);
  if (std::ranges::any_of(answers_, &Status::limited) || scouts_only(options_)) return pause(Ending::limit);
  // A finite tree has no cycle.
  if (!needs_graph(start_.job) || !has_owners(start_.job)) return pause(Ending::exhausted);
  begin(Phase::link);
}

// Obligations come first, since the search for cycles drops vertices.
void Conductor::analyse_from(std::uint32_t obligation) {
  obligations_done_ = obligation;
  if (obligation < options_.obligations.size()) return begin(Phase::reach, obligation);
  alive_ = total(&Status::alive);
  if (start_.job.model.recurrence != none<PredicateId> && alive_ > 0) return begin(Phase::spread);
  pause(Ending::exhausted);
}

std::vector<WorkerFigures> Conductor::worker_figures() const {
  std::vector<WorkerFigures> workers(transport_.topology().workers());
  for (Address lane = 0; lane < answers_.size(); ++lane) {
    const WorkerFigures& part = answers_[lane].figures;
    WorkerFigures& sum = workers[transport_.topology().worker_of(lane)];
    sum.expanded += part.expanded;
    sum.stolen += part.stolen;
    sum.bytes_sent += part.bytes_sent;
    sum.memory_bytes += part.memory_bytes;
    sum.solver_microseconds += part.solver_microseconds;
  }
  return workers;
}

void Conductor::gather() {
  // Parcels that were under way during the pause may have brought a reason to end.
  if (const auto reason = reason_to_end(); reason && *reason != Ending::interrupted) ending_ = *reason;
  Checkpoint checkpoint{.number = base_.number + ++checkpoints_,
                        .ending = ending_,
                        .results = base_.results,
                        .segments = base_.segments,
                        .workers = worker_figures(),
                        .transport = transport_.name(),
                        .seconds = base_.seconds + now_,
                        .earlier_seconds = base_.seconds,
                        .graph_lanes = orders_.save_graph ? static_cast<std::uint32_t>(answers_.size()) : 0,
                        .obligations_done = obligations_done_};
  for (Address lane = 0; lane < answers_.size(); ++lane) {
    const Snapshot snapshot = *std::exchange(answers_[lane].snapshot, std::nullopt);
    checkpoint.results.merge(snapshot.results);
    checkpoint.segments.push_back(
        {database_name(start_, transport_.topology().worker_of(lane)), lane, snapshot.stored});
    checkpoint.frontier.insert(checkpoint.frontier.end(), snapshot.frontier.begin(), snapshot.frontier.end());
  }
  qualify(start_.job, checkpoint.results);
  gathered_ = std::move(checkpoint);
  trails_.emplace(start_, transport_, gathered_);
}

void Conductor::commit() {
  trails_.reset();
  commit_(gathered_);
  if (ending_ != Ending::running) return finish(std::move(gathered_));
  orders_.paused = orders_.save = false;
  quiescence_.forget();
  checkpoint_cost_ = now_ - orders_given_;
  ++base_.results.counters["checkpoints.periodic"];
  base_.results.counters["checkpoints.microseconds"] += microseconds(checkpoint_cost_);
  wave_due_ = committed_ = now_;
}

void Conductor::finish(Checkpoint checkpoint) {
  result_ = std::move(checkpoint);
  dismiss();
}

Progress Conductor::progress() const {
  Progress progress{.activity = activity(orders_),
                    .seconds = now_,
                    .states = base_.results.states + total(&Status::states),
                    .edges = base_.results.edges + total(&Status::edges),
                    .frontier = total(&Status::frontier),
                    .checkpoint_age = now_ - committed_,
                    .workers = worker_figures()};
  constexpr double overdue = 2;
  if (open_ == 0 || now_ - wave_sent_ < overdue) return progress;
  progress.awaited_seconds = now_ - wave_sent_;
  for (Address lane = 0; lane < awaited_.size(); ++lane) {
    const std::uint32_t worker = transport_.topology().worker_of(lane);
    if (awaited_[lane] && (progress.awaited.empty() || progress.awaited.back() != worker))
      progress.awaited.push_back(worker);
  }
  return progress;
}

}  // namespace trawl
