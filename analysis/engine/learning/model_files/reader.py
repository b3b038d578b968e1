"""Reading a model file of either format, and converting it to format 2. Neither needs scikit-learn or PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager

from analysis.engine.learning.model_files import format1, format2
from analysis.engine.learning.model_files.archive import ArchiveReader
from analysis.engine.learning.model_files.document import ModelDocument
from analysis.engine.learning.model_files.registry import ESTIMATOR_CLASS_NAMES
from analysis.engine.learning.predictors.state import INTEGER, get_array
from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _


@contextmanager
def reject_invalid_model() -> Iterator[None]:
    """Replace any exception but InputError with an InputError, because damaged content can fail in any way."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(_("This is not a model that ARSA saved, or the file is damaged.")) from error


def read_model_file(content: bytes) -> ModelDocument:
    """Return the document in `content`. Raise InputError if it is damaged, foreign, oversized or of a later format."""
    with reject_invalid_model():
        archive = ArchiveReader(content)
        document = (format2 if format2.MANIFEST_NAME in archive else format1).read_document(archive)
        if document.estimator_kind not in ESTIMATOR_CLASS_NAMES:
            raise ValueError(f"estimator must be a registered kind, got {document.estimator_kind!r}.")
        if not document.classes or not all(isinstance(name, str | int | float) for name in document.classes):
            raise ValueError("classes must be a non-empty list of strings or numbers.")
        signs = document.class_signs
        if signs and (len(signs) != len(document.classes) or not set(signs) <= {-1, 0, 1}):
            raise ValueError(f"class_signs must have -1, 0 or 1 for each class, got {signs}.")
        get_array({"duplicate_keys": document.duplicate_keys}, "duplicate_keys", INTEGER, (None,))
        return document


def convert_model_file(content: bytes) -> bytes:
    """Return the model file `content`, of either format, in format 2. Raise InputError as `read_model_file` does."""
    with reject_invalid_model():
        return format2.write_document(read_model_file(content))
