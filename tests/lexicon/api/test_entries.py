"""The REST API for lexicon entries, proposals, change sets and flags."""

from django.core.files.uploadedfile import SimpleUploadedFile


def test_an_entry_is_created_changed_by_a_proposal_and_reverted(create_api_client, team_lexicon):
    linguist = create_api_client("linguist")
    researcher = create_api_client("researcher")
    lexicon_path = f"lexicons/{team_lexicon.pk}/"
    new_entry = {"term": "مزنبق", "score": -3, "pos": "adjective", "forms": [{"text": "مزنبقة"}]}
    entry_key = linguist.call_api("post", f"{lexicon_path}entries/", new_entry)["key"]
    entry_path = f"{lexicon_path}entries/{entry_key}/"
    linguist.call_api("post", f"{lexicon_path}entries/", new_entry, status=400)  # a duplicate
    original = linguist.call_api("get", entry_path)

    proposal = researcher.call_api("patch", entry_path, {"score": -5})["proposal"]
    assert linguist.call_api("get", entry_path) == original
    linguist.call_api("post", f"{lexicon_path}proposals/{proposal['id']}/decide/", {"accept": True})
    assert linguist.call_api("get", entry_path) | {"version": ""} == original | {"score": -5, "version": ""}
    linguist.call_api("patch", entry_path, {"score": 1, "version": original["version"]}, status=400)  # a stale version

    latest_revision = linguist.list_results(f"{lexicon_path}change-sets/")[0]["revision"]
    change_set_path = f"{lexicon_path}change-sets/{latest_revision}/"
    assert linguist.list_results(f"{change_set_path}edits/")[0]["before"] == original
    linguist.call_api("post", f"{change_set_path}revert/", {})
    assert linguist.list_results(f"{lexicon_path}entries/", q="مزنبقه") == [original]


def test_applying_a_fix_resolves_a_flag_of_an_imported_lexicon(create_api_client, run_pending_jobs):
    linguist = create_api_client("linguist")
    file = SimpleUploadedFile("L.csv", "term,score,polarity\nجميل,-3,positive\nسيء,-3,negative\n".encode())
    linguist.call_api("post", "lexicons/import/", {"file": file}, format="multipart")
    run_pending_jobs()
    flags_path = f"lexicons/{linguist.list_results('lexicons/', name='L')[0]['id']}/flags/"
    flag = next(flag for flag in linguist.list_results(flags_path) if flag["term"] == "جميل")
    result = linguist.call_api("post", f"{flags_path}{flag['id']}/fix/", {"fix": flag["fixes"][0]["id"]})
    assert result["change_set"]["size"] == 1
    assert flag["id"] not in [remaining_flag["id"] for remaining_flag in linguist.list_results(flags_path)]
