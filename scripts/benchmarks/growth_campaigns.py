"""Rows of the `growth` suite on campaigns, and on the requests that the dashboard's page makes."""

import http.client
import os
import shutil
import subprocess
import time
from typing import Callable, Sequence
from urllib.parse import urlsplit

import growth_c
import growth_protocols
import growth_scenarios
import growth_statecharts
from measure import Cost
from trials import Files, Row, Trial, each, rows_on, run_lines

COUNTERS = """byte x, y;
active proctype a() { do :: x = (x + 1) % 20 od }
active proctype b() { do :: y = (y + x) % 20 od }
"""


def campaign(size: int, statement: Callable[[int], str], model: str = COUNTERS, name: str = "m.pml") -> Files:
    properties = each(size, lambda i: f'[[property]]\nname = "p{i}"\nfeature = "group {i // 20}"\n{statement(i)}')
    return {name: model, "c.toml": f'[budget]\nshorten = "1ms"\n[[model]]\nfile = "{name}"\n{properties}\n'}


def true_invariants(size: int) -> Files:
    return campaign(size, lambda i: f'invariant = "x + y < {40 + i}"')


def false_invariants(size: int) -> Files:
    return campaign(size, lambda i: f'invariant = "x != {i % 20} || y != {i // 20}"')


def formulas(size: int) -> Files:
    return campaign(size, lambda i: f'ltl = "[] (x == {i % 20} -> <> (y < {20 + i}))"')


def growing_program(size: int) -> Files:
    return campaign(size, lambda i: f'invariant = "g{i} < 20"', growth_c.functions(size)["m.c"], "m.c")


def deep_trace(size: int) -> Files:
    return campaign(1, lambda _: f'invariant = "n < {size}"', "int n;\nactive proctype p() { do :: n++ od }\n")


def serve(trial: Trial, arguments: Sequence[str], requests: Sequence[str]) -> Cost:
    """The cost of a server from its start until it has answered `requests`."""
    start = time.monotonic()
    with subprocess.Popen([trial.binary, "serve", *arguments], cwd=trial.folder, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as server:
        try:
            address = urlsplit(server.stdout.readline().strip() if server.stdout else "")
            if not address.port:
                raise SystemExit("`serve` did not start")
            connection = http.client.HTTPConnection("127.0.0.1", address.port, timeout=trial.cpu_cap)
            for request in requests:
                connection.request("GET", f"{request}{'&' if '?' in request else '?'}{address.query}")
                answer = connection.getresponse()
                body = answer.read()
                if answer.status != 200:
                    raise SystemExit(f"{request}: {body.decode()}")
        except BaseException:
            server.kill()
            raise
        server.terminate()
        _, status, usage = os.wait4(server.pid, 0)
        server.returncode = os.waitstatus_to_exitcode(status)
    return Cost(time.monotonic() - start, usage.ru_maxrss / 1024, "", usage.ru_utime + usage.ru_stime)


def board(shape: str, generate: Callable[[int], Files], size: int, unit: str, *requests: str) -> Row:
    """A finished campaign, with ten of the page's polls."""
    def run(trial: Trial) -> tuple[Cost, int]:
        run_lines(trial, generate(trial.size), "campaign c.toml")
        return serve(trial, ["c.toml", "--paused"], ["/", *["/api/campaign"] * 10, *requests]), trial.size

    return Row(f"dashboard campaign: {shape}", size, unit, run)


def stored_run(language: str, generate: Callable[[int], Files], size: int, unit: str, files: str) -> Row:
    def run(trial: Trial) -> tuple[Cost, int]:
        run_lines(trial, generate(trial.size), f"explore {files}")
        return serve(trial, [], ["/api/runs", "/api/run?name=1-m", "/api/run/coverage?name=1-m&search=0",
                                 "/api/run/tree?name=1-m&limit=500"]), trial.size

    return Row(f"dashboard run: {language}", size, unit, run)


def many_runs(trial: Trial) -> tuple[Cost, int]:
    run_lines(trial, {"m.pml": COUNTERS}, "check m.pml")
    for number in range(2, trial.size + 1):
        shutil.copytree(trial.folder / ".trawl/1-m", trial.folder / f".trawl/{number}-m")
    return serve(trial, [], ["/api/runs", "/api/run?name=1-m"] * 10), trial.size


ROWS = [
    *rows_on("campaign: many invariants that hold", true_invariants, 200, "properties", "campaign c.toml"),
    *rows_on("campaign: many invariants that fail", false_invariants, 15, "properties",
             "campaign c.toml --html report.html --junit report.xml"),
    *rows_on("campaign: many formulas", formulas, 20, "properties", "campaign c.toml"),
    *rows_on("campaign: C with an invariant for each function", growing_program, 20, "functions", "campaign c.toml"),
    board("many properties", true_invariants, 200, "properties"),
    board("a deep trace", deep_trace, 5_000, "steps", "/api/trace?name=p0",
          *(f"/api/chart?name=p0&from={100 * page}" for page in range(10))),
    Row("dashboard runs: many runs", 50, "runs", many_runs),
    stored_run("scxml", growth_statecharts.flat_scxml, 100, "states drawn", "m.scxml"),
    stored_run("uml", growth_statecharts.ring, 20, "machines", "m.uml"),
    stored_run("rhapsody", growth_statecharts.rhapsody, 100, "states drawn", "m.sbs"),
    stored_run("plantuml", growth_scenarios.long_diagram, 100, "messages", "m.puml"),
    stored_run("lsc", growth_scenarios.services, 20, "charts", "m.lsc"),
    stored_run("protocol", growth_protocols.long_protocol, 100, "choices", "m.bp client.bp log.bp"),
    stored_run("c", growth_c.functions, 200, "functions", "m.c"),
]
