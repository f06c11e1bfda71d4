"""The state of the "Step through" page."""

from collections.abc import Callable

from amsel.simulation import tour
from amsel.simulation.presets import PRESETS
from amsel.simulation.scene import Scene
from amsel.ui.shell.keeping import Personal
from amsel.ui.shell.store import Store, checked


def _personal(run: Scene) -> Personal | None:
    typed = sum(seen.by == "typed" for seen in run.queries)
    # A preview takes over the link, so a reload would lose the teacher's version.
    if run.lesson and not run.student and run.savable:
        return Personal(f"Lesson: {run.lesson.title.strip() or 'untitled'}", typed)
    if run.upload:
        return Personal(f"{run.upload.source.name}: {run.upload.y} by {run.upload.x}", typed)
    if run.problem.upload and run.savable:
        return Personal(run.problem.upload.y_name, typed)
    return Personal(PRESETS[run.preset].title if run.preset else "Your own setup", typed) if typed else None


STORE = Store("run", Scene, Scene.of, tour.NAMED, ("view", "probe", "probe_y"), _personal)


def restart(change: Callable[[Scene], Scene]) -> None:
    STORE.change(lambda run: checked(change(run)), replaces=True)
