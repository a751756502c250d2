#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "common/node/word_buffer.hpp"

namespace trawl {

/// Consecutive records of one segment.
struct Block {
  NodeId first = no_node;
  std::uint64_t count = 0;
  WordBuffer records;
};

/// Reads node blocks. Any thread may call.
class NodeReader {
 public:
  virtual ~NodeReader() = default;

  /// Replaces `block` by the one that holds `id`. Throws Failure if it is missing or damaged.
  virtual void read(NodeId id, Block& block) = 0;
};

/// Writes one worker's node blocks, off its threads' critical path, and reads them back once synced.
/// Any thread may call. A write that failed is thrown as a Failure by a later `append` or `sync`.
class NodeWriter : public NodeReader {
 public:
  /// Waits only if the disk is far behind.
  virtual void append(NodeId first, std::uint64_t count, std::span<const Word> records) = 0;

  /// Returns once everything appended would outlast a power cut.
  virtual void sync() = 0;
};

/// Makes a new database in `folder`, replacing what an uncommitted start left there.
std::unique_ptr<NodeWriter> create_node_database(const std::filesystem::path& folder, RecordFormat format);

/// Opens a database that nobody writes any more; its writer may have been killed. Many may do so at once.
std::unique_ptr<NodeReader> open_node_database(const std::filesystem::path& folder, RecordFormat format);

}  // namespace trawl
