"""Presets: named configurations of the scorer's preprocessing steps, stemmer and rules."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self, TypedDict, cast

from arsa_site.core.messages import LabelledEnum
from arsa_site.core.messages import gettext_noop as _


class Rule(LabelledEnum):
    """A preprocessing step or scoring rule that a preset can enable. Runs and preset files store the values."""

    ARABIC_ONLY = "arabic_only", _("Remove punctuation, digits and non-Arabic words")
    SPELLING = "spelling", _("Normalise spelling variants")
    ELONGATION = "elongation", _("Shorten elongated words")
    REPEATED_WORDS = "repeats", _("Count a repeated word at most twice")
    STOP_WORDS = "stop_words", _("Remove stop words")
    PHRASES = "phrases", _("Match phrases, longest first")
    EMOJI = "emoji", _("Score emoji and emoticons")
    UNIT_SCORES = "unit_scores", _("Score every term as +1 or -1")
    NEGATION = "negation", _("A negator reverses the next term")
    ATTACHED_NEGATION = "attached_negation", _("Detect negation attached to a word")
    DISTANT_NEGATION = "distant_negation", _("Negation extends over a few words within its clause")
    NEGATION_EXCEPTIONS = "not_negation", _("Exclamations and comparisons are not negation")
    EXPECTED_WORDS = "expected", _("Words that count only when negated")
    BARE_NEGATION = "bare_negation", _("A negator with no term after it is a mild complaint")
    INTENSIFIERS = "intensifiers", _("Intensifiers strengthen a term")
    DIMINISHERS = "diminishers", _("Diminishers weaken a term")
    CONTRAST = "contrast", _("Terms before “but” or after “although” weigh less")
    COMPLAINT_WEIGHTING = "complaints", _("Complaints weigh more than praise")
    NEGATIVE_WINS_CLAUSE = (
        "negative_wins_clause",
        _("In a clause with opposite terms, the negative term takes priority"),
    )
    NEGATIVE_WINS_REVIEW = (
        "negative_wins_review",
        _("In a review with opposite terms, the negative term takes priority"),
    )


class Stemmer(LabelledEnum):
    """A way to match an inflected word to a form in the lexicon."""

    AFFIXES = "affixes", _("Clitics and inflection by part of speech")
    ISRI = "isri", _("ISRI root stemmer")
    SNOWBALL = "snowball", _("Snowball light stemmer")
    ARLSTEM = "arlstem", _("ARLSTem light stemmer")
    NONE = "none", _("Whole words only")


class PresetJson(TypedDict):
    """The fields of `Preset`, as runs, saved presets and preset files store them."""

    name: str
    rules: list[str]
    stemmer: str
    paper_text: bool
    negated_complaint: float
    intensifier_factor: float
    intensifier_step: int
    seven_classes: bool


@dataclass(frozen=True)
class Preset:
    """The complete configuration of the scorer, apart from its lexicon. The field names are stored as JSON keys.

    >>> preset = STANDARD.disable_rules(Rule.NEGATION)
    >>> Rule.NEGATION in preset.rules, Preset.from_json(preset.as_json()) == preset
    (False, True)
    """

    name: str
    rules: frozenset[str]  # the enabled values of `Rule`
    stemmer: str  # a value of `Stemmer`
    paper_text: bool = False  # whether to use the hybrid paper's spelling rules and word lists
    negated_complaint: float = -1  # the factor by which negation multiplies a negative term
    intensifier_factor: float = 2  # the factor by which an intensifier multiplies a term
    intensifier_step: int = 0  # the points that an intensifier then adds to the term's magnitude
    seven_classes: bool = False  # whether to report the ordinal paper's seven classes

    def disable_rules(self, *rules: str) -> Self:
        """Return a copy with the same name, but without `rules`."""
        return replace(self, rules=self.rules - set(rules))

    def as_json(self) -> PresetJson:
        return cast(PresetJson, asdict(self) | {"rules": sorted(self.rules)})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Build a preset from the keys of `PresetJson`, without validating their values. Missing keys get defaults."""
        return replace(cls(**data), rules=frozenset(data["rules"]))


_COMMON_RULES = frozenset({Rule.SPELLING, Rule.ELONGATION, Rule.PHRASES, Rule.EMOJI, Rule.NEGATION, Rule.INTENSIFIERS})

# The default, with the rules that ARSA adds to those of the papers.
STANDARD = Preset(
    "standard",
    _COMMON_RULES
    | {
        Rule.ATTACHED_NEGATION,
        Rule.DISTANT_NEGATION,
        Rule.NEGATION_EXCEPTIONS,
        Rule.EXPECTED_WORDS,
        Rule.BARE_NEGATION,
        Rule.DIMINISHERS,
        Rule.CONTRAST,
        Rule.COMPLAINT_WEIGHTING,
    },
    Stemmer.AFFIXES,
    negated_complaint=-0.5,
    intensifier_factor=1.5,
)
# The hybrid paper's scorer.
PAPER = Preset(
    "paper", _COMMON_RULES | {Rule.ARABIC_ONLY, Rule.REPEATED_WORDS, Rule.STOP_WORDS}, Stemmer.ISRI, paper_text=True
)
# The ordinal paper's scorer, in which a negative term takes priority within its clause, or within its review.
ORDINAL = Preset(
    "ordinal",
    _COMMON_RULES | {Rule.STOP_WORDS, Rule.UNIT_SCORES, Rule.NEGATIVE_WINS_CLAUSE},
    Stemmer.ISRI,
    intensifier_factor=1,
    intensifier_step=1,
    seven_classes=True,
)
ORDINAL_REVIEW = replace(
    ORDINAL,
    name="ordinal-review",
    rules=ORDINAL.rules - {Rule.NEGATIVE_WINS_CLAUSE} | {Rule.NEGATIVE_WINS_REVIEW},
)
PRESETS = {preset.name: preset for preset in (STANDARD, PAPER, ORDINAL, ORDINAL_REVIEW)}
