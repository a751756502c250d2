#pragma once

#include "common/model/builder.hpp"

namespace trawl::lsc {

/// Runs `then` in a search for `property` alone, which is "safety" or an invariant. Plain exploration counts
/// as safety. It rests on `prepare`, which takes the sites of other properties out of a model.
inline StmtId when_checking(Builder& builder, const std::string& property, StmtId then) {
  const SiteId own = builder.site(property == "safety" ? SiteKind::trace : SiteKind::invariant, property);
  return builder.probe(builder.sequence({builder.fault(own), builder.fail()}), then, builder.skip());
}

}  // namespace trawl::lsc
