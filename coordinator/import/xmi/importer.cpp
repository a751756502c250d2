#include "coordinator/import/xmi/importer.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/import/sequence/interactions.hpp"
#include "coordinator/import/sequence/lower.hpp"
#include "coordinator/import/statechart/lower.hpp"
#include "coordinator/import/uml/reader.hpp"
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

/// A model with both runs its state machines, unless the part that is asked for is an interaction.
bool wants_interaction(const Document& document, const ImportOptions& options) {
  const std::vector<Element>& interactions = document.all("Interaction");
  return document.all("StateMachine").empty() ||
         (!options.part.empty() && std::ranges::count(interactions, options.part, name_of) > 0);
}

void import_behaviour(Document& document, const ImportOptions& options, FileId main, Model& model) {
  if (document.all("Interaction").empty() && document.all("StateMachine").empty())
    model.sources.fail({main, 1, 1}, "this model holds no state machine and no interaction");
  if (wants_interaction(document, options))
    return sequence::lower(sequence::read_interactions(document, model.sources), options, model);
  if (!options.more_paths.empty())
    throw InputError(options.more_paths[0] +
                     ": error: a second file, but one UML model holds all the state machines");
  statechart::System system = uml::read_state_machines(document, options.part, model);
  statechart::lower(system, options, model);
}

}  // namespace

void import_xmi(const ImportOptions& options, FileId main, Model& model) {
  Document document(model.sources, main);
  import_behaviour(document, options, main, model);
  count_drawn(document, model);
}

}  // namespace trawl::xmi
