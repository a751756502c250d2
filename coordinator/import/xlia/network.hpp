#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "coordinator/import/xlia/code.hpp"

namespace trawl::xlia {

/// Connectors, buffers, and the statements that use them.
class Network {
 public:
  /// Reads every connector and lays out the buffers.
  Network(Emitter& out, Storage& storage, Units& units, Code& code);

  /// Emits an `input` or `output`.
  void communicate(const Statement& statement);

  /// From now on `flag` is set whenever `within`, or a unit inside it, uses `port` in `direction`.
  void watch(const Symbol& port, Direction direction, const Unit& within, VarId flag);

  /// Adds an event for each port to the environment that no statement has used, so that logs may name it.
  void declare_idle_ports();

  /// The port that `name` denotes for `unit`.
  Symbol& port_of(Unit& unit, const Expression& name);

 private:
  struct Buffer;

  /// What one connector carries, or one signal of a route.
  struct Channel {
    std::string name;
    /// A structure of the parameters.
    const Type* message = nullptr;
    /// Of a route.
    const Symbol* signal = nullptr;
    bool to_all = false;
    LinkId link = none<LinkId>;
    std::int64_t number = 0;
    /// Where the receivers read.
    std::vector<Buffer*> buffers;
  };

  /// Channels share the fields of an item wherever their parameters have the same type.
  struct Buffer {
    std::string name;
    const TypeSyntax* syntax = nullptr;
    Unit* unit = nullptr;
    std::int64_t number = 0;
    /// A message's tag is its channel's index here. With one channel there is no tag; else it is field 0.
    std::vector<const Channel*> channels;
    /// For each channel, the field of each parameter.
    std::vector<std::vector<std::size_t>> fields;
    Place place;

    /// The number of channels, if `channel` is none of them.
    [[nodiscard]] std::size_t tag_of(const Channel& channel) const;
  };

  struct End {
    const Symbol* port = nullptr;
    Direction direction = Direction::input;
    const Unit* within = nullptr;
    /// Null for the environment.
    const Channel* channel = nullptr;
    Buffer* buffer = nullptr;
  };

  struct Watch {
    End end;
    VarId flag;
  };

  /// An end as it is written.
  struct Written {
    End end;
    const EndSyntax* syntax;
  };

  // connectors.cpp
  void connect(Unit& unit, const ConnectorSyntax& connector);
  std::vector<Written> ends_of(Unit& unit, const ConnectorSyntax& connector);
  std::vector<Symbol*> all_ports(Unit& unit, bool signals);
  void add_channel(Unit& unit, const ConnectorSyntax& connector, std::vector<Written> ends, Buffer* shared);
  const Type* message_type(const std::vector<Written>& ends);
  void add_link(Channel& channel, const ConnectorSyntax& connector, const std::vector<Written>& ends);
  Buffer* buffer_for(Unit& unit, const TypeSyntax& syntax, const std::string& name);
  Buffer* buffer_of(Unit& unit, const ConnectorSyntax& connector, const Written& written, Buffer* shared);
  void lay_out(Buffer& buffer);
  std::int64_t number(const std::string& name);

  // transfers.cpp
  [[nodiscard]] std::vector<End> routes(const Symbol& port, Direction direction) const;
  void output(const End& end, const Expression& call);
  void input(const End& end, const Expression& call);
  void enqueue(const Buffer& buffer, const End& end, const std::vector<Value>& values);
  void dequeue(const End& end, const Expression& call, ExprId index);
  void arrive(const End& end, const Expression& call);
  void deliver(const Expression& argument, const Value& value);
  std::optional<Place> landing(const Expression* argument, const Type& type);
  void accept(LinkId link, const std::vector<Value>& targets);
  void note(const End& end, std::int64_t number, const std::vector<Value>& values);

  Emitter* out_;
  Storage* storage_;
  Units* units_;
  Code* code_;
  std::deque<Channel> channels_;
  std::deque<Buffer> buffers_;
  std::map<const Symbol*, Buffer*> declared_buffers_;
  std::multimap<const Symbol*, End> ends_;
  std::vector<Watch> watches_;
  /// Names the buffers and links by number.
  EnumId names_ = none<EnumId>;
  std::map<std::tuple<const Symbol*, const Channel*, EventKind, MachineId>, EventId> events_;
};

}  // namespace trawl::xlia
