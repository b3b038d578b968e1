"""URL routes of the lexicon pages."""

from django.urls import include, path

from lexicon.views import entries, flags, history, imports, lexicons, proposals

lexicon_urlpatterns = [
    path("", lexicons.list_entries, name="lexicon"),
    path("bulk/", lexicons.edit_in_bulk, name="bulk_edit"),
    path("merge/", entries.merge_entries, name="merge"),
    path("entries/new/", entries.create_entry, name="new_entry"),
    path("entries/<slug:key>/", entries.show_entry, name="entry"),
    path("entries/<slug:key>/row/", entries.edit_entry_row, name="entry_row"),
    path("entries/<slug:key>/delete/", entries.delete_entry, name="delete_entry"),
    path("entries/<slug:key>/synonyms/", entries.confirm_or_reject_synonyms, name="judge_synonyms"),
    path("entries/<slug:key>/split/", entries.split_entry, name="split"),
    path("entries/<slug:key>/comments/", entries.create_comment, name="comment"),
    path("flags/", flags.list_flags, name="flags"),
    path("flags/<slug:flag_id>/", flags.update_flag, name="act_on_flag"),
    path("checks/<slug:check_id>/fix/", flags.apply_safe_fixes, name="fix_all"),
    path("history/", history.list_change_sets, name="history"),
    path("history/<int:revision>/", history.show_change_set, name="change_set"),
    path("history/<int:revision>/revert/", history.revert_change_set, name="revert"),
    path("compare/", history.compare_revisions, name="compare"),
    path("releases/", history.create_release, name="release"),
    path("export/", history.download_lexicon, name="export_lexicon"),
    path("proposals/", proposals.list_proposals, name="proposals"),
    path("proposals/<int:proposal_id>/", proposals.decide_proposal, name="decide"),
]
urlpatterns = [
    path("", lexicons.list_lexicons, name="lexicons"),
    path("new/", lexicons.create_lexicon, name="new_lexicon"),
    path("import/", imports.upload_lexicon, name="upload_lexicon"),
    path("import/<int:pk>/", imports.preview_import, name="preview_lexicon"),
    path("<int:pk>/", include(lexicon_urlpatterns)),
]
