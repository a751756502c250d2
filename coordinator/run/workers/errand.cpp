#include "coordinator/run/workers/errand.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "coordinator/run/workers/mpirun.hpp"
#include "coordinator/testing/verdict_judge.hpp"
#include "partition/mpi/job.hpp"
#include "partition/mpi/survey.hpp"
#include "storage/temporary_folder.hpp"

namespace trawl {

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Ends the words of an errand, where those of a search have the number of threads.
constexpr Word errand_mark = UINT64_MAX;
constexpr const char* order_file = "order";
constexpr const char* answers_file = "answers";

Json do_share(const std::string& name, const Json& order, const ErrandWorker& worker) {
  if (name == "verdict") return testing::verdict_errand(order, worker);
  throw Failure("there is no errand " + name);
}

/// CBOR keeps texts that are not UTF-8.
std::string bytes_of(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

/// The length in bytes, then the bytes, in at least `least` words.
std::vector<Word> words_of(const std::string& bytes, std::size_t least = 0) {
  std::vector<Word> words(std::max(least, 2 + bytes.size() / sizeof(Word)));
  words[0] = bytes.size();
  std::memcpy(&words[1], bytes.data(), bytes.size());
  return words;
}

Json json_of(const Word* words) {
  return Json::from_cbor(std::string_view(reinterpret_cast<const char*>(words + 1), *words));
}

/// Every rank calls it. One that fails still answers, so that the others do not wait for ever.
Json answer_together(const Json& errand) {
  const std::vector<Address> lanes = mpi::survey_ranks(errand.at("threads")).topology.first_lane;
  const ErrandWorker worker{mpi::rank(), mpi::ranks(), lanes[mpi::rank() + 1] - lanes[mpi::rank()]};
  Json answer;
  try {
    answer["done"] = do_share(errand.at("name"), errand.at("order"), worker);
  } catch (const std::exception& error) {
    answer = {{"failed", fmt::format("worker {}: {}", worker.rank, error.what())}};
  }
  const std::string bytes = bytes_of(answer);
  const Word own = words_of(bytes).size();
  const Word longest = std::ranges::max(mpi::gather_all({&own, 1}).words());
  const WordBuffer all = mpi::gather_all(words_of(bytes, longest));
  Json answers = Json::array();
  for (std::uint32_t rank = 0; worker.rank == 0 && rank < worker.ranks; ++rank)
    answers.push_back(json_of(all.begin() + rank * longest));
  return answers;
}

Json ask_ranks(const Json& errand) {
  WordBuffer words;
  words.append(words_of(bytes_of(errand)));
  words.push(errand_mark);
  mpi::broadcast(std::move(words));
  return answer_together(errand);
}

Json launch_ranks(const Json& errand, const Placement& placement) {
  constexpr std::size_t most_output = 2000;
  const MpiScratch scratch;
  // The first rank finds the order here and leaves the answers. On another host, it sees the working folder.
  const TemporaryFolder room((placement.hostfile.empty() ? scratch.path() : "") / ".trawl-errand-");
  replace_file(room.path() / order_file, {bytes_of(errand)}, Durability::synced);
  ChildProcess mpirun(mpirun_command(placement, room.path(), scratch, errand_flag));
  std::string output;
  for (bool more = true; more;) {
    more = !mpirun.status();
    for (const std::string& line : mpirun.read_lines(more ? 20ms : 0ms)) {
      if (output.size() < most_output) output += "\n  " + line;
    }
  }
  const std::optional<std::string> answers = file_contents(room.path() / answers_file);
  if (!answers) throw Failure("the workers ended without an answer" + output);
  return Json::from_cbor(*answers);
}

}  // namespace

bool has_workers(const Placement& placement) {
  return mpi::joined() || placement.workers > 1 || !placement.hostfile.empty();
}

Json run_errand(const std::string& name, const Json& order, const Placement& placement) {
  const Json errand{{"name", name}, {"order", order}, {"threads", placement.threads}};
  Json done = Json::array();
  for (Json& answer : mpi::joined() ? ask_ranks(errand) : launch_ranks(errand, placement)) {
    if (answer.contains("failed")) throw Failure(answer["failed"].get<std::string>());
    done.push_back(std::move(answer["done"]));
  }
  return done;
}

bool follow_errand(std::span<const Word> words) {
  if (words.back() != errand_mark) return false;
  answer_together(json_of(words.data()));
  return true;
}

int lead_errand(int /*argc*/, char** argv) {
  const fs::path folder = argv[2];
  const std::optional<std::string> errand = file_contents(folder / order_file);
  if (!errand)
    throw Failure(fmt::format("the first worker's host does not share the folder {}", folder.string()));
  replace_file(folder / answers_file, {bytes_of(ask_ranks(Json::from_cbor(*errand)))}, Durability::synced);
  return 0;
}

}  // namespace trawl
