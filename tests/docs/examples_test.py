"""Runs the `sh` blocks of the README and the manual, each page in a copy of configs/. Usage: examples_test.py TRAWL

No command may end with bad input or a failure, and a comment that is just a verdict is held to it. A command
without one is stopped after a moment, as by Ctrl-C. Blocks that need a reader's own files or a cluster are
fenced as `shell`, and are not run.
"""

import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TRAWL = Path(sys.argv.pop()).resolve()
STATUSES = {"holds": 0, "violated": 1, "unknown": 3}
MOMENT = 3


def commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words and words[0] != "scripts/test":
            yield words, STATUSES.get(line.rpartition(" # ")[2])


def run(words, folder, patience):
    with subprocess.Popen([TRAWL, *words[1:]], cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            return process.communicate(timeout=patience)[1], process.returncode
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
            return errors, 3 if process.returncode == -signal.SIGINT else process.returncode


class Examples(unittest.TestCase):
    def check_block(self, block, folder):
        for words, expected in commands(block):
            if words[0] == "cd":
                folder /= words[1]
                continue
            self.assertIn(words[0], ("trawl", "build/trawl", "scripts/run"))
            errors, status = run(words, folder, MOMENT if expected is None else 120)
            self.assertIn(status, STATUSES.values() if expected is None else [expected], f"{shlex.join(words)}\n{errors}")
        return folder

    def test_every_command_works(self):
        pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
        for page in pages:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as home:
                shutil.copytree(ROOT / "configs", Path(home) / "configs", ignore=shutil.ignore_patterns(".trawl"))
                folder = Path(home)
                for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
                    folder = self.check_block(block, Path(home) if block.startswith("cd ") else folder)

    def test_every_link_leads_to_a_page_and_its_heading(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings])


unittest.main()
