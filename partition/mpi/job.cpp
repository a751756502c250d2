#include "partition/mpi/job.hpp"

#include <cstdlib>

#include "partition/mpi/requests.hpp"

namespace trawl::mpi {
namespace {

bool is_several(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::strtol(value, nullptr, 10) > 1;
}

/// What the user has set wins.
void tune_open_mpi() {
  constexpr const char* settings[][2] = {
      // A batch of nodes goes in one piece, and needs no answer from a receiver that is busy searching.
      {"OMPI_MCA_btl_vader_eager_limit", "66000"},
      {"OMPI_MCA_btl_vader_rndv_eager_limit", "66000"},
      {"OMPI_MCA_btl_vader_max_send_size", "66000"},
      // Containers forbid reading the memory of another process.
      {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
      // A poll that finds nothing must not give the core away: the lane has other work.
      {"OMPI_MCA_mpi_yield_when_idle", "0"},
      // The only child is the C preprocessor, which is executed at once.
      {"OMPI_MCA_mpi_warn_on_fork", "0"},
  };
  for (const auto& [name, value] : settings) setenv(name, value, /*overwrite=*/0);
}

void broadcast_in_place(std::span<Word> words) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(words.data(), count_of(words.size()), MPI_UINT64_T, 0, MPI_COMM_WORLD, &request);
  poll_until([&] { return is_complete(request); });
}

}  // namespace

bool started_among_ranks() {
  for (const char* size : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (std::getenv(size) != nullptr) return is_several(size);
  }
  const bool has_process_manager = std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
  return has_process_manager && is_several("SLURM_STEP_NUM_TASKS");
}

std::string announced_rank() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) {
    if (const char* rank = std::getenv(variable)) return rank;
  }
  return "0";
}

bool is_open_mpi() {
#ifdef OPEN_MPI
  return true;
#else
  return false;
#endif
}

void join() {
  tune_open_mpi();
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  if (granted < MPI_THREAD_SERIALIZED)
    throw Failure("this MPI library cannot be called from several threads");
  // Each process would take itself for the first, and run the whole search.
  if (ranks() == 1 && started_among_ranks())
    throw Failure("the launcher does not belong to the MPI that trawl was built with");
}

void leave() { MPI_Finalize(); }

bool joined() {
  int initialised = 0;
  MPI_Initialized(&initialised);
  return initialised != 0;
}

std::uint32_t rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

std::uint32_t ranks() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

WordBuffer broadcast(WordBuffer words) {
  Word size = words.size();
  broadcast_in_place({&size, 1});
  if (rank() != 0) {
    words.clear();
    words.end_at(words.room(size) + size);
  }
  broadcast_in_place({words.begin(), size});
  return words;
}

WordBuffer gather_all(std::span<const Word> words) {
  WordBuffer all;
  const std::size_t size = words.size() * ranks();
  all.end_at(all.room(size) + size);
  const int count = count_of(words.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(words.data(), count, MPI_UINT64_T, all.begin(), count, MPI_UINT64_T, MPI_COMM_WORLD,
                 &request);
  poll_until([&] { return is_complete(request); });
  return all;
}

}  // namespace trawl::mpi
