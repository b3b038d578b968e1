"""Format 2: `model.json`, and one `.npy` member for each array that it refers to."""

from typing import Any

import numpy as np
import orjson

from analysis.engine.learning.model_files import lexicon_json
from analysis.engine.learning.model_files.archive import ArchiveReader, write_archive
from analysis.engine.learning.model_files.document import ModelDocument
from analysis.engine.learning.predictors.state import get_value
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _

FORMAT_NAME, FORMAT_VERSION = "arsa-model", 2
MANIFEST_NAME = "model.json"
ARRAY_REFERENCE = "$array"
_DTYPE_KINDS = "biuf"  # booleans, integers and floats


def write_document(document: ModelDocument) -> bytes:
    """Return `document` as a format 2 file. Raise TypeError if it holds anything but JSON values and numeric arrays."""
    arrays: dict[str, np.ndarray] = {}

    def encode_value(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in _DTYPE_KINDS:
            raise TypeError(f"value must be JSON or a numeric array, got {type(value).__name__}.")
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = value
        return {ARRAY_REFERENCE: name}

    manifest = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "estimator": document.estimator_kind,
        "settings": document.settings,
        "classes": document.classes,
        "preset": lexicon_json.encode_preset(document.preset),
        "entries": [lexicon_json.encode_entry(entry) for entry in document.entries],
        "duplicate_keys": document.duplicate_keys,
        "state": document.state,
    }
    if document.class_signs:
        manifest["class_signs"] = document.class_signs
    encoded_manifest = orjson.dumps(manifest, default=encode_value, option=orjson.OPT_PASSTHROUGH_DATACLASS)
    return write_archive({MANIFEST_NAME: encoded_manifest, **arrays})


def read_document(archive: ArchiveReader) -> ModelDocument:
    """Return the document in a format 2 `archive`. Raise InputError if it has a later format."""
    manifest = archive.read_json(MANIFEST_NAME)
    version = get_value(manifest, "version", int)
    if manifest["format"] != FORMAT_NAME or version < FORMAT_VERSION:
        raise ValueError(f"Expected {FORMAT_NAME} {FORMAT_VERSION}, got {manifest['format']!r} {version}.")
    if version > FORMAT_VERSION:
        template = _("This model has format %(version)s, from a later version of ARSA. Upgrade ARSA to use it.")
        raise InputError(template, version=version)
    return ModelDocument(
        estimator_kind=get_value(manifest, "estimator", str),
        settings=get_value(manifest, "settings", dict),
        preset=lexicon_json.decode_preset(manifest["preset"]),
        entries=[lexicon_json.decode_entry(entry) for entry in manifest["entries"]],
        classes=get_value(manifest, "classes", list),
        duplicate_keys=_resolve_arrays(manifest["duplicate_keys"], archive),
        state=_resolve_arrays(get_value(manifest, "state", dict), archive),
        class_signs=get_value(manifest, "class_signs", list) if "class_signs" in manifest else [],
    )


def _resolve_arrays(value: Any, archive: ArchiveReader) -> Any:
    """Return `value` with each array reference replaced by its array."""
    if isinstance(value, list) and value and isinstance(value[0], dict):  # a list of names can be long, and is skipped
        return [_resolve_arrays(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if ARRAY_REFERENCE not in value:
        return {key: _resolve_arrays(item, archive) for key, item in value.items()}
    array = archive.read_array(value[ARRAY_REFERENCE])
    if array.dtype.kind not in _DTYPE_KINDS:
        raise ValueError(f"{value[ARRAY_REFERENCE]} must be numeric, got dtype {array.dtype}.")
    return array
