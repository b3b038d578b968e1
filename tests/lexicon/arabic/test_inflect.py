"""Tests for segmenting and shortening words."""

from lexicon.arabic import inflect


def test_elongated_run_is_shortened_to_two_letters_and_to_one():
    shortened = inflect.iter_shortened_spellings(["ممممل", "حدد", "مدرسة"])
    assert [spelling for _word_index, spelling in shortened] == ["ممل", "مل", "حد"]


def test_stem_filter_for_large_vocabularies_preserves_every_segmentation():
    words = ["والجميلات", "بحب", "ماعجبنيش", "قلم"]
    stems = {"جميل", "حب", "عجب"}
    unmatched_padding = ["طاولة"] * 6_000  # enough words to enable the filter
    expected = sorted(inflect.iter_segmentations(words, stems))
    assert expected != []
    assert sorted(inflect.iter_segmentations(words + unmatched_padding, stems)) == expected
