#include "worker/reuse/carry_over.hpp"

#include "storage/take_words.hpp"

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
    std::span<const Word> rest = words->words();
    const auto take = [&](auto& list) {
      const std::span<const Word> taken = take_list(rest);
      list.assign(taken.begin(), taken.end());
    };
    take(result.stale);
    take(result.transitions);
    take(result.sites);
    result.written_alike = take_words(rest, 1)[0] != 0;
    while (!rest.empty()) {
      const std::span<const Word> spot = take_words(rest, 3);
      const auto part = [&](int index) { return static_cast<std::uint32_t>(spot[index]); };
      result.stale_spots.push_back({part(0), part(1), part(2)});
    }
    return result;
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace trawl
