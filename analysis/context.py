"""The scoring context: the dataset, lexicon and preset that live metrics and edit previews are computed for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from django.db.models import QuerySet

from analysis.corpus import Corpus, get_corpus
from analysis.engine.evaluation.metrics import BinaryMetrics, compute_binary_metrics
from analysis.engine.presets import PRESETS, STANDARD, Preset
from analysis.engine.scoring.incremental import DEFAULT_ZERO_RULE, Impact, ScoredTexts, predict_signs
from analysis.engine.scoring.matching import Matcher
from analysis.models import DomainLexicon, Run, SavedPreset
from annotation.models import Dataset
from arsa_site.accounts.models import User
from arsa_site.core.cache import LRUCache
from arsa_site.db.locks import acquire_write_lock
from arsa_site.db.unique_names import generate_unique_name
from lexicon.edits import Edit
from lexicon.entries import Entry
from lexicon.models import Lexicon, LexiconRevisions, as_lexicon_revisions
from lexicon.services import change_sets, revisions
from lexicon.services.builtin_lexicons import get_default_lexicon
from lexicon.services.workbench import Workbench

_UNSAVED_LEXICON_REVISION = (0, 0)  # the (lexicon id, revision) of a child lexicon that does not exist yet

_matcher_cache: LRUCache[Matcher] = LRUCache(6)
_scored_texts_cache: LRUCache[ScoredTexts] = LRUCache(4)


def load_presets() -> dict[str, Preset]:
    """Return the built-in presets followed by the saved ones, by name."""
    return PRESETS | {saved.name: saved.preset for saved in SavedPreset.objects.order_by("name")}


def _get_lexicon_cache_key(lexicon_revisions: LexiconRevisions) -> int:
    """Return the id of the chain's first lexicon above the base, or of the base if the chain has no other.

    Chains with that lexicon in common differ in few entries, so they share one cached value and update it.
    """
    lexicon_id, _revision = lexicon_revisions[min(1, len(lexicon_revisions) - 1)]
    return lexicon_id


def get_matcher(lexicon_revisions: LexiconRevisions, preset: Preset) -> Matcher:
    """Return a matcher for the lexicon chain at `lexicon_revisions`, by updating a cached one where possible."""
    snapshot = revisions.load_snapshot(lexicon_revisions)
    return _matcher_cache.get(
        (_get_lexicon_cache_key(lexicon_revisions), preset),
        lambda: Matcher(snapshot, preset),
        lambda cached: cached.reindex_for_snapshot(snapshot),
    )


def get_run_matcher(run: Run) -> Matcher:
    """Return a matcher for the lexicon revisions and the preset that `run` recorded."""
    return get_matcher(as_lexicon_revisions(run.lexicon_revisions), Preset.from_json(run.preset))


@dataclass(frozen=True)
class ScoringContext:
    """A lexicon at its current revision, with a preset and, optionally, a dataset to score.

    Derived values are cached on the instance, so call `reload` after saving an edit. `corpus`, `scored_texts` and
    the methods that use them require a dataset.
    """

    dataset: Dataset | None
    lexicon: Lexicon
    preset: Preset = STANDARD
    zero_rule: str = DEFAULT_ZERO_RULE  # how a score of zero is classified: a key of ZERO_RULES
    run: Run | None = None  # the run that supplied `preset` and `zero_rule`

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """Return the context with the dataset, preset and zero rule of `run`, and its lexicon's current revision."""
        zero_rule = run.settings.get("zero", DEFAULT_ZERO_RULE)
        return cls(run.dataset, run.lexicon, Preset.from_json(run.preset), zero_rule, run)

    @classmethod
    def from_dataset(cls, dataset: Dataset, lexicon: Lexicon | None = None) -> Self:
        """Return the context of the latest finished run on `dataset`, or the default settings if there is none.

        If `lexicon` is given, the context uses it, and only runs with that lexicon or its parent are considered.
        """
        runs = dataset.runs.filter_for_listing()
        if lexicon:
            runs = runs.filter(lexicon__in=[lexicon.pk, lexicon.parent_id])
        run = runs.first()
        context = cls.from_run(run) if run else cls(dataset, lexicon or get_default_lexicon())
        return replace(context, lexicon=lexicon) if lexicon else context

    def apply_domain_lexicon(self) -> Self:
        """Return the context with the dataset's domain lexicon in place of its parent, or `self` if there is none."""
        domain = self._filter_domain_lexicons().select_related("lexicon").first()
        return replace(self, lexicon=domain.lexicon) if domain else self

    def reload(self, edited_lexicon: Lexicon | None = None) -> Self:
        """Return a copy without cached values. It switches to `edited_lexicon` if that is in a higher layer."""
        if edited_lexicon and edited_lexicon.layer > self.lexicon.layer:
            return replace(self, lexicon=edited_lexicon)
        return replace(self)

    @cached_property
    def workbench(self) -> Workbench:
        """The lexicon's chain, with its current revisions and entries."""
        return Workbench(self.lexicon)

    @cached_property
    def uses_domain_lexicon(self) -> bool:
        """Whether `lexicon` is itself a domain lexicon of `dataset`."""
        return DomainLexicon.objects.filter(dataset=self.dataset, lexicon=self.lexicon).exists()

    @property
    def matcher(self) -> Matcher:
        return get_matcher(self.workbench.lexicon_revisions, self.preset)

    @cached_property
    def corpus(self) -> Corpus:
        assert self.dataset is not None
        return get_corpus(self.dataset)

    @cached_property
    def scored_texts(self) -> ScoredTexts:
        """The scores of all the dataset's reviews, updated incrementally from cached scores where possible."""
        corpus = self.corpus
        snapshot = self.workbench.snapshot
        return _scored_texts_cache.get(
            (corpus.dataset.texts_cache_key, _get_lexicon_cache_key(self.workbench.lexicon_revisions), self.preset),
            lambda: ScoredTexts(corpus.tokens, self.matcher),
            lambda cached: cached.rescore_for_snapshot(snapshot),
        )

    def compute_metrics(self, scored_texts: ScoredTexts | None = None) -> dict[str, BinaryMetrics]:
        """Return the "working" and "held_out" binary metrics of `scored_texts`, or of the current scores."""
        predicted_signs = predict_signs((scored_texts or self.scored_texts).scores, self.zero_rule)
        return {
            "working": compute_binary_metrics(self.corpus.working_signs, predicted_signs),
            "held_out": compute_binary_metrics(self.corpus.held_out_signs, predicted_signs),
        }

    def compute_impact(self, before: ScoredTexts, after: ScoredTexts) -> Impact:
        """Return the working reviews whose prediction is fixed or broken between `before` and `after`."""
        return Impact.from_scores(before.scores, after.scores, self.corpus.working_signs, self.zero_rule)

    def resolve_edits(self, edits: Sequence[Edit], target: Lexicon | None) -> Mapping[str, Entry | None]:
        """Return the entry that each edited key would have, or None for a deleted key, without saving anything.

        `target` is the lexicon of this chain that would receive `edits`, or None for a new child lexicon.
        """
        if target:
            target_revisions = self.workbench.lexicon_revisions[: target.layer + 1]
        else:
            target_revisions = (*self.workbench.lexicon_revisions, _UNSAVED_LEXICON_REVISION)
        parent_revisions = target_revisions[:-1]
        parent_entries = revisions.load_snapshot(parent_revisions).entries if parent_revisions else {}
        entries, _is_inherited = change_sets.resolve_edits(target_revisions, edits, parent_entries)
        return entries

    def rescore_for_edits(self, edits: Sequence[Edit], target: Lexicon | None) -> ScoredTexts:
        """Return the scores that saving `edits` to `target` (None for a new child lexicon) would produce."""
        return self.scored_texts.rescore_for_edits(self.resolve_edits(edits, target))

    def preview_edits(self, edits: Sequence[Edit], target: Lexicon | None) -> Impact:
        """Return the working reviews that saving `edits` to `target` (None for a new child) would fix and break."""
        return self.compute_impact(self.scored_texts, self.rescore_for_edits(edits, target))

    def list_target_lexicons(self, entry: Entry | None, can_create: bool = True) -> list[Lexicon | None]:
        """Return the editable lexicons in which an edit to `entry` would take effect, from the top layer down.

        If `can_create` is true and the dataset has no domain lexicon, a final None represents a new one.
        """
        min_layer = entry.layer if entry else 0
        targets: list[Lexicon | None] = [
            lexicon for lexicon in reversed(self.workbench.chain) if not lexicon.builtin and lexicon.layer >= min_layer
        ]
        has_domain_lexicon = self.uses_domain_lexicon or self.apply_domain_lexicon().lexicon != self.lexicon
        if can_create and self.dataset is not None and not has_domain_lexicon:
            targets.append(None)
        return targets

    @acquire_write_lock("lexicon names")
    def get_or_create_domain_lexicon(self, author: User) -> Lexicon:
        """Return the child of `lexicon` that holds the edits specific to `dataset`, creating it if necessary."""
        assert self.dataset is not None
        if existing := self._filter_domain_lexicons().first():
            return existing.lexicon
        # The default manager hides the row of a deleted domain lexicon, which would violate the unique constraint.
        DomainLexicon._base_manager.filter(dataset=self.dataset, parent=self.lexicon).delete()
        name = generate_unique_name(Lexicon, f"{self.lexicon.name[:55]} · {self.dataset.name[:55]}")
        lexicon = change_sets.create_child_lexicon(name=name, parent=self.lexicon, author=author)
        return DomainLexicon.objects.create(dataset=self.dataset, parent=self.lexicon, lexicon=lexicon).lexicon

    def _filter_domain_lexicons(self) -> QuerySet[DomainLexicon]:
        """Return the row that links `dataset` to its domain lexicon based on `lexicon`, as a queryset."""
        return DomainLexicon.objects.filter(dataset=self.dataset, parent=self.lexicon)
