"""Computing the output rows of `arsa score --model`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from analysis.engine.explanation.token_weights import build_token_attribution
from analysis.engine.stored_models import StoredModel
from arsa_site.management import base

# A function that takes a batch of `(id, text)` pairs, and yields an output row for each.
type Scorer = Callable[[list[tuple[str, str]]], Iterator[Sequence[Any]]]


def load_model_scorer(path: Path, with_terms: bool) -> tuple[list[str], Scorer]:
    """Load the model file at `path`. Return the output columns, and the function that computes their values.

    A text's score is the probability of the positive classes minus that of the negative classes. If `with_terms` is
    true, each row has a further value: the tokens with a non-zero weight.
    """
    with base.add_error_prefix(path):
        model = StoredModel.from_bytes(path.read_bytes())
    sign_by_class = model.sign_by_class
    classes = list(sign_by_class)
    class_signs = list(sign_by_class.values())

    def score_batch(batch: list[tuple[str, str]]) -> Iterator[Sequence[Any]]:
        predictions = model.iter_predictions([text for _review_id, text in batch], explain=with_terms)
        for (review_id, text), (probabilities, token_weights) in zip(batch, predictions, strict=True):
            score = round(float(probabilities @ class_signs), 4)
            confidence = round(float(probabilities.max()), 4)
            ranked_classes = [classes[index] for index in (-probabilities).argsort(kind="stable")]
            row = [review_id, text, score, ranked_classes[0], confidence]
            if with_terms:
                attribution = build_token_attribution(text, token_weights, ranked_classes, sign_by_class)
                segments = attribution.segments if attribution else []
                row.append([segment.as_json() for segment in segments if segment.contribution])
            yield row

    return ["id", "text", "score", "label", "confidence"], score_batch
