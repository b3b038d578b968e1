"""Detection of overlap between an evaluation's reviews and the corpora that a pretrained model's card lists."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.engine.neural.hub import CARD_FILE, ModelFiles
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _

MIN_FINGERPRINT_MATCHES = 2
_MAX_CARD_BYTES = 200_000


class PublicCorpus(NamedTuple):
    """A public corpus, and the means to recognise it by its name or by its content."""

    pattern: str  # a regular expression for its names
    fingerprints: tuple[int, ...] = ()  # the duplicate keys of a few of its long texts
    source_corpora: tuple[str, ...] = ()  # the corpora that it took texts from


def _parse_fingerprints(*keys_by_file: str) -> tuple[int, ...]:
    """Parse strings of space-separated hexadecimal duplicate keys, one string for each file of a corpus."""
    return tuple(int(key, 16) for keys in keys_by_file for key in keys.split())


PUBLIC_CORPORA = {
    "ASTD": PublicCorpus(
        r"(?i:astd|arabic sentiment tweets dataset)",
        _parse_fingerprints(
            "1fd7a765637200 4322202a2756c6 469da140fb109f 4d7abfb43bf275 4d7dc56fea815a 80efbfcba9a699"
        ),
    ),
    "ArSAS": PublicCorpus(
        r"(?i:arsas)",
        _parse_fingerprints("13f8f041dee38 25b3fe32ae300 3730444f53158 50c40ed293999 8d61a678c51cb 16d4a14a4d0fc2"),
    ),
    "ArSarcasm": PublicCorpus(
        r"(?i:ar[ _-]?sarcasm(?:-?v2)?)",
        _parse_fingerprints(
            "bc9453f6e8ca8 c578437f1fed3 16a18454d2f93d 1d304935ebd3f3",
            "25f9be68d9d048 2a42de1df59452 34d647b6032a6f 442b425dcab737",
        ),
        ("ASTD", "SemEval"),
    ),
    "SemEval": PublicCorpus(r"(?i:sem-?eval|tweet_sentiment_multilingual)"),
    "MASC": PublicCorpus(
        r"MASC|masc|MSAC",
        _parse_fingerprints(
            "29826bd1e1014 226b011a48efad 27459ecb37eaf2 2e8db6c32365c2",
            "abf2f026d19d9a d4f4e9297fe43f ffd0e52bc9e7ec 153c4c4590ece18",
            "1cc395819b2965 890bd21c03cb8a 96252313dd402a a17f036d4c31d9",
        ),
    ),
    "ElSahar": PublicCorpus(
        r"(?i:el-?sahar|ar_res_reviews)",
        _parse_fingerprints(
            "1585af68e9968 15e844010e0357 195bac2cbc2507 39898191ab9a4d",
            "1ccb11cabdddb 17d08df5ccc497 1c3a2379ee4469 25a895a1729771",
        ),
    ),
    "LABR": PublicCorpus(r"(?i:labr)"),
    "HARD": PublicCorpus(r"HARD|(?i:elnagara/hard|hotel arabic[ -]reviews)"),
    "AJGT": PublicCorpus(r"(?i:ajgt)"),
    "AfriSenti": PublicCorpus(r"(?i:afrisenti)"),
}


def _find_mentioned_corpora(text: str) -> set[str]:
    """Return the keys of PUBLIC_CORPORA whose name occurs in `text` without an adjacent Latin letter."""
    return {
        name
        for name, corpus in PUBLIC_CORPORA.items()
        if re.search(rf"(?<![A-Za-z])(?:{corpus.pattern})(?![A-Za-z])", text)
    }


def _expand_sources(corpus_name: str) -> set[str]:
    """Return `corpus_name` and the names of the corpora that it took texts from."""
    return {corpus_name, *PUBLIC_CORPORA[corpus_name].source_corpora}


def _normalise_name(name: str) -> str:
    """Return the letters and digits of `name`, case-folded."""
    return re.sub(r"[\W_]", "", name.casefold())


def _parse_declared_datasets(card: str) -> list[str]:
    """Return the dataset ids, such as "owner/name", in the YAML header of `card`, or none if the header is invalid."""
    from huggingface_hub import ModelCard

    try:
        datasets = ModelCard(card, ignore_metadata_errors=True).data.datasets or []
        return [datasets] if isinstance(datasets, str) else list(map(str, datasets))
    except Exception:  # an invalid header can raise any exception, and does not make the model unusable
        return []


def identify_corpora(source_names: Sequence[str], duplicate_keys: np.ndarray) -> set[str]:
    """Return the keys of PUBLIC_CORPORA that some reviews come from.

    A corpus is recognised by its name in `source_names`, which are the names of the reviews' dataset or file, or by
    its fingerprints among the reviews' `duplicate_keys`.
    """
    return _find_mentioned_corpora(" ".join(source_names)) | {
        name
        for name, corpus in PUBLIC_CORPORA.items()
        if np.isin(corpus.fingerprints, duplicate_keys).sum() >= MIN_FINGERPRINT_MATCHES
    }


def build_overlap_warnings(model: ModelFiles, source_names: Sequence[str], duplicate_keys: np.ndarray) -> list[Message]:
    """Return one warning if the card of `model` lists a corpus that shares texts with some reviews, or else none.

    `source_names` are the names of the reviews' dataset or file, and `duplicate_keys` has each review's key.
    """
    card_path = model.directory / CARD_FILE
    if not card_path.is_file():
        return []
    with card_path.open("rb") as file:
        card = file.read(_MAX_CARD_BYTES).decode(errors="replace")
    review_corpora = {
        source for name in identify_corpora(source_names, duplicate_keys) for source in _expand_sources(name)
    }
    overlapping = {name for name in _find_mentioned_corpora(card) if _expand_sources(name) & review_corpora}
    if not overlapping:
        normalised_names = {_normalise_name(name) for name in source_names} - {""}
        overlapping = {
            dataset_id
            for dataset_id in _parse_declared_datasets(card)
            if _normalise_name(dataset_id.rpartition("/")[2]) in normalised_names
        }
    if not overlapping:
        return []
    template = _(
        "The model card of %(model)s lists %(corpora)s, which these reviews come from or share texts with. If "
        "the model was trained on them, these metrics are overestimated."
    )
    return [Message(template, {"model": model.name, "corpora": ", ".join(sorted(overlapping))})]
