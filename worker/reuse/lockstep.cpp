#include "worker/reuse/lockstep.hpp"

#include <algorithm>

namespace trawl {
namespace {

/// Shared blocks can pair up in very many ways. Past this, the rest counts as changed.
constexpr std::size_t most_pairs = 2'000'000;
/// Each stored step is held against all of them.
constexpr std::size_t most_stale_spots = 128;

/// Pairs `from` with `to`, unless it has another partner.
bool pair_up(std::vector<std::uint32_t>& partners, std::uint32_t from, std::uint32_t to) {
  if (partners[from] == unpaired) partners[from] = to;
  return partners[from] == to;
}

Movers bit_of(VarId id) { return Movers{1} << index_of(id) % 64; }

/// Partners have one bit. `renaming` is null for the later version.
LocationFacts facts_of(const Translated& version, const Renaming* renaming) {
  std::vector<Movers> bits;
  for (const VarId id : version.model.variables.ids())
    bits.push_back(bit_of(renaming != nullptr ? renaming->variables[id] : id));
  // The nodes of a tree keep the numbers that their unknowns were made with.
  return {version.model, std::move(bits), version.merge == Merge::none};
}

/// Where a `select` or a `run` goes for this value.
const Instruction* arm(const Instruction& at, std::int64_t value) {
  if (at.action == Opcode::run) return at.targets[value];
  const auto& keys = at.stmt->keys;
  const auto found = std::ranges::lower_bound(keys, value);
  return at.targets[found != keys.end() && *found == value ? found - keys.begin() : keys.size()];
}

/// All of a model shares the block that does nothing, and the one that fails. To mark it would hit every
/// step.
bool shared_block_is_replaced(const Instruction& earlier, const Instruction& now) {
  const bool shared =
      earlier.action == Opcode::leave || (earlier.action == Opcode::choice && earlier.count == 0);
  return shared && (earlier.action != now.action || earlier.count != now.count);
}

}  // namespace

Lockstep::Lockstep(const Translated& earlier, const Translated& now, const Renaming& renaming)
    : old_(earlier),
      new_(now),
      renaming_(renaming),
      old_facts_(facts_of(earlier, &renaming)),
      new_facts_(facts_of(now, nullptr)),
      result_{.stale = std::vector<Word>(earlier.program.region_words()),
              .transitions = std::vector(earlier.model.transitions.size(), unpaired),
              .sites = std::vector(earlier.model.sites.size(), unpaired)},
      scratch_(earlier.model.variables.size(), unpaired),
      scratch_back_(now.model.variables.size(), unpaired) {}

void Lockstep::mark(std::uint16_t region) {
  result_.stale[region / 64] |= Word{1} << region % 64;
  parted_ = true;
}

// `spots` are those of the later version.
void Lockstep::mark_at(std::uint16_t region, const LocationFacts::Spots& spots) {
  if (!spots || result_.stale_spots.size() + spots->size() > most_stale_spots) return mark(region);
  parted_ = true;
  for (const Spot spot : *spots)
    result_.stale_spots.push_back({region, new_.map.first[spot.control], spot.location});
}

LocationFacts::Spots Lockstep::renamed(const LocationFacts::Spots& spots) const {
  if (!spots) return std::nullopt;
  std::vector<Spot> result;
  for (const Spot spot : *spots) {
    const std::vector<std::uint32_t>& partners = renaming_.locations[spot.control];
    if (partners.empty()) return std::nullopt;
    if (partners[spot.location] != unpaired)
      result.push_back({renaming_.variables[spot.control], partners[spot.location]});
  }
  return result;
}

void Lockstep::walk(StmtId earlier, StmtId now) {
  for (open_ = {{{old_.program.block(earlier), new_.program.block(now)}, 0}}; !open_.empty();) {
    const auto [blocks, moved] = open_.back();
    open_.pop_back();
    if (seen_.size() >= most_pairs) {
      mark(blocks.first->region);
      continue;
    }
    const auto [entry, added] = seen_.try_emplace(blocks, moved);
    if (added || (moved & ~entry->second) != 0) walk_block(blocks, entry->second |= moved);
  }
}

void Lockstep::walk_block(Blocks blocks, Movers moved) {
  const Instruction* now = blocks.second;
  for (const Instruction& at : old_.program.rest_of_block(blocks.first)) {
    if (!same(at, *now)) return mark(at.region);
    const Movers movers = at.stmt != nullptr ? old_facts_.movers(*at.stmt) : 0;
    // The children of a `meet` may see each other's moves.
    follow(at, *now++, at.action == Opcode::gather ? moved | movers : moved);
    moved |= movers;
  }
}

void Lockstep::follow(const Instruction& a, const Instruction& b, Movers moved) {
  const VarId control = control_of(a, true);
  if (same_machine(control, control_of(b, false))) return follow_arms(a, b, control, moved);
  if (a.count != b.count) return follow_alternatives(a, b, moved);
  for (std::uint32_t i = 0; i < a.count; ++i) follow_child(a, {a.targets[i], b.targets[i]}, moved);
}

void Lockstep::follow_child(const Instruction& parent, Blocks blocks, Movers moved) {
  if (shared_block_is_replaced(*blocks.first, *blocks.second)) return mark(parent.region);
  open_.emplace_back(blocks, moved);
}

// No step that carries over is ever at a location without a partner.
void Lockstep::follow_arms(const Instruction& a, const Instruction& b, VarId control, Movers moved) {
  const std::vector<std::uint32_t>& partners = renaming_.locations[control];
  const bool unmoved = (old_facts_.bit(control) & moved) == 0;
  for (std::uint32_t location = 0; location < partners.size(); ++location) {
    if (partners[location] == unpaired) continue;
    const Blocks blocks{arm(a, location), arm(b, partners[location])};
    if (!shared_block_is_replaced(*blocks.first, *blocks.second)) {
      open_.emplace_back(blocks, moved);
    } else if (unmoved) {
      mark_at(a.region, renamed(std::vector<Spot>{{control, location}}));
    } else {
      mark(blocks.first->region);
    }
  }
}

// An alternative that only one version has matters only to the nodes in which it may not fail.
void Lockstep::follow_alternatives(const Instruction& a, const Instruction& b, Movers moved) {
  if (!prints_) {
    prints_.emplace(Fingerprints(old_.model, Fingerprints::Places::ignored),
                    Fingerprints(new_.model, Fingerprints::Places::ignored));
  }
  const std::vector<StmtId>& olds = a.stmt->children;
  const std::vector<StmtId>& news = b.stmt->children;
  std::map<Fingerprint, std::set<std::size_t>> places;
  for (std::size_t j = 0; j < news.size(); ++j) places[prints_->second.of(news[j])].insert(j);

  std::size_t i = 0;
  std::size_t j = 0;
  // What lies between two unchanged alternatives was edited if it is as long as it was.
  const auto follow_up_to = [&](std::size_t old_end, std::size_t new_end) {
    for (; i < old_end && old_end - i == new_end - j; ++i, ++j)
      follow_child(a, {a.targets[i], b.targets[j]}, moved);
    for (; i < old_end; ++i) mark_at(a.region, renamed(old_facts_.spots_needed(olds[i], moved)));
    for (; j < new_end; ++j) mark_at(a.region, new_facts_.spots_needed(news[j], moved));
  };
  for (std::size_t next = 0; next < olds.size(); ++next) {
    const std::set<std::size_t>& alike = places[prints_->first.of(olds[next])];
    const auto partner = alike.lower_bound(j);
    if (partner == alike.end()) continue;
    follow_up_to(next, *partner);
    follow_up_to(i + 1, j + 1);
  }
  follow_up_to(olds.size(), news.size());
}

/// The control variable by which a `select` or a `run` goes, or `none`.
VarId Lockstep::control_of(const Instruction& at, bool earlier) const {
  if (at.action == Opcode::select) return (earlier ? old_facts_ : new_facts_).control_in(at.expr);
  return at.action == Opcode::run ? (earlier ? old_ : new_).map.variable[at.id] : none<VarId>;
}

bool Lockstep::same_machine(VarId a, VarId b) const {
  return a != none<VarId> && renaming_.variables[a] == b && !renaming_.locations[a].empty();
}

bool Lockstep::same_site(SiteId a, SiteId b) {
  if (a == none<SiteId> || b == none<SiteId>) return a == b;
  return pair_up(result_.sites, index_of(a), index_of(b));
}

bool Lockstep::same(ExprId earlier, ExprId now) {
  std::set<std::pair<ExprId, ExprId>> parts;
  for (std::vector<std::pair<ExprId, ExprId>> open{{earlier, now}}; !open.empty();) {
    const auto [a, b] = open.back();
    open.pop_back();
    if ((a == none<ExprId>) != (b == none<ExprId>)) return false;
    if (a == none<ExprId> || equal_.contains({a, b}) || !parts.emplace(a, b).second) continue;
    if (same_test(old_facts_.test(a), new_facts_.test(b))) continue;
    const Expr& x = old_.model.exprs[a];
    const Expr& y = new_.model.exprs[b];
    if (!same_operator(x, y)) return false;
    for (std::size_t i = 0; i < x.operands.size(); ++i) open.emplace_back(x.operands[i], y.operands[i]);
  }
  equal_.merge(parts);
  return true;
}

bool Lockstep::same_test(const LocationFacts::Test& x, const LocationFacts::Test& y) const {
  if (!same_machine(x.control, y.control)) return false;
  const std::vector<std::uint32_t>& partners = renaming_.locations[x.control];
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] != unpaired && x.holds[i] != y.holds[partners[i]]) return false;
  }
  return true;
}

bool Lockstep::same(const Instruction& a, const Instruction& b) {
  if (a.action != b.action || a.last != b.last || a.looping != b.looping) return false;
  if (a.stmt == nullptr || b.stmt == nullptr) return a.count == b.count;
  if (a.action == Opcode::enter) return a.count == b.count;
  if (a.action == Opcode::choice || same_machine(control_of(a, true), control_of(b, false))) return true;
  const Stmt& x = *a.stmt;
  const Stmt& y = *b.stmt;
  if (a.action == Opcode::run) return a.count == b.count && same(control_of(a, true), control_of(b, false));
  if (x.kind == StmtKind::assign && y.kind == x.kind && same_machine(VarId{x.id}, VarId{y.id}))
    return same_move(x, y);
  return x.kind == y.kind && a.count == b.count && same_subject(x, y) &&
         std::ranges::equal(x.exprs, y.exprs, [&](ExprId e, ExprId f) { return same(e, f); }) &&
         same_site(x.site, y.site);
}

bool Lockstep::same_move(const Stmt& x, const Stmt& y) const {
  const std::vector<std::uint32_t>& partners = renaming_.locations[VarId{x.id}];
  const Expr& from = old_.model.exprs[x.exprs[0]];
  const Expr& to = new_.model.exprs[y.exprs[0]];
  return x.exprs.size() == 1 && y.exprs.size() == 1 && from.op == Op::constant && to.op == Op::constant &&
         static_cast<std::size_t>(from.value) < partners.size() && partners[from.value] == to.value;
}

bool Lockstep::same_subject(const Stmt& x, const Stmt& y) {
  switch (x.kind) {
    case StmtKind::fire: return pair_up(result_.transitions, x.id, y.id);
    case StmtKind::assign: return same(VarId{x.id}, VarId{y.id});
    case StmtKind::fresh: return same_range(VarId{x.id}, VarId{y.id}) && same(VarId{x.id}, VarId{y.id});
    case StmtKind::select: return x.keys == y.keys;
    // What it binds is numbered after the variables.
    case StmtKind::prefer:
      return x.id == y.id && (x.id == 0 || old_.model.variables.size() == new_.model.variables.size());
    case StmtKind::offer:
    case StmtKind::accept: {
      const Link& a = old_.model.links[LinkId{x.id}];
      const Link& b = new_.model.links[LinkId{y.id}];
      return x.id == y.id && a.kind == b.kind && a.receivers == b.receivers &&
             std::ranges::equal(x.keys, y.keys, [&](auto e, auto f) { return same(VarId(e), VarId(f)); });
    }
    default: return x.id == y.id;
  }
}

bool Lockstep::same_operator(const Expr& x, const Expr& y) {
  if (x.op != y.op || x.sort != y.sort || !same_site(x.site, y.site)) return false;
  if (x.op == Op::literal) return old_.model.literals[x.value] == new_.model.literals[y.value];
  const bool binds = x.op == Op::exists || x.op == Op::forall;
  if (binds && (x.variable != y.variable || !same_range(x.variable, y.variable))) return false;
  return x.value == y.value && (x.variable == none<VarId> || same(x.variable, y.variable));
}

bool Lockstep::same_range(VarId a, VarId b) const {
  return old_.model.variables[a].range == new_.model.variables[b].range;
}

// Scratch variables all start as zero, so any pairing will do if it is one to one.
bool Lockstep::same(VarId a, VarId b) {
  const Variable& x = old_.model.variables[a];
  const Variable& y = new_.model.variables[b];
  if (x.role != y.role || x.sort != y.sort || x.cells() != y.cells()) return false;
  if (x.role != Role::scratch) return renaming_.variables[a] == b && !renaming_.renumbers(a);
  return pair_up(scratch_, index_of(a), index_of(b)) && pair_up(scratch_back_, index_of(b), index_of(a));
}

}  // namespace trawl
