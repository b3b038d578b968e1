"""The site's embedding store."""

import numpy as np
import pytest
from django.urls import reverse

from analysis.model_registry.embeddings import SiteEmbeddingStore
from analysis.models import PretrainedModel
from arsa_site.core.errors import InputError


def test_embeddings_are_cached_per_model_until_it_is_removed(admin, django_capture_on_commit_callbacks):
    model = PretrainedModel.objects.create(
        name="owner/model", version="a" * 40, labels=[], byte_count=1, owner=admin.user
    )
    store = SiteEmbeddingStore()
    digests = [bytes([index, 0]) for index in range(4)]
    store.save_embeddings(model.version, digests[:2], np.array([[0, 1], [2, 3]], np.float16))
    store.save_embeddings(model.version, digests[2:3], np.array([[4, 5]], np.float16))
    store.save_embeddings("another", digests[3:], np.array([[6, 7]], np.float16))

    def load_vectors(version):
        """Request all digests but the first, and return the cached vectors by the index of their digest."""
        return {digest[0]: vector.tolist() for digest, vector in store.load_embeddings(version, set(digests[1:]))}

    store.require_allowed_model(model.versioned_name)
    assert load_vectors(model.version) == {1: [2, 3], 2: [4, 5]}
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(reverse("withdraw_pretrained", args=[model.pk]))
    assert (load_vectors(model.version), load_vectors("another")) == ({}, {3: [6, 7]})
    with pytest.raises(InputError, match="not allowed"):
        store.require_allowed_model(model.versioned_name)
