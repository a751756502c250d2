#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

#include "partition/mailbox.hpp"

namespace trawl::mpi {

/// The messages that this rank has under way. One thread at a time may call, and no call blocks.
class Exchange {
 public:
  /// A message's tag is the index of its mailbox at the rank that gets it.
  explicit Exchange(std::span<Mailbox> mailboxes) : mailboxes_(mailboxes) {}

  void send(int rank, int mailbox, WordBuffer message);
  /// Moves everything along, and delivers what has come in whole.
  void advance();

  /// Messages sent less messages delivered. Over all ranks it adds up to those in flight.
  [[nodiscard]] std::int64_t balance() const { return balance_; }
  [[nodiscard]] bool idle() const { return requests_.empty(); }

 private:
  static constexpr int outgoing = -1;
  struct Transfer {
    WordBuffer message;
    int mailbox;
  };

  bool start_receiving();
  void track(MPI_Request request, Transfer transfer);
  void complete(Transfer transfer);

  std::span<Mailbox> mailboxes_;
  std::vector<MPI_Request> requests_;
  std::vector<Transfer> transfers_;  ///< One for each request.
  std::vector<int> completed_;
  std::int64_t balance_ = 0;
};

}  // namespace trawl::mpi
