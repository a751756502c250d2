#pragma once

#include <string>
#include <string_view>

namespace trawl {

/// One left-aligned line of a quoted label, cut to `limit` characters.
std::string dot_line(std::string_view text, std::size_t limit);

/// Lays a graph out. Throws Failure if Graphviz is missing or fails; if it takes too long, with `advice`.
std::string graphviz_svg(const std::string& graph, const std::string& advice);

}  // namespace trawl
