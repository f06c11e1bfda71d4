"""UCI's CT slices (Graf, Kriegel, Schubert, Poelsterl and Cavallaro 2011): reading and downloading them."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pooch
from platformdirs import user_cache_path
from requests import RequestException, exceptions

from amsel._util.remedies import remedy
from amsel.simulation.pools import Pool
from amsel.tables import files, read_table

URL = "https://archive.ics.uci.edu/static/public/206/relative+location+of+ct+slices+on+axial+axis.zip"
ROWS, FEATURES = 53_500, 384
_REASONS: dict[type, str] = {
    exceptions.ChunkedEncodingError: "it was cut short",
    exceptions.ConnectionError: "no connection",
    exceptions.ConnectTimeout: "timed out",
    exceptions.ReadTimeout: "timed out",
}


def read(data: bytes) -> Pool:
    """From the CSV, or from a zip that holds it."""
    table = read_table(data, missing=["none"])
    names = ["patientId", *(f"value{i}" for i in range(FEATURES)), "reference"]
    try:
        columns = [table.column(name) for name in names]
    except ValueError:
        raise ValueError(
            "This is not the table of CT slices. It needs the columns patientId, value0 to value383 and reference."
        ) from None
    for column in columns:
        if column.problem or column.missing.any():
            empty = f"Row {column.missing.argmax() + 1}, column '{column.name}' is empty. Remove that row."
            raise ValueError(column.problem or empty)
    patients, *features, reference = (column.values for column in columns)
    if len(np.unique(patients)) < 2:
        raise ValueError("All slices are of one patient. Add another's, on which the error can be measured.")
    return Pool(tuple(names[1:-1]), "relative location", np.stack(features, axis=1), reference, patients)


def is_whole(pool: Pool | None) -> bool:
    return pool is not None and pool.x.shape == (ROWS, FEATURES)


def cache_file() -> Path:
    return Path(os.environ.get("AMSEL_CACHE") or user_cache_path("amsel")) / "ct-slices.zip"


def fetch(progress: Callable[[int, int | None], object] = lambda *_: None) -> Pool:
    """From the cache, or else from UCI. `progress` is told the bytes so far and, if known, their total."""
    path = cache_file()
    with contextlib.suppress(ValueError):  # a missing or damaged copy is fetched
        return read(files.read_bytes(path))
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(_Bar(progress), chunk_size=1 << 18, timeout=20)
    try:
        path.unlink(missing_ok=True)
        pooch.retrieve(
            os.environ.get("AMSEL_CT_URL", URL), None, path.name, path.parent, downloader=downloader
        )
        return read(files.read_bytes(path))
    except RequestException as error:
        raise ValueError(
            f"The CT slices could not be downloaded ({_REASONS.get(type(error), error)}). If this machine is "
            f"offline, get UCI data set 206 elsewhere, and {remedy('pass it as --data', 'upload it')}."
        ) from None
    except OSError as error:
        reason = error.strerror or "Permission denied"
        raise ValueError(f"The download cannot be kept: {reason}. Set AMSEL_CACHE to a folder.") from None
    except ValueError as error:
        path.unlink(missing_ok=True)
        raise ValueError(f"The download is not the CT slices, and was not kept. {error}") from None


class _Bar:
    """What pooch takes for a progress bar. It also ends a download that is too large to read."""

    def __init__(self, progress: Callable[[int, int | None], object]) -> None:
        self.progress, self.done, self.total = progress, 0, 0

    def update(self, count: int) -> None:
        if self.done > files.MAX_BYTES:
            raise ValueError("It is too large.")
        self.done += count
        if self.done:
            self.progress(min(self.done, self.total or self.done), self.total or None)

    def reset(self) -> None:
        self.done = 0

    close = reset
