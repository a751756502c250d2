#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "common/model/ids.hpp"
#include "coordinator/import/xlia/syntax.hpp"
#include "coordinator/import/xlia/types.hpp"

namespace trawl::xlia {

struct Unit;

/// Each has names of its own, and so have machines and states.
enum class Space : std::uint8_t { data, type, port, buffer, routine };

struct Symbol {
  enum class Progress : std::uint8_t { declared, resolving, resolved };
  const Declaration* declaration = nullptr;
  Scope* scope = nullptr;
  Progress progress = Progress::declared;
  /// Of data and buffers. Its type is also that of a type, and for a port the structure of its parameters.
  Value value;
  /// Replaces the initial value. It comes from an instance, in the scope around that, or from an option.
  const Expression* argument = nullptr;
  /// Its body is being expanded: that of a routine or macro, or a variable's `@on_write`.
  bool expanding = false;
};

struct Scope {
  Scope* outer = nullptr;
  /// Null inside a routine, a procedure or a quantifier.
  Unit* unit = nullptr;
  std::map<std::pair<Space, std::string>, Symbol> symbols;
  /// The enumerations that have each literal.
  std::multimap<std::string, Symbol*> literals;
  /// In the order of the text.
  std::vector<Symbol*> declared;

  Symbol& declare(const Declaration& declaration, const Sources& sources);
  Symbol* own(Space space, const std::string& name);
  /// From here outwards.
  Symbol* find(Space space, const std::string& name);
};

/// A transition of one unit.
struct Edge {
  const TransitionSyntax* syntax = nullptr;
  Unit* source = nullptr;
  Unit* target = nullptr;
  TransitionId id = none<TransitionId>;
  /// Set when it fires, for the properties that name it.
  std::vector<VarId> flags;
  StmtId body = none<StmtId>;
};

/// A machine or state of the running system. Each instance of a model has units of its own.
struct Unit {
  const MachineSyntax* syntax = nullptr;
  Name name;
  /// Dotted, from below the system; then the same with models in place of their instances.
  std::string path;
  std::string model_path;
  Unit* parent = nullptr;
  std::vector<Unit*> children;
  std::map<std::string, Unit*> named;
  Scope scope;
  std::vector<Edge> edges;
  std::vector<Edge*> incoming;

  /// Tracks which of its children is active.
  MachineId machine = none<MachineId>;
  /// In its parent's machine.
  std::uint32_t location = 0;
  /// Where its machine is once a terminal state further down has ended it, or 0.
  std::uint32_t ended = 0;
  /// The location of the child that was entered last, or 0.
  VarId history = none<VarId>;

  [[nodiscard]] StateKind kind() const { return syntax->kind; }
  [[nodiscard]] bool is_pseudo() const { return kind() >= StateKind::initial; }
  [[nodiscard]] bool is_end() const { return kind() == StateKind::final || kind() == StateKind::terminal; }
  [[nodiscard]] bool is_exclusive() const { return syntax->exclusive && !children.empty(); }
  /// It is one of several alternatives.
  [[nodiscard]] bool is_alternative() const { return parent != nullptr && parent->is_exclusive(); }
  /// True of itself too.
  [[nodiscard]] bool encloses(const Unit& other) const;
  /// The child that encloses `other`, or null.
  [[nodiscard]] Unit* child_towards(Unit& other) const;
  /// The nearest pivot machine at or above it, and the furthest.
  [[nodiscard]] MachineId nearest_machine() const;
  [[nodiscard]] MachineId outermost_machine() const;
  [[nodiscard]] const Statement* block(const std::string& label) const;
  [[nodiscard]] std::string qualified(const std::string& member) const;
};

/// The tree of units, with their names declared.
class Units {
 public:
  Units(const Sources& sources, const MachineSyntax& system);

  Unit& system() { return units_.front(); }
  /// Parents before their children.
  std::deque<Unit>& all() { return units_; }

  /// The unit that a name or dotted path denotes in `scope`, or null.
  Unit* find(const Expression& path, Scope& scope);
  /// Refuses a path that denotes none.
  Unit& get(const Expression& path, Scope& scope);
  /// The declaration that a name or a path through units denotes, or null.
  Symbol* symbol(Space space, const Expression& path, Scope& scope);
  /// The only declaration of a bare name at or below `unit`, or null.
  Symbol* symbol_below(Space space, const Expression& name, const Unit& unit);

 private:
  Unit& add(const MachineSyntax& written, Unit* parent, std::uint32_t depth);
  const MachineSyntax& model_of(const Expression& name, Scope*& scope) const;
  void give_arguments(Unit& instance, const Expression& call) const;
  Unit* below(const Unit& unit, const Expression& name);
  Unit& target(const Expression& path, Unit& source);

  const Sources* sources_;
  std::deque<Unit> units_;
  std::multimap<std::string, Unit*> by_name_;
};

}  // namespace trawl::xlia
