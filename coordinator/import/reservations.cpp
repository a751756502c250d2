#include "coordinator/import/reservations.hpp"

#include <array>

#include "common/model/builder.hpp"
#include "coordinator/import/doubts.hpp"

namespace trawl {
namespace {

std::string_view prefix_of(Reservation kind) {
  constexpr std::array<std::string_view, 3> prefixes{"(held back:) ", "(gap:) ", "(guess:) "};
  return prefixes.at(static_cast<std::size_t>(kind));
}

}  // namespace

void add_reservation(Model& model, Reservation kind, std::string_view reason, ExprId condition) {
  model.predicates.add({std::string(prefix_of(kind)).append(reason), condition});
}

bool weigh_reservations(Model& model, std::string_view property, bool seeks) {
  const bool follows_events =
      seeks || !(property.empty() || property == "safety" || property == "assertions");
  bool doubted = false;
  for (Predicate& predicate : model.predicates) {
    for (const Reservation kind : {Reservation::held_back, Reservation::gap}) {
      if (!predicate.text.starts_with(prefix_of(kind))) continue;
      if (follows_events && (kind == Reservation::held_back || !property.starts_with("timing:"))) {
        predicate.text.replace(0, prefix_of(kind).size(), doubt_prefix);
        doubted = true;
      } else {
        predicate.condition = Builder(model).boolean(false);
      }
    }
  }
  return doubted;
}

std::optional<std::string> guess_in(const Model& model) {
  const std::string_view prefix = prefix_of(Reservation::guess);
  for (const Predicate& predicate : model.predicates) {
    if (predicate.text.starts_with(prefix)) return predicate.text.substr(prefix.size());
  }
  return std::nullopt;
}

}  // namespace trawl
