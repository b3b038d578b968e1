"""The input files for the examples in release 1's documentation."""

import csv

import pandas as pd
import pytest

SUBJECTS = "التطبيق الهاتف الفندق المطعم التوصيل الكتاب الجهاز البرنامج المتجر الفيلم المنتج الموقع".split()
WORD_SCORES = {"ممتاز": 5, "رائع": 4, "جميل": 3, "مريح": 2, "مفيد": 3}
WORD_SCORES |= {"سيئ": -4, "رديء": -4, "مزعج": -3, "فاشل": -5, "ممل": -2}


@pytest.fixture
def example_directory(tmp_path):
    """A directory with the input files that release 1's documentation names. `reviews` has 120 rows."""
    header = ("id", "text", "label", "city")
    scored_texts = [(f"{subject} {word}", score) for subject in SUBJECTS for word, score in WORD_SCORES.items()]
    reviews = [
        (number, text, "positive" if score > 0 else "negative", "Cairo")
        for number, (text, score) in enumerate(scored_texts, 1)
    ]
    annotations = [  # each annotator labels a different seventh of the reviews as neutral
        (number, annotator, label if (number + len(annotator)) % 7 else "neutral")
        for number, _text, label, _city in reviews
        for annotator in ("a", "bb")
    ]
    tables = {
        "reviews": [header, *reviews],
        "train": [header, *reviews[:90]],
        "test": [header, *reviews[90:]],
        "new": [("id", "text"), (1, "الطعام رائع"), (2, "الطعام رديء")],
        "march": [header, (201, "الخدمة ممتازة", "positive", "Tunis"), (202, "صف معيب", "negative", "Tunis", "extra")],
        "words": [("term", "score", "pos"), *((word, score, "adjective") for word, score in WORD_SCORES.items())],
        "labels": [("id", "annotator", "label"), *annotations],
    }
    for name, rows in tables.items():
        with (tmp_path / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    for name, source in {"reviews": "reviews", "mine": "words", "leci": "words"}.items():
        columns, *rows = tables[source]
        pd.DataFrame(rows, columns=columns).to_excel(tmp_path / f"{name}.xlsx", index=False, engine="xlsxwriter")
    return tmp_path
