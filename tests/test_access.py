"""The roles that may access each page and API operation. A route that is missing from `ACCESS_TABLE` fails a test.

The table is maintained independently of the views' `allow_roles` decorators. A page's URL name allows GET, `name:post`
allows POST, and `name:both` allows both. An API operation is listed by its operation ID, which implies one method.
"own" limits a role to the user's own jobs, runs, uploads and tokens, and to campaigns of which the user is a member.
"""

import re
from contextlib import contextmanager

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from analysis.models import Run
from annotation.models import Annotator, Assignment
from arsa_site.accounts.models import Role, Token, User
from arsa_site.jobs.models import Job
from arsa_site.uploads.models import Upload
from arsa_site.urls import api_urlpatterns
from tests.populated import PopulatedSite, get_api_operations, get_routes, send_request

ACCESS_TABLE = {
    "anyone": """
        login:both logout:post set_language:both join:both health api_docs api_schema api_unknown:both
    """,
    "admin, linguist, researcher, annotator": """
        home password:both tokens:both try:both editor:both campaigns
        lexicons lexicon entry:both new_entry:both comment:post history change_set compare proposals

        people_me_retrieve score_create campaigns_list
        lexicons_list lexicons_retrieve lexicons_releases_list lexicons_proposals_list
        lexicons_entries_list lexicons_entries_retrieve lexicons_entries_create lexicons_entries_partial_update
        lexicons_change_sets_list lexicons_change_sets_edits_list
    """,
    "own admin, own linguist, own researcher, own annotator": "revoke_token:post",
    "admin, linguist, researcher, own annotator": "campaigns_retrieve campaigns_labels_list",
    "admin, linguist, researcher": """
        jobs flags export_lexicon datasets dataset review:both campaign agreement
        runs dataset_runs new_run:both recipes run repeat_run:post run_words compare_runs export_table:post
        predictions download_predictions add_note:post dispute_label:post presets download_preset
        models model:both save_model:post apply_model:post download_model pretrained_models
        suggestions queue live_accuracy accuracy_chart unknown_words concordance word_concordance revision_effect
        nearest_entries

        jobs_list lexicons_export_retrieve lexicons_flags_list datasets_list datasets_retrieve datasets_suggestions_list
        datasets_reviews_list datasets_reviews_retrieve datasets_reviews_see_create
        campaigns_agreement_retrieve campaigns_members_list
        runs_list runs_retrieve runs_create runs_repeat_create runs_predictions_list runs_export_retrieve
        models_list models_retrieve models_create models_predict_create models_apply_create models_download_retrieve
        pretrained_models_list
    """,
    "admin, own linguist, own researcher": """
        job cancel_job:post retry_job:post run_progress:both

        jobs_retrieve jobs_cancel_create jobs_retry_create
    """,
    "admin, linguist": """
        new_lexicon:both upload_lexicon:both save_induced:post adjudicate:both label_issues:both find_label_issues:post
        duplicates:both

        lexicons_create lexicons_import_create datasets_reviews_adjudicate_create datasets_reviews_set_aside_create
    """,
    "own admin, own linguist": "preview_lexicon:both",
    "own admin": "preview_reviews:both preview_labels:both",
    "admin, researcher": "delete_model:post models_destroy",
    "admin": """
        users:both edit_user:post revoke_link:post audit allow_pretrained:post withdraw_pretrained:post
        upload_reviews:both export_reviews batches:both undo_import:post skipped_rows download_release corpora:both
        new_campaign:both campaign_settings:both steer_campaign:post upload_labels:both
        delete_dataset:both delete_lexicon:both deletions restore_deletion:post remove_deletion:both

        people_list people_partial_update invitations_list invitations_create invitations_destroy audit_list
        datasets_import_create datasets_export_retrieve corpora_list corpora_fetch_create
        datasets_imports_list datasets_imports_undo_create datasets_imports_skipped_retrieve
        datasets_releases_list datasets_releases_create datasets_releases_download_retrieve
        campaigns_create campaigns_import_create campaigns_partial_update campaigns_pause_create
        campaigns_overlap_create pretrained_models_create pretrained_models_destroy
        datasets_destroy lexicons_destroy deletions_list deletions_restore_create deletions_destroy
    """,
    "linguist": """
        bulk_edit:post merge:both entry_row:both delete_entry:post judge_synonyms:post split:both
        act_on_flag:post fix_all:post revert:both release:post decide:post queue:post

        lexicons_entries_destroy lexicons_entries_bulk_create lexicons_change_sets_revert_create
        lexicons_flags_fix_create lexicons_flags_dismiss_create lexicons_flags_restore_create
        lexicons_proposals_decide_create lexicons_releases_create
        datasets_suggestions_accept_create datasets_suggestions_reject_create
    """,
    "researcher": "new_preset:both delete_preset:post",
    "own annotator": """
        label label_step:post own_labels:both propose_word:post

        campaigns_labels_next_create campaigns_labels_create campaigns_labels_skip_create campaigns_labels_undo_create
        campaigns_labels_flag_create
    """,
}
# Any write, except those that even a read or a denied request can cause: sessions, audit events and token use.
WRITE_SQL_PATTERN = re.compile(
    r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session|audit_event|accounts_token" SET "last_used_at")'
)


def build_access_rules():
    """Return `ACCESS_TABLE` as `{(route name, method): grants}`. A grant is a role, "own <role>" or "anyone"."""
    rules = {}
    for grants, entries in ACCESS_TABLE.items():
        for entry in entries.split():
            name, _colon, suffix = entry.partition(":")
            default_method = get_api_operations()[name][1] if name in get_api_operations() else "get"
            for method in ("get", "post") if suffix == "both" else [suffix or default_method]:
                assert (name, method) not in rules, f"ACCESS_TABLE has two entries for {method} {name}"
                rules[name, method] = set(grants.split(", "))
    return rules


@contextmanager
def roll_back_changes():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def reassign_ownership(site, user):
    """Give `user` the jobs, runs, uploads, campaign memberships and tokens of the site's owner."""
    for model in (Job, Run, Upload):
        model.objects.filter(owner=site.owner).update(owner=user)
    Annotator.objects.filter(user=site.owner).update(user=user)
    Token.objects.filter(user=site.owner).update(user=user)


def build_post_bodies(site):
    """Return the form data, by route name, of the pages that return 404 unless a POST identifies an object."""
    label = site.campaign.scheme.labels.first()
    assignment = Assignment.objects.filter(member__annotator__user=site.owner).first()
    set_aside_body = {"review": site.review.pk, "aside": ""}
    return {
        "adjudicate": set_aside_body,
        "label_issues": set_aside_body,
        "own_labels": {"item": assignment.item_id, "label": label.pk},
    }


def is_access_denied(route_name, response):
    redirects_to_login = response.get("Location", "").startswith("/login/?next=")
    is_hidden = response.status_code == 404 and route_name != "api_unknown"  # that route always returns 404
    return redirects_to_login or is_hidden or response.status_code in (401, 403, 405)


def find_violations(client, user_grants, urls_by_name, post_bodies, *, ownership_routes_only=False):
    """Request every URL, and return `(name, method, status[, SQL])` for each result that contradicts `ACCESS_TABLE`.

    `ownership_routes_only` skips the routes that have no "own" grant. Each request is rolled back.
    """
    rules = build_access_rules()
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    violations = []
    for name, url in urls_by_name.items():
        for method in [get_api_operations()[name][1]] if name in get_api_operations() else ["get", "post"]:
            # A method that the table omits is tested with the grants of the page's other method.
            route_grants = rules.get((name, method)) or rules.get((name, "get")) or rules[name, "post"]
            if ownership_routes_only and not any(grant.startswith("own ") for grant in route_grants):
                continue
            client.cookies.load(cookies)  # restores the session after a request to the logout page
            connection.queries_log.clear()
            with roll_back_changes(), CaptureQueriesContext(connection) as queries:
                response = send_request(client, method, url, post_bodies.get(name) if method == "post" else None)
            writes = [query["sql"][:60] for query in queries if WRITE_SQL_PATTERN.match(query["sql"])]
            if route_grants.isdisjoint(user_grants):
                is_expected = is_access_denied(name, response) and not writes
            elif (name, method) in rules:
                is_expected = not is_access_denied(name, response) and response.status_code < 500
            else:
                is_expected = not writes  # a read-only page may also respond to a POST
            if not is_expected:
                violations.append((name, method, response.status_code, *writes[:1]))
    return violations


def test_the_table_lists_exactly_the_existing_routes():
    assert {name for name, _method in build_access_rules()} == {*get_routes(), *get_api_operations()}


def test_the_schema_includes_every_api_operation():
    routes = [route for entry in api_urlpatterns for route in getattr(entry, "url_patterns", [entry])]
    operation_count = sum(len(getattr(route.callback, "actions", {}).keys() - {"head"}) for route in routes)
    assert operation_count == len(get_api_operations())


def test_each_type_of_user_can_access_exactly_the_routes_that_the_table_grants(db, settings):
    settings.ARSA_API_RATE = "9999/second"
    site = PopulatedSite()
    urls_by_name = {endpoint.name: endpoint.url for endpoint in site.list_web_endpoints() + site.list_api_endpoints()}
    post_bodies = build_post_bodies(site)
    failures = []

    def check_access(description, client, grants=(), **options):
        violations = find_violations(client, {"anyone", *grants}, urls_by_name, post_bodies, **options)
        failures.extend(f"{description}: {violation}" for violation in violations)

    for role in Role.values:
        with roll_back_changes():
            user = site.create_user(role)
            reassign_ownership(site, user)
            check_access(role, site.create_client(user), [role, f"own {role}"])
        outsider_client = site.create_client(site.create_user(role))
        check_access(f"{role}, not the owner", outsider_client, [role], ownership_routes_only=True)
    with roll_back_changes():
        user = site.create_user()
        reassign_ownership(site, user)
        check_access("no role", site.create_client(user))
    check_access("anonymous", Client())

    owner_client = site.create_client(site.owner)
    User.objects.filter(pk=site.owner.pk).update(is_active=False)  # a direct update retains the session and the token
    check_access("deactivated", owner_client)
    assert not failures, "\n".join(failures)
