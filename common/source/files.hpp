#pragma once

#include <string>

#include "common/source/sources.hpp"

namespace trawl {

/// In lower case, with its dot.
std::string extension_of(const std::string& path);

/// `path` without `.` and `..`, if that leaves its meaning: `link/..` is not the folder that holds the link.
std::string shortened(const std::string& path);

/// Opens `path`, or throws an InputError that it is missing. `from` is where another file names it.
FileId open_file(Sources& sources, const std::string& path, Position from = {});

/// `name` as seen from the folder of the file that names it at `from`. A file that is reached by two ways
/// gets one path, unless one of them leads through a symbolic link.
std::string path_beside(const Sources& sources, Position from, const std::string& name);

}  // namespace trawl
