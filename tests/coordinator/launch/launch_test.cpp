#include "coordinator/run/launch.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <functional>
#include <iostream>

#include "common/errors.hpp"
#include "common/model/builder.hpp"
#include "coordinator/run/workers/mpirun.hpp"
#include "storage/search_folder.hpp"
#include "tests/support/child_output.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::ScratchFolder;
using ::testing::ThrowsMessage;

constexpr std::uint64_t small_side = 10;
/// Takes the evaluator many checkpoint intervals.
constexpr std::uint64_t large_side = 90;
constexpr std::uint64_t cube(std::uint64_t side) { return side * side * side; }

/// Three counters that go up to `side - 1` in any order.
Start start_counting(const fs::path& folder, std::int64_t side) {
  Start start{.folder = folder, .budget = {.checkpoint_seconds = 0.02, .native = false}};
  Model& model = start.job.model;
  Builder build(model);
  std::vector<StmtId> steps;
  for (const char* name : {"x", "y", "z"}) {
    const VarId counter = model.variables.add({.name = name, .range = {0, side - 1}});
    const ExprId next = build.binary(Op::add, build.load(counter), build.constant(1));
    steps.push_back(build.sequence(
        {build.assume(build.binary(Op::less, next, build.constant(side))), build.assign(counter, next)}));
  }
  model.init = build.skip();
  model.step = build.choice(steps);
  SearchFolder(folder).create(start.job);
  return start;
}

/// The living children of a process.
std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    pid_t id = 0;
    pid_t its_parent = 0;
    std::string name;
    char state = 0;
    std::ifstream(entry.path() / "stat") >> id >> name >> state >> its_parent;
    if (its_parent == parent && state != 'Z') children.push_back(id);
  }
  return children;
}

pid_t own_mpirun() { return children_of(getpid()).at(0); }

/// Acts once, as soon as the search has a checkpoint.
struct Meddler : Watcher {
  Meddler(const fs::path& path, std::function<void()> action) : folder(path), action(std::move(action)) {}

  bool wants_stop() override {
    if (action && folder.latest()) std::exchange(action, nullptr)();
    return stop;
  }
  void tell(const std::string& message) override { told.push_back(message); }

  SearchFolder folder;
  std::function<void()> action;
  bool stop = false;
  std::vector<std::string> told;
};

/// This program, in one of the roles at the end of the file.
CommandLine as_role(const std::string& role, const fs::path& folder) {
  return {{fs::read_symlink("/proc/self/exe"), role, folder}};
}

TEST(Launch, CountsAlikeWhereverItRuns) {
  const ScratchFolder scratch;
  const std::string hostfile = scratch.write("hosts", "localhost slots=2\n");
  const std::tuple<Placement, std::size_t, std::string> cases[] = {
      {{.threads = 2}, 1, "in process"},
      {{.workers = 3}, 3, "MPI over shared memory"},
      {{.threads = 2, .hostfile = hostfile}, 2, "MPI over shared memory"},
  };
  for (const auto& [placement, workers, transport] : cases) {
    Watcher watcher;
    const Checkpoint last =
        run_search(start_counting(scratch.path() / "a b;$c", small_side), placement, watcher);
    EXPECT_EQ(last.ending, Ending::exhausted);
    EXPECT_EQ(last.results.states, cube(small_side));
    EXPECT_EQ(last.workers.size(), workers);
    EXPECT_EQ(last.transport, transport);
  }
}

TEST(Launch, StopsOnRequestAndResumesOnOtherWorkers) {
  const ScratchFolder scratch;
  Start start = start_counting(scratch.path(), large_side);
  Meddler meddler(scratch.path(), [&] { meddler.stop = true; });
  for (int stops = 0; stops < 2; ++stops) {  // The second comes while the workers load.
    start.from = run_search(start, {.workers = 2}, meddler);
    EXPECT_EQ(start.from->ending, Ending::interrupted);
  }
  meddler.stop = false;
  start.budget.native = true;
  EXPECT_EQ(run_search(start, {.workers = 3}, meddler).results.states, cube(large_side));
  EXPECT_THAT(meddler.told, ElementsAre());
}

TEST(Launch, RelaunchesAfterADeathOrAHang) {
  const std::pair<std::function<void()>, std::string> cases[] = {
      {[] { kill(children_of(own_mpirun()).front(), SIGKILL); }, "a worker was killed by signal 9"},
      {[] { kill(own_mpirun(), SIGKILL); }, "mpirun was killed by signal 9"},
      {[] { kill(children_of(own_mpirun()).back(), SIGSTOP); }, "shows no sign of life"},
  };
  setenv("TRAWL_HANG_SECONDS", "2", 1);
  for (const auto& [mishap, message] : cases) {
    const ScratchFolder scratch;
    Meddler meddler(scratch.path(), mishap);
    const Checkpoint last = run_search(start_counting(scratch.path(), large_side), {.workers = 2}, meddler);
    EXPECT_EQ(last.results.states, cube(large_side));
    EXPECT_THAT(meddler.told, ElementsAre(HasSubstr(message + "; relaunching from checkpoint")));
  }
  unsetenv("TRAWL_HANG_SECONDS");
}

TEST(Launch, PassesOnWhatWentWrong) {
  const ScratchFolder scratch;
  Start start = start_counting(scratch.path(), small_side);
  Watcher watcher;
  EXPECT_THROW(run_search(start, {.hostfile = scratch.path() / "missing"}, watcher), InputError);
  const std::string nonsense = scratch.write("hosts", "localhost slots=many\n");
  EXPECT_THAT([&] { run_search(start, {.hostfile = nonsense}, watcher); },
              ThrowsMessage<Failure>(HasSubstr("could not be started")));
  start.from = {.number = 1, .segments = {{"lost", 0, 1}}};
  EXPECT_THAT([&] { run_search(start, {.workers = 2}, watcher); },
              ThrowsMessage<Failure>(HasSubstr("cannot read the nodes in")));
}

TEST(Launch, GivesUpOnAnMpirunThatIsMissingOrAlwaysDies) {
  const ScratchFolder scratch;
  const Start start = start_counting(scratch.path() / "search", small_side);
  Watcher watcher;
  const auto search = [&] { run_search(start, {.workers = 2}, watcher); };
  setenv("TRAWL_MPIRUN", (scratch.path() / "mpirun").c_str(), 1);
  EXPECT_THAT(search, ThrowsMessage<Failure>(HasSubstr("/mpirun: No such file")));
  fs::permissions(scratch.write("mpirun", "#!/bin/sh\nkill -KILL $$\n"), fs::perms::owner_all);
  EXPECT_THAT(search, ThrowsMessage<Failure>(HasSubstr("gave up after 8 relaunches")));
  unsetenv("TRAWL_MPIRUN");
}

TEST(Launch, WorkersDieWithTheirLauncher) {
  const ScratchFolder scratch;
  const SearchFolder folder(scratch.path() / "search");
  ChildProcess launcher(as_role("--launch", folder.path()));
  while (!folder.progress() && !launcher.status()) launcher.read_lines(10ms);
  const pid_t id = children_of(getpid()).at(0);
  const pid_t mpirun = children_of(id).at(0);
  EXPECT_TRUE(is_locked(folder.path() / "workers.lock"));
  kill(id, SIGKILL);
  EXPECT_NO_THROW(folder.await_workers_gone());
  EXPECT_EQ(testing::read_file("/proc/" + std::to_string(mpirun) + "/cmdline"), "");
}

TEST(Launch, JoinsTheJobItIsStartedIn) {
  const ScratchFolder scratch;
  const MpiScratch mpi_scratch;
  CommandLine command = mpirun_command({.workers = 3}, "", mpi_scratch);
  const CommandLine role = as_role("--search-thrice", scratch.path());
  command.arguments.erase(std::ranges::find(command.arguments, role.arguments[0]), command.arguments.end());
  command.arguments.insert(command.arguments.end(), role.arguments.begin(), role.arguments.end());
  ChildProcess job(command);
  std::vector<std::string> output = testing::output_of(job);
  EXPECT_EQ(job.status(), 0);
  EXPECT_THAT(output, ElementsAre("1000 on 3", HasSubstr("cannot read the nodes in"), "1000 on 3"));
}

/// The second of the searches fails.
void search_thrice(const fs::path& folder) {
  for (const bool fails : {false, true, false}) {
    Start start = start_counting(folder, small_side);
    if (fails) start.from = {.number = 1, .segments = {{"lost", 0, 1}}};
    try {
      Watcher watcher;
      const Checkpoint last = run_search(start, {}, watcher);
      std::cout << last.results.states << " on " << last.workers.size() << '\n';
    } catch (const Failure& failure) {
      std::cout << failure.what() << '\n';
    }
  }
}

int play_role(int argc, char** argv) {
  const std::string role = argc == 3 ? argv[1] : "";
  if (role == "--search-thrice") {
    search_thrice(argv[2]);
  } else if (role == "--launch") {
    Start start = start_counting(argv[2], 10000);
    start.budget.seconds = 60;
    Watcher watcher;
    run_search(start, {.workers = 2}, watcher);
  } else {
    // With a hostfile, trawl leaves the choice of network to Open MPI. These tests stay on this machine.
    setenv("OMPI_MCA_plm", "isolated", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self,vader", 1);
    setenv("OMPI_MCA_oob_tcp_if_include", "lo", 1);
    ::testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
  }
  return 0;
}

}  // namespace
}  // namespace trawl

int main(int argc, char** argv) { return trawl::with_workers(argc, argv, trawl::play_role); }
