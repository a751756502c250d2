// Matching the waits of a meeting.
#include <algorithm>

#include "worker/eval/meetings.hpp"

namespace trawl {

bool Meetings::advance(Ids& digits, const Ids& first) {
  for (std::size_t i = digits.size(); i-- > 0;) {
    if (++digits[i] < first[i + 1]) return true;
    digits[i] = first[i];
  }
  return false;
}

void Meetings::add_group(Meeting& meeting, Slice members) {
  std::uint64_t signature = 0;
  for (const std::uint32_t member : ids(members)) signature += ways_[member].lineage;
  for (std::size_t i = meeting.singles; i < meeting.groups.size(); ++i) {
    if (meeting.groups[i].signature == signature) return;
  }
  const auto id = static_cast<std::uint32_t>(meeting.groups.size());
  Group& group = meeting.groups.emplace_back();
  group.members = members;
  group.signature = signature;
  if (members.size() > 1 || meeting.enclosed || !waits(ids_[members.begin]))
    group.way = merge(meeting, members);
  if (std::ranges::all_of(ids(members),
                          [&](std::uint32_t member) { return ending(member) == PathEnd::done; })) {
    group.parties.begin = parties_.size();
    for (const std::uint32_t member : ids(members)) {
      for (const std::uint32_t leaf : ids(ways_[member].leaves)) {
        const Instruction& wait = *ways_[leaf].at;
        const bool offers = wait.stmt->kind == StmtKind::offer;
        parties_.emplace_back(id, member, leaf, wait.id, offers);
        (offers ? group.offered : group.accepted) |= std::uint64_t{1} << wait.id % 64;
      }
    }
    group.parties.end = parties_.size();
  }
}

bool Meetings::fit(const Meeting& meeting, const Party& a, const Party& b) const {
  if (a.group == b.group) return a.member != b.member;
  for (const std::uint32_t x : ids(meeting.groups[a.group].members)) {
    for (const std::uint32_t y : ids(meeting.groups[b.group].members)) {
      if (ways_[x].child == ways_[y].child) return false;
    }
  }
  return true;
}

void Meetings::close(Meeting& meeting, std::size_t first_new) {
  if (meeting.at->stmt->kind != StmtKind::meet) return;
  const auto match_groups = [&](std::size_t senders, std::size_t receivers) {
    const Group& from = meeting.groups[senders];
    const Group& to = meeting.groups[receivers];
    if ((from.offered & to.accepted) != 0) match_pairs(meeting, from.parties, to.parties);
  };
  for (std::size_t i = first_new; i < meeting.groups.size() && !overflowed_; ++i) {
    if (meeting.groups[i].parties.size() == 0) continue;
    for (std::size_t j = 0; j < i; ++j) {
      match_groups(j, i);
      match_groups(i, j);
    }
    match_groups(i, i);
    if (has_multicast_) match_many(meeting, i);
  }
}

void Meetings::match_pairs(Meeting& meeting, Slice senders, Slice receivers) {
  for (std::uint32_t s = senders.begin; s < senders.end; ++s) {
    for (std::uint32_t r = receivers.begin; parties_[s].offers && r < receivers.end; ++r) {
      const Party& sender = parties_[s];
      const Party& receiver = parties_[r];
      if (receiver.offers || receiver.link != sender.link) continue;
      if (model_.links[LinkId{sender.link}].kind == Link::Kind::pair && fit(meeting, sender, receiver)) {
        match(meeting, std::array{s, r});
      }
    }
  }
}

// The first party is the sender.
void Meetings::match(Meeting& meeting, std::span<const std::uint32_t> parties) {
  if (overflows(meeting)) return;
  Ids& members = new_ids();
  Message message{ways_[parties_[parties[0]].leaf].values, 0};
  for (const std::uint32_t id : parties) {
    const Party& party = parties_[id];
    message.signature += ways_[party.leaf].lineage;
    if (std::ranges::find(members, party.member) == members.end()) {
      append(members, ids(meeting.groups[party.group].members));
    }
  }

  // Each side goes on under the guards of all, since the values that pass may depend on them.
  const Mark base = store_.mark();
  Ids& ways = new_ids();
  Ids& first = new_ids(1, 0);
  bool possible = join_paths(append(ids_, members));
  ++resuming_;
  for (std::size_t i = 0; i < members.size() && possible; ++i) {
    const auto party =
        std::ranges::find_if(parties, [&](std::uint32_t id) { return parties_[id].member == members[i]; });
    if (party == parties.end()) {
      ways.push_back(members[i]);
    } else {
      resume(members[i], parties_[*party].leaf, message, ways);
    }
    possible = ways.size() > first.back();
    first.push_back(ways.size());
  }
  --resuming_;
  store_.undo(base);
  if (!possible) return;

  Ids& digits = new_ids();
  digits.assign(first.begin(), first.end() - 1);
  do {
    for (std::size_t i = 0; i < members.size(); ++i) members[i] = ways[digits[i]];
    add_group(meeting, append(ids_, members));
  } while (advance(digits, first) && !overflows(meeting));
}

void Meetings::resume(std::uint32_t id, std::uint32_t leaf, const Message& message, Ids& results) {
  const Way way = ways_[id];
  Ids& ways = results.empty() ? results : new_ids();  // A lineage counts the ways of one resumption.
  const Collector collector{store_.mark(), &ways, way.child, way.rounds + 1,
                            mix(way.lineage, message.signature)};
  apply(id);
  if (way.inner != nullptr) {
    resume_inner(way, leaf, message, collector);
  } else {
    const auto& variables = way.at->stmt->keys;
    for (std::size_t i = 0; i < variables.size() && i < message.values.size(); ++i) {
      store_.write(map_.first[VarId(variables[i])], values_[message.values.begin + i]);
    }
    explore(way.at + 1, way.returns, collector);
  }
  store_.undo(collector.base);
  if (&ways != &results) append(results, ways);
}

// The member of the inner group goes on, and may then meet others there before the inner meeting ends.
void Meetings::resume_inner(const Way& way, std::uint32_t leaf, const Message& message,
                            const Collector& collector) {
  Ids& members = new_ids();
  append(members, ids(way.members));
  const auto member = std::ranges::find_if(
      members, [&](std::uint32_t id) { return std::ranges::count(ids(ways_[id].leaves), leaf) != 0; });
  Ids& ways = new_ids();
  resume(*member, leaf, message, ways);

  Meeting& meeting = meetings_.take();
  meeting = *way.inner;
  const std::size_t first_new = meeting.groups.size();
  for (const std::uint32_t next : ways) {
    *member = next;
    add_group(meeting, append(ids_, members));
  }
  close(meeting, first_new);

  for (std::size_t i = first_new; i < meeting.groups.size(); ++i) {
    if (meeting.groups[i].way == no_way) continue;
    const std::uint32_t result = meeting.groups[i].way;
    const Mark base = store_.mark();
    apply(result);
    if (!waits(result) && ending(result) == PathEnd::done) {
      explore(way.at + 1, way.returns, collector);
    } else {
      ways_.push_back(ways_[result]);
      ways_.back().returns = way.returns;
      collect(collector);
    }
    store_.undo(base);
  }
}

}  // namespace trawl
