#include "storage/step_files.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <bit>

#include "storage/sealed_file.hpp"

namespace trawl {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t header_words = 2;

/// A step means something only to the evaluator that made it. The program's notes hold its build id.
Word build_stamp() {
  Word stamp = store_format;
  const auto hash_notes = [](dl_phdr_info* program, std::size_t, void* data) {
    Word& hash = *static_cast<Word*>(data);
    for (const auto& part : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      const char* const notes = std::bit_cast<const char*>(program->dlpi_addr + part.p_vaddr);
      if (part.p_type == PT_NOTE) hash = XXH3_64bits_withSeed(notes, part.p_memsz, hash);
    }
    return 1;  // The program comes first, and its libraries do not count.
  };
  dl_iterate_phdr(hash_notes, &stamp);
  return stamp;
}

Word checksum(std::span<const Word> chunk) {
  static const Word stamp = build_stamp();
  return XXH3_64bits_withSeed(chunk.data(), chunk.size_bytes(), stamp);
}

}  // namespace

bool StepChunk::intact() const { return checksum(words) == sum; }

bool StepFileWriter::append(std::span<const Word> chunk) {
  if (!file_ && !failed_) {
    std::error_code ignored;
    fs::create_directory(path_.parent_path(), ignored);
    // What a killed start left here may be linked into other runs, so it is not written over.
    fs::remove(path_, ignored);
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  std::array<Word, header_words> header{chunk.size(), checksum(chunk)};
  const std::array<iovec, 2> parts{
      {{header.data(), sizeof header}, {const_cast<Word*>(chunk.data()), chunk.size_bytes()}}};
  failed_ = failed_ || writev(file_.number(), parts.data(), parts.size()) !=
                           static_cast<ssize_t>(sizeof header + chunk.size_bytes());
  return !failed_;
}

StepFiles::StepFiles(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) map(entry.path());
}

void StepFiles::map(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t bytes = lseek(file.number(), 0, SEEK_END);
  void* start = bytes > 0 ? mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.number(), 0) : MAP_FAILED;
  if (start == MAP_FAILED) return;
  mappings_.emplace_back(start, [bytes](void* mapping) { munmap(mapping, bytes); });
  std::span rest(static_cast<const Word*>(start), bytes / sizeof(Word));
  while (rest.size() >= header_words && rest[0] > 0 && rest[0] <= rest.size() - header_words) {
    const auto chunk = rest.subspan(header_words, rest[0]);
    chunks_.push_back({chunk, rest[1]});
    rest = rest.subspan(header_words + chunk.size());
  }
}

void share_files(const fs::path& from, const fs::path& to) {
  if (fs::is_directory(from)) {
    fs::create_directories(to);
    for (const auto& entry : fs::directory_iterator(from))
      share_files(entry.path(), to / entry.path().filename());
    return;
  }
  std::error_code error;
  fs::create_hard_link(from, to, error);
  if (error) fs::copy_file(from, to);
}

}  // namespace trawl
