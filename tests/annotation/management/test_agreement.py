"""Tests of the `agreement` command."""

import json

import pytest


def test_json_output_has_null_for_undefined_metrics(run_arsa, tmp_path):
    (tmp_path / "in.csv").write_text("id,a,b\n1,pos,pos\n2,pos,pos\n")
    report = json.loads(run_arsa("agreement", "in.csv", "--json").out)
    assert (report["raw_agreement"], report["fleiss_kappa"], report["krippendorff_alpha"]) == (1, None, None)


def test_kappas_of_the_afrisenti_algerian_labels_match_the_reference_values(run_arsa, corpora_directory):
    path = corpora_directory / "afrisenti/algerian_arabic_individual_labels.csv"
    report = json.loads(run_arsa("agreement", path, "--json").out)
    assert [report["randolph_kappa"], report["fleiss_kappa"]] == pytest.approx([0.414, 0.383], abs=0.0005)
