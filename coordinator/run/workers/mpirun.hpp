#pragma once

#include <filesystem>

#include "coordinator/run/launch.hpp"
#include "coordinator/run/workers/child_process.hpp"

namespace trawl {

/// Holds the shared memory and the session files of local ranks, which Open MPI leaves behind when it is
/// killed. It is removed with the object, or by a later launch if this process is killed too.
class MpiScratch {
 public:
  MpiScratch();
  ~MpiScratch();
  MpiScratch(const MpiScratch&) = delete;
  MpiScratch& operator=(const MpiScratch&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

/// Starts this program as the workers of the search in `folder`.
CommandLine mpirun_command(const Placement& placement, const std::string& folder, const MpiScratch& scratch);

}  // namespace trawl
