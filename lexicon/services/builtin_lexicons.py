"""Install the built-in lexicons in the database, and upgrade them when their files change.

Users cannot edit a built-in lexicon. Their edits are stored in child lexicons, so an upgrade cannot overwrite them.
"""

import hashlib

from django.db import transaction

from arsa_site.core.messages import gettext_noop as _
from arsa_site.web.builtin_names import DEFAULT_LEXICON_NAME
from lexicon.edits import Edit
from lexicon.entries import Entry
from lexicon.formats import builtin
from lexicon.models import Action, Lexicon
from lexicon.services import change_sets, revisions

# In installation order: each is the parent of the next.
DISPLAY_NAMES = {builtin.BASE: _("Function words and emoji"), builtin.STARTER: _("Starter lexicon")}


def install_builtin_lexicons() -> None:
    """Install each built-in lexicon that is missing, and upgrade each whose stored file hash is outdated."""
    parent = None
    for name in DISPLAY_NAMES:
        content = b"".join(path.read_bytes() for path in builtin.list_builtin_files(name))
        file_hash = hashlib.sha256(content).hexdigest()
        lexicon = Lexicon.objects.filter(builtin=name, file_hash=file_hash).first()
        parent = lexicon or install_lexicon(name, parent, builtin.load_builtin_entries(name), file_hash)


@transaction.atomic
def install_lexicon(name: str, parent: Lexicon | None, entries: list[Entry], file_hash: str) -> Lexicon:
    """Create the built-in lexicon `name` if it is missing, and replace its entries with `entries` in one change set.

    Creating the starter lexicon also creates the default lexicon, an editable child of it.
    """
    lexicon = Lexicon.objects.filter(builtin=name).first()
    is_new = lexicon is None
    if lexicon is None:
        lexicon = change_sets.create_lexicon(
            name=DISPLAY_NAMES[name], parent=parent, builtin=name, source="ARSA, model-labelled", terms="MIT"
        )
    lexicon_revisions = revisions.load_current_revisions(lexicon)
    current_entries = revisions.load_effective_entries(lexicon_revisions)
    inherited_entries = revisions.load_effective_entries(lexicon_revisions[:-1])
    target_entries = inherited_entries | {entry.key: entry for entry in entries}
    edits = [Edit(current_entries.get(key), target_entries.get(key)) for key in target_entries | current_entries]
    change_sets.apply_edits(lexicon=lexicon, edits=edits, action=Action.UPGRADE, author=None)
    Lexicon.objects.filter(pk=lexicon.pk).update(file_hash=file_hash)
    if is_new and name == builtin.STARTER:
        change_sets.create_child_lexicon(name=DEFAULT_LEXICON_NAME, parent=lexicon, author=None)
    return lexicon


def get_default_lexicon() -> Lexicon:
    """Return the oldest editable lexicon, initially a child of the starter lexicon, or else the starter lexicon."""
    return Lexicon.objects.filter_editable().order_by("pk").first() or Lexicon.objects.get(builtin=builtin.STARTER)
