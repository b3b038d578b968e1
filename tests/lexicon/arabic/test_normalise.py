"""Tests for text normalisation."""

import pytest

from lexicon.arabic.normalise import compute_search_key


@pytest.mark.parametrize("spelling", ["افضل", "أَفْضَل", "أفضـل", "إفضل", "ﺃﻓﻀﻞ", "أفضلللل", "\u200fأفضل"])
def test_search_key_is_equal_for_spelling_variants(spelling):
    assert compute_search_key(spelling) == compute_search_key("أفضل")
