"""The method `curated`."""

import random

import numpy as np

from analysis.engine.contract import MethodInput
from analysis.engine.curation.simulation import run_curated
from lexicon.arabic.tokenise import tokenise


def test_accuracy_is_near_chance_for_random_labels_despite_duplicate_texts(matcher):
    rng = random.Random(0)
    words = ["".join(rng.choices("صقجخثدذرز", k=5)) for _ in range(200)]
    reviews = [(" ".join(rng.sample(words, 3)), rng.choice([1, -1]), key) for key in range(200)] * 4
    texts, true_signs, duplicate_keys = zip(*reviews, strict=True)
    working = np.ones(len(texts), bool)
    method_input = MethodInput(tokenise(texts), np.array(true_signs), working, np.array(duplicate_keys), matcher)

    result = run_curated(method_input, edits=25, folds=3, zero="C2")

    assert result.report["edits"]
    assert np.mean(result.predicted == method_input.true_signs) < 0.6
