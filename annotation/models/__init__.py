"""The models of datasets, campaigns, adjudication, imports and releases."""

from annotation.models.adjudication import Decision, LabelIssue, ReviewFlag
from annotation.models.campaigns import Annotation, Annotator, Assignment, Campaign, Item, Member
from annotation.models.datasets import Dataset, Label, LabelSource, Review, Scheme
from annotation.models.transfers import DatasetRelease, ImportBatch, ReviewUpdate

__all__ = [
    "Annotation",
    "Annotator",
    "Assignment",
    "Campaign",
    "Dataset",
    "DatasetRelease",
    "Decision",
    "ImportBatch",
    "Item",
    "Label",
    "LabelIssue",
    "LabelSource",
    "Member",
    "Review",
    "ReviewFlag",
    "ReviewUpdate",
    "Scheme",
]
