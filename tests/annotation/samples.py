"""Review texts and ratings that several test modules use."""

import numpy as np

from annotation.agreement.ratings import Ratings

INITIAL_CSV = "id,text,label,city\na,رائع,pos,جدة\nb,سيء,neg,مكة\n"
POSITIVE_WORD = "ممتاز"
REVIEW_TEXTS = [f"{POSITIVE_WORD} جدا {number}" if number % 2 else f"سيء للغاية {number}" for number in range(200)]


def get_true_label(text):
    """Return the name of the correct label for one of `REVIEW_TEXTS`."""
    return "positive" if POSITIVE_WORD in text else "negative"


def build_ratings(rows, categories):
    """Return ordered ratings from `rows`, with one row per review and one of `categories` or None per annotator."""
    votes = [
        (review_index, annotator_index, categories.index(category))
        for review_index, row in enumerate(rows)
        for annotator_index, category in enumerate(row)
        if category is not None
    ]
    annotator_names = [str(index) for index in range(len(rows[0]))]
    return Ratings(*np.array(votes, int).reshape(-1, 3).T, annotator_names, list(map(str, categories)), is_ordered=True)
