#pragma once

#include "coordinator/import/c/lowering.hpp"
#include "coordinator/import/import.hpp"

namespace trawl::c {

/// The formulas, invariants and predicates of the command line. This splits them at their connectives, and
/// Clang reads the C between those.
class Properties {
 public:
  Properties(const ImportOptions& options, Sources& sources);

  [[nodiscard]] bool empty() const { return roots_.empty(); }
  /// A file with a function for each atom, to be read after the main one.
  FileId atoms();
  void lower(const Program& program, Lowering& lowering, Builder& builder);

 private:
  /// A stretch of an option's text.
  struct Span {
    FileId file;
    std::size_t begin;
    std::size_t end;
  };
  struct Node {
    Formula::Kind kind;
    Span span;
    std::vector<std::size_t> operands;
  };
  enum class Use : std::uint8_t { formula, invariant, predicate };

  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] static Position start(Span span);
  [[nodiscard]] Span trimmed(Span span) const;
  std::size_t parse(Span span, bool temporal, int depth);
  std::size_t add(Node node);
  ExprId condition(std::size_t node, const Program& program, Lowering& lowering, Builder& builder);
  FormulaId formula(std::size_t node, const Program& program, Lowering& lowering, Builder& builder);
  [[nodiscard]] bool is_temporal(std::size_t node) const;

  Sources& sources_;
  std::vector<Node> nodes_;
  std::vector<std::pair<Use, std::size_t>> roots_;
};

}  // namespace trawl::c
