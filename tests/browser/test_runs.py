"""Trained runs in a browser: charts and their exports, the error explorer, saved models and sweeps."""

from playwright.sync_api import expect

from tests.browser.actions import parse_integer


def download_file(page, button):
    """Click `button`, and return the content of the file that it downloads."""
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def test_best_run_supports_exports_error_exploration_and_a_saved_model(page):
    page.goto("/runs/new/")
    expect(page.locator("[name=threshold]")).to_be_hidden()
    page.click("#run button:text-is('Run')")
    expect(page.locator("h1")).to_have_text("Run 2 · Best", timeout=120_000)
    roc_card = page.locator("article", has_text="ROC curves")
    page.wait_for_function("() => Object.keys(Chart.instances).length")
    assert download_file(page, roc_card.locator("[data-export=png]")).startswith(b"\x89PNG")
    assert b"False positive rate,True positive rate" in download_file(page, roc_card.locator("[data-export=csv]"))
    assert b"Labelled negative & " in download_file(page, page.locator("article:has(.matrix) [data-export=tex]").first)

    page.click("a:text('Errors')")
    cause_row = page.locator("#causes tbody tr").first
    review_count = parse_integer(cause_row.locator("td"))
    cause_row.locator("a").click()
    expect(page.locator("#review-count")).to_have_text(str(review_count))
    page.select_option("select[name=cause]", "")
    page.wait_for_url("**cause=&**")
    page.click(".error-actions button:has-text('Fix') >> nth=0")
    expect(page.locator("#editor .scale")).to_be_visible()
    page.click("text=Send to adjudication >> nth=0")
    expect(page.locator("#predictions")).to_contain_text("pending adjudication")
    page.click("td.text a >> nth=0")
    assert page.locator(".contributions").text_content() == page.locator("p.review").first.text_content()
    page.fill("#notes input", "Sarcasm")
    page.click("#notes button")
    expect(page.locator("#notes p")).to_contain_text("Sarcasm")

    page.goto("/runs/2/words/")
    page.click(".cloud a >> nth=0")
    expect(page.locator("#concordance .highlighted").first).to_be_visible()
    page.click("a:text-is('Result')")
    page.click("text=Save model")
    page.fill("textarea", "تطبيق فاشل وسيء جدا")
    expect(page.locator("#prediction dt").first).to_have_text("negative")


def test_cancelled_sweep_resumes_and_completes_its_chart(page):
    page.goto("/runs/new/?method=fff&rankings=chi2&classifiers=forest&step=100&most=800")
    page.click("#run button:text-is('Run')")
    expect(page.locator("canvas[data-chart=sweep]")).to_be_visible(timeout=120_000)
    page.click("[name=cancel]")
    page.click("[name=resume]")
    expect(page.locator("main .notice")).to_contain_text("on unseen reviews", timeout=120_000)
    page.wait_for_function("() => Object.keys(Chart.instances).length")
    canvas = page.locator("canvas[data-chart=sweep]")
    assert canvas.evaluate("canvas => Chart.getChart(canvas).data.datasets[0].data.length") == 8
