#include "worker/reuse/node_translator.hpp"

#include <algorithm>

#include "common/node/layout.hpp"

namespace trawl {

NodeTranslator::Side::Side(const Model& model, Merge merge, Terms& terms, Solver& solver)
    : map(model), codec(make_concrete_codec(model, map, terms)) {
  if (!codec) codec = make_symbolic_codec(model, map, Analysis(model), terms, solver, merge);
  context.cells.resize(map.state_cells);
}

NodeTranslator::NodeTranslator(const Model& earlier, const Job& job)
    : solver_(job.model, terms_),
      old_(earlier, job.options.merge, terms_, solver_),
      new_(job.model, job.options.merge, terms_, solver_),
      concrete_(!node_format(earlier).symbolic()),
      parent_(new_.context),
      reread_(old_.context) {
  const Renaming renaming(earlier, job.model);
  const std::vector<const Machine*> machines = machines_by_control(job.model);
  std::vector<bool> paired(new_.map.state_cells);
  for (std::uint32_t cell = 0; cell < old_.map.state_cells; ++cell) {
    const VarId id = old_.map.variable[cell];
    const VarId partner = renaming.variables[id];
    if (partner == none<VarId>) continue;
    Pair& pair = pairs_.emplace_back(
        Pair{cell, new_.map.first[partner] + cell - old_.map.first[id], renaming.locations[id]});
    paired[pair.new_cell] = true;
    if (!pair.forth.empty()) pair.back.assign(machines[index_of(partner)]->locations.size(), unpaired);
    for (std::uint32_t location = 0; location < pair.forth.size(); ++location) {
      if (pair.forth[location] != unpaired) pair.back[pair.forth[location]] = location;
    }
  }
  for (std::uint32_t cell = 0; cell < paired.size(); ++cell) {
    if (!paired[cell]) added_cells_.push_back(cell);
  }
}

void NodeTranslator::turn_to(const Word* node) {
  terms_.reset();
  new_.codec->read(node, parent_);
}

std::span<const Word> NodeTranslator::earlier_form() {
  // An unknown there would bear on how the path is simplified.
  const auto is_constant = [&](std::uint32_t cell) { return parent_.cells[cell].is_constant(); };
  if (!std::ranges::all_of(added_cells_, is_constant)) return {};
  Context& context = old_.context;
  std::ranges::fill(context.cells, Value());
  for (const Pair& pair : pairs_) {
    context.cells[pair.old_cell] = parent_.cells[pair.new_cell];
    if (pair.forth.empty()) continue;
    const auto now = static_cast<std::size_t>(location(pair.new_cell));
    if (now >= pair.back.size() || pair.back[now] == unpaired) return {};
    context.cells[pair.old_cell] = Value::small(pair.back[now]);
  }
  context.path = parent_.path;
  earlier_form_.clear();
  old_.codec->write(context, earlier_form_);
  if (!concrete_) return earlier_form_.words();
  // A value may need more bits than it had.
  old_.codec->read(earlier_form_.begin(), reread_);
  return reread_.cells == context.cells ? earlier_form_.words() : std::span<const Word>{};
}

bool NodeTranslator::append_child(const Word* child, WordBuffer& out) {
  old_.codec->read(child, old_.context);
  Context& context = new_.context;
  for (const std::uint32_t cell : added_cells_) context.cells[cell] = parent_.cells[cell];
  for (const Pair& pair : pairs_) {
    const Value value = old_.context.cells[pair.old_cell];
    context.cells[pair.new_cell] = value;
    if (pair.forth.empty()) continue;
    if (pair.forth[value.as_small()] == unpaired) return false;
    context.cells[pair.new_cell] = Value::small(pair.forth[value.as_small()]);
  }
  context.path = old_.context.path;
  new_.codec->write(context, out);
  return true;
}

}  // namespace trawl
