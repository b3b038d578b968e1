"""Custom model fields. Migrations import them, so their names and module path must not change."""

import json
from typing import Any, override

from django.db import models


class OrderedJSONField(models.JSONField):
    """A JSON field that is stored as text to preserve key order, which jsonb does not. It supports no JSON lookups."""

    @override
    def db_type(self, connection: Any) -> str:
        return "text"

    @override
    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, allow_nan=False)
