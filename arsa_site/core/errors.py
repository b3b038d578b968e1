"""The exception for input that ARSA cannot use."""

from typing import Any, Self

from arsa_site.core.messages import Message, Plural


class InputError(Exception):
    """The user's input is invalid. `message` states the cause, can be translated, and is safe to show to the user.

    >>> error = InputError("Row %(row)s is empty.", row=7)
    >>> str(error), error.message.values
    ('Row 7 is empty.', {'row': 7})
    """

    def __init__(self, template: str | Plural, **values: Any) -> None:
        self.message = Message(template, values)
        super().__init__(str(self.message))

    @classmethod
    def from_message(cls, message: Message) -> Self:
        return cls(message.template, **message.values)
