"""Generate distinct Arabic texts for timing, from the corpora in ARSA_CORPORA: `python -m benchmarks.texts N OUT.csv`.

Once the real texts are exhausted, each further text joins the first half of one to the second half of another, so the
vocabulary stops growing.
"""

import csv
import random
import sys
import zipfile
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks import corpora

_UNQUOTED_TSV_OPTIONS = {"sep": "\t", "quoting": csv.QUOTE_NONE}
_TEXT_COLUMNS_BY_CSV_PATH = {
    corpora.PROD: "text",
    corpora.RES1: "text",
    corpora.CARS: "Text",
    corpora.ARSARCASM_TRAINING: "tweet",
    corpora.ARSARCASM_TEST: "tweet",
}


@cache
def load_corpus_texts() -> list[str]:
    """Return the distinct, stripped, non-empty texts of all the corpora. The list is cached and must not be mutated."""
    directory = corpora.get_corpora_directory()
    columns = []
    if (directory / corpora.ARSAS).exists():
        with zipfile.ZipFile(directory / corpora.ARSAS) as archive:
            columns.append(pd.read_csv(archive.open("ArSAS..txt"), **_UNQUOTED_TSV_OPTIONS)["Tweet_text"])
    columns += [pd.read_excel(path, engine="calamine")["Text"] for path in sorted(directory.glob("masc/M*.xlsx"))]
    columns += [pd.read_csv(directory / path)[column] for path, column in _TEXT_COLUMNS_BY_CSV_PATH.items()]
    columns.append(pd.read_csv(directory / corpora.ASTD, header=None, **_UNQUOTED_TSV_OPTIONS)[0])
    for path in sorted(directory.glob("saad-tweets/*.tsv")):
        columns.append(pd.read_csv(path, header=None, **_UNQUOTED_TSV_OPTIONS)[1])
    texts = pd.concat(columns).dropna().astype(str).str.strip()
    return texts[texts != ""].drop_duplicates().tolist()


def generate_texts(count: int, seed: int = 0) -> list[str]:
    """Return `count` distinct texts: the real ones in random order, followed by spliced ones if more are needed."""
    rng = random.Random(seed)
    real_texts = load_corpus_texts().copy()
    rng.shuffle(real_texts)
    texts = dict.fromkeys(real_texts[:count])  # an ordered set
    while len(texts) < count:
        first_words, second_words = (text.split() for text in rng.sample(real_texts, 2))
        texts[" ".join(first_words[: (len(first_words) + 1) // 2] + second_words[len(second_words) // 2 :])] = None
    return list(texts)


def write_texts(path: Path, count: int, *, labelled: bool = False) -> Path:
    """Write a CSV file of `count` texts, with the columns `id` and `text`, and return `path`.

    `labelled` adds a `label` column of random labels, which are the slowest case for suggestions.
    """
    rng = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"] if labelled else ["id", "text"])
        for number, text in enumerate(generate_texts(count), 1):
            writer.writerow([number, text, rng.choice(["positive", "negative"])] if labelled else [number, text])
    return path


if __name__ == "__main__":
    write_texts(Path(sys.argv[2]), int(sys.argv[1]))
