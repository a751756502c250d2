#include "coordinator/import/promela/importer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/promela/embedded/guest.hpp"
#include "coordinator/import/promela/lowering.hpp"
#include "coordinator/import/promela/parser.hpp"
#include "coordinator/import/promela/preprocessor.hpp"

namespace trawl::promela {
namespace {

/// `main` is `none` if the guest has the texts.
std::vector<Token> tokens_of(FileId main, const Guest& guest, Preprocessor& preprocessor) {
  if (main != none<FileId>) return preprocessor.read(main);
  std::vector<Token> tokens{Token{}};
  for (const Text& text : guest.hosting().texts) {
    const std::vector<Token> more = preprocessor.read(text);
    tokens.pop_back();
    tokens.insert(tokens.end(), more.begin(), more.end());
  }
  return tokens;
}

/// Empty if it must be read again, now that the guest has seen its C.
std::optional<Program> read_program(const ImportOptions& options, FileId main, Guest& guest, Model& model) {
  guest.restart();
  Program program;
  Preprocessor preprocessor(options, model);
  Parser parser(model, program, preprocessor, guest);
  parser.parse_model(tokens_of(main, guest, preprocessor));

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
  if (guest.compile(program)) return std::nullopt;
  if (guest.hosting().adjust) guest.hosting().adjust(program);
  return program;
}

void import_with(const ImportOptions& options, FileId main, Hosting hosting, Model& model) {
  Guest guest(options, std::move(hosting), model);
  std::optional<Program> program;
  while (!program) program = read_program(options, main, guest, model);
  Lowering(*program, options.outgrown, model, guest.is_present() ? &guest : nullptr).run();
}

}  // namespace

void import_promela(const ImportOptions& options, FileId main, Model& model) {
  import_with(options, main, {}, model);
}

void import_hosted(const ImportOptions& options, Hosting hosting, Model& model) {
  import_with(options, none<FileId>, std::move(hosting), model);
}

}  // namespace trawl::promela
