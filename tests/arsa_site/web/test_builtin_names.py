"""The translation of the names that ARSA generates."""

from django.utils.translation import override

from arsa_site.web.builtin_names import DEMO_DATASET, translate_name


def test_a_generated_name_is_translated_and_a_user_defined_name_is_not():
    with override("ar"):
        assert translate_name(DEMO_DATASET) == "مراجعات تجريبية"
        assert translate_name("column 3") == "العمود 3"
        assert translate_name("Reviews") == "Reviews"  # the catalogue has this word, as a label of the interface
