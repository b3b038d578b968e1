"""The method `embedded`, which adds a linear model on each text's sentence embedding to the stack of `best`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, override

from sklearn.utils.validation import check_is_fitted

from analysis.engine import settings
from analysis.engine.embedding_store import EmbeddingStore
from analysis.engine.learning.base import LexiconSource, PredictionBatch, validate_texts
from analysis.engine.learning.best import BestClassifier
from analysis.engine.learning.columns import FeatureColumns
from analysis.engine.neural import hub, transformer
from analysis.engine.neural.training import TrainingCallback, ignore_training_progress
from analysis.engine.presets import Preset
from analysis.engine.scoring.analysed_texts import AnalysedTexts
from arsa_site.core.progress import Progress, ignore_progress

MIN_TEXTS_TO_CACHE = 20  # a smaller batch is interactive input, which does not justify a cache file


class EmbeddedClassifier(BestClassifier):
    """A BestClassifier that also uses the embedding of each text's first `max_tokens` tokens.

    `encoder` is a Hugging Face model name or a directory. `embedding_store` caches the embeddings, if there is one.
    """

    def __init__(
        self,
        *,
        encoder: str = settings.ENCODER.default,
        max_tokens: int = settings.MAX_TOKENS.default,
        lexicon_features: bool = True,
        embedding_store: EmbeddingStore | None = None,
        lexicon: LexiconSource = None,
        preset: Preset | str = "standard",
        seed: int = 0,
    ) -> None:
        super().__init__(lexicon_features=lexicon_features, lexicon=lexicon, preset=preset, seed=seed)
        self.encoder = encoder
        self.max_tokens = max_tokens
        self.embedding_store = embedding_store

    def fetch_encoder(self, progress: Progress = ignore_progress) -> None:
        """Download or locate the files of `encoder`, and set `encoder_files_`, which `extract_features` needs."""
        self.encoder_files_ = hub.fetch_model(self.encoder, progress)

    def _find_cache(self, texts: Sequence[str]) -> EmbeddingStore | None:
        """Return the store that caches the embeddings of `texts`, or None if there is none or they are too few."""
        return self.embedding_store if len(texts) >= MIN_TEXTS_TO_CACHE else None

    def _warm_cache(self, texts: Sequence[str], progress: Progress) -> None:
        """Embed `texts` in advance if they will be cached, so that this slow step reports progress and can stop."""
        if cache := self._find_cache(texts):
            transformer.embed_texts(self.encoder_files_, texts, self.max_tokens, cache, progress)

    @override
    def extract_features(self, analysed_texts: AnalysedTexts, progress: Progress = ignore_progress) -> FeatureColumns:
        """Return the columns of BestClassifier, followed by the embeddings of `analysed_texts.texts`."""
        texts = analysed_texts.texts
        store = self._find_cache(texts) or EmbeddingStore()
        embeddings = transformer.embed_texts(self.encoder_files_, texts, self.max_tokens, store, progress)
        return FeatureColumns.concatenate(
            super().extract_features(analysed_texts), FeatureColumns.from_embeddings(analysed_texts.tokens, embeddings)
        )

    @override
    def fit(self, X: Iterable[str], y: Iterable[Any], callback: TrainingCallback = ignore_training_progress) -> Self:
        """Train on the texts `X` and their labels `y`. `callback` receives the progress of caching their embeddings."""
        texts = validate_texts(X)
        self.fetch_encoder(lambda _fraction: callback(0, []))
        self._warm_cache(texts, lambda fraction: callback(fraction, []))
        return super().fit(texts, y)

    @override
    def predict_texts(
        self, texts: Sequence[str], *, explain: bool = False, progress: Progress = ignore_progress
    ) -> PredictionBatch:
        check_is_fitted(self)
        self._warm_cache(texts, progress)
        return super().predict_texts(texts, explain=explain)

    @override
    def get_settings(self) -> dict[str, Any]:
        """Return the settings, with `encoder` pinned to its version once it has been fetched."""
        values = super().get_settings()
        if hasattr(self, "encoder_files_"):
            values["encoder"] = self.encoder_files_.versioned_name
        return values

    @override
    def set_fitted_state(self, state: Mapping[str, Any]) -> None:
        self.fetch_encoder()
        super().set_fitted_state(state)
