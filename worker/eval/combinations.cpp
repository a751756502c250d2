// Parallel composition: which groups of a meeting make one outcome.
#include <algorithm>

#include "worker/eval/meetings.hpp"

namespace trawl {

/// Goes through the sets of groups that share no child, and to which no finished group could be added.
/// A group is chosen or not when the walk comes to the first of its children.
class Meetings::Combinations {
 public:
  Combinations(Meetings& owner, const Meeting& meeting)
      : owner_(owner),
        meeting_(meeting),
        children_(meeting.at->count),
        needs_all_(meeting.at->stmt->kind == StmtKind::together && meeting.at->id == 0),
        options_(owner.new_ids()),
        first_(owner.new_ids(1, 0)),
        next_(owner.new_ids(children_ + 1, 0)),
        chosen_(owner.new_ids(children_, no_way)),
        used_(owner.new_ids(children_, 0)) {
    list_options();
  }

  void add_to(Ids& results) {
    for (std::uint32_t child = 0; !owner_.overflows(meeting_);) {
      if (child == children_) {
        emit(results);
      } else if (advance(child)) {
        ++child;
        next_[child] = first_[child];
        continue;
      }
      if (child-- == 0) return;
      if (chosen_[child] != no_way) occupy(chosen_[child], false);
      chosen_[child] = no_way;
    }
  }

 private:
  [[nodiscard]] std::span<const std::uint32_t> members(std::uint32_t group) const {
    return owner_.ids(meeting_.groups[group].members);
  }
  [[nodiscard]] std::uint32_t child_of(std::uint32_t way) const { return owner_.ways_[way].child; }
  [[nodiscard]] std::uint32_t first_child(std::uint32_t group) const {
    std::uint32_t first = children_;
    for (const std::uint32_t way : members(group)) first = std::min(first, child_of(way));
    return first;
  }
  [[nodiscard]] bool is_free(std::uint32_t group) const {
    return std::ranges::none_of(members(group), [&](std::uint32_t way) { return used_[child_of(way)] != 0; });
  }
  [[nodiscard]] bool is_finished(std::uint32_t group) const {
    const std::uint32_t way = meeting_.groups[group].way;
    return way != no_way && !owner_.waits(way);
  }
  void occupy(std::uint32_t group, bool used) {
    for (const std::uint32_t way : members(group)) used_[child_of(way)] = used;
  }

  void list_options() {
    Ids& groups = owner_.new_ids();
    for (std::uint32_t group = 0; group < meeting_.groups.size(); ++group) {
      if (meeting_.groups[group].way != no_way) groups.push_back(group);
    }
    std::ranges::sort(groups, {}, [&](std::uint32_t group) { return std::pair(first_child(group), group); });
    auto group = groups.begin();
    for (std::uint32_t child = 0; child < children_; ++child) {
      bool may_stay_out = !needs_all_;
      for (; group != groups.end() && first_child(*group) == child; ++group) {
        if (owner_.ending(meeting_.groups[*group].way) == PathEnd::done) options_.push_back(*group);
        if (*group < meeting_.singles && is_finished(*group)) may_stay_out = false;
      }
      if (may_stay_out) options_.push_back(no_way);
      first_.push_back(options_.size());
    }
  }

  bool advance(std::uint32_t child) {
    if (used_[child] != 0) return next_[child]++ == first_[child];
    while (next_[child] < first_[child + 1]) {
      const std::uint32_t group = options_[next_[child]++];
      if (group == no_way) return true;
      if (!is_free(group)) continue;
      occupy(group, true);
      chosen_[child] = group;
      return true;
    }
    return false;
  }

  void emit(Ids& results) {
    Ids& ways = owner_.new_ids();
    for (std::size_t group = meeting_.singles; group < meeting_.groups.size(); ++group) {
      if (is_finished(group) && is_free(group)) return;
    }
    for (const std::uint32_t group : chosen_) {
      if (group != no_way) append(ways, members(group));
    }
    if (ways.empty() && !needs_all_) return;
    const std::uint32_t merged = owner_.merge(meeting_, append(owner_.ids_, ways));
    if (merged != no_way) results.push_back(merged);
  }

  Meetings& owner_;
  const Meeting& meeting_;
  std::uint32_t children_;
  bool needs_all_;
  Ids& options_;  // The groups that start at each child; `no_way` leaves the child out.
  Ids& first_;
  Ids& next_;
  Ids& chosen_;
  Ids& used_;
};

void Meetings::combine(const Meeting& meeting, Ids& results) { Combinations(*this, meeting).add_to(results); }

}  // namespace trawl
