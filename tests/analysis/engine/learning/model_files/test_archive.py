"""The limit on the size that a model file may expand to."""

import tracemalloc
import zipfile
from io import BytesIO

import numpy as np
import pytest

from analysis.engine.learning.model_files import archive
from arsa_site.core.errors import InputError
from tests.cases.model_files import (
    INVALID_MESSAGE,
    assert_rejected,
    read_binary_model,
    read_members,
    write_members,
)

OVERSIZED_MESSAGE = "expands to far more data"


def assert_rejected_without_allocation(content, message):
    """Assert that loading `content` fails with `message`, and allocates less than 1 MiB."""
    tracemalloc.start()
    try:
        assert_rejected(content, message)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["model.json", "schema.json"])
def test_a_zip_bomb_is_rejected_before_decompression(name):
    assert_rejected_without_allocation(write_members({name: bytes(100 * 2**20)}), OVERSIZED_MESSAGE)


def test_a_member_that_understates_its_size_is_not_decompressed():
    output = BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip_file:
        zip_file.writestr("model.json", bytes(8 * 2**20))
        zip_file.getinfo("model.json").file_size = 100
    assert_rejected_without_allocation(output.getvalue(), INVALID_MESSAGE)


def test_an_array_that_overstates_its_shape_is_not_allocated():
    header = BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<i8", "fortran_order": False, "shape": (10**8,)})
    members = read_members(read_binary_model("tfidf-svm")) | {"arrays/0.npy": header.getvalue()}
    assert_rejected_without_allocation(write_members(members), INVALID_MESSAGE)


def test_repeated_reads_of_a_member_count_against_the_size_limit(monkeypatch):
    monkeypatch.setattr(archive, "BASE_SIZE_LIMIT", 1_500_000)
    reader = archive.ArchiveReader(write_members({"zeros": bytes(1_000_000)}))
    assert len(reader.read_bytes("zeros")) == 1_000_000
    with pytest.raises(InputError, match=OVERSIZED_MESSAGE):
        reader.read_bytes("zeros")


def test_a_highly_compressible_model_is_written_within_the_size_limit(monkeypatch):
    monkeypatch.setattr(archive, "BASE_SIZE_LIMIT", 0)
    content = archive.write_archive({"zeros.npy": np.zeros(100_000)})
    assert archive.ArchiveReader(content).read_array("zeros.npy").shape == (100_000,)
