#include "worker/search/graph/node_ids.hpp"

#include "storage/take_words.hpp"

namespace trawl {

void NodeIds::add(Word first, std::uint32_t count) {
  if (count >= UINT32_MAX - count_) {
    throw Failure("more than 4 billion states of a graph on one thread; resume with more threads");
  }
  if (runs_.empty() || runs_.back().id + (count_ - runs_.back().index) != first)
    runs_.push_back({count_, first});
  count_ += count;
}

void NodeIds::write(WordBuffer& out) const {
  out.push(runs_.size());
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    out.push(runs_[i].id);
    out.push((i + 1 < runs_.size() ? runs_[i + 1].index : count_) - runs_[i].index);
  }
}

NodeIds NodeIds::read(std::span<const Word>& words) {
  NodeIds ids;
  const std::span<const Word> runs = take_list(words, 2);
  for (std::size_t i = 0; i < runs.size(); i += 2) ids.add(runs[i], runs[i + 1]);
  return ids;
}

}  // namespace trawl
