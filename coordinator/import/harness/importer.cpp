#include "coordinator/import/harness/importer.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "coordinator/import/harness/host.hpp"
#include "coordinator/import/harness/obligations.hpp"
#include "coordinator/import/harness/units.hpp"

namespace trawl::harness {
namespace {

/// The harness's C may speak of the state of Spin's verifier, which only a Promela model has.
bool names_the_state(const Harness& harness, const Sources& sources) {
  return std::ranges::any_of(harness.functions, [&](const Excerpt& text) {
    return std::ranges::any_of(tokens_of(sources, text),
                               [](const std::string& word) { return word == "now" || word == "State"; });
  });
}

std::vector<c::FunctionId> roots_of(const Harness& harness, const c::Program& program,
                                    const Sources& sources) {
  std::vector<c::FunctionId> roots;
  for (const Extraction& extraction : harness.extractions) {
    for (const c::FunctionId id : program.functions.ids()) {
      if (extraction.kind == Extraction::Kind::running && covers(extraction, program[id], sources)) {
        roots.insert(roots.end(), extraction.copies, id);
      }
    }
  }
  if (roots == std::vector{program.function_named("main")}) roots.clear();
  return roots;
}

std::vector<c::FunctionId> all_functions(const c::Program& program) {
  std::vector<c::FunctionId> functions;
  for (const c::FunctionId id : program.functions.ids()) {
    if (program[id].body != none<c::StatementId> && !program[id].from_library) functions.push_back(id);
  }
  return functions;
}

/// Imports C that has no Promela around it.
void import_alone(const ImportOptions& options, std::vector<c::Unit> units, Model& model,
                  const c::Configure& configure = {}) {
  Obligations obligations;
  c::import_units(
      options, std::move(units), model,
      [&](const c::Program& program, Builder& builder, c::Settings& settings) {
        if (configure) configure(program, builder, settings);
        obligations.configure(program, builder, settings);
      },
      [&](c::Lowering& lowering, Builder& builder) { obligations.state(lowering, builder); });
}

/// With `surveys`, a program that nothing starts is lowered all the same.
Survey import_with(const Harness& harness, const ImportOptions& given, Model& model, bool surveys) {
  const ImportOptions options = options_for(harness, given);
  model.warnings = harness.warnings;
  Abstraction abstraction(harness, model.sources);
  bool is_closed = true;
  // Only Promela gives a meaning to the labels that start with `accept` and `progress`.
  if (harness.has_promela() || harness.seeks_cycles || names_the_state(harness, model.sources)) {
    Host(harness, options, abstraction, model).lower(true);
  } else {
    import_alone(options, units_for(harness, options, model.sources, true), model,
                 [&](const c::Program& program, Builder& /*builder*/, c::Settings& settings) {
                   require_functions(harness, program, model.sources);
                   abstraction.configure(program, settings);
                   settings.roots = roots_of(harness, program, model.sources);
                   is_closed =
                       !settings.roots.empty() || program.function_named("main") != none<c::FunctionId>;
                   if (surveys && !is_closed) settings.roots = all_functions(program);
                 });
  }
  abstraction.conclude(model);
  if (!harness.seeks_deadlocks) model.deadlock = none<SiteId>;
  Survey survey = surveys ? abstraction.survey() : Survey{};
  survey.is_closed = is_closed;
  return survey;
}

}  // namespace

void import_harnessed(const ImportOptions& options, FileId main, Model& model) {
  if (!options.part.empty())
    throw InputError(options.path + ": error: --part picks a check of an architecture, and this is C");
  const Harness harness = find_harness(options, model.sources);
  if (!harness.follows_modex() && harness.tables.empty() && harness.drivers.empty())
    return import_alone(options, c::units_of(options, main, model.sources), model);
  import_with(harness, options, model, false);
}

Survey extract(const ImportOptions& options, Model& model) {
  return import_with(find_harness(options, model.sources), options, model, true);
}

}  // namespace trawl::harness
