#include "coordinator/import/c/importer.hpp"

#include <algorithm>

#include "coordinator/import/c/properties.hpp"

namespace trawl::c {

void import_units(const ImportOptions& options, std::vector<Unit> units, Model& model,
                  const Configure& configure, const std::function<void(Lowering&, Builder&)>& observe) {
  Properties properties(options, model.sources);
  if (!properties.empty()) units.front().after.push_back(properties.atoms());
  const Program program = parse(units, model.sources, model.warnings);
  Builder builder(model);
  Settings settings{.outgrown = options.outgrown, .observed = !properties.empty()};
  if (configure) configure(program, builder, settings);
  Lowering lowering(program, std::move(settings), builder);
  lowering.whole_program([&] {
    properties.lower(program, lowering, builder);
    if (observe) observe(lowering, builder);
  });

  model.summary["functions"] = std::ranges::count_if(program.functions, [](const Function& function) {
    return function.body != none<StatementId> && !function.from_library &&
           !function.name.starts_with("__trawl_");
  });
  if (model.summary.contains("threads")) {
    model.warnings.emplace_back(
        "note: threads run under sequential consistency, whatever memory orders they name");
  }
}

}  // namespace trawl::c
