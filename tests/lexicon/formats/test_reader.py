"""Tests for reading lexicon files."""

import pytest

from arsa_site.core.errors import InputError
from lexicon.entries import Form
from lexicon.formats.reader import read_lexicon


def read_csv_entries(tmp_path, content):
    path = tmp_path / "words.csv"
    path.write_text(content)
    return read_lexicon(path).entries


@pytest.mark.parametrize(
    "content",
    [
        "term,score\nجميل,3\nقبيح,-3\n",
        "الكلمة;الدرجة\nجميل;+٣\nقبيح;3-\n",
        'Word;Score\nجميل;"3,0"\n\nقبيح;−3\n',
        "جميل\t3\nقبيح\t-3\n",
        "ngram,polarity\nجميل,1\nقبيح,-1\n",
        "A notice\nTerm,Polarity\nجميل,compound_pos\nقبيح,NEGATIVE\n",
    ],
)
def test_score_notations_and_layouts_give_the_same_entries(tmp_path, content):
    entries = read_csv_entries(tmp_path, content)
    assert [(entry.term, entry.score) for entry in entries] == [("جميل", 3), ("قبيح", -3)]


def test_unsigned_scores_take_the_sign_of_the_polarity(tmp_path):
    entries = read_csv_entries(tmp_path, "word,polarity,score\nجميل,pos,3\nقبيح,neg,3\nممل,neg,2\n")
    assert [entry.score for entry in entries] == [3, -3, -2]


def test_columns_without_a_header_are_inferred_and_synonyms_are_unconfirmed(tmp_path):
    content = "رائع,adj,pos,5,مدهش باهر رائع,_,0\nيضر,v,neg,-4,يؤذي; يلحق الأذى;,_,1\n"
    first, second = read_csv_entries(tmp_path, content)
    assert (first.pos, first.polarity) == ("adjective", "positive")
    assert first.forms == (Form("مدهش", "synonym", False), Form("باهر", "synonym", False))
    assert [form.text for form in second.forms] == ["يؤذي", "يلحق الأذى"]


@pytest.mark.parametrize("score", ["9", "2.5", "high", ""])
def test_error_for_an_invalid_score_names_the_row(tmp_path, score):
    with pytest.raises(InputError, match="Row 3"):
        read_csv_entries(tmp_path, f"term,score\nجميل,3\nقبيح,{score}\n")


@pytest.mark.parametrize(
    ("relative_path", "expected_count"),
    [
        ("masc/leci.xlsx", 3_948),
        ("masc/Lexicon All (2).txt", 3_948),
        ("nileulex/NileULex_v0.27.xlsx", 5_953),
    ],
)
def test_every_entry_of_a_public_lexicon_is_read(corpora_directory, relative_path, expected_count):
    assert len(read_lexicon(corpora_directory / relative_path).entries) == expected_count
