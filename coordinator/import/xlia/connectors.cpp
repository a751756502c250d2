#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "coordinator/import/xlia/network.hpp"

namespace trawl::xlia {
namespace {

constexpr std::uint64_t first_capacity = 4;

const char* word_for(Direction direction) { return direction == Direction::input ? "input" : "output"; }

std::string name_of(const Symbol& symbol) {
  return symbol.scope->unit->qualified(symbol.declaration->name.text);
}

}  // namespace

Network::Network(Emitter& out, Storage& storage, Units& units, Code& code)
    : out_(&out), storage_(&storage), units_(&units), code_(&code) {
  for (Unit& unit : units.all()) {
    for (const Symbol* symbol : unit.scope.declared) {
      if (symbol->declaration->kind != Declaration::Kind::buffer) continue;
      declared_buffers_[symbol] = buffer_for(unit, *symbol->declaration->type, name_of(*symbol));
    }
  }
  for (Unit& unit : units.all()) {
    for (const ConnectorSyntax& connector : unit.syntax->connectors) connect(unit, connector);
  }
  for (Buffer& buffer : buffers_) code.within(*buffer.unit, [&] { lay_out(buffer); });
  for (Unit& unit : units.all()) {
    for (Symbol* symbol : unit.scope.declared) {
      if (declared_buffers_.contains(symbol)) symbol->value = storage.read(declared_buffers_[symbol]->place);
    }
  }
}

std::int64_t Network::number(const std::string& name) {
  if (names_ == none<EnumId>) names_ = out_->model().enumerations.add({});
  auto& names = out_->model().enumerations[names_].names;
  return names.emplace(std::ssize(names), name).first->first;
}

Symbol& Network::port_of(Unit& unit, const Expression& name) {
  Symbol* port = units_->symbol(Space::port, name, unit.scope);
  if (port == nullptr && name.kind == Expression::Kind::name)
    port = units_->symbol_below(Space::port, name, unit);
  if (port == nullptr)
    out_->refuse(name.position, fmt::format("'{}' has no port or signal '{}'", unit.name.text, name.text));
  return code_->resolve(*port);
}

// The signals that `unit` can use, or the ports that it declares.
std::vector<Symbol*> Network::all_ports(Unit& unit, bool signals) {
  std::vector<Symbol*> found;
  for (Unit& owner : units_->all()) {
    if (!unit.encloses(owner) && !(signals && owner.encloses(unit))) continue;
    for (Symbol* symbol : owner.scope.declared) {
      if (symbol->declaration->kind == (signals ? Declaration::Kind::signal : Declaration::Kind::port)) {
        found.push_back(&code_->resolve(*symbol));
      }
    }
  }
  return found;
}

std::vector<Network::Written> Network::ends_of(Unit& unit, const ConnectorSyntax& connector) {
  std::vector<Written> found;
  for (const EndSyntax& end : connector.ends) {
    Unit& owner = end.machine ? units_->get(*end.machine, unit.scope) : unit;
    for (const Symbol* port :
         end.port ? std::vector{&port_of(owner, *end.port)} : all_ports(owner, connector.is_route)) {
      const Direction declared = port->declaration->direction;
      const std::size_t known = found.size();
      // A route holds for the machine that it is written in; a connector for whoever uses the port.
      const Unit* within = end.machine || connector.is_route ? &owner : &units_->system();
      for (const Direction direction : {Direction::output, Direction::input}) {
        const auto allows = [&](Direction given) { return given == Direction::both || given == direction; };
        if (allows(end.direction) && allows(declared)) found.push_back({{port, direction, within}, &end});
      }
      if (found.size() == known && end.port) {
        out_->refuse(end.port->position,
                     fmt::format("'{}' is an {} port", end.port->text, word_for(declared)));
      }
    }
  }
  return found;
}

Network::Buffer* Network::buffer_for(Unit& unit, const TypeSyntax& syntax, const std::string& name) {
  if (syntax.kind != TypeSyntax::Kind::named) {
    return &buffers_.emplace_back(
        Buffer{.name = name, .syntax = &syntax, .unit = &unit, .number = number(name)});
  }
  const Expression& path = syntax.bounds[0];
  const Symbol* symbol = units_->symbol(Space::buffer, path, unit.scope);
  if (symbol == nullptr && path.kind == Expression::Kind::name)
    symbol = units_->symbol_below(Space::buffer, path, unit);
  if (symbol == nullptr) out_->refuse(path.position, fmt::format("unknown buffer '{}'", path.text));
  return declared_buffers_.at(symbol);
}

void Network::connect(Unit& unit, const ConnectorSyntax& connector) {
  std::vector<Written> ends = ends_of(unit, connector);
  const Protocol& protocol = connector.protocol;
  if (protocol.name == "env") {
    for (const Written& written : ends) ends_.emplace(written.end.port, written.end);
    return;
  }
  if (ends.empty()) return;
  // With a cast, a buffer that is written in place is one for each receiver.
  Buffer* shared = nullptr;
  if (protocol.buffer && (protocol.cast.empty() || protocol.buffer->kind == TypeSyntax::Kind::named)) {
    const std::string name = connector.is_route ? unit.qualified("route") : name_of(*ends[0].end.port);
    shared = buffer_for(unit, *protocol.buffer,
                        connector.name.text.empty() ? name : unit.qualified(connector.name.text));
  }
  if (!connector.is_route) return add_channel(unit, connector, std::move(ends), shared);
  while (!ends.empty()) {
    const Symbol* signal = ends[0].end.port;
    const auto rest = std::stable_partition(ends.begin(), ends.end(),
                                            [&](const Written& w) { return w.end.port == signal; });
    add_channel(unit, connector, {ends.begin(), rest}, shared);
    ends.erase(ends.begin(), rest);
  }
}

void Network::add_channel(Unit& unit, const ConnectorSyntax& connector, std::vector<Written> ends,
                          Buffer* shared) {
  std::ranges::stable_partition(ends, [](const Written& w) { return w.end.direction == Direction::output; });
  out_->locate(connector.name.position);
  Channel& channel = channels_.emplace_back(Channel{
      .name = connector.name.text.empty() ? name_of(*ends[0].end.port) : unit.qualified(connector.name.text),
      .message = message_type(ends),
      .signal = connector.is_route ? ends[0].end.port : nullptr,
      .to_all = connector.protocol.cast == "multicast"});
  const Written* buffered = nullptr;
  for (Written& written : ends) {
    written.end.channel = &channel;
    written.end.buffer = buffer_of(unit, connector, written, shared);
    channel.to_all |= written.syntax->protocol.cast == "multicast";
    if (buffered == nullptr && written.end.buffer != nullptr) buffered = &written;
  }
  if (buffered == nullptr) add_link(channel, connector, ends);
  if (buffered != nullptr && !connector.protocol.name.empty()) {
    out_->refuse(connector.name.position, "a rendez-vous cannot have a buffer");
  }
  for (auto& [end, syntax] : ends) {
    const bool receives = end.direction == Direction::input;
    if (buffered != nullptr && receives && end.buffer == nullptr) {
      if (buffered->end.direction == Direction::input)
        out_->refuse(syntax->position, "this receiver needs a buffer too");
      end.buffer = buffered->end.buffer;
    }
    if (end.buffer != nullptr) {
      if (end.buffer->tag_of(channel) == end.buffer->channels.size())
        end.buffer->channels.push_back(&channel);
      if (receives && std::ranges::count(channel.buffers, end.buffer) == 0)
        channel.buffers.push_back(end.buffer);
    }
    ends_.emplace(end.port, end);
  }
}

// Routes of one signal through one buffer carry the same messages.
std::size_t Network::Buffer::tag_of(const Channel& channel) const {
  const auto same = [&](const Channel* other) {
    return other == &channel || (channel.signal != nullptr && other->signal == channel.signal);
  };
  return std::ranges::find_if(channels, same) - channels.begin();
}

Network::Buffer* Network::buffer_of(Unit& unit, const ConnectorSyntax& connector, const Written& written,
                                    Buffer* shared) {
  const EndSyntax& syntax = *written.syntax;
  const TypeSyntax* own = syntax.protocol.buffer.get();
  if (own == nullptr && shared == nullptr && written.end.direction == Direction::input)
    own = connector.protocol.buffer.get();
  if (own == nullptr) return shared;
  // A name that is unknown here may be that of a buffer in the end's machine.
  const bool in_machine = syntax.machine && own->kind == TypeSyntax::Kind::named &&
                          units_->symbol(Space::buffer, own->bounds[0], unit.scope) == nullptr;
  return buffer_for(in_machine ? units_->get(*syntax.machine, unit.scope) : unit, *own,
                    name_of(*written.end.port));
}

// The parameters of the first sender; a number is rational if any sender's is.
const Type* Network::message_type(const std::vector<Written>& ends) {
  Type message = *ends[0].end.port->value.type;
  for (const auto& [end, syntax] : ends) {
    const std::vector<Field>& own = end.port->value.type->fields;
    const bool sends = end.direction == Direction::output;
    if (sends ? own.size() != message.fields.size() : own.size() > message.fields.size()) {
      out_->refuse(syntax->position,
                   fmt::format("'{}' has {} parameters, but '{}' has {}", name_of(*end.port), own.size(),
                               name_of(*ends[0].end.port), message.fields.size()));
    }
    for (std::size_t i = 0; sends && i < own.size(); ++i) {
      const Type*& known = message.fields[i].type;
      if (known->is_number() && own[i].type->is_number() && own[i].type->sort > known->sort)
        known = own[i].type;
    }
  }
  return storage_->add(std::move(message));
}

void Network::add_link(Channel& channel, const ConnectorSyntax& connector, const std::vector<Written>& ends) {
  Link link{.name = channel.name};
  if (connector.protocol.name == "multirdv") link.kind = Link::Kind::all_ready;
  if (channel.to_all) {
    if (connector.is_route)
      out_->refuse(connector.name.position, "a multicast route without buffers is not supported");
    link.kind = Link::Kind::all;
    link.receivers =
        std::ranges::count(ends, Direction::input, [](const Written& w) { return w.end.direction; });
  }
  channel.number = number(channel.name);
  channel.link = out_->model().links.add(std::move(link));
}

void Network::lay_out(Buffer& buffer) {
  out_->locate(buffer.syntax->position);
  Type item{.kind = Type::Kind::structure, .name = buffer.name};
  if (buffer.channels.size() > 1) {
    Enumeration tags;
    for (const Channel* channel : buffer.channels) tags.names.emplace(std::ssize(tags.names), channel->name);
    item.fields.push_back(
        {"tag", storage_->add({.name = "tag",
                               .enumeration = out_->model().enumerations.add(std::move(tags)),
                               .range = {0, std::ssize(buffer.channels) - 1}})});
  }
  for (const Channel* channel : buffer.channels) {
    std::vector<std::size_t>& used = buffer.fields.emplace_back();
    for (const Field& parameter : channel->message->fields) {
      std::size_t at = 0;
      while (at < item.fields.size() &&
             (item.fields[at].type != parameter.type || std::ranges::count(used, at) > 0))
        ++at;
      if (at == item.fields.size()) item.fields.push_back({std::to_string(at), parameter.type});
      used.push_back(at);
    }
  }
  Type queue = code_->collection(*buffer.syntax, first_capacity);
  queue.name = fmt::format("the buffer {}", buffer.name);
  queue.element = storage_->add(std::move(item));
  buffer.place = storage_->allocate(storage_->add(std::move(queue)), buffer.name, Role::queue,
                                    buffer.unit->nearest_machine());
}

}  // namespace trawl::xlia
