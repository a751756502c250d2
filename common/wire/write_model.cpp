#include "common/wire/model_codec.hpp"

// Writers take their struct apart by structured binding: a new field then fails to compile until it is sent.

namespace trawl {
namespace {

template <class Enum>
std::uint8_t number_of(Enum kind) {
  return static_cast<std::uint8_t>(kind);
}

void write_texts(capnp::List<capnp::Text>::Builder out, const std::vector<std::string>& texts) {
  for (unsigned i = 0; i < texts.size(); ++i) out.set(i, to_text(texts[i]));
}

void write_position(wire::Position::Builder out, Position position) {
  const auto& [file, line, column] = position;
  out.setFile(index_of(file));
  out.setLine(line);
  out.setColumn(column);
}

void write_source(wire::SourceFile::Builder out, const SourceFile& file) {
  const auto& [path, text] = file;
  out.setPath(to_text(path));
  out.setText(to_text(text));
}

void write_variable(wire::Variable::Builder out, const Variable& variable) {
  const auto& [name, sort, range, dimensions, role, owner, enumeration, position] = variable;
  out.setName(to_text(name));
  out.setSort(number_of(sort));
  out.setLow(range.low);
  out.setHigh(range.high);
  write_numbers(out.initDimensions(dimensions.size()), dimensions);
  out.setRole(number_of(role));
  out.setOwner(index_of(owner));
  out.setEnumeration(index_of(enumeration));
  write_position(out.initPosition(), position);
}

void write_enumeration(wire::Enumeration::Builder out, const Enumeration& enumeration) {
  const auto& [names] = enumeration;
  write_each(out.initNames(names.size()), names, [](wire::Enumerator::Builder enumerator, const auto& entry) {
    enumerator.setValue(entry.first);
    enumerator.setName(to_text(entry.second));
  });
}

void write_expr(wire::Expr::Builder out, const Expr& expr) {
  const auto& [op, sort, operands, variable, site, value] = expr;
  const auto& [first, second, third] = operands;
  out.setOp(number_of(op));
  out.setSort(number_of(sort));
  out.setFirst(index_of(first));
  out.setSecond(index_of(second));
  out.setThird(index_of(third));
  out.setVariable(index_of(variable));
  out.setSite(index_of(site));
  out.setValue(value);
}

void write_stmt(wire::Stmt::Builder out, const Stmt& stmt) {
  const auto& [kind, id, site, exprs, children, keys] = stmt;
  out.setKind(number_of(kind));
  out.setId(id);
  out.setSite(index_of(site));
  write_numbers(out.initExprs(exprs.size()), exprs);
  write_numbers(out.initChildren(children.size()), children);
  write_numbers(out.initKeys(keys.size()), keys);
}

void write_routine(wire::Routine::Builder out, const Routine& routine) {
  const auto& [name, body, position] = routine;
  out.setName(to_text(name));
  out.setBody(index_of(body));
  write_position(out.initPosition(), position);
}

void write_location(wire::Location::Builder out, const Location& location) {
  const auto& [name, position, moves, drawn] = location;
  out.setName(to_text(name));
  write_position(out.initPosition(), position);
  out.setMoves(index_of(moves));
  out.setDrawn(drawn);
}

void write_machine(wire::Machine::Builder out, const Machine& machine) {
  const auto& [name, type, control, locations, observer, position] = machine;
  out.setName(to_text(name));
  out.setType(to_text(type));
  out.setControl(index_of(control));
  write_each(out.initLocations(locations.size()), locations, write_location);
  out.setObserver(observer);
  write_position(out.initPosition(), position);
}

void write_transition(wire::Transition::Builder out, const Transition& transition) {
  const auto& [machine, source, target, label, position, written] = transition;
  out.setMachine(index_of(machine));
  out.setSource(source);
  out.setTarget(target);
  out.setLabel(to_text(label));
  write_position(out.initPosition(), position);
  out.setWritten(written);
}

void write_site(wire::Site::Builder out, const Site& site) {
  const auto& [kind, position, message, key] = site;
  out.setKind(number_of(kind));
  write_position(out.initPosition(), position);
  out.setMessage(to_text(message));
  out.setKey(key);
}

void write_event(wire::Event::Builder out, const Event& event) {
  const auto& [kind, name, machine, enumerations] = event;
  out.setKind(number_of(kind));
  out.setName(to_text(name));
  out.setMachine(index_of(machine));
  write_numbers(out.initEnumerations(enumerations.size()), enumerations);
}

void write_link(wire::Link::Builder out, const Link& link) {
  const auto& [name, kind, receivers] = link;
  out.setName(to_text(name));
  out.setKind(number_of(kind));
  out.setReceivers(receivers);
}

void write_formula(wire::Formula::Builder out, const Formula& formula) {
  const auto& [kind, atom, left, right, text] = formula;
  out.setKind(number_of(kind));
  out.setAtom(index_of(atom));
  out.setLeft(index_of(left));
  out.setRight(index_of(right));
  out.setText(to_text(text));
}

void write_predicate(wire::Predicate::Builder out, const Predicate& predicate) {
  const auto& [text, condition] = predicate;
  out.setText(to_text(text));
  out.setCondition(index_of(condition));
}

void write_property(wire::Property::Builder out, const Property& property) {
  const auto& [name, kind, formula, claim, condition, position] = property;
  out.setName(to_text(name));
  out.setKind(number_of(kind));
  out.setFormula(index_of(formula));
  out.setClaim(index_of(claim));
  out.setCondition(index_of(condition));
  write_position(out.initPosition(), position);
}

}  // namespace

void write_counts(capnp::List<wire::Count>::Builder out, const std::map<std::string, std::uint64_t>& counts) {
  write_each(out, counts, [](wire::Count::Builder count, const auto& entry) {
    count.setName(to_text(entry.first));
    count.setValue(entry.second);
  });
}

void write(wire::Model::Builder out, const Model& model) {
  const auto& [name, language, sources, variables, enumerations, exprs, stmts, routines, machines,
               transitions, sites, events, links, formulas, predicates, literals, properties, init, step,
               interleaved, when_stuck, deadlock, valid_end, accepting, progress, recurrence, summary,
               warnings, agenda] = model;
  out.setName(to_text(name));
  out.setLanguage(to_text(language));
  write_each(out.initSources(sources.files().size()), sources.files(), write_source);
  write_each(out.initVariables(variables.size()), variables, write_variable);
  write_each(out.initEnumerations(enumerations.size()), enumerations, write_enumeration);
  write_each(out.initExprs(exprs.size()), exprs, write_expr);
  write_each(out.initStmts(stmts.size()), stmts, write_stmt);
  write_each(out.initRoutines(routines.size()), routines, write_routine);
  write_each(out.initMachines(machines.size()), machines, write_machine);
  write_each(out.initTransitions(transitions.size()), transitions, write_transition);
  write_each(out.initSites(sites.size()), sites, write_site);
  write_each(out.initEvents(events.size()), events, write_event);
  write_each(out.initLinks(links.size()), links, write_link);
  write_each(out.initFormulas(formulas.size()), formulas, write_formula);
  write_each(out.initPredicates(predicates.size()), predicates, write_predicate);
  write_texts(out.initLiterals(literals.size()), literals);
  write_each(out.initProperties(properties.size()), properties, write_property);
  out.setInit(index_of(init));
  out.setStep(index_of(step));
  out.setInterleaved(interleaved);
  out.setWhenStuck(index_of(when_stuck));
  out.setDeadlock(index_of(deadlock));
  out.setValidEnd(index_of(valid_end));
  out.setAccepting(index_of(accepting));
  out.setProgress(index_of(progress));
  out.setRecurrence(index_of(recurrence));
  write_counts(out.initSummary(summary.size()), summary);
  write_texts(out.initWarnings(warnings.size()), warnings);
}

}  // namespace trawl
