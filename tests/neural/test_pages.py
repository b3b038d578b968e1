"""The neural methods through the pages and the API."""

from urllib.parse import urlencode

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from analysis.engine.methods import METHODS
from analysis.engine.neural import training
from analysis.models import PretrainedModel, Run, SavedModel
from arsa_site.core.messages import Message
from arsa_site.jobs import execution
from arsa_site.jobs.models import Job
from arsa_site.jobs.services import cancel_job
from lexicon.edits import Edit
from lexicon.entries import Entry
from lexicon.models import Action, Lexicon
from lexicon.services import change_sets
from tests.analysis.reviews import format_csv, generate_separable_reviews
from tests.neural.mock_hub import MODEL_NAME

NEURAL_METHOD_NAMES = [name for name, method in METHODS.items() if method.is_neural]
FAST_SETTINGS = {"validation": "holdout", "test_share": 40, "epochs": 1, "layers": 1}


@pytest.fixture
def allow_model(admin, run_pending_jobs):
    """Return a function that allows a pretrained model as an admin, and returns the finished job."""

    def run_allow_job(model_name):
        assert admin.post(reverse("allow_pretrained"), {"name": model_name}).status_code == 302
        run_pending_jobs()
        return Job.objects.latest("pk")

    return run_allow_job


@pytest.fixture
def allowed_models(allow_model, small_model, classifier_directory):
    """Allow the small encoder and the classifier."""
    for model_name in (small_model.versioned_name, str(classifier_directory)):
        assert allow_model(model_name).state == "done"


@pytest.fixture
def dataset(create_dataset):
    return create_dataset(format_csv(*generate_separable_reviews(40)))


@pytest.fixture
def submit_run(researcher, team_lexicon):
    """Return a function that submits the form for a new run as a researcher, and returns the response."""

    def post_form(dataset, method_name, **settings):
        fields = {"dataset": dataset.pk, "lexicon": team_lexicon.pk, "preset": "standard", "seed": 0}
        return researcher.post(reverse("new_run"), fields | {"method": method_name} | FAST_SETTINGS | settings)

    return post_form


@pytest.fixture
def execute_run(submit_run, run_pending_jobs):
    """Return a function that submits a run, executes its job, and returns the finished Run."""

    def submit_and_execute(dataset, method_name, **settings):
        assert submit_run(dataset, method_name, **settings).status_code == 302
        run_pending_jobs()
        assert not Job.objects.filter(state="failed").values_list("error")
        return Run.objects.latest("pk")

    return submit_and_execute


def list_predicted_labels(run):
    return [prediction.predicted_label for prediction in run.predictions.order_by("review__number")]


@pytest.mark.parametrize("method_name", NEURAL_METHOD_NAMES)
def test_a_run_renders_every_page_and_its_saved_model_predicts(
    allowed_models, researcher, dataset, create_dataset, execute_run, run_pending_jobs, method_name
):
    baseline_run = execute_run(dataset, "lexicon")
    run = execute_run(dataset, method_name)
    assert run.metrics["all"]["accuracy"] > 0.8
    assert "torch" in run.versions
    for url_name in ("run", "predictions", "run_words", "compare_runs"):
        assert researcher.get(reverse(url_name, args=[run.pk]), {"against": baseline_run.pk}).status_code == 200
    query = {"first": 1, "predicted": "positive"}
    assert "Predicted by the run" in researcher.get(reverse("predictions", args=[run.pk]), query, follow=True).text

    researcher.post(reverse("save_model", args=[run.pk]))
    run_pending_jobs()
    model = SavedModel.objects.get()
    assert researcher.post(model.get_absolute_url(), {"text": "سيء فاشل"}).context["probabilities"][0][0] == "negative"
    unlabelled_dataset = create_dataset("text\nممتاز رائع\nسيء فاشل\n", "New")
    researcher.post(reverse("apply_model", args=[model.pk]), {"dataset": unlabelled_dataset.pk})
    run_pending_jobs()
    assert list_predicted_labels(unlabelled_dataset.runs.get()) == ["positive", "negative"]


def test_a_run_may_use_only_a_model_that_an_admin_has_allowed(
    allow_model,
    admin,
    researcher,
    dataset,
    submit_run,
    execute_run,
    run_pending_jobs,
    small_model,
    classifier_directory,
):
    assert "has not allowed a suitable one" in submit_run(dataset, "embedded", encoder=small_model.name).text
    assert researcher.post(reverse("allow_pretrained"), {"name": small_model.name}).status_code == 403
    allow_model(small_model.name)
    assert "already allowed" in admin.post(reverse("allow_pretrained"), {"name": small_model.name}).text
    assert small_model.version in researcher.get(reverse("pretrained_models")).text
    assert "an admin has allowed" in submit_run(dataset, "embedded", encoder=str(classifier_directory)).text
    assert "has not allowed a suitable one" in submit_run(dataset, "pretrained", pretrained=small_model.name).text
    run = execute_run(dataset, "embedded", encoder=small_model.name)
    assert run.settings["encoder"] == small_model.versioned_name
    researcher.post(reverse("save_model", args=[run.pk]))
    run_pending_jobs()
    model_url = SavedModel.objects.get().get_absolute_url()
    assert "probabilities" in researcher.post(model_url, {"text": "رائع"}).context

    admin.post(reverse("withdraw_pretrained", args=[PretrainedModel.objects.get().pk]))
    assert "or has been removed" in researcher.post(model_url, {"text": "رائع"}).text
    researcher.post(reverse("repeat_run", args=[run.pk]))
    run_pending_jobs()
    assert "or has been removed" in str(Message.from_json(Job.objects.latest("pk").error))
    assert researcher.get(run.get_absolute_url()).status_code == 200


def test_a_model_that_cannot_be_fetched_fails_its_job_with_the_cause(hub_server, allow_model, admin):
    hub_server.error = (404, "RepoNotFound")
    job = allow_model(f"https://huggingface.co/{MODEL_NAME}")
    assert "was not found on Hugging Face" in admin.get(job.get_absolute_url()).text
    response = admin.post(reverse("allow_pretrained"), {"name": "two words"})
    assert "neither a directory nor a Hugging Face model name" in response.text
    assert not PretrainedModel.objects.exists()


def test_each_review_is_embedded_once_unless_its_cache_file_is_damaged(
    allowed_models, dataset, create_dataset, execute_run, monkeypatch, small_model
):
    embedded_counts = []
    run_inference = training.run_inference

    def count_examples(network, examples, progress):
        embedded_counts.append(len(examples))
        return run_inference(network, examples, progress)

    monkeypatch.setattr(training, "run_inference", count_examples)
    report = execute_run(dataset, "embedded").report
    assert execute_run(dataset, "embedded").report == report
    assert embedded_counts == [40]
    execute_run(create_dataset(format_csv(*generate_separable_reviews(50)), "Superset"), "embedded")
    assert embedded_counts == [40, 10]

    cache_directory = f"cache/embeddings/{small_model.version}"
    _subdirectories, filenames = default_storage.listdir(cache_directory)
    for filename in filenames:
        with default_storage.open(f"{cache_directory}/{filename}", "wb") as file:
            file.write(b"damaged")
    assert execute_run(dataset, "embedded").report == report
    assert embedded_counts == [40, 10, 40]


def test_fine_tuning_is_cancelled_within_a_step_and_resumes_at_its_fold(
    allowed_models, researcher, dataset, submit_run, run_pending_jobs, monkeypatch
):
    progress_by_step = []
    build_batches = training.build_batches

    def cancel_at_third_batch(*arguments):
        for batch in build_batches(*arguments):
            progress_by_step.append(Job.objects.latest("pk").progress)
            if len(progress_by_step) == 3:  # each fold has two batches, so this is the second fold's first
                cancel_job(Job.objects.latest("pk"))
            yield batch

    monkeypatch.setattr(training, "build_batches", cancel_at_third_batch)
    monkeypatch.setattr(execution, "_PROGRESS_WRITE_INTERVAL_SECONDS", -1)
    job_url = submit_run(dataset, "finetuned", validation="folds", folds=2).url
    run_pending_jobs()
    assert Job.objects.latest("pk").state == "cancelled"
    assert len(progress_by_step) == 3
    assert progress_by_step[0] < progress_by_step[2]
    researcher.post(job_url, {"resume": ""})
    run_pending_jobs()
    assert len(progress_by_step) == 5
    assert Run.objects.get().metrics["all"]["reviews"] == 40


def test_a_pretrained_classifier_needs_no_labels_and_warns_about_corpus_overlap(
    allowed_models, researcher, create_dataset, submit_run, execute_run
):
    run = execute_run(create_dataset("text\nممتاز رائع\nسيء فاشل\nاشتريت وصلت\n", "From ASTD"), "pretrained")
    assert list_predicted_labels(run) == ["positive", "negative", "neutral"]
    assert "these metrics are overestimated" in researcher.get(run.get_absolute_url()).text

    labelled_dataset = create_dataset(format_csv(*generate_separable_reviews(10)))
    assert "Invalid label mapping" in submit_run(labelled_dataset, "pretrained", model_labels="happy=positive").text
    swapped_run = execute_run(labelled_dataset, "pretrained", model_labels="positive=negative, negative=positive")
    assert swapped_run.metrics["all"]["accuracy"] < 0.2
    assert not swapped_run.report["cautions"]
    assert "ignored" in researcher.get(swapped_run.get_absolute_url()).text


def test_a_linguist_sees_the_entries_similar_to_a_new_word(allow_model, linguist, small_model, run_pending_jobs):
    score_by_term = {"بطيء": -2, "قذر": -4, "غالي": -2, "لذيذ": 4, "سريع": 2, "كاذب": -4, "مريح": 3}
    edits = [Edit(None, Entry(f"key{index}", term, score)) for index, (term, score) in enumerate(score_by_term.items())]
    lexicon = change_sets.create_child_lexicon(name="Small", parent=Lexicon.objects.get(parent=None), author=None)
    change_sets.apply_edits(lexicon=lexicon, edits=edits, action=Action.IMPORT)
    url = f"{reverse('nearest_entries')}?{urlencode({'lexicon': lexicon.pk, 'word': 'سرعة'})}"
    assert linguist.post(url).status_code == 204
    allow_model(small_model.versioned_name)
    assert "Find similar entries" in linguist.get(url).text
    job = linguist.post(url).context["job"]
    assert "hx-trigger" in linguist.get(f"{url}&job={job.pk}").text
    run_pending_jobs()
    entries = linguist.get(f"{url}&job={job.pk}").context["entries"]
    assert (entries[0].term, len(entries)) == ("سريع", 5)


def test_the_api_allows_a_model_and_runs_it(create_api_client, dataset, run_pending_jobs, classifier_directory):
    admin, researcher = create_api_client("admin"), create_api_client("researcher")
    admin.call_api("post", "pretrained-models/", {"name": str(classifier_directory)})
    run_pending_jobs()
    [model] = researcher.list_results("pretrained-models/")
    assert model["labels"] == ["negative", "neutral", "positive"]
    run_request = {"dataset": dataset.pk, "method": "pretrained", "settings": {"pretrained": model["name"]}}
    researcher.call_api("post", "runs/", run_request)
    run_pending_jobs()
    assert researcher.list_results("runs/")[0]["metrics"]["all"]["accuracy"] > 0.8
    admin.call_api("delete", f"pretrained-models/{model['id']}/")
    researcher.call_api("post", "runs/", run_request, 400)
