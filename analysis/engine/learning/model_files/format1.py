"""Format 1: the skops archive that release 1 wrote, under scikit-learn 1.8 or 1.9.

The class, attribute and key names in this module's strings are stored data. They must not follow a rename.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import orjson

from analysis.engine.learning.model_files import lexicon_json
from analysis.engine.learning.model_files.archive import ArchiveReader
from analysis.engine.learning.model_files.document import ModelDocument
from analysis.engine.learning.model_files.registry import upgrade_description
from analysis.engine.learning.model_files.skops_schema import SCHEMA_NAME, ObjectRecord, decode_node
from analysis.engine.learning.predictors import export
from analysis.engine.learning.predictors.state import State, export_sparse_matrix

_PARAMETER_NAMES = {
    "head.weight": "output.weight",
    "head.bias": "output.bias",
    "lstm.weight_ih_l0": "recurrent.weight_ih_l0",
    "lstm.weight_hh_l0": "recurrent.weight_hh_l0",
    "lstm.bias_ih_l0": "recurrent.bias_ih_l0",
    "lstm.bias_hh_l0": "recurrent.bias_hh_l0",
}  # a transformer's parameters have the prefix "encoder." in both formats


class EstimatorRecord(ObjectRecord):
    """A stored estimator, which the functions in `export` can read like a fitted one."""

    def __getattr__(self, name: str) -> Any:
        return self[name]

    @property
    def tree_(self) -> SimpleNamespace:
        """The arrays that scikit-learn's `Tree` exposes as attributes and stores as one table."""
        nodes = self["tree_"]["nodes"]
        return SimpleNamespace(
            children_left=nodes["left_child"],
            children_right=nodes["right_child"],
            feature=nodes["feature"],
            threshold=nodes["threshold"],
            value=self["tree_"]["values"],
        )

    def export_state(self) -> State | None:
        """Return the format 2 state. Raise KeyError for a class that release 1 never stored."""
        return (_CONVERTERS.get(self.class_name) or export.EXPORTERS[self.class_name])(self)


def read_document(archive: ArchiveReader) -> ModelDocument:
    """Return the document in a format 1 `archive`."""
    parts = decode_node(archive.read_json(SCHEMA_NAME), archive, EstimatorRecord)
    header = orjson.loads(parts["plain"].tobytes())
    if header["format"] != 1:
        raise ValueError(f"format must be 1, got {header['format']!r}.")
    estimator_kind, settings = upgrade_description(header)
    return ModelDocument(
        estimator_kind=estimator_kind,
        settings=settings,
        preset=lexicon_json.decode_preset(header["preset"]),
        entries=[lexicon_json.decode_entry(entry | {"layer": layer}) for entry, layer in header["entries"]],
        classes=header["classes"],
        duplicate_keys=parts["twins"],
        state=_convert_state(parts, header["names"]),
    )


def _convert_state(parts: dict[str, Any], feature_names: list[str]) -> State:
    state: State = {"feature_names": feature_names} if feature_names else {}
    if "kinds" in parts:
        state["feature_kinds"] = parts["kinds"]
    if "learner" in parts:
        state["learner"] = parts["learner"].export_state()
    if "weights" in parts:
        state["parameters"] = {_PARAMETER_NAMES.get(name, name): array for name, array in parts["weights"].items()}
        state["inverse_temperature"] = float(parts["sharpness"])
    if "vectors" in parts:
        state["word_vectors"] = parts["vectors"]
    return state


def _convert_calibrated(record: EstimatorRecord) -> State:
    return {
        "type": "calibrated",
        "inverse_temperature": float(record["sharpness_"]),
        "pipeline": record["pipeline_"].export_state(),
    }


def _convert_stack(record: EstimatorRecord) -> State:
    squared_scales, coefficients, intercepts = record["svms_"]
    embedding_model = record["linear_"] if "linear_" in record else None  # noqa: SIM401
    return {
        "type": "stack",
        "squared_scales": squared_scales,
        "coefficients": coefficients,
        "intercepts": intercepts,
        "embedding_model": None if embedding_model is None else embedding_model.export_state(),
        "final_model": record["joiner_"].export_state(),
    }


def _convert_selector(record: EstimatorRecord) -> State:
    return {"type": "select", "mask": record["kept_"]}


# Release 1's own classes, and the two scikit-learn classes whose fitted state is in private attributes.
_CONVERTERS: dict[str, Callable[[EstimatorRecord], State | None]] = {
    "Calibrated": _convert_calibrated,
    "Stack": _convert_stack,
    "Frequent": _convert_selector,
    "Top": _convert_selector,
    "Induce": lambda record: {"type": "sparse_projection", "components": export_sparse_matrix(record["components_"])},
    "Dense": lambda record: None,
    "Smote": lambda record: None,
    "HardVote": lambda record: export.export_vote("hard_vote", record["estimators_"]),
    "KNeighborsClassifier": lambda record: export.export_neighbours(
        record["_fit_X"], record["_y"], record["n_neighbors"]
    ),
    "SVC": lambda record: export.export_rbf_svm(record, record["_n_support"], record["_gamma"]),
}
