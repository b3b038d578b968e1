"""Load NLTK's Arabic stemmers. NLTK takes seconds to import, so it is imported on first use."""

from collections.abc import Callable
from functools import cache, lru_cache


@cache
def load_stemmer(name: str) -> Callable[[str], str]:
    """Return a memoised function that maps a word to its stem, or to itself if the stem would be empty.

    `name` is "isri", "arlstem", "snowball", or "none" for the identity function.
    """
    if name == "none":
        return str

    from nltk.stem import ARLSTem2, ISRIStemmer, SnowballStemmer

    factories = {"isri": ISRIStemmer, "arlstem": ARLSTem2, "snowball": lambda: SnowballStemmer("arabic")}
    create_stemmer = factories[name]
    shared_stemmer = create_stemmer()

    @lru_cache(maxsize=500_000)
    def stem_word(word: str) -> str:
        # ARLSTem and Snowball keep state between calls, so with a shared instance a stem would depend on word order.
        stemmer = shared_stemmer if name == "isri" else create_stemmer()
        return stemmer.stem(word) or word

    return stem_word
