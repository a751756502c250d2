#include "worker/search/graph/edge_log.hpp"

#include <array>

#include "storage/take_words.hpp"

namespace trawl {
namespace {

constexpr RecordFormat edge_format{{1}};

void read_edges(NodeReader& database, std::uint64_t edges,
                const std::function<void(std::span<const Word>)>& visit) {
  Block block;
  for (std::uint64_t next = 0; next < edges; next += block.count) {
    // A checkpoint ends a block, so none holds edges from both sides of it.
    database.read(node_id(0, next), block);
    visit(block.records.words());
  }
}

}  // namespace

EdgeLog::EdgeLog(std::filesystem::path folder, std::uint64_t start, Address self, std::size_t max_bytes)
    : folder_(std::move(folder)), self_(self), max_bytes_(max_bytes), own_{start} {}

std::filesystem::path EdgeLog::path_of(const Piece& piece) const {
  return folder_ / ("edges-" + std::to_string(piece.start) + "-" + std::to_string(self_));
}

void EdgeLog::start_block() {
  if (memory_bytes() >= max_bytes_) write_blocks();
  blocks_.emplace_back().room(block_words);
}

void EdgeLog::write_blocks() {
  for (; !blocks_.empty(); blocks_.pop_front()) {
    if (!database_) {
      make_folder(folder_);
      database_ = create_node_database(path_of(own_), edge_format);
    }
    const std::uint64_t edges = blocks_.front().size() / 2;
    database_->append(node_id(0, own_.edges), edges, blocks_.front().words());
    own_.edges += edges;
  }
}

void EdgeLog::for_each(const std::function<void(std::span<const Word>)>& visit) {
  for (const Piece& piece : earlier_)
    read_edges(*open_node_database(path_of(piece), edge_format), piece.edges, visit);
  if (database_) {
    database_->sync();
    read_edges(*database_, own_.edges, visit);
  }
  for (const WordBuffer& block : blocks_) visit(block.words());
}

std::uint64_t EdgeLog::size() const {
  std::uint64_t edges = own_.edges;
  for (const Piece& piece : earlier_) edges += piece.edges;
  for (const WordBuffer& block : blocks_) edges += block.size() / 2;
  return edges;
}

void EdgeLog::save(WordBuffer& out) {
  write_blocks();
  std::vector<Piece> pieces = earlier_;
  if (database_) {
    database_->sync();
    pieces.push_back(own_);
  }
  out.push(pieces.size());
  for (const Piece& piece : pieces) out.append(std::array{piece.start, piece.edges});
}

void EdgeLog::restore(std::span<const Word>& words) {
  const std::span<const Word> pieces = take_list(words, 2);
  for (std::size_t i = 0; i < pieces.size(); i += 2) earlier_.push_back({pieces[i], pieces[i + 1]});
}

}  // namespace trawl
