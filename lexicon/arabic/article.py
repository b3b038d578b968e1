"""Recognise common words whose own letters resemble the definite article, with or without a clitic before it."""

import re

from lexicon.arabic.normalise import fold_alef

# In standard spelling. The matcher also indexes a head word without a leading article, and a hamza prevents that.
# A stem is omitted if, alone or with a suffix, it is also a common definite word: ألغاز in الغاز, or ألم in المهم.
_STEMS = (
    "ألوان ألعاب ألفاظ ألغام ألبان ألبوم ألياف ألقاب ألمنيوم ألومنيوم ألماني "
    "ألغى ألغي ألغوا ألقى ألقي إلغاء إلقاء إلزام إلحاح إلكتروني إلهي أليم أليف ألطف "
    "التزام التزم التهاب التقاط التقط التصاق التصق التباس التفاف التحاق "
    "والد والدت بالغ بالون فالح كالح هالك"
).split()
_SUFFIX = "(?:ة|ه|ها|هم|ك|كم|ي|ية|نا|ات|ين|ت|ته|تها|وا)?"
_STEM_BY_FOLDED_SPELLING = {fold_alef(stem): stem for stem in _STEMS}
_WORD = re.compile(f"[وف]?(?:[بك]?ال|لل|هال|[بكل])?({'|'.join(_STEM_BY_FOLDED_SPELLING)})({_SUFFIX})")


def find_word_resembling_article(word: str) -> str | None:
    """Return `word` in standard spelling without its clitics if its stem resembles the article, and otherwise None.

    >>> find_word_resembling_article("بالوان"), find_word_resembling_article("بالفندق")
    ('ألوان', None)
    """
    match = _WORD.fullmatch(fold_alef(word))
    return _STEM_BY_FOLDED_SPELLING[match[1]] + match[2] if match else None
