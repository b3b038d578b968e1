"""Creating, using and downloading a saved preset."""

from django.urls import reverse

from tests.analysis.pages import read_download


def test_saved_preset_gives_the_same_score_on_the_page_and_from_its_file(researcher, team_lexicon, run_arsa, tmp_path):
    text = "ليس ممتاز والممتاز"
    researcher.post(reverse("new_preset"), {"name": "bare", "stemmer": "none", "rules": ["spelling"]})
    assert researcher.get(reverse("try"), {"text": text, "preset": "bare"}).context["breakdown"].score == 4

    saved_preset = researcher.get(reverse("presets")).context["saved_presets"].get()
    response = researcher.get(reverse("download_preset", args=[saved_preset.pk]))
    (tmp_path / "bare.json").write_bytes(read_download(response))
    assert run_arsa("score", "-", "--preset", "bare.json", stdin=text.encode()).out.endswith(",4,positive\r\n")
