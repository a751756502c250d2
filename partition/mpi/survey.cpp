#include "partition/mpi/survey.hpp"

#include <link.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <set>

#include "partition/cores.hpp"
#include "partition/mpi/job.hpp"

namespace trawl::mpi {
namespace {

struct Seat {
  std::array<char, 256> host;
  cpu_set_t cores;
};

std::vector<Seat> gather_seats(const cpu_set_t& cores) {
  Seat seat{{}, cores};
  gethostname(seat.host.data(), seat.host.size() - 1);
  const auto words = std::bit_cast<std::array<Word, sizeof seat / sizeof(Word)>>(seat);
  std::vector<Seat> seats(ranks());
  std::memcpy(seats.data(), gather_all(words).begin(), seats.size() * sizeof seat);
  return seats;
}

/// MPI has no call that names its transport, but Open MPI unloads the plug-ins that it does not select.
std::set<std::string> loaded_plug_ins() {
  std::set<std::string> names;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
    constexpr std::string_view prefix = "/mca_";
    std::string_view name = library->dlpi_name;
    if (const std::size_t at = name.rfind(prefix); at != std::string_view::npos) {
      name.remove_prefix(at + prefix.size());
      static_cast<std::set<std::string>*>(found)->emplace(name.substr(0, name.find('.')));
    }
    return 0;
  };
  dl_iterate_phdr(note, &names);
  return names;
}

std::string name_transport(std::size_t hosts) {
  const std::set<std::string> loaded = loaded_plug_ins();
  const auto first_loaded = [&](std::initializer_list<std::pair<const char*, const char*>> choices) {
    for (const auto& [plug_in, name] : choices) {
      if (loaded.contains(plug_in)) return std::string(name);
    }
    return std::string();
  };
  const std::string fabric = first_loaded({{"pml_ucx", "UCX"}, {"mtl_ofi", "OFI"}, {"mtl_psm2", "PSM2"}});
  if (!fabric.empty()) return "MPI over " + fabric;

  const std::string network =
      first_loaded({{"btl_openib", "InfiniBand"}, {"btl_usnic", "usNIC"}, {"btl_tcp", "TCP"}});
  const bool shares_memory = loaded.contains("btl_vader");
  if (shares_memory && hosts == 1) return "MPI over shared memory";
  if (network.empty()) return "MPI";
  return (shares_memory && hosts < ranks() ? "MPI over shared memory and " : "MPI over ") + network;
}

}  // namespace

Survey survey_ranks(std::uint32_t threads) {
  const cpu_set_t cores = allowed_cores();
  const std::vector<Seat> seats = gather_seats(cores);
  std::map<std::string, std::vector<cpu_set_t>> hosts;
  for (const Seat& seat : seats) hosts[seat.host.data()].push_back(seat.cores);
  const std::vector<cpu_set_t>& here = hosts[seats[rank()].host.data()];

  Topology topology{{0}, static_cast<std::uint32_t>(here.size())};
  const Word own_lanes = threads != 0 ? threads : share_of_cores(cores, here);
  for (const Word lanes : gather_all({&own_lanes, 1}))
    topology.first_lane.push_back(topology.lanes() + lanes);
  return {std::move(topology), name_transport(hosts.size())};
}

}  // namespace trawl::mpi
