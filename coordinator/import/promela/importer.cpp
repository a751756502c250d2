#include "coordinator/import/promela/importer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/promela/lowering.hpp"
#include "coordinator/import/promela/narrow_ranges.hpp"
#include "coordinator/import/promela/parser.hpp"
#include "coordinator/import/promela/preprocessor.hpp"

namespace trawl::promela {
namespace {

Program read_program(const ImportOptions& options, FileId main, Model& model) {
  Program program;
  Preprocessor preprocessor(options, model);
  Parser parser(model, program);
  parser.parse_model(preprocessor.read(main));

  const auto read = [&](const char* option, const std::string& text, Parser::Dialect dialect) {
    return parser.parse_property(preprocessor.read(model.sources.add(option, text)), dialect);
  };
  for (std::size_t i = 0; i < options.formulas.size(); ++i) {
    const ExpressionId formula = read("<--ltl>", options.formulas[i], Parser::Dialect::temporal);
    program.formulas.push_back({fmt::format("ltl:option{}", i + 1), formula, true});
  }
  for (const std::string& text : options.invariants) {
    const ExpressionId invariant = read("<--invariant>", text, Parser::Dialect::implications);
    program.invariants.push_back({fmt::format("invariant:{}", program.invariants.size() + 1), invariant});
  }
  for (const std::string& text : options.predicates) {
    program.predicates.push_back({text, read("<predicate>", text, Parser::Dialect::implications)});
  }
  parser.finish();
  for (const LeafId id : program.globals) {
    Leaf& leaf = program.leaves[id];
    if (!leaf.channel || std::ranges::count(options.ports, leaf.name) == 0) continue;
    program.ports.insert(id);
    leaf.channel->capacity = 1;  // No process is its partner in a rendezvous.
  }
  return program;
}

}  // namespace

void import_promela(const ImportOptions& options, FileId main, Model& model) {
  const Program program = read_program(options, main, model);
  Lowering(program, options.outgrown, model).run();
  narrow_ranges(model);
}

}  // namespace trawl::promela
