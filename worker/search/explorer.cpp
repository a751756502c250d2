#include "worker/search/explorer.hpp"

#include <algorithm>
#include <array>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "partition/spilling_set.hpp"
#include "worker/eval/value_bytes.hpp"
#include "worker/search/plan.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {
namespace {

std::uint32_t used_bytes(const Model& model) {
  const auto layout = Layout::of(model);
  std::uint32_t bits = 1;
  for (const VarId id : model.variables.ids()) {
    const Variable& variable = model.variables[id];
    const Field& field = layout->fields[id];
    if (variable.role != Role::scratch) bits = std::max(bits, field.offset + field.bits * variable.cells());
  }
  return (bits + 7) / 8;
}

/// This lane's part of what is left of a limit.
std::uint64_t share(std::uint64_t limit, std::uint64_t used, const Exchange& exchange) {
  if (limit == unlimited) return unlimited;
  const std::uint64_t left = limit - std::min(limit, used);
  return left / exchange.lanes() + (exchange.self() < left % exchange.lanes());
}

/// Children then mostly stay with their parent's owner. It needs enough values for the lanes to even out.
void divide_by(VarId divider, const Model& model, Exchange& exchange) {
  constexpr std::int64_t least_for_each_lane = 64;
  if (divider == none<VarId> || model.variables[divider].range.high < least_for_each_lane * exchange.lanes())
    return;
  if (const auto layout = Layout::of(model)) {
    const Field& field = layout->fields[divider];
    exchange.own_by(field.offset / 64, ~Word{0} >> (64 - field.bits) << field.offset % 64);
  }
}

std::size_t batch_size(const SearchOptions& options, RecordFormat format) {
  // Other orders mean what they say only node by node.
  if (options.order != "bfs" || options.max_nodes != unlimited) return 1;
  return format.node.symbolic() ? 16 : std::clamp<std::size_t>(1024 / format.node.fixed_words, 16, 192);
}

}  // namespace

Explorer::Explorer(const Start& start, Stepper& stepper, Exchange& exchange, NodeWriter& store,
                   std::size_t max_bytes)
    : job_(start.job),
      format_(record_format(job_)),
      stepper_(stepper),
      exchange_(exchange),
      context_{job_, stepper, format_, results_},
      filters_(make_filters(context_)),
      spill_(std::filesystem::path(start.folder) / ("spill-" + std::to_string(exchange.self())), format_),
      journal_(store, (start.from ? start.from->segments.size() : 0) + exchange.self(), format_),
      batch_(batch_size(job_.options, format_)),
      step_share_(share(job_.options.max_steps, start.from ? start.from->results.expanded : 0, exchange)),
      node_share_(share(job_.options.max_nodes, start.from ? start.from->results.states : 0, exchange)) {
  // A later cover is deeper, a filter may refuse it, and the analyses of a graph need every node's children.
  skips_superseded_ = has_owners(job_) && format_.node.symbolic() && !format_.has_depth() &&
                      !needs_graph(job_) &&
                      std::ranges::count(job_.options.filters, "avoid", &FilterSpec::name) == 0;
  const std::size_t frontier_bytes = has_owners(job_) ? max_bytes / 8 : max_bytes;
  if (has_owners(job_)) {
    visited_ = make_spilling_set(format_, spill_, max_bytes - frontier_bytes, [this] { return make_set(); });
    for (const auto& filter : filters_) divide_by(filter->divider(), job_.model, exchange);
    if (start.from) visited_->expect(start.from->results.states / exchange.lanes());
    if (!format_.node.symbolic() && !format_.has_depth()) recent_.emplace(format_.node.fixed_words);
  }
  if (job_.options.order == "bfs") {
    frontier_ = make_queue(format_, spill_, frontier_bytes);
    return;
  }
  const auto order = orders().find(job_.options.order);
  if (order == orders().end()) throw Failure("this program has no search order named " + job_.options.order);
  frontier_ = make_ordered_frontier(format_, spill_, frontier_bytes, order->second,
                                    job_.options.seed + exchange.self(), [this](const Word* node) {
                                      std::int64_t sum = 0;
                                      for (const auto& filter : filters_) sum += filter->weight(node);
                                      return sum;
                                    });
}

std::unique_ptr<VisitedSet> Explorer::make_set() const {
  if (!format_.node.symbolic()) return make_concrete_set(format_, used_bytes(job_.model));
  if (job_.options.merge != Merge::subsume) return make_symbolic_set(format_, nullptr);
  return make_symbolic_set(
      format_, [this](const Word* cover, const Word* node) { return stepper_.covers(cover, node); },
      read_pins);
}

void Explorer::add_initial_nodes() {
  // The depth wraps round to 0 in its children.
  const std::array origin{static_cast<Word>(no_node), ~Word{0}};
  expansion_.clear();
  stepper_.initial(label_of(origin.data()), expansion_);
  for (const auto& filter : filters_) filter->inspect(expansion_);
  send_children();
}

bool Explorer::limited() const { return results_.expanded >= step_share_ || results_.states >= node_share_; }

void Explorer::expand(std::span<const Word> records, Expansion& expansion) {
  parents_.clear();
  for (const Word* record : Records(format_, records)) {
    parents_.push_back({record + format_.header_words, label_of(record)});
  }
  if (skips_superseded_)
    std::erase_if(parents_, [&](const Parent& parent) { return visited_->superseded(parent.node); });
  for (const auto& filter : filters_) filter->select(parents_);
  expansion.clear();
  stepper_.expand(parents_, expansion);
  for (const auto& filter : filters_) filter->inspect(expansion);
}

bool Explorer::expand_batch() {
  if (!has_nodes() || limited()) return false;
  const auto began = std::chrono::steady_clock::now();
  expand(frontier_->take(std::min(slow_ ? 1 : batch_, step_share_ - results_.expanded)), expansion_);
  // Hard questions to the solver come in runs, and the lane must still hear when to stop.
  slow_ = format_.node.symbolic() && std::chrono::steady_clock::now() - began > std::chrono::milliseconds(20);
  results_.expanded += parents_.size();
  results_.edges += expansion_.child_count;
  send_children();
  return true;
}

void Explorer::send_children() {
  if (recent_) recent_->drop_known(expansion_.children);
  const Records children(RecordFormat{format_.node},
                         std::span(expansion_.children.begin(), expansion_.children.end()));
  std::span<const Word> records = expansion_.children.words();
  if (format_.has_depth()) {
    deepened_.clear();
    for (const Word* child : children) {
      const Word* parent = record_of(child[0]);
      deepened_.push(parent[0]);
      deepened_.push(parent[1] + 1);
      deepened_.append(format_.node.words(child + 1));
    }
    records = deepened_.words();
  } else {
    for (Word* child : children) child[0] = *record_of(child[0]);
  }
  if (visited_ && exchange_.lanes() > 1) {
    exchange_.route(format_, records);
  } else {
    admit(records);
  }
}

void Explorer::admit(std::span<const Word> candidates) {
  if (visited_) {
    visited_->admit(candidates, admitted_);
  } else {
    admitted_.fresh.append(candidates);
  }
  enqueue_admitted();
}

void Explorer::settle() {
  if (!visited_) return;
  visited_->settle(admitted_);
  enqueue_admitted();
}

void Explorer::enqueue_admitted() {
  enqueue(admitted_.fresh, false);
  enqueue(admitted_.lowered, true);
  auto former_depth = admitted_.former_depths.begin();
  for (const Word* record : Records(format_, admitted_.lowered.words())) uncount(record, *former_depth++);
  admitted_.clear();
}

// A node that is met again at a lower depth counts once, and so do its edges, whatever the schedule.
void Explorer::uncount(const Word* record, std::uint32_t former_depth) {
  if (results_.per_depth.size() <= former_depth) results_.per_depth.resize(former_depth + 1);
  --results_.per_depth[former_depth];
  if (former_depth >= job_.options.max_depth || job_.options.shortest) return;
  expand({record, format_.size(record)}, recount_);
  results_.edges -= recount_.child_count;
}

void Explorer::enqueue(WordBuffer& records, bool again) {
  if (records.empty()) return;
  const std::uint64_t count = journal_.enter(records);
  if (!again) {
    results_.states += count;
    note_ids(records.words());
  }
  for (const auto& filter : filters_) filter->admitted(records.words(), again);
  frontier_->add(records.words());
}

void Explorer::note_ids(std::span<const Word> records) {
  if (!visited_ || !needs_graph(job_)) return;
  for (const Word* record : Records(format_, records)) ids_.add(NodeId{record[0]});
}

void Explorer::restore(std::span<const Word> records) {
  visited_->restore(records, admitted_);
  note_ids(admitted_.fresh.words());
  admitted_.clear();
}

void Explorer::borrow(std::span<const Word> records) {
  stolen_ += count_records(format_, records);
  frontier_->add(records);
}

void Explorer::lend_to_thieves() {
  // Concrete nodes cost so little that only a good many are worth a message.
  const std::uint64_t kept = limited() ? 0 : format_.node.symbolic() ? 1 : 2 * batch_;
  constexpr std::uint64_t largest_loan = 2048;
  while (exchange_.has_thief() && frontier_->size() > kept) {
    exchange_.lend(frontier_->take(std::min((frontier_->size() + 1) / 2, largest_loan)));
  }
}

Status Explorer::status() const {
  Status status{.outgrown = context_.outgrown,
                .limited = has_nodes() && limited(),
                .best_rank = context_.best_rank,
                .states = results_.states,
                .edges = results_.edges,
                .frontier = frontier_->size(),
                .unsettled = visited_ ? visited_->unsettled() : 0};
  status.figures.expanded = results_.expanded;
  status.figures.stolen = stolen_;
  status.figures.memory_bytes = frontier_->memory_bytes() + (visited_ ? visited_->memory_bytes(0) : 0);
  return status;
}

Snapshot Explorer::save() {
  settle();
  journal_.sync();
  Snapshot snapshot{results_, journal_.count()};
  frontier_->list(snapshot.frontier);
  return snapshot;
}

}  // namespace trawl
