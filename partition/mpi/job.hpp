#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "common/node/word_buffer.hpp"

/// The MPI job that this process is a rank of. An error within MPI ends the whole job.
namespace trawl::mpi {

/// Whether `mpirun` or `srun` started this process as one of several. Asking does not start MPI.
bool started_among_ranks();

/// The rank that the launcher has given this process. Asking does not start MPI.
std::string announced_rank();

/// Otherwise it is taken to be of MPICH's family.
bool is_open_mpi();

void join();
/// Every rank must call it. A rank that exits without it takes the job down.
void leave();
bool joined();

std::uint32_t rank();
std::uint32_t ranks();

/// Gives every rank the words of rank 0. The others sleep until it calls.
WordBuffer broadcast(WordBuffer words);

/// The words of all ranks, in their order. Each gives equally many.
WordBuffer gather_all(std::span<const Word> words);

}  // namespace trawl::mpi
