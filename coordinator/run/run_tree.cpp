#include "coordinator/run/run_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "common/errors.hpp"
#include "common/node/layout.hpp"
#include "coordinator/export/words.hpp"
#include "coordinator/run/stored_search.hpp"
#include "coordinator/run/tree_labels.hpp"
#include "worker/eval/evaluating_stepper.hpp"
#include "worker/search/plan.hpp"
#include "worker/search/stored_nodes.hpp"

namespace trawl {
namespace {

using Cut = TreeNode::Cut;
using Words = std::vector<Word>;

struct StoredNode {
  NodeId id = no_node;
  Words words;
  StoredNode* parent = nullptr;
  std::vector<StoredNode*> children;
  /// In the tree.
  std::optional<std::size_t> place;
};

/// The store holds only the nodes that were kept, and nothing of the steps between them. So each is expanded
/// again, and each of its outcomes is either found among its stored children or explained.
class TreeBuilder {
 public:
  TreeBuilder(const StoredSearch& search, std::size_t limit)
      : search_(search),
        model_(search.job.model),
        options_(search.job.options),
        limit_(limit),
        format_(node_format(model_)),
        executor_(model_, options_.merge),
        stepper_(make_evaluating_stepper(model_, options_.merge)) {}

  RunTree build() {
    load();
    expand(origin_, {executor_.evaluator().zero()});
    for (; !waiting_.empty(); waiting_.pop_front()) visit(*waiting_.front().first, waiting_.front().second);
    for (const auto& [place, cover] : merges_) tree_.nodes[place].cut->into = cover->place;
    if (truncated_)
      tree_.notes.push_back(fmt::format("only the first {} are shown", counted(limit_, "node")));
    if (renamed_)
      tree_.notes.emplace_back("below a node whose clocks were widened, unknowns start afresh as #0, #1");
    return std::move(tree_);
  }

 private:
  void load() {
    std::vector<std::pair<NodeId, NodeId>> links;
    StoredNodes(search_.folder, search_.job, search_.last.segments)
        .for_each([&](NodeId id, NodeId parent, std::span<const Word> words) {
          StoredNode& node = stored_[id] = {id, {words.begin(), words.end()}};
          if (has_owners(search_.job)) by_key_[key_of(node.words)].push_back(&node);
          links.emplace_back(id, parent);
          return true;
        });
    for (const auto& [id, parent] : links) {
      StoredNode& node = stored_.at(id);
      node.parent = parent == no_node ? &origin_ : &stored_.at(parent);
      node.parent->children.push_back(&node);
    }
  }

  [[nodiscard]] Words key_of(const Words& node) const {
    const auto key = format_.key(node.data());
    return {key.begin(), key.end()};
  }

  /// The texts of the predicates of `filter` that the node can satisfy.
  std::vector<std::string> satisfied(std::string_view filter, const StoredNode& node) {
    std::vector<std::string> texts;
    for (const FilterSpec& spec : options_.filters) {
      for (std::size_t i = 0; spec.name == filter && i < spec.arguments.size(); ++i) {
        const auto id = PredicateId(spec.arguments[i]);
        if (stepper_->satisfies(id, node.words.data())) texts.push_back(model_.predicates[id].text);
      }
    }
    return texts;
  }

  std::optional<Cut> reason_to_stop(const StoredNode& node, std::uint64_t depth) {
    if (depth >= options_.max_depth) return Cut{"depth", fmt::format("the limit is {}", options_.max_depth)};
    if (const auto avoided = satisfied("avoid", node); !avoided.empty()) return Cut{"avoid", avoided[0]};
    const auto holds_it = [&](const NodeRange& range) {
      return static_cast<Word>(node.id) - static_cast<Word>(range.first) < range.count;
    };
    if (std::ranges::any_of(search_.last.frontier, holds_it)) {
      return Cut{"stop", search_.last.ending == Ending::limit   ? "the search reached its limit"
                         : search_.last.ending == Ending::found ? "the search had found what it sought"
                                                                : "the search was interrupted"};
    }
    return std::nullopt;
  }

  void visit(StoredNode& node, const NamedContext& full) {
    TreeNode& shown = tree_.nodes[*node.place];
    shown.marks = satisfied("observe", node);
    for (std::string& text : satisfied("reach", node)) shown.marks.push_back(std::move(text));
    shown.cut = reason_to_stop(node, shown.depth);
    if (shown.cut) return;
    const StoredNode* cover = successor_of(node);
    if (cover == nullptr) return expand(node, full);
    shown.cut = Cut{"merge", "its values lie within a later node's"};
    merges_.emplace_back(*node.place, cover);
  }

  /// A search need not expand a stored node once a later one covers it.
  const StoredNode* successor_of(const StoredNode& node) {
    if (!node.children.empty() || !format_.symbolic() || options_.merge != Merge::subsume ||
        options_.needs_depths()) {
      return nullptr;
    }
    for (const StoredNode* rival : by_key_[key_of(node.words)]) {
      if (rival != &node && stepper_->covers(rival->words.data(), node.words.data())) return rival;
    }
    return nullptr;
  }

  /// Stored contexts find the children. Contexts that keep their whole paths give the labels.
  void expand(StoredNode& node, NamedContext full) {
    Evaluator& evaluator = executor_.evaluator();
    const std::size_t move = node.place ? 1 : 0;
    const Context packed = node.place ? evaluator.unpack(node.words.data()) : evaluator.zero();
    const Outcomes outcomes = executor_.run(move, packed);
    if (node.place) note_dead_end(packed, outcomes, tree_.nodes[*node.place]);
    std::vector<Outcome> told = executor_.run(move, full.context).list;
    const auto alike = [&](const Outcome& a, const Outcome& b) {
      return a.faulted == b.faulted && executor_.fired(a) == executor_.fired(b);
    };
    if (!std::ranges::equal(told, outcomes.list, alike)) {
      renamed_ = true;
      full = {packed};
      told = outcomes.list;
    }
    for (std::size_t i = 0, siblings = 0; i < told.size(); ++i) {
      if (tree_.nodes.size() >= limit_) {
        truncated_ = true;
        if (node.place) tree_.nodes[*node.place].cut = Cut{"export", "it has more children"};
        return;
      }
      TreeNode child{node.place, node.place ? tree_.nodes[*node.place].depth + 1 : 0};
      child.move = executor_.move_to(outcomes.list, i);
      NamedContext next = label_step(executor_, full, std::move(told[i]), child);
      child.cut = outcomes.list[i].faulted
                      ? Cut{"fault", "the step ends in an error"}
                      : settle(node, evaluator.pack(outcomes.list[i].context), siblings++, std::move(next));
      tree_.nodes.push_back(std::move(child));
    }
  }

  void note_dead_end(const Context& context, const Outcomes& outcomes, TreeNode& shown) {
    if (outcomes.endless != none<RoutineId>) shown.findings.emplace_back("a step loops for ever");
    if (model_.deadlock == none<SiteId>) return;
    const Value stuck = executor_.evaluator().deadlock(context, outcomes);
    if (!stuck.is_false())
      shown.findings.emplace_back(outcomes.list.empty() ? "deadlock" : "deadlock for some values");
  }

  /// What became of the child that is about to join the tree. Empty if the search kept it.
  std::optional<Cut> settle(StoredNode& parent, const Words& child, std::size_t elder_siblings,
                            NamedContext full) {
    const auto width = std::ranges::find(options_.filters, "width", &FilterSpec::name);
    if (width != options_.filters.end() && std::cmp_greater_equal(elder_siblings, width->arguments[0])) {
      return Cut{"width", fmt::format("the limit is {}", width->arguments[0])};
    }
    for (StoredNode* stored : parent.children) {
      if (stored->place || stored->words != child) continue;
      stored->place = tree_.nodes.size();
      waiting_.emplace_back(stored, std::move(full));
      return std::nullopt;
    }
    if (const StoredNode* cover = cover_of(parent, child)) {
      merges_.emplace_back(tree_.nodes.size(), cover);
      return Cut{"merge",
                 cover->words == child ? "equal to another node" : "its values lie within another node's"};
    }
    if (search_.last.ending != Ending::exhausted) return Cut{"stop", "the search ended without storing it"};
    return Cut{"filter", "a filter removed it"};
  }

  const StoredNode* cover_of(const StoredNode& parent, const Words& child) {
    const Words key = key_of(child);
    std::vector<const StoredNode*> ancestors;
    if (carries_ancestors(search_.job)) {
      for (const StoredNode* node = &parent; node != &origin_; node = node->parent) {
        if (key_of(node->words) == key) ancestors.push_back(node);
      }
    }
    const std::vector<const StoredNode*>& rivals = has_owners(search_.job) ? by_key_[key] : ancestors;
    auto found = std::ranges::find(rivals, child, &StoredNode::words);
    if (found == rivals.end() && format_.symbolic() && options_.merge == Merge::subsume) {
      found = std::ranges::find_if(rivals, [&](const StoredNode* rival) {
        return stepper_->covers(rival->words.data(), child.data());
      });
    }
    return found == rivals.end() ? nullptr : *found;
  }

  const StoredSearch& search_;
  const Model& model_;
  const SearchOptions& options_;
  std::size_t limit_;
  NodeFormat format_;
  Executor executor_;
  std::unique_ptr<Stepper> stepper_;

  std::map<NodeId, StoredNode> stored_;
  StoredNode origin_;  // The parent of the nodes at depth 0.
  std::map<Words, std::vector<const StoredNode*>> by_key_;

  RunTree tree_;
  std::deque<std::pair<StoredNode*, NamedContext>> waiting_;
  std::vector<std::pair<std::size_t, const StoredNode*>> merges_;
  bool truncated_ = false;
  bool renamed_ = false;
};

}  // namespace

RunTree tree_of(const StoredRun& run, std::size_t limit) {
  const StoredSearch search(run);
  if (search.last.results.states > max_tree_source) {
    throw InputError(fmt::format(
        "error: run {} has {}, and a tree is made from {} at most. Export its model instead, which explores "
        "no "
        "more than is shown",
        run.folder().name(), counted(search.last.results.states, "state"), grouped(max_tree_source)));
  }
  RunTree tree = TreeBuilder(search, limit).build();
  tree.model = run.record().request.import.path;
  tree.run = run.folder().name();
  if (run.record().request.reduce != "none") {
    tree.notes.emplace_back(
        "the run used reductions, so steps may be merged or left out, and values that no guard reads may "
        "show "
        "as 0; --reduce none keeps all");
  }
  return tree;
}

}  // namespace trawl
