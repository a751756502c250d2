#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "coordinator/import/xlia/network.hpp"

namespace trawl::xlia {
namespace {

bool holds_collection(const Type& type) {
  if (type.element != nullptr) return type.is_collection() || holds_collection(*type.element);
  return std::ranges::any_of(type.fields, [](const Field& field) { return holds_collection(*field.type); });
}

}  // namespace

void Network::watch(const Symbol& port, Direction direction, const Unit& within, VarId flag) {
  watches_.push_back({{&port, direction, &within}, flag});
}

// The connectors that name the acting machine most closely.
std::vector<Network::End> Network::routes(const Symbol& port, Direction direction) const {
  std::vector<End> found;
  for (auto [entry, last] = ends_.equal_range(&port); entry != last; ++entry) {
    const End& end = entry->second;
    if (end.direction != direction || !end.within->encloses(code_->actor())) continue;
    if (!found.empty() && end.within != found[0].within) {
      if (end.within->encloses(*found[0].within)) continue;
      found.clear();
    }
    const auto same = [&](const End& other) {
      return other.channel == end.channel && other.buffer == end.buffer;
    };
    if (std::ranges::none_of(found, same)) found.push_back(end);
  }
  return found;
}

void Network::communicate(const Statement& statement) {
  const Expression& call = statement.expressions[0];
  const Expression& name = call.operands[0];
  const Direction direction = statement.kind == Statement::Kind::input ? Direction::input : Direction::output;
  Symbol* port = units_->symbol(Space::port, name, code_->scope());
  if (port == nullptr) out_->refuse(name.position, fmt::format("unknown port or signal '{}'", name.text));
  if (const Direction declared = code_->resolve(*port).declaration->direction;
      declared != Direction::both && declared != direction) {
    out_->refuse(name.position, fmt::format("'{}' is an {} port", name.text,
                                            declared == Direction::input ? "input" : "output"));
  }
  std::vector<End> ends;
  if (statement.text != "env") ends = routes(*port, direction);
  if (ends.empty()) ends.push_back({port, direction});
  std::vector<StmtId> ways;
  ways.reserve(ends.size());
  for (const End& end : ends) {
    ways.push_back(
        out_->capture([&] { direction == Direction::input ? input(end, call) : output(end, call); }));
  }
  out_->emit(out_->choice(ways));
  for (const auto& [end, flag] : watches_) {
    if (end.port == port && end.direction == direction && end.within->encloses(code_->actor())) {
      out_->emit(out_->set(flag, true));
    }
  }
}

void Network::declare_idle_ports() {
  std::set<const Symbol*> busy;
  for (const auto& [port, end] : ends_) {
    if (end.channel != nullptr) busy.insert(port);
  }
  for (const auto& entry : events_) busy.insert(std::get<0>(entry.first));
  for (const Unit& unit : units_->all()) {
    for (const Symbol* port : unit.scope.declared) {
      const Declaration& declared = *port->declaration;
      if (declared.kind != Declaration::Kind::port && declared.kind != Declaration::Kind::signal) continue;
      if (busy.contains(port)) continue;
      const auto declare = [&](EventKind kind) {
        out_->model().events.add(
            {.kind = kind, .name = declared.name.text, .machine = unit.outermost_machine()});
      };
      if (declared.direction != Direction::output) declare(EventKind::input);
      if (declared.direction != Direction::input) declare(EventKind::output);
    }
  }
}

void Network::note(const End& end, std::int64_t number, const std::vector<Value>& values) {
  const bool internal = end.channel != nullptr;
  const bool inward = end.direction == Direction::input;
  Event event{.kind = inward ? EventKind::input : EventKind::output,
              .name = end.port->declaration->name.text,
              .machine = code_->actor().outermost_machine()};
  std::vector<ExprId> cells;
  if (internal) {
    event.kind = inward ? EventKind::receive : EventKind::send;
    event.enumerations.push_back(names_);
    cells.push_back(out_->constant(number));
  }
  const Type& message = internal ? *end.channel->message : *end.port->value.type;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Type& type = *message.fields[i].type;
    const std::vector<ExprId> own = storage_->cells(values[i], type);
    cells.insert(cells.end(), own.begin(), own.end());
    if (type.is_scalar()) {
      event.enumerations.push_back(type.enumeration);
      continue;
    }
    for (const Storage::Slot& slot : storage_->slots(*values[i].place)) {
      event.enumerations.push_back(out_->model().variables[slot.variable].enumeration);
    }
  }
  const auto [entry, added] = events_.try_emplace({end.port, end.channel, event.kind, event.machine});
  if (added) entry->second = out_->model().events.add(std::move(event));
  out_->emit(out_->observe(entry->second, std::move(cells)));
}

void Network::output(const End& end, const Expression& call) {
  const std::vector<Declaration>& parameters = end.port->declaration->parameters;
  const Type& message = end.channel != nullptr ? *end.channel->message : *end.port->value.type;
  const std::vector<const Expression*> given = code_->arguments(call, parameters);
  std::vector<Value> values;
  std::vector<ExprId> cells;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Type* type = message.fields[i].type;
    if (given[i] == nullptr && !parameters[i].value) {
      out_->refuse(call.position,
                   fmt::format("too few arguments: '{}' takes {}", call.operands[0].text, given.size()));
    }
    const Value value = given[i] != nullptr ? code_->value(*given[i], end.port->value.type->fields[i].type)
                                            : code_->value_in(*end.port->scope, *parameters[i].value, type);
    out_->locate(given[i] != nullptr ? given[i]->position : call.position);
    if (end.channel != nullptr) code_->widen_for(parameters[i], *type, value);
    std::vector<ExprId> own = storage_->cells(value, *type);
    // An event cannot fault, so what can is worked out before it.
    if (type->is_scalar() && !out_->bounds().may_fault(own[0])) {
      values.push_back({.type = type, .scalar = own[0]});
    } else {
      const Place copy = storage_->temporary(type);
      storage_->store_cells(copy, std::move(own));
      values.push_back(storage_->read(copy));
      own = storage_->cells(values.back(), *type);
    }
    cells.insert(cells.end(), own.begin(), own.end());
  }
  if (end.channel == nullptr) return note(end, 0, values);
  if (end.channel->link != none<LinkId>) {
    note(end, end.channel->number, values);
    return out_->emit(
        out_->add({.kind = StmtKind::offer, .id = index_of(end.channel->link), .exprs = std::move(cells)}));
  }
  std::vector<StmtId> copies;
  const bool own_buffer = end.buffer != nullptr && end.channel->buffers.size() <= 1;
  for (const Buffer* buffer : own_buffer ? std::vector{end.buffer} : end.channel->buffers) {
    copies.push_back(out_->capture([&] { enqueue(*buffer, end, values); }));
  }
  out_->emit(end.channel->to_all ? out_->sequence(copies) : out_->choice(copies));
}

void Network::enqueue(const Buffer& buffer, const End& end, const std::vector<Value>& values) {
  const std::size_t tag = buffer.tag_of(*end.channel);
  if (buffer.place.type->order == Order::ram) storage_->clear(buffer.place);
  storage_->append(buffer.place, [&](const Place& item) {
    note(end, buffer.number, values);
    if (tag > 0)
      storage_->store(Storage::field(item, 0),
                      storage_->scalar(out_->constant(static_cast<std::int64_t>(tag))));
    for (std::size_t i = 0; i < values.size(); ++i)
      storage_->store(Storage::field(item, buffer.fields[tag][i]), values[i]);
  });
}

void Network::input(const End& end, const Expression& call) {
  if (end.buffer == nullptr) return arrive(end, call);
  const Place& queue = end.buffer->place;
  if (queue.type->order != Order::bag) return dequeue(end, call, storage_->next_index(queue));
  const VarId chosen = out_->scratch("message", Sort::integer, {0, queue.type->capacity - 1});
  std::vector<StmtId> picks;
  for (std::uint32_t i = 0; i < queue.type->capacity; ++i) {
    const ExprId stored = out_->binary(Op::less, out_->constant(i), storage_->size(storage_->read(queue)));
    picks.push_back(out_->sequence({out_->assume(stored), out_->assign(chosen, out_->constant(i))}));
  }
  out_->emit(out_->choice(picks));
  dequeue(end, call, out_->load(chosen));
}

void Network::dequeue(const End& end, const Expression& call, ExprId index) {
  const Buffer& buffer = *end.buffer;
  const Place item = storage_->item(buffer.place, index);
  const std::size_t tag = buffer.tag_of(*end.channel);
  if (buffer.channels.size() > 1) {
    out_->emit(out_->assume(
        out_->equals(storage_->read(Storage::field(item, 0)).scalar, static_cast<std::int64_t>(tag))));
  }
  std::vector<Value> values;
  for (const std::size_t field : buffer.fields[tag])
    values.push_back(storage_->read(Storage::field(item, field)));
  note(end, buffer.number, values);
  const std::vector<const Expression*> given = code_->arguments(call, end.port->declaration->parameters);
  std::vector<std::pair<const Expression*, Place>> later;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i] == nullptr) continue;
    const std::optional<Place> direct = later.empty() ? landing(given[i], *values[i].type) : std::nullopt;
    const Place target =
        direct ? *direct : later.emplace_back(given[i], storage_->temporary(values[i].type)).second;
    storage_->store(target, values[i]);
  }
  storage_->remove(buffer.place, index);
  for (const auto& [argument, place] : later) deliver(*argument, storage_->read(place));
}

// The variable that `argument` is, if a value of `type` can be put there with no check or conversion.
std::optional<Place> Network::landing(const Expression* argument, const Type& type) {
  Symbol* symbol = argument == nullptr ? nullptr : units_->symbol(Space::data, *argument, code_->scope());
  if (symbol == nullptr || symbol->declaration->kind != Declaration::Kind::variable) return std::nullopt;
  std::optional<Place> place = code_->resolve(*symbol).value.place;
  if (!place || !type.is_scalar() || !place->type->is_scalar() || place->type->sort != type.sort ||
      place->index != none<ExprId> || !Code::is_plain(*place)) {
    return std::nullopt;
  }
  code_->writable(symbol->value, argument->position);
  place->type = &type;
  return place;
}

// From the environment or a rendez-vous.
void Network::arrive(const End& end, const Expression& call) {
  const Type& message = end.channel != nullptr ? *end.channel->message : *end.port->value.type;
  std::vector<const Expression*> given = code_->arguments(call, end.port->declaration->parameters);
  given.resize(message.fields.size());
  if (end.channel == nullptr && holds_collection(message)) {
    out_->refuse(call.position, "an input of a collection from the environment is not supported");
  }
  std::vector<Value> values;
  std::vector<std::size_t> later;
  std::vector<std::int64_t> keys;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Type* type = message.fields[i].type;
    std::optional<Place> place = later.empty() ? landing(given[i], *type) : std::nullopt;
    if (!place || std::ranges::count(keys, index_of(place->first)) > 0) {
      place = storage_->temporary(type);
      if (given[i] != nullptr) later.push_back(i);
    }
    values.push_back(storage_->read(*place));
    if (type->is_scalar()) keys.push_back(index_of(place->first));
  }
  if (end.channel != nullptr) {
    accept(end.channel->link, values);
  } else {
    for (const Value& value : values) storage_->refresh(*value.place);
  }
  note(end, end.channel != nullptr ? end.channel->number : 0, values);
  for (const std::size_t i : later) deliver(*given[i], values[i]);
}

// The pivot accepts into scalars, so the cells of arrays go by way of more variables.
void Network::accept(LinkId link, const std::vector<Value>& targets) {
  Stmt wait{.kind = StmtKind::accept, .id = index_of(link)};
  std::vector<StmtId> copies;
  for (const Value& target : targets) {
    for (auto [variable, index] : storage_->slots(*target.place)) {
      if (index != none<ExprId>) {
        const Variable array = out_->model().variables[variable];
        const VarId cell = out_->scratch("received", array.sort, array.range);
        copies.push_back(out_->assign(variable, index, out_->load(cell)));
        variable = cell;
      }
      wait.keys.push_back(index_of(variable));
    }
  }
  out_->emit(out_->add(std::move(wait)));
  out_->emit(out_->sequence(copies));
}

// An argument that is no variable is a value that the message must have.
void Network::deliver(const Expression& argument, const Value& value) {
  const Value target = code_->value(argument, value.type);
  out_->locate(argument.position);
  if (!target.place) return out_->emit(out_->assume(storage_->equal(target, value)));
  code_->write(code_->writable(target, argument.position), value);
}

}  // namespace trawl::xlia
