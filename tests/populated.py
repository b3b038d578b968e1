"""Build a small site that contains every type of object, and a working URL for every route.

    site = PopulatedSite()            # needs a database, and runs its own jobs
    client = site.create_client()     # logged in as `site.owner`, who has every role
    site.list_pages()                 # an `Endpoint` for each HTML page that a GET request opens
    site.build_url("run")             # a web route by its name, or an API operation by its id
    site.extend_lists(5)              # adds five rows to every list

`PopulatedSite(MARKUP)` appends markup to every user-supplied text. A path parameter is filled in according to the
segment before it, such as `runs` in `runs/<pk>`, so a new route may need a key in `get_path_parameters`.
"""

import csv
import io
import re
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

from django.core.files.base import ContentFile
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator

from analysis.context import ScoringContext
from analysis.engine.presets import STANDARD
from analysis.model_registry import saved_models
from analysis.models import PretrainedModel, RejectedSuggestion, Run, SavedModel, SavedPreset
from analysis.runs import execution
from annotation.campaigns import agreement_reports, final_labels, leases, lifecycle
from annotation.datasets import schemes
from annotation.exports import releases
from annotation.imports import review_imports
from annotation.models import Campaign, Dataset, LabelIssue
from arsa_site.accounts import services as accounts
from arsa_site.accounts import tokens
from arsa_site.accounts.models import Link, Role, User
from arsa_site.core.messages import Message
from arsa_site.deletions import services as deletions
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import list_claimable_jobs, run_job
from arsa_site.jobs.models import Job, State
from arsa_site.uploads import services as uploads
from lexicon.edits import Edit
from lexicon.entries import Entry, Form, Kind, compute_entry_key
from lexicon.models import Action, Comment, Lexicon
from lexicon.services import change_sets, revisions
from lexicon.services import imports as lexicon_imports
from lexicon.services.proposals import propose_score
from lexicon.services.workbench import Workbench

# If this text is not escaped, the page has an element or an attribute named x-h.
MARKUP = "\"' x-h=1 ></title></script><x-h>"
PASSWORD = "a long enough phrase"
_POSITIVE_TEXTS = [
    "الخدمة ممتازة والأكل لذيذ",
    "مكان جميل ونظيف",
    "تجربة رائعة وسعر مناسب",
    "التطبيق مزنبق",
    "ليس سيئا",
]
_NEGATIVE_TEXTS = [
    "الخدمة سيئة والأكل بارد",
    "مكان قذر ومزعج",
    "تجربة فاشلة وسعر مبالغ",
    "التطبيق مقرنف",
    "ممتاز لو كان يعمل",
]
# Matches a path parameter, `<int:pk>` or `{id}`. Group 1 is the preceding path segment.
_PATH_PARAMETER = re.compile(r"(?:([\w-]+)/)?(?:<(?:\w+:)?(\w+)>|{(\w+)})")


class Endpoint(NamedTuple):
    """A route name or API operation id, with a working URL and its HTTP method."""

    name: str
    url: str
    method: str = "get"


@cache
def get_routes():
    """Return the path pattern, such as `/runs/<int:pk>/`, of each route that is not an API operation, by name."""
    return _collect_routes(get_resolver().url_patterns, "/")


def _collect_routes(url_patterns, prefix):
    """Return the full paths of `url_patterns` and their includes. A route without a name is keyed by its path."""
    path_by_name = {}
    for url_pattern in url_patterns:
        path = prefix + str(url_pattern.pattern)
        if isinstance(url_pattern, URLResolver):
            path_by_name |= _collect_routes(url_pattern.url_patterns, path)
        elif not (url_pattern.name or "").startswith("api-"):
            path_by_name[url_pattern.name or path] = path
    return path_by_name


@cache
def get_api_operations():
    """Return the `(path pattern, HTTP method)` of each API operation by id, such as `("/api/v1/runs/{id}/", "get")`."""
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return {operation["operationId"]: (path, method) for path in paths for method, operation in paths[path].items()}


def send_request(client, method, url, data=None):
    """Send `data` as JSON to an API endpoint that takes a JSON body, and otherwise as form data or query parameters."""
    is_json = url.startswith("/api/") and method != "get" and not url.endswith("/import/")
    options = {"content_type": "application/json"} if is_json else {}
    return getattr(client, method)(url, data or {}, **options)


def run_pending_jobs():
    """Run every pending job, and assert that none fails."""
    while job := list_claimable_jobs().first():
        run_job(job.pk)
        job.refresh_from_db()
        assert job.state != State.FAILED, job.error


class PopulatedSite:
    """Create the objects that the pages display, appending `markup` to every user-supplied text.

    Each attribute, such as `dataset` or `run`, is the object that the URLs of its type refer to.
    """

    def __init__(self, markup=""):
        self.markup = markup
        self._counter = count(1)
        self.owner = self.create_user(*Role)
        self.api_token = tokens.issue_token(user=self.owner, name=self.make_unique_text("Notebook"))
        self.lexicon = self.add_lexicon()
        self.entry = revisions.load_current_snapshot(self.lexicon).entries[compute_entry_key(Kind.SENTIMENT, "جميل")]
        self.dataset = self.add_dataset(review_count=60)
        self.review = self.dataset.reviews.filter(held_out=False).order_by("number").first()
        self.campaign = self.add_campaign()
        self.trained_run = self.add_run("induced")
        self.run = self.add_run("hybrid")
        saved_models.start_saving_model(run=self.trained_run, owner=self.owner)
        run_pending_jobs()
        self.model = SavedModel.objects.get(run=self.trained_run)
        change_sets.create_child_lexicon(name=self.make_unique_text("Child"), parent=self.lexicon, author=self.owner)
        self.domain_lexicon = ScoringContext(self.dataset, self.lexicon).get_or_create_domain_lexicon(self.owner)
        self.add_rows()
        self.add_rows()
        # An unclaimed upload for each import preview, by route name.
        self.uploads = {
            "preview_reviews": self._upload_reviews(4),
            "preview_lexicon": self._upload_lexicon(),
            "preview_labels": self._upload_csv(
                ["text", f"annotator 1{markup}", f"annotator 2{markup}"],
                [[self.make_unique_text(text), "positive", "negative"] for text in _POSITIVE_TEXTS],
            ),
        }
        self.flag = next(flag for flag in Workbench(self.lexicon).all_flags if flag.term == self.entry.term)

    def make_unique_text(self, prefix):
        """Return `prefix`, followed by a unique number and the site's markup."""
        return f"{prefix} {next(self._counter)}{self.markup}"

    def create_user(self, *roles):
        """Create a user with `roles`, `PASSWORD` and a unique username."""
        prefix = roles[0] if roles else "user"
        user = User(username=f"{prefix}{next(self._counter)}{self.markup}")
        user.roles = list(roles)
        user.set_password(PASSWORD)
        user.save()
        return user

    def create_client(self, user=None):
        """Return a test client with a session and an API token for `user`, by default the owner."""
        api_token = tokens.issue_token(user=user, name="test") if user else self.api_token
        client = Client(headers={"Authorization": f"Bearer {api_token}"})
        client.force_login(user or self.owner, backend="django.contrib.auth.backends.ModelBackend")
        return client

    # URLs

    def get_path_parameters(self, name):
        """Return the path parameter values for the route `name`, keyed by the path segment that precedes each."""
        is_dataset_route = "dataset" in name or name == "download_release"
        run_by_route = {
            "save_model": self.trained_run,
            "save_induced": self.trained_run,
            "run_progress": self.cancelled_run,
        }
        return {
            "campaigns": self.campaign.pk,
            "change-sets": 2,
            "checks": self.flag.check.id,
            "concordance": self.entry.key,
            "corpora": "astd",
            "datasets": self.dataset.pk,
            "deletions": self.deletion.pk,
            "entries": self.entry.key,
            "flags": self.flag.id,
            "history": 2,
            "import": name in self.uploads and self.uploads[name].pk,
            "imports": self.dataset.import_batches.earliest("pk").pk,
            "invitations": self.link.pk,
            "jobs": self.job.pk,
            "join": self.invitation_url.split("/")[-2],
            "lexicons": self.lexicon.pk,
            "links": self.link.pk,
            "models": self.model.pk,
            "people": self.other_user.pk,
            "presets": self.preset.pk,
            "pretrained": self.pretrained_model.pk,
            "pretrained-models": self.pretrained_model.pk,
            "proposals": self.proposal.pk,
            "releases": (self.dataset if is_dataset_route else self.lexicon).releases.earliest("pk").pk,
            "reviews": self.review.pk,
            "runs": run_by_route.get(name, self.run).pk,
            "tokens": self.owner.tokens.latest("pk").pk,
        }

    def get_query_parameters(self, name):
        """Return the query parameters that the route `name` needs in order to display content."""
        context_query = {"dataset": self.dataset.pk, "lexicon": self.lexicon.pk}
        panel_routes = ["live_accuracy", "accuracy_chart", "unknown_words", "concordance", "revision_effect"]
        return {
            **dict.fromkeys(panel_routes, context_query),
            "editor": context_query | {"key": self.entry.key},
            "word_concordance": context_query | {"word": "التطبيق"},
            "merge": {"key": [self.entry.key, compute_entry_key(Kind.SENTIMENT, "قذر")]},
            "compare": {"from": 1},
            "try": {"text": _POSITIVE_TEXTS[0] + self.markup},
            "review": {"run": self.run.pk},
            "new_campaign": {"dataset": self.dataset.pk},
            "export_reviews": {"format": "csv", "labels": "both"},
        }.get(name, {})

    def build_url(self, name):
        """Return a working URL for `name`, which is a route name or an API operation id."""
        pattern = get_routes().get(name) or get_api_operations()[name][0]
        if name == "api_unknown":
            pattern += "nothing/"
        value_by_segment = self.get_path_parameters(name)

        def fill_parameter(match):
            segment = match[1]
            assert value_by_segment.get(segment), f"get_path_parameters has no value for {segment!r} in {pattern}."
            return f"{segment}/{value_by_segment[segment]}"

        path = _PATH_PARAMETER.sub(fill_parameter, pattern)
        query = urlencode(self.get_query_parameters(name), doseq=True)
        return f"{path}?{query}" if query else path

    def list_web_endpoints(self):
        """Return an `Endpoint` for each route that is not an API operation."""
        return [Endpoint(name, self.build_url(name)) for name in get_routes()]

    def list_api_endpoints(self):
        """Return an `Endpoint` for each API operation."""
        return [Endpoint(name, self.build_url(name), method) for name, (_path, method) in get_api_operations().items()]

    def list_pages(self, *, include_fragments=False):
        """Return the endpoints whose response to the owner's GET is a full HTML page or, optionally, a fragment."""
        client = self.create_client()
        pages = []
        for endpoint in self.list_web_endpoints():
            response = client.get(endpoint.url)
            is_html = response.status_code == 200 and "html" in response["Content-Type"]
            if is_html and (include_fragments or "</html>" in response.text):
                pages.append(endpoint)
        return pages

    # Objects

    def extend_lists(self, row_count):
        """Add at least `row_count` rows to every list that a page or the API displays."""
        for _ in range(row_count):
            self.add_lexicon()
            self.add_dataset(review_count=4)
            self.add_dataset(review_count=2, target_dataset=self.dataset)
            self.add_campaign()
            run = self.add_run("lexicon")
            SavedModel.objects.create(
                run=run, file=self.model.file.name, classes=[], review_count=1, owner=self.other_user
            )
            self.add_rows()

    def add_lexicon(self):
        """Import and return a new lexicon."""
        metadata = self._build_metadata("Lexicon")
        lexicon_imports.start_inferred_import(
            upload=self._upload_lexicon(), layout={}, column_names={}, owner=self.owner, **metadata
        )
        run_pending_jobs()
        return Lexicon.objects.get(name=metadata["name"])

    def add_dataset(self, review_count, target_dataset=None):
        """Import `review_count` labelled reviews as a new dataset or into `target_dataset`, and return the dataset."""
        metadata = self._build_metadata("Dataset")
        job = review_imports.start_inferred_import(
            upload=self._upload_reviews(review_count),
            layout={"skip_bad_rows": True},
            column_names={"text": "text", "id": "id", "label": "label"},
            label_polarities={},
            owner=self.owner,
            **({"target_dataset": target_dataset} if target_dataset else metadata),
        )
        run_pending_jobs()
        if target_dataset:
            target_dataset.refresh_from_db()
        return Dataset.objects.get(pk=job.params["dataset_id"])

    def add_campaign(self):
        """Start and return a campaign on `self.dataset`, with a custom label scheme and an overlap of 2."""
        label_specs = [
            schemes.LabelSpec("1", f"complaint{self.markup}", "negative"),
            schemes.LabelSpec("2", "positive", "positive"),
        ]
        scheme = schemes.create_scheme(label_specs, name=self.make_unique_text("Scheme"))
        guidelines = f"Label the **overall** opinion. [More](javascript:x-h) {self.markup}\n\n{self.markup}"
        campaign = Campaign(
            dataset=self.dataset,
            name=self.make_unique_text("Campaign"),
            scheme=scheme,
            guidelines=guidelines,
            overlap=2,
        )
        lifecycle.start_campaign(campaign=campaign, users=[self.owner], filters={}, gold_count=0, owner=self.owner)
        run_pending_jobs()
        return Campaign.objects.get(pk=campaign.pk)

    def add_run(self, method, *, cancelled=False):
        """Return a completed or `cancelled` run of `method` on `self.dataset`."""
        job = execution.start_run(
            method=method, settings={}, dataset=self.dataset, lexicon=self.lexicon, preset=STANDARD, owner=self.owner
        )
        if cancelled:
            jobs.cancel_job(job)
        run_pending_jobs()
        return Run.objects.get(job=job)

    def add_rows(self):
        """Add a user and one of each lightweight object, such as a token, a preset, a deletion and a failed job."""
        user = self.other_user = self.create_user(Role.ANNOTATOR, Role.LINGUIST)
        self._add_lexicon_rows(user)
        self._add_dataset_rows(user)
        tokens.issue_token(user=self.owner, name=self.make_unique_text("Script"))
        self.invitation_url = accounts.create_invitation(
            roles=[Role.ANNOTATOR], note=self.make_unique_text("For"), actor=self.owner
        )
        self.link = Link.objects.latest("pk")
        self.preset = SavedPreset.objects.create(
            name=self.make_unique_text("Preset"), values=STANDARD.as_json(), owner=user
        )
        self.pretrained_model = PretrainedModel.objects.create(
            labels=[self.make_unique_text("LABEL")],
            name=self.make_unique_text("team/model"),
            version="0" * 40,
            byte_count=1,
            owner=user,
        )
        self.cancelled_run = self.add_run("leaderboard", cancelled=True)
        deleted_lexicon = change_sets.create_child_lexicon(
            name=self.make_unique_text("Deleted"), parent=self.lexicon, author=user
        )
        self.deletion = deletions.delete_target(kind="lexicon", target=deleted_lexicon, actor=user)
        error = Message("%(name)s", {"name": self.make_unique_text("Cause")})
        title = Message("Import %(name)s", {"name": self.make_unique_text("File")})
        self.job = jobs.enqueue_job(task="compute_agreement", title=title, owner=self.owner, campaign_id=0)
        Job.objects.filter(pk=self.job.pk).update(state=State.FAILED, error=error.as_json())

    def _add_lexicon_rows(self, author):
        """Add an entry, an edit, a proposal, a comment and a release by `author` to `self.lexicon`."""
        lexicon = self.lexicon
        term = self.make_unique_text("كلمة")
        forms = (Form(self.make_unique_text("مرادف")), Form(self.make_unique_text("مقترح"), confirmed=False))
        self.new_entry = Entry(
            compute_entry_key(Kind.SENTIMENT, term), term, 2, note=self.make_unique_text("Note"), forms=forms
        )
        entry = revisions.load_current_snapshot(lexicon).entries[self.entry.key]
        edits = [Edit(None, self.new_entry), Edit(entry, replace(entry, note=self.make_unique_text("Note")))]
        change_sets.apply_edits(
            lexicon=lexicon, edits=edits, action=Action.EDIT, author=author, reason=self.make_unique_text("Why")
        )
        self.proposal = propose_score(
            lexicon=lexicon,
            term=self.make_unique_text("لفظ"),
            score=-2,
            author=author,
            reason=self.make_unique_text("Why"),
        )
        Comment.objects.create(lexicon=lexicon, key=entry.key, author=author, text=self.make_unique_text("Comment"))
        lexicon_revisions = revisions.load_current_revisions(lexicon)
        lexicon.releases.create(name=self.make_unique_text("v"), lexicon_revisions=lexicon_revisions, author=author)

    def _add_dataset_rows(self, user):
        """Add a disagreement, an adjudication, a label issue, duplicates, notes and a release to `self.dataset`."""
        campaign = self.campaign
        labels = list(campaign.scheme.labels.all())
        members = User.objects.filter(pk__in=campaign.members.values("annotator__user"))
        lifecycle.set_members(campaign, [*members, user])
        # The owner and the new member give one review different labels.
        for annotator, label in zip((self.owner, user), labels, strict=True):
            member = leases.find_active_member(campaign.pk, annotator)
            assignment = leases.lease_review(member)
            leases.submit_label(
                member=member, assignment_id=assignment.pk, label=label, actor=annotator, milliseconds=900
            )
        agreement_reports.enqueue_report(campaign)

        working_reviews = self.dataset.reviews.filter(held_out=False).exclude(pk=self.review.pk).order_by("number")
        unused_reviews = working_reviews.filter(
            decisions=None, label_issue=None, duplicate_group=None, in_dispute=False
        )
        adjudicated_review, mislabelled_review, *duplicates = unused_reviews[:4]
        final_labels.send_to_adjudication(review=self.review, actor=user, note=self.make_unique_text("Flag"))
        final_labels.adjudicate_review(
            review=adjudicated_review,
            label=adjudicated_review.label,
            actor=user,
            note=self.make_unique_text("Decision"),
        )
        LabelIssue.objects.create(
            dataset=self.dataset,
            review=mislabelled_review,
            rank=mislabelled_review.pk,
            probability=0.1,
            given_label=mislabelled_review.label,
            predicted_label=labels[0],
        )
        working_reviews.filter(pk__in=[review.pk for review in duplicates]).update(duplicate_group=duplicates[0].number)
        Dataset.objects.filter(pk=self.dataset.pk).update(
            duplicates_searched_at=timezone.now(), label_issues_searched_at=timezone.now()
        )
        RejectedSuggestion.objects.create(dataset=self.dataset, subject=self.make_unique_text("لفظ"), author=user)
        self.run.notes.create(review=self.review, author=user, text=self.make_unique_text("Note"))
        releases.start_release(
            dataset=self.dataset, name=self.make_unique_text("v"), real_names=False, owner=self.owner
        )
        run_pending_jobs()

    def _build_metadata(self, name_prefix):
        """Return a unique name, source and terms of use for an import."""
        return {
            "name": self.make_unique_text(name_prefix),
            "source": self.make_unique_text("Source"),
            "terms": self.make_unique_text("Terms"),
        }

    def _upload_reviews(self, review_count):
        """Upload `review_count` reviews, alternately positive and negative, and one invalid row with no text."""
        rows = []
        for index in range(review_count):
            texts, label = (_NEGATIVE_TEXTS, "negative") if index % 2 else (_POSITIVE_TEXTS, "positive")
            text = texts[index // 2 % len(texts)]
            rows.append([self.make_unique_text("r"), self.make_unique_text(text), label, f"جدة{self.markup}"])
        rows.append([self.make_unique_text("r"), "", "", ""])
        return self._upload_csv(["id", "text", "label", f"city{self.markup}"], rows)

    def _upload_lexicon(self):
        """Upload a lexicon file. The score of its first entry contradicts the stated polarity, which raises a flag."""
        scores = {"ممتاز": 4, "لذيذ": 3, "رائع": 4, "سيء": -3, "قذر": -4, "فاشل": -3, self.make_unique_text("بديع"): 3}
        rows = [[term, score, "", self.make_unique_text("Note")] for term, score in scores.items()]
        return self._upload_csv(["term", "score", "polarity", "note"], [["جميل", -3, "positive", ""], *rows])

    def _upload_csv(self, header, rows):
        buffer = io.StringIO()
        csv.writer(buffer).writerows([header, *rows])
        file_name = f"{self.make_unique_text('file').replace('/', '')}.csv"
        return uploads.store_upload(file=ContentFile(buffer.getvalue().encode(), name=file_name), owner=self.owner)
