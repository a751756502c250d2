#pragma once

#include <string>
#include <vector>

#include "coordinator/import/c/syntax.hpp"

namespace trawl::c {

/// One run of the compiler.
struct Unit {
  FileId file = none<FileId>;
  /// For Clang: `-DNAME`, `-IFOLDER` and so on.
  std::vector<std::string> flags;
  /// Texts that are read as part of the unit, before and after `file`.
  std::vector<FileId> before;
  std::vector<FileId> after;
  /// A header that is missing is empty, with a warning.
  bool lenient = false;
};

/// Parses and links the units with libclang, which is loaded by the first call. Files in `sources` are read
/// from there, and the user's headers are added to it. `#line` counts where it names another file of
/// `sources`. Throws InputError with Clang's errors.
Program parse(const std::vector<Unit>& units, Sources& sources, std::vector<std::string>& warnings);

}  // namespace trawl::c
