#pragma once

#include "coordinator/import/lsc/reader.hpp"

namespace trawl::lsc {

/// The types of the arguments of each message name.
using Signatures = std::map<std::string, std::vector<Type>>;

/// Reads a chart from its opening brace on, and adds the messages that are new to `charts`.
Chart parse_chart(Reader& reader, Charts& charts, Signatures& signatures, Chart head);

/// Finds the order of a chart's elements, and which variables are bound where. Refuses a cyclic order, and
/// the use of a variable that may be unbound.
void put_in_order(const Sources& sources, Chart& chart);

/// Fails unless each local in `value` is bound when `element` is enabled.
void require_bound(const Sources& sources, const Element& element, const Expression& value);

}  // namespace trawl::lsc
