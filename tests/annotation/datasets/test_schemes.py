"""Tests of custom label schemes."""


def test_custom_scheme_accepts_arabic_punctuation_and_defaults_to_neutral(start_campaign, annotators):
    campaign = start_campaign(annotators, labels="custom", custom="١، شكوى، سلبي\nq, question\n3, praise, positive")
    assert list(campaign.scheme.labels.values_list("key", "name", "polarity")) == [
        ("1", "شكوى", "negative"),
        ("q", "question", "neutral"),
        ("3", "praise", "positive"),
    ]
