"""The neural methods where only PyTorch is installed."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from analysis.engine import estimators
from analysis.engine.evaluation.evaluator import Evaluation
from analysis.engine.methods import METHODS
from benchmarks.labelled import build_starter_method_input
from tests.analysis.reviews import generate_separable_reviews

SCRIPT = """
import sys
sys.modules.update(transformers=None, huggingface_hub=None)  # importing either raises ModuleNotFoundError

from tests.neural.test_required_packages import estimators, run_lstms
run_lstms()
estimators.FinetunedClassifier
"""


def run_lstms():
    """Evaluate both LSTMs, and print each estimator's name and the packages whose versions its run records."""
    texts, labels = generate_separable_reviews(60)
    for method in (METHODS["w2v_lstm"], METHODS["vw_lstm"]):
        method_input = build_starter_method_input(texts, np.array(labels))
        evaluation = Evaluation.run_method(method, method.resolve_settings({"folds": 2}), method_input)
        print(getattr(estimators, method.estimator).__name__, sorted(evaluation.build_report()["versions"]))


def test_the_lstms_run_without_the_transformer_packages():
    project_root = Path(__file__).parents[2]
    process = subprocess.run([sys.executable, "-c", SCRIPT], cwd=project_root, capture_output=True, text=True)
    expected = ["Word2VecLstmClassifier ['device', 'torch']", "TermLstmClassifier ['device', 'torch']"]
    assert process.stdout.splitlines() == expected, process.stderr
    assert "InputError: Required packages are not installed: transformers, huggingface-hub." in process.stderr
