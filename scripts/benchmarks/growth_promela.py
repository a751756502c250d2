"""Rows of the `growth` suite on Promela."""

from trials import Row, each, on_file


def long_process(lines: int) -> str:
    body = each(lines, lambda i: f"  x = (x + {i % 7}) % 5;" if i % 2 else f"  assert(x < {5 + i});")
    return f"byte x;\nactive proctype p() {{\n{body}\n}}\n"


ROWS = [
    Row("promela info: long process", 10_000, "lines", on_file("m.pml", long_process, "info")),
]
