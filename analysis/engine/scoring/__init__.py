"""The lexicon scorer, which turns tokens into scores and features.

It scores a whole collection of texts at once, in flat arrays. Each array has one item per:

- text: one review.
- word: one distinct token of the collection. All string processing is done once per word, in `Vocabulary`.
- token: one occurrence of a word. The tokens of all texts are concatenated, and `tokens.word_ids` maps them to words.
- unit: a token that preprocessing keeps, or a run of tokens that matches a phrase of the lexicon. See `Units`.
- term: a unit that can contribute to its text's score. See `Terms`.

Shapes name the level: `(unit_count,)` has one item per unit. An array named `x_indices` holds indices into level `x`,
so `units.score[terms.unit_indices]` converts scores by unit to scores by term.

Start with `pipeline`. The data flows through `matching`, `vocabulary`, `phrases`, `units`, `terms` and `rules`.
"""
