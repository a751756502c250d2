#pragma once

#include <chrono>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace trawl {

/// Owns a file descriptor, or none if it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// All of these throw Failure with the path and the system's reason.

enum class Durability : bool { cached, synced };

/// Replaces the file by `parts`, one after the other. Readers see the old file or the new, whole.
void replace_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts,
                  Durability durability);
/// Empty if there is no such file.
std::optional<std::string> file_contents(const std::filesystem::path& path);
/// Makes the folder, and the files that are directly in it, outlast a power cut.
void sync_folder_and_files(const std::filesystem::path& folder);
/// Makes the folder and its missing parents, synced. False if it was there.
bool make_folder(const std::filesystem::path& path);
/// Removes a file or a folder with all in it, if it is there.
void remove_path(const std::filesystem::path& path);

enum class Sharing : bool { exclusive, shared };

/// Locks the file, making it if need be, until the descriptor closes or the process dies. Returns no
/// descriptor if others still hold it after `patience`.
Descriptor lock_file(const std::filesystem::path& path, Sharing sharing, std::chrono::milliseconds patience);
bool is_locked(const std::filesystem::path& path);

}  // namespace trawl
