#pragma once

#include <filesystem>
#include <string_view>

namespace trawl {

/// Adds `text` to the end of an existing file, synced. Throws Failure, and may then have written a part.
void append_to_file(const std::filesystem::path& path, std::string_view text);

}  // namespace trawl
