#pragma once

#include "coordinator/import/protocol/scanner.hpp"

namespace trawl::protocol {

/// These throw InputError.
TermPtr parse_protocol(const Sources& sources, Excerpt excerpt);

/// Regular assumptions in the manner of Bandera's environment generator: the interleaving of their threads.
TermPtr parse_assumptions(const Sources& sources, FileId file);

/// Either of the two, by the file's first word. `from` is where the file is named, if in another file.
TermPtr read_protocol(Sources& sources, const std::string& path, Position from = {});

}  // namespace trawl::protocol
