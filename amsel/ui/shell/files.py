"""Files that go in and out, and where a study is kept: in a file, and in the browser."""

from collections.abc import Callable
from typing import Any

from amsel._util import documents
from amsel.ui.shell import controls, forgetting, scripts
from amsel.ui.shell.store import Store
from amsel.ui.shell.visit import File, current


def download(label: str, make: Callable[[], str | bytes], name: str) -> None:
    """A press like any other, so the file holds all that was entered before it. `make` reads the state anew."""

    def file(_: object) -> File:
        content = make()
        return File(name, content.encode() if isinstance(content, str) else content)

    key = f"download {label}"
    current().on(key, label, file)
    scripts.mount("download", key, {"name": key, "label": label})


def study_file(store: Store[Any]) -> None:
    download("Save study", store.save, f"amsel-{store.name}.json")
    controls.upload(
        "Load a study file",
        lambda data, _: store.load(data),
        f"{store.name}-file",
        documents.MAX_BYTES // 10**6,
    )


def table_box(store: Store[Any], label: str, received: Callable[[bytes, str], object], key: str) -> None:
    """For a table. A study file that is dropped on it opens as a study."""

    def sort(data: bytes, name: str) -> None:
        if documents.is_document(data):
            store.load(data)
        else:
            received(data, name)

    controls.upload(label, sort, key)


def kept(store: Store[Any]) -> None:
    """Says where the user's data is, lists the recent studies, and offers to forget them."""
    visit = current()
    visit.on("reopen", "", store.reopen, beside="recent")
    visit.on("forget", "", lambda _: forgetting.forget(visit))
    scripts.mount("recent", "recent", {"kind": store.name})
