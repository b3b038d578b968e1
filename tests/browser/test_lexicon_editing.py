"""Editing a lexicon in a browser, through its flags, its table and its suggestions."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import import_file

# The same three kinds of inconsistency that the Senti-Lexicon in MASC has.
INCONSISTENT_LEXICON = """term,pos,score,synonyms
محبب,adj,-3,جميل; ظريف;
ظريف,adj,4,جميل;
بديع,adj,5,جميل;
هول,noun,-4,سهولة; فزع;
سهولة,noun,3,
"""


@pytest.fixture(params=["synthetic", "masc"])
def lexicon_path(request, tmp_path):
    if request.param == "masc":
        return request.getfixturevalue("corpora_directory") / "masc/leci.xlsx"
    path = tmp_path / "inconsistent.csv"
    path.write_text(INCONSISTENT_LEXICON)
    return path


def find_flag(page, lexicon_url, check, term):
    """Open the flags page of the lexicon at `lexicon_url`, and return a locator for the `check` flag of `term`."""
    page.goto(f"{lexicon_url}flags/?check={check}&q={term}")
    return page.locator(".flag", has=page.get_by_role("link", name=term, exact=True).and_(page.locator(".headword")))


def test_three_inconsistencies_are_fixed_and_reverted(page, lexicon_path):
    lexicon_url = import_file(page, "lexicons", lexicon_path, "Words")
    cases = [
        ("opposite_synonym", "محبب", "Score"),
        ("opposite_synonym", "هول", "Remove"),
        ("different_scores", "جميل", "Keep only"),
    ]
    for revision, (check, term, fix_label) in enumerate(cases, 2):
        find_flag(page, lexicon_url, check, term).locator("button", has_text=fix_label).first.click()
        expect(page.locator(".notice.success")).to_contain_text(f"revision {revision}")
    expect(find_flag(page, lexicon_url, "opposite_signs", "جميل")).to_have_count(0)
    expect(find_flag(page, lexicon_url, "opposite_synonym", "هول")).to_have_count(0)

    for revision in (4, 3, 2):
        page.goto(f"{lexicon_url}history/{revision}/")
        page.click("text=Revert")
        page.click("button:text('Save')")
    for check, term, _ in cases:
        expect(find_flag(page, lexicon_url, check, term)).to_have_count(1)
    page.goto(f"{lexicon_url}compare/")
    expect(page.locator("main")).to_contain_text("No differences.")


def test_consecutive_flags_are_resolved_by_keyboard(page, tmp_path):
    path = tmp_path / "zeros.csv"
    path.write_text("term,pos,score\nباهت,adj,0\nرتيب,adj,0\n")
    page.goto(import_file(page, "lexicons", path, "Zeros") + "flags/")
    page.keyboard.press("j")
    page.keyboard.press("2")
    expect(page.locator(".flag")).to_have_count(1)
    expect(page.locator(".flag")).to_be_focused()
    page.keyboard.press("d")
    expect(page.locator(".flag")).to_have_count(0)


def test_the_table_is_edited_by_keyboard_alone(page):
    page.goto("/lexicons/3/")
    page.keyboard.press("/")
    with page.expect_response("**/lexicons/3/?q=*"):
        page.keyboard.insert_text("الممتازة")
    expect(page.locator("tbody a.ar").first).to_have_text("ممتاز")
    page.locator("[name=q]").blur()
    page.keyboard.press("j")
    page.keyboard.press("e")
    expect(page.locator("tbody [name=score]")).to_be_focused()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first.locator(".score")).to_have_text("+5")
    expect(page.locator("tbody tr").first).to_be_focused()


def test_shortcuts_adjust_accept_and_reject_suggestions(page, tmp_path):
    path = tmp_path / "small.csv"
    path.write_text("term,pos,score\nممتاز,adj,-3\n")
    lexicon_url = import_file(page, "lexicons", path, "Small")
    page.goto(f"{lexicon_url}flags/")
    page.click(".tabs >> text=Suggestions")
    first_term = page.locator(".suggestion .headword").first
    rejected_term = first_term.inner_text()
    page.keyboard.press("r")
    expect(first_term).not_to_have_text(rejected_term)
    accepted_term = first_term.inner_text()
    score = int(page.locator(".suggestion [name=score]").first.input_value())
    page.keyboard.press("Minus" if score > 0 else "Equal")
    page.keyboard.press("a")
    expect(page.locator("#queue .notice")).to_contain_text(accepted_term)
    expect(page.locator("#queue .notice .score")).to_contain_text(str(abs(score) - 1))
    expect(page.locator("#progress-chart canvas")).to_be_visible()
