"""The speed baseline: the hybrid paper's scoring as a plain NLTK script.

`python -m benchmarks.baseline IN.csv OUT.csv` scores a `text` column with the Senti-Lexicon's one-word entries, and
prints the seconds that scoring alone took. It handles no emoji, phrases or explanations, so it does less work than
ARSA, and its scores are not a reference for correctness.
"""

import csv
import json
import os
import re
import sys
import time
from pathlib import Path

from nltk.stem.isri import ISRIStemmer

stem_word = ISRIStemmer().stem


def tokenise_text(text: str) -> list[str]:
    """Return the Arabic words of `text`, without diacritics, tatweel or elongation, and with letter variants merged."""
    text = re.sub("[\u064b-\u0652\N{ARABIC TATWEEL}]", "", text)
    text = re.sub("[\u0623\u0625\u0622]", "\N{ARABIC LETTER ALEF}", text)  # alef with hamza or madda
    text = text.replace("\N{ARABIC LETTER TEH MARBUTA}", "\N{ARABIC LETTER HEH}")
    return re.findall("[\u0621-\u064a]+", re.sub(r"(.)\1{2,}", r"\1", text))


WORD_LISTS = json.loads((Path(__file__).parent.parent / "analysis/engine/scoring/paper_lists.json").read_text("utf-8"))
STOP_WORDS = set(tokenise_text(WORD_LISTS["stop_words"]))
NEGATORS = set(tokenise_text(WORD_LISTS["negators"]))
INTENSIFIERS = set(tokenise_text(WORD_LISTS["intensifiers"]))
with Path(os.environ["ARSA_CORPORA"], "masc/lexicon All.txt").open(encoding="utf-8") as lexicon_file:
    SCORES_BY_STEM = {
        stem_word(term_words[0]): int(row["Score"])
        for row in csv.DictReader(lexicon_file, delimiter="\t", quoting=csv.QUOTE_NONE)
        if len(term_words := tokenise_text(row["Word_Phrase"])) == 1
    }


def score_text(text: str) -> int:
    """Return the sum of the words' scores, each inverted after a negator and doubled next to an intensifier."""
    words = [word for word in tokenise_text(text) if word not in STOP_WORDS or word in NEGATORS]
    total = 0
    for index, word in enumerate(words):
        score = SCORES_BY_STEM.get(stem_word(word), 0)
        preceding, following = words[max(index - 1, 0) : index], words[index + 1 : index + 2]
        if NEGATORS.intersection(preceding):
            score = -score
        if INTENSIFIERS.intersection(preceding + following):
            score *= 2
        total += score
    return total


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as input_file:
        texts = [row["text"] for row in csv.DictReader(input_file)]
    start = time.perf_counter()
    scores = [score_text(text) for text in texts]
    print(time.perf_counter() - start)
    with Path(sys.argv[2]).open("w", encoding="utf-8", newline="") as output_file:
        csv.writer(output_file).writerows([("text", "score"), *zip(texts, scores, strict=True)])
