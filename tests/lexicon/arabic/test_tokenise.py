"""Tests for splitting texts into tokens."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicon.arabic.normalise import strip_marks
from lexicon.arabic.tokenise import EMOJI, PUNCTUATION, Tokens, concatenate_tokens, tokenise
from tests.texts import TEXT_STRATEGY


@pytest.mark.parametrize(
    ("text", "expected_tokens"),
    [
        ("مُمْتَاز 😍", ["مُمْتَاز", "😍"]),
        ("❤️❤👍🏽", ["❤️", "❤", "👍🏽"]),
        ("👨‍👩‍👧❤️‍🩹", ["👨‍👩‍👧", "❤️‍🩹"]),
        ("🇸🇦🇪🇬", ["🇸🇦", "🇪🇬"]),
        ("لم يصل:(", ["لم", "يصل", ":("]),
        ("الساعة 8:30", ["الساعة", "8", ":", "30"]),
        ("المزايا:(السرعة)", ["المزايا", ":(", "السرعة", ")"]),
        ("رابط https://example.test/a:D هنا", ["رابط", "https://example.test/a:D", "هنا"]),
        ("#خدمة_سيئة", ["خدمة", "سيئة"]),
        ("ممتازةوسريعة", ["ممتازة", "وسريعة"]),
        ("جهازiPhone15", ["جهاز", "iPhone", "15"]),
    ],
)
def test_text_is_split_at_the_expected_boundaries(text, expected_tokens):
    assert [text[start:end] for start, end in tokenise([text], spans=True).spans] == expected_tokens


def test_colon_and_bracket_before_a_word_is_punctuation_even_if_another_text_uses_it_as_an_emoticon():
    tokens = tokenise(["المزايا:(السرعة", "حزين :(", "سعيد =-)))"])
    second_token_indices = tokens.bounds[:-1] + 1
    assert tokens.types[tokens.word_ids[second_token_indices]].tolist() == [PUNCTUATION, EMOJI, EMOJI]
    assert tokens.words[-1] == ":)"


@given(st.lists(TEXT_STRATEGY, max_size=4))
def test_span_selects_the_characters_of_its_token(texts):
    tokens = tokenise(texts, spans=True)
    for word_id, text_index, (start, end) in zip(tokens.word_ids, tokens.text_indices, tokens.spans, strict=True):
        text = texts[text_index]
        assert 0 <= start < end <= len(text)
        if tokens.words[word_id].isalpha() and tokens.types[word_id] != EMOJI:
            assert strip_marks(text[start:end]) == tokens.words[word_id]


@given(st.lists(st.lists(TEXT_STRATEGY, min_size=1, max_size=3), min_size=1, max_size=4))
def test_concatenating_serialised_shards_equals_tokenising_all_texts(shards):
    expected = tokenise([text for shard in shards for text in shard])
    actual = concatenate_tokens([Tokens.from_arrays(tokenise(shard).as_arrays()) for shard in shards])
    assert actual.to_word_tuples(actual.words) == expected.to_word_tuples(expected.words)
    assert actual.types[actual.word_ids].tolist() == expected.types[expected.word_ids].tolist()
