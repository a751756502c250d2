#include "worker/search/order.hpp"

namespace trawl {

std::map<std::string, Order>& orders() {
  static std::map<std::string, Order> all{
      {"dfs", [](const Arrival& arrival) { return arrival.sequence; }},
      {"random", [](const Arrival& arrival) { return arrival.random; }},
      {"weighted", [](const Arrival& arrival) { return arrival.weight; }},
  };
  return all;
}

}  // namespace trawl
