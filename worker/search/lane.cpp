#include "worker/search/lane.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "worker/search/ancestry.hpp"
#include "worker/search/plan.hpp"
#include "worker/search/swarm.hpp"

namespace trawl {
namespace {

std::unique_ptr<Stepper> make_lane_stepper(const Workshop& workshop, Address self, const Poll& orders) {
  const Job& job = workshop.start.job;
  auto stepper = make_search_stepper(workshop.start, workshop.steppers, workshop.old_steps, self,
                                     [&orders] { return orders.phase == Phase::search; });
  if (!carries_ancestors(job)) return stepper;
  return with_ancestry(std::move(stepper), node_format(job.model), job.options.merge);
}

Parcel::Kind outbox_kind(Phase phase) {
  switch (phase) {
    case Phase::load: return Parcel::Kind::restored;
    case Phase::search: return Parcel::Kind::candidates;
    case Phase::link: return Parcel::Kind::edges;
    case Phase::prune: return Parcel::Kind::removals;
    default: return Parcel::Kind::visits;
  }
}

std::size_t probe_bytes(const Workshop& workshop) {
  return workshop.start.job.options.probe ? workshop.bytes_per_lane / 8 : 0;
}

}  // namespace

Lane::Lane(const Workshop& workshop, Address self)
    : workshop_(workshop),
      job_(workshop.start.job),
      stepper_(make_lane_stepper(workshop, self, orders_)),
      exchange_(workshop.transport, self, *this),
      explorer_(workshop.start, *stepper_, exchange_, workshop.store,
                workshop.bytes_per_lane - probe_bytes(workshop)),
      scouting_(job_.options.probe || scouts_only(job_.options)),
      checkpoint_(workshop.start.from ? workshop.start.from->number : 0) {
  orders_.paused = true;
}

bool Lane::work() {
  bool busy = false;
  // Bounded, so that a lane in a flood of parcels still gets to answer its poll.
  for (int count = 0; count < 64 && !finished(); ++count) {
    const auto message = workshop_.transport.receive(exchange_.self());
    if (!message) break;
    deliver(message->words());
    busy = true;
  }
  if (finished()) return false;

  const bool working = !orders_.paused && !halted();
  const bool blocked = working && exchange_.congested();
  const bool advanced = working && !blocked && advance();
  if (advanced && !answer_due_) {
    exchange_.send_full();
  } else {
    // What this lane sends itself may give it work, so it is idle only if there was none.
    const bool fed = !exchange_.outbox(exchange_.self()).empty();
    exchange_.flush();
    idle_ = !advanced && !blocked && !fed;
    busy = busy || fed;
  }
  if (std::exchange(answer_due_, false)) answer();
  return busy || advanced;
}

// A lane that has found what ends the search need not wait to be told.
bool Lane::halted() {
  const FilterContext& context = explorer_.context();
  return context.outgrown || (context.best_rank != unlimited && !job_.options.shortest);
}

bool Lane::advance() {
  switch (orders_.phase) {
    case Phase::load: return loader_ && loader_->work();
    case Phase::search: return scouts_only(job_.options) ? advance_scout() : search();
    default: return graph_->work();
  }
}

bool Lane::search() {
  const bool expanded = explorer_.expand_batch();
  explorer_.lend_to_thieves();
  if (!expanded && !explorer_.limited()) exchange_.ask_for_work();
  if (expanded && scouting_) probe_if_due();
  return expanded;
}

// The exhaustive search gets a head start, since its counterexamples are short. The probe then takes half of
// the first second, in which most bugs are found, and a seventh of the rest.
void Lane::probe_if_due() {
  const auto now = std::chrono::steady_clock::now();
  const double elapsed = std::chrono::duration<double>(now - started_).count() - 0.003;
  if (probing_.count() >= std::min(elapsed / 2, 0.36 + elapsed / 7)) return;
  advance_scout();
  probing_ += std::chrono::steady_clock::now() - now;
}

bool Lane::advance_scout() {
  if (!scouting_) return false;
  if (!scout_) {
    const auto& from = workshop_.start.from;
    const std::uint64_t seed =
        (job_.options.seed << 24) + (from ? from->segments.size() : 0) + exchange_.self();
    if (swarm_of(job_.options) != nullptr) {
      scout_ = make_swarm(job_, *stepper_, seed, workshop_.bytes_per_lane);
    } else if (seeks_goals(job_.options)) {
      scout_ = make_goal_seeker(job_, workshop_.steppers, exchange_.self(), exchange_.lanes());
    } else if (scouts_only(job_.options)) {
      scout_ = make_jumper(job_, *stepper_, seed);
    } else {
      // What a probe's solver leaves open says nothing about the exhaustive search.
      probe_stepper_ = workshop_.steppers.make();
      scout_ = make_probe(job_, *probe_stepper_, seed, probe_bytes(workshop_));
    }
  }
  const Scout::Outcome outcome = scout_->advance(explorer_.results());
  if (outcome == Scout::Outcome::found) explorer_.context().best_rank = unlimited - 1;
  for (const auto& [subject, witness] : explorer_.results().witnesses) {
    explorer_.context().outgrown |=
        subject.kind == Subject::Kind::site && outgrows(job_.model, SiteId{subject.id});
  }
  if (outcome != Scout::Outcome::going) {
    scouting_ = false;
    scout_.reset();
  }
  return true;
}

void Lane::on_poll(const Poll& poll) {
  const bool new_phase = poll.epoch != orders_.epoch;
  orders_ = poll;
  answer_due_ = true;
  auto& best_rank = explorer_.context().best_rank;
  best_rank = std::min(best_rank, poll.best_rank);
  if (!new_phase || finished()) return;
  exchange_.begin(poll.epoch, outbox_kind(poll.phase));
  begin_phase();
  for (const WordBuffer& message : std::exchange(early_, {})) deliver(message.words());
}

void Lane::begin_phase() {
  const Start& start = workshop_.start;
  if (orders_.phase == Phase::load) {
    loader_.emplace(start, exchange_, explorer_.frontier());
  } else if (orders_.phase != Phase::search) {
    scout_.reset();
    if (!graph_) {
      graph_.emplace(start, explorer_, *stepper_, exchange_, workshop_.store, workshop_.bytes_per_lane,
                     orders_.argument == 1);
    }
    graph_->begin(orders_.phase, orders_.argument);
  } else if (std::exchange(searched_, true)) {
    explorer_.settle();
  } else {
    loader_.reset();
    started_ = std::chrono::steady_clock::now();
    if (exchange_.self() == 0 && !start.from && !scouts_only(job_.options)) explorer_.add_initial_nodes();
  }
}

void Lane::on_parcel(Address from, const Parcel& parcel) {
  if (parcel.kind == Parcel::Kind::trail) return follow_trail(from, parcel.words);
  if (parcel.epoch > orders_.epoch) return early_.push_back(encode(from, parcel));
  if (!exchange_.accept(from, parcel)) return;
  switch (parcel.kind) {
    case Parcel::Kind::candidates: return explorer_.admit(parcel.words);
    case Parcel::Kind::restored: return explorer_.restore(parcel.words);
    case Parcel::Kind::loan: return explorer_.borrow(parcel.words);
    default: return graph_->take(parcel);
  }
}

void Lane::follow_trail(Address asker, std::span<const Word> question) {
  if (!archivist_) archivist_.emplace(workshop_.start, exchange_.self(), exchange_.lanes(), workshop_.store);
  const WordBuffer reply = archivist_->answer(question);
  workshop_.transport.send(
      asker, encode(exchange_.self(), Parcel{.kind = Parcel::Kind::trail, .words = reply.words()}));
}

void Lane::answer() {
  if (orders_.save) ++checkpoint_;
  if (orders_.save && orders_.save_graph) graph_->save(checkpoint_);
  Counters counters;
  stepper_->count(counters);
  std::optional<Snapshot> snapshot;
  const auto fired = stepper_->fired();
  if (orders_.save) {
    snapshot = explorer_.save();
    snapshot->results.merge({.fired = {fired.begin(), fired.end()}, .counters = counters});
  }
  Status status = explorer_.status();
  status.snapshot = std::move(snapshot);
  status.sent = exchange_.sent();
  status.received = exchange_.received();
  status.idle = idle_;
  status.alive = graph_ ? graph_->alive() : 0;
  status.figures.bytes_sent = exchange_.bytes_sent();
  status.figures.solver_microseconds = counters["solver.z3_microseconds"];
  status.figures.memory_bytes +=
      (graph_ ? graph_->memory_bytes() : 0) + (scout_ ? scout_->memory_bytes() : 0);
  if (!job_.options.until_covered.empty()) status.fired.assign(fired.begin(), fired.end());
  workshop_.transport.send(workshop_.transport.topology().coordinator(), encode(exchange_.self(), status));
}

}  // namespace trawl
