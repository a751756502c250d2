"""Rows of the `growth` suite on xLIA."""

from typing import Callable

from measure import Cost
from trials import Row, Trial, each, on_file, states

Run = Callable[[Trial], tuple[Cost, int]]


def system(machines: str, variables: str = "", connectors: str = "", kind: str = "") -> str:
    return f"@xlia< system , 1.0 >:\n{kind} system< and > S {{\n@property:\n{variables}\n@machine:\n{machines}\n@com:\n{connectors}\n}}\n"


def one_machine(region: str, variables: str = "var int x = 0;", kind: str = "") -> str:
    ports = "@public:\n  port input get(int);\n  port output put(int);"
    return system(f"statemachine M {{\n{ports}\n@region:\n{region}\n}}", variables,
                  "connect< env > { input M->get; output M->put; }", kind)


def state(index: int, body: str) -> str:
    return f"state{'< start >' if index == 0 else ''} s{index} {{\n{body}\n}}"


def many_states(count: int, kind: str = "") -> str:
    return one_machine(each(count, lambda i: state(
        i, f"  transition on{i} --> s{(i + 1) % count} {{ input get(x); guard x > {i % 9}; output put(x + {i}); }}\n"
           f"  transition off{i} --> s{(7 * i + 3) % count} {{ input get(x); guard x <= {i % 9}; }}")), kind=kind)


def many_transitions(count: int) -> str:
    return one_machine(state(0, each(count, lambda i: f"  transition t{i} --> s0 {{ guard x == {i}; x = {(i + 1) % count}; }}")))


def many_variables(count: int) -> str:
    copies = each(count - 1, lambda i: f"    v{i + 1} = v{i} + 1;")
    region = state(0, f"  transition t --> s0 {{ input get(v0);\n{copies}\n  guard v{count - 1} > 0; }}")
    return one_machine(region, each(count, lambda i: f"var int v{i} = 0;"))


def ring(count: int, connector: str) -> str:
    """A token goes round."""
    def machine(i: int) -> str:
        idle = f"state{'' if i == 0 else '< start >'} idle {{ transition take --> busy {{ input get(token); }} }}"
        busy = f"state{'< start >' if i == 0 else ''} busy {{ transition give --> idle {{ output put((token + {int(i == 0)}) % 5); }} }}"
        return (f"statemachine M{i} {{\n@public:\n  port input get(int);\n  port output put(int);\n"
                f"@private:\n  var int token = 0;\n@region:\n  {idle}\n  {busy}\n}}")
    links = each(count, lambda i: f"connect< {connector} > {{ output M{i}->put; input M{(i + 1) % count}->get; }}")
    return system(each(count, machine), connectors=links)


def rising(_: int = 0) -> str:
    """Each input is compared with the one before, so a path condition is one chain."""
    return one_machine(state(0, "  transition t --> s0 { input get(y); guard y > x; x = y; n = n + 1; }"),
                       "var int x = 0; var int y = 0; var int n = 0;")


def summing(_: int = 0) -> str:
    """A variable holds the sum of all inputs so far."""
    return one_machine(state(0, "  transition t --> s0 { input get(y); guard 0 < y < 9; x = x + y; guard x > n; n = n + 1; }"),
                       "var int x = 0; var int y = 0; var int n = 0;")


def ticking(_: int = 0) -> str:
    return one_machine(state(0, "  transition t --> s0 { tguard 1 <= c <= 2; c := 0; n = n + 1; output put(n); }"),
                       "var clock urational c; var int n = 0;", "timed")


def windows(count: int) -> str:
    """No node covers another, and all have the same location."""
    step = f"input get(y); guard x < y && y <= x + 1 && y < {count}; x = y; input get(y); guard y > 0;"
    return one_machine(state(0, f"  transition t --> s0 {{ {step} }}"), "var int x = 0; var int y = 0;")


def branching(guard: str = "x > y") -> str:
    return one_machine(state(0, f"  transition up --> s0 {{ input get(x); guard {guard}; y = x; }}\n"
                                "  transition down --> s0 { input get(x); guard x < y; y = x; }"), "var int x = 0; var int y = 0;")


def to_depth(generate: Callable[[int], str], *options: object) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        return trial.trawl("explore", trial.write("m.xlia", generate(0)), "--depth", trial.size, *options), trial.size

    return run


def deep_bug(generate: Callable[[int], str], replayed: bool = False) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        cost = trial.trawl("check", trial.write("m.xlia", generate(0)), "--invariant", f"n < {trial.size}",
                           "--property", "invariant:1", "--json", statuses=(1,))
        return trial.trawl("replay", cost.report["properties"][0]["trace"]) if replayed else cost, trial.size

    return run


def search(generate: Callable[[int], str]) -> Run:
    """The job is the number of states times the size, with which their width or their guards grow."""
    def run(trial: Trial) -> tuple[Cost, int]:
        cost = trial.trawl("check", trial.write("m.xlia", generate(trial.size)), "--json")
        return cost, states(cost) * trial.size

    return run


def simulate(trial: Trial) -> tuple[Cost, int]:
    return trial.trawl("simulate", trial.write("m.xlia", ticking()), "--steps", trial.size), trial.size


def tree(trial: Trial, model: str, *options: object) -> Cost:
    return trial.trawl("explore", trial.write("m.xlia", model), "--merge", "none", "--depth", trial.size.bit_length(),
                       "--json", *options)


def on_tree(*words: object) -> Run:
    def run(trial: Trial) -> tuple[Cost, int]:
        first = tree(trial, branching())
        return trial.trawl(*words, statuses=(0, 3)) if words else first, states(first)

    return run


def reuse(trial: Trial) -> tuple[Cost, int]:
    tree(trial, branching())
    cost = tree(trial, branching("x > y + 1"), "--reuse")
    return cost, states(cost)


def diff(trial: Trial) -> tuple[Cost, int]:
    old = many_states(trial.size)
    new = old.replace(f"put(x + {trial.size // 2})", "put(x)")
    return trial.trawl("diff", trial.write("old.xlia", old), trial.write("new.xlia", new), statuses=(1,)), trial.size


def long_log(trial: Trial) -> tuple[Cost, int]:
    log = each(trial.size, lambda i: f"delta = 1.5\noutput put({i + 1})")
    return trial.trawl("verdict", trial.write("m.xlia", ticking()), trial.write("a.log", log)), trial.size


def log_of_large_model(trial: Trial) -> tuple[Cost, int]:
    log = each(trial.size, lambda i: f"input get(10)\noutput put({10 + i})")
    return trial.trawl("verdict", trial.write("m.xlia", many_states(trial.size)), trial.write("a.log", log)), trial.size


def workflow(trial: Trial) -> tuple[Cost, int]:
    trial.write("m.xlia", many_states(trial.size))
    text = """@sew< workflow , 1.0 >:
workflow {
  workspace [ root = "." output = "output" ]
  director cover {
    project [ source = "." model = "m.xlia" ]
    worker [
      coverage#transition all { }
      serializer#symbex#trace#basic text { vfs [ file = "paths.log" ] }
    ]
  }
}
"""
    return trial.trawl("run", trial.write("w.sew", text)), trial.size


ROWS = [
    Row("xlia info: many states", 2_500, "states", on_file("m.xlia", many_states, "info")),
    Row("xlia check: many states", 2_500, "states", on_file("m.xlia", many_states, "check")),
    Row("xlia check: many timed states", 1_000, "states", on_file("m.xlia", lambda n: many_states(n, "timed"), "check")),
    Row("xlia check: many transitions", 300, "states x transitions", search(many_transitions)),
    Row("xlia check: many variables", 500, "variables", on_file("m.xlia", many_variables, "check", "--invariant", "v1 >= v0")),
    Row("xlia check: ring of buffers", 20, "states x machines", search(lambda n: ring(n, "fifo< 1 >"))),
    Row("xlia check: ring of rendezvous", 20, "states x machines", search(lambda n: ring(n, "rdv"))),
    Row("xlia check: many nodes at one location", 2_000, "nodes", on_file("m.xlia", windows, "check", "--property", "assertions",
                                                                    "--invariant", "x + y >= 0")),
    Row("xlia explore: chain of comparisons", 200, "steps", to_depth(rising, "--merge", "none")),
    Row("xlia explore: sum of inputs", 200, "steps", to_depth(summing, "--merge", "none")),
    Row("xlia explore: timed path", 200, "steps", to_depth(ticking, "--merge", "none")),
    Row("xlia explore: tree", 8_000, "nodes", on_tree()),
    Row("xlia check: deep bug after comparisons", 200, "steps", deep_bug(rising)),
    Row("xlia check: deep bug after a sum", 200, "steps", deep_bug(summing)),
    Row("xlia check: deep timed bug", 200, "steps", deep_bug(ticking)),
    Row("xlia replay: deep timed bug", 200, "steps", deep_bug(ticking, replayed=True)),
    Row("xlia simulate: many steps", 2_000, "steps", simulate),
    Row("xlia query", 4_000, "nodes", on_tree("query", "--observe", "y > 3")),
    Row("xlia export: tree", 500, "nodes", on_tree("export", "--format", "json", "--limit", 100_000)),
    Row("xlia export: model", 1_000, "states", on_file("m.xlia", many_states, "export", "--format", "xlia")),
    Row("xlia explore --reuse", 4_000, "nodes", reuse),
    Row("xlia diff: many states", 200, "states", diff),
    Row("xlia testgen: many states", 30, "states", on_file("m.xlia", many_states, "testgen", "--out", "tests")),
    Row("xlia verdict: long log", 10_000, "events", long_log),
    Row("xlia verdict: many states", 1_000, "states", log_of_large_model),
    Row("xlia project: ring", 10, "machines", on_file("m.xlia", lambda n: ring(n, "rdv"), "project", "M1")),
    Row("xlia run: many states", 30, "states", workflow),
]
