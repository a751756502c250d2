#include "coordinator/import/xmi/importer.hpp"

#include "coordinator/import/sequence/interactions.hpp"
#include "coordinator/import/sequence/lower.hpp"
#include "coordinator/import/xmi/document.hpp"

namespace trawl::xmi {
namespace {

void count_drawn(const Document& document, Model& model) {
  const auto count = [&](const char* type) { return document.all(type).size(); };
  model.summary.erase("states");
  model.summary.erase("transitions");
  if (count("StateMachine") > 0) {
    model.summary["states"] = count("State") + count("FinalState");
    model.summary["transitions"] = count("Transition");
  }
  if (count("Interaction") > 0) {
    model.summary["lifelines"] = count("Lifeline");
    model.summary["messages"] = count("Message");
  }
}

void import_behaviour(Document& document, const ImportOptions& options, FileId main, Model& model) {
  if (!document.all("Interaction").empty())
    return sequence::lower(sequence::read_interactions(document, model.sources), options, model);
  model.sources.fail({main, 1, 1}, "this model holds no behaviour that trawl reads");
}

}  // namespace

void import_xmi(const ImportOptions& options, FileId main, Model& model) {
  Document document(model.sources, main);
  import_behaviour(document, options, main, model);
  count_drawn(document, model);
}

}  // namespace trawl::xmi
