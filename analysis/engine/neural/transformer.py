"""Loading and inference of pretrained transformers. A loaded model is shared, so nothing may modify its weights."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch import nn

from analysis.engine.embedding_store import EmbeddingStore, compute_text_digest
from analysis.engine.neural import hub, training
from analysis.engine.neural.training import Examples
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, ignore_progress, scale_progress

TEXTS_PER_CHUNK = 2_000  # tokenised in one call, and saved to the embedding store in one call
_MAX_CHARACTERS_PER_TOKEN = 30  # bounds the prefix of a long text that has to be tokenised
_SAFE_LOADING_OPTIONS = {"local_files_only": True, "trust_remote_code": False}


def read_model_labels(model_files: hub.ModelFiles) -> list[str]:
    """Return a sequence classifier's labels in the order of its logits, or none for any other kind of model."""
    config = model_files.read_json(hub.CONFIG_FILE)
    if not any(str(name).endswith("ForSequenceClassification") for name in config.get("architectures") or ()):
        return []
    label_by_id = config.get("id2label") or {
        str(index): f"LABEL_{index}" for index in range(config.get("num_labels", 2))
    }
    if len(label_by_id) < 2:  # a single output is a regression
        return []
    return [str(label_by_id[label_id]) for label_id in sorted(label_by_id, key=int)]


class Transformer:
    """A frozen pretrained network and its tokeniser. It includes the classification head if `is_classifier` is set.

    Use `load_transformer`, which caches instances and converts the constructor's exceptions to InputError.
    """

    def __init__(self, model_files: hub.ModelFiles, is_classifier: bool) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.files = model_files
        self.uses_cls_pooling = bool(model_files.read_json(hub.POOLING_FILE).get("pooling_mode_cls_token"))
        self.tokeniser = transformers.AutoTokenizer.from_pretrained(model_files.directory, **_SAFE_LOADING_OPTIONS)
        self._tokeniser_lock = threading.Lock()
        model_class = transformers.AutoModelForSequenceClassification if is_classifier else transformers.AutoModel
        self.network, loading_info = model_class.from_pretrained(
            model_files.directory,
            use_safetensors=True,
            attn_implementation="eager",  # the model's config could name a kernel that is downloaded and executed
            dtype=torch.float32,
            output_loading_info=True,
            **_SAFE_LOADING_OPTIONS,
        )
        # transformers initialises missing weights at random. Only a classifier uses those of the pooler.
        if missing_names := [name for name in loading_info["missing_keys"] if is_classifier or "pooler" not in name]:
            raise ValueError(f"the checkpoint has no weights for {min(missing_names)}")
        if self.network.config.is_encoder_decoder or self.tokeniser.pad_token_id is None:
            raise ValueError("the model must be an encoder with a padding token")
        self.network.requires_grad_(False).eval().to(training.get_device())
        # One forward pass makes an incompatible model fail when it is loaded instead of during a run.
        run_forward_pass = self.compute_logits if is_classifier else self.compute_embeddings
        run_forward_pass(self.encode_texts(["نص"], 16))

    def get_token_limit(self, max_tokens: int) -> int:
        """Return `max_tokens`, or the model's own limit on the length of a text if that is lower."""
        position_count = getattr(self.network.config, "max_position_embeddings", max_tokens + 2)
        # RoBERTa models reserve two of their positions.
        return min(max_tokens, self.tokeniser.model_max_length, position_count - 2)

    def encode_texts(self, texts: Sequence[str], max_tokens: int) -> Examples:
        """Return the int32 token ids of each of `texts`, truncated to `get_token_limit(max_tokens)`."""
        token_limit = self.get_token_limit(max_tokens)
        examples: list[np.ndarray] = []
        for chunk in batched(texts, TEXTS_PER_CHUNK, strict=False):
            prefixes = [text[: max_tokens * _MAX_CHARACTERS_PER_TOKEN] for text in chunk]
            with self._tokeniser_lock:  # a call stores its `max_length` in the tokeniser, which other threads share
                encoding = self.tokeniser(prefixes, truncation=True, max_length=token_limit)
            examples += [np.array(token_ids, np.int32) for token_ids in encoding["input_ids"]]
        return examples

    def _run_network(self, network: nn.Module, examples: Examples) -> tuple[Any, torch.Tensor]:
        """Return the ModelOutput of `network` for the padded `examples`, and a mask that is false at the padding."""
        token_ids, mask = training.pad_examples(examples, self.tokeniser.pad_token_id)
        return network(input_ids=token_ids, attention_mask=mask.long()), mask

    def compute_logits(self, examples: Examples) -> torch.Tensor:
        """Return a classifier's logits for `examples`, of shape (text_count, label_count)."""
        output, _mask = self._run_network(self.network, examples)
        return output.logits

    def compute_embeddings(self, examples: Examples, network: nn.Module | None = None) -> torch.Tensor:
        """Return the embeddings of `examples`, of shape (text_count, hidden_size).

        Each is the mean of a text's states in the last layer, or its first token's if the model specifies CLS pooling.
        `network` is a fine-tuned copy to use in place of the pretrained network.
        """
        output, mask = self._run_network(network or self.network, examples)
        states = output.last_hidden_state
        if self.uses_cls_pooling:
            return states[:, 0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


@lru_cache(maxsize=2)
def load_transformer(model_files: hub.ModelFiles, is_classifier: bool, /) -> Transformer:
    """Return the cached model in `model_files`, as a sequence classifier if `is_classifier` is set, or as an encoder.

    Raise InputError if it cannot be loaded in that form.
    """
    name = model_files.name
    try:
        if not is_classifier or read_model_labels(model_files):
            return Transformer(model_files, is_classifier)
    except InputError:
        raise
    except Exception as error:  # third-party files can cause any exception
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(_("%(name)s could not be loaded: %(cause)s"), name=name, cause=cause) from error
    raise InputError(_("%(name)s is not a classifier. Use it for fine-tuning or for embeddings."), name=name)


def embed_texts(
    model_files: hub.ModelFiles,
    texts: Sequence[str],
    max_tokens: int,
    embedding_store: EmbeddingStore,
    progress: Progress = ignore_progress,
) -> np.ndarray:
    """Return the float32 embeddings of the first `max_tokens` tokens of `texts`, of shape (text_count, hidden_size).

    The model is loaded only if `embedding_store` lacks an embedding, and new embeddings are saved there. They are first
    rounded to the store's float16, so that results do not depend on whether they were cached.
    """
    digests = [compute_text_digest(text, max_tokens) for text in texts]
    text_by_digest = dict(zip(digests, texts, strict=True))
    vector_by_digest = dict(embedding_store.load_embeddings(model_files.version, text_by_digest.keys()))
    missing_digests = [digest for digest in text_by_digest if digest not in vector_by_digest]
    missing_count = len(missing_digests)
    for start in range(0, missing_count, TEXTS_PER_CHUNK):
        chunk = missing_digests[start : start + TEXTS_PER_CHUNK]
        chunk_progress = scale_progress(progress, start / missing_count, (start + len(chunk)) / missing_count)
        encoder = load_transformer(model_files, False)
        examples = encoder.encode_texts([text_by_digest[digest] for digest in chunk], max_tokens)
        vectors = training.run_inference(encoder.compute_embeddings, examples, chunk_progress).astype(np.float16)
        embedding_store.save_embeddings(model_files.version, chunk, vectors)
        vector_by_digest.update(zip(chunk, vectors, strict=True))
    return np.array([vector_by_digest[digest] for digest in digests], np.float32)
