#include "worker/search/graph.hpp"

#include <algorithm>
#include <array>

#include "common/node/records.hpp"

namespace trawl {
namespace {

/// The place of a token that has yet to come to a vertex twice.
constexpr Word seeking = UINT64_MAX;

Address lane_in(Word vertex) { return vertex >> 32; }
std::uint32_t index_in(Word vertex) { return static_cast<std::uint32_t>(vertex); }

}  // namespace

void NodeIds::add(NodeId id) {
  if (runs_.empty() ||
      static_cast<Word>(runs_.back().second) + (count_ - runs_.back().first) != static_cast<Word>(id)) {
    runs_.emplace_back(count_, id);
  }
  ++count_;
}

NodeId NodeIds::operator[](std::uint32_t index) const {
  const auto run =
      std::prev(std::ranges::upper_bound(runs_, index, {}, &std::pair<std::uint32_t, NodeId>::first));
  return NodeId{static_cast<Word>(run->second) + (index - run->first)};
}

Graph::Graph(const Job& job, RecordFormat format, Stepper& stepper, VisitedSet& nodes, const NodeIds& ids,
             Exchange& exchange, Results& results)
    : job_(job),
      format_(format),
      stepper_(stepper),
      nodes_(nodes),
      ids_(ids),
      exchange_(exchange),
      results_(results),
      vertices_(nodes.size()) {}

std::size_t Graph::memory_bytes() const {
  return least_bytes(vertices_.size()) + (unsorted_.size() + sources_.size()) * (sizeof(Edge) + sizeof(Word));
}

bool Graph::satisfies(PredicateId predicate, std::uint32_t index) {
  scratch_.clear();
  nodes_.append_node(index, scratch_);
  return stepper_.satisfies(predicate, scratch_.begin());
}

void Graph::include(std::uint32_t index) {
  if (vertices_[index].alive) return;
  vertices_[index].alive = true;
  ++alive_;
  queue_.push_back(index);
}

void Graph::mark(std::uint32_t index) {
  if (vertices_[index].marked) return;
  vertices_[index].marked = true;
  queue_.push_back(index);
}

void Graph::drop(std::uint32_t index) {
  vertices_[index].alive = false;
  --alive_;
  // Only a marked vertex was counted by its predecessors.
  if (vertices_[index].marked) queue_.push_back(index);
}

void Graph::seed_links() {
  const PredicateId recurrence = job_.model.recurrence;
  for (std::uint32_t index = 0; index < vertices_.size(); ++index) {
    vertices_[index].accepting = recurrence != none<PredicateId> && satisfies(recurrence, index);
    const auto obliged = [&](const Obligation& obligation) { return satisfies(obligation.when, index); };
    if (vertices_[index].accepting || std::ranges::any_of(job_.options.obligations, obliged)) include(index);
  }
}

void Graph::seed_marks(std::uint32_t argument) {
  if (first_source_.empty()) sort_edges();
  for (std::uint32_t index = 0; index < vertices_.size(); ++index) {
    Vertex& vertex = vertices_[index];
    vertex.marked = false;
    vertex.successors = 0;
    if (!vertex.alive) continue;
    if (phase_ == Phase::spread ? vertex.accepting
                                : satisfies(job_.options.obligations[argument].goal, index)) {
      mark(index);
    }
  }
}

void Graph::judge(std::uint32_t obligation) {
  for (std::uint32_t index = 0; index < vertices_.size(); ++index) {
    const Vertex& vertex = vertices_[index];
    if (vertex.alive && vertex.successors == 0 &&
        satisfies(job_.options.obligations[obligation].when, index)) {
      return results_.offer({Subject::Kind::obligation, obligation}, {.stored = ids_[index], .rank = index});
    }
  }
}

void Graph::begin(Phase phase, std::uint32_t argument) {
  phase_ = phase;
  if (phase == Phase::link) seed_links();
  if (phase == Phase::spread || phase == Phase::reach) seed_marks(argument);
  if (phase == Phase::judge) judge(argument);
  if (phase == Phase::prune) {
    for (std::uint32_t index = 0; index < vertices_.size(); ++index) {
      if (vertices_[index].alive && vertices_[index].successors == 0) drop(index);
    }
  }
  if (phase == Phase::walk && argument == exchange_.self()) {
    walk(std::ranges::find_if(vertices_, [](const Vertex& vertex) { return vertex.alive; }) -
             vertices_.begin(),
         seeking);
  }
}

bool Graph::work() {
  if (queue_.empty()) return false;
  if (phase_ == Phase::link) {
    link_some();
  } else {
    tell_predecessors();
  }
  return true;
}

void Graph::link_some() {
  const std::size_t count = std::min<std::size_t>(queue_.size(), format_.node.symbolic() ? 16 : 128);
  scratch_.clear();
  for (std::size_t i = 0; i < count; ++i, queue_.pop_front()) {
    scratch_.push(name(queue_.front()));
    nodes_.append_node(queue_.front(), scratch_);
  }
  const RecordFormat labelled{format_.node};
  std::vector<Parent> parents;
  for (const Word* record : Records(labelled, scratch_.words())) parents.push_back({record + 1, record[0]});
  step_.clear();
  stepper_.expand(parents, step_);
  if (!format_.has_depth()) return exchange_.route(format_, step_.children.words());
  scratch_.clear();
  for (const Word* record : Records(labelled, step_.children.words())) {
    scratch_.append(std::array{record[0], Word{0}});
    scratch_.append(format_.node.words(record + 1));
  }
  exchange_.route(format_, scratch_.words());
}

void Graph::take_edges(std::span<const Word> records) {
  indices_.clear();
  nodes_.locate(records, true, indices_);
  auto target = indices_.begin();
  for (const Word* record : Records(format_, records)) {
    if (*target != VisitedSet::absent) {
      unsorted_.push_back({*target, lane_in(record[0]), index_in(record[0])});
      include(*target);
    } else {
      // Beyond a limit, or a cover that the solver could not confirm a second time.
      ++results_.counters["open.steps that leave the stored graph"];
    }
    ++target;
  }
}

void Graph::sort_edges() {
  first_source_.resize(vertices_.size() + 1);
  for (const Edge& edge : unsorted_) ++first_source_[edge.target];
  for (std::size_t i = 1; i < first_source_.size(); ++i) first_source_[i] += first_source_[i - 1];
  sources_.resize(unsorted_.size());
  for (; !unsorted_.empty(); unsorted_.pop_back()) {
    const Edge& edge = unsorted_.back();
    sources_[--first_source_[edge.target]] = Word{edge.source_lane} << 32 | edge.source;
  }
}

void Graph::tell_predecessors() {
  for (int count = 0; count < 512 && !queue_.empty(); ++count, queue_.pop_front()) {
    const std::uint32_t index = queue_.front();
    for (std::size_t i = first_source_[index]; i < first_source_[index + 1]; ++i) {
      WordBuffer& outbox = exchange_.outbox(lane_in(sources_[i]));
      outbox.push(index_in(sources_[i]));
      if (phase_ != Phase::prune) outbox.push(name(index));
    }
  }
}

void Graph::take(const Parcel& parcel) {
  const auto words = parcel.words;
  switch (parcel.kind) {
    case Parcel::Kind::edges: return take_edges(words);
    case Parcel::Kind::token: return walk(words[0], words[1]);
    case Parcel::Kind::lasso: return collect(words);
    case Parcel::Kind::visits:
      for (std::size_t i = 0; i < words.size(); i += 2) {
        Vertex& vertex = vertices_[words[i]];
        if (!vertex.alive) continue;
        if (vertex.successors++ == 0) vertex.successor = words[i + 1];
        mark(words[i]);
      }
      return;
    default:
      for (const Word index : words) {
        if (vertices_[index].alive && --vertices_[index].successors == 0) drop(index);
      }
  }
}

// The first lap sets `walked` until it meets a vertex again. The second clears it, and reports each node.
void Graph::walk(std::uint32_t index, Word place) {
  for (;;) {
    Vertex& vertex = vertices_[index];
    if (place == seeking && vertex.walked) place = 0;
    if (place != seeking) {
      WordBuffer piece;
      piece.append(std::array{place++, static_cast<Word>(ids_[index]), Word{!vertex.walked}});
      nodes_.append_node(index, piece);
      exchange_.send(0, Parcel::Kind::lasso, piece.words());
      if (!vertex.walked) return;
    }
    vertex.walked = place == seeking;
    index = index_in(vertex.successor);
    if (lane_in(vertex.successor) != exchange_.self()) {
      return exchange_.send(lane_in(vertex.successor), Parcel::Kind::token, std::array{Word{index}, place});
    }
  }
}

// A piece is its place, its id, whether it is the last, and its node. The last is the first node again.
void Graph::collect(std::span<const Word> piece) {
  cycle_[piece[0]].assign(piece.begin() + 1, piece.end());
  if (piece[2] != 0) cycle_length_ = piece[0];
  if (cycle_length_ == 0 || cycle_.size() <= cycle_length_) return;

  // The node that was stored earliest has about the shortest stem.
  Word entry = 0;
  const auto stored = [&](Word place) { return NodeId{cycle_[place][0]}; };
  for (Word place = 1; place < cycle_length_; ++place) {
    if (index_in_segment(stored(place)) < index_in_segment(stored(entry))) entry = place;
  }
  Witness lasso{.stored = stored(entry), .rank = cycle_length_};
  for (Word step = 1; step <= cycle_length_; ++step) {
    const std::vector<Word>& next = cycle_[(entry + step) % cycle_length_];
    lasso.tail.insert(lasso.tail.end(), next.begin() + 2, next.end());
  }
  results_.offer({Subject::Kind::cycle}, std::move(lasso));
}

}  // namespace trawl
