"""The routes of the dataset and campaign pages."""

from django.urls import path

from annotation.views import adjudication, agreement, batches, campaigns, datasets, imports, label_imports, labelling

urlpatterns = [
    path("datasets/", datasets.list_datasets, name="datasets"),
    path("datasets/import/", imports.upload_reviews, name="upload_reviews"),
    path("datasets/import/<int:pk>/", imports.preview_reviews, name="preview_reviews"),
    path("datasets/<int:pk>/", datasets.show_dataset, name="dataset"),
    path("datasets/<int:pk>/export/", datasets.export_reviews, name="export_reviews"),
    path("datasets/<int:pk>/files/", batches.list_batches, name="batches"),
    path("datasets/imports/<int:pk>/undo/", batches.undo_import, name="undo_import"),
    path("datasets/imports/<int:pk>/skipped/", batches.download_skipped_rows, name="skipped_rows"),
    path("datasets/releases/<int:pk>/", batches.download_release, name="download_release"),
    path("datasets/corpora/", batches.list_corpora, name="corpora"),
    path("datasets/<int:pk>/adjudicate/", adjudication.adjudicate_reviews, name="adjudicate"),
    path("datasets/<int:pk>/doubts/", adjudication.adjudicate_reviews, {"label_issues": True}, name="label_issues"),
    path("datasets/<int:pk>/repeats/", adjudication.resolve_duplicates, name="duplicates"),
    path("campaigns/", campaigns.list_campaigns, name="campaigns"),
    path("campaigns/new/", campaigns.create_campaign, name="new_campaign"),
    path("campaigns/import/", label_imports.upload_labels, name="upload_labels"),
    path("campaigns/import/<int:pk>/", label_imports.preview_labels, name="preview_labels"),
    path("campaigns/<int:pk>/", campaigns.show_campaign, name="campaign"),
    path("campaigns/<int:pk>/settings/", campaigns.edit_campaign_settings, name="campaign_settings"),
    path("campaigns/<int:pk>/steer/", campaigns.update_campaign, name="steer_campaign"),
    path("campaigns/<int:pk>/agreement/", agreement.show_agreement, name="agreement"),
    path("campaigns/<int:pk>/label/", labelling.show_labelling_page, name="label"),
    path("campaigns/<int:pk>/step/", labelling.handle_labelling_action, name="label_step"),
    path("campaigns/<int:pk>/mine/", labelling.list_member_labels, name="own_labels"),
    path("campaigns/<int:pk>/propose/", labelling.propose_word, name="propose_word"),
]
