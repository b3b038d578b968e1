"""Word and character n-gram features. Strings are processed once per distinct word or n-gram, not once per token."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from analysis.engine.learning.columns import CHARACTER_NGRAM, WORD, FeatureColumns, encode_names
from lexicon.arabic.tokenise import Tokens


def extract_word_ngrams(
    tokens: Tokens, spellings: Sequence[str], max_size: int, token_mask: np.ndarray | None = None
) -> FeatureColumns:
    """Return WORD columns for the n-grams of 1 to `max_size` tokens within each text.

    `spellings` is indexed like `tokens.words`, and gives the columns their names. Tokens where `token_mask` is false
    are removed first. Each token of an n-gram adds 1/n to its column.

    >>> from lexicon.arabic.tokenise import tokenise
    >>> tokens = tokenise(["very good", "good"])
    >>> columns = extract_word_ngrams(tokens, tokens.words, 2)
    >>> columns.names.tolist(), columns.counts.toarray().tolist()
    (['good', 'very', 'very good'], [[1.0, 1.0, 1.0], [1.0, 0.0, 0.0]])
    """
    token_indices = np.arange(len(tokens.word_ids)) if token_mask is None else np.flatnonzero(token_mask)
    vocabulary, spelling_id_by_word = encode_names(spellings)
    spelling_ids = spelling_id_by_word[tokens.word_ids[token_indices]]
    text_indices = tokens.text_indices[token_indices]
    radix = max(len(vocabulary), 1)

    # Each iteration extends the previous n-grams by one token, starting from an empty n-gram at every position.
    # The n-gram that starts at `token_indices[starts[n]]` has the name `names[ngram_ids[n]]`.
    names = [""]
    starts = np.arange(len(token_indices))
    ngram_ids = np.zeros(len(token_indices), np.int64)
    blocks = []
    for size in range(1, max_size + 1):
        is_within_text = starts + size <= len(token_indices)
        candidates = starts[is_within_text]
        is_within_text[is_within_text] = text_indices[candidates] == text_indices[candidates + size - 1]
        starts = starts[is_within_text]
        # A key encodes the pair (id of the prefix n-gram, id of the last token's spelling).
        keys = ngram_ids[is_within_text] * radix + spelling_ids[starts + size - 1]
        distinct_keys, ngram_ids = np.unique(keys, return_inverse=True)
        names = [f"{names[key // radix]} {vocabulary[key % radix]}".lstrip() for key in distinct_keys.tolist()]
        member_tokens = np.concatenate([token_indices[starts + offset] for offset in range(size)])
        block = FeatureColumns.from_occurrences(tokens, WORD, names, member_tokens, np.tile(ngram_ids, size))
        block.counts = block.counts / size  # summed before the division, so that thirds add up exactly
        block.occurrences = block.occurrences / size
        blocks.append(block)
    return FeatureColumns.concatenate(*blocks)


def extract_character_ngrams(tokens: Tokens, spellings: Sequence[str], min_size: int, max_size: int) -> FeatureColumns:
    """Return columns for the n-grams of `min_size` to `max_size` characters within each token.

    `spellings` is indexed like `tokens.words`. Each spelling is padded with a space at both ends.
    """
    if not len(tokens.word_ids):
        return FeatureColumns.from_names(tokens, CHARACTER_NGRAM, np.zeros(0), [])
    vocabulary, spelling_id_by_word = encode_names(spellings)
    vectoriser = CountVectorizer(
        analyzer="char_wb", ngram_range=(min_size, max_size), lowercase=False, dtype=np.float32
    )
    counts_by_spelling = sparse.csr_array(vectoriser.fit_transform(vocabulary))
    names = vectoriser.get_feature_names_out()
    occurrences = counts_by_spelling[spelling_id_by_word[tokens.word_ids]]
    return FeatureColumns(tokens, names, np.full(len(names), CHARACTER_NGRAM, np.int8), occurrences)
