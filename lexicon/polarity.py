"""Define the polarity values, and parse the spellings that imported files use for them."""

from arsa_site.core.messages import LabelledEnum
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables.columns import normalise_header


class Polarity(LabelledEnum):
    """The direction of a sentiment, without its strength."""

    POSITIVE = "positive", _("positive")
    NEUTRAL = "neutral", _("neutral")
    MIXED = "mixed", _("mixed")
    NEGATIVE = "negative", _("negative")


# Comma-separated. The misspellings are deliberate: imported files contain them.
_SPELLINGS = {
    Polarity.POSITIVE: "positive,pos,postive,positif,posative,p,good,compound_pos,very positive,"
    "إيجابي,إيجابية,موجب,موجبة,إيجابي جدا",
    Polarity.NEGATIVE: "negative,neg,negtive,negatif,nagative,bad,compound_neg,very negative,"
    "سلبي,سلبية,سالب,سالبة,سلبي جدا",
    Polarity.NEUTRAL: "neutral,neu,neut,neutre,obj,objective,محايد,محايدة,حيادي,حيادية,موضوعي",
    Polarity.MIXED: "mixed,mix,both,conflict,مختلط,مختلطة,متضارب",
}
_POLARITY_BY_SPELLING = {
    normalise_header(spelling): polarity
    for polarity, spellings in _SPELLINGS.items()
    for spelling in spellings.split(",")
}
_POLARITY_BY_SIGN = {"+": Polarity.POSITIVE, "-": Polarity.NEGATIVE}


def parse_polarity(cell: str) -> Polarity | None:
    """Return the polarity that `cell` names in words or as a bare sign, or None if it names none.

    >>> parse_polarity("POS").value, parse_polarity("-").value, parse_polarity("3")
    ('positive', 'negative', None)
    """
    return _POLARITY_BY_SIGN.get(cell.strip()) or _POLARITY_BY_SPELLING.get(normalise_header(cell))


def get_polarity(score: float) -> Polarity:
    """Return the polarity that the sign of `score` indicates. Zero is neutral."""
    if score > 0:
        return Polarity.POSITIVE
    return Polarity.NEGATIVE if score < 0 else Polarity.NEUTRAL
