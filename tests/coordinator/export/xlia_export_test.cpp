#include "coordinator/export/xlia_export.hpp"

#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "tests/support/explored_tree.hpp"
#include "tests/support/random_xlia.hpp"
#include "tests/support/scratch_folder.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void expect_same_tree(const std::string& text, const std::string& path, std::size_t depth) {
  const Model model = import_text(text, {.path = path});
  const std::string exported = to_xlia(model);
  const ExploredTree original = explore_tree(model, depth);
  const ExploredTree copy = explore_text(exported, {.path = "copy.xlia"}, depth);
  EXPECT_EQ(copy.per_depth, original.per_depth) << text << exported;
  EXPECT_EQ(copy.deadlock, original.deadlock) << text << exported;
  EXPECT_EQ(copy.findings.empty(), original.findings.empty()) << text << exported;
}

TEST(XliaExport, KeepsThePromelaTree) {
  for (const char* text : {
           "byte x = 254; short s = 32767; active [2] proctype p() { do :: x++; s++ :: x == 0 && s < 0 -> "
           "break od }",
           "chan c = [2] of { byte, bit }; active proctype s() { c!1,0; c!2,1; c!3,0 }"
           "active proctype r() { byte v; end: do :: c?v,0 :: c?2,1 od }",
           "chan c = [0] of { byte }; byte n; active proctype s() { do :: atomic { c!n; n++ } od }"
           "active [2] proctype r() { byte v; do :: atomic { c?v; n = n + v; n = n % 3 } :: v > 0 -> break "
           "od }",
           "byte i, a[3]; active proctype p() { d_step { do :: i < 3 -> a[i] = i; i++ :: else -> break od }; "
           "a[i] = 1 }"
           "active proctype q() { atomic { do :: i < 2 -> i++ :: i > 0 -> break od; a[0] == 0; i = 0 } }",
           "bit b; active proctype p() { if :: b -> skip :: else -> b = 1 fi; timeout -> b = 0; b }",
           "byte n; proctype w(byte k) { n = n + k } init { run w(1); run w(2); n == 3 }",
       }) {
    expect_same_tree(text, "m.pml", 8);
  }
}

TEST(XliaExport, KeepsTheTreeOfRandomModels) {
  for (std::uint32_t seed = 1; seed <= 10; ++seed) expect_same_tree(random_xlia(seed).text, "m.xlia", 3);
}

TEST(XliaExport, KeepsStatesPortsAndClocks) {
  const std::string text = read_file(TRAWL_SOURCE_DIR "/configs/examples/stair_light.xlia");
  expect_same_tree(text, "m.xlia", 5);
  const std::string exported = to_xlia(import_text(text, {.path = "m.xlia"}));
  for (const char* part : {"timed system", "var clock rational Timer_since", "state< start > dark {",
                           "transition expire --> dark {", "input press;", "output lamp(true);"}) {
    EXPECT_THAT(exported, HasSubstr(part));
  }
}

TEST(XliaExport, NamesWhatXliaLacks) {
  const Model model = import_text("byte x;\nactive proctype p() { x++; assert(x == 1) }", {.path = "m.pml"});
  EXPECT_THAT([&] { to_xlia(model); },
              ThrowsMessage<InputError>(::testing::AllOf(HasSubstr("m.pml:2:"), HasSubstr("an assertion"))));
}

}  // namespace
}  // namespace trawl::testing
