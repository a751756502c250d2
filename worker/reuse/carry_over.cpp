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
  words.push_back(written_alike ? 1 : 0);
  for (const StaleSpot& spot : stale_spots)
    words.insert(words.end(), {spot.region, spot.cell, spot.location});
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
    result.written_alike = *at++ != 0;
    for (; words->end() - at >= 3; at += 3) {
      const auto part = [&](int index) { return static_cast<std::uint32_t>(at[index]); };
      result.stale_spots.push_back({part(0), part(1), part(2)});
    }
    return result;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace trawl
