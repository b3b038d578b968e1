"""The translation of stored messages."""

import json

import pytest
from django.utils.translation import override

from arsa_site.core.messages import Message, ngettext_lazy
from arsa_site.web.template_filters import translate_message


@pytest.mark.parametrize(
    ("count", "expected_english", "expected_arabic"),
    [
        (1, "1 synonym.", "مرادف واحد."),
        (2, "2 synonyms.", "مرادفان."),
        (5, "5 synonyms.", "5 مرادفات."),
        (21, "21 synonyms.", "21 مرادفًا."),
        (1000, "1,000 synonyms.", "1,000 مرادف."),
    ],
)
def test_a_stored_message_uses_the_plural_form_of_its_count(count, expected_english, expected_arabic):
    template = ngettext_lazy("%(term)s has %(size)s synonym.", "%(term)s has %(size)s synonyms.", "size")
    stored_json = json.dumps(Message(template, {"term": "x", "size": count}).as_json())
    message = Message.from_json(json.loads(stored_json))
    assert str(message) == f"x has {expected_english}"
    with override("ar"):
        assert translate_message(message) == f"لكلمة x {expected_arabic}"
