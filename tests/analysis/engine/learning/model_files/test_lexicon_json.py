"""The JSON of a model's preset and lexicon entries."""

from dataclasses import fields

from analysis.engine.learning.model_files import lexicon_json
from analysis.engine.presets import PRESETS, Preset
from lexicon.entries import Entry, Form


def test_every_field_of_an_entry_and_a_preset_is_stored():
    forms = (Form("حلوة", "inflection", False),)
    entry = Entry("key", "حلو", 3, "expected", "noun", "gulf", "joy", "positive", "note", "import", forms, 2)
    encoded = lexicon_json.encode_entry(entry)
    assert len(encoded) == len(fields(Entry))
    assert vars(lexicon_json.decode_entry(encoded)) == vars(entry)
    for preset in PRESETS.values():
        assert len(lexicon_json.encode_preset(preset)) == len(fields(Preset))
        assert lexicon_json.decode_preset(lexicon_json.encode_preset(preset)) == preset
