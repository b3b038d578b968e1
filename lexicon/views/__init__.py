"""Views for the lexicon pages. In every view under a lexicon's URL, `pk` is the lexicon's id."""
