#include "coordinator/import/sequence/queues.hpp"

#include <algorithm>

#include "coordinator/import/sequence/decisions.hpp"

namespace trawl::sequence {

Queues::Queues(Builder& builder, const Diagram& diagram, const Flow& flow)
    : b_(builder), diagram_(diagram), flow_(flow), effects_(diagram.occurrences.size()) {
  std::set<Index> in_par;
  for (const Node& node : flow.nodes) {
    if (node.kind == Node::Kind::occurrence && node.thread >= diagram.lifelines.size())
      in_par.insert(node.what);
  }
  // For each pair of lifelines, by the rank of the send, the last first.
  std::map<std::pair<Index, Index>, std::map<Index, Index, std::greater<>>> pairs;
  for (Index id = 0; id < diagram.messages.size(); ++id) {
    const Index send = diagram.messages[id].send;
    const Index receive = diagram.messages[id].receive;
    if (in_par.contains(send) && in_par.contains(receive) && !flow.joint[id] &&
        flow.context_of[send] == flow.context_of[receive]) {
      pairs[{diagram.lifeline_of(send), diagram.lifeline_of(receive)}][flow.rank_of[send]] = id;
    }
  }
  for (const auto& [pair, sent] : pairs) {
    std::vector<Index> queued;
    Index first_receive = absent;
    for (const auto& [rank, id] : sent) {
      const Index receive = flow.rank_of[diagram.messages[id].receive];
      if (receive < first_receive) queued.push_back(id);
      first_receive = std::min(first_receive, receive);
    }
    if (queued.size() > 1) add_queue(queued);
  }
}

// An entry is one more than the message's place in `messages`, and the oldest comes first.
void Queues::add_queue(const std::vector<Index>& messages) {
  Model& model = b_.model();
  const Position position = diagram_.messages[messages.back()].position;
  std::uint32_t room = 0;
  for (const Index id : messages) room += flow_.contexts[flow_.context_of[diagram_.messages[id].send]].room;
  const VarId length = add_counter(model, "queue length", 0, room, position);
  const VarId entries = add_counter(model, "queue", 0, std::ssize(messages), position);
  model.variables[entries].name += "[]";
  model.variables[entries].dimensions = {room};
  std::vector<StmtId> shift;
  for (std::uint32_t i = 0; i < room; ++i)
    shift.push_back(b_.assign(entries, b_.constant(i),
                              i + 1 < room ? b_.load(entries, b_.constant(i + 1)) : b_.constant(0)));
  shift.push_back(increase(b_, length, -1));
  const RoutineId take = b_.routine("take a message");
  model.routines[take].body = b_.sequence(shift);

  std::set<Index> regions;
  for (std::int64_t code = 1; const Index id : messages) {
    const Message& message = diagram_.messages[id];
    const ExprId entry = b_.constant(code++);
    effects_[message.send] = {b_.assume(b_.binary(Op::less, b_.load(length), b_.constant(room))),
                              b_.assign(entries, b_.load(length), entry), increase(b_, length, 1)};
    effects_[message.receive] = {b_.assume(b_.binary(Op::equal, b_.load(entries, b_.constant(0)), entry)),
                                 b_.call(take)};
    // A critical region could not take what stands before its own messages.
    for (Index region = diagram_.occurrences[message.send].region;
         region != absent && regions.insert(region).second; region = diagram_.occurrences[region].region) {
      effects_[region].push_back(b_.assume(has_value(b_, length, 0)));
    }
  }
}

}  // namespace trawl::sequence
