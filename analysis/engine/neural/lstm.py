"""The feature reduction paper's two networks: an LSTM on Word2Vec vectors, and an LSTM on the term vector.

The paper specifies Word2Vec's sizes, Xavier initialisation, Adam, tanh and softmax. The other constants were tuned on
MASC political and a part of MASC main.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, override

import numpy as np
import torch
from torch import nn

from analysis.engine.learning.base import NO_USABLE_WORDS_MESSAGE, FeatureLayout
from analysis.engine.learning.columns import FeatureColumns
from analysis.engine.learning.predictors.state import State
from analysis.engine.learning.reduction import TermClassifier
from analysis.engine.neural.base import NetworkClassifier
from analysis.engine.neural.training import Examples, Schedule, get_device, pad_examples
from analysis.engine.neural.word2vec import encode_corpus, train_word_vectors
from arsa_site.core.errors import InputError
from arsa_site.core.progress import Progress

WORD_VECTOR_SIZE = 300
WINDOW = 10
MIN_WORD_COUNT = 6
# Word2Vec trains for as many epochs as process TARGET_TOKEN_COUNT tokens, within WORD2VEC_EPOCH_RANGE.
TARGET_TOKEN_COUNT = 1_000_000
WORD2VEC_EPOCH_RANGE = (5, 30)
HIDDEN_SIZE = 64
DROPOUT = 0.3
MAX_SEQUENCE_LENGTH = 200  # words
SCHEDULE = Schedule(epochs=30, learning_rate=0.003, batch_size=32, patience=3)


class Lstm(nn.Module):
    """An LSTM layer with a linear head on the mean of its states. A subclass converts examples to input vectors."""

    def __init__(self, input_size: int, class_count: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, HIDDEN_SIZE, batch_first=True)
        self.head = nn.Linear(HIDDEN_SIZE, class_count)
        self.dropout = nn.Dropout(DROPOUT)
        for parameter in self.parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter)
            else:
                nn.init.zeros_(parameter)

    def compute_logits(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Return logits of shape (text_count, class_count) for `inputs` of shape (text_count, length, input_size).

        `mask` has the shape (text_count, length), and is 0 at padding. The logits of an empty text are the biases.
        """
        states = self.lstm(inputs)[0] * mask[..., None]
        mean_states = states.sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
        return self.head(self.dropout(mean_states))


class WordLstm(Lstm):
    """An LSTM whose examples are row indices into the frozen `word_vectors`, of shape (word_count, input_size)."""

    def __init__(self, word_vectors: np.ndarray, class_count: int) -> None:
        super().__init__(word_vectors.shape[1], class_count)
        self.embedding = nn.Embedding.from_pretrained(torch.from_numpy(word_vectors))

    def forward(self, examples: Examples) -> torch.Tensor:
        word_indices, mask = pad_examples(examples)
        return self.compute_logits(self.embedding(word_indices), mask)


class TermLstm(Lstm):
    """An LSTM on the term vector, which has no order and is therefore a single time step.

    An example repeats each column's index as many times as the column's count.
    """

    def forward(self, examples: Examples) -> torch.Tensor:
        counts = np.array([np.bincount(example, minlength=self.lstm.input_size) for example in examples], np.float32)
        inputs = torch.from_numpy(counts).to(get_device())[:, None]
        return self.compute_logits(inputs, torch.ones_like(inputs[..., 0]))


class Word2VecLstmClassifier(NetworkClassifier):
    """An LSTM on Word2Vec vectors that are learnt from the training texts alone, and then frozen.

    Fitting sets the vocabulary `words_`, and its `vectors_`, of shape (word_count, WORD_VECTOR_SIZE).
    """

    preparation_fraction = 0.25

    def _tokenise_texts(self, texts: Sequence[str]) -> list[tuple[str, ...]]:
        """Return the normalised spellings of each text's tokens."""
        analysed_texts = self.analyse_texts(texts)
        return analysed_texts.tokens.to_word_tuples(analysed_texts.spellings)

    @override
    def prepare_inputs(self, texts: list[str], progress: Progress) -> None:
        """Train Word2Vec on `texts`. Raise InputError if fewer than two words occur MIN_WORD_COUNT times."""
        sentences = self._tokenise_texts(texts)
        corpus = encode_corpus(sentences, MIN_WORD_COUNT)
        if len(corpus.words) < 2:
            raise InputError(NO_USABLE_WORDS_MESSAGE)
        epoch_count = int(np.clip(TARGET_TOKEN_COUNT // sum(map(len, sentences)), *WORD2VEC_EPOCH_RANGE))
        vectors = train_word_vectors(
            corpus,
            dimension_count=WORD_VECTOR_SIZE,
            window=WINDOW,
            epoch_count=epoch_count,
            seed=self.seed,
            progress=progress,
        )
        vectors -= vectors.mean(0)  # a small corpus gives all its vectors a large common component
        self.words_ = corpus.words
        self.vectors_ = vectors / np.linalg.norm(vectors, axis=1).mean()

    @override
    def encode_texts(self, texts: Sequence[str]) -> Examples:
        """Return each text's first MAX_SEQUENCE_LENGTH known words, as indices into `words_`."""
        index_by_word = {word: index for index, word in enumerate(self.words_)}
        examples = []
        for sentence in self._tokenise_texts(texts):
            word_indices = [index_by_word[word] for word in sentence if word in index_by_word]
            examples.append(np.array(word_indices[:MAX_SEQUENCE_LENGTH], np.int64))
        return examples

    @override
    def build_network(self) -> nn.Module:
        return WordLstm(self.vectors_, len(self.classes_))

    @override
    def get_schedule(self) -> Schedule:
        return SCHEDULE

    @override
    def get_fitted_state(self) -> State:
        return super().get_fitted_state() | {"feature_names": self.words_, "word_vectors": self.vectors_}

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        self.words_ = state["feature_names"]
        self.vectors_ = state["word_vectors"]
        super().set_fitted_state(state)


class TermLstmClassifier(NetworkClassifier):
    """An LSTM on the term vector of TermClassifier: the count of each lexicon term, and four totals."""

    def _extract_term_vectors(self, texts: Sequence[str]) -> FeatureColumns:
        return TermClassifier().extract_features(self.analyse_texts(texts))

    @override
    def prepare_inputs(self, texts: list[str], progress: Progress) -> None:
        """Set `feature_names_` and `feature_kinds_` to the totals and the terms that occur in `texts`."""
        layout = FeatureLayout.from_training_rows(self._extract_term_vectors(texts), np.arange(len(texts)))
        self.feature_names_ = layout.names
        self.feature_kinds_ = layout.kinds

    @override
    def encode_texts(self, texts: Sequence[str]) -> Examples:
        """Return each text's indices into `feature_names_`, each repeated as many times as its feature occurs."""
        columns = self._extract_term_vectors(texts)
        counts = columns.counts @ columns.build_alignment_matrix(self.feature_kinds_, self.feature_names_)
        repetitions = counts.data.round().astype(np.int64)
        return [np.repeat(counts.indices[start:end], repetitions[start:end]) for start, end in pairwise(counts.indptr)]

    @override
    def build_network(self) -> nn.Module:
        return TermLstm(len(self.feature_names_), len(self.classes_))

    @override
    def get_schedule(self) -> Schedule:
        return SCHEDULE._replace(group_by_length=False)  # a single time step needs no padding

    @override
    def get_fitted_state(self) -> State:
        features = {"feature_names": self.feature_names_.tolist(), "feature_kinds": self.feature_kinds_}
        return super().get_fitted_state() | features

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        self.feature_names_ = np.array(state["feature_names"], object)
        self.feature_kinds_ = state["feature_kinds"]
        super().set_fitted_state(state)
