#pragma once

#include <string>

#include "common/search/job.hpp"
#include "worker/eval/program.hpp"
#include "worker/reuse/renaming.hpp"

namespace trawl {

/// A job's model, as the evaluator sees it.
struct Translated {
  explicit Translated(const Job& job)
      : model(job.model),
        merge(job.options.merge),
        map(model),
        analysis(model),
        program(model, map, analysis, false) {}

  const Model& model;
  Merge merge;
  CellMap map;
  Analysis analysis;
  Program program;
};

/// Why the two would not simplify or merge the same context alike. Empty if they would.
std::string difference_in_nodes(const Translated& earlier, const Translated& now, const Renaming& renaming);

/// Whether they would also give it the same words.
bool written_alike(const Translated& earlier, const Translated& now, const Renaming& renaming);

}  // namespace trawl
