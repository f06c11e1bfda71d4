"""The state of the "Step through" page."""

from collections.abc import Callable

from amsel.simulation import tour
from amsel.simulation.choosers import is_typed
from amsel.simulation.presets import PRESETS, table_hypotheses
from amsel.simulation.scene import Scene
from amsel.ui.shell.keeping import Personal
from amsel.ui.shell.store import Store, checked


def _personal(run: Scene) -> Personal | None:
    measured, typed = len(run.problem.start) + run.count, len(run.typed)
    if run.lesson and run.savable:
        title = run.lesson.title.strip() or "untitled"
        if not run.student:  # a preview takes over the link, so a reload would lose the teacher's version
            return Personal(f"Lesson: {title}", measured, typed)
        if run.linkable:  # what the teacher typed is in the students' link
            own = sum(map(is_typed, run.queries))
            return Personal(f"As a student: {title}", measured, own) if own else None
    if run.problem.upload and run.savable:
        upload = run.upload
        unedited = run.problem.hypotheses == table_hypotheses(run.problem.labels)
        title = f"{upload.source.name}: {upload.y} by {upload.x}" if upload else run.problem.upload.y_name
        return Personal(title, measured, spare=unedited or not upload)
    title = PRESETS[run.preset].title if run.preset else "Your own setup"
    if run.is_authored:
        return Personal(f"{title}, edited" if run.preset else title, measured, typed)
    return Personal(title, measured, typed) if typed else None


STORE = Store("run", Scene, Scene.of, tour.NAMED, ("view", "probe", "probe_y"), _personal, Scene.merged)


def restart(change: Callable[[Scene], Scene]) -> None:
    STORE.change(lambda run: checked(change(run)), replaces=True)
