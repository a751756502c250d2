#include "worker/trace/shorten.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "common/node/layout.hpp"

namespace trawl {
namespace {

using Node = std::vector<Word>;
using Nodes = std::vector<Node>;

/// Numbers distinct nodes in the order in which they are added.
class NodeIndex {
 public:
  static constexpr std::uint32_t absent = UINT32_MAX;

  [[nodiscard]] std::uint32_t size() const { return starts_.size() - 1; }
  std::span<const Word> operator[](std::uint32_t number) const {
    return {words_.data() + starts_[number], words_.data() + starts_[number + 1]};
  }
  [[nodiscard]] std::uint32_t find(std::span<const Word> node) const { return slots_[slot_of(node)]; }

  /// Whether it is new.
  bool add(std::span<const Word> node) {
    const std::size_t slot = slot_of(node);
    if (slots_[slot] != absent) return false;
    slots_[slot] = size();
    words_.insert(words_.end(), node.begin(), node.end());
    starts_.push_back(words_.size());
    if (2 * size() > slots_.size()) {
      slots_.assign(4 * slots_.size(), absent);
      for (std::uint32_t number = 0; number < size(); ++number) slots_[slot_of((*this)[number])] = number;
    }
    return true;
  }

  [[nodiscard]] std::size_t bytes() const { return words_.size() * sizeof(Word); }

 private:
  [[nodiscard]] std::size_t slot_of(std::span<const Word> node) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot =
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(node.data()), node.size_bytes()});
    for (slot &= mask; slots_[slot] != absent && !std::ranges::equal((*this)[slots_[slot]], node);) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  std::vector<Word> words_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, absent);
};

/// What makes a node as good an end for a path as the one that it has.
struct OtherEnds {
  SiteId reporting = none<SiteId>;
  std::function<bool(std::span<const Word>)> accepts;
};

/// Cuts detours out of one path by breadth-first searches from its nodes. The path's first node stays; if
/// that is empty, it stands for the start, whose children are the nodes at depth 0.
class Cutter {
 public:
  Cutter(const Job& job, Stepper& stepper, OtherEnds ends)
      : format_(node_format(job.model)), stepper_(&stepper), ends_(std::move(ends)) {
    for (const FilterSpec& filter : job.options.filters) {
      if (filter.name == "avoid")
        avoided_.insert(avoided_.end(), filter.arguments.begin(), filter.arguments.end());
    }
  }

  Nodes cut(Nodes path, std::int64_t budget) {
    path_ = std::move(path);
    budget_ = budget;
    // A shallow bug is found from the start; a deep one's path loses its detours, small ones first.
    bool shortest = pass(budget / 3, 1);
    for (std::int64_t reach = 1; !shortest && reach < budget_; reach *= 6) shortest = pass(reach, SIZE_MAX);
    return std::move(path_);
  }

 private:
  /// The way from a node of the path to a later one, or to another end.
  struct Shortcut {
    Nodes nodes;
    std::size_t to = 0;
    /// No way from that node to an end is shorter than this one with the rest of the path.
    bool best = false;
  };
  struct Visit {
    std::uint32_t parent;
    std::uint32_t depth;
  };
  /// The last step of a shortcut, and the length of the way to an end through it.
  struct Landing {
    std::uint32_t parent = 0;
    Node node;
    std::size_t to = 0;
    std::size_t length = 0;
  };

  /// Takes up to `jumps` shortcuts, each found with `reach` expansions. True if the path is now a shortest
  /// one.
  bool pass(std::int64_t reach, std::size_t jumps) {
    index_path();
    Nodes shorter{path_[0]};
    std::size_t at = 0;
    bool shortest = false;
    for (; at + 1 < path_.size() && budget_ > 0 && jumps > 0 && !shortest; --jumps) {
      Shortcut found = search_from(at, std::min(reach, budget_));
      shortest = at == 0 && found.best;
      std::ranges::move(found.nodes, std::back_inserter(shorter));
      at = found.to;
    }
    std::move(path_.begin() + static_cast<std::ptrdiff_t>(at) + 1, path_.end(), std::back_inserter(shorter));
    path_ = std::move(shorter);
    return shortest;
  }

  void index_path() {
    on_path_ = {};
    places_.clear();
    for (std::size_t place = path_.size(); place-- > 1;) {
      if (on_path_.add(path_[place])) places_.push_back(place);
    }
    budget_ -= std::ssize(path_) / 4;
  }

  Shortcut search_from(std::size_t from, std::int64_t reach) {
    constexpr std::size_t max_bytes = std::size_t{256} << 20;
    const std::size_t end = path_.size() - 1;
    seen_ = {};
    seen_.add(path_[from]);
    visits_ = {{0, 0}};
    best_ = {0, path_[from + 1], from + 1, end - from};
    for (std::uint32_t next = 0; reach > 0 && seen_.bytes() < max_bytes; ++next, --reach, --budget_) {
      if (next == seen_.size() || visits_[next].depth >= best_.length) return shortcut(true);
      expand(next);
      const auto is_end = [&](const Finding& finding) { return finding.site == ends_.reporting; };
      if (next > 0 && std::ranges::any_of(out_.findings, is_end)) {
        offer(visits_[next].parent, seen_[next], end);
      }
      for (const Word* record = out_.children.begin(); record != out_.children.end();) {
        const std::span<const Word> child = format_.words(record + 1);
        record += 1 + child.size();
        const bool is_new = seen_.add(child);
        if (is_new) visits_.push_back({next, visits_[next].depth + 1});
        // A cycle ends in the node that the search began with.
        if (!is_new && seen_.find(child) != 0) continue;
        if (const std::uint32_t known = on_path_.find(child); known != NodeIndex::absent) {
          if (places_[known] > from) offer(next, child, places_[known]);
        }
        if (ends_.accepts && ends_.accepts(child)) offer(next, child, end);
      }
    }
    return shortcut(false);
  }

  Shortcut shortcut(bool best) {
    Nodes nodes{std::move(best_.node)};
    for (std::uint32_t at = best_.parent; at != 0; at = visits_[at].parent) {
      nodes.emplace_back(seen_[at].begin(), seen_[at].end());
    }
    std::ranges::reverse(nodes);
    return {std::move(nodes), best_.to, best};
  }

  void expand(std::uint32_t number) {
    out_.clear();
    const std::span<const Word> node = seen_[number];
    if (node.empty()) return stepper_->initial(0, out_);
    const auto is_avoided = [&](std::uint32_t id) {
      return stepper_->satisfies(PredicateId{id}, node.data());
    };
    const Parent parent{node.data(), 0};
    if (std::ranges::none_of(avoided_, is_avoided)) stepper_->expand({&parent, 1}, out_);
  }

  /// Of two equally good shortcuts the longer is taken, since it moves the pass on further.
  void offer(std::uint32_t parent, std::span<const Word> node, std::size_t to) {
    const std::size_t length = visits_[parent].depth + path_.size() - to;
    if (length < best_.length || (length == best_.length && to > best_.to)) {
      best_ = {parent, {node.begin(), node.end()}, to, length};
    }
  }

  NodeFormat format_;
  Stepper* stepper_;
  OtherEnds ends_;
  std::vector<std::uint32_t> avoided_;
  std::int64_t budget_ = 0;

  Nodes path_;
  NodeIndex on_path_;
  std::vector<std::size_t> places_;  // The last place in the path of each node of `on_path_`.

  NodeIndex seen_;
  std::vector<Visit> visits_;
  Landing best_;
  Expansion out_;
};

Nodes cut_from_start(Nodes nodes, Cutter cutter, std::int64_t budget) {
  nodes.emplace(nodes.begin());
  nodes = cutter.cut(std::move(nodes), budget);
  nodes.erase(nodes.begin());
  return nodes;
}

/// The cycle keeps one accepting node. The stem may then enter it anywhere.
NodePath shorten_lasso(NodePath lasso, const Job& job, Stepper& stepper, std::int64_t budget) {
  const auto entry = lasso.nodes.begin() + static_cast<std::ptrdiff_t>(lasso.cycle_start);
  const auto accepting = std::find_if(entry, lasso.nodes.end(), [&](const Node& node) {
    return stepper.satisfies(job.model.recurrence, node.data());
  });
  if (accepting == lasso.nodes.end()) return lasso;
  Nodes cycle(accepting, lasso.nodes.end());
  cycle.insert(cycle.end(), entry, accepting + 1);
  cycle = Cutter(job, stepper, {}).cut(std::move(cycle), budget / 2);
  cycle.pop_back();

  NodeIndex on_cycle;
  for (const Node& node : cycle) on_cycle.add(node);
  const auto enters = [&](std::span<const Word> node) { return on_cycle.find(node) != NodeIndex::absent; };
  Nodes stem(lasso.nodes.begin(), std::find_if(lasso.nodes.begin(), accepting, enters) + 1);
  stem = cut_from_start(std::move(stem), Cutter(job, stepper, {.accepts = enters}), budget / 2);
  std::ranges::rotate(cycle, std::ranges::find(cycle, stem.back()));
  stem.pop_back();
  if (stem.size() + cycle.size() > lasso.nodes.size()) return lasso;
  NodePath shorter{.cycle_start = stem.size()};
  shorter.nodes = std::move(stem);
  std::ranges::move(cycle, std::back_inserter(shorter.nodes));
  return shorter;
}

}  // namespace

NodePath shorten(NodePath path, const Subject& subject, const Job& job, Stepper& stepper,
                 std::uint64_t budget, bool keep_end) {
  const auto work = static_cast<std::int64_t>(budget);
  if (path.nodes.empty()) return path;
  if (subject.kind == Subject::Kind::cycle) {
    // A symbolic cycle may close through a cover, which comparing words cannot see.
    if (node_format(job.model).symbolic()) return path;
    return shorten_lasso(std::move(path), job, stepper, work);
  }
  OtherEnds ends;
  if (subject.kind == Subject::Kind::site && !keep_end) ends.reporting = SiteId{subject.id};
  if (subject.kind == Subject::Kind::predicate && !keep_end) {
    ends.accepts = [&](std::span<const Word> node) {
      return stepper.satisfies(PredicateId{subject.id}, node.data());
    };
  }
  path.nodes = cut_from_start(std::move(path.nodes), Cutter(job, stepper, std::move(ends)), work);
  path.cycle_start = path.nodes.size();
  return path;
}

}  // namespace trawl
