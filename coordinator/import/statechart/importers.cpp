#include "coordinator/import/statechart/importers.hpp"

#include "coordinator/import/rhapsody/reader.hpp"
#include "coordinator/import/scxml/reader.hpp"
#include "coordinator/import/statechart/lower.hpp"
#include "coordinator/import/uml/reader.hpp"

namespace trawl::statechart {

System read_charts(const ImportOptions& options, FileId main, Model& model) {
  if (model.language == "scxml") return scxml::read_scxml(options, main, model);
  if (model.language == "rhapsody") return rhapsody::read_rhapsody(options, main, model);
  xmi::Document document(model.sources, main);
  return uml::read_state_machines(document, options.part, model);
}

void import_charts(const ImportOptions& options, FileId main, Model& model) {
  System system = read_charts(options, main, model);
  lower(system, options, model);
}

}  // namespace trawl::statechart
