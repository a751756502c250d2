#pragma once

#include "coordinator/import/c/parse.hpp"
#include "coordinator/import/harness/harness.hpp"

namespace trawl::harness {

/// `options` with the harness's C files, macros and folders.
ImportOptions options_for(const Harness& harness, ImportOptions options);

/// What Clang must read. The harness's own functions are part of it if `with_functions`. Throws InputError.
std::vector<c::Unit> units_for(const Harness& harness, const ImportOptions& options, Sources& sources,
                               bool with_functions);

/// The names, numbers and symbols of C or Promela text.
std::vector<std::string> tokens_of(const Sources& sources, const Excerpt& text);

}  // namespace trawl::harness
