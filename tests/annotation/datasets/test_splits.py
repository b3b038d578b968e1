"""Tests of the duplicate key, which determines the held-out split."""

from hypothesis import given
from hypothesis import strategies as st

from annotation.datasets.splits import compute_duplicate_keys
from lexicon.arabic.normalise import compute_search_keys
from tests.texts import SENTENCE_STRATEGY


@given(SENTENCE_STRATEGY.filter(lambda text: "جميل" in text), st.sampled_from(["!", " ", "\N{ARABIC FATHA}", "..."]))
def test_duplicate_key_ignores_diacritics_spacing_and_punctuation(text, noise):
    original_key, noisy_key = compute_duplicate_keys(compute_search_keys([text, noise + text + noise]))
    assert original_key == noisy_key
