"""Escape user-supplied text in Markdown files that other sites render."""

import re

from django import template

register = template.Library()
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<|]|\b_|_\b")


@register.filter
def escape_markdown(text: str) -> str:
    """Return `text` on one line, with its inline Markdown syntax escaped by backslashes."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(str(text).split()))


@register.filter
def escape_html_tags(markdown: str) -> str:
    """Return `markdown` with its HTML tags escaped and its other formatting intact."""
    return markdown.replace("<", "&lt;")
