#include "worker/reuse/carry_over.hpp"

#include "storage/sealed_file.hpp"

namespace trawl {
namespace {

constexpr const char* file_name = "carry-over";

}  // namespace

void CarryOver::write(const std::filesystem::path& folder) const {
  std::vector<Word> words;
  const auto add = [&](const auto& list) {
    words.push_back(list.size());
    words.insert(words.end(), list.begin(), list.end());
  };
  add(stale);
  add(transitions);
  add(sites);
  write_sealed(folder / file_name, words, Durability::cached);
}

std::optional<CarryOver> CarryOver::read(const std::filesystem::path& folder) {
  try {
    const std::optional<WordBuffer> words = read_sealed(folder / file_name);
    if (!words) return std::nullopt;
    CarryOver result;
    const Word* at = words->begin();
    const auto take = [&](auto& list) {
      list.assign(at + 1, at + 1 + *at);
      at += 1 + *at;
    };
    take(result.stale);
    take(result.transitions);
    take(result.sites);
    return result;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace trawl
