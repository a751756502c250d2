#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/import/statechart/emitter.hpp"

namespace trawl::statechart {

/// The parameters of the message in hand are data whose names start like this.
inline constexpr std::string_view parameter_prefix = "_event.data";
inline constexpr const char* event_name_datum = "_event.name";

/// The name of the datum for a parameter; with an empty name, that for the message's only value.
std::string parameter_datum(const std::string& name);

struct Value {
  ExprId expr;
  Type::Kind kind;
  /// False where ECMAScript has `undefined` or NaN.
  ExprId defined;
};

/// A variable or a parameter of one chart.
struct Slot {
  std::size_t chart = 0;
  std::string name;
  auto operator<=>(const Slot&) const = default;
};

/// The data of all charts. A datum whose type is unknown or mixed is not tracked: it has no variable.
class Data {
 public:
  /// Notes the declarations of the system in the facts.
  static void declare(const System& system, Facts& facts);
  /// Gives a type to the parameters that nothing else has given one.
  static void assume_types(Facts& facts);

  explicit Data(Emitter& out);

  /// The datum that `path` names in the code of `chart`.
  std::optional<Slot> find(std::size_t chart, const std::string& path);
  /// The names of the fields of the structure `path`, in their order.
  [[nodiscard]] std::vector<std::string> fields(std::size_t chart, const std::string& path) const;
  [[nodiscard]] const Type& type(const Slot& slot) const {
    return out_.facts.charts[slot.chart].types.at(slot.name);
  }
  [[nodiscard]] bool is_read(const Slot& slot) const {
    return out_.facts.charts[slot.chart].read.contains(slot.name);
  }
  /// `none` if it is not tracked.
  [[nodiscard]] VarId variable(const Slot& slot) const;

  /// Declares the datum if it is new, and makes room in its type for such a value.
  void widen(const Slot& slot, const Type& type);
  std::optional<Value> load(const Slot& slot, ExprId index = none<ExprId>);
  /// With no value, it stores an unknown.
  StmtId store(const Slot& slot, ExprId index, const std::optional<Value>& value, Position position);
  /// Gives each cell an unknown of the type `as`.
  StmtId refresh(VarId variable, const Type& as);

  /// A text is a number that an enumeration shows.
  Value text(const std::string& text);
  [[nodiscard]] std::optional<std::string> constant_text(const Value& value) const;
  EnumId enumeration(const Type& type);

 private:
  struct Cells {
    VarId value = none<VarId>;
    VarId defined = none<VarId>;
    /// What they were made for. The facts may have grown since.
    Type type;
  };
  void allocate(const Slot& slot, const Type& type, Position position);

  Emitter& out_;
  EnumId texts_;
  std::map<Slot, Cells> cells_;
  std::map<std::map<std::int64_t, std::string>, EnumId> enumerations_;
};

Sort sort_of(Type::Kind kind);

}  // namespace trawl::statechart
