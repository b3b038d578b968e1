"""Time the lexicon pages at 4,000 and at 200,000 forms: `python -m benchmarks.lexicons`."""

import csv
import random
import re
from itertools import batched
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.client import UserClient, extract_match, parse_form_values
from benchmarks.server import Server
from benchmarks.texts import load_corpus_texts
from benchmarks.timing import measure_seconds, print_comparison

FORMS_PER_ENTRY = 5
ROUND_COUNT = 20


def write_lexicon(path: Path, words: list[str]) -> Path:
    """Write a lexicon with an entry and an arbitrary non-zero score for each `FORMS_PER_ENTRY` words. Return `path`."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["term", "pos", "score", "synonyms"])
        for entry_index, (head_word, *synonyms) in enumerate(batched(words, FORMS_PER_ENTRY, strict=False)):
            score = (entry_index * FORMS_PER_ENTRY) % 9 - 4 or 5
            writer.writerow([head_word, "noun", score, ";".join(synonyms)])
    return path


def measure_edit_round(linguist: UserClient, lexicon_id: int, word: str) -> dict[str, float]:
    """Set the score of `word` to 0, then load the list and search it. Return the seconds of each request, by name.

    The reads follow a save, so their times include updating the server's cached lexicon.
    """
    list_path = f"/lexicons/{lexicon_id}/"
    row_path = extract_match(r'hx-get="([^"]+/row/)"', linguist.get(list_path, q=word))
    form_values = parse_form_values(linguist.get(row_path)) | {"score": 0}
    return {
        "A save": measure_seconds(lambda: linguist.post(row_path, form_values)),
        "A list page": measure_seconds(lambda: linguist.get(list_path)),
        "A search": measure_seconds(lambda: linguist.get(list_path, q=word)),
    }


def main() -> None:
    words = sorted({word for text in load_corpus_texts() for word in re.findall("[\u0621-\u064a]{3,20}", text)})
    random.Random(0).shuffle(words)
    # Two-word phrases supply further distinct forms once the corpora's vocabulary is exhausted.
    words += [f"{first} {second}" for first, second in zip(words, reversed(words), strict=True)]
    with TemporaryDirectory() as directory, Server(Path(directory, "home")) as server:
        linguist = UserClient(server, server.admin_link, "linguist")
        paths = [write_lexicon(Path(directory, f"{size}.csv"), words[:size]) for size in (4_000, 200_000)]
        small_lexicon_id, large_lexicon_id = (linguist.import_file("lexicons", path, path.stem) for path in paths)
        small_rounds, large_rounds = [], []
        for head_word in words[: ROUND_COUNT * FORMS_PER_ENTRY : FORMS_PER_ENTRY]:
            small_rounds.append(measure_edit_round(linguist, small_lexicon_id, head_word))
            large_rounds.append(measure_edit_round(linguist, large_lexicon_id, head_word))
        for name in small_rounds[0]:
            small_seconds = median(seconds[name] for seconds in small_rounds)
            large_seconds = median(seconds[name] for seconds in large_rounds)
            print_comparison(f"{name} at 4,000 forms", small_seconds, large_seconds, "at 200,000")


if __name__ == "__main__":
    main()
