#include <gmock/gmock.h>

#include <thread>

#include "storage/run_folder.hpp"
#include "storage/take_words.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using testing::ScratchFolder;

Job job_named(const std::string& name) {
  Job job;
  job.model.name = name;
  return job;
}

std::vector<std::string> names(const fs::path& store) {
  std::vector<std::string> all;
  for (const RunFolder& run : RunFolder::list(store)) all.push_back(run.name());
  return all;
}

TEST(SealedFile, NoticesEveryChangedByteAndEveryCut) {
  const ScratchFolder scratch;
  const fs::path path = scratch.path() / "file";
  EXPECT_FALSE(read_sealed(path));
  const std::vector<Word> words{1, 2, 3};
  write_sealed(path, words, Durability::cached);
  EXPECT_THAT(read_sealed(path)->words(), ElementsAre(1, 2, 3));

  const std::string whole = testing::read_file(path);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string changed = whole;
    changed[place] ^= 2;
    EXPECT_THROW(read_sealed(scratch.write("changed", changed)), DamagedFile) << place;
    EXPECT_THROW(read_sealed(scratch.write("cut", whole.substr(0, place))), DamagedFile) << place;
  }
}

TEST(SealedFile, AListCannotReachBeyondItsEnd) {
  const std::vector<Word> words{1, 7, 8, Word{1} << 63, 9};
  std::span<const Word> rest = words;
  EXPECT_THAT(take_list(rest, 2), ElementsAre(7, 8));
  EXPECT_THROW(take_list(rest, 2), DamagedFile);
  EXPECT_THROW(take_words(rest, 2), DamagedFile);
}

TEST(SearchFolder, FallsBackToTheLastWholeCheckpoint) {
  const ScratchFolder scratch;
  const SearchFolder folder(scratch.path() / "search");
  EXPECT_FALSE(folder.has_job());
  EXPECT_THROW(std::ignore = folder.job(), Failure);
  folder.create(job_named("first"));
  EXPECT_FALSE(folder.latest());
  for (const std::uint64_t number : {1, 2, 3}) folder.commit({.number = number});
  EXPECT_EQ(folder.latest()->number, 3);

  scratch.write("search/checkpoint", "torn");
  EXPECT_EQ(folder.latest()->number, 2);
  folder.commit({.number = 4});
  fs::remove(folder.path() / "checkpoint");
  EXPECT_EQ(folder.latest()->number, 2) << "a damaged checkpoint never displaces a whole one";
  scratch.write("search/checkpoint.older", "");
  EXPECT_THROW(std::ignore = folder.latest(), Failure);

  folder.create(job_named("second"));
  EXPECT_FALSE(folder.latest());
  EXPECT_EQ(folder.job().model.name, "second");
}

TEST(SearchFolder, ShowsOnlyWholeProgress) {
  const ScratchFolder scratch;
  const SearchFolder folder(scratch.path());
  EXPECT_FALSE(folder.progress());
  folder.publish({.states = 7});
  EXPECT_EQ(folder.progress()->states, 7);
  scratch.write("progress", "torn");
  EXPECT_FALSE(folder.progress());
}

TEST(RunFolder, NumbersFindsAndRemovesRuns) {
  const ScratchFolder scratch;
  const fs::path store = scratch.path() / "a/store/";
  EXPECT_THAT(names(store), ElementsAre());
  EXPECT_THROW(RunFolder::open(store, ""), InputError);
  RunFolder::create(store, "peterson").write("request", "text");
  scratch.write("a/store/8-holidays/photo", "not a run");
  RunFolder::create(store, "../a b");
  RunFolder::create(store, "peterson");
  EXPECT_THAT(names(store), ElementsAre("1-peterson", "9-.._a_b", "10-peterson"));
  EXPECT_EQ(RunFolder::open(store, "").name(), "10-peterson");
  EXPECT_THROW(RunFolder::open(store, "8"), InputError);
  for (const std::string& name :
       {std::string("1"), std::string("1-peterson"), (store / "1-peterson/").string()}) {
    const RunFolder run = RunFolder::open(store, name);
    EXPECT_EQ(run.name(), "1-peterson");
    EXPECT_EQ(run.read("request"), "text");
    EXPECT_EQ(run.read("report"), std::nullopt);
    EXPECT_EQ(run.bytes(), 4);
  }
  std::filesystem::create_hard_link(store / "1-peterson/request", store / "10-peterson/shared");
  EXPECT_EQ(RunFolder::open(store, "1").bytes() + RunFolder::open(store, "10").bytes(), 4);

  RunFolder run = RunFolder::open(store, "9");
  for (const std::uint32_t number : {10, 2}) run.search(number).create({});
  EXPECT_THAT(run.searches(), ElementsAre(2, 10));
  run.remove();
  EXPECT_THAT(names(store), ElementsAre("1-peterson", "10-peterson"));
}

TEST(RunFolder, HasOneHolderAndOutwaitsDyingWorkers) {
  const ScratchFolder scratch;
  std::optional holder = RunFolder::create(scratch.path(), "model");
  EXPECT_TRUE(RunFolder::create(scratch.path(), "model").in_use()) << "a store is shared";
  holder->search(0).create({});
  Descriptor worker = holder->search(0).enlist_worker();

  RunFolder rival = RunFolder::open(scratch.path(), "1");
  EXPECT_TRUE(rival.in_use());
  EXPECT_THROW(rival.remove(), InputError);
  holder.reset();
  EXPECT_FALSE(rival.in_use());

  std::atomic<bool> worker_gone = false;
  const std::jthread dying([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    worker_gone = true;
    worker = Descriptor();
  });
  rival.take();
  EXPECT_TRUE(worker_gone);
}

}  // namespace
}  // namespace trawl
