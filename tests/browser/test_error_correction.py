"""The main workflow: open a run's error, edit a term and see the effect on accuracy."""

from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from analysis.demo import REVIEWS_PATH
from arsa_site.config.paths import FIXTURES
from tests.browser.actions import import_file, parse_integer, start_run, wait_for_htmx


class ImportFiles(NamedTuple):
    reviews_path: Path
    review_count: int
    lexicon_path: Path
    entry_count: int


@pytest.fixture(params=["demo", "masc"])
def files(request, tmp_path):
    if request.param == "masc":
        directory = request.getfixturevalue("corpora_directory") / "masc"
        return ImportFiles(directory / "MSAC corpus- software.xlsx", 1_204, directory / "leci.xlsx", 3_948)
    lexicon_path = FIXTURES / "starter/adjectives.tsv"
    return ImportFiles(REVIEWS_PATH, 300, lexicon_path, len(lexicon_path.read_text().splitlines()) - 1)


def preview_score(page, score):
    """Select `score` in the term editor, and return how many predictions it would fix and break."""
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.check(f"#editor [name=score][value='{score}']")
    wait_for_htmx(page)
    return [parse_integer(page.locator(f"#effect b.{tone}").first) for tone in ("positive", "negative")]


def test_saved_term_edit_has_the_previewed_effect_on_live_accuracy_and_new_runs(page, files):
    import_file(page, "datasets", files.reviews_path, "Reviews")
    expect(page.locator("main .heading-row")).to_contain_text(f"{files.review_count:,} reviews")
    import_file(page, "lexicons", files.lexicon_path, "Words")
    page.goto("/lexicons/")
    expect(page.locator("tr", has_text="Words").first).to_contain_text(f"{files.entry_count:,}")

    start_run(page, "Reviews", "Words")
    accuracy = page.locator("#run-accuracy").inner_text()
    run_url = page.url
    page.click(".matrix a.caution >> nth=1")
    page.click("td.text a")
    correct_count_before = parse_integer(page.locator("#right"))
    page.click("#terms a >> nth=0")
    fixed, broken = preview_score(page, -5)
    assert fixed + broken > 0
    page.click("text=Show reviews")
    expect(page.locator("#editor .examples li")).to_have_count(min(fixed + broken, 10))

    total = page.locator("#total").inner_text()
    page.click("#editor button:text('Save')")
    expect(page.locator("#saved-impact")).to_have_text(f"Working reviews: fixed {fixed}, broke {broken}")
    expect(page.locator("#total")).not_to_have_text(total)
    expect(page.locator("#right")).to_have_text(f"{correct_count_before + fixed - broken:,}")

    # The earlier run is unchanged. A new run, which rescores every review, matches the live accuracy.
    page.goto(run_url)
    expect(page.locator("#run-accuracy")).to_have_text(accuracy)
    start_run(page, "Reviews", "Words", "lexicon")
    correct_count = parse_integer(page.locator("#right"))
    working_count = int(page.locator("dt:has(#right)").inner_text().split(" of ")[1].replace(",", ""))
    page.click("a:text('Errors')")
    assert correct_count + parse_integer(page.locator("#review-count")) == working_count


def test_clicking_a_scatter_plot_point_opens_its_review(page):
    page.goto("/runs/1/")
    canvas = page.locator("canvas[data-side=predicted]")
    canvas.scroll_into_view_if_needed()
    page.wait_for_function("() => Object.keys(Chart.instances).length")
    point = canvas.evaluate("canvas => Chart.getChart(canvas).getDatasetMeta(0).data[0].getCenterPoint()")
    canvas.click(position=point)
    expect(page.locator("#prediction-summary")).to_contain_text("decided by k-means")


def test_an_unknown_word_is_added_from_a_typed_sentence(page):
    page.goto("/try/")
    page.fill("[name=text]", "Galaxy 15 مش الطرقنش")
    page.click("a.word:text('الطرقنش')")
    expect(page.locator("#editor [name=term]")).to_have_value("طرقنش")
    page.check("#editor [name=score][value='-4']")
    page.click("#editor button:text('Save')")
    expect(page.locator("#terms")).to_contain_text("negated by")
    expect(page.locator("#total")).to_have_text("+2")
    # Any other box type would break Arabic letter joining and word order.
    displays = page.locator("p.review a").evaluate_all("links => links.map(link => getComputedStyle(link).display)")
    assert displays == ["inline"] * 4
