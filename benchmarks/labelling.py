"""Compare labelling and the review list with Label Studio: `python -m benchmarks.labelling [--million]`.

With `--million`, compare ARSA's labelling at 10,000 and at a million reviews instead.
"""

import gzip
import re
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Page, sync_playwright

from benchmarks.client import UserClient, extract_match
from benchmarks.label_studio import LabelStudio
from benchmarks.server import Server, launch_chromium
from benchmarks.texts import write_texts
from benchmarks.timing import measure_median_seconds, measure_seconds, print_comparison

type Step = dict[str, Any]  # the JSON that describes the review or task to label next

# Sets `window.latency` to a promise of the milliseconds from the next press of `key` to the first frame in which the
# element at `selector` has a different text.
_LATENCY_SCRIPT = """([selector, key]) => {
  const getText = () => document.querySelector(selector)?.innerText;
  const previousText = getText();
  window.latency = new Promise(resolve => addEventListener('keydown', function handleKey(event) {
    if (event.key !== key) return;
    removeEventListener('keydown', handleKey, true);
    const checkFrame = () => getText() && getText() !== previousText
      ? resolve(performance.now() - event.timeStamp) : requestAnimationFrame(checkFrame);
    checkFrame();
    setTimeout(() => resolve(30000), 30000);
  }, true));
}"""


def build_step_callback(submit_step: Callable[[Step | None], Step]) -> Callable[[], None]:
    """Fetch the first step, and return a callback that submits the current step and advances to the next."""
    current_step = submit_step(None)

    def advance_step() -> None:
        nonlocal current_step
        current_step = submit_step(current_step)

    return advance_step


def start_labelling(admin: UserClient, dataset_id: int) -> tuple[str, Callable[[], None]]:
    """Create a campaign, and return its URL path and a callback that labels one review and fetches the next."""
    campaign_path, label_ids = admin.start_campaign(dataset_id)

    def submit_step(step: Step | None) -> Step:
        return admin.submit_label_step(campaign_path, step, label_ids[step["assignment"] % 3] if step else "")

    return campaign_path, build_step_callback(submit_step)


def measure_key_press_latency(
    page: Page, text_selector: str, shortcut: str, prepare: Callable[[], None] = lambda: None
) -> float:
    """Return the median seconds from pressing `shortcut` to a new text at `text_selector`. `prepare` is not timed."""
    latencies = []
    for _ in range(20):
        page.wait_for_timeout(500)
        prepare()
        page.evaluate(_LATENCY_SCRIPT, [text_selector, shortcut.rpartition("+")[2]])
        page.keyboard.press(shortcut)
        latencies.append(page.evaluate("window.latency") / 1000)
    return median(latencies)


def benchmark_browser(admin: UserClient, campaign_path: str, label_studio: LabelStudio) -> None:
    """Print both labelling pages' key press latency in Chromium, and the compressed size of ARSA's scripts."""
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page = browser.new_page()
        page.context.add_cookies(
            [
                {"name": cookie.name, "value": cookie.value or "", "url": admin.server.url}
                for cookie in admin.session.cookies
            ]
        )
        page.goto(f"{admin.server.url}{campaign_path}label/")
        arsa_seconds = measure_key_press_latency(page, "#text", "1")
        peer_page = label_studio.open_labelling_page(browser)

        def select_label() -> None:
            peer_page.keyboard.press("1")
            peer_page.wait_for_selector("input:checked", state="attached")

        peer_seconds = measure_key_press_latency(peer_page, ".lsf-htx-richtext", "Control+Enter", select_label)
        print_comparison("Key press to next text", arsa_seconds, peer_seconds, "Label Studio")
    script_urls = re.findall(r'<script src="([^"]+)"', admin.get(f"{campaign_path}label/").text)
    imported_urls = {
        urljoin(url, path) for url in script_urls for path in re.findall(r'from "(\./[^"]+)"', admin.get(url).text)
    }
    byte_count = sum(len(gzip.compress(admin.get(url).content)) for url in {*script_urls, *imported_urls})
    print(f"The labelling page's scripts: {byte_count / 1000:.0f} KB gzipped")


def benchmark_review_list(admin: UserClient, dataset_id: int, label_studio: LabelStudio) -> None:
    """Print the times of searching and filtering the review list, compared with Label Studio's task list."""
    list_path = f"/datasets/{dataset_id}/"
    for name, word in (("a common word", "ممتاز"), ("a word in no review", "طرقنش")):
        peer_seconds = measure_median_seconds(lambda: label_studio.fetch_list_page(word), 7)
        search_seconds = measure_median_seconds(lambda: admin.get(list_path, q=word))
        print_comparison(f"Search for {name}", search_seconds, peer_seconds, "Label Studio")
        count_seconds = measure_median_seconds(lambda: admin.get(list_path, q=word, count=1))
        print_comparison("    its count, which follows the page", count_seconds, peer_seconds, "Label Studio")
    label_id = extract_match(r'<option value="(\d+)">negative', admin.get(list_path))
    print_comparison(
        "The list filtered by label",
        measure_median_seconds(lambda: admin.get(list_path, label=label_id)),
        measure_median_seconds(label_studio.fetch_list_page),
        "unfiltered",
    )


def compare_with_label_studio(admin: UserClient, directory: Path) -> None:
    """Import the same 100,000 texts into both servers, and print all comparisons."""
    texts_path = write_texts(directory / "texts.csv", 100_000)
    with LabelStudio(directory / "label-studio") as label_studio:
        print(f"Label Studio {label_studio.version}")
        label_studio.import_file(texts_path)
        dataset_id = admin.import_file("datasets", texts_path, "100,000")
        campaign_path, label_next_review = start_labelling(admin, dataset_id)
        print_comparison(
            "Label and next",
            measure_median_seconds(label_next_review, 300),
            measure_median_seconds(build_step_callback(label_studio.submit_label_step), 60),
            "Label Studio",
        )
        benchmark_review_list(admin, dataset_id, label_studio)
        benchmark_browser(admin, campaign_path, label_studio)


def compare_dataset_sizes(admin: UserClient, directory: Path) -> None:
    """Print the time of a label at 10,000 and at a million reviews, measured alternately to cancel drift."""
    paths = [write_texts(directory / f"{size}.csv", size) for size in (10_000, 1_000_000)]
    callbacks = [start_labelling(admin, admin.import_file("datasets", path, path.stem))[1] for path in paths]
    rounds = [[measure_seconds(callback) for callback in callbacks] for _ in range(300)]
    small_seconds, large_seconds = map(median, zip(*rounds, strict=True))
    print_comparison("Label and next at 10,000 reviews", small_seconds, large_seconds, "at a million")


def main() -> None:
    with TemporaryDirectory() as directory, Server(Path(directory, "home")) as server:
        admin = UserClient(server, server.admin_link, "admin")
        if "--million" in sys.argv:
            compare_dataset_sizes(admin, Path(directory))
        else:
            compare_with_label_studio(admin, Path(directory))


if __name__ == "__main__":
    main()
