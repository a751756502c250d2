#include "coordinator/import/statechart/queue.hpp"

namespace trawl::statechart {

Queue::Queue(Emitter& out, Data& data, std::size_t chart, const std::string& name, Role role,
             const std::map<Message, std::set<std::string>>& parameters)
    : out_(out), name_(out.qualified(chart, name)), most_(role == Role::scratch ? 1024 : 64) {
  if (parameters.empty()) return;
  room_ = out.room(name_, role == Role::scratch ? 64 : 4, most_);
  Model& model = out.model();
  Enumeration shown;
  for (const auto& [message, names] : parameters) {
    const auto code = static_cast<std::int64_t>(codes_.size()) + 1;
    codes_[message] = code;
    shown.names[code] = message.text();
    for (const std::string& parameter : names) {
      if (const VarId in_hand = data.variable({chart, parameter}); in_hand != none<VarId>)
        columns_[parameter].in_hand = in_hand;
    }
  }
  length_ = out.counter(name_ + ".size", room_, role);
  messages_ = model.variables.add({.name = name_ + "[]",
                                   .range = {0, static_cast<std::int64_t>(codes_.size())},
                                   .dimensions = {room_},
                                   .role = role,
                                   .enumeration = model.enumerations.add(std::move(shown))});
  for (auto& [parameter, column] : columns_) {
    Variable cells = model.variables[column.in_hand];
    cells.name = name_ + "[]" + parameter.substr(parameter_prefix.size()) + ".value";
    cells.dimensions = {room_};
    cells.role = role;
    column.cells = model.variables.add(std::move(cells));
  }
}

ExprId Queue::length() { return room_ == 0 ? out_.constant(0) : out_.load(length_); }

StmtId Queue::push(const Message& message, const Payload& payload) {
  if (!codes_.contains(message)) return out_.skip();
  std::vector<StmtId> steps{out_.assign(messages_, length(), out_.constant(codes_.at(message)))};
  for (const auto& [parameter, value] : payload) {
    if (columns_.contains(parameter))
      steps.push_back(out_.assign(columns_.at(parameter).cells, length(), value));
  }
  steps.push_back(out_.increase(length_, 1));
  return out_.branch(out_.binary(Op::less, length(), out_.constant(room_)), out_.sequence(steps),
                     out_.overflow(name_, room_, most_));
}

StmtId Queue::read(ExprId place, const std::function<StmtId(const Message&)>& handle) {
  if (room_ == 0) return out_.fail();
  std::vector<StmtId> steps;
  steps.reserve(columns_.size() + 1);
  for (const auto& [parameter, column] : columns_)
    steps.push_back(out_.assign(column.in_hand, out_.load(column.cells, place)));
  std::map<std::int64_t, StmtId> cases;
  for (const auto& [message, code] : codes_) cases[code] = handle(message);
  steps.push_back(out_.select(out_.load(messages_, place), cases, out_.fail()));
  return out_.sequence(steps);
}

// Cells past the end stay zero, so that equal queues are equal states.
StmtId Queue::erase(ExprId place) {
  if (room_ == 0) return out_.skip();
  return out_.sequence({shift(place, 0, std::min(room_, 4U)), out_.increase(length_, -1)});
}

/// Moves the cells from `from` on, in stretches that double, for as long as the queue reaches.
StmtId Queue::shift(ExprId place, std::uint32_t from, std::uint32_t to) {
  std::vector<VarId> arrays{messages_};
  for (const auto& [parameter, column] : columns_) arrays.push_back(column.cells);
  std::vector<StmtId> steps;
  for (std::uint32_t i = from; i < to; ++i) {
    std::vector<StmtId> moves;
    for (const VarId array : arrays) {
      const ExprId next = i + 1 < room_ ? out_.load(array, out_.constant(i + 1)) : out_.constant(0);
      moves.push_back(out_.assign(array, out_.constant(i), next));
    }
    steps.push_back(out_.when(out_.binary(Op::less_equal, place, out_.constant(i)), out_.sequence(moves)));
  }
  if (to < room_) {
    steps.push_back(out_.when(out_.binary(Op::less, out_.constant(to), length()),
                              shift(place, to, std::min(room_, 2 * to))));
  }
  return out_.sequence(steps);
}

}  // namespace trawl::statechart
