"""Measure whether embeddings would help to curate the Senti-Lexicon. This requires the extra `neural`.

    ARSA_CORPORA=DIRECTORY python -m benchmarks.nearness [MODEL]

NileULex, an independently built lexicon, is the reference for a word's sign. Flagging outlying synonyms is worthwhile
if most of the flags beyond those of the `opposite_synonym` check are correct. Showing similar entries is worthwhile if
they predict a word's sign five percentage points more accurately than the entries with the most similar spelling.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from analysis.engine.curation.candidates import find_reference_score
from analysis.engine.embedding_store import EmbeddingStore
from analysis.engine.neural import hub, transformer
from analysis.engine.neural.nearest import MAX_TERM_TOKENS, NEIGHBOUR_COUNT, find_nearest_neighbours
from analysis.engine.settings import ENCODER
from benchmarks import corpora
from benchmarks.markdown_tables import format_table_header, format_table_row
from lexicon.arabic.normalise import compute_search_keys
from lexicon.catalogue import Catalogue
from lexicon.checks.synonyms import OppositeSynonyms
from lexicon.entries import Entry, Snapshot
from lexicon.formats.reader import read_lexicon

type Embeddings = dict[str, np.ndarray]  # a unit vector for each word

MAX_FLAGS = 100
# The hybrid paper's example of an entry with incorrect synonyms.
EXAMPLE_TERM = "هول"
INCORRECT_SYNONYMS = set("جود سماحة كرم سهولة سلس انقياد لين".split())


class SynonymCase(NamedTuple):
    """A synonym whose sign the reference lexicon gives. Each distance is a negated cosine similarity."""

    is_incorrect: bool  # whether its reference sign is opposite to its entry's
    is_flagged: bool  # by the `opposite_synonym` check
    head_distance: float  # to the entry's head word
    centroid_distance: float  # to the mean of the head word and all its synonyms


def load_scored_entries(lexicon_path: str) -> list[Entry]:
    """Return the entries with a non-zero score from the file at `lexicon_path` in ARSA_CORPORA."""
    return [entry for entry in read_lexicon(corpora.get_corpora_directory() / lexicon_path).entries if entry.score]


def compute_search_key(word: str) -> str:
    return compute_search_keys([word])[0]


def iter_synonym_cases(
    entries: list[Entry], reference_signs: dict[str, int], embeddings: Embeddings
) -> Iterator[SynonymCase]:
    """Yield the cases of those `entries` whose own sign agrees with `reference_signs`, which is keyed by search key."""
    catalogue = Catalogue(Snapshot(entries))
    check = OppositeSynonyms()
    for entry in entries:
        head_key = compute_search_key(entry.term)
        if reference_signs.get(head_key) != np.sign(entry.score):
            continue
        flags = check.check_entry(catalogue.indexed_entries[entry.key], catalogue)
        flagged_words = {word for flag in flags for word in flag.fingerprint_data}
        synonyms = [form.text for form in entry.synonyms if compute_search_key(form.text) != head_key]
        centroid = normalize([sum(embeddings[word] for word in (entry.term, *synonyms))])[0]
        for synonym in synonyms:
            if (sign := reference_signs.get(compute_search_key(synonym))) is not None:
                yield SynonymCase(
                    is_incorrect=sign * entry.score < 0,
                    is_flagged=synonym in flagged_words,
                    head_distance=-embeddings[synonym] @ embeddings[entry.term],
                    centroid_distance=-embeddings[synonym] @ centroid,
                )


def render_synonym_table(
    entries: list[Entry], reference_signs: dict[str, int], embeddings: Embeddings
) -> Iterator[str]:
    """Yield a table of how precisely the check, and then embedding distance, identify incorrect synonyms."""
    cases = list(iter_synonym_cases(entries, reference_signs, embeddings))
    is_incorrect, is_flagged, head_distances, centroid_distances = np.array(cases).T
    is_unflagged = is_flagged == 0
    yield f"\n{len(cases):,} synonyms, of which {int(is_incorrect.sum())} are faults."
    yield format_table_header("Flagged by", "Flags", "Right", "Faults found", "AUC")
    flag_outcomes = is_incorrect[~is_unflagged]
    yield format_table_row("`opposite_synonym`", len(flag_outcomes), flag_outcomes.mean(), int(flag_outcomes.sum()), "")
    for name, distances in (("the head word", head_distances), ("the list's centre", centroid_distances)):
        flag_outcomes = is_incorrect[is_unflagged][np.argsort(-distances[is_unflagged])[:MAX_FLAGS]]
        auc = roc_auc_score(is_incorrect[is_unflagged], distances[is_unflagged])
        yield format_table_row(
            f"Of the rest, the furthest from {name}", MAX_FLAGS, flag_outcomes.mean(), int(flag_outcomes.sum()), auc
        )
    for entry in entries:
        if entry.term == EXAMPLE_TERM:
            words = [form.text for form in entry.synonyms]
            words.sort(key=lambda word: embeddings[word] @ embeddings[EXAMPLE_TERM])
            ranks = [rank for rank, word in enumerate(words, 1) if word in INCORRECT_SYNONYMS]
            yield f"\nOf the {len(words)} synonyms of {EXAMPLE_TERM}, furthest first, the incorrect ones rank {ranks}."


def render_unknown_word_table(
    entries: list[Entry], unknown_entries: list[Entry], embeddings: Embeddings
) -> Iterator[str]:
    """Yield a table of how accurately a vote of the nearest `entries` predicts the signs of `unknown_entries`."""
    head_words = [entry.term for entry in entries]
    entry_signs = np.sign([entry.score for entry in entries])
    words = [entry.term for entry in unknown_entries]
    true_signs = np.sign([entry.score for entry in unknown_entries])

    head_keys = compute_search_keys(head_words)
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit(head_keys)
    similarities = (vectoriser.transform(compute_search_keys(words)) @ vectoriser.transform(head_keys).T).toarray()
    # Each value has the shape (len(words), NEIGHBOUR_COUNT), and contains indices into `entries`.
    neighbours_by_method = {
        "Embeddings": find_nearest_neighbours(
            np.array([embeddings[word] for word in head_words]), np.array([embeddings[word] for word in words])
        ),
        "Spelling": np.argsort(-similarities, axis=1, kind="stable")[:, :NEIGHBOUR_COUNT],
    }
    is_new = np.array([find_reference_score(word) is None for word in words])
    yield f"\n{len(words):,} words that the Senti-Lexicon lacks. The starter lexicon also lacks {is_new.sum():,}."
    yield format_table_header(
        f"The vote of the {NEIGHBOUR_COUNT} nearest entries, by", "Balanced accuracy", "Where the starter lacks it"
    )
    for name, neighbour_indices in neighbours_by_method.items():
        is_correct = np.sign(entry_signs[neighbour_indices].sum(1)) == true_signs
        yield format_table_row(
            name,
            compute_mean_recall(is_correct, true_signs),
            compute_mean_recall(is_correct[is_new], true_signs[is_new]),
        )


def compute_mean_recall(is_correct: np.ndarray, true_signs: np.ndarray) -> float:
    """Return the balanced accuracy: the mean of `is_correct` within each sign, averaged over the two signs."""
    return float(np.mean([is_correct[true_signs == sign].mean() for sign in (1, -1)]))


def main(model_name: str = ENCODER.default) -> None:
    entries = load_scored_entries(corpora.SENTI_LEXICON)
    reference_entries = load_scored_entries(corpora.NILEULEX)
    reference_signs = {compute_search_key(entry.term): int(np.sign(entry.score)) for entry in reference_entries}
    head_keys = {compute_search_key(entry.term) for entry in entries}
    unknown_entries = [
        entry
        for entry in reference_entries
        if " " not in entry.term and compute_search_key(entry.term) not in head_keys
    ]
    evaluated_synonyms = {
        form.text
        for entry in entries
        if compute_search_key(entry.term) in reference_signs or entry.term == EXAMPLE_TERM
        for form in entry.synonyms
    }
    words = sorted({entry.term for entry in entries + unknown_entries} | evaluated_synonyms)
    vectors = transformer.embed_texts(hub.fetch_model(model_name), words, MAX_TERM_TOKENS, EmbeddingStore())
    embeddings = dict(zip(words, vectors, strict=True))
    centred_embeddings = dict(zip(words, normalize(vectors - vectors.mean(0)), strict=True))
    print(*render_synonym_table(entries, reference_signs, centred_embeddings), sep="\n")
    print(*render_unknown_word_table(entries, unknown_entries, embeddings), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
