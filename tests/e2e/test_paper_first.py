"""Importing a spreadsheet's results on the organiser's page."""

from playwright.sync_api import expect

HEADINGS = "Name\tOpponent\tPoints\t20s\n"


def test_pasted_results_are_questioned_imported_once_and_corrected_from_a_file(backend, tmp_path):
    with backend.open() as organiser:
        page = organiser.page
        organiser.request("POST", "v1/club/events", {"id": "paper", "names": ["Zoë Kim", "Bo"]})
        organiser.go("#/club/paper/import")
        cells = page.get_by_label("Type the rows")
        cells.fill(f"{HEADINGS}Zoe Kim\tBo\t5\t7\nBo\tZoe Kim\t3\t4\n")
        organiser.tap("Import")
        expect(page.get_by_text("Row 2: Zoe Kim is new, and is nearly Zoë Kim.")).to_be_visible()
        expect(organiser.control("They are different people")).to_be_visible()
        cells.fill(f"{HEADINGS}Zoë Kim\tBo\t5\t7\nBo\tZoë Kim\t3\t4\n")
        page.reload()
        organiser.double_tap(organiser.control("Import"), 0.15)
        expect(page.get_by_text("Results added: 1.")).to_be_visible()

        (path := tmp_path / "results.csv").write_text(
            f"{HEADINGS}Zoë Kim\tBo\t2\t7\nBo\tZoë Kim\t6\t4\n", "utf-8"
        )
        page.get_by_label("Or choose a CSV file").set_input_files(path)
        expect(cells).to_have_value(path.read_text("utf-8"))
        organiser.tap("Import")
        expect(
            page.get_by_text("is 5-3, 20s 7-4 here").or_(page.get_by_text("is 3-5, 20s 4-7 here"))
        ).to_be_visible()
        organiser.tap("Replace them with the sheet\N{RIGHT SINGLE QUOTATION MARK}s")
        expect(page.get_by_text("Replaced: 1.")).to_be_visible()
        organiser.tap("Standings")
        expect(page.locator(".ranking tbody bdi")).to_have_text(["Bo", "Zoë Kim"])
