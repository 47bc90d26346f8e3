"""A club event in the app's storage, in real Chromium, starting from a version 1 database."""

from tests.app.stored_phone import write_storage
from tests.contract.stored_files import STORED
from tests.e2e.test_app_storage import back_up, kill, new_tab, profile_on_disk, restore, says
from tests.support.backends import built_app, hosting
from tests.support.browser import opened

EVENT = "v1/club/events/night"


def without_clock(event):
    return {**event, "clock": event["clock"]["state"]}


def test_version_1_takes_an_event_that_survives_a_crash_and_a_backup(chromium, tmp_path, tmp_path_factory):
    version_1 = (STORED / "before-events" / "phone-backup.sqlite3").read_bytes()
    with hosting(built_app(tmp_path_factory.getbasetemp())) as url:
        with profile_on_disk(chromium, tmp_path / "profile", service_workers="block") as context:
            write_storage(new_tab(context, f"{url}version.json").page, version_1, {})
            phone = new_tab(context, url)
            assert phone.request("GET", "v1/club/events")["events"] == []
            (old,) = phone.request("GET", "v1/matches")["matches"]
            phone.request(
                "POST", "v1/club/events", {"id": "night", "names": "Ada; Bo; Cy", "pairing": "swiss"}
            )
            phone.request("PUT", f"{EVENT}/games/1", {"state": "playing"})
            event = phone.request("PUT", f"{EVENT}/games/1/tables/1/card", {"text": "5-3, 20s 7-4"})
            assert (event["next_game"], event["clock"]["state"]) == (2, "running")

            kill(phone)
            phone = new_tab(context, url)
            after = phone.request("GET", EVENT)
            assert without_clock(after) == without_clock(event)
            assert after["clock"]["remaining_s"] < event["clock"]["remaining_s"]
            assert phone.request("GET", f"v1/matches/{old['id']}") == old
            phone.go("#/")
            backup = back_up(phone, tmp_path / "backup.sqlite3")

        with opened(chromium, url, service_workers="block") as fresh:
            restore(fresh, backup)
            says(fresh, "Added 1 event.")
            assert without_clock(fresh.request("GET", EVENT)) == without_clock(event)
