#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/files.hpp"
#include "storage/search_folder.hpp"

namespace trawl {

inline constexpr const char* default_store = ".trawl";

/// One run in a store. Anyone may read it; only the process that has taken it may change it.
/// File errors are thrown as Failure.
class RunFolder {
 public:
  /// Makes and takes a run named by the store's next number and `label`: "7-peterson".
  static RunFolder create(const std::filesystem::path& store, std::string_view label);
  /// The run with that name or number, or at that path; the latest if `name` is empty. Throws InputError
  /// if there is none.
  static RunFolder open(const std::filesystem::path& store, const std::string& name);
  /// Oldest first. A store that does not exist has no runs.
  static std::vector<RunFolder> list(const std::filesystem::path& store);

  [[nodiscard]] std::string name() const { return path_.filename(); }
  /// Absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The size of all its files.
  [[nodiscard]] std::uint64_t bytes() const;

  /// Keeps other processes out while this object lives. Waits a moment for the dying workers of an earlier
  /// start; throws InputError if the run is in use.
  void take();
  /// Whether any process has taken it.
  [[nodiscard]] bool in_use() const;
  /// Takes the run and deletes it.
  void remove();

  /// Searches are numbered from 0. The folder is made by `SearchFolder::create`.
  [[nodiscard]] SearchFolder search(std::uint32_t number) const;
  /// The numbers of the searches that have a folder, ascending.
  [[nodiscard]] std::vector<std::uint32_t> searches() const;

  /// Replaces a small file of the run, atomically.
  void write(const std::string& file, std::string_view text,
             Durability durability = Durability::synced) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::optional<std::string> read(const std::string& file) const;

 private:
  explicit RunFolder(const std::filesystem::path& path);

  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace trawl
