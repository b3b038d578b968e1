"""The `run_<method>` function of each neural method.

`Method.runner` names these functions, and their keyword parameters are the names of the method's settings.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

import numpy as np

from analysis.engine.contract import MethodInput, MethodResult
from analysis.engine.learning.validation import SplitSettings, ValidationRunner, build_method_result
from analysis.engine.neural import extra, hub, model_cards, training, transformer
from analysis.engine.neural.base import NetworkClassifier
from analysis.engine.neural.embedded import EmbeddedClassifier
from analysis.engine.neural.finetuning import FinetunedClassifier
from analysis.engine.neural.label_mapping import build_label_mapping, get_class_polarities
from analysis.engine.neural.lstm import TermLstmClassifier, Word2VecLstmClassifier
from analysis.engine.neural.pretrained import PretrainedClassifier
from analysis.engine.neural.training import History
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress, scale_progress
from lexicon.entries import compute_fingerprint

_REPORT_INTERVAL_SECONDS = 2  # the minimum time between saves of a partial training history
_TRAINING_FRACTION = 0.95  # of a fold's progress; the rest is prediction


class FoldResult(TypedDict):
    """The result of one split, as a checkpoint stores it."""

    chances: list[list[float]]  # the class probabilities of each test text
    history: History


def _complete_report(
    result: MethodResult,
    method_input: MethodInput,
    model_files: hub.ModelFiles | None = None,
    warnings: Sequence[Message] = (),
) -> MethodResult:
    """Add the "cautions" and the package "versions" to the report of `result`, and return `result`.

    The cautions are any overlap warning for the pretrained model in `model_files`, followed by `warnings`.
    """
    packages: Sequence[str] = extra.LSTM_PACKAGES
    if model_files:
        packages = extra.TRANSFORMER_PACKAGES
        source_names, duplicate_keys = method_input.source_names, method_input.duplicate_keys
        warnings = [*model_cards.build_overlap_warnings(model_files, source_names, duplicate_keys), *warnings]
    result.report |= {
        "cautions": [warning.as_json() for warning in warnings],
        "versions": extra.get_package_versions(packages) | {"device": training.get_device().type},
    }
    return result


def _build_truncation_warnings(model: transformer.Transformer, texts: Sequence[str], max_tokens: int) -> list[Message]:
    """Return one warning that counts the `texts` that reach the token limit of `model`, or none if no text does."""
    token_limit = model.get_token_limit(max_tokens)
    truncated_count = sum(len(example) >= token_limit for example in model.encode_texts(texts, max_tokens))
    if not truncated_count:
        return []
    template = _("Reviews truncated at the token limit (%(limit)s): %(size)s of %(all)s.")
    return [Message(template, {"limit": token_limit, "size": f"{truncated_count:,}", "all": f"{len(texts):,}"})]


def _evaluate_network(runner: ValidationRunner, model: NetworkClassifier) -> MethodResult:
    """Train and test `model` on each split of `runner`, and report each split's history under "training".

    The splits run serially, because PyTorch uses every core. Each result is saved in the checkpoint, so a resumed run
    continues at the first unfinished split.
    """
    method_input, class_indices = runner.method_input, runner.class_indices
    checkpoint = method_input.checkpoint
    texts = np.array(method_input.load_texts(), object)
    completed_histories: list[History] = []
    last_report_time = 0.0

    def evaluate_split(train_indices: np.ndarray, test_indices: np.ndarray, progress: Progress) -> FoldResult:
        reported_length = 0

        def report_training(fraction: float, history: History) -> None:
            nonlocal reported_length, last_report_time
            progress(_TRAINING_FRACTION * fraction)
            if len(history) > reported_length and time.monotonic() - last_report_time > _REPORT_INTERVAL_SECONDS:
                reported_length = len(history)
                last_report_time = time.monotonic()
                checkpoint.save(checkpoint.steps, {"training": [*completed_histories, history]})

        model.fit(texts[train_indices], class_indices[train_indices], report_training)
        prediction_progress = scale_progress(progress, _TRAINING_FRACTION, 1)
        batch = model.predict_texts(texts[test_indices].tolist(), progress=prediction_progress)
        return {"chances": batch.probabilities.round(6).tolist(), "history": model.history_}

    # The fingerprint invalidates a checkpoint if the labels, the texts or the splits have changed.
    test_sets = [test_indices.tolist() for _train_indices, test_indices in runner.splits]
    fingerprint = compute_fingerprint([class_indices.tolist(), method_input.duplicate_keys.tolist(), test_sets])
    probabilities = np.zeros((len(texts), len(method_input.classes)))
    split_count = len(runner.splits)
    for index, (train_indices, test_indices) in enumerate(runner.splits):
        key = f"{fingerprint} {index}"
        if key not in checkpoint.steps:
            split_progress = scale_progress(method_input.progress, index / split_count, (index + 1) / split_count)
            checkpoint.steps[key] = evaluate_split(train_indices, test_indices, split_progress)
            checkpoint.save(checkpoint.steps, {"training": [*completed_histories, model.history_]})
        fold_result: FoldResult = checkpoint.steps[key]
        probabilities[test_indices] = fold_result["chances"]
        completed_histories.append(fold_result["history"])
    result = build_method_result(model, method_input.classes, probabilities)
    result.report["training"] = completed_histories
    return result


def run_w2v_lstm(method_input: MethodInput, **split_settings: Unpack[SplitSettings]) -> MethodResult:
    """Evaluate an LSTM on Word2Vec vectors."""
    return _run_lstm(method_input, Word2VecLstmClassifier, split_settings)


def run_vw_lstm(method_input: MethodInput, **split_settings: Unpack[SplitSettings]) -> MethodResult:
    """Evaluate an LSTM on the term vector."""
    return _run_lstm(method_input, TermLstmClassifier, split_settings)


def _run_lstm(
    method_input: MethodInput, estimator_class: type[NetworkClassifier], split_settings: SplitSettings
) -> MethodResult:
    matcher = method_input.matcher
    model = estimator_class(lexicon=matcher.snapshot, preset=matcher.preset, seed=method_input.seed)
    result = _evaluate_network(ValidationRunner(method_input, **split_settings), model)
    return _complete_report(result, method_input)


def run_finetuned(
    method_input: MethodInput,
    *,
    base_model: str,
    epochs: int,
    learning_rate: float | str,
    layers: int,
    max_tokens: int,
    **split_settings: Unpack[SplitSettings],
) -> MethodResult:
    """Fine-tune and evaluate `base_model` on each split. Raise InputError if that model is not allowed."""
    runner = ValidationRunner(method_input, **split_settings)
    method_input.embedding_store.require_allowed_model(base_model)
    model_files = hub.fetch_model(base_model, method_input.progress)
    model = FinetunedClassifier(
        base_model=model_files.versioned_name,
        epochs=epochs,
        learning_rate=learning_rate,
        layers=layers,
        max_tokens=max_tokens,
        seed=method_input.seed,
    )
    encoder = transformer.load_transformer(model_files, False)
    warnings = _build_truncation_warnings(encoder, method_input.load_texts(), max_tokens)
    return _complete_report(_evaluate_network(runner, model), method_input, model_files, warnings)


def run_embedded(
    method_input: MethodInput,
    *,
    encoder: str,
    max_tokens: int,
    lexicon_features: bool,
    **split_settings: Unpack[SplitSettings],
) -> MethodResult:
    """Evaluate the method `best` with the embeddings of `encoder`. Raise InputError if that model is not allowed."""
    progress = method_input.progress
    model = EmbeddedClassifier(
        encoder=encoder,
        max_tokens=max_tokens,
        lexicon_features=lexicon_features,
        embedding_store=method_input.embedding_store,
        seed=method_input.seed,
    )
    runner = ValidationRunner(method_input, **split_settings)
    texts = method_input.load_texts()
    method_input.embedding_store.require_allowed_model(encoder)
    model.fetch_encoder(progress)
    # No split contains an unlabelled text, so each is replaced by "", which is embedded only once.
    labelled_texts = [text if label else "" for text, label in zip(texts, method_input.labels.tolist(), strict=True)]
    analysed_texts = replace(method_input.analysed_texts, texts=labelled_texts)
    columns = model.extract_features(analysed_texts, scale_progress(progress, 0, 0.8))
    result = runner.evaluate_model(model, columns, scale_progress(progress, 0.8, 1))
    return _complete_report(result, method_input, model.encoder_files_)


def run_pretrained(method_input: MethodInput, *, pretrained: str, model_labels: str, max_tokens: int) -> MethodResult:
    """Predict every text with the classifier `pretrained`, and report its label mapping under "mapping".

    `model_labels` has "label=class" pairs. Raise InputError if the model is not allowed or the mapping is invalid.
    """
    model = PretrainedClassifier(pretrained=pretrained, max_tokens=max_tokens, seed=method_input.seed)
    method_input.embedding_store.require_allowed_model(pretrained)
    class_polarities = get_class_polarities(method_input.labels, method_input.true_signs)
    mapping = build_label_mapping(model.load_model(method_input.progress), class_polarities, model_labels)
    texts = method_input.load_texts()
    model.set_params(pretrained=model.transformer_.files.versioned_name, model_labels=mapping)
    model.fit([], method_input.classes)
    classes = model.classes_.tolist()
    probabilities = model.predict_texts(texts, progress=method_input.progress).probabilities
    result = build_method_result(model, classes, probabilities)
    result.classes = classes
    result.report["mapping"] = [[label, class_name] for label, class_name in mapping.items()]
    warnings = _build_truncation_warnings(model.transformer_, texts, max_tokens)
    if unmapped_classes := sorted(set(classes) - set(mapping.values())):
        template = _("None of the model’s labels maps to %(classes)s, so every such review counts as an error.")
        warnings.append(Message(template, {"classes": ", ".join(unmapped_classes)}))
    return _complete_report(result, method_input, model.transformer_.files, warnings)
