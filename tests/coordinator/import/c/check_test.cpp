#include <gmock/gmock.h>

#include "tests/support/trawl_command.hpp"

namespace trawl::testing {
namespace {

using ::testing::HasSubstr;

constexpr int holds = 0;
constexpr int violated = 1;
constexpr int refused = 2;
constexpr int unknown = 3;

struct Case {
  const char* name;
  int status;
  /// Part of the output.
  const char* says;
  const char* program;
  std::vector<std::string> options = {};
};

const std::vector<Case>& cases() {
  static const std::vector<Case> all{
      {"inputs_are_exact", violated, "x = 1234",
       "int main() { int x = __VERIFIER_nondet_int(); if (x < 9999 && x > 0) assert(3 * x != 3702); }"},
      {"signed_wraps", violated, "2147483647",
       "int main() { int x = __VERIFIER_nondet_int(); int y = x + 1; assert(y > x); }"},
      {"long_input_is_bounded", holds, "",
       "unsigned long __VERIFIER_nondet_ulong(); int main() { assert(__VERIFIER_nondet_ulong() >> 63 <= 1); "
       "}"},
      {"assumption_discards", holds, "",
       "int main() { int x = __VERIFIER_nondet_int(); __VERIFIER_assume(x > 0); if (x == 1) abort(); "
       "assert(x > 1); }"},
      {"unset_local", violated, "assert(x != 5)", "int main() { int x; assert(x != 5); }"},
      {"unset_cell", violated, "assert(a[1] != 5)", "int main() { int a[2]; a[0] = 1; assert(a[1] != 5); }"},
      {"unset_again", violated, "assert(x == 1)",
       "int main() { for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; assert(x == 1); } }"},
      {"ndebug_is_ignored", violated, "assert(0)",
       "#define NDEBUG\n#include <assert.h>\nint main() { assert(0); }"},
      {"index", violated, "array index out of range",
       "struct { int a[4], b; } s; int main() { for (int i = 0; i <= 4; i++) s.a[i] = 1; }"},
      {"pointer_bounds", violated, "out of bounds",
       "int a[4], b[4]; int main() { int *p = a, *q = b; return p[4]; }"},
      {"far_pointer", violated, "out of bounds",
       "char a[4], b[4]; int main() { char *p = a, *q = b; return p[1 << 24]; }"},
      {"null", violated, "null pointer", "struct s { int a, b; } *p; int main() { return p->b; }"},
      {"guarded_null", holds, "", "int *p, z; int main() { return p && *p ? *p : z ? 1 / z : 0; }"},
      {"unset_pointer", violated, "uninitialised pointer", "int main() { int *p; *p = 1; }"},
      {"dead_frame", violated, "dangling",
       "int *f(int *old) { int x = 1; if (old) *old = 2; return &x; } int main() { f(f(0)); }"},
      {"dead_scope", violated, "dangling", "int main() { int *p; { int x = 1; p = &x; } return *p; }"},
      {"reused_block", violated, "dangling",
       "#include <stdlib.h>\nint *make() { return malloc(4); } int main() { int *p = make(); free(p); "
       "make(); *p = 1; }"},
      {"double_free", violated, "second free",
       "#include <stdlib.h>\nint main() { int *p = malloc(4); free(p); free(p); }"},
      {"division", violated, "division by zero", "int main() { return 7 % __VERIFIER_nondet_int(); }"},
      {"null_function", violated, "null pointer", "void (*f)(void); int main() { f(); }"},
      {"endless_allocation", holds, "",
       "#include <stdlib.h>\nint main() { for (;;) { int *p = malloc(sizeof *p); *p = 1; free(p); } }"},
      {"list", holds, "", R"(#include <stdlib.h>
struct node { int value; struct node *next; };
int length(struct node *n) { return n ? 1 + length(n->next) : 0; }
int main() { struct node *head = 0;
  for (int i = 0; i < 6; i++) { struct node *n = malloc(sizeof *n); *n = (struct node){i, head}; head = n; }
  assert(length(head) == 6 && head->next->value == 4); })"},
      {"strings", holds, "", R"(#include <string.h>
#include <stdlib.h>
struct s { char c; int n; };
int main() { char b[8] = "a\n"; strcat(b, "\377z"); assert(strlen(b) == 4 && b[2] == -1 && !strcmp(b + 3, "z"));
  struct s x[2], y; memset(x, 0, sizeof x); memset(x, 1, 2 * 4); memcpy(&y, x, sizeof y); assert(y.n == 0x01010101 && !x[1].n);
  int *p = calloc(2, 4); p[1] = 7; p = realloc(p, 12); assert(p[1] == 7); })"},
      {"array_parameters", holds, "",
       R"(int sum(int a[], int n) { int s = 0; while (n--) s += *a++; return s; }
int corner(int m[][2], int f(int[], int)) { return m[1][1] + f(m[0], 2); }
int main() { int m[2][2] = {1, 2, 3, 4}; assert(sum((int[]){1, 2, 3}, 3) == 6 && corner(m, sum) == 7); })"},
      {"anonymous_members", holds, "",
       "struct { int k; struct { union { struct { short a, b; }; int w; }; }; } t = {.a = 2, .b = 3};\nint "
       "main() { assert(t.w == 0x30002); }"},
      {"classes_of_an_input", violated, "assert(x != 5)",
       "int main() { int x = __VERIFIER_nondet_int(); if (x > 4 && x < 7) assert(x != 5); }"},
      {"gap_between_classes", violated, "x = 8",
       "int main() { int x = __VERIFIER_nondet_int(), y = x; assert(y < 8 || x > 8); }"},
      {"loops_from_macros", holds, "",
       "#define UNTIL(c) for (; !(c);)\n#define FROM(s) for (s;;)\nint main() { int i = 0; UNTIL(i == 3) "
       "i++; FROM(i += 2) break; assert(i == 5); }"},
      {"recursion_limit", unknown, "more than 256 nested calls", "void f(void) { f(); } int main() { f(); }"},
      {"heap_limit", unknown, "more than 128 live blocks",
       "#include <stdlib.h>\nint main() { for (;;) { char *p = malloc(1); } }"},
      {"related_counters", holds, "",
       "int put, got, full; int main() { for (;;) if (!full) put++, full = 1; else { got++; full = 0; "
       "assert(put == got); } }"},
      {"counter_up_to_input", holds, "",
       "int main() { int n = __VERIFIER_nondet_int(), i = 0, j = n; __VERIFIER_assume(n >= 0); while (i < n) "
       "i++, j--; assert(i + j == n); assert(i == n); }"},
      {"widening_finds_a_false_error", holds, "",
       "int main() { int u = __VERIFIER_nondet_int(), s = 0; for (int i = 0; i < 5000; i++) s += 3; assert(s "
       "== 15000); return 1 / (u | 1); }"},
      {"error_beyond_the_brief_search", violated, "assert(i != 6000)",
       "int main() { int u = __VERIFIER_nondet_int(); for (int i = 0; u; i++) assert(i != 6000); }"},
      {"lost_update", violated, "sequential consistency", R"(#include <pthread.h>
int n; void *add(void *a) { n++; return 0; }
int main() { pthread_t t[3]; for (int i = 0; i < 3; i++) pthread_create(t + i, 0, add, 0);
  for (int i = 0; i < 3; i++) pthread_join(t[i], 0); assert(n == 3); })"},
      {"atomics_and_results", holds, "", R"(#include <pthread.h>
#include <stdatomic.h>
atomic_int n; int m, k; _Thread_local int own = 5;
void __VERIFIER_atomic_add(void) { for (int i = 0; i < 2; i++) k++; }
void *add(void *a) { n++; int old = atomic_load(&n); while (!atomic_compare_exchange_weak(&n, &old, old + 2));
  __sync_fetch_and_add(&m, *(int *)a); __VERIFIER_atomic_add(); return (void *)(long)++own; }
int main() { pthread_t t; int four = 4; void *r; pthread_create(&t, 0, add, &four); add(&four); pthread_join(t, &r);
  assert(n == 6 && m == 8 && k == 4 && (long)r == 6); })"},
      {"lock_order", violated, "no thread can move", R"(#include <pthread.h>
pthread_mutex_t m[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
void both(pthread_mutex_t *a, pthread_mutex_t *b) { pthread_mutex_lock(a); pthread_mutex_lock(b); pthread_mutex_unlock(a); pthread_mutex_unlock(b); }
void *other(void *a) { both(m + 1, m); }
int main() { pthread_t t; pthread_create(&t, 0, other, 0); both(m, m + 1); })"},
      {"write_before_exit_is_seen", violated, "assert(!x)",
       "#include <pthread.h>\nint x; void *f(void *a) { assert(!x); } int main() { pthread_t t; "
       "pthread_create(&t, 0, f, 0); x = 1; __VERIFIER_assume(0); }"},
      {"barrier_and_semaphore", holds, "", R"(#include <pthread.h>
#include <semaphore.h>
pthread_barrier_t b; sem_t s; int n;
void *f(void *a) { for (int i = 1; i < 3; i++) { sem_wait(&s); n++; sem_post(&s); pthread_barrier_wait(&b); assert(n >= 2 * i); } }
int main() { pthread_t t; sem_init(&s, 0, 1); pthread_barrier_init(&b, 0, 2); pthread_create(&t, 0, f, 0); f(0); pthread_join(t, 0); })"},
      {"formula_sees_each_write",
       violated,
       "x = 1",
       "int x; int main() { x = 1; x = 0; }",
       {"--ltl", "[] x == 0"}},
      {"response",
       holds,
       "",
       "int x; int main() { for (;;) { ask: x = 1; x = 2; } }",
       {"--ltl", "[] (main@ask -> <> (x == 2))"}},
      {"starved",
       violated,
       "cycle",
       "int x; int main() { while (__VERIFIER_nondet_int()); done: x = 1; }",
       {"--ltl", "<> @done"}},
      {"discarded_runs_owe_nothing",
       holds,
       "",
       "int x; int main() { if (__VERIFIER_nondet_int()) abort(); x = 1; }",
       {"--ltl", "<> x"}},
      {"invariant",
       holds,
       "",
       "enum { off, on } s; int a[2]; int main() { a[1] = 3; s = on; }",
       {"--invariant", "s == on -> a[s] == 3"}},
      {"bad_formula", refused, "undeclared identifier 'y'", "int main() {}", {"--ltl", "[] y"}},
      {"syntax", refused, "p.c:2:10: error: expected ';'", "int main() {\n return 1 }"},
      {"assembly", refused, "p.c:1:14: error: trawl cannot model inline assembly",
       "int main() { asm(\"nop\"); }"},
      {"floats", refused, "'double'", "double d; int main() { return d > 1; }"},
      {"undefined", refused, "'fill', which no file defines",
       "void fill(int *); int main() { int x; fill(&x); }"},
      {"uncalled_is_no_matter", holds, "", "double f(double d) { asm(\"nop\"); return d; } int main() {}"},
  };
  return all;
}

class CPrograms : public ::testing::TestWithParam<Case> {};

TEST_P(CPrograms, GetTheirVerdicts) {
  const ScratchFolder folder;
  folder.write("p.c", GetParam().program);
  std::vector<std::string> arguments{"check", "p.c", "--threads", "1"};
  arguments.insert(arguments.end(), GetParam().options.begin(), GetParam().options.end());
  const CommandResult result = run_trawl(folder, arguments);
  EXPECT_EQ(result.status, GetParam().status) << result.out << result.err;
  EXPECT_THAT(result.out + result.err, HasSubstr(GetParam().says));
}

INSTANTIATE_TEST_SUITE_P(All, CPrograms, ::testing::ValuesIn(cases()),
                         [](const auto& info) { return info.param.name; });

TEST(CPrograms, TheExampleNeedsItsLoopAndItsSignal) {
  const ScratchFolder folder;
  const std::string example = TRAWL_SOURCE_DIR "/configs/examples/c/job_queue.c";
  EXPECT_EQ(run_trawl(folder, {"check", example}).status, holds);
  EXPECT_THAT(run_trawl(folder, {"check", example, "-D", "WAIT=if"}).out, HasSubstr("assertion"));
  EXPECT_THAT(run_trawl(folder, {"check", example, "-D", "WAKE=pthread_cond_signal"}).out,
              HasSubstr("no thread can move"));
}

TEST(CPrograms, SeveralFilesAreLinkedAndKeptWithTheirTraces) {
  const ScratchFolder folder;
  std::filesystem::create_directories(folder.path() / "src/inc");
  folder.write("src/inc/lib.h", "\xEF\xBB\xBF// caf\xE9\r\nextern int total;\r\nint next(void);\r\n");
  folder.write(
      "src/lib.c",
      "#include <lib.h>\nstatic int own = STEP;\nint total;\nint next(void) { return total += own; }\n");
  folder.write("src/main.c",
               "#include <lib.h>\nstatic int own;\nint main(void) { next(); assert(next() + own == 4); }\n");
  EXPECT_EQ(run_trawl(folder, {"check", "src/main.c", "src/lib.c", "-I", "src/inc", "-D", "STEP=2"}).status,
            holds);

  folder.write("compile_commands.json", R"([
    {"directory": "src", "file": "main.c", "arguments": ["cc", "-I", "inc", "-c", "main.c"]},
    {"directory": "src", "file": "lib.c", "command": "cc -Iinc '-DSTEP=(1 + 2)' -O2 -MF x.d -c lib.c -o lib.o"}])");
  const CommandResult result = run_trawl(folder, {"check", "compile_commands.json"});
  ASSERT_EQ(result.status, violated) << result.err;
  EXPECT_THAT(result.out, HasSubstr("total = 6"));

  std::filesystem::remove_all(folder.path() / "src");
  int replayed = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path() / ".trawl")) {
    if (entry.path().filename().string().starts_with("trace-"))
      replayed += run_trawl(folder, {"replay", entry.path()}).status == 0;
  }
  EXPECT_EQ(replayed, 1);
}

}  // namespace
}  // namespace trawl::testing
