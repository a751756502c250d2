#include "partition/mpi/exchange.hpp"

#include "partition/mpi/requests.hpp"

namespace trawl::mpi {

void Exchange::send(int rank, int mailbox, WordBuffer message) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(message.begin(), count_of(message.size()), MPI_UINT64_T, rank, mailbox, MPI_COMM_WORLD, &request);
  ++balance_;
  track(request, {std::move(message), outgoing});
}

void Exchange::advance() {
  // A probe looks first and reads the network afterwards, so only a second miss means that nothing is there.
  // The bound lets a lane get back to its work under a flood.
  constexpr int most_probes = 64;
  for (int probes = 0, misses = 0; probes < most_probes && misses < 2; ++probes) {
    if (!start_receiving()) ++misses;
  }
  if (idle()) return;

  completed_.resize(requests_.size());
  int count = 0;
  MPI_Testsome(count_of(requests_.size()), requests_.data(), &count, completed_.data(), MPI_STATUSES_IGNORE);
  if (count <= 0) return;
  std::size_t open = 0;
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    Transfer transfer = std::move(transfers_[i]);
    if (requests_[i] == MPI_REQUEST_NULL) {
      complete(std::move(transfer));
    } else {
      requests_[open] = requests_[i];
      transfers_[open++] = std::move(transfer);
    }
  }
  requests_.resize(open);
  transfers_.resize(open);
}

bool Exchange::start_receiving() {
  int found = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &handle, &status);
  if (found == 0) return false;
  int size = 0;
  MPI_Get_count(&status, MPI_UINT64_T, &size);
  WordBuffer message;
  message.end_at(message.room(size) + size);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Imrecv(message.begin(), size, MPI_UINT64_T, &handle, &request);
  track(request, {std::move(message), status.MPI_TAG});
  return true;
}

void Exchange::track(MPI_Request request, Transfer transfer) {
  requests_.push_back(request);
  transfers_.push_back(std::move(transfer));
}

void Exchange::complete(Transfer transfer) {
  if (transfer.mailbox == outgoing) return;
  --balance_;
  mailboxes_[transfer.mailbox].put(std::move(transfer.message));
}

}  // namespace trawl::mpi
