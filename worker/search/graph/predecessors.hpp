#pragma once

#include "partition/paged_array.hpp"
#include "worker/search/graph/edge_log.hpp"

namespace trawl {

/// The sources of the edges in a log, grouped by target. What exceeds `max_bytes` is in scratch files.
class Predecessors {
 public:
  Predecessors(EdgeLog& edges, std::uint32_t vertices, std::size_t max_bytes,
               const std::filesystem::path& folder);

  template <class Visit>
  void for_each(std::uint32_t vertex, Visit visit) {
    const std::uint64_t end = first_.get(vertex + 1);
    for (std::uint64_t i = first_.get(vertex); i < end; ++i) visit(sources_.get(i));
  }
  [[nodiscard]] std::size_t memory_bytes() const { return first_.memory_bytes() + sources_.memory_bytes(); }

 private:
  /// The sources of vertex i are from `first_[i]` up to `first_[i + 1]`.
  PagedArray<std::uint64_t> first_;
  PagedArray<Word> sources_;
};

}  // namespace trawl
