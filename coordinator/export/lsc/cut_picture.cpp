#include "common/errors.hpp"
#include "coordinator/export/lsc/pictures.hpp"
#include "coordinator/import/lsc/cut_marks.hpp"

namespace trawl::lsc {

std::optional<std::string> cut_svg(const Model& model, const Story& story) {
  if (story.scenes.empty()) return std::nullopt;
  Cut cut;
  for (const Action& action : story.scenes.back().actions) {
    if (action.transition == none<TransitionId>) continue;
    const Transition& mark = model.transitions[action.transition];
    if (mark.machine != none<MachineId>) continue;
    if (mark.label.starts_with(cut_mark)) cut.enabled.insert(mark.target);
    if (!mark.label.starts_with(cause_mark) || cut.enabled.empty()) continue;
    cut.chart = mark.source;
    cut.culprit = mark.target;
    cut.message = mark.label.substr(cause_mark.size());
    try {
      return charts_svg(parse_charts(model.sources, mark.position.file), cut);
    } catch (const InputError&) {
      break;  // The file is only right with constants from the command line, which a model does not keep.
    }
  }
  return std::nullopt;
}

}  // namespace trawl::lsc
