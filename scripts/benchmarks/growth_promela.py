"""Rows of the `growth` suite on Promela."""

from pathlib import Path
from typing import Callable

from measure import Cost
from trials import Row, Trial, each, on_file, output_bytes, states

Run = Callable[[Trial], tuple[Cost, int]]


def long_process(lines: int) -> str:
    body = each(lines, lambda i: f"  x = (x + {i % 7}) % 5;" if i % 2 else f"  assert(x < {5 + i});")
    return f"byte x;\nactive proctype p() {{\n{body}\n}}\n"


def many_variables(count: int) -> str:
    """Eight paths set them all, so the job is the text and not the states."""
    declared = each(count, lambda i: f"byte v{i};")
    copies = each(count - 1, lambda i: f"    v{i + 1} = v{i} + 1;")
    return (f"{declared}\nactive proctype p() {{\n  select(v0 : 0 .. 7);\n  d_step {{\n{copies}\n  }}\n"
            f"  assert(v{count - 1} != v{count - 2})\n}}\n")


def many_locals(count: int) -> str:
    declared = each(count, lambda i: f"  byte v{i};")
    copies = each(count - 1, lambda i: f"  v{i + 1} = v{i} % 3 + 1;")
    return f"active proctype p() {{\n{declared}\n  select(v0 : 0 .. 1);\n{copies}\n  assert(v{count - 1} < 4)\n}}\n"


def many_macros(count: int) -> str:
    macros = each(count, lambda i: f"#define M{i}(a) ((a + {i}) % 5)\ninline f{i}(a) {{ a = M{i}(a) }}")
    return f"{macros}\nbyte x;\nactive proctype p() {{\n{each(count, lambda i: f'  f{i}(x);')}\n  assert(x < 5)\n}}\n"


def automaton(locations: int) -> str:
    """As translators write state machines: a label and an `if` of jumps for each state."""
    def location(i: int) -> str:
        return (f"s{i}: if :: x < 2 -> x++; goto s{(i + 1) % locations}"
                f" :: x > 0 -> x--; goto s{(7 * i + 3) % locations} fi;")
    return f"byte x;\nactive proctype p() {{\n{each(locations, location)}\n}}\nactive proctype q() {{ assert(x < 3) }}\n"


def many_options(count: int) -> str:
    options = each(count, lambda i: f"  :: d_step {{ x == {i} -> x = {(i + 1) % count} }}")
    return f"int x;\nactive proctype p() {{\n  do\n{options}\n  od\n}}\n"


def many_formulas(count: int) -> str:
    formulas = each(count, lambda i: f"ltl f{i} {{ [] (x == {i % 20} -> <> x == {i // 20 % 20}) }}")
    return f"byte x;\nactive proctype p() {{ do :: x = (x + 1) % 20 od }}\n{formulas}\n"


def wide_state(width: int) -> str:
    """8,000 states of `width` bytes."""
    return f"""byte cells[{width}];
byte a, b, c;
init {{
  int i;
  d_step {{ for (i : 0 .. {width - 1}) {{ cells[i] = i * 7 % 251 }} }}
  do
  :: d_step {{ cells[a] = 255 - cells[a]; a = (a + 1) % 10 }}
  :: d_step {{ cells[10 + b] = 255 - cells[10 + b]; b = (b + 1) % 10 }}
  :: d_step {{ cells[{width - 10} + c] = 255 - cells[{width - 10} + c]; c = (c + 1) % 10 }}
  :: assert(cells[a + 20] < 255)
  od
}}
"""


def ring(processes: int, capacity: int, start: str = "") -> str:
    """A token goes round, so the states grow as the processes do."""
    return f"""chan link[{processes}] = [{capacity}] of {{ byte }};
byte inside;
proctype node(byte me) {{
  byte lap;
end: do
  :: link[me]?lap -> inside++; assert(inside == 1); inside--; link[(me + 1) % {processes}]!(lap + (me == 0)) % 20
  od
}}
init {{
  byte i;
  {start} {{ for (i : 0 .. {processes - 1}) {{ run node(i) }} }}
  link[0]!0
}}
"""


def lock(processes: int) -> str:
    return f"""bool taken;
byte inside;
active [{processes}] proctype user() {{
  do
  :: atomic {{ !taken -> taken = true }}; inside++; assert(inside == 1); inside--; taken = false
  od
}}
ltl free {{ [] <> !taken }}
"""


def clients(count: int) -> str:
    """All meet one server on one channel."""
    return f"""chan ask = [0] of {{ byte, chan }};
active [{count}] proctype client() {{
  chan answer = [0] of {{ bit }};
  do :: ask!_pid, answer; answer?1 od
}}
active proctype server() {{
  byte who;
  chan back;
  do :: ask?who, back -> assert(who < {count}); back!1 od
}}
"""


def long_queue(capacity: int) -> str:
    return f"""chan q = [{capacity}] of {{ byte }};
active proctype source() {{ do :: q!7 od }}
active proctype sink() {{ byte got; do :: q?got -> assert(got == 7) od }}
"""


def deep_bug(steps: int) -> str:
    return f"int n;\nactive proctype p() {{\n  do\n  :: n < {steps // 2} -> n++\n  :: else -> break\n  od;\n  assert(n == 0)\n}}\n"


def long_cycle(steps: int) -> str:
    return f"int n;\nactive proctype p() {{ do :: n = (n + 1) % {steps} od }}\nltl stays {{ <> [] (n > 0) }}\n"


def grid(cells: int, guard: str = "true") -> str:
    return f"""int x;
byte y, z;
active proctype p() {{ end: do :: d_step {{ x < {cells // 2500 - 1} -> x++ }} od }}
active proctype q() {{ do :: y = (y + 1) % 50 od }}
active proctype r() {{ do :: z = (z + 1) % 50 :: d_step {{ y == 3 && {guard} -> z = 0 }} od }}
"""


def check(generate: Callable[[int], str], *options: object, statuses: tuple[int, ...] = (0,)) -> Run:
    return on_file("m.pml", generate, "check", *options, statuses=statuses)


def search(generate: Callable[[int], str], *options: object) -> Run:
    """The job is the number of states times their width, which grows with the size."""
    def run(trial: Trial) -> tuple[Cost, int]:
        cost = trial.trawl("check", trial.write("m.pml", generate(trial.size)), "--json", *options)
        return cost, states(cost) * trial.size

    return run


def replay(generate: Callable[[int], str], *options: object) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        found = trial.trawl("check", trial.write("m.pml", generate(trial.size)), "--json", statuses=(1,))
        trace = next(Path(result["trace"]) for result in found.report["properties"] if result["trace"])
        cost = trial.trawl("replay", trace, *options)
        return cost, trial.size

    return run


def simulate(trial: Trial) -> tuple[Cost, int]:
    return trial.trawl("simulate", trial.write("m.pml", lock(5)), "--steps", trial.size), trial.size


def after_search(*words: object, options: tuple[object, ...] = ()) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        trial.trawl("explore", trial.write("m.pml", grid(trial.size)), "--reduce", "none", *options, statuses=(0, 3))
        return trial.trawl(*words), trial.size

    return run


def export_tree(trial: Trial) -> tuple[Cost, int]:
    trial.trawl("explore", trial.write("m.pml", grid(100_000)), "--reduce", "none")
    cost = trial.trawl("export", "--format", "dot", "--limit", trial.size)
    return cost, output_bytes(cost)


def resume(trial: Trial) -> tuple[Cost, int]:
    """Stops the first search half way, by a time that is measured on the whole of it."""
    words = ["explore", trial.write("m.pml", grid(trial.size)), "--reduce", "none", "--json"]
    whole = trial.trawl(*words, "--store", "whole")
    trial.trawl(*words, "--time", f"{round(500 * whole.cpu_seconds)}ms", statuses=(0, 3))
    return trial.trawl("resume"), trial.size


def reuse(trial: Trial) -> tuple[Cost, int]:
    trial.trawl("explore", trial.write("m.pml", grid(trial.size)), "--reduce", "none")
    trial.write("m.pml", grid(trial.size, "x > 2"))
    return trial.trawl("explore", "m.pml", "--reduce", "none", "--reuse"), trial.size


def diff(generate: Callable[[int], str], before: str, after: str) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        old = generate(trial.size)
        new = after.join(old.rsplit(before, 1))
        return trial.trawl("diff", trial.write("old.pml", old), trial.write("new.pml", new), statuses=(0, 1, 3)), trial.size

    return run


def on_many_runs(command: str) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        for index in range(trial.size):
            trial.trawl("explore", trial.write("m.pml", deep_bug(2 * index)))
        return trial.trawl(command), trial.size

    return run


ROWS = [
    Row("promela info: long process", 10_000, "lines", on_file("m.pml", long_process, "info")),
    Row("promela check: long process", 10_000, "lines", check(long_process)),
    Row("promela check: many variables", 2_000, "variables", check(many_variables)),
    Row("promela check: many locals", 1_000, "locals", check(many_locals)),
    Row("promela check: many macros", 2_000, "macros", check(many_macros)),
    Row("promela check: many labels", 1_000, "labels", check(automaton)),
    Row("promela check: many options", 1_000, "options", check(many_options)),
    Row("promela check: many formulas", 20, "formulas", check(many_formulas)),
    Row("promela check: wide state", 400, "states x bytes", search(wide_state)),
    Row("promela check: long queue", 200, "states x slots", search(long_queue, "--reduce", "none")),
    Row("promela check: ring of queues", 20, "states x processes", search(lambda n: ring(n, 1, "atomic"))),
    Row("promela check: ring of rendezvous", 20, "states x processes", search(lambda n: ring(n, 0, "atomic"))),
    Row("promela check: processes started late", 20, "states x processes", search(lambda n: ring(n, 1))),
    Row("promela check: one lock", 20, "states x processes", search(lock)),
    Row("promela check: one lock, fair", 20, "states x processes", search(lock, "--fair")),
    Row("promela check: clients of a server", 20, "states x processes", search(clients)),
    Row("promela check: deep bug", 20_000, "steps", check(deep_bug, statuses=(1,))),
    Row("promela check: long cycle", 20_000, "steps", check(long_cycle, statuses=(1,))),
    Row("promela check: many states", 500_000, "states", check(grid, "--reduce", "none")),
    Row("promela check: many states, a formula", 100_000, "states",
        check(grid, "--property", "ltl:option1", "--ltl", "<> [] (x > 0) || [] (x == 0)", "--reduce", "none")),
    Row("promela replay: deep bug", 10_000, "steps", replay(deep_bug)),
    Row("promela replay: deep bug as JSON", 10_000, "steps", replay(deep_bug, "--json")),
    Row("promela replay: long cycle as a chart", 10_000, "steps", replay(long_cycle, "--format", "svg")),
    Row("promela simulate: many steps", 10_000, "steps", simulate),
    Row("promela simulate: long process", 10_000, "lines", on_file("m.pml", long_process, "simulate", "--steps", 10**6)),
    Row("promela resume", 500_000, "states", resume),
    Row("promela query", 200_000, "states", after_search("query", "--observe", "x + y == z", "--invariant", "z < 50")),
    Row("promela export: tree", 2_000, "bytes", export_tree),
    Row("promela export: model as xLIA", 1_000, "options", on_file("m.pml", many_options, "export", "--format", "xlia")),
    Row("promela explore --reuse", 100_000, "states", reuse),
    Row("promela diff: long process", 2_000, "lines", diff(long_process, "% 5", "% 4")),
    Row("promela diff: many labels", 500, "labels", diff(automaton, "x < 2", "x < 1")),
    Row("runs", 10, "runs", on_many_runs("runs")),
    Row("clean", 10, "runs", on_many_runs("clean")),
]
