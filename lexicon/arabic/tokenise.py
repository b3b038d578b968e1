"""Tokenise many texts at once into arrays of word ids, optionally with each token's offsets in its text.

Each character is assigned a type, and a token is a run of characters of one type. Marks such as diacritics are
removed first, so they cannot split a token or prevent an emoticon from being recognised.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import regex

from lexicon.arabic.letters import TEH_MARBUTA
from lexicon.arabic.normalise import MARK, from_code_points, to_code_points

# Character types. A token's type is one of ARABIC to EMOJI: a link becomes FOREIGN, and an emoticon becomes EMOJI.
SPACE, ARABIC, FOREIGN, NUMBER, PUNCTUATION, EMOJI, _MARK, _LINK, _EMOTICON, _UNCLASSIFIED = range(10)
FORMAT_VERSION = 1  # increment when any text would be tokenised differently, to invalidate cached tokens
LINE_BREAK = "\N{PILCROW SIGN}"  # replaces a line break in a token, so that words can be joined with line breaks

_ZERO_WIDTH_JOINER = 0x200D
_TYPE_SHIFT = 24  # the bits from this one upwards are unused by code points, and can store a type
_FIRST_REGIONAL_INDICATOR = 0x1F1E6  # a flag emoji is a pair of regional indicators
_LAST_REGIONAL_INDICATOR = 0x1F1FF
_CHARACTERS_PER_BATCH = 250_000  # small enough to fit in the CPU cache
_BYTES_PER_CODE_POINT = 4

# The first pattern that matches a character gives its type. The default is PUNCTUATION.
_TYPE_PATTERNS = (
    (MARK, _MARK),
    (regex.compile("[\n\r\u2028\u2029]"), PUNCTUATION),
    # Quotation marks, underscores and hash signs separate words, but do not end a clause as punctuation does.
    (regex.compile(r"[\s\p{Cc}\p{Cs}\p{Pi}\p{Pf}\"'_#\ufdfa\ufdfb]"), SPACE),
    (regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u2600-\u27bf\U0001f300-\U0001faff]"), EMOJI),
    (regex.compile(r"(?=\p{Arabic})\p{L}"), ARABIC),
    (regex.compile(r"[\p{L}\p{Mc}]"), FOREIGN),
    (regex.compile(r"\p{Nd}"), NUMBER),
)
_EMOTICON_MOUTH = r"(?:'?-?(?:\)+|\(++(?!\w))|-?[DPp]+\b|-?[/|*@$](?![\w/]))"
# Each alternative starts with a literal character, which lets `re` skip Arabic text quickly.
_EMOTICONS = (
    rf":{_EMOTICON_MOUTH}|={_EMOTICON_MOUTH}|;-?\)+|<(?<!\d<)/?3+(?!\d)|\^[_.-]*\^|-_+-|>[_.]*<|\*[_.-]+\*|\([yY]\)"
    r"|T(?<!\wT)_+T\b|x(?<!\wx)D+\b|X(?<!\wX)D+\b"
)
_LINK_OR_EMOTICON = re.compile(rf"https?://[!-~]+|www\.[!-~]+|@[A-Za-z0-9_]+|{_EMOTICONS}")

_type_by_code_point = np.full(0x110000, _UNCLASSIFIED, np.uint8)  # filled in on demand by `_classify_characters`


@dataclass(frozen=True)
class Tokens:
    """The tokens of a sequence of texts, concatenated into flat arrays.

    A token is one occurrence, and a word is a distinct token value. `len(tokens)` is the number of texts.

    >>> tokens = tokenise(["good food", "good"])
    >>> tokens.words, tokens.word_ids.tolist(), tokens.bounds.tolist()
    (['good', 'food'], [0, 1, 0], [0, 2, 3])
    """

    words: list[str]  # the distinct tokens, without their marks
    types: np.ndarray  # uint8, (word_count,): the type of each word, such as ARABIC
    word_ids: np.ndarray  # int32, (token_count,): each token's index in `words`
    bounds: np.ndarray  # (text_count + 1,): text `i` has the tokens `bounds[i]:bounds[i + 1]`
    spans: np.ndarray | None = None  # (token_count, 2): each token's start and end offsets in its original text

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def text_indices(self) -> np.ndarray:
        """The index of the text that contains each token, as an int32 array of shape (token_count,)."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))

    def get_token_indices(self, text_indices: np.ndarray) -> np.ndarray:
        """Return the indices of all tokens of the texts at `text_indices`, concatenated in that order."""
        token_counts = self.bounds[text_indices + 1] - self.bounds[text_indices]
        # For each text: the index of its first token, minus the position of that token in the result.
        shifts = self.bounds[text_indices] + token_counts - np.cumsum(token_counts)
        return np.repeat(shifts, token_counts) + np.arange(token_counts.sum())

    def select(self, text_indices: np.ndarray) -> Tokens:
        """Return the tokens of the texts at `text_indices`, with the same `words` and without `spans`."""
        bounds = _compute_bounds(self.bounds[text_indices + 1] - self.bounds[text_indices])
        return Tokens(self.words, self.types, self.word_ids.take(self.get_token_indices(text_indices)), bounds)

    def find_texts_containing(self, word_ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """Return the sorted indices of the texts that contain any of `word_ids`."""
        word_mask = np.zeros(len(self.words), bool)
        word_mask[np.asarray(word_ids, np.intp)] = True
        text_mask = np.zeros(len(self), bool)
        text_mask[self.text_indices[word_mask.take(self.word_ids)]] = True
        return np.flatnonzero(text_mask)

    def to_word_tuples(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """Return each text as a tuple of strings from `words`, such as stems, which is indexed like `self.words`."""
        tokens = [words[word_id] for word_id in self.word_ids.tolist()]
        return [tuple(tokens[start:end]) for start, end in pairwise(self.bounds.tolist())]

    def as_arrays(self) -> dict[str, np.ndarray]:
        """Return every field except `spans` as named arrays, which NumPy can save without pickling."""
        words = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        return {"words": words, "types": self.types, "ids": self.word_ids, "bounds": self.bounds}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Build tokens from the output of `as_arrays`."""
        joined_words = arrays["words"].tobytes().decode()
        return cls(joined_words.split("\n") if joined_words else [], arrays["types"], arrays["ids"], arrays["bounds"])


class _TokenBatch(NamedTuple):
    """The tokens of a batch of texts, before they are assigned word ids."""

    # One UTF-32 binary value for each token. The first code point of a link or emoticon has its type in the high bits.
    values: pa.Array
    token_counts: np.ndarray  # (text_count,)
    spans: np.ndarray | None  # as in `Tokens`


def tokenise(texts: Sequence[str], *, spans: bool = False) -> Tokens:
    """Tokenise `texts`. If `spans` is true, also compute each token's offsets in its text.

    >>> tokens = tokenise(["مُمْتَاز😍"], spans=True)
    >>> tokens.words, tokens.spans.tolist()
    (['ممتاز', '😍'], [[0, 8], [8, 9]])
    """
    text_batches = list(_iter_batches(texts))
    with ThreadPoolExecutor(2) as pool:  # NumPy releases the GIL for most of this work
        map_batches = pool.map if len(text_batches) > 1 else map
        token_batches = map_batches(partial(_tokenise_batch, with_spans=spans), text_batches)
        batch_values, batch_token_counts, batch_spans = zip(*token_batches, strict=True)
    chunks = pa.chunked_array(batch_values).dictionary_encode().chunks
    words, types = _decode_vocabulary(chunks[-1].dictionary) if chunks else ([], np.zeros(0, np.uint8))
    chunk_word_ids = [
        np.frombuffer(chunk.indices.buffers()[1], np.int32, count=len(chunk), offset=chunk.offset * 4)
        for chunk in chunks
    ]
    return Tokens(
        words,
        types,
        word_ids=np.concatenate([np.zeros(0, np.int32), *chunk_word_ids]),
        bounds=_compute_bounds(np.concatenate(batch_token_counts)),
        spans=np.concatenate(batch_spans) if spans else None,
    )


def concatenate_tokens(shards: Sequence[Tokens]) -> Tokens:
    """Return the tokens of all the texts of `shards`, in order, with one merged vocabulary and without `spans`."""
    words = pa.chunked_array([pa.array(shard.words, pa.large_string()) for shard in shards])
    spellings = words.combine_chunks().dictionary_encode()
    types = np.concatenate([shard.types for shard in shards])
    # The same spelling can have two types, such as emoticon and punctuation, so a word's key combines both.
    encoded_keys = pa.array(spellings.indices.to_numpy().astype(np.int64) * 256 + types).dictionary_encode()
    distinct_keys = encoded_keys.dictionary.to_numpy()
    merged_word_ids = encoded_keys.indices.to_numpy()  # indexed like `words`
    word_offsets = np.cumsum([0, *(len(shard.words) for shard in shards)])
    shard_word_ids = [
        merged_word_ids[offset:].take(shard.word_ids) for offset, shard in zip(word_offsets, shards, strict=False)
    ]
    return Tokens(
        words=spellings.dictionary.take(distinct_keys // 256).to_pylist(),
        types=(distinct_keys % 256).astype(np.uint8),
        word_ids=np.concatenate(shard_word_ids),
        bounds=_compute_bounds(np.concatenate([np.diff(shard.bounds) for shard in shards])),
    )


def is_only_punctuation(text: str) -> bool:
    """Return whether every token of `text` is punctuation. This is also true if it has no tokens."""
    return bool((tokenise([text]).types == PUNCTUATION).all())


def _compute_bounds(lengths: np.ndarray) -> np.ndarray:
    """Return the boundaries of consecutive segments with `lengths`: 0, followed by the cumulative sums."""
    return np.concatenate(([0], np.cumsum(lengths)))


def _iter_batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield consecutive slices of `texts` of about `_CHARACTERS_PER_BATCH` characters. The last may be empty."""
    start = 0
    character_count = 0
    for end, text in enumerate(texts, 1):
        character_count += len(text)
        if character_count > _CHARACTERS_PER_BATCH:
            yield texts[start:end]
            start = end
            character_count = 0
    yield texts[start:]


def _classify_characters(code_points: np.ndarray) -> np.ndarray:
    """Return the type of each of `code_points` as a uint8 array, and cache the types of new code points."""
    types = _type_by_code_point.take(code_points)
    is_unclassified = types == _UNCLASSIFIED
    if not is_unclassified.any():
        return types
    for code_point in np.unique(code_points[is_unclassified]).tolist():
        matches = (character_type for pattern, character_type in _TYPE_PATTERNS if pattern.match(chr(code_point)))
        _type_by_code_point[code_point] = next(matches, PUNCTUATION)
    return _type_by_code_point.take(code_points)


def _tokenise_batch(texts: Sequence[str], with_spans: bool) -> _TokenBatch:
    """Tokenise `texts` as one string, in which each text has a space before and after it."""
    original_code_points = to_code_points(" ".join(["", *texts, ""]))
    text_starts = np.cumsum([1, *(len(text) + 1 for text in texts)])
    original_types = _classify_characters(original_code_points)
    # Remove the marks. `original_indices` maps an index in `code_points` to one in `original_code_points`.
    original_indices = np.flatnonzero(original_types != _MARK)
    code_points = original_code_points.take(original_indices)
    types = original_types.take(original_indices)

    match_starts = _tag_links_and_emoticons(code_points, types)
    joiner_indices = np.flatnonzero(original_code_points == _ZERO_WIDTH_JOINER)
    is_run_start = np.concatenate(([False], types[1:] != types[:-1]))
    is_run_start[match_starts] = True
    is_run_start[_find_missing_spaces(code_points, types)] = True
    is_run_start[_find_emoji_starts(code_points, types, np.searchsorted(original_indices, joiner_indices))] = True

    run_starts = np.flatnonzero(is_run_start)
    is_token = types.take(run_starts[:-1]) != SPACE
    starts = run_starts[:-1][is_token]
    ends = run_starts[1:][is_token]
    byte_offsets = _compute_bounds(ends - starts) * _BYTES_PER_CODE_POINT
    buffers = [None, pa.py_buffer(byte_offsets), pa.py_buffer(code_points[types != SPACE])]
    values = pa.Array.from_buffers(pa.large_binary(), len(starts), buffers)

    original_starts = original_indices.take(starts)
    token_counts = np.diff(np.searchsorted(original_starts, text_starts))
    if not with_spans:
        return _TokenBatch(values, token_counts, None)
    # A span ends at the next character that is not a mark, so it includes the token's trailing marks.
    batch_spans = np.column_stack((original_starts, original_indices.take(ends)))
    return _TokenBatch(values, token_counts, batch_spans - np.repeat(text_starts[:-1], token_counts)[:, None])


def _tag_links_and_emoticons(code_points: np.ndarray, types: np.ndarray) -> list[int]:
    """Set the type of each URL, @mention and emoticon in both arrays, in place, and return their start indices."""
    starts = []
    for match in _LINK_OR_EMOTICON.finditer(from_code_points(code_points)):
        start, end = match.span()
        types[start:end] = _LINK if match[0][0] in "hw@" else _EMOTICON
        # The same characters can be punctuation elsewhere. The type bits make the two different words.
        code_points[start] |= int(types[start]) << _TYPE_SHIFT
        starts.append(start)
    return starts


def _find_missing_spaces(code_points: np.ndarray, types: np.ndarray) -> np.ndarray:
    """Return each index at which two or more Arabic letters follow a teh marbuta.

    Teh marbuta occurs only at the end of a word, so those letters start another word whose space was omitted.
    """
    indices = np.flatnonzero(code_points[:-2] == ord(TEH_MARBUTA)) + 1
    is_elongation = code_points[indices] == ord(TEH_MARBUTA)
    return indices[~is_elongation & (types[indices] == ARABIC) & (types[indices + 1] == ARABIC)]


def _find_emoji_starts(code_points: np.ndarray, types: np.ndarray, joined_indices: np.ndarray) -> np.ndarray:
    """Return the index of each emoji that starts a token.

    Every emoji does, except the second regional indicator of a flag and those at `joined_indices`, which follow a
    zero-width joiner.
    """
    emoji_indices = np.flatnonzero(types == EMOJI)
    emoji = code_points[emoji_indices]
    indicator_indices = emoji_indices[(emoji >= _FIRST_REGIONAL_INDICATOR) & (emoji <= _LAST_REGIONAL_INDICATOR)]
    is_run_start = np.diff(indicator_indices, prepend=-1) > 1
    run_starts = np.maximum.accumulate(np.where(is_run_start, indicator_indices, 0))
    second_indicator_indices = indicator_indices[(indicator_indices - run_starts) % 2 == 1]
    return emoji_indices[~np.isin(emoji_indices, np.concatenate((joined_indices, second_indicator_indices)))]


def _decode_vocabulary(distinct_values: pa.Array) -> tuple[list[str], np.ndarray]:
    """Return the `words` and `types` of `Tokens` for `distinct_values`, which are encoded like `_TokenBatch.values`."""
    _, offset_buffer, data_buffer = distinct_values.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(distinct_values) + 1) // _BYTES_PER_CODE_POINT
    tagged_code_points = np.frombuffer(data_buffer, np.uint32, offsets[-1])
    type_tags = tagged_code_points.take(offsets[:-1]) >> _TYPE_SHIFT
    code_points = tagged_code_points & np.uint32((1 << _TYPE_SHIFT) - 1)

    types = _type_by_code_point.take(code_points.take(offsets[:-1]))
    types[type_tags == _LINK] = FOREIGN
    types[type_tags == _EMOTICON] = EMOJI

    is_line_break = (code_points == ord("\n")) | (code_points == ord("\r"))
    code_points = np.where(is_line_break, np.uint32(ord(LINE_BREAK)), code_points)
    words = from_code_points(np.insert(code_points, offsets[1:-1], ord("\n"))).split("\n")
    for word_id in np.flatnonzero(type_tags == _EMOTICON).tolist():
        words[word_id] = _canonicalise_emoticon(words[word_id])
    return words, types


def _canonicalise_emoticon(emoticon: str) -> str:
    """Return the standard spelling of `emoticon`.

    >>> _canonicalise_emoticon("=-)))"), _canonicalise_emoticon("^^")
    (':)', '^_^')
    """
    if emoticon[0] in "^>*-T":
        return f"{emoticon[0]}_{emoticon[-1]}"
    return "".join(dict.fromkeys(emoticon.replace("-", "").replace("=", ":").lower()))
