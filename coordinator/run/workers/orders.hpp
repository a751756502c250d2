#pragma once

namespace trawl {

// What a launcher tells the ranks that it starts.

/// The first argument of such a rank. The search's folder and the number of threads follow.
inline constexpr const char* worker_flag = "--worker-of";

/// In the search's folder: the encoded Start, for rank 0.
inline constexpr const char* start_file = "start";

/// In the search's folder: once it exists, the search checkpoints and stops.
inline constexpr const char* stop_file = "stop";

}  // namespace trawl
