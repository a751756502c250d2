"""Uses `trawl serve` in headless Chromium. Usage: dashboard_test.py TRAWL [FOLDER FOR SCREENSHOTS]"""

import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Callable
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.ui import Select, WebDriverWait

TRAWL = os.path.abspath(sys.argv[1])
SCREENSHOTS = sys.argv[2] if len(sys.argv) > 2 else ""
EXAMPLES = Path(__file__).resolve().parents[3] / "configs" / "examples"
MARKUP = "<img src=x onerror=document.title=1>"

MODEL = f"""short x; /* {MARKUP} */
chan c = [0] of {{ short }};
active proctype sender() {{ end: do :: c!x + 1 od }}
active proctype receiver() {{ end: do :: x < TOP -> c?x od }}
"""


def campaign(top: int, invariants: dict[str, str]) -> str:
    text = f"# kept\n[budget]\nshorten = '1ms'\n[[model]]\nfile = 'm.pml'\ndefines = ['TOP={top}']\n"
    for number, (name, invariant) in enumerate(invariants.items()):
        text += f"[[property]]\nname = '{name}'\nfeature = 'Group {number // 17}'\ninvariant = '{invariant}' # why\n"
    return text


class DashboardTest(unittest.TestCase):
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or ""
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                     "disable-component-update", "disable-sync", "window-size=1500,1000"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver") or ""), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "c.toml"
        (self.folder / "m.pml").write_text(MODEL)
        self.file.write_text(campaign(9, {"low": "x < 3", MARKUP: "x < 10"}))

    def serve(self, *arguments: str) -> None:
        self.server = self.enterContext(subprocess.Popen(
            [TRAWL, "serve", "--threads", "1", *arguments], cwd=self.folder, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.addCleanup(self.server.terminate)
        assert self.server.stdout
        self.address = self.server.stdout.readline().strip()
        self.browser.get(self.address)

    def until(self, condition: Callable[[], object], what: str) -> None:
        WebDriverWait(self.browser, 30, 0.05, [StaleElementReferenceException]).until(lambda _: condition(), what)

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def count(self, selector: str) -> int:
        return int(self.browser.execute_script("return document.querySelectorAll(arguments[0]).length", selector))

    def click(self, selector: str) -> None:
        self.until(lambda: self.find(selector).click() is None, f"clicking {selector}")

    def expect(self, selector: str, text: str) -> None:
        self.until(lambda: text in self.find(selector).text, f"{text!r} in {selector}")

    def expect_count(self, selector: str, count: int) -> None:
        self.until(lambda: self.count(selector) == count, f"{count} of {selector}")

    def press(self, *keys: str) -> None:
        self.browser.switch_to.active_element.send_keys(*keys)

    def fill(self, **fields: str) -> None:
        for name, text in fields.items():
            self.find(f"[name={name}]").clear()
            self.find(f"[name={name}]").send_keys(text)

    def shoot(self, name: str) -> None:
        if SCREENSHOTS:
            self.browser.save_screenshot(f"{SCREENSHOTS}/{name}.png")

    def test_checks_start_and_stop(self) -> None:
        self.serve("c.toml", "--paused")
        self.expect("#activity", "Stopped")
        self.click("#line-low")
        self.click("#hold")
        self.expect("#line-low", "stopped")
        self.click("#hold")
        self.expect("#line-low", "open")
        self.click("#toggle")
        self.expect("#activity", "All decided")
        self.expect("#about", "found by round 1")
        self.expect("#history", "broke")
        self.expect(".line.holds", MARKUP)
        self.expect("#stage", MARKUP)
        self.assertEqual(self.count("img"), 0)
        self.click("#recheck")
        self.expect("#about", "found by an old counterexample")

        self.click(".line.holds")
        self.expect("#activity", "All decided")
        self.click("#again")
        self.until(lambda: (self.folder / ".trawl" / "2-m").exists(), "a second proof")
        self.click("#close")
        self.assertFalse(self.find("#detail").is_displayed())

        (self.folder / "m.pml").write_text("short short")
        self.expect("#problem", "m.pml:1:")
        (self.folder / "m.pml").write_text("int x, y; active proctype p() { do :: y++ :: y * y == 2 -> x = 20 :: y = 3 * y od }")
        self.expect("#activity", "round")
        self.click("#toggle")
        self.expect("#activity", "Stopped")

    def test_properties_are_added_and_edited(self) -> None:
        self.serve("c.toml")
        self.expect("#line-low", "violated")
        before = self.file.read_text()
        self.click("#add")
        Select(self.find("[name=kind]")).select_by_value("response")
        self.fill(name="new", p="x == 1", q="nobody")
        self.click("#save")
        self.expect("#refusal", "nobody")
        self.shoot("editor")
        self.assertEqual(self.file.read_text(), before)
        self.fill(q="x == 2")
        self.click("#save")
        self.expect("#line-new", "holds")

        self.click("#line-low")
        self.click("#edit")
        self.click("#cancel")
        self.click("#edit")
        self.fill(invariant="x < 30")
        self.click("#save")
        self.expect("#history", "mended")
        self.assertTrue(self.file.read_text().startswith(before.replace("'x < 3'", '"x < 30"')))

    def test_a_long_trace_by_mouse_and_keyboard(self) -> None:
        self.file.write_text(campaign(5000, {"far": "x < 5000"}))
        self.serve("c.toml")
        self.expect("#line-far", "violated")
        self.press(Keys.ARROW_DOWN)
        self.press(Keys.ENTER)
        self.expect("#position", "step 10,001 of 10,001")
        self.expect("#values", "x = 5000")
        self.assertLessEqual(self.count(".step"), 100)
        for key, step in ((Keys.HOME, "0"), (Keys.PAGE_DOWN, "100"), (Keys.ARROW_RIGHT, "101"), (Keys.END, "10,001"),
                          (Keys.ARROW_LEFT, "10,000"), (Keys.PAGE_UP, "9,900")):
            self.press(key)
            self.expect("#position", f"step {step} of")
        self.expect("#values .changed", "x = 4950  (was 4949)")
        self.expect_count(".row.here", 2)
        self.shoot("long-trace")
        for control, step in (("#last", "10,001"), ("#back", "10,000"), ("#first", "0"), ("#next", "1"),
                              (".step:nth-child(5)", "4")):
            self.click(control)
            self.expect("#position", f"step {step} of")
        self.find("#slider").send_keys(Keys.PAGE_UP)
        self.expect("#position", "step 1,00")
        self.click("#as-chart")
        self.until(lambda: self.find("#stage img").get_property("naturalWidth"), "the chart")
        self.shoot("chart")
        self.click("#as-source")
        self.expect("#stage", "proctype")
        self.press(Keys.ESCAPE)
        self.assertFalse(self.find("#detail").is_displayed())

    def test_a_violated_chart_shows_its_cut(self) -> None:
        self.serve(str(EXAMPLES / "lsc" / "railcar.toml"))
        self.expect("#line-consistent", "violated")
        self.press(Keys.ARROW_DOWN)
        self.press(Keys.ENTER)
        self.expect("#position", "step 2 of 2")
        self.click("#as-chart")
        self.expect_count("#stage img", 2)
        self.until(lambda: self.find("#stage img[alt*=cut]").get_property("naturalWidth"), "the cut")
        self.shoot("cut")

    def test_two_hundred_properties(self) -> None:
        self.file.write_text(campaign(9, {f"x is never {n}": f"x != {n if n % 23 else 1}" for n in range(10, 210)}))
        self.serve("c.toml")
        self.expect_count(".line.holds", 191)
        self.expect_count(".line.violated", 9)
        self.shoot("many")
        self.press("/")
        self.press("violated")
        self.expect_count(".line", 9)

    def test_stored_runs(self) -> None:
        for words in (["check", "m.pml", "-DTOP=0"], ["explore", str(EXAMPLES / "warehouse.xlia"), "--depth", "4"]):
            subprocess.run([TRAWL, *words], cwd=self.folder, check=True, capture_output=True)
        self.serve()
        self.expect("#run-figures", "warehouse")
        self.click("#tree")
        self.click(".node summary")
        self.click(".node .node summary")
        self.expect(".node .node", "states:")
        self.shoot("tree")
        self.click("#run-1-m")
        self.expect("#run-figures", "check m.pml")
        self.expect("#run-figures table", "Expanded")
        self.expect_count("#run-figures polyline", 1)
        self.click("#coverage-0")
        self.expect("#run-extra", "0 of 3 transitions")
        self.expect_count(".row.missed", 2)
        self.shoot("coverage")

    def test_views_switch_and_the_server_refuses_what_is_not_its_page(self) -> None:
        self.serve("c.toml")
        self.expect("#activity", "All decided")
        self.click("#show-runs")
        self.expect("#run-list", "1-m")
        self.click("#show-campaign")
        self.expect("#board", "low")
        url = urlsplit(self.address)
        self.assertEqual(url.hostname, "127.0.0.1")

        def status(path: str, body: str | None = None, **headers: str) -> int:
            connection = http.client.HTTPConnection(url.netloc)
            self.addCleanup(connection.close)
            connection.request("POST" if body or "Content-Length" in headers else "GET", path, body, headers)
            return connection.getresponse().status

        before = self.file.read_text()
        edit = f"/api/property?{url.query}"
        valid = json.dumps({"name": "n", "check": "safety"})
        (self.folder / "other.h").write_text("true")
        self.assertEqual(status(f"/api/campaign?{url.query}"), 200)
        for path in ("/", "/style.css", "/api/campaign", f"/api/campaign?token={'0' * 32}"):
            self.assertEqual(status(path), 403, path)
        self.assertEqual(status(edit, valid, Host=f"other.invalid:{url.port}"), 403)
        self.assertEqual(status(edit, valid, Origin="http://other.invalid"), 403)
        self.assertEqual(status(edit, None, **{"Content-Length": "100000"}), 413)
        self.assertEqual(status(f"/../c.toml?{url.query}"), 404)
        self.assertEqual(status(f"/api/run?name={self.folder}/.trawl/1-m&{url.query}"), 400)
        for body in ("[" * 60_000, '{"name": 1}', json.dumps({"name": "n", "file": "m.pml"}),
                     json.dumps({"name": "n", "invariant": f'\n#include "{self.folder}/other.h"\n'})):
            self.assertEqual(status(edit, body), 400, body[:50])
        self.assertEqual(self.file.read_text(), before)

        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)
        self.expect("#problem", "does not answer")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
