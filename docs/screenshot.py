"""Capture the manual's screenshots from the demo data: `.venv/bin/python docs/screenshot.py [OUTPUT_DIRECTORY]`."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.server import Server, accept_invitation, launch_chromium

VIEWPORT_WIDTH = 1200


def open_breakdown(page: Page) -> None:
    """Open a misclassified review, and list the reviews that a new score for one of its terms would change."""
    page.goto("/runs/1/predictions/?wrong=1")
    page.click("td.text a:has-text('وحش')")
    page.click("a.term.negative")
    page.check("#editor [name=score][value='2']")
    page.click("#effect button")
    page.wait_for_selector("#effect .examples")


def open_suggestions(page: Page) -> None:
    page.goto("/datasets/1/suggestions/")
    page.wait_for_selector(".suggestion")


def open_labelling(page: Page) -> None:
    page.goto("/campaigns/2/label/")
    page.wait_for_selector("#skip:enabled")


def capture_screenshot(page: Page, open_view: Callable[[Page], None], height: int, path: Path) -> None:
    """Call `open_view` in a viewport of `height` pixels, and save the top of the page to `path`."""
    page.set_viewport_size({"width": VIEWPORT_WIDTH, "height": height})
    open_view(page)
    page.wait_for_load_state("networkidle")
    page.evaluate("scrollTo(0, 0)")
    page.screenshot(path=path)


def main(output_directory: Path) -> None:
    with (
        TemporaryDirectory() as temporary_directory,
        Server(Path(temporary_directory, "home")) as server,
        sync_playwright() as playwright,
    ):
        page = launch_chromium(playwright).new_page(base_url=server.url)
        accept_invitation(page, server.admin_link, "admin")
        capture_screenshot(page, open_breakdown, 690, output_directory / "breakdown.png")
        capture_screenshot(page, open_suggestions, 450, output_directory / "suggestions.png")
        capture_screenshot(page, open_labelling, 470, output_directory / "labelling.png")
        with page.expect_navigation():
            page.click("[name=language]")
        capture_screenshot(page, open_breakdown, 690, output_directory / "breakdown.ar.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
