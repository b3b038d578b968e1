"""Saving the word lists that a run induced as a draft lexicon, for linguists to correct."""

from django.db import transaction

from analysis.corpus import get_corpus
from analysis.models import Run
from arsa_site.accounts.models import User
from lexicon.edits import Edit
from lexicon.entries import MAX_TERM_LENGTH, Entry, Kind, Origin, compute_entry_key
from lexicon.formats import builtin
from lexicon.models import Action, Lexicon
from lexicon.services import change_sets


@transaction.atomic
def save_induced_lexicon(*, run: Run, author: User) -> Lexicon:
    """Return the lexicon of the words that `run` induced, creating it as a child of the base lexicon if necessary.

    Words of a positive class score +1, words of a negative class score -1, and other classes are skipped. Only
    alphabetic words are added, so emoji keep their scores from the base lexicon.
    """
    name = f"{run.dataset.name[:90]} · run {run.pk}"
    if existing := Lexicon.objects.filter(name=name).first():
        return existing
    sign_by_label = get_corpus(run.dataset).sign_by_label
    edits = [
        Edit(None, Entry(compute_entry_key(Kind.SENTIMENT, word), word, sign_by_label[label], origin=Origin.MODEL))
        for label, words in run.report["induced"].items()
        if sign_by_label.get(label)
        for word in words
        if word.isalpha() and len(word) <= MAX_TERM_LENGTH
    ]
    base_lexicon = Lexicon.objects.get(builtin=builtin.BASE)
    lexicon = change_sets.create_child_lexicon(name=name, parent=base_lexicon, author=author)
    change_sets.apply_edits(
        lexicon=lexicon, edits=edits, action=Action.IMPORT, author=author, dataset_id=run.dataset_id
    )
    return lexicon
