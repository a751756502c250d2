#include <fmt/core.h>

#include <algorithm>

#include "coordinator/import/protocol/architecture.hpp"

namespace trawl::protocol {
namespace {

/// What a protocol does with one of its methods.
struct Use {
  bool calls = false;
  bool serves = false;
  Position position;
};

class Wiring {
 public:
  Wiring(const Sources& sources, const Component& composite) : sources_(sources), composite_(composite) {
    for (const Component& part : composite.parts) add_party(part.name, {part.name, part.frame});
    if (composite.frame)
      add_party(std::string(enclosing), {"outside " + composite.name, inverted(composite.frame)});
  }

  Composition wire() && {
    for (const Binding& binding : composite_.bindings) bind(binding);
    for (const auto& [end, use] : uses_) {
      if (result_.partners.contains(end)) continue;
      sources_.fail(use.position, fmt::format("method {} is unbound: no binding of '{}' covers it",
                                              name_of(end), composite_.path));
    }
    return std::move(result_);
  }

 private:
  void add_party(std::string name, Party party) {
    for (const TermPtr& event : events_of(party.protocol)) {
      const Action& action = event->action;
      Use& use =
          uses_.try_emplace({names_.size(), action.method}, Use{.position = event->position}).first->second;
      (action.emits != action.response ? use.calls : use.serves) = true;
    }
    names_.push_back(std::move(name));
    result_.parties.push_back(std::move(party));
  }

  [[nodiscard]] std::string name_of(const End& end) const { return names_[end.party] + '.' + end.method; }

  /// The party, and the names of its methods that `side` covers.
  std::pair<std::size_t, std::set<std::string>> resolve(const Binding::Side& side, Position position) const {
    const std::size_t party = std::ranges::find(names_, side.component) - names_.begin();
    if (party == names_.size()) {
      sources_.fail(position,
                    side.component == enclosing
                        ? fmt::format("'this' is bound, but component '{}' has no frame", composite_.path)
                        : fmt::format("'{}' has no component '{}'", composite_.path, side.component));
    }
    const std::string prefix = side.interface + '.';
    std::set<std::string> methods;
    for (auto use = uses_.lower_bound({party, prefix}); use != uses_.end(); ++use) {
      if (use->first.party != party || !use->first.method.starts_with(prefix)) break;
      const std::string method = use->first.method.substr(prefix.size());
      if (side.method.empty() || side.method == method) methods.insert(method);
    }
    if (methods.empty()) {
      sources_.fail(
          position,
          fmt::format("the frame of '{}' never mentions {}", side.component,
                      side.method.empty() ? "the interface " + side.interface : prefix + side.method));
    }
    return {party, std::move(methods)};
  }

  void bind(const Binding& binding) {
    const auto& [from, to, position] = binding;
    if (from.method.empty() != to.method.empty())
      sources_.fail(position, "a binding joins two interfaces or two methods");
    if (from.component == to.component)
      sources_.fail(position, fmt::format("'{}' is bound to itself", from.component));
    auto [caller, methods] = resolve(from, position);
    auto [callee, served] = resolve(to, position);
    if (from.method.empty()) methods.merge(served);
    for (const std::string& method : methods) {
      join({caller, from.interface + '.' + method},
           {callee, to.interface + '.' + (to.method.empty() ? method : to.method)}, position);
    }
  }

  // A method that only one of the two has is bound all the same: the search shows whether it is ever missed.
  void join(const End& first, const End& second, Position position) {
    const auto use_of = [&](const End& end) { return uses_.contains(end) ? uses_.at(end) : Use{}; };
    const Use one = use_of(first);
    const Use other = use_of(second);
    if (one.calls != one.serves && one.calls == other.calls && one.serves == other.serves) {
      sources_.fail(position, fmt::format("this binds two {}: {} and {} both {} the request",
                                          one.calls ? "emitters" : "acceptors", name_of(first),
                                          name_of(second), one.calls ? "emit" : "accept"));
    }
    for (const auto& [end, partner] : {std::pair(first, second), std::pair(second, first)}) {
      std::vector<End>& partners = result_.partners[end];
      if (!partners.empty() && use_of(end).calls) {
        sources_.fail(position,
                      fmt::format("{} is bound already, to {}", name_of(end), name_of(partners[0])));
      }
      partners.push_back(partner);
    }
  }

  const Sources& sources_;
  const Component& composite_;
  std::vector<std::string> names_;
  std::map<End, Use> uses_;
  Composition result_;
};

}  // namespace

Composition wire(const Sources& sources, const Component& composite) {
  return Wiring(sources, composite).wire();
}

std::optional<Composition> without_frame(Composition whole) {
  whole.parties.pop_back();
  const auto is_outside = [&](const End& end) { return end.party == whole.parties.size(); };
  for (auto entry = whole.partners.begin(); entry != whole.partners.end();) {
    const auto& [end, partners] = *entry;
    const bool leads_out = std::ranges::any_of(partners, is_outside);
    if (leads_out && !std::ranges::all_of(partners, is_outside)) return std::nullopt;
    entry = leads_out || is_outside(end) ? whole.partners.erase(entry) : std::next(entry);
  }
  return whole;
}

}  // namespace trawl::protocol
