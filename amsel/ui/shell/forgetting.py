"""The server's part of "Forget my data"."""

from amsel.ui import sweeper
from amsel.ui.shell import controls
from amsel.ui.shell.visit import Visit


def forget(visit: Visit) -> None:
    """Drop the visitor's own data on every page, and all else that may refer to it."""
    for slot in list(visit.slots.values()):
        slot.store.forget()
    visit.outbox.orders.clear()
    visit.memory.clear()
    visit.actions.clear()
    controls.retire_all()
    sweeper.collect_after_this_run()
