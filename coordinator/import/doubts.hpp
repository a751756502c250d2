#pragma once

#include <string_view>

#include "common/model/model.hpp"

namespace trawl {

// A doubt is a predicate that marks where a model stops short of what it stands for. It is no violation, but
// a check that meets one cannot say `holds`.

/// No condition of any language starts like this.
inline constexpr std::string_view doubt_prefix = "(doubt:) ";

/// The name of the flag that a model raises where it cuts a run short. Such a run is stuck, and no error.
inline constexpr std::string_view cut_flag = "cut short";

inline void add_doubt(Model& model, std::string_view reason, ExprId condition) {
  model.predicates.add({std::string(doubt_prefix).append(reason), condition});
}

/// Each with its reason.
inline std::map<PredicateId, std::string> doubts_of(const Model& model) {
  std::map<PredicateId, std::string> doubts;
  for (std::uint32_t id = 0; id < model.predicates.size(); ++id) {
    const std::string& text = model.predicates[PredicateId{id}].text;
    if (text.starts_with(doubt_prefix)) doubts.emplace(PredicateId{id}, text.substr(doubt_prefix.size()));
  }
  return doubts;
}

}  // namespace trawl
