#include "storage/node_store.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "common/errors.hpp"
#include "storage/block_codec.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;
using testing::ScratchFolder;

constexpr RecordFormat concrete{{3}, 1};
constexpr RecordFormat symbolic{{0}, 2};

/// Every pattern of zero bytes is as likely as any other.
Word sparse_word(std::mt19937_64& random) {
  Word word = random();
  const Word zeros = random();
  for (int place = 0; place < 8; ++place) word &= ~((zeros >> place & 1) * 0xFF << 8 * place);
  return word;
}

std::vector<Word> random_records(RecordFormat format, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Word> words;
  for (std::size_t record = 0; record < count; ++record) {
    const std::size_t start = words.size() + format.header_words;
    const std::uint32_t size = format.node.symbolic() ? 1 + random() % 40 : format.node.fixed_words;
    while (words.size() < start + size) words.push_back(sparse_word(random));
    if (format.node.symbolic()) words[start] = NodeFormat::symbolic_header(size, 0);
  }
  return words;
}

std::vector<Word> read_segment(NodeReader& reader, std::uint32_t segment, std::uint64_t count) {
  std::vector<Word> words;
  Block block;
  for (std::uint64_t index = 0; index < count; index += block.count) {
    reader.read(node_id(segment, index), block);
    EXPECT_EQ(block.first, node_id(segment, index));
    words.insert(words.end(), block.records.begin(), block.records.end());
  }
  return words;
}

fs::path table_file(const fs::path& folder) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".sst") return entry.path();
  }
  return {};
}

TEST(BytePacking, GivesTheSameBytesOnEveryProcessor) {
  const std::vector<Word> words = random_records({{2}, 1}, 1001, 1);
  const std::vector<Word> reference = random_records({{2}, 1}, 1001, 2);
  std::set<std::vector<std::uint8_t>> packed;
  for (const BytePacking packing : BytePacking::available()) {
    std::vector<std::uint8_t> buffer(9 * words.size() + BytePacking::slack_to_pack);
    std::uint8_t* const bytes = buffer.data() + words.size();
    std::uint8_t* const end = packing.pack(words, reference.data(), buffer.data(), bytes);
    EXPECT_EQ(packing.kept_bytes({buffer.data(), words.size()}), end - bytes);
    std::vector<Word> unpacked(words.size());
    packing.unpack(unpacked, buffer.data(), bytes);
    for (std::size_t i = 0; i < words.size(); ++i) ASSERT_EQ(unpacked[i] ^ reference[i], words[i]);
    packed.emplace(buffer.data(), end);
  }
  EXPECT_EQ(packed.size(), 1);
}

TEST(BlockCodec, RefusesWhatIsNotABlockOfItsFormat) {
  BlockEncoder encoder(symbolic);
  encoder.add(random_records(symbolic, 9, 2));
  std::string block;
  encoder.finish(block);
  WordBuffer records;
  EXPECT_EQ(decode_block(block, symbolic, records), 9);
  EXPECT_EQ(decode_block(block, concrete, records), 0);
  for (std::size_t cut = 1; cut <= block.size(); ++cut) {
    EXPECT_EQ(decode_block(block.substr(cut), symbolic, records), 0);
  }
}

TEST(NodeStore, KeepsTheRecordsOfSeveralThreads) {
  for (const auto& [format, count] : {std::pair(concrete, 70000U), std::pair(symbolic, 13000U)}) {
    const ScratchFolder scratch;
    const fs::path folder = scratch.path() / "start/worker";
    const std::vector<Word> segments[] = {random_records(format, count, 3), random_records(format, count, 4)};
    auto writer = create_node_database(folder, format);
    const auto append_all = [&, format = format](std::uint32_t segment) {
      const Word* next = segments[segment].data();
      const Word* const end = next + segments[segment].size();
      for (std::uint64_t index = 0, wanted = 1; next != end; wanted *= 7) {
        const Word* const first = next;
        std::uint64_t taken = 0;
        for (; taken < wanted && next != end; ++taken) next += format.size(next);
        writer->append(node_id(segment, index), taken, {first, next});
        index += taken;
        if (wanted == 49) writer->sync();
      }
    };
    std::thread other(append_all, 1);
    append_all(0);
    other.join();
    writer->sync();
    EXPECT_TRUE(read_segment(*writer, 0, count) == segments[0]);
    writer.reset();

    const auto reader = open_node_database(folder, format);
    EXPECT_TRUE(read_segment(*open_node_database(folder, format), 0, count) == segments[0]);
    EXPECT_TRUE(read_segment(*reader, 1, count) == segments[1]);
    Block block;
    reader->read(node_id(0, count - 1), block);
    EXPECT_EQ(index_in_segment(block.first) + block.count, count);
    EXPECT_THROW(reader->read(node_id(0, count), block), Failure);
    EXPECT_THROW(reader->read(node_id(2, 0), block), Failure);
  }
}

TEST(NodeStore, NoticesDamageAndLoss) {
  const ScratchFolder scratch;
  const fs::path folder = scratch.path() / "nodes";
  EXPECT_THROW(open_node_database(folder, concrete), Failure);
  {
    const auto writer = create_node_database(folder, concrete);
    writer->append(node_id(0, 0), 1000, random_records(concrete, 1000, 5));
    writer->sync();
  }
  const auto read_all = [&] { read_segment(*open_node_database(folder, concrete), 0, 1000); };
  EXPECT_NO_THROW(read_all());
  const fs::path table = table_file(folder);
  std::string bytes = testing::read_file(table);
  bytes[500] ^= 1;
  scratch.write(fs::relative(table, scratch.path()), bytes);
  EXPECT_THROW(read_all(), Failure);
  fs::remove(table);
  EXPECT_THROW(read_all(), Failure);

  create_node_database(folder, concrete)->sync();
  EXPECT_THROW(read_all(), Failure) << "a new database holds nothing of the old one";
}

/// Meets a full disk after one sync, and is then killed.
void write_until_full(const fs::path& folder, const std::vector<Word>& records) {
  const auto writer = create_node_database(folder, concrete);
  writer->append(node_id(0, 0), 1000, records);
  writer->sync();
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{.rlim_cur = 1 << 17, .rlim_max = RLIM_INFINITY};
  setrlimit(RLIMIT_FSIZE, &limit);
  try {
    for (int i = 1; i < 200; ++i) writer->append(node_id(0, 1000 * i), 1000, records);
    writer->sync();
  } catch (const Failure&) {
    limit.rlim_cur = RLIM_INFINITY;
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      writer->sync();
    } catch (const Failure& failure) {
      std::fputs(failure.what(), stderr);
      raise(SIGKILL);
    }
  }
}

TEST(NodeStoreDeathTest, KeepsWhatWasSyncedThroughAFullDiskAndAKill) {
  const ScratchFolder scratch;
  const std::vector<Word> records = random_records(concrete, 1000, 6);
  EXPECT_EXIT(write_until_full(scratch.path() / "nodes", records), ::testing::KilledBySignal(SIGKILL),
              "cannot write the nodes in .*too large");
  EXPECT_EQ(read_segment(*open_node_database(scratch.path() / "nodes", concrete), 0, 1000), records);
}

}  // namespace
}  // namespace trawl
