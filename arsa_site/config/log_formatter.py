"""The log formatter, which keeps secrets out of the server log."""

import logging
import re
from typing import override


class LinkRedactingFormatter(logging.Formatter):
    """A formatter that redacts one-time links. Django logs the path of a failed request, which contains the secret."""

    @override
    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"/join/[\w-]+", "/join/...", super().format(record))
