#include <algorithm>

#include "common/node/layout.hpp"
#include "worker/eval/node_codec.hpp"

namespace trawl {
namespace {

std::int64_t as_integer(Value constant) {
  if (constant.is_small()) return constant.as_small();
  const Term& big = constant.term();
  return static_cast<std::int64_t>(big[1].bits() * static_cast<std::uint64_t>(big[0].as_small()));
}

class ConcreteCodec final : public NodeCodec {
 public:
  ConcreteCodec(const Layout& layout, const CellMap& map, Terms& terms)
      : terms_(terms), words_(layout.node_words) {
    for (std::uint32_t cell = 0; cell < map.state_cells; ++cell) {
      Field field = layout.fields[map.variable[cell]];
      field.offset += (cell - map.first[map.variable[cell]]) * field.bits;
      fields_.push_back(field);
    }
  }

  void pack(const Context& context, WordBuffer& out) override {
    Word* const node = out.room(words_);
    out.end_at(std::fill_n(node, words_, 0));
    for (std::size_t cell = 0; cell < fields_.size(); ++cell) {
      fields_[cell].set(node, 0, as_integer(context.cells[cell]));
    }
  }

  void pack_child(const Store& store, const Word* parent, WordBuffer& out) override {
    if (store.trail.size() > fields_.size()) return pack(store, out);
    Word* const node = out.room(words_);
    out.end_at(std::copy_n(parent, words_, node));
    for (const Change& change : store.trail) {
      if (change.cell < fields_.size())
        fields_[change.cell].set(node, 0, as_integer(store.cells[change.cell]));
    }
  }

  void unpack(const Word* node, Context& context) override {
    for (std::size_t cell = 0; cell < fields_.size(); ++cell) {
      context.cells[cell] = terms_.integer(fields_[cell].get(node, 0));
    }
  }

  bool covers(const Word* cover, const Word* node) override { return std::equal(node, node + words_, cover); }

 private:
  Terms& terms_;
  std::uint32_t words_;
  std::vector<Field> fields_;  // For each cell.
};

}  // namespace

std::unique_ptr<NodeCodec> make_concrete_codec(const Model& model, const CellMap& map, Terms& terms) {
  const auto layout = Layout::of(model);
  return layout ? std::make_unique<ConcreteCodec>(*layout, map, terms) : nullptr;
}

}  // namespace trawl
