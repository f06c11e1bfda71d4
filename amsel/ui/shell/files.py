"""Where a study is kept: in a file, and in the browser."""

from collections.abc import Callable
from typing import Any

from amsel._util import documents
from amsel.ui.shell import controls, scripts
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import current

KEPT = "Kept in this browser"  # the title of the section that `kept` fills


def study_file(store: Store[Any]) -> None:
    slot, value, digest = store.slot, store.value, store.slot.digest

    def saved() -> None:
        slot.filed = digest

    controls.download(
        "Save study", lambda: documents.dump(store.name, value), f"amsel-{store.name}.json", saved
    )
    controls.upload("Load a study file", lambda data, _: store.load(data), f"{store.name}-file")


def table_box(store: Store[Any], label: str, received: Callable[[bytes, str], object], key: str) -> None:
    """For a table. A study file that is dropped on it opens as a study."""

    def sort(data: bytes, name: str) -> object:
        return store.load(data) if documents.is_document(data) else received(data, name)

    controls.upload(label, sort, key)


def kept(store: Store[Any]) -> None:
    """Says where the user's data is, lists the recent studies, and offers to forget them."""
    visit = current()

    def forget(_: object) -> None:
        for slot in list(visit.slots.values()):
            slot.store.forget()
        visit.memory.clear()

    visit.on("reopen", "", store.reopen)
    visit.on("forget", "", forget)
    scripts.mount("recent", "recent", {"kind": store.name})
