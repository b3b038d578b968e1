"""Read Parquet files in batches of rows."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyarrow import ArrowException
from pyarrow.parquet import ParquetFile

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.tables import limits
from arsa_site.tables.records import Records, build_sheet, flatten_record
from arsa_site.tables.source import Sheet

_ROWS_PER_BATCH = 100  # small, because a long repeated text is stored once but decoded for every row


def read_parquet(path: Path) -> Sheet:
    """Return a sheet that streams the rows of the file at `path`, with Hugging Face class IDs replaced by names."""
    with _open_parquet(path) as file:
        metadata = file.metadata
        class_names_by_column = _read_class_names(file)
        limits.check_row_count(metadata.num_rows)
        limits.check_column_count(metadata.num_columns)
        row_groups = map(metadata.row_group, range(metadata.num_row_groups))
        limits.check_unpacked_size(sum(row_group.total_byte_size for row_group in row_groups))

    def iter_records(progress: Progress) -> Records:
        row_number = decoded_size = 0
        with _open_parquet(path) as file:
            for batch in file.iter_batches(_ROWS_PER_BATCH, use_threads=False):
                decoded_size += batch.nbytes
                limits.check_unpacked_size(decoded_size)
                for record in batch.to_pylist():
                    for column, class_names in class_names_by_column.items():
                        record[column] = class_names.get(record[column])
                    row_number += 1
                    yield row_number, flatten_record(record)
                progress(row_number / metadata.num_rows)

    return build_sheet(iter_records)


@contextmanager
def _open_parquet(path: Path) -> Iterator[ParquetFile]:
    """Open the file at `path`, and convert any read error inside the block into InputError."""
    try:
        with ParquetFile(path, buffer_size=limits.MEGABYTE, pre_buffer=False) as file:
            yield file
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(_("The Parquet file is damaged.")) from error


def _read_class_names(file: ParquetFile) -> dict[str, dict[int, str]]:
    """Return `{column: {class ID: name}}` from the Hugging Face metadata of `file`, or {} if it has none."""
    with suppress(KeyError, TypeError, ValueError):
        features = json.loads(file.schema_arrow.metadata[b"huggingface"])["info"]["features"]
        label_columns = [column for column in file.schema_arrow.names if "names" in features[column]]
        return {column: dict(enumerate(features[column]["names"])) for column in label_columns}
    return {}
