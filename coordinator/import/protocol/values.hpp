#pragma once

#include <array>
#include <map>

#include "coordinator/import/protocol/scanner.hpp"

namespace trawl::protocol {

/// What value sets are written for.
enum class Type : std::uint8_t { integer, boolean, rational, text, enumeration };
inline constexpr std::array<std::string_view, 5> type_names{"int", "bool", "rational", "string", "enum"};

inline std::string_view name_of(Type type) { return type_names[static_cast<std::size_t>(type)]; }
/// Throws InputError.
Type type_named(const Sources& sources, std::string_view name, Position position);

bool has_type(const Literal& literal, Type type);

struct ValueSet {
  /// Those of an enumeration are texts: the names of its constants.
  std::vector<Literal> values;
  Position position;
};

/// By scope and type. A scope is "" for the whole component, "interface" or "interface.method".
using ValueSets = std::map<std::pair<std::string, Type>, ValueSet>;

/// Throws InputError if the set is empty, is given twice, or holds a value of another type.
void add_values(const Sources& sources, ValueSets& sets, const std::string& scope, Type type,
                const ValueSet& set);

/// The set of the narrowest scope that has one, or null.
const ValueSet* values_for(const ValueSets& sets, const Action& action, Type type);

struct Parameter {
  Type type = Type::integer;
  /// The constants of an enumeration, where they are known.
  std::vector<std::string> names;
};

struct Signature {
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
  Position position;

  [[nodiscard]] const std::vector<Parameter>& of(const Action& action) const {
    return action.response ? results : arguments;
  }
};

/// By "interface.method".
using Signatures = std::map<std::string, Signature>;

/// Reads `db.insert(int, string)` or `db.get(int) -> string`.
void add_signature(const Sources& sources, Signatures& signatures, Excerpt excerpt);

/// Refuses a value set or a signature for something that `frame` does not mention.
void check_scopes(const Sources& sources, const Term& frame, const ValueSets& sets,
                  const Signatures& signatures);

}  // namespace trawl::protocol
