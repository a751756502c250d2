#include "tests/support/explored_tree.hpp"

#include <algorithm>
#include <map>

#include "common/node/layout.hpp"
#include "tests/support/seeds.hpp"
#include "worker/eval/evaluating_stepper.hpp"

namespace trawl::testing {
namespace {

using Node = std::vector<Word>;

class Explorer {
 public:
  Explorer(const Model& model, Merge merge)
      : model_(&model),
        merge_(merge),
        format_(node_format(model)),
        stepper_(make_evaluating_stepper(model, merge)) {}

  ExploredTree run(std::size_t depth) {
    tree_.satisfying.resize(model_->predicates.size());
    Expansion found;
    stepper_->initial(0, found);
    for (std::vector<Node> level = admit(found); tree_.per_depth.size() <= depth; level = admit(found)) {
      found.clear();
      for (const Node& node : level) {
        const Parent parent{node.data(), 0};
        stepper_->expand({&parent, 1}, found);
      }
    }
    tree_.fired = std::ranges::count_if(stepper_->fired(), [](std::uint8_t mark) { return mark != 0; });
    return tree_;
  }

 private:
  std::vector<Node> admit(const Expansion& found) {
    for (const Finding& finding : found.findings) note(finding.site);
    std::vector<Node> level;
    for (const Word* at = found.children.begin(); at != found.children.end();
         at += 1 + format_.size(at + 1)) {
      const auto words = format_.words(at + 1);
      if (Node node(words.begin(), words.end()); is_new(node)) level.push_back(std::move(node));
    }
    tree_.per_depth.push_back(level.size());
    for (const PredicateId id : model_->predicates.ids()) {
      tree_.satisfying[index_of(id)].push_back(std::ranges::count_if(
          level, [&](const Node& node) { return stepper_->satisfies(id, node.data()); }));
    }
    return level;
  }

  bool is_new(const Node& node) {
    if (merge_ == Merge::none) return true;
    const auto key = format_.key(node.data());
    std::vector<Node>& known = seen_[Node(key.begin(), key.end())];
    const auto covers = [&](const Node& other) {
      return other == node || (merge_ == Merge::subsume && stepper_->covers(other.data(), node.data()));
    };
    if (std::ranges::any_of(known, covers)) return false;
    known.push_back(node);
    return true;
  }

  void note(SiteId id) {
    const Site site = id == endless_step ? Site{.message = "endless step"} : model_->sites[id];
    if (site.kind == SiteKind::outgrown) {
      tree_.outgrown.insert(site.key);
    } else if (site.kind == SiteKind::deadlock) {
      tree_.deadlock = true;
    } else {
      tree_.findings.insert(site.message);
    }
  }

  const Model* model_;
  Merge merge_;
  NodeFormat format_;
  std::unique_ptr<Stepper> stepper_;
  std::map<Node, std::vector<Node>> seen_;
  ExploredTree tree_;
};

}  // namespace

Model import_text(const std::string& text, const ImportOptions& options) {
  Sources sources;
  sources.add(options.path, text);
  keep_as_seed(options.path, text);
  return import_model(options, std::move(sources));
}

ExploredTree explore_tree(const Model& model, std::size_t depth, Merge merge) {
  return Explorer(model, merge).run(depth);
}

ExploredTree explore_text(const std::string& text, ImportOptions options, std::size_t depth, Merge merge) {
  while (true) {
    ExploredTree tree = explore_tree(import_text(text, options), depth, merge);
    if (tree.outgrown.empty()) return tree;
    options.outgrown.insert(options.outgrown.end(), tree.outgrown.begin(), tree.outgrown.end());
  }
}

}  // namespace trawl::testing
