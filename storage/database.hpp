#pragma once

#include <endian.h>
#include <rocksdb/options.h>

#include <filesystem>
#include <string_view>

#include "common/node/node.hpp"

namespace trawl {

/// The settings of every node database, and of the table files that go into one.
rocksdb::Options database_options();

/// Throws Failure unless `status` is fine. The `action` is "read" or "write".
void check(const rocksdb::Status& status, std::string_view action, const std::filesystem::path& folder);

/// A block's key is the id of its last node, big-endian: one seek for any id then lands on its block.
class BlockKey {
 public:
  explicit BlockKey(NodeId id) : bytes_(htobe64(static_cast<Word>(id))) {}
  [[nodiscard]] rocksdb::Slice slice() const {
    return {reinterpret_cast<const char*>(&bytes_), sizeof bytes_};
  }

  static Word id_in(rocksdb::Slice key) {
    Word bytes = 0;
    key.ToStringView().copy(reinterpret_cast<char*>(&bytes), sizeof bytes);
    return be64toh(bytes);
  }

 private:
  Word bytes_;
};

}  // namespace trawl
