#!/usr/bin/env python3
"""Measures how large report.html is, and how quickly a browser opens and scrubs it.

Needs Chromium, chromedriver and the `selenium` package. The times to open and to take a step
are on the wall clock, so they need an idle machine.
Exit status: 0 done, 1 a report is too large, 2 the measurement could not be made.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from collection import add_binary_option, build_release
from processes import Failure, exit_with, measure
from selenium.webdriver import Chrome, ChromeOptions, ChromeService
from tables import markdown

LARGEST_MB = 10
SCRUB_STEPS = 100
NO_IDS = "routing.protocol=static radio.model=disk ids.detector=none"
# With no routing protocol and no IDS, even the largest field is quick to simulate.
CASES = {
    "50": ("demo", "field.nodes=50"),
    "300": ("demo", ""),
    "1000-bare": ("blackhole", f"field.nodes=1000 duration=40m {NO_IDS}"),
    "3000": ("demo", "field.nodes=3000 duration=12m"),
    "100000-bare": (
        "blackhole",
        f"field.nodes=100000 duration=5m attack.0.start=2m attack.0.count=300 {NO_IDS}",
    ),
}
HEADER = ["Motes", "Size, MB", "Opens, s", "Step, ms", "Its CPU, ms"]

# Both end when a frame that has the change in it is done.
AWAIT_MAP = """
const [done] = arguments;
const look = () => document.querySelector(".map .sink")
  ? requestAnimationFrame(() => done(performance.now())) : requestAnimationFrame(look);
look();
"""
SCRUB = """
const [steps, done] = arguments;
const slider = document.querySelector("input[type=range]");
const frame = () => new Promise(requestAnimationFrame);
document.querySelector(".field").scrollIntoView({ behavior: "instant" });
(async () => {
  const start = await frame();
  for (let step = 1; step <= steps; step++) {
    slider.value = (slider.max * step) / steps;
    slider.dispatchEvent(new Event("input"));
    await frame();
  }
  done(((await frame()) - start) / steps);
})();
"""


def start_browser() -> Chrome:
    # Given a driver, Selenium downloads none.
    driver = shutil.which("chromedriver")
    if driver is None:
        raise Failure("chromedriver is missing (on Debian: apt install chromium-driver)")
    options = ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--window-size=1366,900"):
        options.add_argument(argument)
    return Chrome(options=options, service=ChromeService(driver))


def read(browser: Chrome, report: Path) -> list[str]:
    """How long it takes to open and to take a step, and the page's own CPU time for a step."""

    def cpu_ms() -> float:
        metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return 1e3 * float(next(it["value"] for it in metrics if it["name"] == "TaskDuration"))

    browser.get("about:blank")
    browser.get(report.as_uri())
    opened_ms = browser.execute_async_script(AWAIT_MAP)
    browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    before = cpu_ms()
    step_ms = browser.execute_async_script(SCRUB, SCRUB_STEPS)
    step_cpu_ms = (cpu_ms() - before) / SCRUB_STEPS
    browser.execute_cdp_cmd("Performance.disable", {})
    return [f"{opened_ms / 1e3:.2f}", f"{step_ms:.0f}", f"{step_cpu_ms:.0f}"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    return parser.parse_args()


def main() -> bool:
    args = parse_arguments()
    binary = args.binary or build_release()
    rows, sizes = [], []
    with TemporaryDirectory() as folder, start_browser() as browser:
        out = Path(folder, "out")
        for name in args.cases:
            print(f"measuring {name}", file=sys.stderr)
            scenario, settings = CASES[name]
            command = [binary, "run", scenario, "--out", out, "--force"]
            measure([*command, *(f"--set={setting}" for setting in settings.split())])
            sizes.append((out / "report.html").stat().st_size / 1e6)
            rows.append([name, f"{sizes[-1]:.1f}", *read(browser, out / "report.html")])
    print(markdown(HEADER, rows))
    return bool(max(sizes) < LARGEST_MB)


if __name__ == "__main__":
    exit_with(main)
