#pragma once

#include <string>
#include <string_view>

namespace trawl {

/// Throws InputError unless `path` could be written, so that a long run does not end on a mistyped name.
void require_writable(const std::string& path);

/// Throws Failure.
void write_output(const std::string& path, std::string_view text);

/// For a file that the user edits too: it is never half written, and keeps its permissions and the symbolic
/// links to it. Throws Failure.
void rewrite_file(const std::string& path, std::string_view text);

}  // namespace trawl
