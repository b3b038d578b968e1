"""Tests of the label columns of an export."""

import pytest

from annotation.campaigns import final_labels
from annotation.models import Campaign, Review


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("options", [(), ("--real-names",)], ids=["pseudonyms", "real names"])
def test_votes_and_label_sources_round_trip_through_an_export(
    run_command, import_reviews, export_reviews, admin, extension, options
):
    import_reviews(
        "id,text,city,annotator,label\n1,جيد,جدة,omar,pos\n2,سيء,مكة,huda,neg\n2,سيء,مكة,omar,neg\n"
        "3,عادي,,huda,pos\n3,عادي,,omar,neg\n4,غالي,,huda,pos\n4,غالي,,omar,neg\n"
    )
    label = Campaign.objects.get().scheme.labels.get(name="negative")
    final_labels.adjudicate_review(review=Review.objects.get(external_id="4"), label=label, actor=admin.user)
    assert export_reviews(columns="label label_source annotator_1 annotator_2") == [
        "positive single positive -",
        "negative unanimous negative negative",
        "- - negative positive",
        "negative adjudicated negative positive",
    ]
    run_command("export_reviews", "R", "-o", f"r.{extension}", *options)
    run_command("import_reviews", f"r.{extension}", "--name", "Again")
    assert export_reviews(*options, name="Again") == export_reviews(*options)
    assert [str(review) for review in Review.objects.filter(in_dispute=True)] == ["3", "3"]


def test_new_annotator_does_not_change_existing_pseudonyms(import_reviews, export_reviews):
    import_reviews("id,text,annotator_first,annotator_second\na,رائع,pos,neg\n")
    assert export_reviews(columns="annotator_1 annotator_2") == ["positive negative"]
    import_reviews("id,text,annotator_1,annotator_2\nb,سيء,neg,neg\n", "--add")
    assert export_reviews(columns="annotator_1 annotator_2")[:1] == ["positive negative"]
