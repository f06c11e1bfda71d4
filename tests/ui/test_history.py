"""The order of actions, and Undo and Redo."""

import random

import pytest

from amsel._util import documents
from amsel.simulation import script
from amsel.simulation.scene import Scene
from amsel.ui.shell.visit import Press, Visit
from tests.support import after, partly_measured
from tests.ui.pages import (
    button,
    charts,
    download,
    entry,
    mounted,
    open_page,
    press,
    rows,
    send,
    set_control,
    submit,
    upload,
    value,
    words,
)


def test_a_press_that_is_sent_again_counts_once():
    app = send(open_page("step"), "step", "step")
    send(app, "step", "step", "step", "undo", "step", first=1)
    assert value(app, "run") == after(Scene.of(), 3)
    assert mounted(app, "bridge")[0]["done"] == 5


def test_an_interrupted_action_starts_again_and_a_failed_one_blocks_nothing():
    visit, done, faults = Visit({}), [], [ZeroDivisionError(), None, KeyboardInterrupt()]

    def act(name):
        if faults and (fault := faults.pop()):
            raise fault
        done.append(name)

    visit.on("act", "", act)
    for number, name in enumerate("abc", 1):
        visit.receive(Press(number, "", "act", name))
    for fault in (KeyboardInterrupt, ZeroDivisionError):
        with pytest.raises(fault):
            visit.carry_out()
    visit.carry_out()
    assert (done, visit.done, list(visit.answers)) == (["a", "c"], 3, [2])


@pytest.mark.parametrize("seed", range(3))
def test_undo_and_redo_retrace_any_changes(seed):
    app, rng = open_page("step", ("More on the hypotheses", "Truth, seed or your table")), random.Random(seed)
    changes = [
        lambda: send(app, rng.choice(["step", "step", "step-10", "reset", "fresh", "add", "remove-0"])),
        lambda: send(app, ("curves-click", {"x": rng.random(), "y": 0, "panel": 0})),
        lambda: set_control(app, "selectbox", "preset", rng.choice(["smooth-or-rough", "periodic-or-not"])),
        lambda: set_control(app, "slider", "alpha", rng.choice([0.1, 0.9])),
    ]
    states = [value(app, "run")]
    while len(states) < 10:
        if value(rng.choice(changes)(), "run") != states[-1]:
            states.append(value(app, "run"))
    assert [value(send(app, "undo"), "run") for _ in states[1:]] == states[-2::-1]
    assert button(app, "Undo").disabled
    assert [value(send(app, "redo"), "run") for _ in states[1:]] == states[1:]
    assert button(app, "Redo").disabled


def test_undo_says_what_it_will_do_and_leaves_the_view():
    app = press(
        press(open_page("step", ("More on the hypotheses",), run="smooth-or-rough"), "Step"), "Remove smooth"
    )
    set_control(app, "button_group", "view", "race")
    assert button(app, "Undo").detail == "Remove smooth"
    run = value(press(app, "Undo"), "run")
    assert (len(run.problem.hypotheses), run.count, run.view) == (3, 1, "race")
    assert [button(app, name).detail for name in ("Undo", "Redo")] == ["step 1", "Remove smooth"]


def test_on_a_freshly_opened_link_undo_drops_the_last_query():
    run = after(Scene.of(), 3)
    app = open_page("step", run=documents.pack("run", run))
    assert value(send(app, "undo", "undo"), "run") == run.head(1)
    assert value(send(app, "redo", "redo", "redo"), "run") == run


def measuring():
    return upload(open_page("data"), "own-file", partly_measured().encode())


def test_undo_deletes_no_value_of_a_target_that_is_not_on_screen():
    app = measuring()
    typed = value(send(app, entry(app, "0.5")), "data")
    set_control(app, "selectbox", "target", "a")
    kept = mounted(app, "bridge")[0]["orders"][-1]["document"]
    assert value(press(app, "Undo"), "data") == typed
    assert button(send(open_page("data"), kept={"data": kept}), "Undo").disabled


def test_a_correction_that_was_typed_for_another_target_is_refused():
    app = upload(
        open_page("data", ("Entered values and corrections",)), "own-file", partly_measured().encode()
    )
    correct = rows(app, "fix")[0]["buttons"][0]["name"]
    send(set_control(app, "selectbox", "target", "a"), (correct, ["3", "0.5"]))
    assert (value(app, "data").entries, "has changed" in words(app)) == ((), True)


def test_a_script_ends_at_the_step_on_show_and_a_study_file_holds_all():
    app = send(open_page("step", ("Save and share",)), "step-10", ("history", 3))
    assert download(app, "Python script")[0].decode() == script.script(after(Scene.of(), 3))
    assert documents.load("run", Scene, download(app, "Save study")[0]) == after(Scene.of(), 10)


def test_an_upload_can_be_undone_and_one_that_cannot_be_read_changes_nothing():
    app = measuring()
    typed = value(send(app, entry(app, "0.5")), "data")
    assert "damaged" in words(upload(app, "own-file", b"PK\x03\x04"))
    assert value(app, "data") == typed
    assert not value(upload(app, "own-file", b"p,q\n1.5,2\n3,\n"), "data").entries
    assert value(press(app, "Undo"), "data") == typed


def test_a_study_file_on_the_table_box_opens_as_a_study():
    app = measuring()
    typed = value(send(app, entry(app, "0.5")), "data")
    assert value(upload(open_page("data"), "own-file", documents.dump("data", typed)), "data") == typed


@pytest.mark.parametrize("page", ["data", "bayesian"])
def test_a_value_is_stored_only_for_the_point_that_it_was_typed_beside(page):
    app = (
        measuring()
        if page == "data"
        else set_control(open_page(page), "selectbox", "bayesian-example", "own")
    )
    first = entry(app, "3")
    assert "no longer asked for" in words(send(app, first, first))
    skip = entry(app, None)
    assert len(value(send(app, skip, skip), page).entries) == 2


def test_ones_own_function_keeps_its_values_through_ranges_corrections_and_undo():
    app = open_page("bayesian", ("Entered values and corrections",))
    submit(set_control(app, "selectbox", "bayesian-example", "own"), "box", "t 10 20")
    typed = value(submit(send(app, entry(app, "3")), "fix", "1", "4,5"), "bayesian")
    assert [step.y for step in typed.steps] == [4.5]
    press(submit(app, "box", "u 0 1"), "Undo")
    assert (value(app, "bayesian"), rows(app, "box")[0]["fields"][0]["initial"]) == (typed, "t 10 20")


def test_ones_own_function_plots_its_values_and_names_the_lowest_past_a_failure():
    app = set_control(open_page("bayesian"), "selectbox", "bayesian-example", "own")
    for text in ("3", "1,5", None, "2"):
        send(app, entry(app, text))
    (seen,) = (trace for trace in charts(app)["world"]["data"] if trace.get("name") == "observations")
    assert (seen["y"], "The lowest value seen is 1.5" in words(app)) == ([3, 1.5, 2], True)


def test_a_replay_names_each_stretch_by_what_chose_it():
    app = send(open_page("data", ("Strategy and stopping",)), "reset", "step-10")
    send(set_control(app, "selectbox", "strategy", "uncertainty"), "step")
    figure = mounted(app, "chart")[-1]["figure"]
    stretches = [(trace["name"], trace["x"][0], trace["x"][-1]) for trace in figure["data"]]
    assert stretches == [("space-filling", 0, 3), ("Auto", 3, 10), ("Uncertainty", 10, 11)]


def asked(app):
    return [request["where"] for request in mounted(app, "measurements")[0]["requests"]]


def test_a_batch_stays_through_edits_until_it_is_planned_again():
    app = upload(open_page("data", ("Strategy and stopping",)), "own-file", partly_measured().encode())
    batch = asked(submit(app, "batch", 4))
    assert asked(set_control(app, "selectbox", "question", "features")) == batch
    assert asked(press(app, "Plan the batch again")) != batch


@pytest.mark.parametrize("page", ["data", "bayesian"])
def test_a_corrected_name_keeps_the_values_and_other_inputs_say_where_they_are(page):
    app = open_page(page, ("No table? Name the inputs",))
    if page == "bayesian":
        set_control(app, "selectbox", "bayesian-example", "own")

    def start(lines):
        return submit(app, "box", lines) if page == "bayesian" else submit(app, "ranges", lines, "y")

    send(start("tmep 20 80"), entry(app, "3"))
    assert "“tmep” is now “temp”" in words(start("temp 20 80"))
    assert "Two inputs are named" in words(start("temp 20 80\ntemp 0 1"))
    assert len(value(app, page).entries) == 1
    assert "“time” may be something other than “temp”" in words(start("time 10 100"))
    assert (len(value(app, page).entries), len(value(send(app, "instead"), page).entries)) == (0, 1)
    assert "new study has begun. The earlier study" in words(start("time 10 100\npH 4 9"))


def test_a_setup_that_was_named_is_kept_though_it_has_no_lesson_yet():
    app = open_page("step", ("More on the hypotheses",), run="enzyme")
    assert not mounted(press(app, "Step"), "bridge")[0]["orders"]
    set_control(submit(app, "model-name", "Mine"), "selectbox", "preset", "labels")
    assert "The earlier study, “Formulas: enzyme kinetics, edited”" in words(app)
