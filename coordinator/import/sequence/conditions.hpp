#pragma once

#include "coordinator/import/import.hpp"
#include "coordinator/import/sequence/walker.hpp"

namespace trawl::xlia {
struct Expression;
}

namespace trawl::sequence {

/// The formulas and conditions of the command line, over `sent(m)`, `received(m)`, `finished(lifeline)` and
/// `finished`.
class Conditions {
 public:
  Conditions(Builder& builder, const Diagram& diagram, Walker& walker)
      : b_(builder), diagram_(diagram), walker_(walker) {}

  void add(const ImportOptions& options);
  /// Keeps what the conditions need to know of `occurrence`. Call `add` first.
  StmtId note(Index occurrence);

 private:
  ExprId condition(const xlia::Expression& expression);
  ExprId chain(const xlia::Expression& expression);
  ExprId observation(const std::string& kind, const xlia::Expression& name);

  Builder& b_;
  const Diagram& diagram_;
  Walker& walker_;
  /// By the name of a message, and whether it is its sending.
  std::map<std::pair<std::string, bool>, VarId> happened_;
};

}  // namespace trawl::sequence
