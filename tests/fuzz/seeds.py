#!/usr/bin/env python3
"""Writes the fuzzers' first inputs as OUT/TARGET/*, and their words as OUT/TARGET.dict.

Usage: seeds.py TRAWL RECORDED OUT. They come from configs/, from the files that the tests left in RECORDED
(see tests/support/seeds.hpp), and from runs of TRAWL. tests/fuzz/targets.hpp describes their form.
"""

import hashlib
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LARGEST = 12_000

# Each target's extensions, and the sources whose strings are its keywords.
TARGETS = {
    "promela": (".pml", "import/promela"),
    "xlia": (".xlia", "import/xlia"),
    "scxml": (".scxml", "import/scxml import/statechart"),
    "uml": (".uml .xmi", "import/uml import/xmi import/statechart import/sequence/interaction"),
    "rhapsody": (".rpy .sbs .cls", "import/rhapsody import/statechart/code"),
    "plantuml": (".puml", "import/sequence"),
    "lsc": (".lsc", "import/lsc"),
    "protocol": (".bp .beg .toml .fractal", "import/protocol"),
    "harness": (".prx .lut .json", "import/harness import/c/units"),
    "settings": (".sew", "workflow campaign/read_campaign campaign/patterns cli/options"),
    "log": (".log .csv .jsonl", "testing/log_"),
    "trace": ("", "export/trace_json export/json"),
    "store": ("", "export/json campaign/ledger"),
}

# Options to go with examples, as `request_of` in models.cpp reads them.
OPTIONS = [
    ("lift.pml", "--ltl", "[] (floor < 3 -> <> (floor == 0 U X floor > 1)) || !(true V false) W true", "--fair", ""),
    ("ticket_lock.pml", "-D", "N=2", "--invariant", "true -> 1 < 2", "--observe", "_nr_pr > 1"),
    ("dispatch.xlia", "--ltl", "[] (Desk.items > 0 -> <> Desk.price > 0)", "--invariant", "Desk.items < 9"),
    ("dispatch.xlia", "--events", "order(3),+1.5s,order(0),+2ms"),
    ("v3.scxml", "--events", "power,set(90),radar(20),radar(5),+1s"),
    ("v1.scxml", "--rhapsody", "", "--ltl", "[] <> true"),
    ("v1.uml", "--rhapsody", "", "--invariant", "1 < 2"),
    ("railcar.lsc", "--events", "setDest,+2,alert"),
    ("conversation.lsc", "--events", "call[1..3]"),
    ("station.lsc", "--events", "openStation,callLift(X),smoke"),
    ("client.bp", "--with", "database.bp", "--with", "logger.bp"),
    ("database.toml", "--part", "Database:shrunk:1"),
    ("cash_machine.sew", "--time", "1h30m5.5s", "--memory", "1.5GiB"),
]

RUNS = [
    "check double_booking.pml",
    "check lift.pml --ltl [](floor==0)",
    "check lift.pml --ltl <>false",
    "check sequence/shop.pml --against sequence/refusal.puml",
    "check protocols/client.bp protocols/logger.bp",
    "check lsc/railcar-clash.lsc",
    "simulate dispatch.xlia --steps 5 --save trace-dispatch.json",
    "simulate statecharts/cruise_control/v1.scxml --steps 3 --save trace-cruise.json",
    "explore edits/dimmer-1.xlia --depth 3",
    "explore edits/dimmer-2.xlia --depth 3 --reuse",
    "campaign lsc/railcar.toml",
]

Files = dict[str, str]
Seed = tuple[str, bytes]


def bundle(name: str, folder: Files, options: tuple[str, ...] = ()) -> bytes:
    """The file, the files that it or the options name, and the options."""
    names = [name]
    for known in names:
        mentions = folder[known] + " ".join(options)
        names += [other for other in folder if other not in names and other in mentions]
    parts = [(known, folder[known]) for known in names] + list(zip(options[::2], options[1::2]))
    return "\f".join("\n".join(part) for part in parts).encode("latin-1")


def seeds_of(name: str, folder: Files) -> Iterator[Seed]:
    extension = Path(name).suffix
    if extension == ".txt":
        yield "log", bundle("a.log", {"a.log": folder[name]})
    if extension == ".toml" and "[[model]]" in folder[name]:
        yield "settings", bundle(name, {name: re.sub(r'"[^"]*\.\w+"', '"model.pml"', folder[name])})
        return
    for target, (extensions, _) in TARGETS.items():
        if extension not in extensions.split():
            continue
        yield target, bundle(name, folder)
        if target in ("promela", "xlia", "scxml", "uml", "rhapsody", "plantuml") and len(folder[name]) % 3 == 0:
            yield target, bundle(name, folder, ("--events", ""))
        for model in folder if target in ("plantuml", "lsc") else []:
            if model.endswith((".pml", ".xlia", ".scxml")):
                yield target, bundle(name, folder, ("--model", model))
        for example, *options in OPTIONS:
            if example == name:
                yield target, bundle(name, folder, tuple(options))


def from_examples() -> Iterator[Seed]:
    for place in {path.parent for path in (ROOT / "configs").rglob("*.*") if ".trawl" not in path.parts}:
        paths = [path for path in place.rglob("*.*") if path.is_file() and ".trawl" not in path.parts]
        folder = {str(path.relative_to(place)): path.read_text("latin-1") for path in paths}
        for name in folder:
            if "/" not in name:
                yield from seeds_of(name, folder)


def from_tests(recorded: Path) -> Iterator[Seed]:
    for journal in recorded.iterdir():
        fields = journal.read_bytes().decode("latin-1").split("\0")
        folders: dict[str, Files] = {}
        files = [(*re.split(r"(?<=trawl-test-.{6})/", path), text)[-3:] for path, text in zip(fields[::2], fields[1::2])]
        # A file goes with the others as they were when it was written, or else as they were first.
        for *place, name, text in reversed(files):
            folders.setdefault("".join(place), {})[name] = text
        for *place, name, text in files:
            folders["".join(place)][name] = text
            yield from seeds_of(name, folders["".join(place)] if place else {name: text})


def stored(kind: str, body: bytes) -> Seed:
    return "store", kind.ljust(8).encode() + body


def from_runs(trawl: Path) -> Iterator[Seed]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(ROOT / "configs/examples", Path(scratch) / "examples")
        for run in RUNS:
            done = subprocess.run([str(trawl), *run.split()], cwd=folder, capture_output=True, check=False)
            if done.returncode not in (0, 1, 3):
                sys.exit(f"trawl {run}: {done.stderr.decode()}")
        for path in folder.rglob("*"):
            data = path.read_bytes() if path.is_file() else b""
            sealed = {"job": "job", "checkpoint": "check", "carry-over": "carry"}.get(path.name)
            if sealed:
                yield stored(sealed, data[24:])
                yield stored("sealed", data)
            if path.name == "checkpoint":
                yield stored("progress", data[24:])
            if path.name in ("request.json", "ledger.jsonl"):
                yield stored(path.stem, data)
            if path.parent.name == "steps":
                yield stored("steps", data[16:])
            if b'"trawl trace"' in data[:100]:
                yield "trace", data
    # Small runs leave no graph and no timeline, and their blocks lie inside RocksDB's files.
    yield stored("graph", struct.pack("<7Q", 1, 0, 5, 1, 0, 9, 0x77777))
    yield stored("timeline", b"0.1 5 2 100\n0.2 9 1 200\n")
    yield stored("block", bytes([5, 2, 7, 1, 1, 1]) + struct.pack("<2Q", 1, 3))


def keywords(places: str) -> set[str]:
    sources = [str(ROOT / "coordinator" / place) for place in places.split()]
    paths = [path for path in (ROOT / "coordinator").rglob("*.[ch]pp") if str(path).startswith(tuple(sources))]
    texts = [re.sub(r"#include.*|//\s.*", "", path.read_text()) for path in paths]
    strings = {word for text in texts for word in re.findall(r'"((?:[^"\\\n]|\\.)*)"', text)}
    return {word for word in strings if re.fullmatch(r"[!-\[\]-~]{2,32}", word)}


def main() -> None:
    trawl, recorded, out = (Path(argument).resolve() for argument in sys.argv[1:])
    for target, (_, places) in TARGETS.items():
        (out / target).mkdir(parents=True, exist_ok=True)
        (out / f"{target}.dict").write_text("".join(f'"{word}"\n' for word in sorted(keywords(places))))
    for target, seed in [*from_examples(), *from_tests(recorded), *from_runs(trawl)]:
        if len(seed) <= LARGEST:
            (out / target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


main()
