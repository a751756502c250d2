#pragma once

#include "coordinator/import/import.hpp"

namespace trawl::protocol {

/// The part of two protocol files that tells their languages apart: see `lower_difference`.
inline constexpr const char* difference_part = "difference";

/// The composition of `.bp` files and regular assumptions.
void import_protocols(const ImportOptions& options, FileId main, Model& model);

/// A TOML file or Fractal ADL. Its parts are "PATH:compose" and "PATH:comply" for a composite, and
/// "PATH:shrunk", "PATH:shrunk:NUMBER", "PATH:assumed", "PATH:full" and "PATH:paths" for an implementation.
void import_architecture(const ImportOptions& options, FileId main, Model& model);

}  // namespace trawl::protocol
