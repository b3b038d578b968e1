"""Synthetic labelled reviews for testing the trained methods."""

import random

CUE_WORDS = {
    "positive": ["ممتاز", "رائع", "جميل", "أحببت", "لذيذ"],
    "negative": ["سيء", "فاشل", "زفت", "كرهت", "قذر"],
    "neutral": ["اشتريت", "وصلت", "سألت", "دخلت", "جلست"],
}


def generate_pseudowords(rng, word_count):
    """Return `word_count` random strings of four Arabic letters, drawn with `rng`."""
    return ["".join(rng.choices("صقجخثدذرز", k=4)) for _ in range(word_count)]


def generate_separable_reviews(review_count=150, classes=("positive", "negative"), seed=0):
    """Return `(texts, labels)`, with the labels cycling through `classes`.

    Each text has two cue words of its class, followed by three pseudowords that are independent of the class.
    """
    rng = random.Random(seed)
    pseudowords = generate_pseudowords(rng, 25)
    labels = [classes[index % len(classes)] for index in range(review_count)]
    texts = [" ".join(rng.sample(CUE_WORDS[label], 2) + rng.sample(pseudowords, 3)) for label in labels]
    return texts, labels


def generate_random_reviews(distinct_count=300, copy_count=3, vocabulary_size=400):
    """Return `(texts, labels)` in which the labels are independent of the words.

    Each of the `distinct_count` texts occurs `copy_count` times, with the same label and a different number of
    exclamation marks.
    """
    rng = random.Random(1)
    words = [*generate_pseudowords(rng, vocabulary_size), *CUE_WORDS["positive"], *CUE_WORDS["negative"]]
    texts = [" ".join(rng.sample(words, 6)) for _ in range(distinct_count)]
    labels = [("positive", "negative")[index % 2] for index in range(distinct_count)]
    return [text + "!" * copy_index for copy_index in range(copy_count) for text in texts], labels * copy_count


def format_csv(texts, labels, **columns):
    """Return a CSV table with the columns `text`, `label` and `columns`. Values are not quoted."""
    rows = zip(texts, labels, *columns.values(), strict=True)
    return "\n".join(map(",".join, [["text", "label", *columns], *rows])) + "\n"
