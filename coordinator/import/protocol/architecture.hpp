#pragma once

#include <map>

#include "coordinator/import/import.hpp"
#include "coordinator/import/protocol/composition.hpp"
#include "coordinator/import/protocol/scanner.hpp"
#include "coordinator/import/protocol/values.hpp"

namespace trawl::protocol {

/// The name of a composite in its own bindings.
inline constexpr std::string_view enclosing = "this";

struct Binding {
  struct Side {
    std::string component;
    std::string interface;
    /// Empty: every method of the interface.
    std::string method;
  };
  Side caller;
  Side callee;
  Position position;
};

struct Component {
  std::string name;
  /// The names from below the root down to it, joined by dots. The root's is its name.
  std::string path;
  Position position;
  /// Only a composite root may lack one.
  TermPtr frame;

  std::vector<Component> parts;
  std::vector<Binding> bindings;

  /// A model in any language, or empty.
  std::string implementation;
  Position implementation_position;
  /// Conditions on every state of the implementation, in its language.
  std::vector<Literal> invariants;
  /// Takes the place of the shrunk environment.
  TermPtr assumptions;
  ValueSets values;
  Signatures signatures;
};

inline constexpr int max_levels = 50;
inline constexpr std::size_t max_components = 10'000;

/// A TOML file or a Fractal ADL definition, checked. A lone protocol is read as the frame of one component.
/// Throws InputError.
Component read_architecture(Sources& sources, const ImportOptions& options);

/// The root first, and each composite before its parts.
std::vector<const Component*> all_components(const Component& root);

/// The parts of `composite`, then its inverted frame if it has one. Throws InputError for a wrong binding or
/// an unbound method.
Composition wire(const Sources& sources, const Component& composite);

/// `whole` without its last party, whose partners are left unbound. Empty if one of them has others too.
std::optional<Composition> without_frame(Composition whole);

// For the two readers.

Component read_toml(Sources& sources, FileId file);
Component read_fractal(Sources& sources, FileId file);

/// Where `text`, a value that starts at `from` or later, is written. A copy, if escapes hide it.
Excerpt excerpt_of(Sources& sources, Position from, std::string_view text);
/// A protocol written in place, or the name of a file that holds one.
TermPtr protocol_at(Sources& sources, Position from, const std::string& text);
/// "Component.interface", then perhaps ".method".
Binding::Side read_side(Scanner& in);

}  // namespace trawl::protocol
