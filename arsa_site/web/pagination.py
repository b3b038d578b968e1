"""Pagination of the lists on HTML pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from django.db.models import QuerySet
from django.http import HttpRequest

from arsa_site.web.shortcuts import get_int_param

PAGE_SIZE = 50


@dataclass
class Page[T]:
    """One page of a list. `number` starts at 1."""

    items: list[T]
    number: int
    has_next: bool


def get_page[T](request: HttpRequest, items: Iterable[T], page_size: int = PAGE_SIZE) -> Page[T]:
    """Return the page of `items` that the `page` query parameter selects, or the first page.

    It fetches one extra item to detect a next page, which avoids counting all items.
    """
    number = max(get_int_param(request.GET, "page") or 1, 1)
    start = (number - 1) * page_size
    end = start + page_size + 1
    fetched_items = list(items[start:end] if isinstance(items, QuerySet | Sequence) else islice(items, start, end))
    return Page(fetched_items[:page_size], number, has_next=len(fetched_items) > page_size)
