"""Limits on input files, which `docs/files.md` documents. Each `check_` function raises InputError above its limit."""

from arsa_site.core.errors import InputError
from arsa_site.core.messages import gettext_noop as _

MEGABYTE = 2**20

MAX_FILE_BYTES = 1024 * MEGABYTE
MAX_UNPACKED_BYTES = 2048 * MEGABYTE
MAX_BUFFERED_BYTES = 64 * MEGABYTE  # for input that cannot be streamed: a line, a web page or one JSON value
MAX_ARCHIVE_FILES = 10_000
MAX_ROWS = 5_000_000
MAX_BAD_ROWS = 20_000
MAX_COLUMNS = 500
MAX_CELL_LENGTH = 1_000_000
MAX_WORKBOOK_CELLS = 20_000_000
MAX_NESTING_DEPTH = 32
MAX_HTML_DEPTH = 5_000


def check_file_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise InputError(_("The file is larger than %(limit)s MB."), limit=MAX_FILE_BYTES // MEGABYTE)


def check_column_count(column_count: int) -> None:
    if column_count > MAX_COLUMNS:
        raise InputError(_("The file has more than %(limit)s columns."), limit=MAX_COLUMNS)


def check_row_count(row_count: int) -> None:
    if row_count > MAX_ROWS:
        raise InputError(_("The file has more than %(limit)s rows."), limit=f"{MAX_ROWS:,}")


def check_unpacked_size(byte_count: int) -> None:
    if byte_count > MAX_UNPACKED_BYTES:
        raise InputError(_("The file unpacks to more than %(limit)s MB."), limit=MAX_UNPACKED_BYTES // MEGABYTE)


def check_buffered_size(byte_count: int) -> None:
    if byte_count > MAX_BUFFERED_BYTES:
        template = _("A line, a web page or a JSON value is larger than %(limit)s MB. Split it, or use JSON Lines.")
        raise InputError(template, limit=MAX_BUFFERED_BYTES // MEGABYTE)


def build_nesting_error(limit: int = MAX_NESTING_DEPTH) -> InputError:
    return InputError(_("The file is nested more than %(limit)s levels deep."), limit=limit)
