#include "tests/coordinator/import/promela/explore_text.hpp"

#include <deque>
#include <set>

#include "common/node/layout.hpp"
#include "tests/support/seeds.hpp"
#include "worker/search/make_stepper.hpp"

namespace trawl::testing {
namespace {

std::set<SiteId> search(const Model& model, Explored& result) {
  const auto stepper = StepperFactory(model, Merge::equal).make();
  const std::size_t words = node_format(model).fixed_words;
  std::set<std::vector<Word>> seen;
  std::deque<const Word*> open;
  std::set<SiteId> sites;
  Expansion out;
  stepper->initial(0, out);
  result.transitions = 0;
  while (true) {
    for (std::size_t i = 0; i < out.child_count; ++i) {
      const Word* child = out.children.begin() + i * (words + 1) + 1;
      const auto [node, added] = seen.emplace(child, child + words);
      if (added) open.push_back(node->data());
    }
    result.transitions += out.child_count;
    for (const Finding& finding : out.findings) sites.insert(finding.site);
    if (open.empty()) break;
    const Parent parent{open.front(), 0};
    open.pop_front();
    out.clear();
    stepper->expand({&parent, 1}, out);
  }
  result.states = seen.size();
  return sites;
}

const char* name_of(SiteKind kind) {
  switch (kind) {
    case SiteKind::assertion: return "assertion";
    case SiteKind::deadlock: return "deadlock";
    case SiteKind::trace: return "trace";
    default: return "runtime";
  }
}

std::string joined(const std::set<std::string>& words) {
  std::string all;
  for (const std::string& word : words) all += (all.empty() ? "" : " ") + word;
  return all;
}

}  // namespace

Model import_text(const std::string& text, ImportOptions options, Sources sources) {
  options.path = "m.pml";
  sources.add(options.path, text);
  keep_as_seed(options.path, text);
  sources.seal();
  return import_model(options, std::move(sources));
}

Explored explore_text(const std::string& text, ImportOptions options, const Sources& sources) {
  Explored result;
  while (true) {
    const Model model = import_text(text, options, sources);
    ++result.imports;
    const std::size_t keys = options.outgrown.size();
    std::set<std::string> errors;
    std::set<std::string> messages;
    for (const SiteId id : search(model, result)) {
      const Site site = id == endless_step ? Site{.message = "endless step"} : model.sites[id];
      if (site.kind == SiteKind::outgrown) options.outgrown.push_back(site.key);
      errors.insert(name_of(site.kind));
      messages.insert(site.message);
    }
    result.errors = joined(errors);
    result.messages = joined(messages);
    if (options.outgrown.size() == keys) return result;
  }
}

}  // namespace trawl::testing
