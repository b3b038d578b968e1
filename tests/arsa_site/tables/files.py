"""Functions that build test files in memory, and read a file as the review import does."""

import io
import zipfile

from annotation.imports.review_reader import HEADERS, ReviewFile, infer_columns
from arsa_site.tables.reader import open_table


def build_zip(members):
    """Return the bytes of a ZIP file with `members`, a mapping from names to text or bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_ods(rows_xml):
    """Return the bytes of an ODS workbook with one sheet, whose rows come from `format_ods_row`."""
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"' for prefix in ("office", "table", "text")
    )
    sheet = f'<office:spreadsheet><table:table table:name="s">{rows_xml}</table:table></office:spreadsheet>'
    content = f"<office:document-content {namespaces}><office:body>{sheet}</office:body></office:document-content>"
    media_type = "application/vnd.oasis.opendocument.spreadsheet"
    return build_zip({"mimetype": media_type, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def format_ods_row(cells, row_repeat_count=1, cell_repeat_count=1):
    """Return the XML of an ODS row of text `cells`."""
    start_tag = f'<table:table-cell table:number-columns-repeated="{cell_repeat_count}" office:value-type="string">'
    cells_xml = "".join(f"{start_tag}<text:p>{cell}</text:p></table:table-cell>" for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{row_repeat_count}">{cells_xml}</table:table-row>'


def write_file(path, content):
    """Write `content`, which is bytes or UTF-8 text, to `path`, and return `path`."""
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_reviews(path, **layout):
    """Return `[id, text, label]` for each review in the file at `path`. `layout` is passed to `open_table`."""
    table = open_table(path, HEADERS.is_header, **layout)
    return [[row.id, row.text, row.label] for row in ReviewFile(table, infer_columns(table)).iter_rows()]
