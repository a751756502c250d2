"""Holds the README and the manual to the program. Usage: examples_test.py TRAWL [PAGE...]

The blocks of each page run in order, in a folder of their own with a copy of configs/.

- A block fenced as `sh` has a command on each line. A comment that starts with a verdict or with `exits N` gives
  its status. Any other command must not end with bad input or a failure.
- A block fenced as `console` has commands after `$ `, each followed by its output. A line `...` stands for any
  lines. Spacing and times are not compared, nor is the number of states seen before a violation.
- After a line `<!-- file: NAME -->`, the block is saved as that file.
- After a line `<!-- not run: WHY -->`, it is not run. WHY is `needs root`, `needs a cluster` or `covered by PATH`.
- No other block may hold commands.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TRAWL = Path(sys.argv[1]).resolve()
PAGES = [Path(name).resolve() for name in sys.argv[2:]] or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
STATUSES = {"holds": 0, "violated": 1, "unknown": 3}
PATIENCE = 120
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```", re.M | re.S)
OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][a-z-]*")
# What lies under these keys is named by the model, or is described once for several commands.
FREE_KEYS = {"changes", "values", "counters", "fields", "workers"}


def sections(page):
    parts = re.split(r"^## (.*)\n", (ROOT / "docs" / page).read_text(), flags=re.M)
    return {"": parts[0], **dict(zip(parts[1::2], parts[2::2]))}


def anchor(heading):
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def code_spans(text):
    return re.findall(r"`([^`\n]*)`", BLOCK.sub("", text))


def help_of(*command):
    return subprocess.run([TRAWL, *command, "--help"], check=True, capture_output=True, text=True).stdout


def options_in_help():
    commands = re.findall(r"^  ([a-z]+)  ", help_of(), re.M)
    return {command: set(",".join(re.findall(r"^  (-\S+)", help_of(command), re.M)).split(",")) - {"-h", "--help"}
            for command in commands}


def comparable(line):
    if " violated " in line:
        line = re.sub(r"[\d,]+ states?, ", "", line)
    return " ".join(re.sub(r"[\d.]+ s\)", "time)", line).split())


def shows(shown, output):
    lines = [line for line in map(comparable, shown.splitlines()) if line]
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in lines)
    return re.fullmatch(pattern, "".join(line + "\n" for line in map(comparable, output.splitlines()) if line))


def keys_of(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item)}
    if isinstance(value, dict):
        return set(value) | keys_of([item for key, item in value.items() if key not in FREE_KEYS])
    return set()


class Reader:
    """Does what one page says, and raises AssertionError where the page is wrong."""

    def __init__(self, home):
        shutil.copytree(ROOT / "configs", home / "configs", ignore=shutil.ignore_patterns(".trawl"))
        for name, target in {"build/trawl": TRAWL, "scripts/run": TRAWL, "common": ROOT / "common"}.items():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).symlink_to(target)
        self.folder = home
        self.environment = {**os.environ, "PATH": f"{home / 'build'}:{os.environ['PATH']}"}

    def run(self, line):
        """Returns the output and the messages. A server is stopped, as by Ctrl-C, once it has given its address."""
        if line.startswith("cd "):
            self.folder /= line.split()[1]
            assert self.folder.is_dir(), line
            return "", ""
        with subprocess.Popen(["bash", "-o", "pipefail", "-c", "exec " + line], cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              text=True) as process:
            try:
                if "trawl serve" in line:
                    assert any("http://127.0.0.1:" in said for said in process.stdout), line
                    process.send_signal(signal.SIGINT)
                output, errors = process.communicate(timeout=PATIENCE)
            finally:
                process.kill()
        comment = re.search(r" # (?:(holds|violated|unknown)\b|exits (\d))", line)
        expected = [STATUSES[comment[1]] if comment[1] else int(comment[2])] if comment else STATUSES.values()
        assert process.returncode in expected, f"{line}\nended with {process.returncode}\n{output[-2000:]}{errors}"
        return output, errors

    def follow(self, text):
        """Returns the keys of the JSON that its commands print."""
        keys = set()
        for mark, language, body in BLOCK.findall(text):
            if mark.startswith("file: "):
                (self.folder / mark.removeprefix("file: ")).write_text(body)
            elif mark:
                excuse = re.fullmatch(r"not run: (?:needs root|needs a cluster|covered by (\S+))", mark)
                assert excuse and (ROOT / (excuse[1] or "")).exists(), mark
            elif language == "sh":
                for line in body.replace("\\\n", " ").splitlines():
                    if line.split()[:1] == ["scripts/test"]:  # It is what runs this test.
                        continue
                    output = self.run(line)[0]
                    if re.search(r"--json|--format \S*json", line):
                        keys |= keys_of(json.loads(output))
            elif language == "console":
                for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                    output, errors = self.run(line)
                    assert shows(shown, errors + output), f"{line}\nprints\n{errors}{output}"
            else:
                assert language not in ("", "shell", "bash"), f"fence this as sh, console or text:\n{body}"
                assert not re.search(r"^(\$ |(build/)?trawl |scripts/)", body, re.M), f"this is not run:\n{body}"
        return keys


def read(page):
    with tempfile.TemporaryDirectory() as home:
        reader = Reader(Path(home))
        if page.name != "json.md":
            reader.follow(page.read_text())
            return
        parts = sections(page.name)
        for heading, text in parts.items():
            missing = reader.follow(text) - set(code_spans(parts[""] + text))
            assert not missing, f"the section '{heading}' lacks the keys {sorted(missing)}"


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.options = options_in_help()

    def test_every_block_does_what_its_page_says(self):
        with ThreadPoolExecutor(2) as pool:
            for page, reading in [(page, pool.submit(read, page)) for page in PAGES]:
                with self.subTest(page.name):
                    reading.result()

    def test_the_reference_has_exactly_the_options_of_each_command(self):
        parts = {anchor(heading): text for heading, text in sections("commands.md").items()}

        def listed(text):
            first_cells = " ".join(re.findall(r"^\| (.*?) \| ", text, re.M))
            return set(OPTION.findall(" ".join(code_spans(first_cells))))

        self.assertEqual({name for name in parts if name and not name.endswith("-options")}, set(self.options))
        for command, options in self.options.items():
            with self.subTest(command):
                taken = " ".join(re.findall(r"It\s+takes\s(.*?)(?:\.\s|:\n)", parts[command], re.S))
                documented = listed(parts[command]) | set(OPTION.findall(" ".join(code_spans(taken))))
                for group in re.findall(r"\(#([a-z]+-options)\)", taken):
                    documented |= listed(parts[group])
                self.assertEqual(documented, options)

    def test_every_command_in_the_prose_has_its_options(self):
        for page in PAGES:
            for span in code_spans(page.read_text()):
                if mention := re.match(r"trawl ([a-z]+)( .*)?$", span):
                    with self.subTest(page=page.name, span=span):
                        self.assertIn(mention[1], [*self.options, "help"])
                        named = set(OPTION.findall(mention[2] or "")) - {"--help"}
                        self.assertLessEqual(named, self.options.get(mention[1], set()))

    def test_every_link_leads_to_a_page_and_its_heading(self):
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
            for path, place in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{place}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if place:
                        self.assertIn(place, [anchor(text) for text in re.findall(r"^#+ (.*)", target.read_text(), re.M)])

    def test_the_readme_lists_every_page(self):
        for page in ROOT.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name})", (ROOT / "README.md").read_text())


unittest.main(argv=sys.argv[:1])
