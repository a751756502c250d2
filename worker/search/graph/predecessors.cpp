#include "worker/search/graph/predecessors.hpp"

#include <algorithm>

namespace trawl {
namespace {

template <class Visit>
void for_edges_into(EdgeLog& edges, std::size_t low, std::size_t high, Visit visit) {
  edges.for_each([&](std::span<const Word> words) {
    for (std::size_t i = 0; i < words.size(); i += 2) {
      if (words[i] >= low && words[i] < high) visit(words[i], words[i + 1]);
    }
  });
}

}  // namespace

// A counting sort. It writes all over its arrays, so it reads the log once for each stretch that fits in
// memory.
Predecessors::Predecessors(EdgeLog& edges, std::uint32_t vertices, std::size_t max_bytes,
                           const std::filesystem::path& folder)
    : first_(vertices + 1, max_bytes / 4, folder), sources_(edges.size(), max_bytes / 4 * 3, folder) {
  for (std::size_t low = 0; low < vertices; low += first_.window()) {
    for_edges_into(edges, low, low + first_.window(),
                   [&](Word target, Word /*source*/) { ++first_[target]; });
  }
  std::uint64_t sum = 0;
  for (std::size_t vertex = 0; vertex <= vertices; ++vertex) first_[vertex] = sum += first_.get(vertex);

  // Until its sources are placed, a vertex's entry is the end of them.
  std::uint64_t placed = 0;
  for (std::size_t low = 0, high = 0; low < vertices; low = high) {
    std::uint64_t end = first_.get(high++);
    while (high < vertices && high - low < first_.window() &&
           first_.get(high) - placed <= sources_.window()) {
      end = first_.get(high++);
    }
    for_edges_into(edges, low, high, [&](Word target, Word source) { sources_[--first_[target]] = source; });
    placed = end;
  }
}

}  // namespace trawl
