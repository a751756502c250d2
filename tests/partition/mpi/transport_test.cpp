#include <gmock/gmock.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <thread>

#include "coordinator/run/workers/mpirun.hpp"
#include "coordinator/run/workers/orders.hpp"
#include "partition/cores.hpp"
#include "partition/local_transport.hpp"
#include "partition/mpi/job.hpp"
#include "partition/mpi/mpi_transport.hpp"
#include "tests/support/child_output.hpp"

namespace trawl {
namespace {

using namespace std::chrono_literals;

/// In words: tiny, a batch, and beyond what MPI sends in one piece.
constexpr std::size_t sizes[] = {2, 3, 4096, 4096, 9000, 150000};

WordBuffer letter(Word search, Address from, Address to, std::size_t size) {
  WordBuffer words;
  words.push(from);
  while (words.size() < size) words.push(words.size() * 1000003 + search * 10007 + Word{from} * 101 + to);
  return words;
}

/// Sends every size to every address, and expects the same in return.
void correspond(Transport& transport, Word search, Address self) {
  const Address addresses = transport.topology().coordinator() + 1;
  std::multiset<std::pair<Address, std::size_t>> expected;
  for (Address other = 0; other < addresses; ++other) {
    for (const std::size_t size : sizes) {
      transport.send(other, letter(search, self, other, size));
      expected.emplace(other, size);
    }
  }
  while (!expected.empty()) {
    transport.wait(self, 1s);
    const auto message = transport.receive(self);
    if (!message) continue;
    const Address from = *message->begin();
    ASSERT_FALSE(expected.extract({from, message->size()}).empty());
    ASSERT_TRUE(std::ranges::equal(message->words(), letter(search, from, self, message->size()).words()));
  }
}

void correspond_on_all_threads(Transport& transport, Word search) {
  const Topology& topology = transport.topology();
  std::vector<std::jthread> threads;
  for (Address address = 0; address <= topology.coordinator(); ++address) {
    if (topology.worker_of(address) != transport.worker()) continue;
    threads.emplace_back(correspond, std::ref(transport), search, address);
  }
}

/// One rank's part. Ranks have different numbers of lanes, and each search leaves mail that the next must
/// not see.
int be_rank() {
  mpi::join();
  for (Word search = 0; search < 3; ++search) {
    const auto transport = mpi::connect_ranks(1 + (mpi::rank() + search) % 2);
    EXPECT_EQ(transport->topology().workers_here, mpi::ranks());
    correspond_on_all_threads(*transport, search);
    EXPECT_TRUE(transport->close(60s));

    const auto abandoned = mpi::connect_ranks(1);
    for (Address to = 0; to <= mpi::ranks(); ++to) {
      for (const std::size_t size : sizes) abandoned->send(to, letter(99, 0, to, size));
    }
    EXPECT_TRUE(abandoned->close(60s));
    if (search == 2 && !::testing::Test::HasFailure()) std::puts(transport->name().c_str());
    if (::testing::Test::HasFailure()) return 1;
  }
  mpi::leave();
  return 0;
}

std::vector<std::string> output_of_three_ranks(const std::string& setting) {
  const MpiScratch scratch;
  CommandLine command = mpirun_command({.workers = 3}, "none", scratch);
  command.arguments.insert(command.arguments.begin(), {"env", setting});
  ChildProcess mpirun(command);
  std::vector<std::string> output = testing::output_of(mpirun);
  EXPECT_EQ(mpirun.status(), 0);
  return output;
}

TEST(Transport, DeliversWithinAProcess) {
  LocalTransport transport(3);
  correspond_on_all_threads(transport, 0);
  transport.wait(0, 100us);
  EXPECT_FALSE(transport.receive(0));
}

TEST(Transport, DeliversOverSharedMemory) {
  EXPECT_EQ(output_of_three_ranks("OMPI_MCA_btl=self,vader"),
            std::vector<std::string>(3, "MPI over shared memory"));
}

TEST(Transport, DeliversOverLoopback) {
  EXPECT_EQ(output_of_three_ranks("OMPI_MCA_btl=self,tcp"), std::vector<std::string>(3, "MPI over TCP"));
}

TEST(Cores, AreDividedAmongTheWorkersThatMayUseThem) {
  const auto cores = [](int first, int end) {
    cpu_set_t set{};
    for (int core = first; core < end; ++core) CPU_SET(core, &set);
    return set;
  };
  const auto share = [](const std::vector<cpu_set_t>& machine) {
    return share_of_cores(machine[0], machine);
  };
  EXPECT_EQ(share({cores(0, 1)}), 1);
  EXPECT_EQ(share({cores(0, 2), cores(0, 2)}), 1);
  EXPECT_EQ(share({cores(0, 2), cores(0, 2), cores(0, 2)}), 1);
  // A container's quota may cap both sides.
  EXPECT_EQ(share({cores(0, 8), cores(0, 8)}), share({cores(0, 4), cores(4, 8)}));
}

}  // namespace
}  // namespace trawl

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  if (argc > 1 && std::string_view(argv[1]) == trawl::worker_flag) return trawl::be_rank();
  return RUN_ALL_TESTS();
}
