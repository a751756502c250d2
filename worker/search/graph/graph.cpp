#include "worker/search/graph/graph.hpp"

#include <algorithm>
#include <array>

#include "common/node/records.hpp"
#include "storage/search_folder.hpp"
#include "storage/take_words.hpp"
#include "worker/search/explorer.hpp"

namespace trawl {
namespace {

/// The place of a token that has yet to come to a vertex twice.
constexpr Word seeking = UINT64_MAX;

/// Hundredths of the room. Nodes are loaded from the disk before the predecessors are sorted, in their place.
constexpr std::size_t vertices_share = 30;
constexpr std::size_t predecessors_share = 45;
constexpr std::size_t edges_share = 10;
constexpr std::size_t successors_share = 10;
constexpr std::size_t queue_share = 5;

/// A checkpoint has four bits for each vertex.
constexpr std::uint32_t saved_in_a_word = 16;
enum SavedBit : std::uint8_t { alive_bit = 1, linked_bit = 2, accepting_bit = 4 };

Address lane_in(Word vertex) { return vertex >> 32; }
std::uint32_t index_in(Word vertex) { return static_cast<std::uint32_t>(vertex); }

}  // namespace

Graph::Graph(const Start& start, Explorer& explorer, Stepper& stepper, Exchange& exchange, NodeWriter& store,
             std::size_t max_bytes, bool restored)
    : start_(start),
      job_(start.job),
      format_(explorer.context().format),
      stepper_(stepper),
      exchange_(exchange),
      results_(explorer.results()),
      ids_(explorer.take_ids()) {
  if (auto set = explorer.take_visited();
      !restored && !set->spilled() && set->memory_bytes(0) <= max_bytes / 2) {
    nodes_ = nodes_in_memory(format_, std::move(set));
  }
  room_ = max_bytes - (nodes_ ? nodes_->memory_bytes() : 0);
  if (!nodes_) {
    explorer.sync();
    nodes_ =
        nodes_on_disk({start, exchange.self(), exchange.lanes(), store, [&] { return explorer.make_set(); }},
                      ids_, room_ / 100 * predecessors_share);
  }
  edges_.emplace(SearchFolder(start.folder).graph_folder(), start.from ? start.from->number : 0,
                 exchange.self(), room_ / 100 * edges_share);
  if (restored) {
    restore();
  } else {
    find_origins();
  }
  queue_.emplace(ids_.size(), room_ / 100 * queue_share, start.folder);
}

std::size_t Graph::memory_bytes() const {
  return nodes_->memory_bytes() + edges_->memory_bytes() + vertices_->memory_bytes() +
         queue_->memory_bytes() + (predecessors_ ? predecessors_->memory_bytes() : 0);
}

std::filesystem::path Graph::file_of(std::uint64_t checkpoint) const {
  return SearchFolder(start_.folder).graph_folder() /
         ("vertices-" + std::to_string(checkpoint) + "-" + std::to_string(exchange_.self()));
}

void Graph::save(std::uint64_t checkpoint) {
  nodes_->settle(add_edge_);
  WordBuffer words;
  ids_.write(words);
  edges_->save(words);
  words.room(ids_.size() / saved_in_a_word + 1);
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const Vertex vertex = vertices_->get(index);
    if (index % saved_in_a_word == 0) words.push(0);
    const bool needs_no_link = vertex.linked || phase_ != Phase::link;
    const Word bits =
        vertex.alive * alive_bit | needs_no_link * linked_bit | vertex.accepting * accepting_bit;
    words.end()[-1] |= bits << index % saved_in_a_word * 4;
  }
  make_folder(file_of(checkpoint).parent_path());
  write_sealed(file_of(checkpoint), words.words(), Durability::synced);
  // The two checkpoints before this one are the newest and the older until it is committed.
  remove_path(file_of(checkpoint - 3));
}

void Graph::restore() {
  const std::filesystem::path path = file_of(start_.from->number);
  const std::optional<WordBuffer> file = read_sealed(path);
  if (!file)
    throw Failure(path.string() + " is missing; remove its folder to analyse the stored states afresh");
  std::span<const Word> words = file->words();
  ids_ = NodeIds::read(words);
  edges_->restore(words);
  words = take_words(words, (Word{ids_.size()} + saved_in_a_word - 1) / saved_in_a_word);
  vertices_.emplace(ids_.size(), room_ / 100 * vertices_share, start_.folder);
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const Word bits = words[index / saved_in_a_word] >> index % saved_in_a_word * 4;
    (*vertices_)[index] = {.alive = (bits & alive_bit) != 0,
                           .linked = (bits & linked_bit) != 0,
                           .accepting = (bits & accepting_bit) != 0};
    alive_ += bits & alive_bit;
  }
}

bool Graph::satisfies(PredicateId predicate, std::uint32_t index) {
  scratch_.clear();
  nodes_->append_node(index, scratch_);
  return stepper_.satisfies(predicate, scratch_.begin());
}

void Graph::include(std::uint32_t index) {
  if (vertices_->get(index).alive) return;
  (*vertices_)[index].alive = true;
  ++alive_;
  enqueue(index);
}

void Graph::mark(std::uint32_t index) {
  if (vertices_->get(index).marked) return;
  (*vertices_)[index].marked = true;
  enqueue(index);
}

void Graph::drop(std::uint32_t index) {
  (*vertices_)[index].alive = false;
  --alive_;
  // Only a marked vertex was counted by its predecessors.
  if (vertices_->get(index).marked) enqueue(index);
}

void Graph::find_origins() {
  vertices_.emplace(ids_.size(), room_ / 100 * vertices_share, start_.folder);
  const PredicateId recurrence = job_.model.recurrence;
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const bool accepting = recurrence != none<PredicateId> && satisfies(recurrence, index);
    const auto obliged = [&](const Obligation& obligation) { return satisfies(obligation.when, index); };
    const bool alive = accepting || std::ranges::any_of(job_.options.obligations, obliged);
    (*vertices_)[index] = {.alive = alive, .accepting = accepting};
    alive_ += alive;
  }
}

// Only what the origins lead to needs edges. Nodes on disk are all linked, in order, since their edges are
// known too late to say which.
void Graph::seed_links() {
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const Vertex vertex = vertices_->get(index);
    if (vertex.linked) continue;
    if (vertex.alive) {
      enqueue(index);
    } else if (nodes_->on_disk()) {
      include(index);
    }
  }
}

void Graph::seed_marks(std::uint32_t argument) {
  if (!predecessors_) {
    nodes_->settle(add_edge_);
    predecessors_.emplace(*edges_, ids_.size(), room_ / 100 * predecessors_share, start_.folder);
  }
  if (phase_ == Phase::trace)
    first_successor_.emplace(ids_.size(), room_ / 100 * successors_share, start_.folder);
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    if (!vertices_->get(index).alive) continue;
    Vertex& vertex = (*vertices_)[index];
    vertex.marked = false;
    vertex.successors = 0;
    if (phase_ == Phase::reach ? satisfies(job_.options.obligations[argument].goal, index)
                               : vertex.accepting) {
      mark(index);
    }
  }
}

void Graph::judge(std::uint32_t obligation) {
  for (std::uint32_t index = 0; index < ids_.size(); ++index) {
    const Vertex vertex = vertices_->get(index);
    if (vertex.alive && vertex.successors == 0 &&
        satisfies(job_.options.obligations[obligation].when, index)) {
      return results_.offer({Subject::Kind::obligation, obligation}, {.stored = ids_[index], .rank = index});
    }
  }
}

void Graph::begin(Phase phase, std::uint32_t argument) {
  phase_ = phase;
  queue_next_ = queue_end_ = 0;
  switch (phase) {
    case Phase::link: return seed_links();
    case Phase::judge: return judge(argument);
    case Phase::prune:
      for (std::uint32_t index = 0; index < ids_.size(); ++index) {
        if (const Vertex vertex = vertices_->get(index); vertex.alive && vertex.successors == 0) drop(index);
      }
      return;
    case Phase::walk:
      for (std::uint32_t index = 0; argument == exchange_.self() && index < ids_.size(); ++index) {
        if (vertices_->get(index).alive) return walk(index, seeking);
      }
      return;
    case Phase::reach:
    case Phase::spread:
    case Phase::trace: return seed_marks(argument);
    default: return;
  }
}

bool Graph::work() {
  if (queue_next_ == queue_end_) return false;
  if (phase_ == Phase::link) {
    link_some();
  } else {
    tell_predecessors();
  }
  return true;
}

void Graph::link_some() {
  scratch_.clear();
  for (int left = format_.node.symbolic() ? 16 : 128; left > 0 && queue_next_ < queue_end_; --left) {
    const std::uint32_t index = dequeue();
    (*vertices_)[index].linked = true;
    scratch_.push(name(index));
    nodes_->append_node(index, scratch_);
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

void Graph::add_edge(std::uint32_t target, Word source) {
  if (target == VisitedSet::absent) {
    // Beyond a limit, or a cover that the solver could not confirm a second time.
    ++results_.counters["open.steps that leave the stored graph"];
    return;
  }
  edges_->add(target, source);
  if (!nodes_->on_disk()) include(target);
}

void Graph::tell_predecessors() {
  for (int left = 512; left > 0 && queue_next_ < queue_end_; --left) {
    const std::uint32_t index = dequeue();
    predecessors_->for_each(index, [&](Word source) {
      WordBuffer& outbox = exchange_.outbox(lane_in(source));
      outbox.push(index_in(source));
      if (phase_ != Phase::prune) outbox.push(name(index));
    });
  }
}

void Graph::take(const Parcel& parcel) {
  const auto words = parcel.words;
  switch (parcel.kind) {
    case Parcel::Kind::edges: return nodes_->locate(words, add_edge_);
    case Parcel::Kind::token: return walk(words[0], words[1]);
    case Parcel::Kind::lasso: return collect(words);
    case Parcel::Kind::visits:
      for (std::size_t i = 0; i < words.size(); i += 2) {
        if (!vertices_->get(words[i]).alive) continue;
        if ((*vertices_)[words[i]].successors++ == 0 && phase_ == Phase::trace) {
          (*first_successor_)[words[i]] = words[i + 1];
        }
        mark(words[i]);
      }
      return;
    default:
      for (const Word index : words) {
        if (vertices_->get(index).alive && --(*vertices_)[index].successors == 0) drop(index);
      }
  }
}

// The first lap sets `walked` until it meets a vertex again. The second clears it, and reports each node.
void Graph::walk(std::uint32_t index, Word place) {
  for (;;) {
    Vertex& vertex = (*vertices_)[index];
    if (place == seeking && vertex.walked) place = 0;
    if (place != seeking) {
      WordBuffer piece;
      piece.append(std::array{place++, static_cast<Word>(ids_[index]), Word{!vertex.walked}});
      nodes_->append_node(index, piece);
      exchange_.send(0, Parcel::Kind::lasso, piece.words());
      if (!vertex.walked) return;
    }
    vertex.walked = place == seeking;
    const Word successor = first_successor_->get(index);
    index = index_in(successor);
    if (lane_in(successor) != exchange_.self()) {
      return exchange_.send(lane_in(successor), Parcel::Kind::token, std::array{Word{index}, place});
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
