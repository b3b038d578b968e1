from django.urls import path

from analysis.views import breakdowns, doubts, editor, home, panels, presets, runs, suggestions

urlpatterns = [
    path("", home.home, name="home"),
    path("try/", breakdowns.try_sentence, name="try"),
    path("reviews/<int:pk>/", breakdowns.review_page, name="review"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/new/", runs.new_run, name="new_run"),
    path("runs/<int:pk>/", runs.run_page, name="run"),
    path("runs/<int:pk>/repeat/", runs.repeat_run, name="repeat_run"),
    path("runs/<int:pk>/predictions/", runs.prediction_list, name="predictions"),
    path("presets/", presets.preset_list, name="presets"),
    path("presets/new/", presets.new_preset, name="new_preset"),
    path("presets/<int:pk>/download/", presets.download_preset, name="download_preset"),
    path("presets/<int:pk>/delete/", presets.delete_preset, name="delete_preset"),
    path("datasets/<int:pk>/doubts/find/", doubts.find_doubts, name="find_doubts"),
    path("datasets/<int:pk>/runs/", runs.dataset_runs, name="dataset_runs"),
    path("datasets/<int:pk>/suggestions/", suggestions.suggestion_page, name="suggestions"),
    path("datasets/<int:pk>/suggestions/queue/", suggestions.queue, name="queue"),
    path("panels/editor/", editor.editor, name="editor"),
    path("panels/accuracy/", panels.live_accuracy, name="live_accuracy"),
    path("panels/accuracy/revisions/", suggestions.accuracy_chart, name="accuracy_chart"),
    path("panels/unknown-words/", suggestions.unknown_words, name="unknown_words"),
    path("panels/concordance/<slug:key>/", panels.concordance, name="concordance"),
    path("panels/revisions/", panels.revision_effect, name="revision_effect"),
]
