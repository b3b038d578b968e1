"""The REST API for suggested lexicon edits."""


def test_an_accepted_or_rejected_suggestion_is_removed_from_the_queue(create_api_client, create_dataset):
    labels_by_word = {"مزنبق": "pos", "مقرنف": "pos", "سيء": "neg"}  # the first two are not in the lexicon
    rows = [f"{word} {number},{label}\n" for number in range(40) for word, label in labels_by_word.items()]
    linguist = create_api_client("linguist")
    dataset = create_dataset("text,label\n" + "".join(rows))
    queue_path = f"datasets/{dataset.pk}/suggestions/"
    first_suggestion, second_suggestion = linguist.list_results(queue_path)[:2]
    result = linguist.call_api("post", f"{queue_path}accept/", {"offer": first_suggestion["offer"]})
    assert result["change_set"]["action"] == "suggestion"
    linguist.call_api("post", f"{queue_path}reject/", {"offer": second_suggestion["offer"]})
    assert linguist.list_results(queue_path) == []
