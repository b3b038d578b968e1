"""The command `arsa evaluate`, which measures a method on a file of labelled reviews."""

import json
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Mapping
from pathlib import Path
from typing import Any, override

import numpy as np
from django.core.management import CommandError

from analysis.engine.evaluation.evaluator import Evaluation, build_method_input, matches_recipe, resolve_preset
from analysis.engine.methods import DEFAULT_METHOD, METHODS, SETTINGS, Method
from analysis.engine.neural import extra
from analysis.engine.papers.recipes import RECIPES, Recipe
from analysis.engine.scoring.matching import Matcher
from analysis.engine.settings import MODEL_SETTINGS, Setting
from analysis.management import inputs
from analysis.management.labelled_reviews import LabelledReview, read_labelled_reviews
from analysis.management.summary import EvaluateResult, format_summary
from analysis.model_registry.embeddings import FileEmbeddingStore
from analysis.models import MAX_SEED
from arsa_site.core.messages import Message
from arsa_site.management import base
from arsa_site.tables.writer import write_atomically


def _format_option_name(setting_name: str) -> str:
    return f"--{setting_name.replace('_', '-')}"


def _build_argument_options(setting: Setting) -> dict[str, Any]:
    """Return the keyword arguments of `add_argument` that parse a value of `setting`. Choices ignore case."""
    if isinstance(setting.default, bool):
        return {"action": BooleanOptionalAction}
    if setting.is_text:
        return {"metavar": "NAME_OR_DIRECTORY" if setting in MODEL_SETTINGS else "LABEL=CLASS,..."}
    if not setting.choices:
        return {"type": int}
    choice_by_lowercase = {choice.lower(): choice for choice in setting.choices}

    def parse_choices(text: str) -> str | list[str]:
        parts = text.split(",") if setting.is_multiple_choice else [text]
        names = dict.fromkeys(part.strip().lower() for part in parts)  # removes duplicates, and preserves the order
        if not names.keys() <= choice_by_lowercase.keys():
            raise ArgumentTypeError(f"invalid choice: {text} (choose from {', '.join(choice_by_lowercase.values())})")
        choices = [choice_by_lowercase[name] for name in names]
        return choices if setting.is_multiple_choice else choices[0]

    return {"type": parse_choices, "metavar": "{" + ",".join(setting.choices) + "}"}


def _validate_bounds(settings: Mapping[str, Any], seed: int) -> None:
    """Raise CommandError if an integer in `settings`, or `seed`, is out of range."""
    for name, value in {**settings, "seed": seed}.items():
        bounds = (0, MAX_SEED) if name == "seed" else SETTINGS[name].bounds
        if bounds and not bounds[0] <= value <= bounds[1]:
            raise CommandError(f"{_format_option_name(name)} must be from {bounds[0]} to {bounds[1]}, got {value}.")


def _validate_model_path(model_path: Path, method: Method, input_paths: list[Path]) -> None:
    """Raise CommandError if `method` has no model to save, or if `model_path` is one of `input_paths`."""
    if not method.is_trained:
        raise CommandError(
            f"--save-model requires a trained method, got {method.name}. Use `arsa score` to apply a lexicon."
        )
    if model_path.resolve() in {path.resolve() for path in input_paths}:
        raise CommandError(f"--save-model {model_path} is an input file, and would be overwritten.")


class Command(base.Command):
    help = "Evaluate a method on a file of labelled reviews."

    @override
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a table of labelled reviews")
        method_group = parser.add_mutually_exclusive_group()
        method_group.add_argument("--method", choices=list(METHODS), help=f"default: {DEFAULT_METHOD}")
        method_group.add_argument(
            "--recipe", choices=list(RECIPES), help="use a paper's settings, and compare with its published metrics"
        )
        inputs.add_scoring_arguments(parser)
        parser.add_argument(
            "--label-column", default="", metavar="NAME", help="the label column's name, or its number from 1"
        )
        parser.add_argument(
            "--label-map", default="", metavar="A=positive,B=negative", help="the polarity that each label maps to"
        )
        parser.add_argument("--labels", default="", metavar="A,B", help="include only these classes")
        split_group = parser.add_mutually_exclusive_group()
        split_group.add_argument(
            "--test", type=Path, metavar="FILE", help="train on the first file, and test on this file"
        )
        split_group.add_argument(
            "--split-column", default="", metavar="NAME", help='test on the rows that have "test" in this column'
        )
        for name, setting in SETTINGS.items():
            default = ",".join(setting.default) if setting.is_multiple_choice else setting.default
            parser.add_argument(
                _format_option_name(name),
                help=f"{setting.label} (default: {default})" if default != "" else setting.label,
                **_build_argument_options(setting),
            )
        parser.add_argument("--seed", type=int, default=0, help="the random seed (default: 0)")
        parser.add_argument(
            "--save-model", type=Path, metavar="OUT", help="train and save a model for `arsa score --model`"
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="print the full result as JSON")

    @override
    def handle(self, *args: Any, file: Path, seed: int, as_json: bool, save_model: Path | None, **options: Any) -> None:
        recipe = RECIPES.get(options["recipe"])
        method = METHODS[recipe.method if recipe else options["method"] or DEFAULT_METHOD]
        explicit_options = {name: value for name, value in options.items() if value is not None}
        settings = method.resolve_settings({**(recipe.settings if recipe else {}), **explicit_options})
        input_paths = [path for path in (file, options["test"]) if path]
        _validate_bounds(settings, seed)
        self.print_notes(
            f"Ignored {_format_option_name(name)}: the method {method.name} has no such setting."
            for name in SETTINGS
            if name in explicit_options and name not in settings
        )
        if method.is_neural:
            extra.require_packages(method.required_packages)
        if save_model:
            _validate_model_path(save_model, method, input_paths)
        matcher = self._load_matcher(method, settings, recipe, options)

        reviews = self._read_reviews(file, method, options)
        texts = [review.text for review in reviews]
        has_predefined_split = method.needs_labels and (options["test"] or options["split_column"])
        with base.add_error_prefix(file), self.show_progress_bar() as progress:
            method_input = build_method_input(
                texts,
                np.array([review.label for review in reviews]),
                matcher,
                seed=seed,
                progress=progress,
                test_mask=np.array([review.is_test for review in reviews]) if has_predefined_split else None,
                source_names=[name for path in input_paths for name in (path.stem, path.parent.name)],
                embedding_store=FileEmbeddingStore(),
            )
            evaluation = Evaluation.run_method(method, settings, method_input)

        if recipe and not matches_recipe(recipe, settings, matcher.preset, bool(has_predefined_split)):
            self.print_notes(
                [f"The settings differ from those of the recipe {recipe.name}, so the paper's metrics are omitted."]
            )
            recipe = None
        result = self._build_result(evaluation, method, settings, recipe)
        self.print_notes(result.get("cautions", ()))
        self.stdout.write(json.dumps(result, ensure_ascii=False, indent=1) if as_json else format_summary(result))
        if save_model:
            self._save_model(save_model, evaluation, texts)

    def _load_matcher(
        self, method: Method, settings: Mapping[str, Any], recipe: Recipe | None, options: Mapping[str, Any]
    ) -> Matcher:
        """Return the matcher for `options`. The preset defaults to the recipe's, and `method` can override it."""
        preset_name = options["preset"] or (recipe.preset if recipe else None)
        matcher = inputs.load_matcher({**options, "preset": preset_name}, self)
        preset = resolve_preset(method, settings, matcher.preset)
        if preset == matcher.preset:
            return matcher
        self.print_notes(
            f"Ignored --{name}: the method {method.name} uses the preset {preset.name}."
            for name in ("preset", "stemmer", "without")
            if options[name]
        )
        return Matcher(matcher.snapshot, preset)

    def _read_reviews(self, path: Path, method: Method, options: Mapping[str, Any]) -> list[LabelledReview]:
        """Return the reviews in `path` and in any --test file.

        If there is a predefined test set and `method` needs no labels to train on, return only the test set.
        """
        polarity_by_label: dict[str, str] = {}

        def read_file(file_path: Path) -> list[LabelledReview]:
            with base.add_error_prefix(file_path):
                return read_labelled_reviews(
                    file_path, options, self, polarity_by_label, allow_any_class=method.is_trained
                )

        reviews = read_file(path)
        if options["test"]:
            reviews += [review._replace(is_test=True) for review in read_file(options["test"])]
        test_reviews = [review for review in reviews if review.is_test]
        if options["split_column"] and not test_reviews:
            raise CommandError(f'{path}: No labelled row has the value "test" in the column {options["split_column"]}.')
        return reviews if method.needs_labels else test_reviews or reviews

    @staticmethod
    def _build_result(
        evaluation: Evaluation, method: Method, settings: Mapping[str, Any], recipe: Recipe | None
    ) -> EvaluateResult:
        """Return the object that --json prints: the inputs, followed by the keys of the metrics and of the report."""
        method_input = evaluation.method_input
        if method_input.test_mask is not None:
            settings = {**settings, "validation": "given"}
        result: EvaluateResult = {
            "method": method.name,
            "preset": method_input.matcher.preset.name,
            "settings": settings,
            "seed": method_input.seed,
            **evaluation.compute_metrics(),
            "left_out": evaluation.count_exclusions(method.needs_labels),
            **evaluation.build_report(),
        }
        result.pop("plots", None)
        if "cautions" in result:
            result["cautions"] = [str(Message.from_json(caution)) for caution in result["cautions"]]
        if recipe:
            result["beside_paper"] = recipe.compare_with_paper(result)
        return result

    def _save_model(self, path: Path, evaluation: Evaluation, texts: list[str]) -> None:
        """Train the evaluated model on all `texts` outside the predefined test set, and write it to `path`."""
        from analysis.engine.stored_models import StoredModel  # imports scikit-learn, which is slow

        method_input = evaluation.method_input
        test_mask = method_input.test_mask
        training_indices = np.arange(len(texts)) if test_mask is None else np.flatnonzero(~test_mask)
        with self.show_progress_bar() as progress:
            model = StoredModel.train(
                evaluation.result.report["model"],
                method_input.matcher,
                [texts[index] for index in training_indices.tolist()],
                method_input.labels[training_indices],
                method_input.duplicate_keys[training_indices],
                method_input.embedding_store,
                progress,
            )
        with write_atomically(path) as model_file:
            model_file.write(model.to_bytes())
        detail = f" trained on {len(training_indices):,} reviews" if model.classifier.uses_training_texts else ""
        self.print_notes([f"Saved a model{detail} as {path}."])
