"""Labelling, agreement, adjudication and export in a browser."""

import csv

from playwright.sync_api import expect

from benchmarks.server import Server
from tests.browser.actions import READING_TIME_MS, import_file, invite_user, press_key, submit_admin_login

# The key that each of the three annotators presses: 1 is negative, 2 neutral and 3 positive.
KEYS_BY_TEXT = {"الخدمة ممتازة": "333", "تجربة سيئة": "111", "الأكل طيب": "332", "مش عارف": "123"}


def test_three_annotators_label_and_an_admin_reads_kappa_adjudicates_and_exports(page, create_user_page, tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text\n" + "\n".join(KEYS_BY_TEXT))
    dataset_url = import_file(page, "datasets", path, "Reviews")
    annotator_pages = [invite_user(page, create_user_page, f"annotator{index}") for index in range(3)]
    page.goto(dataset_url)
    page.click("text=Create campaign from results")
    for index in range(3):
        page.get_by_label(f"annotator{index}").check()
    page.fill("[name=overlap]", "3")
    page.click("text=Start campaign")
    expect(page.locator("#label-count")).to_have_text("0")

    for index, annotator_page in enumerate(annotator_pages):
        annotator_page.goto("/")
        annotator_page.click("text=Start labelling")
        for label_count in range(len(KEYS_BY_TEXT)):
            expect(annotator_page.locator("#label-count")).to_have_text(str(label_count))
            digit = KEYS_BY_TEXT[annotator_page.inner_text("#text")][index]
            press_key(annotator_page, f"Digit{digit}", "٠١٢٣"[int(digit)])
        expect(annotator_page.locator("#empty-message")).to_contain_text("finished")

    page.click("text=Agreement")
    # Observed agreement is (1 + 1 + 1/3 + 0) / 4, and expected agreement is (4² + 2² + 6²) / 12².
    expect(page.locator("article", has_text="Fleiss’ kappa").locator("dd")).to_contain_text("0.318")
    page.click("text=Adjudication")
    expect(page.locator("p.review")).to_have_text("مش عارف")
    page.keyboard.press("2")
    expect(page.locator("#remaining-count")).to_have_text("0")

    page.goto(dataset_url)
    page.click("text=Export results")
    page.select_option("[name=labels]", "both")
    page.select_option("[name=format]", "csv")
    with page.expect_download() as download:
        page.click("text=Download")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["label"], row["label_source"], row["annotator_3"]) for row in rows] == [
        ("positive", "unanimous", "positive"),
        ("negative", "unanimous", "negative"),
        ("positive", "majority", "neutral"),
        ("neutral", "adjudicated", "positive"),
    ]


def test_labels_are_saved_exactly_once_despite_a_double_press_an_expired_session_and_a_restart(page, server):
    page.click("text=Start labelling")
    label_count = page.locator("#label-count")
    expect(label_count).to_have_text("0")
    page.wait_for_timeout(READING_TIME_MS)
    page.keyboard.press("1")
    page.keyboard.press("1")
    expect(label_count).to_have_text("1")

    page.context.clear_cookies(name="arsa_session")
    press_key(page, "Digit2")
    page.click("#session-expired a")
    submit_admin_login(page)
    expect(label_count).to_have_text("2")

    server.__exit__()
    press_key(page, "Digit1")
    expect(page.locator("#offline")).to_be_visible()
    with Server(server.home, port=server.port):
        expect(label_count).to_have_text("3")
        press_key(page, "KeyU")
        expect(label_count).to_have_text("2")
