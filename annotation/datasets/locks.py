"""The lock that serialises writes to a dataset."""

from contextlib import AbstractContextManager

from arsa_site.db.locks import acquire_write_lock


def lock_dataset(dataset_id: int) -> AbstractContextManager[None]:
    """Return a context manager that holds the write lock for a dataset's leases, labels and reviews.

    Saving a label updates an item, a member, a campaign, a review and the dataset. A single lock for all of these
    rows prevents deadlocks between concurrent writers.
    """
    return acquire_write_lock(f"dataset {dataset_id}")
