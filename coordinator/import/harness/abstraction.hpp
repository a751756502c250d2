#pragma once

#include "coordinator/import/harness/harness.hpp"
#include "coordinator/import/harness/importer.hpp"
#include "coordinator/import/promela/embedded/guest.hpp"

namespace trawl::harness {

/// Answers the C importer's questions from the lookup tables, and keeps track of what they lack.
class Abstraction {
 public:
  /// Both must outlive it.
  Abstraction(const Harness& harness, const Sources& sources) : harness_(harness), sources_(sources) {}

  /// Forgets any earlier program. `program` must outlive the lowering that gets `settings`.
  void configure(const c::Program& program, c::Settings& settings);

  /// From now on, the statement `call()` of generated code stands for `text`.
  void define(const std::string& call, std::string text, bool leaves = false);

  /// The statements and conditions that are kept and call `function`.
  [[nodiscard]] std::size_t calls_of(const std::string& function) const;
  [[nodiscard]] const std::deque<promela::Insertion>& insertions() const { return insertions_; }

  /// After the lowering: names what was left out, which keeps the model from holding.
  void conclude(Model& model) const;
  [[nodiscard]] Survey survey() const;

 private:
  struct Occurrence {
    std::string text;
    std::string function;
    Position position;
    const Entry* entry = nullptr;
    /// Why it cannot be modelled, if the lowering has said so.
    std::string cause;
    /// A table is expected to have an entry for it.
    bool is_listed = false;
    /// It changes something, and not by giving one integer a value.
    bool defies_choice = false;
  };
  using Key = std::pair<c::StatementId, c::ExpressionId>;

  void index(const c::Program& program);
  Occurrence& occurrence(const c::Program& program, const c::Subject& subject, bool has_own_text = false);
  [[nodiscard]] const Entry* entry_for(const c::Function& function,
                                       const std::vector<std::string>& spellings) const;
  [[nodiscard]] bool is_source(const c::Function& function) const;
  [[nodiscard]] std::vector<const Occurrence*> in_source_order() const;
  c::Replacement replacement(const Occurrence& occurrence, bool is_condition);
  c::Replacement insert(promela::Insertion insertion);

  const Harness& harness_;
  const Sources& sources_;
  std::map<Key, Occurrence> occurrences_;
  std::map<std::string, promela::Insertion> defined_;
  std::deque<promela::Insertion> insertions_;
  std::map<std::tuple<std::string, Position, std::string>, std::uint32_t> numbers_;
};

/// Whether `extraction` names `function`, or all the functions of its file.
bool covers(const Extraction& extraction, const c::Function& function, const Sources& sources);

}  // namespace trawl::harness
