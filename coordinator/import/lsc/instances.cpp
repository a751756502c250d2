#include "coordinator/import/lsc/instances.hpp"

#include <algorithm>
#include <iterator>

namespace trawl::lsc {

Instances Instances::from(std::int64_t first) {
  Instances set;
  set.edges_ = {std::max<std::int64_t>(first, 0)};
  return set;
}

Instances Instances::between(std::int64_t first, std::int64_t last) { return from(first) & ~from(last + 1); }

bool Instances::contains(std::int64_t number) const {
  return (std::ranges::upper_bound(edges_, number) - edges_.begin()) % 2 == 1;
}

std::optional<std::int64_t> Instances::size() const {
  if (edges_.size() % 2 == 1) return std::nullopt;
  std::int64_t count = 0;
  for (std::size_t i = 0; i < edges_.size(); i += 2) count += edges_[i + 1] - edges_[i];
  return count;
}

Instances Instances::operator~() const {
  Instances rest = *this;
  if (contains(0)) {
    rest.edges_.erase(rest.edges_.begin());
  } else {
    rest.edges_.insert(rest.edges_.begin(), 0);
  }
  return rest;
}

Instances Instances::operator&(const Instances& other) const {
  std::vector<std::int64_t> candidates;
  std::ranges::set_union(edges_, other.edges_, std::back_inserter(candidates));
  Instances common;
  for (const std::int64_t edge : candidates) {
    const bool was_inside = common.edges_.size() % 2 == 1;
    if ((contains(edge) && other.contains(edge)) != was_inside) common.edges_.push_back(edge);
  }
  return common;
}

std::string Instances::text() const {
  std::string text;
  for (std::size_t i = 0; i < edges_.size(); i += 2) {
    text += (i == 0 ? "" : ",") + std::to_string(edges_[i]);
    if (i + 1 == edges_.size()) {
      text += "..";
    } else if (edges_[i + 1] > edges_[i] + 1) {
      text += ".." + std::to_string(edges_[i + 1] - 1);
    }
  }
  return text;
}

}  // namespace trawl::lsc
