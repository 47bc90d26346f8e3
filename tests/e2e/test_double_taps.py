"""A double tap does what one tap does, by touch and by keyboard, however soon the scorer answers."""

import pytest
from playwright.sync_api import expect

GAPS_S = (0.05, 0.2, 0.45)
TWO_QUESTIONS = """async () => {
  const { backend } = await import("./web/backend.js");
  const { request } = backend;
  const asked = ["First?", "Second?"].map((text) => (
    { id: text, code: "close_call", text, choices: [{ label: "10" }, { label: "15" }], xy_px: null, side: 0 }
  ));
  const { state, redraw } = await import("./web/data/state.js");
  const round = [...state.matches.values()].at(-1).open_round;
  Object.assign(round, { questions: asked, waiting: true });
  window.answers = [];
  backend.request = async (method, path, body, options) => {
    if (!body?.answer) return request(method, path, body, options);
    answers.push(body.answer.question);
    round.questions = asked.filter(({ id }) => !answers.includes(id));
    return { status: 200, answer: {} };
  };
  redraw();
}"""


@pytest.fixture(scope="module")
def phone(backend):
    with backend.open() as phone:
        yield phone


def test_a_stepper_counts_both_taps(phone):
    phone.new_match()
    for done, gap_s in enumerate(GAPS_S, 1):
        phone.double_tap(phone.control("One more 20 for Ada"), gap_s)
        phone.shows(".stepper b", 2 * done, 0)
    assert phone.saved_match()["open_round"]["set_aside"] == [2 * len(GAPS_S), 0]


def test_type_it_in_only_opens_the_form(phone):
    phone.new_match()
    for gap_s in GAPS_S:
        form = phone.page.locator("#typed")
        phone.double_tap(phone.control("Type it in"), gap_s, between=form.wait_for)
        phone.page.evaluate("new Promise(requestAnimationFrame)")
        expect(form).to_be_visible()
        expect(phone.page.locator(".problem")).to_have_count(0)
        phone.tap("Back")
    assert phone.saved_match()["rounds"] == []


def test_undo_takes_back_one_round_whether_the_answer_is_quick_or_slow(phone):
    left = 2 * len(GAPS_S) + 3
    phone.add_rounds(phone.new_match(), *[[5, 0]] * left)
    undo = phone.control("Undo last round")
    for gap_s in GAPS_S:
        phone.double_tap(undo, gap_s, between=phone.wait_until_saved)
        assert len(phone.saved_match()["rounds"]) == left - 1
        with phone.writes_held():
            phone.double_tap(undo, gap_s)
        left -= 2
        assert len(phone.saved_match()["rounds"]) == left

    def answer_late():
        phone.page.evaluate("pausedMs += 2000")
        phone.release_writes()

    phone.hold_writes()
    phone.double_tap(undo, 0, between=answer_late)  # the second tap comes as the answer does
    expect(phone.page.locator(".notice")).to_contain_text("The screen changed just as you tapped")
    assert len(phone.saved_match()["rounds"]) == left - 1
    phone.tap("Undo last round")
    assert len(phone.saved_match()["rounds"]) == left - 2


def test_the_result_is_not_skipped_and_one_next_match_starts(phone):
    for gap_s in GAPS_S:
        match = phone.new_match(target=5)
        phone.tap("Type it in")
        phone.page.get_by_label("Ada", exact=True).fill("5")
        phone.double_tap(phone.control("Add round"), gap_s, between=phone.control("Next match").wait_for)
        assert phone.saved_match()["id"] == match["id"]
        phone.shows(".winner", "Ada wins")

        phone.double_tap(phone.control("Next match"), gap_s, between=phone.control("Type it in").wait_for)
        following = phone.saved_match()
        assert phone.page.url.endswith(following["id"])
        latest = phone.request("GET", "v1/matches?limit=2")["matches"]
        assert [each["id"] for each in latest] == [following["id"], match["id"]]


def test_the_disc_editor_and_a_question_take_one_tap(phone):
    phone.new_match()
    phone.take_photo("Score this round", "side.jpg")  # red 40, black 20
    phone.shows(".total", 40, 20)
    for gap_s, value in zip(GAPS_S, (10, 5, 0), strict=True):
        phone.control(f"Ada, {value + 5} points").first.press("Enter")
        chosen = phone.page.get_by_role("dialog").get_by_role("button", name=str(value), exact=True)
        phone.double_tap(chosen, gap_s)
        expect(phone.page.get_by_role("dialog")).to_have_count(0)
    for gap_s in GAPS_S:
        phone.control("Ada, 0 points").first.press("Enter")
        phone.double_tap(phone.control("Cancel"), gap_s)  # where Add round comes back
    saved = phone.saved_match()["open_round"]
    assert (saved["totals"], saved["set_aside"]) == ([25, 20], [0, 0])

    for gap_s in GAPS_S:
        phone.page.evaluate(TWO_QUESTIONS)
        phone.double_tap(phone.control("15"), gap_s, between=phone.wait_until_saved)
        phone.wait_until_saved()
        assert phone.page.evaluate("answers") == ["First?"]
        phone.shows(".asked h2", "Second?")


def test_a_held_enter_presses_once_and_a_screen_reader_presses_each_time(phone):
    phone.new_match()
    plus = phone.control("One more 20 for Bo")
    plus.focus()
    for _ in range(4):
        phone.page.keyboard.down("Enter")  # all but the first are repeats
    phone.page.keyboard.up("Enter")
    assert phone.saved_match()["open_round"]["set_aside"] == [0, 1]
    plus.evaluate("button => { button.click(); button.click() }")
    assert phone.saved_match()["open_round"]["set_aside"] == [0, 3]

    phone.add_rounds(phone.saved_match(), [5, 0], [10, 0], [15, 0])
    phone.control("Undo last round").focus()
    for _ in range(2):
        phone.page.keyboard.down("Enter")
        assert len(phone.saved_match()["rounds"]) == 2
    phone.page.keyboard.up("Enter")
    phone.page.keyboard.press("Enter")  # the button still has the focus
    assert len(phone.saved_match()["rounds"]) == 1


def test_a_button_that_another_screen_has_just_changed_takes_no_tap(phone):
    match = phone.new_match()
    phone.add_rounds(match, [5, 0])
    undo = phone.control("Undo last round")
    undo.wait_for()
    phone.page.evaluate("isHurried = true; window.runningNow = performance.now")
    phone.page.evaluate("performance.now = () => runningNow() + 60000; 0")  # so no delay here ages the change
    phone.add_rounds(match, [10, 0])
    phone.page.evaluate("performance.now = runningNow; 0")
    undo.tap()
    expect(phone.page.locator(".notice")).to_contain_text("Check it, and tap again")
    assert len(phone.saved_match()["rounds"]) == 2
    phone.page.evaluate("isHurried = false; pausedMs += 60000")
    undo.tap()
    assert len(phone.saved_match()["rounds"]) == 1
