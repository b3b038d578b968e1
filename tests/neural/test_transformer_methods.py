"""The methods that use a pretrained transformer: `finetuned`, `embedded` and `pretrained`."""

import pytest
import torch

from analysis.engine.estimators import FinetunedClassifier
from analysis.engine.neural import transformer
from arsa_site.core.errors import InputError
from tests.analysis.engine.test_contract import build_estimator, evaluate_method
from tests.analysis.reviews import generate_separable_reviews


def test_fine_tuning_changes_copies_of_the_top_layers_and_not_the_shared_model(small_model):
    shared_layers = transformer.load_transformer(small_model, False).network.encoder
    original = {name: parameter.clone() for name, parameter in shared_layers.named_parameters()}
    model = FinetunedClassifier(base_model=small_model.name, layers=2, epochs=1).fit(*generate_separable_reviews(20))
    tuned = dict(model.network_.encoder.encoder.named_parameters())
    changed_layers = {name.split(".")[1] for name in original if not torch.equal(original[name], tuned[name])}
    assert changed_layers == {"10", "11"}
    assert all(torch.equal(parameter, original[name]) for name, parameter in shared_layers.named_parameters())
    assert model.get_settings()["base_model"] == small_model.versioned_name
    stored_value_count = sum(array.size for array in model.get_fitted_state()["parameters"].values())
    assert stored_value_count < 4_000_000  # the whole model has 118 million


def test_embeddings_classify_words_that_are_absent_from_the_training_set(fast_settings):
    """The training words are English and the test words are Arabic, so they share none of the n-grams of `best`."""
    positive_words = "good great excellent wonderful lovely superb amazing perfect nice fantastic delightful beautiful"
    negative_words = "bad awful terrible horrible dreadful disgusting poor ugly useless nasty worst rotten"
    train_texts, train_labels = f"{positive_words} {negative_words}".split(), [1] * 12 + [0] * 12
    test_texts, test_labels = ["ممتاز", "رائع", "جميل", "سيء", "فظيع", "قبيح"], [1, 1, 1, 0, 0, 0]
    accuracies = {}
    for method_name in ("best", "embedded"):
        model = build_estimator(method_name, **fast_settings, lexicon_features=False).fit(train_texts, train_labels)
        accuracies[method_name] = model.score(test_texts, test_labels)
    assert accuracies == {"best": 0.5, "embedded": 1}


def test_a_hugging_face_classifier_predicts_through_a_label_mapping():
    model_name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    texts, labels = ["A wonderful film.", "A dreadful film.", "A film. " * 50], ["liked", "disliked", "unsure"]
    with pytest.raises(InputError, match="NEGATIVE, POSITIVE"):
        evaluate_method("pretrained", texts, labels, pretrained=model_name)
    mapping = "positive=liked,negative=disliked"
    evaluation = evaluate_method("pretrained", texts, labels, pretrained=model_name, model_labels=mapping)
    assert evaluation.predicted_labels[:2].tolist() == labels[:2]
    assert evaluation.compute_metrics()["accuracy"] == pytest.approx(2 / 3)
    truncation_warning, unmapped_class_warning = evaluation.build_report()["cautions"]
    assert truncation_warning["values"]["size"] == "1"
    assert unmapped_class_warning["values"]["classes"] == "unsure"


def test_an_encoder_is_rejected_as_a_classifier(small_model):
    with pytest.raises(InputError, match="is not a classifier"):
        evaluate_method("pretrained", *generate_separable_reviews(4), pretrained=small_model.versioned_name)
