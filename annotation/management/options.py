"""Parse the option values that several commands share."""

from django.core.management import CommandError

from arsa_site.management import base
from lexicon.polarity import parse_polarity


def parse_label_mapping(option: str) -> dict[str, str]:
    """Parse `option`, in the form `VALUE=POLARITY,...`. A blank or `none` polarity maps the value to no label."""
    mapping = {}
    for pair in base.split_commas(option):
        value, _separator, polarity_name = (part.strip() for part in pair.rpartition("="))
        polarity = parse_polarity(polarity_name)
        if not value or not (polarity or polarity_name in ("", "none")):
            raise CommandError(
                f"Invalid label mapping “{pair}”. Expected VALUE=positive, negative, neutral, mixed or none."
            )
        mapping[value] = polarity or ""
    return mapping
