"""A skops archive as plain data. No class that its schema names is imported or instantiated."""

from collections.abc import Mapping
from typing import Any

import orjson
from scipy import sparse

from analysis.engine.learning.model_files.archive import ArchiveReader
from analysis.engine.learning.predictors.state import get_sparse_matrix

SCHEMA_NAME = "schema.json"


class ObjectRecord:
    """The stored attributes of an object, as `record[name]`. Each is decoded when it is first read.

    An attribute that is never read, such as a random state or a loss function, may therefore have any type.
    """

    def __init__(self, node: Mapping[str, Any], archive: ArchiveReader) -> None:
        self.class_name: str = node["__class__"]
        self._attribute_nodes: dict[str, Any] = node["content"]["content"]
        self._attributes: dict[str, Any] = {}
        self._archive = archive

    def __contains__(self, name: str) -> bool:
        return name in self._attribute_nodes

    def __getitem__(self, name: str) -> Any:
        if name not in self._attributes:
            self._attributes[name] = decode_node(self._attribute_nodes[name], self._archive, type(self))
        return self._attributes[name]


def decode_node(node: Mapping[str, Any], archive: ArchiveReader, record_type: type[ObjectRecord]) -> Any:
    """Return a schema `node` as a JSON value, list, dict, array, sparse matrix or instance of `record_type`.

    Raise ValueError for any other node, such as a function.
    """
    match node["__loader__"]:
        case "JsonNode":
            return orjson.loads(node["content"])
        case "DictNode":
            return {key: decode_node(item, archive, record_type) for key, item in node["content"].items()}
        case "NdArrayNode" if node["type"] == "numpy":
            return archive.read_array(node["file"])[()]  # an array without axes becomes a scalar
        case "ListNode" | "TupleNode" | "NdArrayNode":  # an array of objects is stored as nested lists
            return [decode_node(item, archive, record_type) for item in node["content"]]
        case "SparseMatrixNode":
            return _read_sparse_matrix(archive.open_nested_archive(node["file"]))
        case "ObjectNode" | "TreeNode":
            return record_type(node, archive)
        case loader:
            raise ValueError(f"__loader__ must name a data node, got {loader!r}.")


def _read_sparse_matrix(archive: ArchiveReader) -> sparse.csr_array:
    """Return the compressed sparse row matrix that `scipy.sparse.save_npz` wrote to `archive`."""
    if (layout := archive.read_array("format.npy").item()) != b"csr":
        raise ValueError(f"The format of a sparse matrix must be b'csr', got {layout!r}.")
    members = {"values": "data.npy", "columns": "indices.npy", "row_offsets": "indptr.npy"}
    arrays = {key: archive.read_array(name) for key, name in members.items()}
    return get_sparse_matrix({"matrix": arrays}, "matrix", int(archive.read_array("shape.npy")[1]))
