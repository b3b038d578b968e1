"""Writing tables in every export format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.imports.review_reader import HEADERS
from arsa_site.core.errors import InputError
from arsa_site.tables import writer
from arsa_site.tables.reader import open_table
from tests.arsa_site.tables.files import write_file

# Any storable character, with extra weight on those that CSV and spreadsheets treat specially.
CELL_STRATEGY = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0") | st.sampled_from("'=-\"\t\r\n,;جيد")
)


def test_csv_cells_that_start_like_formulas_are_escaped():
    content = b"".join(writer.iter_csv_chunks(["text"], [["=1+1"], ["@x"], ["+1"], ["-x"], [-3]])).decode()
    assert content.split() == ["\ufefftext", "'=1+1", "'@x", "'+1", "'-x", "-3"]


def test_a_text_too_long_for_an_xlsx_cell_raises_an_error_instead_of_being_truncated():
    with pytest.raises(InputError, match="Row 2"):
        list(writer.iter_xlsx_chunks(["text"], [["ا" * 32_768]]))


@pytest.mark.parametrize("extension", writer.FORMATS)
@given(rows=st.lists(st.tuples(CELL_STRATEGY, CELL_STRATEGY.filter(str.strip)), min_size=1, max_size=4))
def test_ids_and_texts_survive_a_round_trip(tmp_path, extension, rows):
    path = write_file(tmp_path / f"r.{extension}", b"".join(writer.FORMATS[extension](["id", "text"], rows)))
    assert [tuple(cells) for _row_number, cells in open_table(path, HEADERS.is_header).iter_rows()] == rows


def test_a_text_of_mostly_control_characters_survives_a_round_trip(tmp_path):
    rows = [("", "\x19\x19\x08Ù¿\U00018cd6"), ("", "\x19\x19\x19\x08\x08ÙÙ\U00018cd6"), ("Ù", "0")]
    path = write_file(tmp_path / "r.tsv", b"".join(writer.FORMATS["tsv"](["id", "text"], rows)))
    assert [tuple(cells) for _row_number, cells in open_table(path, HEADERS.is_header).iter_rows()] == rows


def test_the_xlsx_cell_limit_counts_utf16_code_units(tmp_path):
    longest_text = "😀" * 16_383 + "ا"
    path = write_file(tmp_path / "r.xlsx", b"".join(writer.iter_xlsx_chunks(["text"], [[longest_text]])))
    assert open_table(path, HEADERS.is_header).sample == [[longest_text]]
    with pytest.raises(InputError, match="Row 2"):
        list(writer.iter_xlsx_chunks(["text"], [["😀" * 16_384]]))
