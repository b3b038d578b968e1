"""Detect the encoding of a text file, and read its lines with bounded memory."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.tables import limits

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1256", "iso8859_6"]
# UTF-16 without a byte order mark decodes almost any even number of bytes, so it is tried only if NUL is frequent.
WIDE_ENCODINGS = ["utf_16_le", "utf_16_be"]

_SAMPLE_BYTES = limits.MEGABYTE
# In UTF-8 Arabic that is decoded as Windows-1256, every second character is TAH or ZAH.
_MOJIBAKE = re.compile("(?:[\N{ARABIC LETTER TAH}\N{ARABIC LETTER ZAH}][^\u0621-\u064a\\s\\x00-\\x7f]){3}")


@dataclass
class TextFile:
    """A text file and its detected encoding. `sample` is its first megabyte, decoded, without a byte order mark."""

    path: Path
    encoding: str
    sample: str

    @property
    def notes(self) -> list[Message]:
        """A new list with a note that names the encoding, or an empty list for UTF-8."""
        if self.encoding == "utf_8_sig":
            return []
        return [Message(_("Read as %(encoding)s text."), {"encoding": self.encoding.replace("_", "-")})]

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Open the file without newline translation. A decoding error inside the block becomes an InputError."""
        with self.path.open(encoding=self.encoding, newline="") as file:
            try:
                yield file
            except UnicodeError as error:
                raise _build_decoding_error(self.path, self.encoding) from error


def open_text(path: Path) -> TextFile:
    """Detect the encoding of the file at `path`. Raise InputError if it is binary, or UTF-8 with invalid bytes."""
    sample_bytes = _read_sample(path)
    is_wide = _is_nul_frequent(sample_bytes.count(0), len(sample_bytes))
    encodings = ENCODINGS + WIDE_ENCODINGS if is_wide else ENCODINGS
    # No noise threshold: valid UTF-8 must stay a candidate, however many control characters it has.
    matches = from_bytes(sample_bytes, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # Matches are ordered best first. Valid UTF-8 overrides that order, unless frequent NUL suggests a wide encoding.
    best_match = min(matches, key=lambda match: is_wide or match.encoding != "utf_8", default=None)
    if best_match is None:
        raise build_unsupported_format_error()
    sample = str(best_match)
    if _is_nul_frequent(sample.count("\0"), len(sample)):
        raise build_unsupported_format_error()
    if best_match.encoding == "cp1256" and len(_MOJIBAKE.findall(sample)) > len(sample) // 200:
        raise _build_decoding_error(path, "utf_8")
    encoding = "utf_8_sig" if best_match.encoding in ("utf_8", "ascii") else best_match.encoding
    return TextFile(path, encoding, sample.removeprefix("\ufeff"))


def iter_lines(file: IO[str]) -> Iterator[str]:
    """Yield the lines of `file`. Raise InputError at a line over `MAX_BUFFERED_BYTES`, without loading it all."""
    while line := file.readline(limits.MAX_BUFFERED_BYTES + 1):
        limits.check_buffered_size(len(line))
        yield line


def compute_read_progress(file: IO[str] | IO[bytes]) -> float:
    """Return the fraction of `file` that has been read. Unlike `file.tell()`, this works during iteration."""
    return os.lseek(file.fileno(), 0, os.SEEK_CUR) / os.fstat(file.fileno()).st_size


def build_unsupported_format_error() -> InputError:
    return InputError(_("This is not a text file or a spreadsheet."))


def _read_sample(path: Path) -> bytes:
    """Return at most the first `_SAMPLE_BYTES` of the file at `path`, cut at a character boundary."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    if len(sample) < _SAMPLE_BYTES:
        return sample
    # A multiple of four bytes is aligned for UTF-16 and UTF-32, and a last byte below 0x80 ends a UTF-8 character.
    return sample[: next((end for end in range(len(sample), 0, -4) if sample[end - 1] < 0x80), len(sample))]


def _is_nul_frequent(nul_count: int, length: int) -> bool:
    """Return whether `nul_count` exceeds 2% of `length` by more than one."""
    return nul_count > length // 50 + 1


def _build_decoding_error(path: Path, encoding: str) -> InputError:
    """Return an error that names the first line of the file at `path` that is invalid in `encoding`."""
    with path.open(encoding=encoding, errors="replace") as file:
        lines = enumerate(iter_lines(file), 1)
        line_number = next((number for number, line in lines if "\N{REPLACEMENT CHARACTER}" in line), 1)
    return InputError(
        _("Row %(row)s contains invalid characters. Correct the row and save the file as UTF-8."), row=line_number
    )
