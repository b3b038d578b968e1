"""Lexicon entries and snapshots as immutable values that do not depend on the database."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypedDict

import orjson

from arsa_site.core.messages import LabelledEnum
from arsa_site.core.messages import gettext_noop as _

MIN_SCORE = -5
MAX_SCORE = 5
MAX_TERM_LENGTH = 200


class Kind(LabelledEnum):
    """The role of an entry in scoring: it carries a score, or it is a function word that the rules use."""

    SENTIMENT = "sentiment", _("sentiment")
    EMOJI = "emoji", _("emoji")
    EXPECTED = "expected", _("counts when negated")
    NEGATOR = "negator", _("negator")
    INTENSIFIER = "intensifier", _("intensifier")
    DIMINISHER = "diminisher", _("diminisher")
    CONTRAST = "contrast", _("contrast")
    CONCESSION = "concession", _("concession")
    STOP = "stop", _("stop word")


SCORED_KINDS = frozenset({Kind.SENTIMENT, Kind.EMOJI, Kind.EXPECTED})


class Pos(LabelledEnum):
    """A part of speech. It determines which prefixes and suffixes a word can take."""

    ADJECTIVE = "adjective", _("adjective")
    ELATIVE = "elative", _("elative")
    NOUN = "noun", _("noun")
    VERB = "verb", _("verb")
    ADVERB = "adverb", _("adverb")
    INTERJECTION = "interjection", _("interjection")
    PHRASE = "phrase", _("phrase")
    PARTICLE = "particle", _("particle")
    COPULA = "copula", _("copula")
    PRONOUN = "pronoun", _("pronoun")
    PREPOSITION = "preposition", _("preposition")
    CONJUNCTION = "conjunction", _("conjunction")


class Dialect(LabelledEnum):
    """The variety of Arabic that an entry belongs to."""

    MSA = "msa", _("Modern Standard")
    COLLOQUIAL = "colloquial", _("Colloquial")
    GULF = "gulf", _("Gulf")
    EGYPTIAN = "egyptian", _("Egyptian")
    LEVANTINE = "levantine", _("Levantine")
    IRAQI = "iraqi", _("Iraqi")
    MAGHREBI = "maghrebi", _("Maghrebi")


class Emotion(LabelledEnum):
    """The emotion that an entry expresses."""

    LOVE = "love", _("love")
    OPTIMISM = "optimism", _("optimism")
    JOY = "joy", _("joy")
    SATISFACTION = "satisfaction", _("satisfaction")
    ENTERTAINMENT = "entertainment", _("entertainment")
    RELIEF = "relief", _("relief")
    HATRED = "hatred", _("hatred")
    PESSIMISM = "pessimism", _("pessimism")
    SADNESS = "sadness", _("sadness")
    DISSATISFACTION = "dissatisfaction", _("dissatisfaction")
    BOREDOM = "boredom", _("boredom")
    FEAR = "fear", _("fear")


class Origin(LabelledEnum):
    """How an entry was first added to a lexicon."""

    MODEL = "model", _("model-labelled")
    IMPORT = "import", _("imported")
    EDITOR = "editor", _("added in ARSA")
    SUGGESTION = "suggestion", _("accepted suggestion")


class Relation(LabelledEnum):
    """How a form relates to the head word of its entry."""

    INFLECTION = "inflection", _("inflection")
    VARIANT = "variant", _("variant")
    SYNONYM = "synonym", _("synonym")
    ANTONYM = "antonym", _("antonym")


class Form(NamedTuple):
    """A word or phrase that an entry lists beside its head word."""

    text: str
    relation: str = Relation.SYNONYM
    confirmed: bool = True  # false for an imported synonym until a linguist confirms it

    @property
    def is_scoring(self) -> bool:
        """Whether this form receives its entry's score when it occurs in a text."""
        return self.confirmed and self.relation != Relation.ANTONYM


class EntryJSON(TypedDict):
    """An entry as stored in JSON columns. `Entry.version` hashes it, so the order of the keys is significant."""

    key: str
    term: str
    score: int
    kind: str
    pos: str
    dialect: str
    emotion: str
    polarity: str
    note: str
    origin: str
    forms: list[list[str | bool]]  # [text, relation, confirmed] for each form


@dataclass(frozen=True)
class Entry:
    """A head word or phrase (`term`) with its score and forms.

    `key` identifies the entry across edits, and in child lexicons, where an entry overrides the parent's entry
    with the same key.

    >>> entry = Entry("key", "good", 3, forms=(Form("fine"), Form("bad", Relation.ANTONYM)))
    >>> entry.scoring_forms
    ['good', 'fine']
    >>> Entry.from_json(entry.as_json()) == entry
    True
    """

    key: str
    term: str
    score: int = 0
    kind: str = Kind.SENTIMENT
    pos: str = ""
    dialect: str = ""
    emotion: str = ""
    polarity: str = ""  # the polarity that an imported file stated beside the score; it may contradict the score
    note: str = ""
    origin: str = Origin.EDITOR
    forms: tuple[Form, ...] = ()
    # The depth of the lexicon that defines the entry: 0 for the base lexicon, 1 for its children, and so on.
    layer: int = field(default=0, compare=False)

    @property
    def scoring_forms(self) -> list[str]:
        """The head word, followed by the text of each form that receives the entry's score."""
        return [self.term, *(form.text for form in self.forms if form.is_scoring)]

    @property
    def is_scored(self) -> bool:
        """Whether the entry's kind carries a score. Function words do not."""
        return self.kind in SCORED_KINDS

    @property
    def is_editable(self) -> bool:
        """Whether the entry belongs to a lexicon. A word from a preset's own word lists has an empty key."""
        return bool(self.key)

    @property
    def sort_key(self) -> tuple[str, int, str]:
        """The order of entries in an export: by head word, and then by key, with "-2" before "-10"."""
        return self.term, len(self.key), self.key

    @property
    def synonyms(self) -> list[Form]:
        """The forms that are synonyms, confirmed or not."""
        return [form for form in self.forms if form.relation == Relation.SYNONYM]

    @property
    def version(self) -> str:
        """A hash of the entry's values, which edit forms submit so that a concurrent edit is detected."""
        return compute_fingerprint(self.as_json())

    def as_json(self) -> EntryJSON:
        """Return every value except `layer` in a JSON-serialisable dict."""
        return {
            "key": self.key,
            "term": self.term,
            "score": self.score,
            "kind": self.kind,
            "pos": self.pos,
            "dialect": self.dialect,
            "emotion": self.emotion,
            "polarity": self.polarity,
            "note": self.note,
            "origin": self.origin,
            "forms": [list(form) for form in self.forms],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], layer: int = 0) -> Self:
        """Build an entry at `layer` from `data`, which has the keys of `EntryJSON`."""
        forms = tuple(Form(*values) for values in data["forms"])
        return cls(**{**data, "forms": forms}, layer=layer)


# The label of each editable field of `Entry`, in the order of `EntryJSON`.
FIELDS = {
    "term": _("Head word"),
    "score": _("Score"),
    "kind": _("Kind"),
    "pos": _("Part of speech"),
    "dialect": _("Dialect"),
    "emotion": _("Emotion"),
    "polarity": _("Stated polarity"),
    "note": _("Note"),
    "origin": _("Origin"),
    "forms": _("Forms"),
}
# The allowed values of each enumerated field of `Entry`.
CHOICES: dict[str, type[LabelledEnum]] = {
    "pos": Pos,
    "kind": Kind,
    "dialect": Dialect,
    "emotion": Emotion,
    "origin": Origin,
}


def compute_fingerprint(value: object) -> str:
    """Return a hash of the JSON-serialisable `value` as 16 hexadecimal digits.

    Entry keys and flag ids are fingerprints, and the database stores both, so the algorithm must not change.
    """
    return hashlib.blake2b(orjson.dumps(value), digest_size=8).hexdigest()


def compute_entry_key(kind: str, term: str) -> str:
    """Return the key of a new entry.

    It depends only on `kind` and `term`, so it is the same in every file and release, and an entry imported into a
    child lexicon overrides the parent's entry for the same word.
    """
    return compute_fingerprint([kind, term])


def deduplicate_forms(term: str, forms: Iterable[Form]) -> tuple[Form, ...]:
    """Return the first of `forms` with each text, in order, excluding any whose text is the head word `term`."""
    form_by_text: dict[str, Form] = {}
    for form in forms:
        form_by_text.setdefault(form.text, form)
    return tuple(form for text, form in form_by_text.items() if text != term)


class SnapshotDiff(NamedTuple):
    """The difference between two snapshots. A modified entry has its old value in `removed` and its new in `added`."""

    removed: list[Entry]
    added: list[Entry]


class Snapshot:
    """The effective entries of a lexicon at one revision, by key, including those inherited from its ancestors.

    Snapshots are cached and shared between threads, so they must never be modified in place.

    >>> previous = Snapshot([Entry("a", "good", 3), Entry("b", "bad", -3)])
    >>> current = previous.apply_changes({"a": Entry("a", "good", 4), "b": None})
    >>> removed, added = current.compute_diff(previous)
    >>> [entry.score for entry in removed], [entry.score for entry in added]
    ([3, -3], [4])
    """

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = {entry.key: entry for entry in entries}

    def apply_changes(self, changes: Mapping[str, Entry | None]) -> Snapshot:
        """Return a copy in which each key of `changes` has the given entry, or is removed if its value is None."""
        updated = Snapshot()
        updated.entries = self.entries.copy()
        for key, entry in changes.items():
            if entry is None:
                updated.entries.pop(key, None)
            else:
                updated.entries[key] = entry
        return updated

    def generate_unique_key(self, kind: str, term: str, reserved_keys: Container[str] = ()) -> str:
        """Return the key for `kind` and `term`, with a suffix such as "-2" if it is in use or in `reserved_keys`."""
        key = base_key = compute_entry_key(kind, term)
        suffix = 1
        while key in self.entries or key in reserved_keys:
            suffix += 1
            key = f"{base_key}-{suffix}"
        return key

    def compute_diff(self, previous: Snapshot) -> SnapshotDiff:
        """Return the entries removed and added relative to `previous`.

        For speed, entries are compared by identity: an equal but distinct object counts as modified.
        """
        get_previous_entry = previous.entries.get
        added = [entry for key, entry in self.entries.items() if get_previous_entry(key) is not entry]
        removed = [previous.entries[entry.key] for entry in added if entry.key in previous.entries]
        # Scan `previous` only if the counts show that a key was deleted.
        if len(previous.entries) - len(removed) != len(self.entries) - len(added):
            removed += [entry for key, entry in previous.entries.items() if key not in self.entries]
        return SnapshotDiff(removed, added)
