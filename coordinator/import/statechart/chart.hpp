#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coordinator/import/statechart/code.hpp"

/// What SCXML, UML and Rhapsody have in common. Their readers make a `System`, which `lower` turns into the
/// pivot.
namespace trawl::statechart {

enum class Semantics : std::uint8_t { scxml, uml, rhapsody };

enum class VertexId : std::uint32_t {};
enum class EdgeId : std::uint32_t {};

inline constexpr VertexId root{0};
inline constexpr std::uint32_t max_vertices = 200'000;
inline constexpr std::uint32_t max_depth = 200;

struct Trigger {
  enum class Kind : std::uint8_t {
    signal,  ///< `name`, its subtypes, and in SCXML the names that go on with a dot.
    any,     ///< Every message.
    other,   ///< Every message that no other transition of the source names.
    after,   ///< `expression` milliseconds after the source is entered.
    at,      ///< Likewise, after the start.
    change,  ///< `expression` becomes true.
  };
  Kind kind = Kind::signal;
  std::string name;
  /// If not empty, only what arrives there counts.
  std::string port;
  Expression expression;
  /// Variables that take the values of the message, before any guard is read.
  std::vector<Expression> stores;

  [[nodiscard]] std::string text() const;
};

struct Vertex {
  enum class Kind : std::uint8_t {
    state,  ///< At most one child is active. Also a region, and the root.
    parallel,
    final,
    initial,
    shallow_history,
    deep_history,
    choice,
    junction,
    fork,
    join,
    entry_point,  ///< A child of the state on whose border it lies.
    exit_point,
    terminate,
  };
  Kind kind = Kind::state;
  std::string name;
  Position position;
  /// False for regions and other vertices that are no state of the author's.
  bool drawn = true;
  Block entry;
  Block exit;
  std::optional<Block> activity;
  std::vector<Trigger> deferred;
  /// Holds after each step that leaves the state active.
  std::optional<Expression> invariant;

  VertexId parent = none<VertexId>;
  std::uint32_t depth = 0;
  /// In document order.
  std::vector<VertexId> children;
  std::vector<EdgeId> outgoing;
  std::vector<EdgeId> incoming;

  [[nodiscard]] bool is_state() const { return kind <= Kind::final; }
  [[nodiscard]] bool is_history() const {
    return kind == Kind::shallow_history || kind == Kind::deep_history;
  }
};

struct Edge {
  enum class Kind : std::uint8_t { external, local };
  Kind kind = Kind::external;
  /// The author's name, if any; `Chart::complete` makes it a label that no other edge has.
  std::string name;
  Position position;
  bool written = true;
  VertexId source = none<VertexId>;
  /// With none, no state is left.
  std::vector<VertexId> targets;
  std::vector<Trigger> triggers;
  std::optional<Expression> guard;
  bool is_else = false;
  Block effect;
};

struct Type {
  /// A value of one of the first four fits those after it. Nothing is known of one that is `mixed`.
  enum class Kind : std::uint8_t { unknown, boolean, integer, rational, text, mixed };
  Kind kind = Kind::unknown;
  /// Of an enumeration, which is an integer.
  std::map<std::int64_t, std::string> literals;
  /// Of an array.
  std::uint32_t length = 0;
  /// It may be undefined, as in ECMAScript.
  bool optional = false;
  /// Assignments convert to a declared type. Any other is inferred from them.
  bool declared = false;
  bool operator==(const Type&) const = default;
};

/// The type that C, Java, Ecore or UML calls so; `mixed` if none does.
Type::Kind primitive_kind(std::string name);

/// A variable or a parameter. The fields of a structure are data with dotted names.
struct Datum {
  std::string name;
  Position position;
  Type type;
  /// It starts with an unknown value.
  bool arbitrary = false;
};

struct Signal {
  std::vector<Datum> parameters;
  /// All that it specialises, directly or not.
  std::vector<std::string> generals;
};

/// The other end of a connection.
struct Peer {
  /// An index into `System::charts`; empty for the environment.
  std::optional<std::size_t> chart;
  std::string port;
  auto operator<=>(const Peer&) const = default;
};

/// One running state machine.
struct Chart {
  std::string name;
  /// The class that it is an instance of.
  std::string type;
  Table<VertexId, Vertex> vertices;
  Table<EdgeId, Edge> edges;

  std::vector<Datum> data;
  std::map<std::string, Expression> constants;
  /// Gives the data their initial values.
  Block prologue;
  /// Operations without parameters.
  std::map<std::string, Block> procedures;

  /// With the values of a message that is no signal.
  std::map<std::string, std::vector<Datum>> ports;
  /// By the name of a port, or that under which this chart knows a peer.
  std::map<std::string, std::set<Peer>> links;
  /// It has a transition for the errors that code can raise.
  bool heeds_errors = false;

  /// The first is the root. Throws InputError past a limit.
  VertexId add(const Sources& sources, Vertex vertex, VertexId parent);
  /// Gives the children of each vertex different names, where the file allows equal ones or none.
  void name_apart();
  /// Makes `targets` the default entry of `state`, where the author has drawn no transition for that.
  void add_default(const Sources& sources, VertexId state, std::vector<VertexId> targets);
  /// Names and links the edges. Where document order has no meaning, it sorts them too.
  void complete(bool ordered);

  /// An operation without parameters. One that only returns a value is a constant called "name()".
  void add_operation(const std::string& name, Block body);

  /// Whether `inner` is `outer` or lies within it.
  [[nodiscard]] bool contains(VertexId outer, VertexId inner) const;
  /// The child of `outer` that contains `inner`.
  [[nodiscard]] VertexId child_towards(VertexId outer, VertexId inner) const;
  [[nodiscard]] VertexId common_ancestor(VertexId first, VertexId second) const;
  /// Whether they lie in different regions of one state.
  [[nodiscard]] bool orthogonal(VertexId first, VertexId second) const;
  [[nodiscard]] std::vector<VertexId> substates(VertexId parent) const;
  /// The first child of that kind, or `none`.
  [[nodiscard]] VertexId child_of_kind(VertexId parent, Vertex::Kind kind) const;
  /// "go, stop [x > 0]".
  [[nodiscard]] std::string condition_text(const Edge& edge) const;
};

struct System {
  Semantics semantics = Semantics::uml;
  /// Event names are dotted, `/` is exact, and a variable may be undefined.
  bool is_scxml = false;
  std::vector<Chart> charts;
  std::map<std::string, Signal> signals;
};

}  // namespace trawl::statechart
