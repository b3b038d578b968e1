"""Hypothesis strategies for sentences that trigger the scoring rules, and for arbitrary text."""

from hypothesis import strategies as st

# Sentiment words with clitics, negators, intensifiers, contrast words, phrases, emoji, punctuation and neutral words.
WORDS = (
    "جميل الجميلة وسيء ممتاز زفت يعجبني ماعجبنيش يعمل لا ما مش غير لم كان في جدا قوي شوي لكن بس رغم لو "
    "أجمل زي الفل حسبي الله ونعم الوكيل زال التحديث وتحديثات جمييييل قلم 😍 😡 👍🏽 :) :( ، . ! 5 good"
).split()
SENTENCE_STRATEGY = st.lists(st.sampled_from([*WORDS, "\n"]), max_size=14).map(" ".join)
# Sentences, arbitrary text, and words joined to arbitrary characters without spaces.
TEXT_STRATEGY = (
    SENTENCE_STRATEGY | st.text() | st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=10).map("".join)
)
