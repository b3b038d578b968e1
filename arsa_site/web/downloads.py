"""Streaming responses that the browser saves as a file."""

from collections.abc import Iterator, Sequence
from itertools import chain

from django.core.files import File
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from arsa_site.tables.writer import FORMATS, Rows


def build_download_response(file_name: str, chunks: Iterator[bytes]) -> StreamingHttpResponse:
    """Return a response that streams `chunks` as an attachment. Unsafe characters in `file_name` become "_".

    The first chunk is generated before this function returns, so that an early exception still gets an error page.
    """
    first_chunk = next(chunks, b"")
    response = StreamingHttpResponse(chain([first_chunk], chunks), content_type="application/octet-stream")
    safe_name = "".join(
        character if character.isprintable() and character not in '/\\"' else "_" for character in file_name
    )
    response["Content-Disposition"] = content_disposition_header(True, safe_name) or "attachment"
    return response


def build_table_response(stem: str, extension: str, columns: Sequence[str], rows: Rows) -> StreamingHttpResponse:
    """Return a download of `rows` named `stem.extension`. `extension` is a key of `FORMATS`, such as "csv"."""
    return build_download_response(f"{stem}.{extension}", FORMATS[extension](columns, rows))


def build_file_response(file_name: str, file: File) -> StreamingHttpResponse:
    """Return a download of the stored `file`, which the browser saves as `file_name`."""

    def iter_file_chunks() -> Iterator[bytes]:
        with file.open("rb"):
            yield from file.chunks()

    return build_download_response(file_name, iter_file_chunks())
