#pragma once

namespace trawl {

// The colours of every sequence chart.
inline constexpr const char* ink = "#222222";
inline constexpr const char* faint = "#999999";
inline constexpr const char* blue = "#1f5fa8";
inline constexpr const char* red = "#c0262d";

}  // namespace trawl
