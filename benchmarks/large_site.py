"""Scale the tests' populated site up to a large dataset. Django must be set up before these functions are called."""

from pathlib import Path
from typing import Any


def enlarge_site(site: Any, reviews_path: Path) -> None:
    """Make the URLs of `site`, a `tests.populated.PopulatedSite`, refer to a large dataset and the starter lexicon.

    The dataset is imported from `reviews_path`, and gets a campaign, runs, duplicates, label issues and releases.
    """
    from annotation.imports import review_imports
    from annotation.models import Dataset
    from arsa_site.jobs import services as jobs
    from arsa_site.uploads import services as uploads
    from lexicon.entries import Kind, compute_entry_key
    from lexicon.services import change_sets, revisions
    from lexicon.services.builtin_lexicons import get_default_lexicon
    from lexicon.services.workbench import Workbench

    upload = uploads.store_local_file(reviews_path, owner=site.owner)
    jobs.run_inline(
        review_imports.start_inferred_import(
            upload=upload, layout={}, column_names={}, label_polarities={}, owner=site.owner, name="Large"
        )
    )
    site.dataset = Dataset.objects.get(name="Large")
    site.review = site.dataset.reviews.filter(held_out=False).order_by("number").first()
    site.lexicon = change_sets.create_child_lexicon(
        name="On the starter", parent=get_default_lexicon(), author=site.owner
    )
    site.entry = revisions.load_current_snapshot(site.lexicon).entries[compute_entry_key(Kind.SENTIMENT, "جميل")]
    site.campaign = site.add_campaign()
    site.add_run("lexicon")
    site.run = site.add_run("hybrid")
    site.add_rows()
    site.flag = next(iter(Workbench(site.lexicon).all_flags))
    site.uploads["preview_reviews"] = uploads.store_local_file(reviews_path, owner=site.owner)


def build_request_bodies(site: Any) -> dict[str, dict[str, Any]]:
    """Return a valid body for each write whose time could depend on the dataset's size, by URL name or operation ID."""
    label_id = site.campaign.scheme.labels.first().pk
    assignment = site.campaign.members.get(annotator__user=site.owner).assignments.first()
    current_label_id = assignment.item.annotations.first().label_id
    dataset_field = {"dataset": site.dataset.pk}
    labelling_operations = [f"campaigns_labels_{infix}create" for infix in ("", "flag_", "skip_", "undo_")]
    return {
        "label_step": {"action": "label", "assignment": assignment.pk, "label": current_label_id},
        "own_labels": {"item": assignment.item_id, "label": label_id},
        "adjudicate": {"review": site.review.pk, "label": site.review.label_id},
        "label_issues": {"review": site.review.pk, "label": site.review.label_id},
        "try": {"text": site.review.text},
        "add_note": {"text": "A note"},
        "comment": {"text": "A comment"},
        "apply_model": dataset_field,
        "models_apply_create": dataset_field,
        "models_predict_create": {"texts": [site.review.text]},
        "score_create": {"texts": [site.review.text], "lexicon": site.lexicon.pk},
        "runs_create": {"method": "best"} | dataset_field,
        "campaigns_create": {"name": "Second", "labels": "two", "open_to_all": True} | dataset_field,
        **{name: {"assignment": assignment.pk, "label": "positive", "revise": True} for name in labelling_operations},
        "datasets_reviews_adjudicate_create": {"label": "positive"},
        "invitations_create": {"roles": ["annotator"]},
        "lexicons_entries_bulk_create": {"change": "delete", "keys": [site.new_entry.key]},
        "lexicons_proposals_decide_create": {"accept": True},
        "models_create": {"run": site.trained_run.pk},
        "campaigns_overlap_create": {"overlap": 3},
        "datasets_releases_create": {"name": "Next"},
        "lexicons_create": {"name": "Another", "parent": site.lexicon.pk},
        "lexicons_entries_create": {"term": "زرقوم", "score": 2},
        "lexicons_entries_partial_update": {"score": 1},
        "lexicons_releases_create": {"name": "Next"},
    }
