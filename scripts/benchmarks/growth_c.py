"""Rows of the `growth` suite on C, plain and with lookup tables and harnesses."""

from random import Random

from trials import Files, each, rows_on


def program(*parts: str) -> str:
    return "\n".join(["#include <assert.h>", *parts, ""])


def functions(size: int) -> Files:
    """With an edited version. The assertion fails under -D LIMIT=0."""
    text = program("#ifndef LIMIT\n#define LIMIT 100\n#endif\nint total;", each(size, lambda i: f"""static int g{i};
int f{i}(int a) {{
  int b = a + {i % 7};
  if (b > 5) g{i} = b; else g{i} = a;
  total = (total + g{i}) % 100;
  return b % 9;
}}"""), "int main(void) {\n  int v = 0;", each(size, lambda i: f"  v = f{i}(v);"), "  assert(total < LIMIT);\n}")
    return {"m.c": text, "new.c": text.replace("b > 5", "b > 6", 1)}


def pointers(size: int) -> Files:
    """A tree of calls, each on an object of its own."""
    def function(i: int) -> str:
        calls = "".join(f"  f{child}(&g{child});\n" for child in (2 * i + 1, 2 * i + 2) if child < size)
        return (f"void f{i}(struct item *p) {{\n  for (int k = 0; k < 2; k++) p->count += k;\n"
                f"{calls}  assert(p->count == 1);\n}}")

    return {"m.c": program("struct item { int key, count; };",
                           each(size, lambda i: f"static struct item g{i};\nvoid f{i}(struct item *p);"),
                           each(size, function), "int main(void) { f0(&g0); }")}


def automaton(size: int) -> Files:
    random = Random(3)
    cases = each(size, lambda i: f"      case {i}: if (in == 1) state = {(i + 1) % size}; "
                                 f"else if (in == 2) state = {random.randrange(size)}; break;")
    return {"m.c": program("int __VERIFIER_nondet_int(void);\nint state;\nint main(void) {\n  for (;;) {",
                           "    int in = __VERIFIER_nondet_int();\n    switch (state) {", cases,
                           "      default: assert(0);\n    }\n  }\n}")}


def long_loop(size: int) -> Files:
    return {"m.c": program("int n, a[8];", f"int main(void) {{ for (int i = 0; i < {size}; i++) a[i % 8] = n++; assert(!n); }}")}


def device_calls(size: int) -> Files:
    return {"m.c": program("int level;", each(size, lambda i: f"""void poke{i}(int);
void f{i}(void) {{
  poke{i}(level);
  level = (level + 1) % 4;
}}"""), "int main(void) {", each(size, lambda i: f"  f{i}();"), "  assert(level < 4);\n}")}


def hiding_table(size: int) -> Files:
    return {**device_calls(size), "m.lut": each(size, lambda i: f"poke{i}(level)\thide")}


def promela_table(size: int) -> Files:
    entries = each(size, lambda i: f"poke{i}(level)\tseen = level + {i % 5}")
    return {**device_calls(size), "m.lut": "Declare byte seen Global\n" + entries}


def harness(size: int) -> Files:
    entries = each(size, lambda i: f"poke{i}(level)\tbus!level")
    return {**device_calls(size), "m.prx": f"""%X -a main
%L
{entries}
%P
chan bus = [0] of {{ byte }};
active proctype device() {{ byte v; end: do :: bus?v -> assert(v < 4) od }}
"""}


ROWS = [
    *rows_on("c {}: many functions", functions, 200, "functions", "info m.c", "check m.c", "extract m.c",
             "check m.c -D LIMIT=0 && replay .trawl/1-m/trace-1-1.json", "simulate m.c"),
    *rows_on("c {}: many functions", functions, 50, "functions", "diff m.c new.c"),
    *rows_on("c {}: many objects behind pointers", pointers, 20, "objects", "check m.c"),
    *rows_on("c {}: a large switch on inputs", automaton, 200, "cases", "check m.c", "explore m.c"),
    *rows_on("c {}: a deep trace", long_loop, 10_000, "rounds", "check m.c"),
    *rows_on("c {}: a table that hides", hiding_table, 300, "entries", "check m.c", "extract m.c"),
    *rows_on("c {}: a table of Promela", promela_table, 300, "entries", "check m.c"),
    *rows_on("c {}: a harness", harness, 200, "entries", "check m.prx"),
]
