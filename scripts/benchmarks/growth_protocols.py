"""Rows of the `growth` suite on behaviour protocols, architectures and environments."""

from trials import Files, each, output_bytes, rows_on


def long_protocol(size: int) -> Files:
    frame = each(size, lambda i: f"(?s.a{i}{{!log.write}} + ?s.b{i})", " ;\n")
    return {"m.bp": frame, "new.bp": frame + " ; ?s.last", "log.bp": "?log.write*",
            "client.bp": each(size, lambda i: f"(!s.a{i} + !s.b{i})", " ;\n")}


def many_methods(size: int) -> Files:
    """A frame with its client, and with implementations in Promela and in C."""
    frame = "?s.open ; (" + each(size, lambda i: f"?s.m{i}", " + ") + ")* ; ?s.close"
    methods = ["s_open", "s_close", *(f"s_m{i}" for i in range(size))]
    channels = "".join(f"chan {m} = [0] of {{ bit }}; chan {m}_return = [0] of {{ bit }};\n" for m in methods)
    answers = "".join(f":: {m}?_ -> {m}_return!0\n" for m in methods)
    functions = "".join(f"void {m}(void) {{ last = {i % 3}; }}\n" for i, m in enumerate(methods))
    return {"m.bp": frame, "client.bp": frame.replace("?", "!"),
            "code.pml": f"{channels}active proctype server() {{ end: do\n{answers}od }}\n",
            "code.c": "static int last;\n" + functions,
            **{f"{language}.toml": f'frame = "m.bp"\nimplementation = "code.{language}"\n' for language in ("pml", "c")}}


def pipeline(size: int) -> Files:
    bindings = each(size, lambda i: f'"C{i}.next -> C{i + 1}.own"', ",\n")
    frames = ["(!next.a + !next.b)*", *["(?own.a{!next.a} + ?own.b{!next.b})*"] * (size - 1), "(?own.a + ?own.b)*"]
    return {"m.toml": f"bindings = [{bindings}]\n" + each(size + 1, lambda i: f'[components.C{i}]\nframe = "{frames[i]}"')}


def composites(size: int) -> Files:
    """Each of the chained components is a chain of two, and gets two searches."""
    def chain(path: str, parts: list[str]) -> str:
        callers = ["this.own", *(f"{part}.next" for part in parts)]
        callees = [*(f"{part}.own" for part in parts), "this.next"]
        return leaf(path) + "bindings = [" + ",\n".join(f'"{a} -> {b}"' for a, b in zip(callers, callees)) + "]\n"

    def leaf(path: str) -> str:
        return (path and f"[{path}]\n") + 'frame = "(?own.a{!next.a})*"\n'

    return {"m.toml": chain("", [f"C{i}" for i in range(size)]) + each(size, lambda i: (
        chain(f"components.C{i}", ["A", "B"]) + leaf(f"components.C{i}.components.A") + leaf(f"components.C{i}.components.B")))}


ROWS = [
    *rows_on("protocol {}: a long sequence", long_protocol, 100, "choices", "info m.bp client.bp log.bp",
             "check m.bp client.bp log.bp", "env m.bp --full"),
    *rows_on("protocol {}: a long sequence", long_protocol, 30, "choices", "diff m.bp new.bp"),
    *rows_on("protocol {}: many methods", many_methods, 100, "methods", "check m.bp client.bp",
             *(f"env m.bp --full --format {form} --output driver" for form in ("promela", "c", "java"))),
    *rows_on("protocol {}: many methods, shrunk", many_methods, 30, "bytes written", "env m.bp", job=output_bytes),
    *rows_on("architecture {}: many methods in Promela", many_methods, 10, "methods", "check pml.toml --part pml:full"),
    *rows_on("architecture {}: many methods in C", many_methods, 5, "methods", "check c.toml --part c:full"),
    *rows_on("architecture {}: many components", pipeline, 30, "components", "check m.toml"),
    *rows_on("architecture {}: many composites", composites, 5, "composites", "check m.toml"),
]
