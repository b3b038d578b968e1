"""The Python examples of release 1's documentation: the scikit-learn estimators, and the API notebook."""

import io

import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import cross_val_score

from analysis.engine import estimators
from benchmarks.client import UserClient
from benchmarks.server import Server
from tests.upgrade.api_client import ApiClient

ESTIMATOR_PREFIXES = "Best Lexicon KMeans Hybrid Curated Majority Term Induced Semantic Pos Tfidf Fff Ordinal".split()
PREDICTION_COLUMNS = {"id", "text", "split", "label", "predicted", "confidence", "lexicon_score", "decided_by", "terms"}
PREDICTION_COLUMNS |= {f"F{number}" for number in range(1, 11)}


@pytest.mark.parametrize("prefix", ESTIMATOR_PREFIXES)
def test_a_documented_estimator_keeps_its_name(prefix):
    assert issubclass(getattr(estimators, f"{prefix}Classifier"), BaseEstimator)


def test_an_estimator_is_cross_validated_with_a_lexicon_file(example_directory, monkeypatch):
    monkeypatch.chdir(example_directory)
    texts, labels = (pd.read_csv("reviews.csv")[name].tolist() for name in ("text", "label"))
    scores = cross_val_score(estimators.BestClassifier(lexicon="mine.xlsx"), texts, labels, cv=10)
    assert len(scores) == 10 and scores.mean() > 0.8


@pytest.fixture
def api(demo_home):
    """A client with a token of the admin, who is created through the link that `serve` prints."""
    with Server(demo_home) as server:
        admin = UserClient(server, server.admin_link, "admin")
        admin.create_token()
        assert admin.get("/health").json().keys() >= {"database", "workers"}
        yield ApiClient(server.url, admin.token)


def test_the_api_notebook_runs(api):
    positive, negative = api.fetch_json("score/", "POST", json={"texts": ["الخدمة ممتازة", "ليس جيدا"]})["results"]
    assert (positive["label"], negative["label"]) == ("positive", "negative")
    assert pd.DataFrame(negative["terms"])["adds"].sum() == negative["score"]

    reviews = pd.DataFrame(
        {
            "id": ["007", "008", "009"],
            "text": ["الأكل لذيذ", "الخدمة سيئة", "التطبيق مزنبق"],
            "label": ["positive", "negative", "negative"],
        }
    )
    files = {"file": ("shop.parquet", reviews.to_parquet())}
    job = api.fetch_json("datasets/import/", "POST", files=files, data={"name": "Shop"})
    dataset_id = api.wait_for_result(job["id"])["dataset"]
    job = api.fetch_json("runs/", "POST", json={"dataset": dataset_id, "method": "lexicon"})
    run_id = api.wait_for_result(job["id"])["run"]

    export = api.fetch_response(f"runs/{run_id}/export/?format=parquet&held_out=true")
    predictions = pd.read_parquet(io.BytesIO(export.content))
    assert set(predictions.columns) >= PREDICTION_COLUMNS
    assert predictions["id"].tolist() == ["007", "008", "009"]
    assert predictions["F9"].tolist()[2] == 0  # no term of the third review is known

    lexicon_id = api.fetch_json(f"runs/{run_id}/")["lexicon"]
    entry = {"term": "مزنبق", "score": -3, "reason": "review 009"}
    api.fetch_json(f"lexicons/{lexicon_id}/entries/", "POST", json=entry)
    [rescored] = api.fetch_json("score/", "POST", json={"texts": ["التطبيق مزنبق"], "lexicon": lexicon_id})["results"]
    assert rescored["label"] == "negative" and rescored["terms"][0]["score"] == -3

    unconfirmed = api.send_request("DELETE", f"datasets/{dataset_id}/")
    assert unconfirmed.status_code == 409 and unconfirmed.json()["dependents"]["runs"] == 1
    deletion = api.fetch_json(f"datasets/{dataset_id}/?confirm=true", "DELETE")
    assert api.fetch_json(f"deletions/{deletion['id']}/restore/", "POST")["name"] == "Shop"

    assert api.fetch_json("datasets/").keys() >= {"next", "results"}
    assert "paths" in api.fetch_json("schema/")
    unauthorised = ApiClient(api.url, "unknown").send_request("GET", "datasets/")
    assert unauthorised.status_code == 401 and "detail" in unauthorised.json()
