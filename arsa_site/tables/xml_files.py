"""Read XML in which each record is one occurrence of a repeated element."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from arsa_site.core.errors import InputError
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.core.progress import Progress
from arsa_site.tables import limits
from arsa_site.tables.records import Records, build_sheet
from arsa_site.tables.source import ROWS_PER_PROGRESS_REPORT, Sheet
from arsa_site.tables.text import compute_read_progress

type TagPath = tuple[str, ...]  # the tags from the root element to an element, inclusive

_SAMPLE_ELEMENT_COUNT = 50_000
_MAX_CHILDREN_PER_COLUMN = 100  # repeated child elements share a column, so a record can have more than it has columns


def read_xml(path: Path) -> Sheet:
    """Return a sheet that streams one row for each occurrence of the detected record element."""
    record_path = _detect_record_path(path)

    def iter_records(progress: Progress) -> Records:
        with path.open("rb") as file:
            elements = (element for tag_path, element in _iter_elements(file, record_path) if tag_path == record_path)
            for row_number, element in enumerate(elements, 1):
                yield row_number, _extract_fields(element)
                if not row_number % ROWS_PER_PROGRESS_REPORT:
                    progress(compute_read_progress(file))

    sheet = build_sheet(iter_records)
    sheet.notes.append(Message(_("Each “%(name)s” element is a row."), {"name": _strip_namespace(record_path[-1])}))
    return sheet


def _iter_elements(file: IO[bytes], record_path: TagPath = ()) -> Iterator[tuple[TagPath, Element]]:
    """Yield `(tag path, element)` at the end tag of each element. Raise InputError if the XML cannot be parsed.

    To bound memory, the element is then removed from its parent, unless it is inside an element at `record_path`.
    """
    tag_path: TagPath = ()
    ancestors: list[Element] = []
    record_depth = len(record_path)
    try:
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                tag_path += (element.tag,)
                ancestors.append(element)
                if len(tag_path) > limits.MAX_NESTING_DEPTH:
                    raise limits.build_nesting_error()
                continue
            yield tag_path, ancestors.pop()
            if 0 < record_depth < len(tag_path) and tag_path[:record_depth] == record_path:
                limits.check_column_count(len(ancestors[-1]) // _MAX_CHILDREN_PER_COLUMN)
            elif ancestors:
                ancestors[-1].remove(element)
            tag_path = tag_path[:-1]
    except ParseError as error:
        raise InputError(_("The XML is not well formed: %(cause)s."), cause=str(error)) from error
    except DefusedXmlException as error:
        raise InputError(_("The XML declares custom entities, which are not supported.")) from error
    except (ValueError, LookupError) as error:
        raise InputError(_("The XML is in an unknown encoding. Save it as UTF-8.")) from error


def _detect_record_path(path: Path) -> TagPath:
    """Return the tag path of the record element, judging by the first `_SAMPLE_ELEMENT_COUNT` elements of the file.

    The candidates are the paths that contain at least half of the text. The preferred one is repeated and has fields
    (attributes or children). Ties go to the most frequent path, and then to the shallowest below the root.
    """
    element_counts: Counter[TagPath] = Counter()
    text_lengths: Counter[TagPath] = Counter()  # includes descendants, so the empty path has the total
    paths_with_fields: set[TagPath] = set()
    with path.open("rb") as file:
        for tag_path, element in islice(_iter_elements(file), _SAMPLE_ELEMENT_COUNT):
            attributes = _get_attributes(element)
            element_counts[tag_path] += 1
            text_length = len((element.text or "").strip()) + sum(map(len, attributes.values()))
            text_lengths.update({tag_path[:depth]: text_length for depth in range(len(tag_path) + 1)})
            paths_with_fields.add(tag_path if attributes else tag_path[:-1])

    def rank_path(tag_path: TagPath) -> tuple[bool, int, bool, int]:
        element_count = element_counts[tag_path]
        return tag_path in paths_with_fields and element_count > 1, element_count, len(tag_path) > 1, -len(tag_path)

    candidates = [tag_path for tag_path in element_counts if 2 * text_lengths[tag_path] >= text_lengths[()]]
    return max(candidates, key=rank_path)


def _strip_namespace(name: str) -> str:
    """Return the local part of ElementTree's `{namespace}name`."""
    return name.rpartition("}")[2]


def _get_attributes(element: Element) -> dict[str, str]:
    """Return the attributes of `element` by local name, except XML Schema attributes such as `xsi:nil`."""
    return {_strip_namespace(name): value for name, value in element.attrib.items() if "XMLSchema-instance" not in name}


def _extract_fields(element: Element, field_name: str = "") -> dict[str, str]:
    """Return the attributes and text of `element` and its descendants, keyed by dotted paths under `field_name`.

    The values of a repeated child are joined with semicolons. The text of the record element itself is keyed "text".
    """
    prefix = f"{field_name}." if field_name else ""
    fields = {prefix + name: value for name, value in _get_attributes(element).items()}
    # A leaf is one value, and so is mixed content, in which the children are inline markup.
    if not len(element) or (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        text = "".join(element.itertext())
        if field_name or text.strip():
            fields[field_name or "text"] = text
        return fields
    for child in element:
        for name, value in _extract_fields(child, prefix + _strip_namespace(child.tag)).items():
            fields[name] = f"{fields[name]}; {value}" if name in fields else value
    return fields
