#include "coordinator/run/workers/mpirun.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "common/errors.hpp"
#include "common/source/files.hpp"
#include "common/source/text.hpp"
#include "partition/mpi/job.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* scratch_lock = "launcher.lock";

/// How the path of a new scratch folder starts. Removes those that no launcher holds any more.
fs::path scratch_prefix() {
  const fs::path base = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::temp_directory_path();
  const std::string prefix = fmt::format("trawl-mpi-{}-", getuid());
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(base, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    // A new one has no lock for a moment.
    const bool is_new = entry.last_write_time(ignored) > fs::file_time_type::clock::now() - 10s;
    if (!is_new && !is_locked(entry.path() / scratch_lock)) fs::remove_all(entry.path(), ignored);
  }
  return base / prefix;
}

/// After an upgrade has replaced the file, local workers can still run the image of this process.
std::string own_program() {
  std::error_code error;
  const fs::path path = fs::read_symlink("/proc/self/exe", error);
  return !error && fs::exists(path, error) ? path.string() : fmt::format("/proc/{}/exe", getpid());
}

std::string launcher() {
  const char* chosen = std::getenv("TRAWL_MPIRUN");
  return chosen != nullptr && *chosen != '\0' ? chosen : TRAWL_MPIRUN;
}

void add(std::vector<std::string>& list, std::initializer_list<std::string> more) {
  list.insert(list.end(), more);
}

/// mpirun takes neither CRLF nor a byte-order mark, so it gets the text as trawl reads it.
std::string plain_copy(const std::string& hostfile, const MpiScratch& scratch) {
  Sources sources;
  const FileId file = open_file(sources, hostfile);
  if (trimmed(sources[file].text).empty()) throw InputError(hostfile + ": error: it names no host");
  const fs::path copy = scratch.path() / "hostfile";
  replace_file(copy, {sources[file].text, "\n"}, Durability::cached);
  return copy;
}

CommandLine for_open_mpi(const Placement& placement, const MpiScratch& scratch) {
  CommandLine command{
      {launcher(), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--stdin", "none"},
      // Ranks have nothing to save when the job is torn down, so they get no time for it.
      {"OMPI_MCA_odls_base_sigkill_timeout=0"}};
  if (placement.hostfile.empty()) {
    add(command.default_environment,
        {"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_plm=isolated", "OMPI_MCA_ras=^slurm",
         "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_btl_tcp_if_include=lo",
         "OMPI_MCA_btl_vader_backing_directory=" + scratch.path().string(),
         "OMPI_MCA_orte_tmpdir_base=" + scratch.path().string()});
  } else {
    add(command.arguments, {"--hostfile", plain_copy(placement.hostfile, scratch), "--map-by", "node"});
  }
  return command;
}

/// Hydra is the launcher of MPICH and its kin.
CommandLine for_hydra(const Placement& placement, const MpiScratch& scratch) {
  CommandLine command{{launcher()}};
  if (placement.hostfile.empty()) {
    add(command.arguments, {"-launcher", "fork", "-hosts", "localhost", "-iface", "lo"});
    add(command.default_environment, {"UCX_TLS=self,sm", "FI_TCP_IFACE=lo", "FI_SOCKETS_IFACE=lo"});
  } else {
    add(command.arguments, {"-f", plain_copy(placement.hostfile, scratch)});
    if (placement.workers != 0) add(command.arguments, {"-ppn", "1"});
  }
  return command;
}

}  // namespace

MpiScratch::MpiScratch()
    : folder_(scratch_prefix()), lock_(lock_file(path() / scratch_lock, Sharing::exclusive, 0s)) {}

CommandLine mpirun_command(const Placement& placement, const std::string& folder, const MpiScratch& scratch,
                           const char* flag) {
  CommandLine command = mpi::is_open_mpi() ? for_open_mpi(placement, scratch) : for_hydra(placement, scratch);
  if (placement.workers != 0) add(command.arguments, {"-np", std::to_string(placement.workers)});
  add(command.arguments, {own_program(), flag, folder, std::to_string(placement.threads)});
  return command;
}

}  // namespace trawl
