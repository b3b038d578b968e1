"""ZIP archives of JSON and `.npy` members, read within a size limit and without unpickling."""

import math
import zipfile
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import orjson
from numpy.lib import format as npy

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _

BASE_SIZE_LIMIT = 64 * 2**20  # bytes that an archive of any size may expand to
MAX_COMPRESSION_RATIO = 30  # further bytes allowed for each byte of the archive
_TIMESTAMP = (1980, 1, 1, 0, 0, 0)  # constant, so that a model always has the same bytes


def compute_size_limit(archive_size: int) -> int:
    """Return the number of bytes that an archive of `archive_size` bytes may expand to."""
    return BASE_SIZE_LIMIT + MAX_COMPRESSION_RATIO * archive_size


class ArchiveReader:
    """A reader that counts every read against the size limit, including repeated reads and nested archives."""

    def __init__(self, content: bytes, parent: ArchiveReader | None = None) -> None:
        self._zip_file = zipfile.ZipFile(BytesIO(content))
        self._root: ArchiveReader = parent._root if parent else self
        self._remaining_bytes = compute_size_limit(len(content))

    def __contains__(self, name: str) -> bool:
        return name in self._zip_file.namelist()

    def read_bytes(self, name: str) -> bytes:
        """Return the member `name`. Raise InputError, before decompressing it, if it exceeds the size limit."""
        member = self._zip_file.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} must be stored or deflated, got compression method {member.compress_type}.")
        self._root._remaining_bytes -= member.file_size
        if self._root._remaining_bytes < 0:
            raise InputError(_("This file expands to far more data than a model of its size holds."))
        with self._zip_file.open(member) as stream:
            # An explicit size bounds the decompression if `file_size` is false. The extra byte forces the CRC check.
            return stream.read(member.file_size + 1)

    def read_json(self, name: str) -> Any:
        """Return the parsed JSON member `name`."""
        return orjson.loads(self.read_bytes(name))

    def read_array(self, name: str) -> np.ndarray:
        """Return the `.npy` member `name`. Raise ValueError if it holds objects or its header misstates its size."""
        content = self.read_bytes(name)
        stream = BytesIO(content)
        read_header = {(1, 0): npy.read_array_header_1_0, (2, 0): npy.read_array_header_2_0}[npy.read_magic(stream)]
        shape, _is_fortran_order, dtype = read_header(stream)
        data_size = len(content) - stream.tell()
        if math.prod(shape) * dtype.itemsize != data_size or not dtype.itemsize:
            raise ValueError(f"{name} declares shape {shape} and dtype {dtype}, but has {data_size} bytes of data.")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)

    def open_nested_archive(self, name: str) -> ArchiveReader:
        """Return a reader of the member `name`, which shares this reader's size limit."""
        return ArchiveReader(self.read_bytes(name), self)


def write_archive(members: Mapping[str, bytes | np.ndarray]) -> bytes:
    """Return a ZIP archive of `members`. It is uncompressed if compression would put it over the size limit."""
    content, expanded_size = _write_members(members, zipfile.ZIP_DEFLATED)
    if expanded_size > compute_size_limit(len(content)):
        content, _expanded_size = _write_members(members, zipfile.ZIP_STORED)
    return content


def _write_members(members: Mapping[str, bytes | np.ndarray], compression: int) -> tuple[bytes, int]:
    """Return the archive, and the total size of its members before compression."""
    output = BytesIO()
    with zipfile.ZipFile(output, "w") as zip_file:
        for name, member in members.items():
            content = member if isinstance(member, bytes) else _encode_array(member)
            zip_file.writestr(zipfile.ZipInfo(name, _TIMESTAMP), content, compression, compresslevel=1)
        expanded_size = sum(info.file_size for info in zip_file.infolist())
    return output.getvalue(), expanded_size


def _encode_array(array: np.ndarray) -> bytes:
    output = BytesIO()
    npy.write_array(output, array, allow_pickle=False)
    return output.getvalue()
