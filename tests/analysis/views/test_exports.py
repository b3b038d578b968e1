"""Downloading a table that a page posts."""

import json

import pytest
from django.urls import reverse

from tests.analysis.pages import read_download


def test_csv_escapes_a_formula_but_not_a_negative_number(researcher):
    response = researcher.post(reverse("export_table"), {"cells": json.dumps([["a", "b"], ["=1+1", "-0.5"]])})
    assert read_download(response).decode("utf-8-sig").splitlines()[1] == "'=1+1,-0.5"


@pytest.mark.parametrize("cells", ["", "[1]", "[]"])
def test_invalid_table_is_rejected(researcher, cells):
    assert researcher.post(reverse("export_table"), {"cells": cells}).status_code == 400
