"""Tests for the `arsa lint_lexicon` command."""

import json
from collections import Counter


def test_json_output_has_only_the_flags_of_the_file(run_arsa, tmp_path):
    (tmp_path / "words.csv").write_text("term,pos,polarity,score\nقبيح,adj,neg,3\nجميل,adj,pos,3\n")
    [flag] = json.loads(run_arsa("lint_lexicon", "words.csv", "--json").out)
    assert flag["check"] == "sign_mismatch"
    assert flag["term"] == "قبيح"
    assert flag["message"] == "قبيح is marked negative, but scores +3."


def test_checks_flag_the_known_errors_in_the_masc_lexicon(run_arsa, corpora_directory):
    flags = json.loads(run_arsa("lint_lexicon", corpora_directory / "masc/leci.xlsx", "--json").out)
    flag_counts = Counter(flag["check"] for flag in flags)
    assert [flag_counts[check_id] for check_id in ("sign_mismatch", "zero_score", "missing_pos")] == [38, 47, 6]
    examples_from_paper = {("opposite_signs", "جميل"), ("opposite_synonym", "محبب"), ("opposite_synonym", "هول")}
    assert examples_from_paper <= {(flag["check"], flag["term"]) for flag in flags}
