// Matching one sender with many receivers.
#include <algorithm>

#include "worker/eval/meetings.hpp"

namespace trawl {

/// Goes through the sets of receivers for one offer, taking at most one wait of each child.
class Meetings::Multicast {
 public:
  /// Looks at the children's own ways, and at the groups up to `newest`.
  Multicast(Meetings& owner, Meeting& meeting, std::uint32_t sender, std::uint32_t newest)
      : owner_(owner),
        meeting_(meeting),
        sender_(sender),
        newest_(newest),
        link_(owner.model_.links[LinkId{party(sender).link}]),
        ready_(owner.new_ids()) {
    const std::size_t groups = std::max<std::size_t>(newest + 1, meeting.singles);
    for (std::uint32_t id = 0; id < groups; ++id) {
      const Slice parties = meeting.groups[id].parties;
      for (std::uint32_t other = parties.begin; other < parties.end; ++other) {
        if (!party(other).offers && party(other).link == party(sender).link && fit(sender, other)) {
          ready_.push_back(other);
        }
      }
    }
    std::ranges::sort(ready_, {}, [&](std::uint32_t id) { return std::pair(child(id), id); });
  }

  void match_all() {
    Ids& options = owner_.new_ids();
    Ids& first = owner_.new_ids(1, 0);
    const bool optional = some_may_stay_out();
    for (std::size_t i = 0; i < ready_.size(); ++i) {
      options.push_back(ready_[i]);
      if (i + 1 < ready_.size() && child(ready_[i]) == child(ready_[i + 1])) continue;
      if (optional) options.push_back(no_way);
      first.push_back(options.size());
    }
    Ids& digits = owner_.new_ids();
    digits.assign(first.begin(), first.end() - 1);
    do {
      Ids& parties = owner_.new_ids(1, sender_);
      for (const std::uint32_t digit : digits) {
        if (options[digit] != no_way) parties.push_back(options[digit]);
      }
      if (is_new(parties) && is_possible(parties) && is_complete(parties)) owner_.match(meeting_, parties);
    } while (!owner_.overflows(meeting_) && advance(digits, first));
  }

 private:
  [[nodiscard]] const Party& party(std::uint32_t id) const { return owner_.parties_[id]; }
  [[nodiscard]] std::uint32_t child(std::uint32_t id) const { return owner_.ways_[party(id).member].child; }
  [[nodiscard]] bool fit(std::uint32_t a, std::uint32_t b) const {
    return owner_.fit(meeting_, party(a), party(b));
  }

  [[nodiscard]] bool some_may_stay_out() const {
    if (link_.kind == Link::Kind::all_ready) {
      return std::ranges::any_of(ready_, [&](std::uint32_t id) {
        return party(id).group >= meeting_.singles && party(id).group != party(sender_).group;
      });
    }
    std::size_t children = 0;
    for (std::size_t i = 0; i < ready_.size(); ++i)
      children += i == 0 || child(ready_[i]) != child(ready_[i - 1]);
    return children > link_.receivers;
  }

  [[nodiscard]] bool is_new(const Ids& parties) const {
    return std::ranges::any_of(parties, [&](std::uint32_t id) { return party(id).group == newest_; });
  }

  [[nodiscard]] bool is_possible(const Ids& parties) const {
    for (std::size_t i = 1; i < parties.size(); ++i) {
      for (std::size_t j = 1; j < i; ++j) {
        if (!fit(parties[i], parties[j])) return false;
      }
    }
    return parties.size() > 1;
  }

  // A receiver that needs another rendezvous to get to its wait is ready only if that one is taken.
  [[nodiscard]] bool is_complete(const Ids& parties) const {
    if (link_.kind == Link::Kind::all) return parties.size() == link_.receivers + 1;
    return std::ranges::none_of(ready_, [&](std::uint32_t other) {
      const auto in_its_group = [&](std::uint32_t id) { return party(id).group == party(other).group; };
      const bool waits = party(other).group < meeting_.singles || std::ranges::any_of(parties, in_its_group);
      return waits && std::ranges::all_of(parties, [&](std::uint32_t id) { return fit(id, other); });
    });
  }

  Meetings& owner_;
  Meeting& meeting_;
  std::uint32_t sender_;
  std::uint32_t newest_;
  const Link& link_;
  Ids& ready_;  // The parties that wait to receive, by child.
};

void Meetings::match_many(Meeting& meeting, std::uint32_t newest) {
  const auto to_many = [&](std::uint32_t party) {
    return model_.links[LinkId{parties_[party].link}].kind != Link::Kind::pair;
  };
  const Slice own = meeting.groups[newest].parties;
  bool involved = false;
  for (std::uint32_t party = own.begin; party < own.end; ++party) involved |= to_many(party);
  if (!involved) return;
  // The children's own ways are all there from the start; a later group may complete an earlier offer.
  for (std::uint32_t group = newest < meeting.singles ? newest : 0; group <= newest; ++group) {
    const Slice parties = meeting.groups[group].parties;
    for (std::uint32_t party = parties.begin; party < parties.end; ++party) {
      if (parties_[party].offers && to_many(party)) Multicast(*this, meeting, party, newest).match_all();
    }
  }
}

}  // namespace trawl
