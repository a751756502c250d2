#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/coordinator/import/c/random_program.hpp"
#include "tests/support/child_output.hpp"
#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

std::vector<std::string> run(const std::vector<std::string>& command) {
  ChildProcess child({command});
  std::vector<std::string> lines = output_of(child);
  EXPECT_EQ(child.status(), 0) << command[0] << ": " << (lines.empty() ? "" : lines[0]);
  return lines;
}

// TRAWL_C_PROGRAMS sets how many programs there are.
TEST(CDifferential, RandomProgramsGiveTheValuesOfCompiledCode) {
  const char* wanted = std::getenv("TRAWL_C_PROGRAMS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint32_t count = wanted == nullptr ? 16 : std::stoul(wanted);
  const ScratchFolder folder;
  const std::string head = "void *calloc(unsigned long, unsigned long); void free(void *);\n";
  std::string all =
      head + "int printf(const char *, ...);\n#define OBSERVE(v) printf(\"%luuL, \", (unsigned long)(v))\n";
  std::string calls;
  for (std::uint32_t seed = 1; seed <= count; ++seed) {
    all += random_c_program(seed, "p" + std::to_string(seed));
    calls += "p" + std::to_string(seed) + "(); printf(\"\\n\");\n";
  }
  const std::string source = folder.write("all.c", all + "int main(void) {\n" + calls + "}\n");
  const std::string binary = folder.path() / "all";
  run({"gcc", "-w", "-fwrapv", "-fno-strict-aliasing", "-o", binary, source});
  const std::vector<std::string> values = run({binary});
  ASSERT_EQ(values.size(), count);

  for (std::uint32_t seed = 1; seed <= count; ++seed) {
    // The error at the end shows that the run got past all its assertions.
    const std::string program =
        head + "unsigned long wanted[] = {" + values[seed - 1] +
        "};\nint seen;\n#define OBSERVE(v) assert((unsigned long)(v) == wanted[seen++])\n" +
        random_c_program(seed, "p") + "int main(void) { p(); reach_error(); }\n";
    folder.write("one.c", program);
    const CommandResult result = run_trawl(folder, {"check", "one.c", "--threads", "1"});
    EXPECT_NE(result.out.find("reach_error() is called"), std::string::npos)
        << "seed " << seed << '\n'
        << program << result.out << result.err;
  }
}

}  // namespace
}  // namespace trawl::testing
