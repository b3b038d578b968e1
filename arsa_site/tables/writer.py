"""Stream rows as CSV, TSV, JSON, JSON Lines, XLSX or Parquet, and write a file atomically."""

import csv
import io
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import batched, islice
from pathlib import Path
from tempfile import TemporaryFile
from types import NoneType
from typing import IO, Any

import orjson

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables.formulas import escape_formula

type Rows = Iterable[Sequence[Any]]  # each row has one value for each column

MAX_XLSX_ROWS = 1_048_576
MAX_XLSX_CELL_LENGTH = 32_767  # in UTF-16 code units, of which a character has one or two
_ROWS_PER_CHUNK = 2_000
_ROWS_PER_PARQUET_GROUP = 20_000


def iter_csv_chunks(columns: Sequence[str], rows: Rows, *, bom: bool = True, separator: str = ",") -> Iterator[bytes]:
    r"""Yield a UTF-8 CSV file with `columns` as its header. Text that a spreadsheet would evaluate is escaped.

    Excel needs the byte order mark to display Arabic. Pass `bom=False` for output that a program reads from a pipe.

    >>> b"".join(iter_csv_chunks(["text", "score"], [["=)", -3]], bom=False))
    b"text,score\r\n'=),-3\r\n"
    """
    remaining_rows = iter(rows)
    batch: list[Sequence[Any]] = [columns, *islice(remaining_rows, _ROWS_PER_CHUNK)]
    encoding = "utf-8-sig" if bom else "utf-8"
    while batch:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=separator).writerows(
            [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in batch
        )
        yield buffer.getvalue().encode(encoding)
        encoding = "utf-8"  # only the first chunk has the byte order mark
        batch = list(islice(remaining_rows, _ROWS_PER_CHUNK))


def iter_jsonl_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Yield a JSON Lines file with one object per row, keyed by `columns`. Every chunk ends with a newline."""
    for batch in batched(rows, _ROWS_PER_CHUNK, strict=False):
        chunk = b"\n".join([orjson.dumps(dict(zip(columns, row, strict=True))) for row in batch]) + b"\n"
        # JSON allows these characters unescaped, but some readers split lines at them.
        for character in "\N{NEXT LINE}\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}":
            chunk = chunk.replace(character.encode(), f"\\u{ord(character):04x}".encode())
        yield chunk


def iter_json_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Yield a JSON array with one object per row, each on its own line."""
    yield b"["
    for index, chunk in enumerate(iter_jsonl_chunks(columns, rows)):
        yield (b",\n" if index else b"\n") + chunk[:-1].replace(b"\n", b",\n")
    yield b"\n]\n"


def iter_xlsx_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Yield a workbook with one right-to-left sheet. It is built in a temporary file before the first chunk."""
    from xlsxwriter import Workbook

    with TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True}) as workbook:
            worksheet = workbook.add_worksheet()
            worksheet.right_to_left()
            worksheet.freeze_panes(1, 0)
            worksheet.set_column(0, len(columns) - 1, 18)
            header_format = workbook.add_format({"bold": True})
            for column_index, name in enumerate(columns):
                worksheet.write_string(0, column_index, name, header_format)
            for row_index, row in enumerate(rows, 1):
                _write_worksheet_row(worksheet, row_index, row)
        file.seek(0)
        while chunk := file.read(2**20):
            yield chunk


def _write_worksheet_row(worksheet: Any, row_index: int, row: Sequence[Any]) -> None:
    """Write `row`, with text never as a formula. Raise InputError where XlsxWriter would drop or truncate data."""
    if row_index >= MAX_XLSX_ROWS:
        raise InputError(_("A spreadsheet can contain at most %(limit)s rows. Choose CSV."), limit=f"{MAX_XLSX_ROWS:,}")
    for column_index, cell in enumerate(row):
        if not isinstance(cell, str):
            worksheet.write(row_index, column_index, cell)
        elif len(cell) > MAX_XLSX_CELL_LENGTH // 2 and _count_utf16_units(cell) > MAX_XLSX_CELL_LENGTH:
            template = _("Row %(row)s contains text that is too long for a spreadsheet cell. Choose CSV.")
            raise InputError(template, row=row_index + 1)
        elif cell:
            worksheet.write_string(row_index, column_index, cell)


def _count_utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def iter_parquet_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Yield a Parquet file, one row group at a time.

    The first row determines each column's type: bool, float64 for a number or None, and otherwise string.
    """
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    arrow_types = {bool: pa.bool_(), int: pa.float64(), float: pa.float64(), NoneType: pa.float64()}
    batches = batched(rows, _ROWS_PER_PARQUET_GROUP, strict=False)
    batch = next(batches, ())
    first_row = batch[0] if batch else columns  # without rows, every column has the string type
    schema = pa.schema(
        [(name, arrow_types.get(type(cell), pa.string())) for name, cell in zip(columns, first_row, strict=True)]
    )
    buffer = _DrainableBuffer()
    with ParquetWriter(buffer, schema, compression="zstd") as writer:
        while batch:
            writer.write_table(pa.table([list(column) for column in zip(*batch, strict=True)], schema=schema))
            yield buffer.drain()
            batch = next(batches, ())
    yield buffer.drain()


class _DrainableBuffer(io.BytesIO):
    """An in-memory output file whose content can be removed while a writer still has it open."""

    def drain(self) -> bytes:
        """Return the bytes written since the previous call, and empty the buffer."""
        content = self.getvalue()
        self.seek(0)
        self.truncate()
        return content


# The writer for each file extension. It takes the column names and the rows, and yields the file in chunks.
FORMATS: dict[str, Callable[[Sequence[str], Rows], Iterator[bytes]]] = {
    "xlsx": iter_xlsx_chunks,
    "csv": iter_csv_chunks,
    "tsv": partial(iter_csv_chunks, separator="\t"),
    "json": iter_json_chunks,
    "jsonl": iter_jsonl_chunks,
    "parquet": iter_parquet_chunks,
}


def infer_format(path: Path, extensions: Iterable[str] = FORMATS) -> str:
    """Return the longest of `extensions` that the name of `path` ends with, ignoring case, or raise InputError.

    >>> infer_format(Path("terms.vader.TXT"), ["txt", "vader.txt"])
    'vader.txt'
    """
    if matches := [extension for extension in extensions if f".{path.name.lower()}".endswith(f".{extension}")]:
        return max(matches, key=len)
    template = _("The file name %(name)s has an unsupported extension. Supported extensions: %(formats)s.")
    raise InputError(template, name=path.name, formats=", ".join(extensions))


@contextmanager
def write_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Yield a temporary file that replaces `path` if the block succeeds, so that a failure preserves an existing file.

    A device or a pipe, such as /dev/stdout, is written directly. Raise InputError if the directory does not exist.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    if not path.parent.is_dir():
        raise InputError(_("The directory %(directory)s does not exist."), directory=str(path.parent))
    temporary_path = path.resolve().with_name(f".arsa-{uuid.uuid4().hex}.part")
    try:
        with temporary_path.open("wb") as file:
            yield file
        temporary_path.replace(path.resolve())
    finally:
        temporary_path.unlink(missing_ok=True)
