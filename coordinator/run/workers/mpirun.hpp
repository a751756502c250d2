#pragma once

#include <filesystem>

#include "coordinator/run/launch.hpp"
#include "coordinator/run/workers/child_process.hpp"
#include "coordinator/run/workers/orders.hpp"
#include "storage/temporary_folder.hpp"

namespace trawl {

/// Holds the shared memory and the session files of local ranks, which Open MPI leaves behind when it is
/// killed. It is removed with the object, or by a later launch if this process is killed too.
class MpiScratch {
 public:
  MpiScratch();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
  Descriptor lock_;
};

/// Starts this program as workers. `flag` tells them what `folder` holds. Throws InputError.
CommandLine mpirun_command(const Placement& placement, const std::string& folder, const MpiScratch& scratch,
                           const char* flag = worker_flag);

}  // namespace trawl
