"""Detect a file's format and read it into sheets. The Parquet, HTML and XML libraries are imported only on demand."""

import os
import re
import shutil
import tempfile
import weakref
import zipfile
from pathlib import Path, PurePosixPath

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables import limits
from arsa_site.tables.delimited import read_delimited
from arsa_site.tables.json_files import read_json
from arsa_site.tables.source import HeaderPredicate, SelectionRequiredError, Sheet
from arsa_site.tables.text import build_unsupported_format_error, open_text
from arsa_site.tables.workbooks import ZIP_ERRORS, check_archive_size, read_workbook

FILE_EXTENSIONS = ".csv .tsv .txt .xlsx .xlsm .xls .ods .json .jsonl .ndjson .parquet .xml .html .htm".split()
_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARQUET_SIGNATURE = b"PAR1"
# PDF, PNG, JPEG, GIF, gzip, RAR and 7z.
_UNSUPPORTED_SIGNATURES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*){0,3}<(!doctype html|html|table\b)", re.I | re.S)
# Hidden files, Office lock files, macOS metadata, README and licence files, and the assets of a saved web page.
_IGNORED_MEMBER = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/|read ?me[^/]*$|licen[cs]e[^/]*$)|_files/", re.IGNORECASE)


def read_sheets(path: Path, is_header: HeaderPredicate, selector: str, *, is_member: bool = False) -> list[Sheet]:
    """Return the sheets of the file at `path`, or raise InputError. An empty file has none.

    A binary format is detected by its signature, and a text format by its content or its extension. `selector`
    applies to web pages. `is_member` is true for a file from a ZIP archive, so that nested archives are not unpacked.
    """
    try:
        with path.open("rb") as file:
            signature = file.read(64)
    except OSError as error:
        raise InputError(_("The file cannot be opened: %(cause)s."), cause=error.strerror) from error
    if not signature:
        return []
    limits.check_file_size(path.stat().st_size)
    if signature.startswith(_UNSUPPORTED_SIGNATURES):
        raise build_unsupported_format_error()
    if signature.startswith(_ZIP_SIGNATURE) and not is_member and _is_plain_archive(path):
        return _read_archive(path, is_header, selector)
    if signature.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE)):
        return read_workbook(path)
    if signature.startswith(_PARQUET_SIGNATURE):
        from arsa_site.tables.parquet_files import read_parquet

        return [read_parquet(path)]
    text = open_text(path)
    extension = path.suffix.lower()
    if extension in (".html", ".htm") or _HTML_START.match(text.sample[:5_000]):
        from arsa_site.tables.html_files import read_html

        return read_html(text, selector)
    if extension == ".xml" or text.sample.startswith("<?xml"):
        from arsa_site.tables.xml_files import read_xml

        return [read_xml(path)]
    if extension in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text.sample):
        return [read_json(text)]
    return [read_delimited(text, is_header)]


def _is_plain_archive(path: Path) -> bool:
    """Return whether the ZIP file at `path` is not a document such as XLSX, ODS or DOCX, which are also ZIP files."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}.isdisjoint(archive.namelist())
    except ZIP_ERRORS:
        return path.suffix.lower() == ".zip"


def _read_archive(path: Path, is_header: HeaderPredicate, selector: str) -> list[Sheet]:
    """Return the sheets of all supported members of the ZIP file at `path`, in order of member name."""
    sheets: list[Sheet] = []
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked_size = check_archive_size(archive)
            names = [name for name in archive.namelist() if not name.endswith("/") and not _IGNORED_MEMBER.search(name)]
            if len(names) > limits.MAX_ARCHIVE_FILES:
                raise InputError(
                    _("The ZIP file contains more than %(limit)s files."), limit=f"{limits.MAX_ARCHIVE_FILES:,}"
                )
            supported_names = {name for name in names if PurePosixPath(name).suffix.lower() in FILE_EXTENSIONS}
            for name in sorted(supported_names):
                temporary_path = _extract_member(archive, name)
                if zipfile.is_zipfile(temporary_path):  # a workbook's content counts towards the archive's limit
                    with zipfile.ZipFile(temporary_path) as workbook:
                        unpacked_size += check_archive_size(workbook)
                    limits.check_unpacked_size(unpacked_size)
                sheets += _read_member(name, temporary_path, is_header, selector)
    except ZIP_ERRORS as error:
        raise InputError(_("The ZIP file is damaged or password-protected.")) from error
    if not supported_names:
        raise InputError(
            _("The ZIP file contains no supported files. Supported extensions: %(endings)s."),
            endings=" ".join(FILE_EXTENSIONS),
        )
    if skipped_names := sorted(set(names) - supported_names):
        note = Message(_("Skipped files that are not tables: %(names)s."), {"names": ", ".join(skipped_names[:10])})
        for sheet in sheets:
            sheet.notes.append(note)
    return sheets


def _extract_member(archive: zipfile.ZipFile, name: str) -> Path:
    """Copy a member to a temporary file and return its path. Of the untrusted `name`, only the extension is used."""
    descriptor, temporary_name = tempfile.mkstemp(PurePosixPath(name).suffix, "arsa-")
    try:
        with os.fdopen(descriptor, "wb") as target, archive.open(name) as source:
            shutil.copyfileobj(source, target)
    except BaseException:
        Path(temporary_name).unlink()
        raise
    return Path(temporary_name)


def _read_member(name: str, temporary_path: Path, is_header: HeaderPredicate, selector: str) -> list[Sheet]:
    """Return the sheets of the extracted member `name`. Delete `temporary_path` once no sheet can read from it."""
    sheets: list[Sheet] = []
    try:
        sheets = read_sheets(temporary_path, is_header, selector, is_member=True)
    except InputError as error:
        error_class = SelectionRequiredError if isinstance(error, SelectionRequiredError) else InputError
        raise error_class("%(name)s: %(cause)s", name=name, cause=error.message) from error
    finally:
        if len(sheets) == 1:
            weakref.finalize(sheets[0], temporary_path.unlink, missing_ok=True)
        else:  # only workbooks and web pages have several sheets, and those are in memory
            temporary_path.unlink()
    for sheet in sheets:
        sheet.name = f"{name}: {sheet.name}" if len(sheets) > 1 else name
        sheet.member_name = name
    return sheets
