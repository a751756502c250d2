#include "coordinator/run/discoverer.hpp"

#include "worker/search/stepper.hpp"

namespace trawl {

Discovery Discoverer::note(const Subject& subject) const {
  const Model& model = search_.start.job.model;
  if (subject.kind != Subject::Kind::site) return {"cycle", "a cycle"};
  if (SiteId{subject.id} == endless_step) return {"runtime", "a step that never ends"};
  const Site& site = model.sites[SiteId{subject.id}];
  const char* kinds[] = {"assertion", "runtime", "deadlock", "claim", "trace", "invariant", "outgrown"};
  return {kinds[static_cast<int>(site.kind)], site.message, model.sources.where(site.position)};
}

std::optional<Discovery> Discoverer::confirm(const Subject& subject, std::vector<std::string>& /*doubts*/) {
  return note(subject);
}

}  // namespace trawl
