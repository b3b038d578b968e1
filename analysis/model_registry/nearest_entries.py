"""Finding the lexicon entries that are most similar in meaning to an unknown word.

A job computes and caches the embeddings, so the web process does not import PyTorch.
"""

import numpy as np
from django.urls import reverse

from analysis.context import ScoringContext
from analysis.engine.embedding_store import compute_text_digest
from analysis.engine.neural import extra, hub
from analysis.engine.neural.nearest import MAX_TERM_TOKENS, find_nearest_neighbours
from analysis.engine.settings import ENCODER
from analysis.model_registry.embeddings import SiteEmbeddingStore
from analysis.model_registry.pretrained_models import list_allowed_models
from analysis.models import PretrainedModel
from analysis.suggestions import suggestion_queue
from arsa_site.accounts.access import ANALYST_ROLES
from arsa_site.accounts.models import User
from arsa_site.core.messages import Message
from arsa_site.core.messages import gettext_noop as _
from arsa_site.jobs import services as jobs
from arsa_site.jobs.execution import Attempt, Task
from arsa_site.jobs.models import Job
from lexicon.entries import Entry, Kind, Snapshot
from lexicon.models import as_lexicon_revisions
from lexicon.services import revisions

MIN_EMBEDDED_FRACTION = 0.95  # of the entries. It is below 1 so that adding a few entries does not require a new job
PREFETCHED_WORD_COUNT = 500  # the dataset's most frequent unknown words, which are likely to be requested next


def find_encoder() -> PretrainedModel | None:
    """Return the preferred allowed encoder, or None if there is none or the neural packages are not installed."""
    return next(iter(list_allowed_models(ENCODER)), None) if extra.is_installed() else None


def _list_scored_entries(snapshot: Snapshot) -> list[Entry]:
    """Return the sentiment entries that have a non-zero score."""
    return [entry for entry in snapshot.entries.values() if entry.kind == Kind.SENTIMENT and entry.score]


def find_similar_entries(word: str, snapshot: Snapshot, model: PretrainedModel) -> list[Entry] | None:
    """Return the scored entries whose head words are nearest to `word`, using cached embeddings only.

    Return None if `word` has no cached embedding, or fewer than MIN_EMBEDDED_FRACTION of the entries have one.
    """
    entry_by_digest = {
        compute_text_digest(entry.term, MAX_TERM_TOKENS): entry for entry in _list_scored_entries(snapshot)
    }
    word_digest = compute_text_digest(word, MAX_TERM_TOKENS)
    vector_by_digest = dict(SiteEmbeddingStore().load_embeddings(model.version, {word_digest, *entry_by_digest}))
    embedded_digests = [digest for digest in entry_by_digest if digest in vector_by_digest]
    if word_digest not in vector_by_digest or len(embedded_digests) < MIN_EMBEDDED_FRACTION * len(entry_by_digest):
        return None
    if not embedded_digests:
        return []
    entry_vectors = np.array([vector_by_digest[digest] for digest in embedded_digests], np.float32)
    word_vectors = np.array([vector_by_digest[word_digest]], np.float32)
    [neighbour_indices] = find_nearest_neighbours(entry_vectors, word_vectors)
    return [entry_by_digest[embedded_digests[index]] for index in neighbour_indices]


def start_word_embedding(*, word: str, scoring_context: ScoringContext, model: PretrainedModel, owner: User) -> Job:
    """Enqueue the job that embeds `word`, the lexicon's head words and the dataset's frequent unknown words."""
    words = [word]
    if scoring_context.dataset:
        unknown_words = suggestion_queue.list_unknown_words(scoring_context, PREFETCHED_WORD_COUNT)
        words += [unknown_word.term for unknown_word in unknown_words]
    return jobs.enqueue_job(
        task="embed_words",
        title=Message(_("Find entries similar to %(word)s"), {"word": word}),
        owner=owner,
        model_name=model.versioned_name,
        lexicon_revisions=[list(pair) for pair in scoring_context.workbench.lexicon_revisions],
        words=words,
    )


def _embed_words(attempt: Attempt, model_name: str, lexicon_revisions: list[list[int]], words: list[str]) -> None:
    """Cache the embeddings of `words`, and of the scored head words of the lexicon at `lexicon_revisions`."""
    embedding_store = SiteEmbeddingStore()
    embedding_store.require_allowed_model(model_name)
    model_files = hub.fetch_model(model_name, attempt.report_progress)
    from analysis.engine.neural import transformer  # imports PyTorch, which is optional

    snapshot = revisions.load_snapshot(as_lexicon_revisions(lexicon_revisions))
    head_words = [entry.term for entry in _list_scored_entries(snapshot)]
    transformer.embed_texts(model_files, words + head_words, MAX_TERM_TOKENS, embedding_store, attempt.report_progress)
    lexicon_id, _revision = lexicon_revisions[-1]
    with attempt.begin_final_transaction(reverse("lexicon", args=[lexicon_id])):
        pass


EMBED_WORDS = Task(_embed_words, roles=ANALYST_ROLES)
