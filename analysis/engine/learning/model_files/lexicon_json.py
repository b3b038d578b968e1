"""The JSON of a model's preset and lexicon entries, with keys that do not follow the names of dataclass fields."""

from collections.abc import Mapping
from typing import Any, TypedDict

from analysis.engine.learning.predictors.state import get_value
from analysis.engine.presets import Preset
from lexicon.entries import Entry, Form


class EncodedPreset(TypedDict):
    """A preset as a model file stores it. It is separate from the JSON of `Preset`, because its keys are fixed."""

    name: str
    rules: list[str]  # sorted
    stemmer: str
    paper_text: bool
    negated_complaint: float
    intensifier_factor: float
    intensifier_step: int
    seven_classes: bool


class EncodedEntry(TypedDict):
    """A lexicon entry as a model file stores it."""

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
    layer: int


def encode_preset(preset: Preset) -> EncodedPreset:
    """Return the JSON object of `preset`."""
    return {
        "name": preset.name,
        "rules": sorted(preset.rules),
        "stemmer": preset.stemmer,
        "paper_text": preset.paper_text,
        "negated_complaint": preset.negated_complaint,
        "intensifier_factor": preset.intensifier_factor,
        "intensifier_step": preset.intensifier_step,
        "seven_classes": preset.seven_classes,
    }


def decode_preset(values: Mapping[str, Any]) -> Preset:
    """Return the preset that `encode_preset` stored in `values`. Raise ValueError for a value of the wrong type."""
    return Preset(
        name=get_value(values, "name", str),
        rules=frozenset(get_value(values, "rules", list)),
        stemmer=get_value(values, "stemmer", str),
        paper_text=get_value(values, "paper_text", bool),
        negated_complaint=get_value(values, "negated_complaint", (float, int)),
        intensifier_factor=get_value(values, "intensifier_factor", (float, int)),
        intensifier_step=get_value(values, "intensifier_step", int),
        seven_classes=get_value(values, "seven_classes", bool),
    )


def encode_entry(entry: Entry) -> EncodedEntry:
    """Return the JSON object of `entry`."""
    return {
        "key": entry.key,
        "term": entry.term,
        "score": entry.score,
        "kind": entry.kind,
        "pos": entry.pos,
        "dialect": entry.dialect,
        "emotion": entry.emotion,
        "polarity": entry.polarity,
        "note": entry.note,
        "origin": entry.origin,
        "forms": [[form.text, form.relation, form.confirmed] for form in entry.forms],
        "layer": entry.layer,
    }


def decode_entry(values: Mapping[str, Any]) -> Entry:
    """Return the entry that `encode_entry` stored in `values`. Raise ValueError for a value of the wrong type."""
    return Entry(
        key=get_value(values, "key", str),
        term=get_value(values, "term", str),
        score=get_value(values, "score", int),
        kind=get_value(values, "kind", str),
        pos=get_value(values, "pos", str),
        dialect=get_value(values, "dialect", str),
        emotion=get_value(values, "emotion", str),
        polarity=get_value(values, "polarity", str),
        note=get_value(values, "note", str),
        origin=get_value(values, "origin", str),
        forms=tuple(
            Form(text=text, relation=relation, confirmed=confirmed) for text, relation, confirmed in values["forms"]
        ),
        layer=get_value(values, "layer", int),
    )
