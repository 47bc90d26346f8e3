"""The dialog of "This score is wrong", against each backend."""

from playwright.sync_api import expect

from tests.support.browser import SAMPLES
from tests.support.misread_rounds import JPEG, SECRET, misread_round
from vision_scorer.matches.backups import write_backup
from vision_scorer.matches.store import MatchStore
from vision_scorer.reports.report_file import MEMBERS, read_report
from vision_scorer.reports.rescoring import score_again

WRONG = "This score is wrong"


def saved_report(phone):
    with phone.page.expect_download() as download:
        phone.tap("Save the file")
    assert download.value.suggested_filename.endswith(".zip")
    return read_report(download.value.path())


def test_a_quick_score_and_a_watched_round_are_reported(backend, tmp_path):
    with backend.open() as phone:
        page, dialog = phone.page, phone.page.get_by_role("dialog", name=WRONG)
        with page.expect_file_chooser() as chooser:
            phone.tap("Choose a photo")
        chooser.value.set_files(SAMPLES / "side.jpg")  # red 40, black 20
        phone.double_tap(phone.control(WRONG), 0.1)
        expect(dialog).to_contain_text("What is the right score?")
        phone.tap("Make the file")
        expect(dialog.get_by_role("alert")).to_contain_text("the score that the scorer gave")
        dialog.get_by_label("Red, total").fill("35")
        phone.tap("Make the file")
        expect(dialog.get_by_role("img", name="picture")).to_be_in_viewport()
        expect(dialog.get_by_text("You say")).to_contain_text("Red 35")
        report, members = saved_report(phone)
        now = score_again(report, members)
        assert (sorted(report.right.totals), sorted(now.totals), now.is_right) == ([20, 35], [20, 40], False)
        page.go_back()
        expect(dialog).to_have_count(0)

        store = MatchStore(tmp_path)
        path = misread_round(store)
        write_backup(store, tmp_path / "backup")
        with page.expect_file_chooser() as chooser:
            phone.tap("Restore")
        chooser.value.set_files(tmp_path / "backup")
        expect(page.get_by_text(SECRET).first).to_be_visible()
        phone.go(f"#/match/{path.split('/')[3]}/round/watched")
        phone.tap(f"One more 20 for {SECRET}")
        phone.tap(WRONG)
        expect(dialog.get_by_role("img")).to_have_count(2)
        report, members = saved_report(phone)
        assert set(members) == set(MEMBERS) and members["replay.jpg"] == JPEG
        assert score_again(report, members).is_right
        phone.tap("Close")
        expect(dialog).to_have_count(0)
