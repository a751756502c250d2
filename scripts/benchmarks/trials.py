"""What the rows of the `growth` suite are written with. Each module growth_*.py lists its rows as ROWS."""

import signal
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

from measure import Cost, timed


@dataclass
class Trial:
    """One row at one size, in an empty folder."""

    size: int
    folder: Path
    binary: Path
    cpu_cap: int
    show_commands: bool = False

    def write(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def trawl(self, *words: object, statuses: Sequence[int] = (0,)) -> Cost:
        """Runs a command in the folder, on one core. A row may run several, and returns the cost of one."""
        if self.show_commands:
            print(f"cd {self.folder} && {self.binary}", *words)
        cost = timed([self.binary, *words], str(self.folder), 1, [*statuses, -signal.SIGKILL], self.cpu_cap)
        if cost.cpu_seconds > 0.8 * self.cpu_cap:
            raise TimeoutError(f"`{words[0]}` takes over {self.cpu_cap} s")
        return cost


@dataclass
class Row:
    name: str  # "promela check: many variables"
    size: int  # The usual size. The second trial has ten times as much.
    unit: str  # What the job is counted in: "lines", "states".
    run: Callable[[Trial], tuple[Cost, int]]  # Gives the cost and the job.


def on_file(name: str, generate: Callable[[int], str], command: str, *options: object, statuses: Sequence[int] = (0,),
            job: Callable[[Cost], int] | None = None) -> Callable[[Trial], tuple[Cost, int]]:
    """A row that runs `command` on one generated file. Without `job`, the job is the trial's size."""
    def run(trial: Trial) -> tuple[Cost, int]:
        cost = trial.trawl(command, trial.write(name, generate(trial.size)), *options, statuses=statuses)
        return cost, job(cost) if job else trial.size

    return run


def states(cost: Cost) -> int:
    """Needs --json."""
    return int(cost.report["states"])


def output_bytes(cost: Cost) -> int:
    return len(cost.output)


def each(count: int, line: Callable[[int], str], separator: str = "\n") -> str:
    return separator.join(line(index) for index in range(count))


Files = dict[str, str]  # Texts by their names.


def run_lines(trial: Trial, files: Files, lines: str) -> Cost:
    """Runs command lines that `&&` joins, with SIZE for the trial's size. Gives the cost of the last."""
    for name, text in files.items():
        trial.write(name, text)
    return [trial.trawl(*line.replace("SIZE", str(trial.size)).split(), statuses=(0, 1)) for line in lines.split(" && ")][-1]


def rows_on(name: str, generate: Callable[[int], Files], size: int, unit: str, *commands: str,
            job: Callable[[Cost], int] | None = None) -> list[Row]:
    """A row for each of `commands`, as `run_lines` takes them. `name` has {} for the command."""
    def row(lines: str) -> Row:
        def run(trial: Trial) -> tuple[Cost, int]:
            cost = run_lines(trial, generate(trial.size), lines)
            return cost, job(cost) if job else trial.size

        words = lines.split(" && ")[-1].split()
        variant = [f"{word} {value}" for word, value in zip(words, words[1:]) if word in ("--format", "--against")]
        return Row(name.format(" ".join([words[0], *variant])), size, unit, run)

    return [row(lines) for lines in commands]
