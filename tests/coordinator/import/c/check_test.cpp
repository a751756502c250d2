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
      {"left_by_goto", violated, "dangling",
       "int main() { int *p; { int x = 1; p = &x; goto out; } out: return *p; }"},
      {"left_before_its_declaration", violated, "dangling",
       "int main() { int *p = 0; for (;;) { top: if (p) break; int x = 1; p = &x; goto top; } return *p; }"},
      {"goto_within_its_block", holds, "",
       "int main() { int x = 1, *p = &x; { int y = ({ goto in; in:; 2; }); goto on; } on: assert(*p == 1); "
       "}"},
      {"dead_stack_block", violated, "dangling",
       "#include <alloca.h>\nint *f() { int *p = alloca(4); *p = 1; return p; } int main() { f(); return "
       "*f(); }"},
      {"compiler_built_ins", violated, "__builtin_unreachable",
       "int main() { int x = 1; if (__builtin_expect(x, 0)) __builtin_unreachable(); }"},
      {"other_built_in", refused, "'__builtin_frame_address'",
       "int main() { return !__builtin_frame_address(0); }"},
      {"constant_text", violated, "string literal",
       "int main() { char b[] = \"b\", *s = \"a\"; *b = *s; *s = 1; }"},
      {"dead_literal", violated, "dangling", "int main() { int *p; { p = &(int){1}; } return *p; }"},
      {"dead_in_an_expression", violated, "dangling", "int main() { return *({ int x = 1; &x; }); }"},
      {"left_by_pthread_exit", violated, "dangling", R"(#include <pthread.h>
int *p; void quit() { pthread_exit(0); } void *f(void *a) { int x = 1; p = &x; quit(); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, 0); *p = 2; })"},
      {"dead_thread_local", violated, "dangling", R"(#include <pthread.h>
_Thread_local int x; int *p; void *f(void *a) { p = &x; *p = 1; return 0; }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, 0); *p = 2; })"},
      {"live_thread_local", holds, "", R"(#include <pthread.h>
_Thread_local int x = 1; void up(int *p) { ++*p; } void *f(void *a) { up(&x); assert(x == 2); pthread_exit(0); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, 0); up(&x); assert(x == 2); })"},
      {"racing_bit_fields", unknown, "bit-fields at once", R"(#include <pthread.h>
struct { unsigned a : 1, b : 1; } s; void *f(void *a) { s.a = 1; return 0; }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); s.b = 1; pthread_join(t, 0); assert(s.a && s.b); })"},
      {"bit_fields_in_turn", holds, "", R"(#include <pthread.h>
struct { unsigned a : 1, b : 1; } s; void *f(void *a) { s.a = 1; return 0; }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, 0); s.b = 1; assert(s.a && s.b); })"},
      {"block_in_an_integer", violated, "dangling", R"(#include <stdlib.h>
int *make() { return malloc(4); }
int main() { int *p = make(); long n = ~(long)p; free(p); make(); *(int *)~n = 1; })"},
      {"block_in_an_untyped_block", violated, "dangling", R"(#include <stdlib.h>
void *make() { return malloc(8); }
int main() { int **box = make(); *box = make(); free(*box); make(); **box = 1; })"},
      {"variable_in_a_union", unknown, "may dangle",
       "union { int *p; char c; } u; void f() { int x; u.p = &x; } int main() { f(); *u.p = 1; }"},
      {"live_variable_in_an_integer", holds, "",
       "void f() { int x = 1; long n = (long)&x; *(int *)n = 2; assert(x == 2); } int main() { f(); }"},
      {"printed_string", violated, "null pointer",
       "#include <stdio.h>\nchar *s; int main() { printf(\"%p %% %*d\", s, 1, 2); printf(\"%d %s\", 1, s); "
       "}"},
      {"printed_values", holds, "", R"(#include <stdio.h>
int main() { char *s = 0, b[] = "b"; fprintf(stderr, "%p %.0s %s %f\n", s, s, b, 1.5); puts(b); })"},
      {"undefined_may_do_anything", unknown, "'reset' is called",
       "int n; void reset(int); int main() { reset(1); assert(n == 0); }"},
      {"undefined_is_not_reached", holds, "", "int n; void reset(int); int main() { if (n) reset(1); }"},
      {"search_passes_undefined", violated, "assert(f(1) != 7)",
       "int f(int); int main() { assert(f(1) != 7); }"},
      {"command_line", unknown, "'argv'", "int main(int argc, char **argv) { return argc > 1 && *argv[1]; }"},
      {"constructor", refused, "'constructor'",
       "int n; __attribute__((constructor)) void f(void) { n = 1; } int main() { assert(!n); }"},
      {"more_strings", holds, "", R"(#include <ctype.h>
#include <stdlib.h>
#include <string.h>
int main() { char b[9] = " -4"; strncat(b, "2x4y", 3); assert(atoi(b) == -42 && strnlen(b, 9) == 6);
  assert(strrchr(b, '4') == b + 5 && strstr(b, "2x") == b + 3 && !strstr(b, "y") && memchr(b, '4', 3) == b + 2);
  assert(toupper(b[4]) == 'X' && isdigit(b[2]) && !isalpha(b[1])); })"},
      {"assumption_in_a_section_is_no_deadlock", holds, "", R"(#include <pthread.h>
int m, x; void __VERIFIER_atomic_take(void) { x = 1; __VERIFIER_assume(m); x = 0; }
void *f(void *a) { __VERIFIER_atomic_take(); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); assert(!x); pthread_join(t, 0); })"},
      {"lock_in_a_section_is_one", violated, "no thread can move", R"(#include <pthread.h>
pthread_mutex_t m; void __VERIFIER_atomic_take(void) { pthread_mutex_lock(&m); }
void *f(void *a) { __VERIFIER_atomic_take(); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); f(0); pthread_join(t, 0); })"},
      {"assumption_after_a_free_lock_is_none", holds, "", R"(#include <pthread.h>
pthread_mutex_t m; int x, ready;
void __VERIFIER_atomic_take(void) { pthread_mutex_lock(&m); x = 1; __VERIFIER_assume(ready); x = 0; }
void *f(void *a) { __VERIFIER_atomic_take(); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); assert(!x); pthread_join(t, 0); })"},
      {"no_property_sees_a_discarded_section",
       holds,
       "",
       R"(#include <pthread.h>
pthread_mutex_t m; int x, ready;
void __VERIFIER_atomic_take(void) { pthread_mutex_lock(&m); x = 1; __VERIFIER_assume(ready); x = 0; }
void *f(void *a) { __VERIFIER_atomic_take(); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); ready = 1; pthread_join(t, 0); })",
       {"--invariant", "x == 0", "--ltl", "[] (x == 0)"}},
      {"assumption_after_a_held_lock_hides_none", violated, "no thread can move", R"(#include <pthread.h>
pthread_mutex_t m; int ready;
void __VERIFIER_atomic_take(void) { pthread_mutex_lock(&m); __VERIFIER_assume(ready); }
void *f(void *a) { __VERIFIER_atomic_take(); }
int main() { pthread_t t; pthread_mutex_lock(&m); pthread_create(&t, 0, f, 0); pthread_join(t, 0); })"},
      {"deadlock_for_some_inputs", violated, "no thread can move", R"(#include <semaphore.h>
sem_t s; int main() { int n = __VERIFIER_nondet_int(); __VERIFIER_assume(n > 0); sem_init(&s, 0, n - 1); sem_wait(&s); })"},
      {"mutex_kinds", holds, "", R"(#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
pthread_mutex_t r = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, e; int n;
void *f(void *a) { pthread_mutex_lock(&r); pthread_mutex_lock(&r); n++; pthread_mutex_unlock(&r); n++; pthread_mutex_unlock(&r);
  assert(pthread_mutex_unlock(&r) == EPERM); }
int main() { pthread_t t; pthread_create(&t, 0, f, 0); f(0); pthread_join(t, 0); assert(n == 4);
  pthread_mutexattr_t a; pthread_mutexattr_init(&a); pthread_mutexattr_settype(&a, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init(&e, &a); assert(!pthread_mutex_lock(&e) && pthread_mutex_lock(&e) == EDEADLK); })"},
      {"plain_mutex_is_not_recursive", violated, "no thread can move",
       "#include <threads.h>\nmtx_t m; int main() { mtx_init(&m, mtx_plain); mtx_lock(&m); mtx_lock(&m); }"},
      {"timed_waits_end", violated, "reach_error", R"(#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
pthread_mutex_t m; pthread_cond_t c; sem_t s;
int main() { struct timespec t; clock_gettime(CLOCK_REALTIME, &t); t.tv_sec++; pthread_mutex_lock(&m);
  if (pthread_cond_timedwait(&c, &m, &t) == ETIMEDOUT && pthread_mutex_timedlock(&m, &t) == ETIMEDOUT &&
      sem_timedwait(&s, &t) && errno == ETIMEDOUT) reach_error(); })"},
      {"c11_threads", holds, "", R"(#include <threads.h>
mtx_t m; cnd_t c; once_flag once = ONCE_FLAG_INIT; int n, starts; void start(void) { starts++; }
int f(void *a) { call_once(&once, start); mtx_lock(&m); n = starts; cnd_signal(&c); mtx_unlock(&m); return -7; }
int main() { thrd_t t; int r; mtx_init(&m, mtx_plain | mtx_recursive); cnd_init(&c);
  assert(thrd_create(&t, f, 0) == thrd_success); call_once(&once, start);
  mtx_lock(&m); while (!n) cnd_wait(&c, &m); mtx_unlock(&m); thrd_join(t, &r); assert(r == -7 && n == 1); })"},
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
       "int put, got, full; int main() { for (put = got = __VERIFIER_nondet_int();;) if (!full) put++, full "
       "= 1; else { got++; full = 0; "
       "assert(put == got); } }"},
      {"copy_of_a_counter", holds, "",
       "int n, old, turn; int main() { for (n = __VERIFIER_nondet_int();; turn = !turn) if (turn) assert(n "
       "== old + 1); else old = n++; }"},
      {"statistics_are_dropped",
       holds,
       "",
       "int n, on; int main() { for (;;) n++, on = !on; }",
       {"--invariant", "on < 2"}},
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

TEST(CPrograms, WorkersGrowThreadsAndWiden) {
  const ScratchFolder folder;
  const std::string programs = TRAWL_SOURCE_DIR "/configs/bench/c/";
  EXPECT_EQ(run_trawl(folder, {"check", programs + "ticket_lock.c", "-D", "N=2", "--workers", "2"}).status,
            holds);
  folder.write("p.c",
               "int main() { int n = __VERIFIER_nondet_int(), a = n, b = n; for (;;) assert(a++ == b++); }");
  EXPECT_EQ(run_trawl(folder, {"check", "p.c", "--workers", "2"}).status, holds);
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

  folder.write("odd.json", R"([{"directory": "", "file": ""}])");
  EXPECT_THAT(run_trawl(folder, {"check", "odd.json"}).err, HasSubstr("odd.json: error: it lists no C file"));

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
