#include "common/node/layout.hpp"

#include <algorithm>
#include <bit>

#include "common/model/walk.hpp"

namespace trawl {
namespace {

Field shape(const Variable& variable) {
  const Range range = variable.sort == Sort::boolean
                          ? Range{0, std::min<std::int64_t>(variable.range.high, 1)}
                          : variable.range;
  const bool is_signed = range.low < 0;
  unsigned bits = std::bit_width(static_cast<Word>(std::max(range.high, -(range.low + 1)))) + is_signed;
  if (variable.cells() > 1 && bits > 0) bits = std::bit_ceil(bits);
  return {0, static_cast<std::uint8_t>(bits), is_signed};
}

/// Places `variables` from word `first` on, and returns the number of words they take.
std::uint32_t pack(const Model& model, std::vector<VarId> variables, std::uint32_t first, Layout& layout) {
  // Arrays and whole bytes go first, widest first, which aligns each to its own width.
  const auto aligned = [&](VarId id) {
    const unsigned bits = layout.fields[id].bits;
    return model.variables[id].cells() > 1 || (bits >= 8 && std::has_single_bit(bits));
  };
  std::stable_sort(variables.begin(), variables.end(), [&](VarId a, VarId b) {
    return std::pair(aligned(a), layout.fields[a].bits) > std::pair(aligned(b), layout.fields[b].bits);
  });
  std::vector<std::uint32_t> used;  // Bits taken in each word.
  std::uint32_t next = 0;
  std::size_t open = 0;
  for (const VarId id : variables) {
    Field& field = layout.fields[id];
    if (aligned(id)) {
      field.offset = first * 64 + next;
      next += field.bits * model.variables[id].cells();
      used.resize(next / 64, 64);
      continue;
    }
    if (next % 64 != 0) used.push_back(std::exchange(next, 0) % 64);
    while (open < used.size() && used[open] == 64) ++open;
    std::size_t word = open;
    while (word < used.size() && used[word] + field.bits > 64) ++word;
    if (word == used.size()) used.push_back(0);
    field.offset = (first + word) * 64 + used[word];
    used[word] += field.bits;
  }
  return used.size() + (next % 64 != 0);
}

// Layouts are asked for often, and a scan of the table costs a fraction of a walk.
bool makes_unknowns(const Model& model) {
  return std::ranges::find(model.stmts, StmtKind::fresh, &Stmt::kind) != model.stmts.end() &&
         std::ranges::any_of(reachable_statements(model, {model.init, model.step}),
                             [&](StmtId id) { return model.stmts[id].kind == StmtKind::fresh; });
}

}  // namespace

std::optional<Layout> Layout::of(const Model& model) {
  Layout layout;
  std::vector<VarId> state;
  std::vector<VarId> scratch;
  for (const VarId id : model.variables.ids()) {
    const Variable& variable = model.variables[id];
    if (variable.sort != Sort::boolean && (variable.sort != Sort::integer || !variable.range.bounded())) {
      return std::nullopt;
    }
    layout.fields.add(shape(variable));
    if (layout.fields[id].bits > 0) (variable.role == Role::scratch ? scratch : state).push_back(id);
  }
  if (makes_unknowns(model)) return std::nullopt;
  layout.node_words = std::max(pack(model, std::move(state), 0, layout), 1U);
  layout.scratch_words = pack(model, std::move(scratch), layout.node_words, layout);
  return layout;
}

NodeFormat node_format(const Model& model) {
  const auto layout = Layout::of(model);
  return {layout ? layout->node_words : 0};
}

}  // namespace trawl
