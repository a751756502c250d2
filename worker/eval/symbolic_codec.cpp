#include <algorithm>

#include "worker/eval/node_codec.hpp"
#include "worker/eval/value_bytes.hpp"
#include "worker/solver/cover_sieve.hpp"

namespace trawl {
namespace {

/// A node is its header, its cells, the length of its path, and the path.
///
/// Where nodes can cover others, the cells that are never symbolic come first, and fill the key words; the
/// others follow their number, for `read_pins`. Else only equal nodes are merged, and the whole node is its
/// key.
///
/// A search that merges needs one form for equal nodes, so it simplifies each child. One that builds a tree
/// simplifies a node when it is expanded, which most nodes never are.
class SymbolicCodec final : public NodeCodec {
 public:
  SymbolicCodec(const Model& model, const CellMap& map, const Analysis& analysis, Terms& terms,
                Solver& solver, Merge merge)
      : terms_(terms),
        solver_(solver),
        merge_(merge),
        projection_(analysis.reads_form() ? Merge::none : merge),
        subsumes_(merge == Merge::subsume && !analysis.reads_form()),
        monotone_(analysis.monotone()),
        cells_(map.state_cells),
        reader_(terms),
        sieve_(terms) {
    std::vector<std::uint32_t> others;
    for (std::uint32_t cell = 0; cell < cells_; ++cell) {
      const bool is_clock = model.variables[map.variable[cell]].role == Role::clock;
      timed_ |= is_clock;
      (is_clock || analysis.may_be_symbolic(map.variable[cell]) ? others : order_).push_back(cell);
    }
    key_cells_ = order_.size();
    order_.insert(order_.end(), others.begin(), others.end());
    row_.resize(cells_);
    inner_.cells.resize(cells_);
    outer_.cells.resize(cells_);
  }

  void pack(const Context& context, WordBuffer& out) override {
    if (merge_ == Merge::none) return write(context, out);
    simple_.cells.assign(context.cells.begin(), context.cells.begin() + cells_);
    simple_.path = context.path;
    if (timed_ || !std::ranges::all_of(simple_.cells, &Value::is_constant)) {
      solver_.project(simple_.cells, simple_.path, projection_);
      rename(simple_);
    } else {
      simple_.path.clear();
    }
    write(simple_, out);
  }

  void unpack(const Word* node, Context& context) override {
    read(node, context);
    if (merge_ != Merge::none || (context.path.empty() && context.symbols <= max_sparse_symbols)) return;
    if (!context.path.empty()) solver_.project(state(context), context.path, merge_);
    rename(context);
  }

  bool covers(const Word* cover, const Word* node) override {
    const std::span words = NodeFormat{}.words(node);
    if (std::ranges::equal(NodeFormat{}.words(cover), words)) return true;
    if (!subsumes_) return false;
    // One node is tried against many covers in a row.
    if (terms_.generation() != inner_generation_ || !std::ranges::equal(words, inner_words_)) {
      terms_.reset();
      inner_generation_ = terms_.generation();
      inner_words_.assign(words.begin(), words.end());
      read(node, inner_);
      inner_first_ = 0;
      sieve_.next_node();
    }
    if (sieve_.rules_out(NodeFormat{}.words(cover))) return false;
    read(cover, outer_);
    if (outer_includes_inner()) return monotone_ || includes(inner_, outer_);
    sieve_.note_failure(NodeFormat{}.words(cover), {outer_.cells, outer_.path}, {inner_.cells, inner_.path});
    return false;
  }

 private:
  /// In a tree, symbols keep their numbers for as long as those are short to write.
  static constexpr std::uint32_t max_sparse_symbols = 28;

  bool outer_includes_inner() {
    for (std::size_t i = key_cells_; i < cells_; ++i) {
      const Value wide = outer_.cells[order_[i]];
      const Value narrow = inner_.cells[order_[i]];
      if (wide != narrow && wide.is_constant() && narrow.is_constant()) return false;
    }
    if (outer_.symbols > inner_first_) move_inner_symbols(2 * outer_.symbols - inner_first_);
    return includes(outer_, inner_);
  }

  bool includes(const Context& wide, const Context& narrow) {
    return solver_.includes({wide.cells, wide.path}, {narrow.cells, narrow.path}) == Answer::yes;
  }

  std::span<Value> state(Context& context) const { return std::span(context.cells).first(cells_); }

  void write(const Context& context, WordBuffer& out) override {
    const std::size_t header = out.size();
    out.push(0);
    writer_.begin(terms_, out);
    std::size_t key_end = 0;
    if (subsumes_) {
      for (std::size_t i = 0; i < cells_; ++i) row_[i] = context.cells[order_[i]];
      writer_.write(std::span(row_).first(key_cells_));
      writer_.align();
      key_end = out.size();
      writer_.write(std::array{Value::small(static_cast<std::int64_t>(cells_ - key_cells_))});
      writer_.write(std::span(row_).subspan(key_cells_));
    } else {
      writer_.write(std::span(context.cells).first(cells_));
    }
    writer_.write(std::array{Value::small(static_cast<std::int64_t>(context.path.size()))});
    if (!context.path.empty()) writer_.write(context.path);
    writer_.align();
    if (!subsumes_) key_end = out.size();
    out.begin()[header] = NodeFormat::symbolic_header(out.size() - header, key_end - header - 1);
  }

  void read(const Word* node, Context& context) override {
    reader_.begin(node + 1);
    Value length;
    if (subsumes_) {
      reader_.read(std::span(row_).first(key_cells_));
      reader_.align();
      reader_.read({&length, 1});
      reader_.read(std::span(row_).subspan(key_cells_));
      for (std::size_t i = 0; i < cells_; ++i) context.cells[order_[i]] = row_[i];
    } else {
      reader_.read(state(context));
    }
    reader_.read({&length, 1});
    context.path.resize(length.as_small());
    reader_.read(context.path);
    context.symbols = reader_.symbols();
  }

  /// Numbers the symbols as they first occur, and sorts the path.
  void rename(Context& context) {
    // The order within a term follows the old numbers, so cells that are just a symbol go first.
    symbols_.clear();
    for (const Value cell : state(context)) {
      if (cell.is_symbol() && std::ranges::find(symbols_, cell) == symbols_.end()) symbols_.push_back(cell);
    }
    terms_.collect_symbols(state(context), symbols_);
    terms_.collect_symbols(context.path, symbols_);
    context.symbols = symbols_.size();

    renaming_.clear();
    bool changed = false;
    for (std::uint32_t i = 0; i < symbols_.size(); ++i) {
      renaming_.emplace_back(symbols_[i].number(), i);
      changed |= symbols_[i].number() != i;
    }
    if (changed) {
      std::ranges::sort(renaming_);
      substitute(context, [this](Value symbol) {
        return Value::symbol(std::ranges::lower_bound(renaming_, std::pair(symbol.number(), 0U))->second,
                             symbol.sort());
      });
    }
    std::ranges::sort(context.path, precedes);
    context.path.erase(std::unique(context.path.begin(), context.path.end()), context.path.end());
  }

  void substitute(Context& context, const std::function<Value(Value)>& image) {
    terms_.substitute(state(context), image);
    terms_.substitute(context.path, image);
  }

  void move_inner_symbols(std::uint32_t distance) {
    substitute(inner_,
               [distance](Value symbol) { return Value::symbol(symbol.number() + distance, symbol.sort()); });
    inner_first_ += distance;
  }

  Terms& terms_;
  Solver& solver_;
  Merge merge_;
  Merge projection_;  // `none` leaves the cells as they are written.
  bool subsumes_;
  bool monotone_;  // If not, a node only covers those with the very same values.
  bool timed_ = false;
  std::size_t cells_;
  std::size_t key_cells_ = 0;
  std::vector<std::uint32_t> order_;  // The key cells, then the others.
  ValueWriter writer_;
  ValueReader reader_;
  CoverSieve sieve_;

  std::vector<Value> row_;
  std::vector<Value> symbols_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> renaming_;
  Context simple_;
  Context outer_;
  Context inner_;
  std::vector<Word> inner_words_;
  std::uint64_t inner_generation_ = 0;
  std::uint32_t inner_first_ = 0;  // No symbol of `inner_` is below this.
};

}  // namespace

std::unique_ptr<NodeCodec> make_symbolic_codec(const Model& model, const CellMap& map,
                                               const Analysis& analysis, Terms& terms, Solver& solver,
                                               Merge merge) {
  return std::make_unique<SymbolicCodec>(model, map, analysis, terms, solver, merge);
}

}  // namespace trawl
