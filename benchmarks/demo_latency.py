"""How long a visitor waits, measured in Chromium against the real `demo` command.

    python -m benchmarks.demo_latency [--logos N] [--screenshot docs/screenshot.png] [DEMO OPTIONS]

Needs the `test` extra, and `chromium` on PATH or Playwright's own. The browser shares the machine with the server.
"""

import argparse
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.servers import serving
from benchmarks.whole_command import OURS
from logo_hallucination.data.loading import load_logos
from logo_hallucination.data.sampling import sample_logos

ANSWERED = ".trial > :last-child .answer:not(.pending)"
FINISHED = ".trial[aria-busy=false]"
PAGES = {"Explore": ".gallery figure", "Leaderboard": ".paper", "Submit": ".dropzone"}

Timings = dict[str, list[float]]


def time_until(page: Page, act: Callable[[], object], goals: dict[str, str], timings: Timings) -> None:
    """Record how long after `act` each selector first matches something visible."""
    start = time.perf_counter()
    act()
    for name, selector in goals.items():
        page.wait_for_function("s => document.querySelector(s)?.offsetParent", arg=selector, polling=20)
        timings[name].append(time.perf_counter() - start)


def time_reply(page: Page, case: str, act: Callable[[], object], timings: Timings) -> None:
    goals = {f"{case}: both answers": ANSWERED, f"{case}: with OCR": FINISHED}
    time_until(page, act, goals, timings)


def measure(browser: Browser, url: str, count: int, timings: Timings) -> None:
    for logo in sample_logos(load_logos(split="validation").logos, count):
        page = browser.new_page()  # A new visitor, with an empty browser cache.
        time_until(page, partial(page.goto, url), {"First visit, to a finished example": FINISHED}, timings)
        file = {"name": "logo.png", "mimeType": "image/png", "buffer": logo.picture.read()}
        time_reply(page, "New image", partial(page.set_input_files, "#picker input", file), timings)
        time_reply(
            page, "Known image, new prompt", partial(page.select_option, "#try-prompt", "strict"), timings
        )
        for name, ready in PAGES.items():
            time_until(page, page.get_by_role("tab", name=name).click, {f"Open {name}": ready}, timings)
        page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--logos", type=int, default=10, help="how many visits to time, each with a new logo")
    parser.add_argument("--screenshot", help="also save a picture of the first page here")
    arguments, demo_options = parser.parse_known_args()

    timings: Timings = defaultdict(list)
    start = time.perf_counter()
    with serving([*OURS, "demo", *demo_options]) as url:
        timings["Start the server"].append(time.perf_counter() - start)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            measure(browser, url, arguments.logos, timings)
            if arguments.screenshot:
                page = browser.new_page(viewport={"width": 1120, "height": 850}, device_scale_factor=1.5)
                page.goto(url)
                page.wait_for_selector(FINISHED)
                page.screenshot(path=arguments.screenshot, animations="disabled")

    print("| Wait | Median, s | Slowest, s | n |\n|---|---|---|---|")
    for name, seconds in timings.items():
        print(f"| {name} | {statistics.median(seconds):.2f} | {max(seconds):.2f} | {len(seconds)} |")


if __name__ == "__main__":
    main()
