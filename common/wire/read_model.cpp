#include "common/wire/model_codec.hpp"

namespace trawl {
namespace {

/// Reads the rows of a model, checking each id against the size of its table.
class ModelReader {
 public:
  explicit ModelReader(wire::Model::Reader in) : in_(in) {}

  Model read() && {
    model_.name = from_text(in_.getName());
    model_.language = from_text(in_.getLanguage());
    for (const auto file : in_.getSources()) {
      model_.sources.add(from_text(file.getPath()), from_text(file.getText()));
    }
    model_.literals = read_each(in_.getLiterals(), from_text);
    fill(model_.variables, in_.getVariables());
    fill(model_.enumerations, in_.getEnumerations());
    fill(model_.exprs, in_.getExprs());
    fill(model_.stmts, in_.getStmts());
    fill(model_.routines, in_.getRoutines());
    fill(model_.machines, in_.getMachines());
    fill(model_.transitions, in_.getTransitions());
    fill(model_.sites, in_.getSites());
    fill(model_.events, in_.getEvents());
    fill(model_.links, in_.getLinks());
    fill(model_.formulas, in_.getFormulas());
    fill(model_.predicates, in_.getPredicates());
    for (const auto property : in_.getProperties()) model_.properties.push_back(row(property));
    model_.init = stmt(in_.getInit());
    model_.step = stmt(in_.getStep());
    model_.interleaved = in_.getInterleaved();
    model_.when_stuck = stmt(in_.getWhenStuck());
    model_.deadlock = site(in_.getDeadlock());
    model_.valid_end = expr(in_.getValidEnd());
    model_.accepting = expr(in_.getAccepting());
    model_.progress = expr(in_.getProgress());
    model_.recurrence = read_id<PredicateId>(in_.getRecurrence(), model_.predicates.size());
    model_.summary = read_counts(in_.getSummary());
    model_.warnings = read_each(in_.getWarnings(), from_text);
    return std::move(model_);
  }

 private:
  // Only the rows read so far count here, so that expressions and statements cannot hold a cycle.
  ExprId expr(std::uint32_t raw) const { return read_id<ExprId>(raw, model_.exprs.size()); }
  StmtId stmt(std::uint32_t raw) const { return read_id<StmtId>(raw, model_.stmts.size()); }

  VarId variable(std::uint32_t raw) const { return read_id<VarId>(raw, variables_); }
  SiteId site(std::uint32_t raw) const { return read_id<SiteId>(raw, sites_); }
  MachineId machine(std::uint32_t raw) const { return read_id<MachineId>(raw, machines_); }
  FormulaId formula(std::uint32_t raw) const { return read_id<FormulaId>(raw, formulas_); }

  /// The bound on `Stmt::id`, whose table depends on the kind.
  std::uint64_t id_bound(StmtKind kind) const {
    switch (kind) {
      case StmtKind::assign:
      case StmtKind::fresh: return variables_;
      case StmtKind::call: return routines_;
      case StmtKind::run: return machines_;
      case StmtKind::fire: return transitions_;
      case StmtKind::observe: return events_;
      case StmtKind::offer:
      case StmtKind::accept: return links_;
      default: return UINT64_MAX;
    }
  }

  static void require_below(std::uint64_t index, std::uint64_t bound) {
    if (index >= bound) fail_to_decode("an id lies outside its table");
  }

  Position row(wire::Position::Reader in) const {
    return {read_id<FileId>(in.getFile(), model_.sources.files().size()), in.getLine(), in.getColumn()};
  }

  Variable row(wire::Variable::Reader in) const {
    return {from_text(in.getName()),
            read_enum(in.getSort(), Sort::text),
            {in.getLow(), in.getHigh()},
            read_numbers<std::uint32_t>(in.getDimensions()),
            read_enum(in.getRole(), Role::scratch),
            machine(in.getOwner()),
            read_id<EnumId>(in.getEnumeration(), enumerations_),
            row(in.getPosition())};
  }

  static Enumeration row(wire::Enumeration::Reader in) {
    Enumeration enumeration;
    for (const auto entry : in.getNames()) enumeration.names[entry.getValue()] = from_text(entry.getName());
    return enumeration;
  }

  Expr row(wire::Expr::Reader in) const {
    const Op op = read_enum(in.getOp(), Op::forall);
    if (op == Op::literal) require_below(in.getValue(), model_.literals.size());
    return {op,
            read_enum(in.getSort(), Sort::text),
            {expr(in.getFirst()), expr(in.getSecond()), expr(in.getThird())},
            variable(in.getVariable()),
            site(in.getSite()),
            in.getValue()};
  }

  Stmt row(wire::Stmt::Reader in) const {
    const StmtKind kind = read_enum(in.getKind(), StmtKind::accept);
    require_below(in.getId(), id_bound(kind));
    if (kind == StmtKind::accept) {
      for (const std::int64_t key : in.getKeys()) require_below(key, variables_);
    }
    return {kind,
            in.getId(),
            site(in.getSite()),
            read_ids<ExprId>(in.getExprs(), model_.exprs.size()),
            read_ids<StmtId>(in.getChildren(), model_.stmts.size()),
            read_numbers<std::int64_t>(in.getKeys())};
  }

  Routine row(wire::Routine::Reader in) const {
    return {from_text(in.getName()), stmt(in.getBody()), row(in.getPosition())};
  }

  Location row(wire::Location::Reader in) const {
    return {from_text(in.getName()), row(in.getPosition()), stmt(in.getMoves()), in.getDrawn()};
  }

  Machine row(wire::Machine::Reader in) const {
    std::vector<Location> locations;
    for (const auto location : in.getLocations()) locations.push_back(row(location));
    return {from_text(in.getName()), from_text(in.getType()), variable(in.getControl()),
            std::move(locations),    in.getObserver(),        row(in.getPosition())};
  }

  Transition row(wire::Transition::Reader in) const {
    return {machine(in.getMachine()), in.getSource(),        in.getTarget(),
            from_text(in.getLabel()), row(in.getPosition()), in.getWritten()};
  }

  Site row(wire::Site::Reader in) const {
    return {read_enum(in.getKind(), SiteKind::divergence), row(in.getPosition()), from_text(in.getMessage()),
            in.getKey()};
  }

  Event row(wire::Event::Reader in) const {
    return {read_enum(in.getKind(), EventKind::print), from_text(in.getName()), machine(in.getMachine()),
            read_ids<EnumId>(in.getEnumerations(), enumerations_)};
  }

  static Link row(wire::Link::Reader in) {
    return {from_text(in.getName()), read_enum(in.getKind(), Link::Kind::all), in.getReceivers()};
  }

  Formula row(wire::Formula::Reader in) const {
    return {read_enum(in.getKind(), Formula::Kind::release), expr(in.getAtom()), formula(in.getLeft()),
            formula(in.getRight()), from_text(in.getText())};
  }

  Predicate row(wire::Predicate::Reader in) const {
    return {from_text(in.getText()), expr(in.getCondition())};
  }

  Property row(wire::Property::Reader in) const {
    return {from_text(in.getName()),  read_enum(in.getKind(), Property::Kind::invariant),
            formula(in.getFormula()), machine(in.getClaim()),
            expr(in.getCondition()),  row(in.getPosition())};
  }

  template <class Id, class Row, class List>
  void fill(Table<Id, Row>& table, List list) {
    for (const auto element : list) table.add(row(element));
  }

  wire::Model::Reader in_;
  std::uint32_t variables_ = in_.getVariables().size();
  std::uint32_t enumerations_ = in_.getEnumerations().size();
  std::uint32_t routines_ = in_.getRoutines().size();
  std::uint32_t machines_ = in_.getMachines().size();
  std::uint32_t transitions_ = in_.getTransitions().size();
  std::uint32_t sites_ = in_.getSites().size();
  std::uint32_t events_ = in_.getEvents().size();
  std::uint32_t links_ = in_.getLinks().size();
  std::uint32_t formulas_ = in_.getFormulas().size();
  Model model_;
};

}  // namespace

std::map<std::string, std::uint64_t> read_counts(capnp::List<wire::Count>::Reader in) {
  std::map<std::string, std::uint64_t> counts;
  for (const auto count : in) counts[from_text(count.getName())] = count.getValue();
  return counts;
}

Model read(wire::Model::Reader in) { return ModelReader(in).read(); }

}  // namespace trawl
