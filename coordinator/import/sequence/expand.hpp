#pragma once

#include "coordinator/import/sequence/diagram.hpp"

namespace trawl::sequence {

/// The diagrams that no `ref` of the file leads to.
std::vector<Index> outermost(const std::vector<Diagram>& file);

/// The diagram of that name, or `absent`. Case and punctuation do not count.
Index diagram_named(const std::vector<Diagram>& file, std::string_view name);

/// One diagram whose runs are those of any of `roots`. Lifelines of one name become one. It has no `ref`,
/// `strict`, `critical` or `neg`, each `seq` has one operand, and the marks of fragments are barriers in its
/// items. No run enters a `neg`, unless it is to `enter_neg`: then each is an option that ends at a forbidden
/// mark. Throws InputError.
Diagram expand(const std::vector<Diagram>& file, const std::vector<Index>& roots, const Sources& sources,
               bool enter_neg = false);

}  // namespace trawl::sequence
