#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "partition/transport.hpp"
#include "storage/node_store.hpp"

namespace trawl {

/// The edges into one lane's vertices, as they were found. They go to a database of this start when they
/// exceed `max_bytes` or a checkpoint needs them, so a short analysis never touches the disk.
class EdgeLog {
 public:
  /// `start` is the number of the checkpoint from which this start resumed.
  EdgeLog(std::filesystem::path folder, std::uint64_t start, Address self, std::size_t max_bytes);

  void add(std::uint32_t target, Word source) {
    if (blocks_.empty() || blocks_.back().size() == block_words) start_block();
    blocks_.back().push(target);
    blocks_.back().push(source);
  }

  /// Gives `visit` all edges, in runs of two words each: the target, then the source.
  void for_each(const std::function<void(std::span<const Word>)>& visit);
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::size_t memory_bytes() const { return blocks_.size() * block_words * sizeof(Word); }

  /// Makes the edges durable, and appends where they are.
  void save(WordBuffer& out);
  /// Takes what `save` made from the front of `words`.
  void restore(std::span<const Word>& words);

 private:
  static constexpr std::size_t block_words = std::size_t{1} << 14;

  struct Piece {
    std::uint64_t start;
    std::uint64_t edges = 0;
  };
  void start_block();
  void write_blocks();
  [[nodiscard]] std::filesystem::path path_of(const Piece& piece) const;

  std::filesystem::path folder_;
  Address self_;
  std::size_t max_bytes_;
  std::vector<Piece> earlier_;
  Piece own_;
  std::unique_ptr<NodeWriter> database_;
  std::deque<WordBuffer> blocks_;
};

}  // namespace trawl
