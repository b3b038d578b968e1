"""The TF-IDF estimator."""

from analysis.engine.estimators import TfidfClassifier


def test_the_part_of_speech_filter_removes_particles_but_keeps_negators():
    texts = ["لكن ليس قلم", "قلم"]
    filtered = TfidfClassifier(min_df=1, pos_filter=True).fit(texts, [0, 1])
    unfiltered = TfidfClassifier(min_df=1, pos_filter=False).fit(texts, [0, 1])
    assert set(filtered.feature_names_) == {"ليس", "قلم", "ليس قلم"}
    assert "لكن" in set(unfiltered.feature_names_)
