"""User-facing messages that are created without Django, can be stored as JSON, and are translated when displayed."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self, TypedDict, cast


def gettext_noop(text: str) -> str:
    """Return `text` unchanged. The call marks it for extraction into the translation catalogue."""
    return text


class Plural(NamedTuple):
    """A template with a singular and a plural form. The message's value named `count_key` selects the form."""

    singular: str
    plural: str
    count_key: str


def ngettext_lazy(singular: str, plural: str, count_key: str) -> Plural:
    """Return a `Plural`. The function has Django's name and arguments so that `makemessages` extracts both forms."""
    return Plural(singular, plural, count_key)


class MessageJSON(TypedDict):
    """A serialised `Message`."""

    template: str | Sequence[str]  # a sequence holds the fields of a `Plural`
    values: dict[str, Any]  # a value that is a message is itself a `MessageJSON`


def _select_english_form(singular: str, plural: str, count: int) -> str:
    return singular if count == 1 else plural


@dataclass(frozen=True)
class Message:
    """An English template with `%(name)s` placeholders, and their values. A value may be another message.

    >>> message = Message(ngettext_lazy("%(count)s row", "%(count)s rows", "count"), {"count": 1200})
    >>> str(message)
    '1,200 rows'
    >>> Message("Skipped %(rows)s.", {"rows": message}).render(value_format="[{}]")
    'Skipped [1,200] rows.'
    >>> Message.from_json(message.as_json()) == message
    True
    """

    template: str | Plural
    values: dict[str, Any] = field(default_factory=dict)

    def render(
        self,
        translate: Callable[[str], str] = str,
        value_format: str = "{}",
        translate_plural: Callable[[str, str, int], str] = _select_english_form,
    ) -> str:
        """Return the template with its placeholders filled, in English by default.

        `translate` and `translate_plural` have the signatures of `gettext` and `ngettext`. Each value that is not a
        message is formatted with `value_format`. The count of a plural template gets thousands separators.
        """
        formatted_values = {
            name: value.render(translate, value_format, translate_plural)
            if isinstance(value, Message)
            else value_format.format(value)
            for name, value in self.values.items()
        }
        if isinstance(self.template, str):
            return translate(self.template) % formatted_values
        singular, plural, count_key = self.template
        count = self.values[count_key]
        formatted_values[count_key] = value_format.format(f"{count:,}")
        return translate_plural(singular, plural, count) % formatted_values

    def as_json(self) -> MessageJSON:
        """Return `{"template": ..., "values": ...}`, with nested messages in the same form."""
        return cast(MessageJSON, asdict(self))

    @classmethod
    def from_json(cls, data: MessageJSON) -> Self:
        """Return the message that `as_json` serialised as `data`. Every dict among its values is read as a message."""
        values = {
            name: cls.from_json(cast(MessageJSON, value)) if isinstance(value, dict) else value
            for name, value in data["values"].items()
        }
        template = data["template"]
        return cls(template if isinstance(template, str) else Plural(*template), values)

    def __str__(self) -> str:
        return self.render()


class LabelledEnum(StrEnum):
    """A string enum whose members also have a `label` for display, in untranslated English.

    >>> class Size(LabelledEnum):
    ...     SMALL = "s", "Small"
    >>> Size("s").label
    'Small'
    """

    label: str

    def __new__(cls, value: str, label: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member.label = label
        return member
