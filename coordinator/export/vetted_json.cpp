#include "coordinator/export/vetted_json.hpp"

#include <nlohmann/json.hpp>

namespace trawl {
namespace {

constexpr int deepest = 32;

[[noreturn]] void refuse(const char* cause) { throw Json::other_error::create(500, cause, nullptr); }

void vet(Json& json, int depth) {
  if (depth > deepest) refuse("it is nested too deeply");
  if (json.is_structured()) {
    for (Json& part : json) vet(part, depth + 1);
  } else if (json.is_number_float()) {
    const double number = json;
    if (number < -1 || number > INT32_MAX) refuse("a number is out of range");
    // It stands for "not known", and only an integer's cast to unsigned is defined.
    if (number == -1) json = -1;
  }
}

}  // namespace

Json vetted(Json json) {
  vet(json, 0);
  return json;
}

std::uint8_t vetted_choice(const Json& json, std::uint8_t last) {
  if (!json.is_number_unsigned() || json.get<std::uint64_t>() > last) refuse("a choice is out of range");
  return json.get<std::uint8_t>();
}

}  // namespace trawl
