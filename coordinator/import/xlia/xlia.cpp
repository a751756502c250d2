#include "coordinator/import/xlia/xlia.hpp"

#include <deque>
#include <set>
#include <utility>

#include "coordinator/import/xlia/parser.hpp"
#include "coordinator/import/xlia/properties.hpp"

namespace trawl::xlia {
namespace {

void summarise(const MachineSyntax& machine, Model& model) {
  model.summary["transitions"] += machine.transitions.size();
  for (const MachineSyntax& child : machine.children) {
    if (!child.instance) ++model.summary[child.is_state ? "states" : "machines"];
    summarise(child, model);
  }
}

/// Whether `step` is a choice of running each machine, and nothing else.
bool is_interleaving(const Model& model, StmtId step) {
  const Stmt& stmt = model.stmts[step];
  std::set<std::uint32_t> machines;
  const std::vector<StmtId> parts = stmt.kind == StmtKind::choice ? stmt.children : std::vector{step};
  for (const StmtId part : parts) {
    if (model.stmts[part].kind != StmtKind::run || !machines.insert(model.stmts[part].id).second)
      return false;
  }
  return !machines.empty() && machines.size() == model.machines.size();
}

/// `NAME=VALUE` replaces the initial value of one of the system's constants or variables.
std::deque<Expression> apply_defines(const std::vector<std::string>& defines, Sources& sources,
                                     Unit& system) {
  std::deque<Expression> values;
  for (const std::string& define : defines) {
    auto [name, value] = Parser(sources, sources.add("<-D>", define)).definition();
    Symbol* symbol = system.scope.own(Space::data, name.text);
    if (symbol == nullptr || symbol->declaration->kind == Declaration::Kind::macro) {
      sources.fail(name.position, "the system has no constant or variable '" + name.text + "'");
    }
    symbol->argument = &values.emplace_back(std::move(value));
  }
  return values;
}

/// Gives `widened` with the variables that it lacked.
std::set<const Declaration*> lower(const SystemSyntax& syntax, const ImportOptions& options,
                                   std::set<const Declaration*> widened, Model& model) {
  Emitter out(model);
  out.locate(syntax.system.name.position);
  Units units(model.sources, syntax.system);
  const std::deque<Expression> defined = apply_defines(options.defines, model.sources, units.system());
  lay_out_machines(out, units);
  Storage storage(out, options.outgrown);
  Combiner combiner(out);
  Code code(out, storage, units, combiner, syntax);
  code.widened = std::move(widened);
  Network network(out, storage, units, code);
  Control control(out, units, code, combiner);
  code.delegates.communicate = [&](const Statement& statement) { network.communicate(statement); };
  code.delegates.activate = [&](const Statement& statement) { control.activate(statement); };
  for (Unit& unit : units.all()) {
    for (Symbol* symbol : unit.scope.declared) code.resolve(*symbol);
  }
  Properties properties(out, units, code, network, control);
  properties.add(options);

  const StmtId run = control.run_system();
  const StmtId start = control.initialise_system();
  control.check();
  network.declare_idle_ports();

  out.locate(syntax.system.name.position);
  const ExprId exited = code.exited() == none<VarId> ? out.boolean(false) : out.load(code.exited());
  model.init = out.sequence({code.initial_values(), start});
  model.step =
      out.sequence({out.assume(out.negation(exited)), properties.forget_actions(), code.pass_time(), run});
  if (is_interleaving(model, model.step)) out.interleave();
  model.valid_end = out.any({exited, control.finished(units.system())});
  model.deadlock = out.site(SiteKind::deadlock, "no transition can fire, and the system has not finished");
  return std::move(code.widened);
}

}  // namespace

void import_xlia(const ImportOptions& options, FileId main, Model& model) {
  const SystemSyntax syntax = Parser(model.sources, main).system();
  model.summary = {{"machines", 0}, {"states", 0}, {"transitions", 0}};
  summarise(syntax.system, model);

  // A variable that turns out to hold rationals may pass them on. Past the last round they are rounded, with
  // a warning.
  constexpr int most_rounds = 16;
  const Model blank = model;
  std::set<const Declaration*> widened;
  for (int round = 1;; ++round) {
    std::set<const Declaration*> found = lower(syntax, options, widened, model);
    if (found == widened || round == most_rounds) return;
    widened = std::move(found);
    model = blank;
  }
}

}  // namespace trawl::xlia
