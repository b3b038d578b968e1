"""Register the lexicon app's background task and setup step."""

from typing import override

from django.apps import AppConfig

from arsa_site.core import hooks


class LexiconConfig(AppConfig):
    name = "lexicon"

    @override
    def ready(self) -> None:
        hooks.TASKS.register("import_lexicon", "lexicon.services.imports:IMPORT_LEXICON")
        hooks.SETUP_STEPS.register(
            "install_builtin_lexicons", "lexicon.services.builtin_lexicons:install_builtin_lexicons"
        )
