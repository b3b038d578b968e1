"""The page with each class's keywords."""

import re

from django.urls import reverse

from tests.analysis.reviews import CUE_WORDS, generate_separable_reviews


def test_top_keyword_is_a_cue_word_of_its_class_and_has_a_concordance(researcher, noisy_dataset, execute_run):
    run = execute_run(noisy_dataset, "lexicon")
    classes = researcher.get(reverse("run_words", args=[run.pk])).context["classes"]
    top_word_by_class = {name: keywords[0].word for name, _cloud, keywords in classes}
    assert all(word in CUE_WORDS[name] for name, word in top_word_by_class.items())

    word = top_word_by_class["negative"]
    label_counts = researcher.get(reverse("word_concordance"), {"run": run.pk, "word": word}).context["label_counts"]
    assert label_counts.review_count == noisy_dataset.reviews.filter(held_out=False, text__contains=word).count()


def test_concordance_of_an_unlabelled_run_counts_and_filters_by_prediction(researcher, create_dataset, execute_run):
    texts, _labels = generate_separable_reviews(40)
    run = execute_run(create_dataset("\n".join(["text", *texts])), "lexicon")
    page = researcher.get(reverse("run_words", args=[run.pk]))
    keyword = {name: keywords[0] for name, _cloud, keywords in page.context["classes"]}["negative"]
    url = re.search(rf'hx-get="([^"]+)">\s*{keyword.word}\s*<', page.text)[1]

    context = researcher.get(f"{url}&label=negative").context
    label_counts = context["label_counts"]
    assert (label_counts.negative_count, label_counts.positive_count) == (keyword.class_count, keyword.other_count)
    assert len(context["rows"]) == min(keyword.class_count, 10) > 0
