#include "coordinator/import/xlia/xlia.hpp"

#include <algorithm>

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

}  // namespace

void import_xlia(const ImportOptions& options, FileId main, Model& model) {
  const SystemSyntax syntax = Parser(model.sources, main).system();
  model.summary = {{"machines", 0}, {"states", 0}, {"transitions", 0}};
  summarise(syntax.system, model);

  Emitter out(model);
  out.locate(syntax.system.name.position);
  Units units(model.sources, syntax.system);
  lay_out_machines(out, units);
  Storage storage(out, options.outgrown);
  Combiner combiner(out);
  Code code(out, storage, units, combiner, syntax);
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

  out.locate(syntax.system.name.position);
  const ExprId exited = code.exited() == none<VarId> ? out.boolean(false) : out.load(code.exited());
  model.init = out.sequence({code.initial_values(), start});
  model.step =
      out.sequence({out.assume(out.negation(exited)), properties.forget_actions(), code.pass_time(), run});
  if (is_interleaving(model, model.step)) out.interleave();
  model.valid_end = out.any({exited, control.finished(units.system())});
  model.deadlock = out.site(SiteKind::deadlock, "no transition can fire, and the system has not finished");
}

}  // namespace trawl::xlia
