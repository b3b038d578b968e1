"""Each role's main workflow, navigated by the links that a new user would follow."""

import zipfile

from playwright.sync_api import expect

from analysis.demo import REVIEWS_PATH
from tests.browser.actions import import_file, invite_user, parse_integer, press_key


def test_admin_exports_a_release_of_reviews_labelled_in_the_arabic_interface(page, create_user_page):
    annotator = invite_user(page, create_user_page, "annotator")
    page.goto("/")
    page.click("text=Import reviews")
    page.set_input_files("[name=file]", REVIEWS_PATH)
    expect(page.locator(".file")).to_contain_text(REVIEWS_PATH.name)
    page.click("main button")
    with page.expect_response("**/import/*/"):
        page.select_option("[name=label]", "")
    expect(page.locator("main")).not_to_contain_text("Label mapping")
    page.fill("[name=name]", "Unlabelled")
    page.click("[name=start]")
    page.click("a:text-is('Create campaign')")
    page.check("[name=open_to_all]")
    page.click("text=Start campaign")
    expect(page.locator("main")).to_contain_text("No annotators yet")

    annotator.click("text=العربية")
    annotator.click("text=بدء الوسم")
    for label_count in range(3):
        expect(annotator.locator("#label-count")).to_have_text(str(label_count))
        press_key(annotator, "Digit1", "١")
    expect(annotator.locator("#label-count")).to_have_text("3")
    press_key(annotator, "KeyP", "ح")
    expect(annotator.locator("#propose-dialog .review")).to_have_text(annotator.inner_text("#text"))
    annotator.keyboard.insert_text("طرقنش")
    annotator.check("[name=score][value='-3']")
    annotator.keyboard.press("Enter")
    expect(annotator.locator("#notice")).to_contain_text("اللغويين")
    annotator.click("text=وسومي")
    press_key(annotator, "KeyJ", "ت")
    press_key(annotator, "Digit3", "٣")
    expect(annotator.locator("[aria-pressed=true]")).to_have_text(["إيجابي", "سلبي", "سلبي"])

    page.reload()
    page.click("text=Export release")
    page.fill("[name=name]", "1.0")
    page.click("text=Create release")
    with page.expect_download() as download:
        page.click("#releases >> text=Download")
    assert "README.md" in zipfile.ZipFile(download.value.path()).namelist()
    with page.expect_download() as download:
        page.click("a:has-text('Download all')")
    assert download.value.suggested_filename == "Unlabelled.xlsx"
    page.goto("/")
    page.click("text=1 pending proposal")
    expect(page.locator(".proposal")).to_contain_text("طرقنش")


def test_a_linguist_releases_a_lexicon_and_a_researcher_compares_a_recipe_on_it(page, create_user_page, tmp_path):
    linguist, researcher = (invite_user(page, create_user_page, role, role) for role in ("linguist", "researcher"))
    path = tmp_path / "small.csv"
    path.write_text("term,pos,score\nممتاز,adj,4\nسيء,adj,-4\nباهت,adj,0\n")
    import_file(linguist, "lexicons", path, "Small")
    linguist.click(".tabs >> text=Suggestions")
    expect(linguist.locator(".suggestion").first).to_be_visible()
    linguist.keyboard.press("a")
    expect(linguist.locator("#queue .notice")).to_contain_text("Saved as revision")
    linguist.go_back()
    linguist.click(".tabs >> text=History")
    linguist.fill("[name=name]", "1.0")
    linguist.keyboard.press("Enter")
    with linguist.expect_download() as download:
        linguist.click("article:has-text('Releases') >> a:text('Download')")
    assert download.value.suggested_filename.startswith("Small r")

    researcher.click("text=Paper recipes")
    researcher.select_option("[name=lexicon]", label="Small")
    researcher.click("[name=recipe][value=hybrid]")
    expect(researcher.locator("#paper")).to_contain_text("Hybrid: the whole")
    researcher.click(".tabs >> text=Compare")
    assert parse_integer(researcher.locator("#broken")) > parse_integer(researcher.locator("#fixed"))
    researcher.click("a:has-text('Correct only in run 1')")
    expect(researcher.locator("#causes")).to_contain_text("No known term")
    researcher.click("td.text a >> nth=0")
    expect(researcher.locator("#prediction-summary")).to_contain_text("Predicted by the run")
