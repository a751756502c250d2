#pragma once

#include <vector>

#include "partition/ownership.hpp"
#include "storage/step_files.hpp"
#include "worker/reuse/carry_over.hpp"
#include "worker/reuse/step_entries.hpp"

namespace trawl {

/// The entries that a search was given from earlier runs, by their nodes. The lanes of a worker share it.
class OldSteps {
 public:
  struct Version {
    CarryOver carry_over;
    StepFiles files;
    /// Loaded only where nodes must be translated or taken apart.
    std::optional<Model> model;
    NodeFormat format;
  };
  /// In place of a version's number: all that write nodes as this one does.
  static constexpr std::uint32_t alike = UINT32_MAX;

  /// Its index takes at most about `max_bytes`, and leaves out the entries beyond that.
  OldSteps(const Start& start, std::size_t max_bytes);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t index_bytes() const { return slots_.size() * sizeof(Slot); }
  [[nodiscard]] const std::vector<Version>& versions() const { return versions_; }
  void prefetch(Word hash) const { __builtin_prefetch(&slots_[home(hash)]); }

  /// Calls `visit(entry, version)` for each entry of version `among` about `node`, until it returns true.
  template <class Visit>
  void find(std::uint32_t among, std::span<const Word> node, Word hash, StepEntry::Kind kind,
            Visit visit) const {
    for (std::size_t at = home(hash); slots_[at].entry != nullptr; at = next(at)) {
      const StepEntry entry{slots_[at].entry};
      if (slots_[at].tag != tag(hash, kind)) continue;
      const std::uint32_t number = slots_[at].version;
      const Version& version = versions_[number];
      if (among != (version.carry_over.written_alike ? alike : number)) continue;
      if (std::ranges::equal(node, version.format.words(entry.node())) && visit(entry, number)) return;
    }
  }

 private:
  struct Slot {
    const Word* entry = nullptr;
    std::uint32_t tag = 0;
    std::uint32_t version = 0;
  };

  static std::uint32_t tag(Word hash, StepEntry::Kind kind) { return hash << 1 | static_cast<Word>(kind); }
  [[nodiscard]] std::size_t home(Word hash) const {
    return static_cast<__uint128_t>(hash) * slots_.size() >> 64;
  }
  [[nodiscard]] std::size_t next(std::size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  void add(std::span<const Word> chunk, std::uint32_t version, std::size_t most);

  std::vector<Version> versions_;
  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace trawl
