#!/usr/bin/env python3
"""Writes a component with its frame into a folder, and prints the path of its architecture file.

    configs/bench/make_protocols.py parallel 8 FOLDER
"""

import sys
from pathlib import Path
from typing import Sequence


def write(folder: Path, name: str, frame: str, methods: Sequence[str], code: str) -> Path:
    channels = "".join(f"chan s_{m} = [0] of {{ bit }}; chan s_{m}_return = [0] of {{ bit }};\n" for m in methods)
    (folder / f"{name}.pml").write_text(channels + code)
    path = folder / f"{name}.toml"
    path.write_text(f'name = "Service"\nframe = "{frame}"\nimplementation = "{name}.pml"\n')
    return path


def service(folder: Path, name: str, size: int, body: str) -> Path:
    """A thread for each of `size` methods, which share a counter under a lock."""
    methods = [f"m{i}" for i in range(size)]
    code = "bool locked; byte inside;\n" + "".join(f"""active proctype serve_{m}() {{
end: do
  :: s_{m}?_ -> atomic {{ !locked -> locked = true; inside++ }}
     atomic {{ assert(inside == 1); inside--; locked = false }} s_{m}_return!0
  od
}}
""" for m in methods)
    code += "active proctype life() { s_open?_; s_open_return!0; s_close?_; s_close_return!0 }\n"
    return write(folder, name, f"?s.open ; {body} ; ?s.close", [*methods, "open", "close"], code)


def parallel(folder: Path, size: int) -> Path:
    """Every method is called once, all in parallel."""
    return service(folder, "parallel", size, "(" + " | ".join(f"?s.m{i}" for i in range(size)) + ")")


def rounds(folder: Path, size: int) -> Path:
    """Any number of rounds of any methods in parallel, as in the paper's database."""
    return service(folder, "rounds", size, "(" + " || ".join(f"?s.m{i}" for i in range(size)) + ")*")


def uneven(folder: Path, size: int) -> Path:
    """10 to the power `size` alternatives. Each ends in a race whose states grow with the square of its digit sum."""
    digits = [f"d{i}" for i in range(10)]
    choice = "(" + " + ".join(f"?s.{d}" for d in digits) + ")"
    options = "".join(f"  :: s_{d}?_ -> atomic {{ goal = goal + {2 * i}; s_{d}_return!0 }}\n" for i, d in enumerate(digits))
    code = f"""byte goal, count[2]; bool racing;
active [2] proctype runner() {{
end: do :: atomic {{ racing && count[_pid] < goal -> count[_pid]++ }} od
}}
active proctype server() {{
  do
{options}  :: s_run?_ -> break
  od;
  racing = true;
  count[0] + count[1] == 2 * goal -> s_run_return!0
}}
"""
    return write(folder, "uneven", " ; ".join([choice] * size + ["?s.run"]), [*digits, "run"], code)


FAMILIES = {"parallel": parallel, "rounds": rounds, "uneven": uneven}

if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in FAMILIES or not sys.argv[2].isdigit():
        sys.exit(f"usage: {sys.argv[0]} {'|'.join(FAMILIES)} SIZE FOLDER")
    Path(sys.argv[3]).mkdir(parents=True, exist_ok=True)
    print(FAMILIES[sys.argv[1]](Path(sys.argv[3]), int(sys.argv[2])))
