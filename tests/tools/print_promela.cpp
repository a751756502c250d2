#include <cstdio>
#include <cstdlib>

#include "tests/support/random_promela.hpp"

int main(int argc, char** argv) {
  char* end = nullptr;
  const std::uint64_t seed = argc == 2 ? std::strtoull(argv[1], &end, 10) : 0;
  if (argc != 2 || end == argv[1] || *end != '\0') {
    std::fputs("usage: print_promela SEED\nPrints the random Promela program of that seed.\n", stderr);
    return 2;
  }
  std::fputs(trawl::testing::random_promela(seed).c_str(), stdout);
}
