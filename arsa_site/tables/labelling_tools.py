"""Convert a Label Studio or doccano task, which nests its annotations, into one record per annotation."""

from typing import Any

type JsonObject = dict[str, Any]

QUESTION_PREFIX = "question: "  # starts the name of each question's column, if a file has several questions


def is_task(record: JsonObject) -> bool:
    """Return whether `record` has the shape of a task in a Label Studio or doccano export."""
    annotations = record.get("annotations")
    return (
        isinstance(annotations, list)
        and (isinstance(record.get("data"), dict) or "text" in record)
        and all(
            isinstance(annotation, dict) and ("result" in annotation or {"label", "user"} <= annotation.keys())
            for annotation in annotations
        )
    )


def expand_annotations(record: JsonObject, columns_by_question: dict[str, str]) -> list[JsonObject]:
    """Return the task's fields plus `annotator` and `annotation`, once for each annotation that is not cancelled.

    A task with no such annotation gives one record with both fields blank. Any other `record` is returned unchanged.
    `columns_by_question` is shared by a file's tasks, and each new Label Studio question is added to it. The answers to
    the first question are in `annotation`, and every other question has its own field.

    >>> expand_annotations({"text": "t", "annotations": [{"label": "positive", "user": "huda"}]}, {})
    [{'text': 't', 'annotator': 'huda', 'annotation': 'positive'}]
    """
    if "annotations" not in record or not is_task(record):
        return [record]
    data = record.get("data")
    task_fields = {"id": record.get("id")} | data if isinstance(data, dict) else record.copy()
    task_fields.pop("annotations", None)
    records = [
        task_fields | {"annotator": _get_annotator(annotation)} | _extract_answers(annotation, columns_by_question)
        for annotation in record["annotations"]
        if not annotation.get("was_cancelled")
    ]
    return records or [task_fields | {"annotator": "", "annotation": ""}]


def _get_annotator(annotation: JsonObject) -> Any:
    """Return the email address, name or ID of the author of `annotation`."""
    author = annotation.get("completed_by") or annotation.get("user")
    return (author.get("email") or author.get("id")) if isinstance(author, dict) else author


def _extract_answers(annotation: JsonObject, columns_by_question: dict[str, str]) -> JsonObject:
    """Return the first choices or rating for each question of a Label Studio `annotation`, or else its doccano `label`.

    The keys are column names. Results are in the order in which they were entered, so `from_name` identifies each one.
    """
    answers: JsonObject = {}
    results = annotation.get("result")
    for result in results if isinstance(results, list) else ():
        value = result.get("value") if isinstance(result, dict) else None
        if isinstance(value, dict) and (label := value.get("choices") or value.get("rating")):
            question = str(result.get("from_name", ""))
            if question not in columns_by_question:
                columns_by_question[question] = QUESTION_PREFIX + question if columns_by_question else "annotation"
            answers.setdefault(columns_by_question[question], label)
    return {"annotation": annotation.get("label")} | answers


def rename_first_question(columns: list[str], columns_by_question: dict[str, str]) -> list[str]:
    """Return `columns`, with `annotation` named after its question if `expand_annotations` found several questions."""
    if len(columns_by_question) < 2:
        return columns
    first_question = next(iter(columns_by_question))
    return [QUESTION_PREFIX + first_question if name == "annotation" else name for name in columns]
