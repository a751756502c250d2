#include "tests/coordinator/import/c/random_program.hpp"

#include <random>
#include <vector>

namespace trawl::testing {
namespace {

using Words = std::vector<std::string>;

/// `$` stands for the program's name. Each `%` and a letter in a pattern is replaced by something random.
class Generator {
 public:
  explicit Generator(std::uint32_t seed) : random_(seed) {}

  std::string program() {
    std::string text = expand(R"(
enum $_colour { $_red = -2, $_green, $_blue = 7 };
struct $_inner { %t a; %t b[2]; int low : 3; unsigned high : 11; };
struct $_outer { %t x; struct $_inner in[2]; union { unsigned word; unsigned char bytes[4]; short half[2]; }; };
%t $_g0 = %n, $_g1; %t $_g2 = %n; %t $_g3; enum $_colour $_colour = $_blue;
%t $_grid[2][3] = {{%n}, %n, %n};
int $_row[4] = {[2] = %n, %n}, *$_at = &$_row[1];
struct $_outer $_s = {%n, {{%n, %n}, [1].b[1] = %n}, .word = %n}, $_t, *$_p = &$_t;
)",
                              0);
    for (function_ = 0; function_ < 3; ++function_) {
      text += expand(
          "static %t $_f" + std::to_string(function_) + "(%t u, %t v) {\n%t w = %n;\n%s%s%sreturn %e;\n}\n",
          2);
    }
    text += expand(R"(
static int $_sum(int n, int *total) { int own = n; if (n > 0) $_sum(n - 1, &own); return *total += own; }
static struct $_inner $_flip(struct $_inner s) { s.a = ~s.a; s.low++; return s; }
static long $_twice(long n) { return 2 * n; }
static long $_less(long n) { return n - 3; }
static long (*$_table[2])(long) = {$_twice, $_less};
void $(void) {
%t u = %n; %t v = %n; %t w = %n;
%s%s%s%s%s%s%s%s%s%s
)",
                   3);
    for (const char* value : {"u", "v", "w", "$_g0", "$_g1", "$_g2", "$_g3", "$_colour", "$_at - $_row",
                              "$_s.word", "$_t.word"}) {
      text += std::string("OBSERVE(") + value + ");\n";
    }
    return text + R"(for (int i = 0; i < 4; i++) {
OBSERVE($_row[i]); OBSERVE($_grid[i % 2][i % 3]); OBSERVE($_s.in[i / 2].b[i % 2]); OBSERVE($_t.in[i / 2].low);
OBSERVE($_s.in[i % 2].high); OBSERVE($_t.in[i % 2].a);
}
}
)";
  }

 private:
  const std::string& any(const Words& words) { return words[random_() % words.size()]; }

  std::string expand(const std::string& pattern, int depth) {
    std::string text;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
      const bool is_hole = pattern[at] == '%' && pattern[at + 1] != ' ' && pattern[at + 1] != '=';
      text += is_hole ? fill(pattern[++at], depth) : std::string(1, pattern[at]);
    }
    return text;
  }

  std::string fill(char hole, int depth) {
    switch (hole) {
      case 't':
        return any({"_Bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "int",
                    "unsigned", "long", "unsigned long"});
      case 'n':
        return any({"0", "1", "2", "3", "-1", "-7", "100", "255", "'z'", "32768", "2147483647",
                    "(-2147483647 - 1)", "4000000000u", "0x123456789abcL", "0xfedcba9876543210uL",
                    "sizeof(long)", "$_green"});
      case 'o': return any({"+", "-", "*", "&", "|", "^"});
      case 'c': return any({"<", "<=", ">", ">=", "==", "!=", "&&", "||"});
      case 'v': return any({"u", "v", "w"});
      case 'l': return expand(lvalue(depth), depth - 1);
      case 'e': return expand(expression(depth), depth - 1);
      case 'f': return "$_f" + std::to_string(random_() % function_);
      default: return expand(statement(depth), depth - 1) + '\n';
    }
  }

  std::string lvalue(int depth) {
    if (depth <= 0 || random_() % 2 == 0)
      return any({"%v", "%v", "$_g0", "$_g1", "$_g2", "$_g3", "(*$_at)", "$_p->x", "$_s.word"});
    return any({"$_row[%e & 3]", "$_grid[%e & 1][(unsigned)%e % 3]", "$_s.in[%e & 1].a",
                "$_p->in[%e & 1].b[%e & 1]", "$_p->in[%e & 1].low", "$_s.in[%e & 1].high",
                "$_p->bytes[%e & 3]", "$_s.half[%e & 1]", "((unsigned char *)$_row)[%e & 15]"});
  }

  std::string expression(int depth) {
    if (depth <= 0) return any({"%n", "%l", "%l"});
    return any({"(%e %o %e)", "(%e %o %e)", "(%e %c %e)", "(%e / ((%e & 15) + 1))", "(%e % ((%e & 15) - 17))",
                "(%e << (%e & 15))", "(%e >> (%e & 31))", "(- %e)", "(~%e)", "(!%e)", "((%t)%e)",
                "(%e ? %e : %e)", "%l", "%n"});
  }

  // Each has one effect, so that the order of evaluation does not matter.
  std::string statement(int depth) {
    const std::string label = "label" + std::to_string(labels_++);
    if (depth > 1 && random_() % 2 == 0) {
      return any({"if (%e) {%s} else {%s}",
                  "for (int i = 0; i < 3; i++) { if (%e) continue; %s u += i; if (%e) break; }",
                  "{ int n = 0; do {%s} while (++n < 2); }", "{ int n = 3; for (; n--;) {%s} }",
                  "switch (%e & 3) { case 0: {%s} case 1: {%s} break; default: {%s} case 3: w++; }",
                  "if (%e) goto " + label + "; {%s} " + label + ": ;"});
    }
    if (function_ > 0 && random_() % 5 == 0) return "%v = %f(%e, %e);";
    if (function_ == 3 && random_() % 3 == 0) {
      return any({"$_t.in[%e & 1] = $_flip($_s.in[%e & 1]);", "{ int total = 1; w = $_sum(%e & 7, &total); }",
                  "%v = $_table[%e & 1](%e);",
                  "{ short *h = calloc(3, sizeof *h); h[%e & 1] = %e; v = h[0] - h[1] + h[2]; free(h); }"});
    }
    return any({"%l = %e;", "%l = %e;", "%l %o= %e;", "%l >>= %e & 7;", "%l /= (%e & 7) + 2;", "%l++;",
                "--%l;", "u = $_g0++;", "v = ($_g2 -= %n);", "if (%e && (w = $_g1)) $_g3--;",
                "$_at = $_row + (%e & 3);", "$_p = %e ? &$_s : &$_t;", "$_t = $_s;",
                "$_colour = %e ? $_red : $_green;"});
  }

  std::minstd_rand random_;
  int function_ = 0;
  int labels_ = 0;
};

}  // namespace

std::string random_c_program(std::uint32_t seed, const std::string& name) {
  std::string text;
  for (const char character : Generator(seed).program())
    text += character == '$' ? name : std::string(1, character);
  return text;
}

}  // namespace trawl::testing
